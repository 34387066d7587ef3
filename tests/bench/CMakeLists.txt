add_subdirectory(compiler)
add_subdirectory(cycles)
add_subdirectory(speed)
add_test(NAME bench.fitting COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/timing/fitting_test.py)
