/* The build cache, through `gcnsim run`. */
#include "tests/support/command.h"
#include "util/array.h"

static void expect_value(const char *environment, char wanted)
{
    const char *text = expect_status(
        STATUS_OK, arena_printf(test_arena(),
                                "GCNSIM_CACHE=cache %s gcnsim run k.cl --fast --grid 1 "
                                "--arg out=out:1 >log && cat out",
                                environment));
    CHECK_STRING(text, ((char[]){wanted, 0}));
}

static void write_kernel(const char *before)
{
    test_file("k.cl",
              arena_printf(test_arena(), "%s\nkernel void k(global char *c) { *c = V; }", before));
}

TEST(a_wrapper_may_run_another_compiler)
{
    write_kernel("");
    test_file("outer", "#!/bin/sh\nexec sh inner \"$@\"\n");
    expect_status(STATUS_OK, "chmod +x outer");
    test_file("inner", "exec " CLANG " -DV=65 \"$@\"\n");
    expect_value("PATH=$PWD:$PATH GCNSIM_CLANG=outer", 'A');
    test_file("inner", "exec " CLANG " -DV=66 \"$@\"\n");
    expect_value("PATH=$PWD:$PATH GCNSIM_CLANG=outer", 'B');
}

TEST(an_include_has_many_spellings)
{
    static const char *const lines[] = {"#import \"v.h\"", "%:/**/inc\\\nlude \"v.h\""};

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        write_kernel(lines[i]);
        test_file("v.h", "#define V 65");
        expect_value("", 'A');
        test_file("v.h", "#define V 66");
        expect_value("", 'B');
    }
}

/* With no TMPDIR clang cannot link, so only the cache can answer. */
TEST(a_changed_library_is_a_miss)
{
    const char *run = "GCNSIM_CACHE=cache GCNSIM_DEVICE_LIBS=libs LD_LIBRARY_PATH=$PWD/so "
                      "gcnsim run k.cl --fast --grid 1 --arg out=out:1";
    const char *cached = arena_printf(test_arena(), "TMPDIR=/nonexistent %s", run);

    write_kernel("#define V 1");
    expect_status(STATUS_OK, "mkdir so && cp -rL " DEVICE_LIBS " libs");
    expect_status(STATUS_OK, run);
    expect_status(STATUS_OK, cached);
    expect_status(STATUS_OK, "cp -p libs/ocml.bc copy && cp -p copy libs/ocml.bc");
    expect_status(STATUS_BAD_INPUT, cached);
    expect_status(STATUS_OK, run);
    expect_status(STATUS_OK, "cp $(ldd " CLANG " | grep -o '/[^ ]*/libz.so.1') so");
    expect_status(STATUS_BAD_INPUT, cached);
}

TEST(a_damaged_entry_is_built_again)
{
    write_kernel("#define V 65");
    expect_value("", 'A');
    expect_status(STATUS_OK, "truncate -s -100 cache/*");
    expect_value("", 'A');
    expect_status(STATUS_OK, "sed -i s/gfx803/gfx900/2g cache/* && sed -i s/ELF/FLE/ cache/*");
    expect_value("", 'A');
}

TEST(old_entries_make_room_and_other_files_stay)
{
    write_kernel("#define V 65");
    expect_status(STATUS_OK, "mkdir cache && for d in 0 1 2 3 4 5 6 7 8 9 a b c d e f; do "
                             "echo 'gcnsim build cache 1' >cache/${d}000000000000000; "
                             "echo mine >cache/${d}111111111111111; done; truncate -s 1M cache/*");
    expect_value("GCNSIM_CACHE_KIB=1024", 'A');
    expect_status(STATUS_OK, "test $(ls cache/?000000000000000 | wc -l) -lt 16 && "
                             "test $(ls cache/?111111111111111 | wc -l) = 16");
}
