add_suites(accurate gcnsim_driver)
target_sources(accurate_tests PRIVATE ../sim/rig.c)
add_dependencies(accurate_tests gcnsim)
