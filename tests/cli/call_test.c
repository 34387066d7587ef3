/* --call. LLVM's own code for the callee is the witness of its calling conventions. */
#include "tests/cli/expect.h"
#include "util/array.h"

static const char *const builds[] = {
    "--gpu gfx600 --llc llc-22",
    "--gpu gfx700 --llc 'llc-15 -O0'",
    "--gpu gfx803 --llc llc-19",
    "--gpu gfx900 --llc 'llc-22 -global-isel'",
};

static void check_call(const char *build, const char *call, const char *returned)
{
    const char *command =
        arena_printf(test_arena(), "gcnsim run a.ll %s --json r.json --call %s", build, call);

    expect_status(STATUS_OK, command);
    const char *got = json_at("r.json", "returned");
    CHECK(!strcmp(got, returned), "%s: %s, not %s", command, got, returned);
}

static void check_everywhere(const char *call, const char *returned)
{
    for (size_t i = 0; i < COUNT_OF(builds); i++)
        check_call(builds[i], call, returned);
}

TEST(narrow_wide_and_packed_values)
{
    test_file("a.ll",
              "define {i64, <3 x half>, i32} @f(i8 signext %a, <3 x half> %h, i64 %w, i1 %b) {\n"
              "  %x = sext i8 %a to i64\n  %s = add i64 %x, %w\n  %d = fadd <3 x half> %h, %h\n"
              "  %z = zext i1 %b to i32\n"
              "  %1 = insertvalue {i64, <3 x half>, i32} undef, i64 %s, 0\n"
              "  %2 = insertvalue {i64, <3 x half>, i32} %1, <3 x half> %d, 1\n"
              "  %3 = insertvalue {i64, <3 x half>, i32} %2, i32 %z, 2\n"
              "  ret {i64, <3 x half>, i32} %3\n}\n");
    check_everywhere("f --arg i8=-1,2 --arg f16=1,2,0.25 --arg i64=0x100000000 --arg u8=1,0",
                     "[[4294967295,2.0,4.0,0.5,1],[4294967298,2.0,4.0,0.5,0]]");
}

TEST(the_stack_holds_what_registers_cannot)
{
    test_file("a.ll",
              "define i32 @f([33 x i32] %a, ptr addrspace(5) byval([2 x i32]) align 16 %p) {\n"
              "  %x = extractvalue [33 x i32] %a, 32\n"
              "  %q = getelementptr i32, ptr addrspace(5) %p, i32 1\n"
              "  %y = load i32, ptr addrspace(5) %q\n  %r = sub i32 %x, %y\n  ret i32 %r\n}\n"
              "define [40 x i32] @big(i32 %x) {\n"
              "  %r = insertvalue [40 x i32] zeroinitializer, i32 %x, 39\n  ret [40 x i32] %r\n}\n"
              "define void @out(ptr addrspace(5) sret(i32) %p, i32 %x) {\n"
              "  store i32 %x, ptr addrspace(5) %p\n  ret void\n}\n");
    check_everywhere("f --arg 'i32=0*32,50' --arg i32=0,8,0,9", "[42,41]");
    expect_status(STATUS_OK, "gcnsim run a.ll --call big --arg i32=5,6 --json r.json");
    CHECK_STRING(json_at("r.json", "returned.1.39"), "6");
    expect_output(STATUS_OK, "gcnsim run a.ll --call out --arg data:i32=0 --arg i32=5,6 --print",
                  "p[0] = 5 (0x00000005)\np[1] = 6 (0x00000006)\n");
}

TEST(inreg_goes_where_each_version_and_convention_has_it)
{
    test_file("a.ll", "define i32 @f(i32 inreg %a, i32 %b, i32 inreg %c) #0 {\n"
                      "  %m = mul i32 %a, %b\n  %r = sub i32 %m, %c\n  ret i32 %r\n}\n"
                      "define amdgpu_gfx i32 @g(i32 inreg %a, i1 %b, i32 %c) {\n"
                      "  %r = select i1 %b, i32 %a, i32 %c\n  ret i32 %r\n}\n"
                      "attributes #0 = { \"amdgpu-no-dispatch-id\" }\n");
    check_everywhere("f --arg i32=10 --arg i32=1,2 --arg i32=3", "[7,17]");
    check_everywhere("g --arg i32=10 --arg u8=1,0 --arg i32=3", "[10,3]");
}

TEST(functions_get_the_implicit_inputs_and_a_stack)
{
    test_file("a.ll", "target triple = \"amdgcn-amd-amdhsa\"\n"
                      "define internal void @put(ptr %p, i32 %v) noinline {\n"
                      "  store i32 %v, ptr %p\n  ret void\n}\n"
                      "define i32 @f() {\n  %a = alloca i32, addrspace(5)\n"
                      "  %p = addrspacecast ptr addrspace(5) %a to ptr\n"
                      "  %i = call i32 @llvm.amdgcn.workitem.id.x()\n"
                      "  call void @put(ptr %p, i32 %i)\n"
                      "  %r = load i32, ptr addrspace(5) %a\n  ret i32 %r\n}\n"
                      "declare i32 @llvm.amdgcn.workitem.id.x()\n");
    check_call(builds[1], "f --grid 3", "[0,1,2]");
    check_call("--gpu gfx803 --llc 'llc-22 -amdhsa-code-object-version=4'", "f --grid 3",
               "[0,1,2]");
    check_call("--gpu gfx900 --fast --llc 'llc-22 -mattr=+enable-flat-scratch'", "f --grid 3",
               "[0,1,2]");
}

