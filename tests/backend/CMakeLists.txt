add_suites(backend gcnsim_driver)
add_dependencies(backend_tests gcnsim)
