add_suites(cli)
target_compile_definitions(cli_tests PRIVATE CLANG="${GCNSIM_CLANG}"
                           DEVICE_LIBS="${GCNSIM_DEVICE_LIBS}")
add_dependencies(cli_tests gcnsim gcnsim_opencl)
if(TARGET gcnsim-view)
    target_compile_definitions(cli_tests PRIVATE HAS_VIEWER)
    add_dependencies(cli_tests gcnsim-view)
endif()
