pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

find_sources(sources .)
add_library(gcnsim_util STATIC ${sources})
target_link_libraries(gcnsim_util PUBLIC m Threads::Threads PkgConfig::JANSSON
                      PRIVATE JPEG::JPEG PNG::PNG ZLIB::ZLIB ${CMAKE_DL_LIBS})
