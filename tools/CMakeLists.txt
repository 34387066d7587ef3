find_sources(sources .)
add_library(gcnsim_tools STATIC ${sources})
target_link_libraries(gcnsim_tools PUBLIC gcnsim_driver PRIVATE ZLIB::ZLIB resolv)
