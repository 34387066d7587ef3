add_suites(cp gcnsim_driver)
target_sources(cp_tests PRIVATE ../sim/rig.c)
