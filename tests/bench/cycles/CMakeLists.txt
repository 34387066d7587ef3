add_executable(cycles_bench main.c scene.c)
target_link_libraries(cycles_bench PRIVATE vulkan_witness gcnsim_tools)
