find_package(Vulkan REQUIRED)

find_sources(sources lavapipe)
list(FILTER sources EXCLUDE REGEX "/main.c$")
add_library(vulkan_witness STATIC ${sources})
target_link_libraries(vulkan_witness PRIVATE Vulkan::Vulkan PUBLIC gcnsim_driver)
add_executable(lavapipe lavapipe/main.c)
target_link_libraries(lavapipe PRIVATE vulkan_witness)

# The witness leaves its Vulkan objects for the process's end to free.
function(add_witness_test script)
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME lavapipe.${name} COMMAND lavapipe ${script} ${ARGN})
    set_tests_properties(lavapipe.${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endfunction()

# The gallery's pictures match, but for the one in GCN assembly.
file(GLOB gallery CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*.frag
                                    ${PROJECT_SOURCE_DIR}/shaders/*.amber)
list(FILTER gallery EXCLUDE REGEX "ripples|ink")
add_witness_test(${PROJECT_SOURCE_DIR}/shaders/ink.frag --compare --with=--fast --size 320x180 --time 0.1)
foreach(script ${gallery})
    add_witness_test(${script} --compare --with=--fast)
endforeach()

# The expected values in our own scripts hold on lavapipe too.
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/scene/scripts/*.amber)
foreach(script ${scripts})
    add_witness_test(${script})
endforeach()
