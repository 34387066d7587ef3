# Builds within gcnsim's tree, or by itself against an installed gcnsim.
cmake_minimum_required(VERSION 3.18)
project(gcnsim_examples C)

if(NOT TARGET gcnsim::gcnsim)
    find_package(gcnsim REQUIRED)
endif()

foreach(example check_instruction compare_binaries)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE gcnsim::gcnsim)
endforeach()
