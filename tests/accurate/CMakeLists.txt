add_suites(accurate gcnsim_tools)
target_sources(accurate_tests PRIVATE ../sim/rig.c)
add_dependencies(accurate_tests gcnsim)
