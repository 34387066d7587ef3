# What the viewer shows needs no window, so it is built and tested without one.
find_sources(model_sources model)
add_library(gcnsim_view_model STATIC ${model_sources})
target_link_libraries(gcnsim_view_model PUBLIC gcnsim_tools PRIVATE Threads::Threads)

pkg_check_modules(WINDOW IMPORTED_TARGET sdl2>=2.0.18 SDL2_ttf>=2.0.18 fontconfig)
if(NOT WINDOW_FOUND)
    message(STATUS "gcnsim-view is left out: it needs SDL2, SDL2_ttf and fontconfig")
    return()
endif()

find_sources(ui_sources ui)
add_executable(gcnsim-view main.c window.c ${ui_sources})
target_link_libraries(gcnsim-view PRIVATE gcnsim_cli gcnsim_view_model PkgConfig::WINDOW)
