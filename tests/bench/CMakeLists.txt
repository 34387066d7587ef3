add_subdirectory(compiler)
add_subdirectory(cycles)
add_subdirectory(speed)
