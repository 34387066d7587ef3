add_suites(regress gcnsim_driver)
add_dependencies(regress_tests gcnsim)
