add_suites(regress gcnsim_tools)
add_dependencies(regress_tests gcnsim)
