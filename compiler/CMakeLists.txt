find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)

find_sources(sources .)
add_library(gcnsim_compiler STATIC ${sources})
target_link_libraries(gcnsim_compiler PUBLIC gcnsim_isa PRIVATE glslang::glslang glslang::SPIRV
                      glslang::glslang-default-resource-limits SPIRV-Tools-static)
set_source_files_properties(interpreter/lanes.c PROPERTIES COMPILE_OPTIONS
                            "-ftree-vectorize;-fno-trapping-math;-Wno-psabi")
