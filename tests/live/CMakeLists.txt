# A pseudo-terminal stands in for the board.
if(UNIX)
    include_directories(../window)
    tacet_tests(tacet_window tacet_live tacet_firmware)
endif()
