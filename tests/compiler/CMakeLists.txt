add_suites(compiler gcnsim_compiler m)
