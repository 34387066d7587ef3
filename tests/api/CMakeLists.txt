add_suites(api gcnsim::gcnsim)
add_dependencies(api_tests gcnsim check_instruction compare_binaries)
