add_subdirectory(session)
add_subdirectory(cli)
add_subdirectory(api)
add_subdirectory(opencl)
