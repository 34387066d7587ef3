find_sources(sources .)
add_library(gcnsim_session STATIC ${sources})
target_link_libraries(gcnsim_session PUBLIC gcnsim_tools)
