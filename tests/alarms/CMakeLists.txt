add_compile_definitions(TACET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
tacet_tests(tacet_gating)
