pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(MSGPACK REQUIRED IMPORTED_TARGET msgpack)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

find_sources(sources .)
add_library(gcnsim_isa STATIC ${sources})
target_link_libraries(gcnsim_isa PUBLIC gcnsim_util PRIVATE PkgConfig::ELF PkgConfig::MSGPACK
                      PkgConfig::YAML PkgConfig::DW)
