pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)

find_sources(sources .)
add_library(gcnsim_util STATIC ${sources})
target_link_libraries(gcnsim_util PUBLIC PkgConfig::SLEEF m)
