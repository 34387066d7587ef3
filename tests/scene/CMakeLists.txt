add_suites(scene gcnsim_driver)
add_dependencies(scene_tests gcnsim)
