add_suites(sim gcnsim_driver)
