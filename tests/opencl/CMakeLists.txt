find_package(OpenCL REQUIRED)

add_library(opencl_workloads STATIC witness/workloads.c)
target_compile_definitions(opencl_workloads PRIVATE OPENCL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(opencl_workloads PUBLIC gcnsim_util)

add_executable(opencl_witness witness/main.c)
target_link_libraries(opencl_witness PRIVATE opencl_workloads OpenCL::OpenCL)

add_suites(opencl opencl_workloads OpenCL::OpenCL Threads::Threads m)
target_compile_definitions(opencl_tests PRIVATE OPENCL_DRIVER="$<TARGET_FILE:gcnsim_opencl>"
                           CLANG="${GCNSIM_CLANG}" DEVICE_LIBS="${GCNSIM_DEVICE_LIBS}")
add_dependencies(opencl_tests gcnsim gcnsim_opencl opencl_witness)

# A sanitized driver cannot be loaded into programs that others built.
if(NOT GCNSIM_SANITIZE)
    add_test(NAME opencl.clinfo COMMAND gcnsim exec --gpu vega10 -- clinfo)
    set_tests_properties(opencl.clinfo PROPERTIES PASS_REGULAR_EXPRESSION "Device Name +gfx900"
                         FAIL_REGULAR_EXPRESSION "error -[0-9]")
    add_test(NAME opencl.piglit
             COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/piglit.py
                     --gcnsim $<TARGET_FILE:gcnsim> --gpu tahiti --gpu vega10
                     "^(global-offset|calls-struct|local-memory|atomic_int64_max-global-return)\\.")
endif()
