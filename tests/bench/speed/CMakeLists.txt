add_executable(frame_time frame_time.c)
target_link_libraries(frame_time PRIVATE gcnsim_driver)

add_executable(api_time api_time.c)
target_link_libraries(api_time PRIVATE gcnsim::gcnsim gcnsim_util m)

# Only that the benchmark works. A sanitized driver cannot be loaded into programs that others built.
if(NOT GCNSIM_SANITIZE)
    add_test(NAME bench.speed
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/speed.py --build ${PROJECT_BINARY_DIR} --turns 1
                     --columns peer --tables kernels,scenes,radv,api "^(bitonic|dials)")
    add_test(NAME bench.checks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/checks_test.py ${PROJECT_BINARY_DIR})
endif()
