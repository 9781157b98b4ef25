# Each *_fuzz.cpp is a fuzz target. It is linked with replay.cpp as a test and, with TACET_FUZZ, also with libFuzzer.
# The tests replay 2,000 seeded mutations. For a longer run, give a number of inputs and a seed:
#
#     build/tests/bin/fuzz_formats 100000 7
#
# libFuzzer needs clang-19 and libclang-rt-19-dev. The replay saves a corpus for it to start from:
#
#     CC=clang-19 CXX=clang++-19 CXXFLAGS="-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
#         cmake -B build/fuzz -G Ninja -DTACET_FUZZ=ON
#     cmake --build build/fuzz --target fuzzers
#     mkdir corpus && build/tests/bin/fuzz_formats 300 1 corpus
#     build/fuzz/bin/formats_fuzz corpus -max_total_time=60
option(TACET_FUZZ "Also link the fuzz targets with libFuzzer (Clang only)" OFF)
find_package(LibArchive REQUIRED)

function(tacet_fuzz_library name source)
    add_library(${name} OBJECT ${source})
    target_link_libraries(${name} PUBLIC tacet_data LibArchive::LibArchive)
    target_include_directories(${name} PRIVATE ..)
    if(NOT MSVC AND NOT TACET_FUZZ)
        target_compile_options(${name} PRIVATE -O0)
    endif()
    tacet_warnings(${name})
endfunction()

function(tacet_fuzz_replay name target)
    add_executable(${name})
    target_link_libraries(${name} PRIVATE fuzz_replay ${target})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

tacet_fuzz_library(fuzz_replay replay.cpp)
tacet_fuzz_library(fuzz_entry libfuzzer_entry.cpp)
add_custom_target(fuzzers)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    string(REGEX REPLACE "_fuzz$" "" stem ${name})
    tacet_fuzz_library(${name}_target ${source})
    tacet_fuzz_replay(fuzz_${stem} ${name}_target)
    if(TACET_FUZZ)
        add_executable(${name})
        target_link_libraries(${name} PRIVATE fuzz_entry ${name}_target)
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
        add_dependencies(fuzzers ${name})
    endif()
endforeach()

# The replay can fail: it must find the fault that is planted in this target.
tacet_fuzz_library(planted_fault_target planted_fault.cpp)
tacet_fuzz_replay(fuzz_finds_a_planted_fault planted_fault_target)
set_tests_properties(fuzz_finds_a_planted_fault PROPERTIES WILL_FAIL ON)
