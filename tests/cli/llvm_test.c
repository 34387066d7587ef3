/* Loading and launching what llc and clang make. */
#include "tests/cli/expect.h"
#include "util/array.h"
#include "util/image.h"

static void expect_with(enum status status, const char *format, const char *part, const char *clue)
{
    expect_output(status, arena_printf(test_arena(), format, part), clue);
}

/* Each work-item passes x + its id through a private array. */
static const char through_scratch[] =
    "define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %slot, i32 %x) {\n"
    "  %a = alloca [100 x i32], addrspace(5)\n  %i = call i32 @llvm.amdgcn.workitem.id.x()\n"
    "  %e = getelementptr i32, ptr addrspace(5) %a, i8 %slot\n  %v = add i32 %x, %i\n"
    "  store volatile i32 %v, ptr addrspace(5) %e\n  %r = load volatile i32, ptr addrspace(5) %e\n"
    "  %o = getelementptr i32, ptr addrspace(1) %out, i32 %i\n"
    "  store i32 %r, ptr addrspace(1) %o\n  ret void\n}\n"
    "declare i32 @llvm.amdgcn.workitem.id.x()\n";

#define K_ARGUMENTS " --grid 128 --arg 'data:i32=0*128' --arg i8=9 --arg i32=1000 --print"

TEST(kernels_of_every_triple)
{
    static const char *const builds[] = {
        "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900",
        "llc-22 -mtriple=amdgcn-- -mcpu=gfx600",
        "llc-15 -mtriple=amdgcn-- -mcpu=gfx803",
        "llc-19 -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx700",
        "llc-22 -mtriple=amdgcn--amdpal -mcpu=gfx803",
    };

    test_file("a.ll", through_scratch);
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        expect_with(STATUS_OK, "gcnsim run a.ll --llc '%s'" K_ARGUMENTS, builds[i],
                    "out[127] = 1127 ");
        expect_with(STATUS_OK, "%s -filetype=obj a.ll && gcnsim run a.o" K_ARGUMENTS, builds[i],
                    "[127] = 1127 ");
    }
}

/* This llc reports its own limit once it has one, and then acts as if that had run out. */
TEST(an_llc_that_loops_runs_out_of_time)
{
    test_file("a.ll", through_scratch);
    test_file("loop.sh", "ulimit -c 0\nfor i in 1 2 3 4 5; do\n"
                         "  [ \"$(ulimit -t)\" = 120 ] || sleep 1\ndone\n"
                         "echo \"Running pass $(ulimit -t)\" >&2\nkill -XCPU $$\n");
    expect_output(STATUS_BAD_INPUT, "gcnsim diff a.ll --llc 'sh loop.sh'",
                  "sh ran out of time: Running pass 120");
}

TEST(pal_describes_one_kernel_and_the_ir_the_others)
{
    test_file("a.ll",
              arena_printf(test_arena(), "%sdefine amdgpu_kernel void @last() { ret void }\n",
                           through_scratch));
    expect_output(STATUS_OK,
                  "gcnsim run a.ll --llc 'llc-22 -mtriple=amdgcn--amdpal' --kernel k" K_ARGUMENTS,
                  "out[127] = 1127 ");
}

TEST(a_triple_with_no_os_has_the_grid_before_the_arguments)
{
    test_file("a.ll", "define amdgpu_kernel void @k(ptr addrspace(1) %out) {\n"
                      "  %n = call i32 @llvm.r600.read.local.size.y()\n"
                      "  store i32 %n, ptr addrspace(1) %out\n  ret void\n}\n");
    expect_output(
        STATUS_OK,
        "gcnsim run a.ll --llc 'llc-22 -mtriple=amdgcn--' --grid 4,6 --group 2,3 --arg data:i32=0 --print",
        "out[0] = 3 ");
}

TEST(pixel_shaders_draw_with_scratch)
{
    static const char *const builds[] = {
        "llc-19 -mtriple=amdgcn--amdpal", "llc-22 -mtriple=amdgcn--amdpal",
        "llc-22 -mtriple=amdgcn-mesa-mesa3d", "llc-22 -mtriple=amdgcn--"};

    test_file("a.ll",
              "define amdgpu_ps void @green(i32 inreg %table) {\n"
              "  %a = alloca float, addrspace(5)\n  store volatile float 1.0, ptr addrspace(5) %a\n"
              "  %g = load volatile float, ptr addrspace(5) %a\n"
              "  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float 0.0, float %g, float 0.0, "
              "float 1.0, i1 true, i1 true)\n  ret void\n}\n");
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        struct image image;
        struct error error;
        expect_with(STATUS_OK,
                    "%s -mcpu=gfx803 -filetype=obj a.ll && gcnsim run a.o --size 32x32 -o a.png",
                    builds[i], "picture");
        REQUIRE(image_read_png(test_arena(), test_path("a.png"), &image, &error), "%s",
                error.message);
        CHECK(!memcmp(image.pixels + 1023 * IMAGE_CHANNELS, "\0\xff\0\xff", IMAGE_CHANNELS), "%s",
              builds[i]);
    }
}

