/* The hunt in LLVM: real miscompiles are found and placed, and what the IR allows raises no alarm.
 * The expected values are LLVM's language reference, and llc's own assembly. */
#include <limits.h>
#include <stdlib.h>

#include "tests/support/command.h"
#include "util/array.h"

static const char *reproducer(const char *name)
{
    char path[PATH_MAX];

    REQUIRE(realpath(arena_printf(test_arena(), "tests/diff/llvm/%s", name), path), "no %s", name);
    return arena_strdup(test_arena(), path);
}

static const char *hunt_in(enum status status, const char *name, const char *options)
{
    return expect_status(status, arena_printf(test_arena(), "gcnsim diff '%s' --gpu gfx900 %s",
                                              reproducer(name), options));
}

static const char *judge(enum status status, const char *ir, const char *options)
{
    test_file("k.ll", ir);
    return expect_status(
        status,
        arena_printf(test_arena(), "gcnsim diff k.ll --gpu gfx900 --llc llc-22 %s", options));
}

/* With an llc that compiles other IR than it is given. */
static void expect_of_edit(enum status status, const char *ir, const char *edit)
{
    test_file("k.ll", ir);
    test_file("llc", arena_printf(test_arena(), "#!/bin/sh\nsed '%s' | llc-22 \"$@\"\n", edit));
    expect_status(
        status,
        "chmod +x llc && gcnsim diff k.ll --gpu gfx900 --no-blame --llc llc-22 --llc ./llc");
}

TEST(a_wrong_combine_is_blamed_on_instruction_selection)
{
    const char *report = hunt_in(STATUS_MISMATCH, "perm-sign.ll", "--llc llc-22 --json -");

    CHECK_CONTAINS(report, "\"first_bad_pass\": \"amdgpu-isel\"");
    CHECK_CONTAINS(report, "\"actual\": \"v_perm_b32");
    CHECK_CONTAINS(hunt_in(STATUS_MISMATCH, "narrow-ctlz.ll", "--llc llc-22 --no-blame"),
                   "1 wrong");
    CHECK_CONTAINS(hunt_in(STATUS_MISMATCH, "inreg-call.ll", "--llc llc-22 --no-blame"),
                   "1 right, 1 wrong");
}

TEST(the_ir_shows_a_fault_that_every_build_shares)
{
    const char *report = hunt_in(STATUS_MISMATCH, "least-quotient.ll", "--llc llc-22");

    CHECK_CONTAINS(report, "first bad pass   amdgpu-codegenprepare");
    CHECK_CONTAINS(report, "reference      131072");
    CHECK_CONTAINS(report, "actual         v_bfe_i32");
    CHECK_CONTAINS(hunt_in(STATUS_OK, "least-quotient.ll", "--llc llc-19 --llc llc-22"),
                   "both get divide wrong");
}

TEST(every_reproducer_is_found)
{
    test_file(
        "each.sh",
        "for file in \"$1\"/*.ll; do\n  options=$(sed -n 's/^; Run with: //p' \"$file\")\n"
        "  eval gcnsim diff '\"$file\"' --no-blame \"${options:---gpu gfx900 --llc llc-22}\" >log\n"
        "  test $? = 1 || { echo \"$file is missed\"; missed=1; }\ndone\nexit ${missed:-0}\n");
    expect_status(STATUS_OK, arena_printf(test_arena(), "sh each.sh '%s' >&2", reproducer(".")));
}

TEST(gfx6_takes_a_negative_offset_in_a_descriptors_base)
{
    test_file("k.ll", "define float @f(ptr addrspace(1) %p, float %x) {\n"
                      "  %before = getelementptr float, ptr addrspace(1) %p, i64 -100\n"
                      "  %old = atomicrmw fsub ptr addrspace(1) %before, float %x monotonic\n"
                      "  ret float %old\n}\n");
    expect_output(STATUS_OK, "gcnsim diff k.ll --gpu gfx600 --llc llc-22", "1 right");
}

