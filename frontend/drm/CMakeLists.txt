pkg_check_modules(DRM REQUIRED libdrm xcb-dri3 xcb-present xcb-sync xshmfence) # headers only

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gcnsim_node MODULE ${sources})
set_target_properties(gcnsim_node PROPERTIES OUTPUT_NAME gcnsim-node)
target_include_directories(gcnsim_node SYSTEM PRIVATE ${DRM_INCLUDE_DIRS})
target_link_libraries(gcnsim_node PRIVATE gcnsim_session Threads::Threads)
target_link_options(gcnsim_node PRIVATE LINKER:--exclude-libs,ALL)

# Every process under `gcnsim exec` loads this, so it needs only libc and is never sanitized.
find_sources(sources preload)
add_library(gcnsim_preload MODULE ${sources})
set_target_properties(gcnsim_preload PROPERTIES OUTPUT_NAME gcnsim-preload)
target_include_directories(gcnsim_preload SYSTEM PRIVATE ${DRM_INCLUDE_DIRS})
target_compile_definitions(gcnsim_preload PRIVATE NODE_LIBRARY="$<TARGET_FILE_NAME:gcnsim_node>")
target_compile_options(gcnsim_preload PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(gcnsim_preload PRIVATE -fno-sanitize=all)
target_link_libraries(gcnsim_preload PRIVATE ${CMAKE_DL_LIBS})
