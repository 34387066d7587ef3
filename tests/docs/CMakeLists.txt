# The commands run again in other suites under the sanitizers; these would only be slow there.
if(NOT GCNSIM_SANITIZE)
    add_test(NAME docs.commands COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/commands.sh ${PROJECT_BINARY_DIR}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_test(NAME docs.commands.llvm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/worked.sh ${PROJECT_BINARY_DIR}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_test(NAME gallery.golden COMMAND gcnsim test shaders WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
