add_suites(graphics gcnsim_driver)
target_sources(graphics_tests PRIVATE ../sim/rig.c)