TEST(a_half_that_travels_as_a_float_may_be_quieted)
{
    test_file("k.ll",
              "define half @swap(ptr addrspace(1) %p, half %new) {\n"
              "  %old = load half, ptr addrspace(1) %p\n"
              "  store half %new, ptr addrspace(1) %p\n  ret half %old\n}\n"
              "define <64 x bfloat> @twice(<64 x half> %x, <64 x bfloat> %z, i1 %c) {\n"
              "  br i1 %c, label %a, label %b\n"
              "a:\n  %y = bitcast <64 x half> %x to <64 x bfloat>\n  br label %b\n"
              "b:\n  %p = phi <64 x bfloat> [%z, %0], [%y, %a]\n  ret <64 x bfloat> %p\n}\n");
    expect_status(STATUS_OK, "gcnsim diff k.ll --gpu gfx701 --llc llc-22");
}

/* Some inputs take the estimate beyond the range of its conversion. */
TEST(the_pass_that_expands_a_division_is_named_whatever_the_input)
{
    for (uint32_t i = 0; i < 2; i++)
        CHECK_CONTAINS(hunt_in(STATUS_MISMATCH, "narrowed-division.ll",
                               i ? "--llc llc-15 --arg i32=-28 --arg i8=1" : "--llc llc-15"),
                       "first bad pass   amdgpu-codegenprepare");
}

TEST(a_pass_that_adds_alias_scopes_is_not_cleared)
{
    const char *report = hunt_in(STATUS_MISMATCH, "copy-past-store.ll", "--llc llc-22 --json -");

    CHECK_CONTAINS(report, "\"first_bad_pass\": null");
    CHECK_CONTAINS(report, "\"amdgpu-lower-module-lds\"");
}

/* No pass on IR changes this function. */
TEST(a_changed_nan_is_not_blamed_on_a_pass_that_keeps_it)
{
    const char *report = expect_status(
        STATUS_MISMATCH, arena_printf(test_arena(), "gcnsim diff '%s' --gpu gfx701 --llc llc-22",
                                      reproducer("quieted-element.ll")));

    CHECK_CONTAINS(report, "amdgpu-isel");
    CHECK(!strstr(report, "gives the same wrong result"), "%s", report);
}

/* As floats, 8388606 * rcp(8388607) is 1 if the reciprocal is rounded up. */
TEST(the_hunt_tries_each_approximation)
{
    const char *report = hunt_in(STATUS_MISMATCH, "rough-quotient.ll", "--llc llc-22");

    CHECK_CONTAINS(report, "with --approx up");
    CHECK_CONTAINS(report, "first bad pass   amdgpu-codegenprepare");
    hunt_in(STATUS_OK, "rough-quotient.ll",
            "--llc llc-22 --arg i32=8388606 --arg i32=8388607 --approx down");
    CHECK(!strstr(hunt_in(STATUS_MISMATCH, "zero-minus.ll", "--llc llc-22 --no-blame"), "--approx"),
          "an approximation is named that does not matter");
}

TEST(given_inputs_are_the_only_ones)
{
    hunt_in(STATUS_OK, "least-quotient.ll", "--llc llc-22 --arg i32=1000000 --arg i32=-1");
    hunt_in(STATUS_MISMATCH, "least-quotient.ll",
            "--llc llc-22 --no-blame --arg i32=0x80000000 --arg i32=-1");
    CHECK_CONTAINS(
        hunt_in(STATUS_UNSUPPORTED, "least-quotient.ll", "--llc llc-22 --arg i32=1 --arg i32=0"),
        "undefined for this input");
}

#define SATURATED                                                        \
    "define float @saturated(float %a, float %b) #0 {\n"                 \
    "  %square = fmul float %a, %a\n  %sum = fadd float %square, %b\n"   \
    "  %above = call float @llvm.maxnum.f32(float %sum, float 0.0)\n"    \
    "  %within = call float @llvm.minnum.f32(float %above, float 1.0)\n" \
    "  %result = fsub float %within, %b\n  ret float %result\n}\n"       \
    "attributes #0 = { \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\" }\n"

static void expect_lost_clamp(const char *command)
{
    test_file("k.ll", SATURATED);
    const char *report = expect_status(
        STATUS_MISMATCH, arena_printf(test_arena(), command, reproducer("lossy-llc")));

    CHECK_CONTAINS(report, "first bad pass   twoaddressinstruction");
    CHECK_CONTAINS(report, "actual         v_mad_f32");
}

