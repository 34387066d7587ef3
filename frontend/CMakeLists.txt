add_subdirectory(cli)
add_subdirectory(api)
add_subdirectory(opencl)
