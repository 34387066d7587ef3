add_suites(fuzz gcnsim_driver)
add_dependencies(fuzz_tests gcnsim)
