if(UNIX)
    tacet_benchmark(live_load tacet_live tacet_testing)
endif()
