tacet_layer(gating PUBLIC tacet_support tacet_data PRIVATE Eigen3::Eigen)

# The kernels are compiled once for each instruction set, and picked at run time.
if(NOT MSVC)
    set(fast -O3 -fno-math-errno -fno-trapping-math -ffp-contract=fast)
    set_source_files_properties(kernels/kernels.cpp PROPERTIES COMPILE_OPTIONS "${fast}")
    # GCC does not align the stack for AVX on Windows.
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MINGW)
        target_compile_definitions(tacet_gating PRIVATE TACET_X86_KERNELS)
        set_source_files_properties(kernels/kernels_avx2.cpp PROPERTIES COMPILE_OPTIONS "${fast};-mavx2;-mfma")
        set_source_files_properties(kernels/kernels_avx512.cpp PROPERTIES COMPILE_OPTIONS
            "${fast};-mavx512f;-mavx512dq;-mavx512vl;-mfma;-mprefer-vector-width=512")
        # GCC 12 warns of its own AVX-512 intrinsics, which leave lanes undefined on purpose.
        set_property(SOURCE kernels/kernels_avx512.cpp APPEND PROPERTY COMPILE_OPTIONS
            $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    endif()
endif()