TEST(an_undefined_symbol_faults_when_reached_unless_it_is_linked)
{
    test_file("a.ll",
              "@bias = external addrspace(1) global i32\ndeclare i32 @square(i32)\n"
              "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %x) {\n"
              "  %skip = icmp eq i32 %x, 0\n  br i1 %skip, label %end, label %work\n"
              "work:\n  %s = call i32 @square(i32 %x)\n  %b = load i32, ptr addrspace(1) @bias\n"
              "  %r = add i32 %s, %b\n  store i32 %r, ptr addrspace(1) %out\n  br label %end\n"
              "end:\n  ret void\n}\n");
    test_file("b.ll", "define i32 @square(i32 %x) {\n  %r = mul i32 %x, %x\n  ret i32 %r\n}\n");
#define RUN "gcnsim run a.ll --grid 1 --print --arg data:i32=-1 "
    expect_output(STATUS_OK, RUN "--arg i32=0", "out[0] = -1 ");
    expect_output(STATUS_FAULT, RUN "--arg i32=6", "square is reached but not defined");
    expect_output(STATUS_FAULT, RUN "--arg i32=6 --link b.ll", "bias is reached but not defined");
    expect_output(STATUS_OK, RUN "--arg i32=6 --link b.ll --arg @bias=i32=6", "out[0] = 42 ");
    expect_output(
        STATUS_OK,
        "llc-22 -mtriple=amdgcn-- -mcpu=gfx803 a.ll && llc-22 -mtriple=amdgcn-- -mcpu=gfx803 b.ll && "
        "gcnsim run a.s --link b.s --grid 1 --print --arg data:i32=0 --arg i32=6 --arg @bias=i32=6",
        "[0] = 42 ");
    expect_output(STATUS_OK, "gcnsim info a.ll --link b.ll", "function square\nundefined bias\n");
}

TEST(lds_is_allotted_and_dynamic_lds_follows_it)
{
    test_file(
        "a.ll",
        "@fixed = external addrspace(3) global [300 x i32]\n"
        "@more = external addrspace(3) global [0 x i32]\n"
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) {\n"
        "  %f = getelementptr i32, ptr addrspace(3) @fixed, i32 %i\n"
        "  %m = getelementptr i32, ptr addrspace(3) @more, i32 %i\n"
        "  store volatile i32 40, ptr addrspace(3) %f\n  store volatile i32 2, ptr addrspace(3) %m\n"
        "  %x = load volatile i32, ptr addrspace(3) %f\n  %y = load volatile i32, ptr addrspace(3) %m\n"
        "  %r = add i32 %x, %y\n  store i32 %r, ptr addrspace(1) %out\n  ret void\n}\n");
#define LDS_RUN \
    "gcnsim run a.ll --llc 'llc-22 %s' --grid 1 --arg data:i32=0 --arg i32=299 --print --lds 1200"
    expect_with(STATUS_OK, LDS_RUN, "-mtriple=amdgcn-amd-amdhsa", "out[0] = 42 ");
    expect_with(STATUS_OK, LDS_RUN, "-mtriple=amdgcn-- -amdgpu-enable-lower-module-lds=0",
                "out[0] = 42 ");
}

TEST(bundles_variables_and_pointers_in_structs)
{
    test_file("a.hip", "struct span { char tag; int *items; };\n"
                       "__attribute__((device)) int total = 100;\n"
                       "extern \"C\" __attribute__((global)) void sum(span s) {\n"
                       "  total += s.items[s.tag]; s.items[0] = total; }\n");
    expect_status(STATUS_OK,
                  "clang-19 -x hip --cuda-device-only -nogpulib -nogpuinc -O2 -c a.hip -o a.co "
                  "--offload-arch=gfx803 --offload-arch=gfx900");
#define SUM "gcnsim run a.co --grid 1 --print --arg '{i8=1;data:i32=0,5}' "
    expect_output(STATUS_OK, SUM "--gpu gfx900", "arg0[0] = 105 ");
    expect_output(STATUS_OK, SUM "--gpu gfx803 --arg @total=i32=7", "@total[0] = 12 ");
    expect_error(STATUS_BAD_INPUT, SUM "--gpu gfx700", "no code for gfx70");
    expect_error(STATUS_BAD_INPUT, SUM "--arg @totl=i32=7", "totl");
    expect_error(STATUS_BAD_INPUT, "head -c 70 a.co >b.co; gcnsim run b.co", "cut short");
}

