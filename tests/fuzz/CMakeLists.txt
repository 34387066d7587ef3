add_suites(fuzz gcnsim_tools)
add_dependencies(fuzz_tests gcnsim)
