find_sources(sources .)
add_library(gcnsim_util STATIC ${sources})
target_link_libraries(gcnsim_util PUBLIC m Threads::Threads)
