# A sanitized render node cannot be loaded beside drivers that others built.
if(GCNSIM_SANITIZE)
    return()
endif()

pkg_check_modules(AMDGPU REQUIRED IMPORTED_TARGET libdrm_amdgpu libdrm)
pkg_check_modules(VULKAN_CLIENT REQUIRED IMPORTED_TARGET vulkan x11)
pkg_check_modules(GL_CLIENT REQUIRED IMPORTED_TARGET gl egl x11)
find_program(GLSLANG glslangValidator REQUIRED)

file(GLOB shaders CONFIGURE_DEPENDS clients/*.comp clients/*.vert clients/*.frag)
foreach(shader ${shaders})
    get_filename_component(name ${shader} NAME)
    add_custom_command(OUTPUT ${name}.spv DEPENDS ${shader}
                       COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 ${shader} -o ${name}.spv)
    list(APPEND binaries ${name}.spv)
endforeach()

# The programs that the suites run under `gcnsim exec`. They know nothing of gcnsim.
add_executable(drm_client clients/drm.c clients/client.c)
target_link_libraries(drm_client PRIVATE PkgConfig::AMDGPU Threads::Threads)
add_executable(vulkan_client clients/vulkan.c clients/client.c clients/window.c ${binaries})
target_link_libraries(vulkan_client PRIVATE PkgConfig::VULKAN_CLIENT)
target_compile_definitions(vulkan_client PRIVATE SHADER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_executable(gl_client clients/gl.c clients/client.c clients/window.c)
target_link_libraries(gl_client PRIVATE PkgConfig::GL_CLIENT)
add_executable(gl_clears_client clients/gl_clears.c clients/client.c)
target_link_libraries(gl_clears_client PRIVATE PkgConfig::GL_CLIENT)

add_suites(mesa)
add_dependencies(mesa_tests gcnsim drm_client vulkan_client gl_client gl_clears_client)

# The script fails unless the renderer is the chip.
add_test(NAME mesa.piglit
         COMMAND ${PROJECT_SOURCE_DIR}/tests/conformance/piglit_gl.py --sample 20 --stratified
                 --gcnsim $<TARGET_FILE:gcnsim> --folder ${CMAKE_CURRENT_BINARY_DIR}/piglit)
