add_suites(sim gcnsim_driver)
if(TARGET gcnsim-jit)
    add_dependencies(sim_tests gcnsim-jit)
endif()
