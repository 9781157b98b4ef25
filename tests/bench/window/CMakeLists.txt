tacet_benchmark(responsiveness tacet_window tacet_testing)
tacet_benchmark(whole_product tacet_window tacet_testing)
add_dependencies(whole_product tacet-cli)
target_compile_definitions(whole_product PRIVATE TACET_CLI_PATH="$<TARGET_FILE:tacet-cli>")
