add_suites(graphics gcnsim_sim)
target_sources(graphics_tests PRIVATE ../sim/rig.c)
