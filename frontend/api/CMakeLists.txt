# libgcnsim exports what gcnsim.h declares, and nothing of the layers or libraries inside it.
find_sources(sources .)
add_library(gcnsim_library SHARED ${sources})
set_target_properties(gcnsim_library PROPERTIES OUTPUT_NAME gcnsim EXPORT_NAME gcnsim
                      VERSION ${PROJECT_VERSION} SOVERSION 0 PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/gcnsim.h)
target_include_directories(gcnsim_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(gcnsim_library PRIVATE gcnsim_tools)
target_link_options(gcnsim_library PRIVATE LINKER:--exclude-libs,ALL)
add_library(gcnsim::gcnsim ALIAS gcnsim_library)
