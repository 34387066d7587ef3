# OpenCL C is compiled at run time, so these need not exist yet.
set(GCNSIM_CLANG /usr/bin/clang-19 CACHE FILEPATH "The compiler for OpenCL C")
set(GCNSIM_DEVICE_LIBS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode
    CACHE PATH "The bitcode of rocm-device-libs")
set_source_files_properties(kernel/clang.c PROPERTIES COMPILE_DEFINITIONS
    "GCNSIM_CLANG=\"${GCNSIM_CLANG}\";GCNSIM_DEVICE_LIBS=\"${GCNSIM_DEVICE_LIBS}\"")

pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

find_sources(sources .)
add_library(gcnsim_driver STATIC ${sources})
target_link_libraries(gcnsim_driver PUBLIC gcnsim_sim gcnsim_compiler PRIVATE ZLIB::ZLIB PkgConfig::ZSTD ${CMAKE_DL_LIBS})
