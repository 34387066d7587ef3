# A sanitized render node cannot be loaded beside drivers that others built.
if(GCNSIM_SANITIZE)
    return()
endif()

pkg_check_modules(AMDGPU REQUIRED IMPORTED_TARGET libdrm_amdgpu libdrm)
pkg_check_modules(VULKAN_CLIENT REQUIRED IMPORTED_TARGET vulkan x11)
pkg_check_modules(GL_CLIENT REQUIRED IMPORTED_TARGET gl egl x11)
find_program(GLSLANG glslangValidator REQUIRED)

function(add_shader shader name)
    add_custom_command(OUTPUT ${name}.spv DEPENDS ${shader} VERBATIM
                       COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 ${ARGN} ${shader}
                               -o ${name}.spv)
    set(binaries ${binaries} ${name}.spv PARENT_SCOPE)
endfunction()

file(GLOB shaders CONFIGURE_DEPENDS clients/*.comp clients/*.vert clients/*.tesc clients/*.geom
     clients/*.frag)
foreach(shader ${shaders})
    get_filename_component(name ${shader} NAME)
    add_shader(${shader} ${name})
endforeach()
set(patches ${CMAKE_CURRENT_SOURCE_DIR}/clients/patches.tese)
add_shader(${patches} odd_quads.tese -DMODE=quads,fractional_odd_spacing,cw)
add_shader(${patches} even_triangles.tese -DMODE=triangles,fractional_even_spacing,ccw)
add_shader(${patches} equal_quads.tese -DMODE=quads,equal_spacing,ccw)
add_shader(${patches} isolines.tese -DMODE=isolines,fractional_odd_spacing)

# The programs that the suites run under `gcnsim exec`. They know nothing of gcnsim.
add_executable(drm_client clients/drm.c clients/client.c)
target_link_libraries(drm_client PRIVATE PkgConfig::AMDGPU Threads::Threads)
add_library(vulkan_device STATIC clients/vulkan_device.c clients/client.c ${binaries})
target_link_libraries(vulkan_device PUBLIC PkgConfig::VULKAN_CLIENT)
target_compile_definitions(vulkan_device PRIVATE SHADER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_executable(vulkan_client clients/vulkan.c clients/window.c)
target_link_libraries(vulkan_client PRIVATE vulkan_device)
add_executable(vulkan_stages_client clients/vulkan_stages.c)
target_link_libraries(vulkan_stages_client PRIVATE vulkan_device gcnsim_util)
add_executable(vulkan_passes_client clients/vulkan_passes.c)
target_link_libraries(vulkan_passes_client PRIVATE vulkan_device)
add_executable(gl_client clients/gl.c clients/client.c clients/window.c)
target_link_libraries(gl_client PRIVATE PkgConfig::GL_CLIENT)
add_executable(gl_clears_client clients/gl_clears.c clients/client.c)
target_link_libraries(gl_clears_client PRIVATE PkgConfig::GL_CLIENT m)

add_suites(mesa)
add_dependencies(mesa_tests gcnsim drm_client vulkan_client vulkan_stages_client
                 vulkan_passes_client gl_client gl_clears_client)

if(TARGET gcnsim-view)
    add_dependencies(mesa_tests gcnsim-view)
endif()

# The script fails unless the renderer is the chip.
add_test(NAME mesa.piglit
         COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/piglit_gl.py --sample 12 --stratified
                 --gcnsim $<TARGET_FILE:gcnsim> --folder ${CMAKE_CURRENT_BINARY_DIR}/piglit)
# Each of these once failed.
add_test(NAME mesa.piglit-vega
         COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/piglit_gl.py --gpu vega10 --suite quick_gl
                 --gcnsim $<TARGET_FILE:gcnsim> --folder ${CMAKE_CURRENT_BINARY_DIR}/piglit-vega
                 "polygon-stipple-fs|point_sprite-mipmap|@cubemap npot$|etc2.* r11 core|vp-address-01")
