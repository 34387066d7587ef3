add_suites(util gcnsim_util)
