find_package(Vulkan REQUIRED)

add_executable(compiler_bench main.c radv.c scaling.c)
target_link_libraries(compiler_bench PRIVATE gcnsim_compiler Vulkan::Vulkan m)