static const char shaders[] =
    "define amdgpu_ps {i32, float} @p(i32 inreg %k, <2 x float> %unused, float %x) {\n"
    "  %a = alloca [4 x float], addrspace(5)\n"
    "  %e = getelementptr float, ptr addrspace(5) %a, i32 %k\n"
    "  store volatile float %x, ptr addrspace(5) %e\n"
    "  %y = load volatile float, ptr addrspace(5) %e\n"
    "  %live = fcmp ogt float %y, 0.0\n  call void @llvm.amdgcn.kill(i1 %live)\n"
    "  %1 = insertvalue {i32, float} undef, i32 %k, 0\n"
    "  %2 = insertvalue {i32, float} %1, float %y, 1\n  ret {i32, float} %2\n}\n"
    "declare void @llvm.amdgcn.kill(i1)\n";

TEST(shaders_return_values_and_have_scratch_under_every_triple)
{
    test_file("a.ll", shaders);
    check_everywhere("p --arg i32=2 --arg f32=9,9 --arg f32=1.5,-1", "[[2,1.5],null]");
    check_call("--llc 'llc-22 -mtriple=amdgcn--'", "p --arg i32=2 --arg f32=9,9 --arg f32=3",
               "[[2,3.0]]");
    check_call("--llc 'llc-22 -mtriple=amdgcn--amdpal'", "p --arg i32=0 --arg f32=9,9 --arg f32=3",
               "[[0,3.0]]");
    check_call(builds[0], "p --arg i32=2 --arg f32=9,9 --arg f32=-1", "[null]");
}

TEST(objects_are_called_by_their_arguments_or_from_a_state)
{
    test_file("f.ll",
              "define float @triple(float %x) {\n  %r = fmul float %x, 3.0\n  ret float %r\n}\n");
    test_file("p.ll", "define amdgpu_ps float @sum(float %x, float %y) {\n"
                      "  %r = fadd float %x, %y\n  ret float %r\n}\n"
                      "define amdgpu_ps float @next(float %x, float inreg %y) {\n"
                      "  %r = fmul float %x, %y\n  ret float %r\n}\n");
    test_file("in.json", "{\"version\": 1, \"registers\": {\"v0\": \"2.0\", \"v1\": \"5.0\"}}");
    expect_status(STATUS_OK, "llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj f.ll && "
                             "llc-22 -mtriple=amdgcn-- -mcpu=gfx900 -filetype=obj p.ll");
    expect_output(STATUS_OK, "gcnsim run f.o --call triple --arg f32=2",
                  "returned[0] = 6 (0x40c00000)");
    expect_output(STATUS_OK,
                  "gcnsim run p.o --call next --arg f32=2 --arg inreg:f32=4 --returns f32",
                  "returned[0] = 8 (0x41000000)");
    expect_output(STATUS_OK, "gcnsim run f.o --state in.json --dump-state o.json && cat o.json",
                  "0x40c00000");
    expect_output(STATUS_OK,
                  "gcnsim run p.o --kernel sum --state in.json --dump-state o.json && cat o.json",
                  "0x40e00000");
}

TEST(a_callee_that_breaks_the_convention_is_reported)
{
    test_file("a.s",
              ".type early,@function\nearly: flat_load_dword v0, v[0:1]\ns_setpc_b64 s[30:31]\n"
              ".type careless,@function\ncareless: v_mov_b32 v41, 0\ns_setpc_b64 s[30:31]\n");
    expect_output(STATUS_MISMATCH, "gcnsim run a.s --call early --arg data:i32=1",
                  "missing-waitcnt");
    expect_output(STATUS_MISMATCH, "gcnsim run a.s --call careless", "with v41 changed");
}

TEST(wrong_arguments_are_explained)
{
    test_file("a.ll", "define i16 @f(i16 %x, ptr addrspace(1) %p) {\n  ret i16 %x\n}\n"
                      "define void @v(...) {\n  ret void\n}\n");
    expect_output(STATUS_BAD_INPUT, "gcnsim run a.ll --call f",
                  "--call f --arg i16=VALUE --arg inout=p.bin:p.out");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.ll --call f --arg i32=1 --arg u64=0", "x is i16");
    expect_error(STATUS_BAD_INPUT, "gcnsim run a.ll --call g", "nothing is named 'g'");
    expect_error(STATUS_UNSUPPORTED, "gcnsim run a.ll --call v", "variadic");
}
