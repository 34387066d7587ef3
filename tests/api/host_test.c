/* The library in a program with settings and troubles of its own. */
#include <fenv.h>
#include <gcnsim.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/locale.h"

static gcnsim_program *create(gcnsim_gpu *gpu, const char *name, const char *source,
                              gcnsim_error *error)
{
    return gcnsim_program_create(gpu, name, source, strlen(source), error);
}

/* 0.1 is 0x3dcccccd when rounded to nearest, and ends in c when rounded down. */
static void expect_a_tenth(const char *name, const char *source)
{
    gcnsim_error error = {0};
    gcnsim_gpu *gpu = gcnsim_gpu_create(NULL, &error);
    gcnsim_program *program = create(gpu, name, source, &error);

    CHECK_CONTAINS(program ? gcnsim_program_disassemble(program) : error.message, "0x3dcccccd");
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
}

static void expect_tenths(void)
{
    expect_a_tenth("a.s", "v_mov_b32 v0, 0.1\ns_endpgm\n");
    expect_a_tenth("a.frag", "#version 450\nlayout(location = 0) out vec4 c;\n"
                             "void main() { c = gl_FragCoord * 0.1; }\n");
}

TEST(the_callers_rounding_and_traps_do_not_count)
{
    fesetround(FE_TOWARDZERO);
    feenableexcept(FE_INEXACT | FE_INVALID);
    expect_tenths();
    const int rounding = fegetround(), traps = fegetexcept();
    fesetenv(FE_DFL_ENV);
    CHECK_EQUAL(rounding, FE_TOWARDZERO);
    CHECK(traps != 0, "the traps were not restored");
}

TEST(the_callers_locale_does_not_count)
{
    test_use_decimal_comma();
    expect_tenths();
    CHECK_STRING(arena_printf(test_arena(), "%.1f", 0.5), "0,5");
    setlocale(LC_ALL, "C");
}

#ifndef GCNSIM_SANITIZE /* which cannot run with its addresses limited */
TEST(lack_of_memory_is_an_error)
{
    enum { FILE_BYTES = 1 << 30 };
    gcnsim_error error = {0};
    gcnsim_gpu *gpu = gcnsim_gpu_create(NULL, &error);
    const void *zeros = arena_alloc(test_arena(), FILE_BYTES);
    struct rlimit old;

    getrlimit(RLIMIT_AS, &old);
    setrlimit(RLIMIT_AS, &(struct rlimit){FILE_BYTES + FILE_BYTES / 2, old.rlim_max});
    gcnsim_program *program = gcnsim_program_create(gpu, "a.raw", zeros, FILE_BYTES, &error);
    setrlimit(RLIMIT_AS, &old);
    CHECK_CONTAINS(error.message, "out of memory");
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
    expect_tenths();
}
#endif
