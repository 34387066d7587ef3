# The translator, gcnsim-jit. Without it, gcnsim only interprets.
find_program(LLVM_CONFIG llvm-config-19)
find_program(BITCODE_CLANG clang-19)
if(LLVM_CONFIG)
    execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
set(paths ${GCNSIM_HOST_PATHS})
list(REMOVE_ITEM paths portable)
if(NOT paths OR NOT BITCODE_CLANG OR NOT EXISTS ${llvm}/include/llvm-c/Core.h)
    message(STATUS "No JIT: it needs x86-64, and LLVM 19 with its headers and clang")
    return()
endif()

pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf)
find_sources(sources translator)
add_executable(gcnsim-jit ${sources})
target_include_directories(gcnsim-jit SYSTEM PRIVATE ${llvm}/include)
target_link_libraries(gcnsim-jit PRIVATE gcnsim_sim PkgConfig::ELF ${llvm}/lib/libLLVM-19.so)
target_compile_options(gcnsim-jit PRIVATE -Wno-psabi)

find_sources(steps steps)
foreach(name salu/salu valu/compare valu/convert valu/division valu/float valu/integer valu/wide)
    list(APPEND steps ${PROJECT_SOURCE_DIR}/sim/exec/${name}.c)
endforeach()
foreach(path ${paths})
    set(parts "")
    foreach(source ${steps})
        get_filename_component(name ${source} NAME_WE)
        set(part ${name}.${path}.bc)
        add_custom_command(OUTPUT ${part} DEPENDS ${source} DEPFILE ${part}.d
            COMMAND ${BITCODE_CLANG} -std=c11 -O2 -fPIC -fvisibility=hidden -ffp-contract=off
                    -fno-slp-vectorize -fno-math-errno -fdenormal-fp-math=dynamic -fno-stack-protector
                    -fno-asynchronous-unwind-tables ${flags_${path}} -D_GNU_SOURCE -DNDEBUG
                    -Werror -DJIT_BITCODE -DHOST_PATH=${path} -I${PROJECT_SOURCE_DIR} -emit-llvm -c ${source}
                    -MD -MF ${part}.d -o ${part})
        list(APPEND parts ${part})
    endforeach()
    set(library ${CMAKE_CURRENT_BINARY_DIR}/steps.${path}.bc)
    add_custom_command(OUTPUT ${library} DEPENDS ${parts}
                       COMMAND ${llvm}/bin/llvm-link ${parts} -o ${library})
    string(TOUPPER ${path} upper)
    set_property(SOURCE translator/library.c APPEND PROPERTY OBJECT_DEPENDS ${library})
    target_compile_definitions(gcnsim-jit PRIVATE STEPS_${upper}="${library}")
endforeach()

# Only for clang-tidy, which finds each file's flags in the list of compile commands.
find_sources(own_steps steps)
list(GET paths 0 path)
add_library(gcnsim_steps OBJECT EXCLUDE_FROM_ALL ${own_steps})
target_compile_definitions(gcnsim_steps PRIVATE HOST_PATH=${path})
target_compile_options(gcnsim_steps PRIVATE ${flags_${path}})