TEST(a_good_build_shows_which_required_pass_lost_the_clamp)
{
    expect_lost_clamp("gcnsim diff k.ll --gpu gfx803 --llc llc-22 --llc '%s'");
}

TEST(one_build_alone_shows_that_too)
{
    expect_lost_clamp(
        "mkdir bin && ln -s '%s' bin/llc-22 && PATH=$PWD/bin:$PATH gcnsim diff k.ll --gpu gfx803 --llc llc-22");
}

#define BINARY(type, operation)                                                  \
    "define " type " @f(" type " %a, " type " %b) {\n  %r = " operation " " type \
    " %a, %b\n  ret " type " %r\n}\n"

#define MULTIPLY_ADD(flags)                                                                 \
    "define float @f(float %a, float %b, float %c) {\n  %p = fmul " flags " float %a, %b\n" \
    "  %r = fadd " flags " float %p, %c\n  ret float %r\n}\n"

TEST(a_change_is_allowed_only_by_the_flag_that_allows_it)
{
    static const char fuse[] =
        "s/fmul /&contract /; s/fadd /&contract /; s/contract *contract/contract/";
    static const char saturate[] = "s/add .*/call i8 @llvm.sadd.sat.i8(i8 %a, i8 %b)/";

    expect_of_edit(STATUS_OK, MULTIPLY_ADD("contract"), fuse);
    expect_of_edit(STATUS_MISMATCH, MULTIPLY_ADD(""), fuse);
    expect_of_edit(STATUS_OK, BINARY("i8", "add nsw"), saturate);
    expect_of_edit(STATUS_MISMATCH, BINARY("i8", "add"), saturate);
    expect_of_edit(STATUS_OK, BINARY("float", "fdiv afn"), "");
    expect_of_edit(STATUS_MISMATCH, BINARY("float", "fdiv"), "s/fdiv/& afn/");
}

#define KERNEL(body)                                                                                            \
    "define amdgpu_kernel void @k(ptr addrspace(1) %p) {\n  %id = call i32 @llvm.amdgcn.workitem.id.x()\n" body \
    "  ret void\n}\n"

TEST(pointers_in_memory_lead_somewhere_and_stray_stores_show)
{
    static const char ir[] =
        KERNEL("  %q = load ptr addrspace(1), ptr addrspace(1) %p\n"
               "  %mine = getelementptr [2 x i16], ptr addrspace(1) %q, i32 %id\n"
               "  store i16 7, ptr addrspace(1) %mine\n");

    expect_of_edit(STATUS_OK, ir, "");
    expect_of_edit(STATUS_MISMATCH, ir, "s/store i16/store i32/");
}

TEST(a_race_is_run_by_one_work_item)
{
    static const char ir[] =
        KERNEL("  %old = load i32, ptr addrspace(1) %p\n  %step = add i32 %id, 1\n"
               "  %new = add i32 %old, %step\n  store i32 %new, ptr addrspace(1) %p\n");

    CHECK_CONTAINS(judge(STATUS_OK, ir, ""), "1 right");
    expect_of_edit(STATUS_MISMATCH, ir, "s/%id, 1/%id, 2/");
}

TEST(what_is_not_interpreted_is_held_to_another_build)
{
    static const char ir[] =
        "define amdgpu_ps float @f(ptr addrspace(8) inreg %buffer, i32 %offset) {\n"
        "  %r = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 %offset, i32 4, i32 0)\n"
        "  ret float %r\n}\n";

    CHECK_CONTAINS(judge(STATUS_OK, ir, ""), " 0 bytes against the IR");
    expect_of_edit(STATUS_MISMATCH, ir, "s/i32 4,/i32 8,/");
}

#define PER_LANE(body)                                                   \
    KERNEL("  %mine = getelementptr i32, ptr addrspace(1) %p, i32 %id\n" \
           "  %x = load i32, ptr addrspace(1) %mine\n" body              \
           "  store i32 %r, ptr addrspace(1) %mine\n")

/* The edit is in every build, so no other build can tell. */
static void expect_ir_alone_shows(const char *ir, const char *edit)
{
    CHECK_CONTAINS(judge(STATUS_OK, ir, ""), " 0 against other builds");
    test_file("llc", arena_printf(test_arena(), "#!/bin/sh\nsed '%s' | llc-22 \"$@\"\n", edit));
    expect_status(STATUS_MISMATCH,
                  "chmod +x llc && gcnsim diff k.ll --gpu gfx900 --no-blame --llc ./llc");
}

