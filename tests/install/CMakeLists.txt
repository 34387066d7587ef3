# Other programs cannot load a sanitized library.
if(NOT GCNSIM_SANITIZE)
    add_test(NAME install.use COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/use.sh ${PROJECT_BINARY_DIR})
endif()
