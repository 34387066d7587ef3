pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
find_package(ZLIB REQUIRED)

# gcnsim-view parses its command line with the same code.
find_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(gcnsim_cli STATIC ${sources})
target_link_libraries(gcnsim_cli PUBLIC gcnsim_session PRIVATE PkgConfig::EDIT ZLIB::ZLIB)
target_compile_definitions(gcnsim_cli PRIVATE OPENCL_DRIVER="$<TARGET_FILE_NAME:gcnsim_opencl>"
                           NODE_LIBRARY="$<TARGET_FILE_NAME:gcnsim_node>"
                           PRELOAD_LIBRARY="$<TARGET_FILE_NAME:gcnsim_preload>")

add_executable(gcnsim main.c)
target_link_libraries(gcnsim PRIVATE gcnsim_cli)
add_dependencies(gcnsim gcnsim_opencl gcnsim_node gcnsim_preload) # for exec
