add_subdirectory(compiler)
add_subdirectory(speed)
