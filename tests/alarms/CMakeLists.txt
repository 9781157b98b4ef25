tacet_tests(tacet_gating)
