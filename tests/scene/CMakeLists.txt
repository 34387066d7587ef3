add_suites(scene gcnsim_driver)
