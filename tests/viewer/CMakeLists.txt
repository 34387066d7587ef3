add_suites(viewer gcnsim_view_model)
target_sources(viewer_tests PRIVATE ../capture/program.c)

if(TARGET gcnsim-view)
    add_dependencies(viewer_tests gcnsim gcnsim-view)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    foreach(suite Window Screenshot)
        string(TOLOWER ${suite} name)
        add_test(NAME viewer.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
                 COMMAND Python3::Interpreter -B -m unittest program_test.${suite})
        set_tests_properties(viewer.${name} PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim>)
    endforeach()
endif()