TEST(ir_for_another_cpu_and_mir_are_files)
{
    test_file(
        "a.ll",
        "target triple = \"x86_64-linux-gnu\"\n"
        "define i32 @f(i32 %x) #0 {\n  %r = shl i32 %x, 2\n  ret i32 %r\n}\n"
        "attributes #0 = { \"target-cpu\"=\"gfx1030\" \"target-features\"=\"+wavefrontsize32\" }\n");
    expect_output(STATUS_OK, "gcnsim run a.ll --gpu gfx803 --arg i32=3", "returned[0] = 12 ");
    expect_output(
        STATUS_OK,
        "sed -i '/^target\\|^attributes/d' a.ll && "
        "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -stop-after=finalize-isel a.ll -o a.mir && "
        "gcnsim run a.mir --gpu gfx803 --llc 'llc-22 -start-after=finalize-isel' --arg i32=3",
        "returned[0] = 12 ");
    test_file("b.ll", "\ndefine void @f() {\n  nonsense\n}\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim run b.ll", "b.ll:3:3: error:");
    expect_error(STATUS_UNSUPPORTED, "gcnsim run a.ll --llc no-such-llc", "no-such-llc");
}

TEST(info_lists_entry_points)
{
    test_file("a.ll", "define amdgpu_kernel void @k(i8 %n, ptr addrspace(3) %tile) { ret void }\n"
                      "define amdgpu_gs <2 x float> @s(i32 inreg %x) { ret <2 x float> undef }\n");
    expect_output(STATUS_OK, "gcnsim info a.ll --json i.json",
                  "  tile: ptr addrspace(3)    --arg local=BYTES\n");
    CHECK_STRING(json_at("i.json", "entry_points.0.arguments.1.offset"), "4");
    CHECK_STRING(json_at("i.json", "entry_points.1.convention"), "\"amdgpu_gs\"");
    CHECK_STRING(json_at("i.json", "entry_points.1.returns"), "\"<2 x float>\"");
    CHECK_STRING(json_at("i.json", "entry_points.1.arguments.0.attributes"), "[\"inreg\"]");
}

TEST(a_kernel_with_a_private_pointer_gets_scratch)
{
    test_file(
        "a.ll",
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(5) %p) {\n"
        "  store volatile i32 42, ptr addrspace(5) %p\n  %r = load volatile i32, ptr addrspace(5) %p\n"
        "  store i32 %r, ptr addrspace(1) %out\n  ret void\n}\n");
    expect_output(STATUS_OK, "gcnsim run a.ll --grid 1 --arg data:i32=0 --arg u32=64 --print",
                  "out[0] = 42 ");
}

TEST(a_scene_cannot_name_a_command)
{
    test_file("a.amber", "#!amber\n# gcnsim: --llc true\n");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.amber", "--llc cannot be given here");
}

TEST(clang_may_be_newer_than_its_libraries_and_have_flags)
{
    test_file("b.cl", "kernel void k(global float *x) { *x = sin(*x) + exp(*x); }\n");
    expect_output(STATUS_OK,
                  "GCNSIM_CLANG=clang-22 gcnsim run b.cl --grid 1 --arg data:f32=0 --print",
                  "x[0] = 1 ");
    test_file("a.cl", "kernel void k(global int *out) { *out = N + get_global_id(0); }\n");
    expect_output(
        STATUS_OK,
        "GCNSIM_CLANG='clang-19 -DN=42 -mllvm -global-isel' gcnsim run a.cl --grid 1 --arg data:i32=0 --print",
        "out[0] = 42 ");
}

TEST(dynamic_lds_that_is_not_given_is_a_finding)
{
    test_file("a.ll", "@more = external addrspace(3) global [0 x i32]\n"
                      "define amdgpu_kernel void @k() {\n"
                      "  store volatile i32 1, ptr addrspace(3) @more\n  ret void\n}\n");
    expect_output(STATUS_MISMATCH, "gcnsim run a.ll --grid 1", "unallocated-lds");
    expect_status(STATUS_OK, "gcnsim run a.ll --grid 1 --lds 4");
}
