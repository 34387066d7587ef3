/* Our kernels give PoCL's results: as clang's own objects through --arg, and through the driver. */
#include <inttypes.h>
#include <string.h>

#include "tests/opencl/witness/workloads.h"
#include "tests/support/test.h"
#include "util/text.h"

static void succeed(struct test_output output)
{
    REQUIRE(output.status == 0, "status %d:\n%s", output.status, output.text);
}

static struct bytes read_buffer(const char *folder, uint32_t index)
{
    const char *path = test_path(arena_printf(test_arena(), "%s/%u.bin", folder, index));
    struct bytes bytes;
    struct error error;

    REQUIRE(file_read(test_arena(), path, &bytes, &error), "%s", error.message);
    return bytes;
}

static void compare_with_pocl(const struct work *work, const char *how)
{
    uint32_t changed = 0;

    for (uint32_t i = 0; work->arguments[i].kind != WORK_END; i++) {
        const struct work_argument *argument = &work->arguments[i];
        if (!work_is_buffer(argument))
            continue;
        struct bytes ours = read_buffer("ours", i), theirs = read_buffer("pocl", i);
        REQUIRE(ours.size == argument->size && theirs.size == ours.size, "argument %u's size", i);
        CHECK(work_buffers_agree(argument, ours.data, theirs.data),
              "argument %u differs from PoCL's with %s", i, how);
        changed += memcmp(ours.data, work_buffer_contents(test_arena(), work, i), ours.size) != 0;
    }
    CHECK(changed, "the kernel wrote nothing");
    succeed(test_shell("rm '%s'/*", test_path("ours")));
}

/* Writes the input files too. */
static const char *launch_options(const struct work *work)
{
    struct text text = {.arena = test_arena()};
    struct error error;

    text_printf(&text, "--grid %zu,%zu --group %zu,%zu", work->grid[0],
                work->grid[1] ? work->grid[1] : 1, work->group[0],
                work->group[1] ? work->group[1] : 1);
    for (uint32_t i = 0; work->arguments[i].kind != WORK_END; i++) {
        const struct work_argument *argument = &work->arguments[i];
        const char *input = test_path(arena_printf(test_arena(), "%u.in", i));
        if (argument->kind == WORK_VALUE) {
            text_printf(&text, " --arg u%zu=%" PRIu64, 8 * argument->size, argument->bits);
        } else if (argument->kind == WORK_LOCAL) {
            text_printf(&text, " --arg local=%zu", argument->size);
        } else {
            REQUIRE(file_write(input, work_buffer_contents(test_arena(), work, i), argument->size,
                               &error),
                    "%s", error.message);
            text_printf(&text, " --arg 'inout=%s:%s/%u.bin'", input, test_path("ours"), i);
        }
    }
    return text.chars;
}

/* The object is built for `clang_options`, and run on both engines. */
static void check_workload(const char *name, const char *clang_options, const char *exec_options)
{
    const struct workload *workload = workload_find(name);
    struct work work = workload->describe(1);
    const char *object = test_path("kernel.hsaco"), *options = launch_options(&work);

    succeed(test_shell("mkdir '%s' '%s'", test_path("ours"), test_path("pocl")));
    succeed(
        test_shell("env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=pocl.icd ASAN_OPTIONS=detect_leaks=0 "
                   "opencl_witness -o '%s' %s",
                   test_path("pocl"), name));
    succeed(test_shell(CLANG " -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -O2 %s "
                             "--rocm-device-lib-path=" DEVICE_LIBS " '%s' -o '%s'",
                       clang_options, workload_source_path(test_arena(), workload), object));

    succeed(test_shell("gcnsim run '%s' %s", object, options));
    compare_with_pocl(&work, "the accurate engine");
    succeed(test_shell("gcnsim run '%s' %s --fast --threads 2", object, options));
    compare_with_pocl(&work, "the fast engine");
    succeed(test_shell("gcnsim exec %s -- opencl_witness -o '%s' %s", exec_options,
                       test_path("ours"), name));
    compare_with_pocl(&work, exec_options);
}

TEST(nbody)
{
    check_workload("nbody", "-mcpu=gfx803", "--gpu tahiti");
}

TEST(matmul)
{
    check_workload("matmul", "-mcpu=gfx803 -mcode-object-version=4", "--gpu vega20");
}

TEST(histogram)
{
    check_workload("histogram", "-mcpu=gfx803", "--gpu hawaii");
}

TEST(private_sort)
{
    check_workload("private_sort", "-mcpu=gfx900", "--gpu fiji --fast");
}

TEST(orbit)
{
    check_workload("orbit", "-mcpu=gfx803", "--gpu tahiti --fast");
}

TEST(options)
{
    check_workload("options", "-mcpu=gfx900", "--gpu hawaii --fast");
}

TEST(pixels)
{
    check_workload("pixels", "-mcpu=gfx803", "--gpu vega10 --fast");
}

TEST(copy)
{
    check_workload("copy", "-mcpu=gfx900", "--gpu tahiti --fast");
}

TEST(collatz)
{
    check_workload("collatz", "-mcpu=gfx803", "--gpu hawaii --fast");
}

TEST(triad)
{
    check_workload("triad", "-mcpu=gfx803", "--gpu vega10 --fast");
}

TEST(the_witness_refuses_other_results)
{
    const char *folder = test_path("."), *witness = "gcnsim exec --fast -- opencl_witness";

    succeed(test_shell("%s -o '%s' triad", witness, folder));
    succeed(test_shell("%s -c '%s' triad", witness, folder));
    succeed(test_shell("cp '%s' '%s'", test_path("0.bin"), test_path("2.bin")));
    struct test_output output = test_shell("%s -c '%s' triad", witness, folder);
    CHECK_EQUAL(output.status, 1);
    CHECK_CONTAINS(output.text, "argument 2 differs");
}

static const uint8_t *copy_of(uint64_t bits)
{
    return memcpy(arena_array(test_arena(), uint64_t, 1), &bits, sizeof bits);
}

TEST(only_floats_that_are_results_may_differ_and_only_by_rounding)
{
    const struct {
        enum element element;
        size_t size;
        uint64_t one, near, far, nan;
    } cases[] = {{F16, 2, 0x3c00, 0x3c01, 0x3c10, 0x7e00},
                 {F32, 4, 0x3f800000, 0x3f800001, 0x3f801000, 0x7fc00000},
                 {F64, 8, 0x3ff0000000000000, 0x3ff0000000000001, 0x3ff0000001000000, UINT64_MAX}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct work_argument result = {WORK_RESULT, cases[i].size, cases[i].element};
        const struct work_argument input = {WORK_INPUT, cases[i].size, cases[i].element};
        const struct work_argument integers = {WORK_RESULT, cases[i].size, U8};
        const uint8_t *one = copy_of(cases[i].one), *near = copy_of(cases[i].near);

        CHECK(work_buffers_agree(&result, near, one), "case %zu", i);
        CHECK(!work_buffers_agree(&result, copy_of(cases[i].far), one), "case %zu", i);
        CHECK(!work_buffers_agree(&result, copy_of(cases[i].nan), one), "case %zu", i);
        CHECK(!work_buffers_agree(&input, near, one), "case %zu", i);
        CHECK(!work_buffers_agree(&integers, near, one), "case %zu", i);
    }
}
