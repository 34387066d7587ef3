add_suites(backend gcnsim_driver)
