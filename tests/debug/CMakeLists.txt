add_suites(debug)
add_dependencies(debug_tests gcnsim)
