pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

add_library(test_support OBJECT support/command.c support/locale.c support/test.c)
target_link_libraries(test_support PUBLIC gcnsim_util PkgConfig::CUNIT)

# Builds the calling folder's C files as NAME_tests, linked with the remaining arguments.
# Each SUITE_test.c becomes the CTest test NAME.SUITE; the other files are its helpers.
function(add_suites name)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
    list(FILTER sources INCLUDE REGEX "_test\\.c$")
    foreach(source ${sources})
        string(REGEX REPLACE ".*/(.*)_test\\.c$" "\\1" suite ${source})
        add_test(NAME ${name}.${suite} COMMAND ${name}_tests ${suite}
                 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
    get_filename_component(folder ${folder} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
