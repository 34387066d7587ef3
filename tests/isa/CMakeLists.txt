add_suites(isa gcnsim_isa)
add_dependencies(isa_tests gcnsim)
