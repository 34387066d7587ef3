pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

find_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/(cli|opencl)/[^/]*$")
add_library(gcnsim_driver STATIC ${sources})
target_link_libraries(gcnsim_driver PUBLIC gcnsim_sim gcnsim_compiler PkgConfig::JANSSON
                      PRIVATE PNG::PNG ZLIB::ZLIB Threads::Threads)

find_sources(cli_sources cli)
add_executable(gcnsim ${cli_sources})
target_link_libraries(gcnsim PRIVATE gcnsim_driver)
