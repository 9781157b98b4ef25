find_package(CLI11 REQUIRED)
if(NOT MSVC)
    # The work is done in the engine; optimising the programs' own code further only slows the build.
    add_compile_options($<$<CONFIG:Release>:-O1>)
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp cli/*.h commands/*.cpp)
add_executable(tacet-cli ${cli_sources})
target_include_directories(tacet-cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tacet-cli PRIVATE tacet_charts tacet_firmware tacet_fleet tacet_stream CLI11::CLI11)
tacet_unity(tacet-cli)
tacet_warnings(tacet-cli)
# Only this file includes CLI11, which is slow to compile.
set_source_files_properties(cli/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(tacet WIN32 MACOSX_BUNDLE window/main.cpp)
target_link_libraries(tacet PRIVATE tacet_window)
tacet_warnings(tacet)
