add_suites(diff gcnsim_tools)
add_dependencies(diff_tests gcnsim)
