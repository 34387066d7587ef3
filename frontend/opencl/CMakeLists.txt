# -Bsymbolic keeps the loader's functions from replacing ours of the same names.
find_sources(sources .)
add_library(gcnsim_opencl MODULE ${sources})
set_target_properties(gcnsim_opencl PROPERTIES OUTPUT_NAME gcnsim-opencl)
target_link_libraries(gcnsim_opencl PRIVATE gcnsim_session)
# A loader may close it while its threads still wait for work.
target_link_options(gcnsim_opencl PRIVATE LINKER:-Bsymbolic LINKER:--exclude-libs,ALL
                    LINKER:-z,nodelete)
