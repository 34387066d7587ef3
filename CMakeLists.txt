cmake_minimum_required(VERSION 3.20)
# C++ is enabled only to link glslang and SPIRV-Tools.
project(gcnsim VERSION 0.1.0 DESCRIPTION "A simulator of AMD's GCN GPUs" LANGUAGES C CXX)

option(GCNSIM_WERROR "Treat warnings as errors" OFF)
option(GCNSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GCNSIM_TESTS "Build the tests, witnesses and benchmarks" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2") # assertions stay on
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE GCNSIM_VERSION="${PROJECT_VERSION}")
# Contraction would make results depend on whether the host has FMA.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wno-missing-field-initializers)
if(GCNSIM_WERROR)
    add_compile_options(-Werror)
endif()
if(GCNSIM_SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
    add_compile_definitions(GCNSIM_SANITIZE)
endif()
include_directories(${PROJECT_SOURCE_DIR})

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# Sets RESULT to the C files in FOLDER and below it.
function(find_sources result folder)
    get_filename_component(folder ${folder} ABSOLUTE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

add_subdirectory(util)
add_subdirectory(isa)
add_subdirectory(sim)
add_subdirectory(compiler)
add_subdirectory(driver)
add_subdirectory(tools)
add_subdirectory(frontend)
add_subdirectory(viewer)
add_subdirectory(packaging)

if(GCNSIM_TESTS)
    enable_testing()
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()
