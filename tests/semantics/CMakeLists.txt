# One process runs every suite, in the order of linking, so that the coverage test comes last and
# sees what the others executed.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources coverage_test.c)
add_executable(semantics_tests ${sources} ../sim/rig.c ../graphics/canvas.c ../graphics/texture.c
               ../graphics/image_test.c ../graphics/sample_test.c ../graphics/interp_test.c
               ../graphics/output_test.c coverage_test.c)
target_link_libraries(semantics_tests PRIVATE test_support gcnsim_driver)
target_link_options(semantics_tests PRIVATE LINKER:--wrap=gpu_run)
add_test(NAME semantics.all COMMAND semantics_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
