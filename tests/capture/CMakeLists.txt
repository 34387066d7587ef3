add_suites(capture gcnsim_tools)
add_dependencies(capture_tests gcnsim)
