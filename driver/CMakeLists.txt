pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

# OpenCL C is compiled at run time, so these need not exist yet.
set(GCNSIM_CLANG /usr/bin/clang-19 CACHE FILEPATH "The compiler for OpenCL C")
set(GCNSIM_DEVICE_LIBS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode
    CACHE PATH "The bitcode of rocm-device-libs")
set_source_files_properties(kernel/clang.c PROPERTIES COMPILE_DEFINITIONS
    "GCNSIM_CLANG=\"${GCNSIM_CLANG}\";GCNSIM_DEVICE_LIBS=\"${GCNSIM_DEVICE_LIBS}\"")

find_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/(api|cli|opencl)/[^/]*$")
add_library(gcnsim_driver STATIC ${sources})
target_link_libraries(gcnsim_driver PUBLIC gcnsim_sim gcnsim_compiler PkgConfig::JANSSON
                      PRIVATE PNG::PNG ZLIB::ZLIB Threads::Threads resolv)

add_subdirectory(cli)
add_subdirectory(api)

# The OpenCL driver. -Bsymbolic keeps the loader's functions from replacing ours of the same names.
find_sources(opencl_sources opencl)
add_library(gcnsim_opencl MODULE ${opencl_sources})
set_target_properties(gcnsim_opencl PROPERTIES OUTPUT_NAME gcnsim-opencl)
target_link_libraries(gcnsim_opencl PRIVATE gcnsim_driver Threads::Threads)
target_link_options(gcnsim_opencl PRIVATE LINKER:-Bsymbolic LINKER:--exclude-libs,ALL)
