add_executable(frame_time frame_time.c)
target_link_libraries(frame_time PRIVATE gcnsim_driver)
