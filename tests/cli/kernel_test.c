/* HSA kernels on the command line. OpenCL C is the shortest way to get LLVM's code for them. */
#include "tests/cli/expect.h"
#include "util/array.h"

TEST(a_kernel_that_lacks_arguments_says_what_to_type)
{
    test_file(
        "my kernels.cl",
        "kernel void other(void) {}\n"
        "kernel void scale(global const float *in, global float *out, float3 by, local int *t)"
        "{ *out = *in * by.z; }\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim run 'my kernels.cl'", "--kernel: other, scale");
    const char *text = expect_status(STATUS_BAD_INPUT, "gcnsim run 'my kernels.cl' --kernel scale");
    CHECK_CONTAINS(text, "  in: global float*\n  out: global float*\n  by: float3 (16 bytes)\n");
    CHECK_CONTAINS(text, "gcnsim run 'my kernels.cl' --kernel scale --grid X[,Y,Z] --group X[,Y,Z] "
                         "--arg in=in.bin --arg inout=out.bin:out.out --arg f32=X,Y,... "
                         "--arg local=BYTES\n");

#define SCALE "gcnsim run 'my kernels.cl' --kernel scale --grid 1 --arg in=in --arg out=out:4 "
    expect_status(STATUS_OK, "printf '\\0\\0\\0\\100' >in; " SCALE "--arg f32=0,0,4 --arg local=4");
    CHECK_STRING(words_of("out"), "41000000");
    expect_error(STATUS_BAD_INPUT, SCALE "--arg f32=1 --arg local=4", "by is float3 (16 bytes)");
    expect_error(STATUS_BAD_INPUT, SCALE "--arg f32=0,0,4 --arg local=4 --arg i32=1", "takes 4");
    expect_error(STATUS_BAD_INPUT, SCALE "--arg f32=0,0,4 --arg local=4 --group 512",
                 "at most 256");
}

/* The generic pointer goes through the apertures, and to private memory through FLAT_SCRATCH. */
static const char launch_probe[] =
    "__attribute__((noinline)) void put(int *place, int value) { *place = value; }\n"
    "kernel void probe(global int *out, local int *dynamic) {\n"
    "    local int fixed[3];\n"
    "    int own;\n"
    "    if (get_global_id(0) != 9 || get_global_id(1) != 5) return;\n"
    "    put(&own, get_work_dim());\n"
    "    put(fixed + 2, get_num_groups(0));\n"
    "    put(dynamic, get_local_size(0));\n"
    "    put(out + 3, get_global_size(1));\n"
    "    out[0] = own, out[1] = fixed[2], out[2] = *dynamic;\n"
    "}\n";

TEST(each_code_object_version_learns_of_its_launch)
{
    static const char *const targets[] = {"gfx701 -mcode-object-version=4",
                                          "gfx803 -mcode-object-version=5",
                                          "gfx900 -w -Xclang -mcode-object-version=6"};

    test_file("probe.cl", launch_probe);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        expect_status(
            STATUS_OK,
            arena_printf(test_arena(),
                         "rm -f out; " CLANG " -cl-std=CL2.0 -target amdgcn-amd-amdhsa -O2 "
                         "--rocm-device-lib-path=" DEVICE_LIBS " -mcpu=%s probe.cl -o probe "
                         "&& gcnsim run probe --grid 10,6 --group 4,2 --arg out=out:16 "
                         "--arg local=4",
                         targets[i]));
        CHECK_STRING(words_of("out"), "2 3 2 6");
    }
}

TEST(printf_formats_scalars_vectors_and_strings)
{
    test_file("say.cl",
              "kernel void say(int n) {\n"
              "    printf(\"%s: %+4d%% %#lx %hhu %c\\n\", \"words\", n, 1UL << 40, -n, 'x');\n"
              "    printf(\"%.2f %v3hlg %v2hhd\\n\", n / 2.0f, (float3)(1, 2.5f, n),"
              " (char2)(-n, 1));\n"
              "}\n");
    CHECK_CONTAINS(expect_status(STATUS_OK, "gcnsim run say.cl --grid 1 --arg i32=7"),
                   "words:   +7% 0x10000000000 249 x\n3.50 1,2.5,7 -7,1\n");
}

TEST(printf_says_when_its_buffer_is_full)
{
    test_file("many.cl", "kernel void many(void) { printf(\"%v16ld\\n\", (long16)0); }\n");
    CHECK(!strstr(expect_status(STATUS_OK, "gcnsim run many.cl --fast --grid 64"), "is full"),
          "a warning without cause");
    expect_output(STATUS_OK, "gcnsim run many.cl --fast --grid 8192 | grep -v ^0",
                  "the printf buffer is full");
}

TEST(a_local_counter_must_be_set_first)
{
    test_file("count.cl", "kernel void count(global int *out) {\n"
                          "    local int sum;\n"
                          "    atomic_add(&sum, 2);\n"
                          "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                          "    *out = sum;\n"
                          "}\n");
    CHECK_CONTAINS(expect_status(STATUS_MISMATCH, "gcnsim run count.cl --grid 64 --arg out=out:4"),
                   "undefined-value");
}

TEST(a_mistake_in_opencl_c_gives_its_line)
{
    test_file("bad.cl", "\xef\xbb\xbfkernel void k(void)\r\n{ oops; }\r\n");
    CHECK_CONTAINS(expect_status(STATUS_BAD_INPUT, "gcnsim run bad.cl"), "bad.cl:2:3: error: ");
    CHECK_CONTAINS(expect_status(STATUS_UNSUPPORTED, "GCNSIM_CLANG=./absent gcnsim run bad.cl"),
                   "needs clang-19");
}
