add_suites(diff gcnsim_driver)
add_dependencies(diff_tests gcnsim)
