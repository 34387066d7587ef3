add_suites(isa gcnsim_isa)