TEST(work_across_lanes_is_interpreted)
{
    expect_ir_alone_shows(
        PER_LANE(
            "  %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 %id, i32 %x, i32 275, i32 13, i32 15, i1 false)\n"),
        "s/i32 275/i32 291/");
    expect_ir_alone_shows(
        PER_LANE(
            "  %c = icmp slt i32 %x, 0\n  br i1 %c, label %some, label %all\n"
            "some:\n  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)\n  br label %all\n"
            "all:\n  %r = phi i32 [%first, %some], [0, %0]\n"),
        "s/readfirstlane.i32(i32 %x/readlane.i32(i32 %x, i32 0/");
}

TEST(what_atomics_return_is_judged_in_a_wave)
{
    expect_ir_alone_shows(
        PER_LANE("  %sum = getelementptr i32, ptr addrspace(1) %p, i32 -1\n"
                 "  %r = atomicrmw add ptr addrspace(1) %sum, i32 %x monotonic\n"),
        "s/store i32 %r/%s = add i32 %r, %id store i32 %s/");
}

TEST(pointers_may_alias_or_be_barely_aligned)
{
    static const char ir[] =
        "define i32 @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {\n  store i32 1, ptr addrspace(1) %p\n"
        "  store i32 2, ptr addrspace(1) %q\n  %r = load i32, ptr addrspace(1) %p\n"
        "  %a = ptrtoint ptr addrspace(1) %q to i64\n  %b = add i64 %a, 12\n"
        "  %high = lshr i64 %b, 32\n  %h = trunc i64 %high to i32\n  %s = add i32 %r, %h\n  ret i32 %s\n}\n";

    expect_ir_alone_shows(ir, "s/add i32 %r,/add i32 1,/");
    expect_ir_alone_shows(ir, "s/add i64/or i64/");
}

TEST(integers_that_are_cast_get_the_bounds_of_floats)
{
    expect_ir_alone_shows(
        PER_LANE("  %f = bitcast i32 %x to float\n  %c = fcmp oeq float %f, 0x7FF0000000000000\n"
                 "  %r = zext i1 %c to i32\n"),
        "s/fcmp oeq/fcmp false/");
}

TEST(a_kernel_also_runs_in_its_largest_group)
{
    expect_ir_alone_shows(PER_LANE("  %r = and i32 %id, 1023\n"), "s/1023/511/");
}

TEST(canonicalize_has_to_flush)
{
    expect_ir_alone_shows(
        "define float @f(float %x) \"denormal-fp-math-f32\"=\"preserve-sign\" {\n"
        "  %r = call nnan float @llvm.canonicalize.f32(float %x)\n  ret float %r\n}\n",
        "s/ret float %r/ret float %x/");
}

TEST(assembly_without_code_is_given_a_value)
{
    expect_ir_alone_shows("define i32 @f() {\n  %v = call <2 x i32> asm \"; any $0\", \"=v\"()\n"
                          "  %r = extractelement <2 x i32> %v, i32 1\n  ret i32 %r\n}\n",
                          "s/%v, i32 1/%v, i32 0/");
}

TEST(images_are_made_up_for_every_generation)
{
    static const char *const chips[] = {"gfx600", "gfx701", "gfx803", "gfx900"};

    test_file(
        "k.ll",
        "define amdgpu_ps float @f(<8 x i32> inreg %image, i32 %x, i32 %y) {\n"
        "  %r = call float @llvm.amdgcn.image.load.2d.f32.i32(i32 1, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)\n"
        "  ret float %r\n}\n");
    test_file("llc", "#!/bin/sh\nsed 's/i32 %y, </i32 %x, </' | llc-22 \"$@\"\n");
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        const char *command = arena_printf(
            test_arena(), "chmod +x llc && gcnsim diff k.ll --gpu %s --no-blame --llc llc-22",
            chips[i]);
        expect_output(STATUS_OK, command, "1 right");
        expect_status(STATUS_MISMATCH, arena_printf(test_arena(), "%s --llc ./llc", command));
    }
}

