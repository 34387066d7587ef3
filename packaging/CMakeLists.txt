# cmake --install, and cpack's .deb.
include(CMakePackageConfigHelpers)

install(TARGETS gcnsim RUNTIME DESTINATION bin)
if(TARGET gcnsim-view)
    install(TARGETS gcnsim-view RUNTIME DESTINATION bin)
endif()
if(TARGET gcnsim-jit)
    install(TARGETS gcnsim-jit RUNTIME DESTINATION libexec)
endif()
# `gcnsim exec` looks for these in ../lib. The OpenCL driver is not registered in /etc/OpenCL,
# where it would offer every program a slow GPU.
install(TARGETS gcnsim_opencl gcnsim_node gcnsim_preload LIBRARY DESTINATION lib)
install(TARGETS gcnsim_library EXPORT gcnsim LIBRARY DESTINATION lib
        PUBLIC_HEADER DESTINATION include INCLUDES DESTINATION include)

install(EXPORT gcnsim NAMESPACE gcnsim:: FILE gcnsimConfig.cmake DESTINATION lib/cmake/gcnsim)
write_basic_package_version_file(gcnsimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnsimConfigVersion.cmake DESTINATION lib/cmake/gcnsim)
configure_file(gcnsim.pc.in gcnsim.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnsim.pc DESTINATION lib/pkgconfig)

add_custom_command(OUTPUT gcnsim.1 DEPENDS gcnsim manual_page.sh
                   COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual_page.sh $<TARGET_FILE:gcnsim> gcnsim.1)
add_custom_target(manual_page ALL DEPENDS gcnsim.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnsim.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME gcnsim)

install(DIRECTORY ../shaders ../examples DESTINATION share/gcnsim)
install(DIRECTORY ../docs DESTINATION share/doc/gcnsim)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION share/doc/gcnsim)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gcnsim maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It compiles GLSL and SPIR-V for gfx6 to gfx9, runs that code or anyone else's over
caches that hold data, and names the compiler pass that changed a picture.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "clang-19, lld-19, rocm-device-libs, mesa-vulkan-drivers, libgl1-mesa-dri, fonts-dejavu-core")
include(CPack)
