# These work on host vectors, and are built once for each host path; host.c picks one at run time.
file(GLOB vector_sources CONFIGURE_DEPENDS exec/*.c exec/valu/*.c exec/memory/*.c exec/texture/*.c
     graphics/blend.c graphics/classify.c graphics/color.c graphics/depth.c graphics/pixel.c
     graphics/pixel_input.c graphics/raster.c)
# So are the accurate engine's inner loops.
foreach(name banks dispatcher execute fetch issue late_effects port queues schedule)
    list(APPEND vector_sources ${CMAKE_CURRENT_SOURCE_DIR}/engine/accurate/${name}.c)
endforeach()
foreach(name coalesce visit)
    list(APPEND vector_sources ${CMAKE_CURRENT_SOURCE_DIR}/cache/${name}.c)
endforeach()
list(FILTER vector_sources EXCLUDE REGEX "/exec/memory/(access|atomic|smem)\\.c$")

find_sources(sources .)
list(REMOVE_ITEM sources ${vector_sources})
list(FILTER sources EXCLUDE REGEX "/engine/jit/(steps|translator)/")
add_library(gcnsim_sim STATIC ${sources})
target_link_libraries(gcnsim_sim PUBLIC gcnsim_isa PRIVATE Threads::Threads)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(default_paths portable avx2 avx512)
else()
    set(default_paths portable)
endif()
set(GCNSIM_HOST_PATHS "${default_paths}" CACHE STRING "The builds of the vector handlers")
set(flags_avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mpopcnt)
set(flags_avx512 ${flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512cd
                 -mprefer-vector-width=512)
foreach(path ${GCNSIM_HOST_PATHS})
    string(TOUPPER ${path} upper)
    add_library(gcnsim_${path} OBJECT ${vector_sources})
    target_compile_definitions(gcnsim_${path} PRIVATE HOST_PATH=${path})
    target_compile_options(gcnsim_${path} PRIVATE ${flags_${path}} -ftree-vectorize
                           -fno-trapping-math -Wno-psabi)
    target_compile_definitions(gcnsim_sim PRIVATE HAVE_PATH_${upper})
    target_sources(gcnsim_sim PRIVATE $<TARGET_OBJECTS:gcnsim_${path}>)
endforeach()

# Their loops over a wave's few vectors test state that is the same throughout.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT GCNSIM_SANITIZE)
    file(GLOB unrolled CONFIGURE_DEPENDS exec/convert.c exec/texture/*.c graphics/*.c)
    set_source_files_properties(${unrolled} PROPERTIES COMPILE_OPTIONS "-funswitch-loops;-fpeel-loops")
endif()

# Packing their neighbouring scalars into vectors costs more than it saves.
file(GLOB scalar_sources CONFIGURE_DEPENDS engine/accurate/*.c cache/*.c check/*.c graphics/timing.c)
set_source_files_properties(${scalar_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

add_subdirectory(engine/jit)
