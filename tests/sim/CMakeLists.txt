add_suites(sim gcnsim_sim)
