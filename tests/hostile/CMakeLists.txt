add_suites(hostile gcnsim_tools)
add_dependencies(hostile_tests gcnsim)

# fuzz.sh builds with clang and -fsanitize=fuzzer-no-link.
find_sources(sources libfuzzer)
add_library(libfuzzer_main OBJECT ${sources})
if(CMAKE_C_FLAGS MATCHES "fuzzer")
    add_executable(libfuzzer targets.c capture.c commands.c launch.c)
    target_link_libraries(libfuzzer PRIVATE libfuzzer_main gcnsim_tools)
    target_link_options(libfuzzer PRIVATE -fsanitize=fuzzer)
endif()