TEST(a_poison_descriptor_is_given_a_value)
{
    static const char ir[] =
        "define amdgpu_ps float @f() {\n"
        "  call void @llvm.amdgcn.raw.buffer.store.v2i32(<2 x i32> <i32 1, i32 2>, <4 x i32> undef, i32 0, i32 0, i32 0)\n"
        "  %r = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) poison, i32 poison, i32 4, i32 0)\n"
        "  ret float %r\n}\n";

    CHECK_CONTAINS(judge(STATUS_OK, ir, ""), "1 right");
    expect_of_edit(STATUS_MISMATCH, ir, "s/i32 4,/i32 8,/");
}

TEST(a_flat_pointer_lies_in_the_segment_that_it_is_cast_to)
{
    expect_ir_alone_shows(
        "define void @f(ptr %p) {\n  %q = addrspacecast ptr %p to ptr addrspace(3)\n"
        "  store i32 7, ptr addrspace(3) %q\n  ret void\n}\n",
        "s/i32 7/i32 8/");
    expect_ir_alone_shows(
        "define ptr addrspace(5) @f(ptr %p) {\n  %q = addrspacecast ptr %p to ptr addrspace(5)\n"
        "  ret ptr addrspace(5) %q\n}\n",
        "s/) %q/) null/");
}

TEST(a_kernel_without_a_stack_may_use_any_private_address)
{
    expect_ir_alone_shows(
        KERNEL("  store volatile i32 5, ptr addrspace(5) inttoptr (i32 8 to ptr addrspace(5))\n"
               "  store volatile i8 6, ptr addrspace(5) inttoptr (i32 4096 to ptr addrspace(5))\n"),
        "s/i8 6/i8 7/");
}

TEST(apertures_that_an_attribute_rules_out_are_undefined)
{
    test_file("k.ll", "define ptr @f(ptr addrspace(3) %p) \"amdgpu-no-implicitarg-ptr\" {\n"
                      "  %q = addrspacecast ptr addrspace(3) %p to ptr\n  ret ptr %q\n}\n");
    expect_output(STATUS_UNSUPPORTED, "gcnsim diff k.ll --gpu gfx803 --llc llc-22",
                  "rules out the apertures");
    expect_status(STATUS_OK, "gcnsim diff k.ll --gpu gfx900 --llc llc-22");
    CHECK_CONTAINS(judge(STATUS_UNSUPPORTED,
                         "define ptr @f(ptr addrspace(5) %p) \"amdgpu-no-flat-scratch-init\" {\n"
                         "  %q = addrspacecast ptr addrspace(5) %p to ptr\n  ret ptr %q\n}\n",
                         ""),
                   "rules out flat scratch");
}

/* By LLVM's default layout an i64 needs only four bytes, too few for ds_write_b64 before gfx9. */
TEST(an_alignment_that_is_left_out_is_amdgpus)
{
    static const char *const layouts[] = {"", "; Old.\n  target datalayout = \"e-i64:32\"\n"};

    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        test_file("k.ll",
                  arena_printf(test_arena(),
                               "%sdefine amdgpu_kernel void @k(ptr addrspace(3) %%p, i64 %%x) {\n"
                               "  store i64 %%x, ptr addrspace(3) %%p\n  ret void\n}\n",
                               layouts[i]));
        expect_status(STATUS_OK, "gcnsim diff k.ll --gpu gfx701 --llc llc-22");
    }
}

TEST(an_intrinsic_that_llc_does_not_know_is_a_call)
{
    test_file("k.ll", "declare i32 @llvm.amdgcn.ds.bpermute.fi.b32(i32, i32)\n" PER_LANE(
                          "  %r = call i32 @llvm.amdgcn.ds.bpermute.fi.b32(i32 0, i32 %x)\n"));
    expect_status(STATUS_OK, "gcnsim diff k.ll --gpu gfx900 --llc llc-19");
}

TEST(hsa_has_no_implicit_buffer)
{
    test_file("k.ll", KERNEL("  %table = call ptr addrspace(4) @llvm.amdgcn.implicit.buffer.ptr()\n"
                             "  %x = load volatile i32, ptr addrspace(4) %table\n"));
    expect_output(STATUS_UNSUPPORTED, "gcnsim diff k.ll --gpu gfx900 --llc 'llc-22 -global-isel'",
                  "an undefined pointer");
}

TEST(what_the_ir_leaves_open_raises_no_alarm)
{
    CHECK_CONTAINS(
        judge(
            STATUS_OK,
            "define float @root(float %x) {\n  %root = call nsz float @llvm.sqrt.f32(float %x)\n"
            "  %c = fcmp olt float %x, 0.0\n"
            "  %r = select nsz i1 %c, float 0x7FF8000000000000, float %root\n  ret float %r\n}\n"
            "define float @tie(float %x, float %y) {\n  %p = fmul contract float %x, %y\n"
            "  %r = fadd contract float %p, 1.0\n  ret float %r\n}\n"
            "define i32 @sign(float nofpclass(nan pinf pnorm psub pzero) %x) {\n"
            "  %bits = bitcast float %x to i32\n  %r = or i32 %bits, -2147483648\n  ret i32 %r\n}\n"
            "define amdgpu_gs void @message() {\n  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 0)\n"
            "  ret void\n}\n",
            ""),
        "3 right, 0 wrong, 1 skipped");
}

TEST(a_frozen_condition_may_go_either_way)
{
    static const char ir[] =
        "define {i32, i32} @f() {\n  %c = freeze i1 poison\n  br i1 %c, label %a, label %b\n"
        "a:\n  ret {i32, i32} {i32 1, i32 5}\nb:\n  ret {i32, i32} {i32 2, i32 5}\n}\n";

    expect_of_edit(STATUS_OK, ir, "s/poison/true/");
    expect_of_edit(STATUS_OK, ir, "s/poison/false/");
    expect_of_edit(STATUS_MISMATCH, ir, "s/i32 5/i32 6/");
}

TEST(mir_is_held_to_the_first_llc)
{
    test_file(
        "k.ll",
        KERNEL(
            "  %mine = getelementptr i32, ptr addrspace(1) %p, i32 %id\n  %old = load i32, ptr addrspace(1) %mine\n"
            "  %new = xor i32 %old, 9\n  store i32 %new, ptr addrspace(1) %mine\n"));
    test_file("llc", "#!/bin/sh\nsed s/V_XOR_/V_OR_/ | llc-22 \"$@\"\n");
    expect_status(
        STATUS_OK,
        "chmod +x llc && llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -stop-after=finalize-isel k.ll -o k.mir && "
        "gcnsim diff k.mir --gpu gfx900 --llc 'llc-22 -start-after=finalize-isel'");
    expect_output(STATUS_MISMATCH,
                  "gcnsim diff k.mir --gpu gfx900 --llc 'llc-22 -start-after=finalize-isel' "
                  "--llc './llc -start-after=finalize-isel'",
                  "actual         v_or_b32");
}

TEST(judging_nothing_is_no_success)
{
    CHECK_CONTAINS(judge(STATUS_UNSUPPORTED,
                         "define i32 @f(i32 %a) {\n  %r = udiv i32 %a, 0\n  ret i32 %r\n}\n",
                         "--json -"),
                   "\"reason\": \"undefined for every input tried: a division");
    CHECK_CONTAINS(judge(STATUS_UNSUPPORTED, "define i32 @f() {\n  ret i32 poison\n}\n", ""),
                   "nothing fixes any of its results");
    judge(STATUS_BAD_INPUT, BINARY("i32", "add"), "--kernel g");
}

TEST(two_binaries_part_at_an_instruction)
{
    static const char form[] = "kernel void k(global uint *out) {\nuint i = get_global_id(0);\n"
                               "out[i] = (popcount(i * 2654435761u) %c (i * i)) * 3;\n}\n";

    test_file("a.cl", arena_printf(test_arena(), form, '^'));
    test_file("b.cl", arena_printf(test_arena(), form, '|'));
    const char *report = expect_status(
        STATUS_MISMATCH, "gcnsim diff a.cl b.cl --gpu gfx803 --grid 128 --arg out=o.bin:512");
    CHECK_CONTAINS(report, "reference      v_xor_b32");
    CHECK_CONTAINS(report, "actual         v_or_b32");
}
