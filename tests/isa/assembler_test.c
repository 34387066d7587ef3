/* The assembler's language, against llvm-mc, and its errors. */
#include "isa/assembler.h"
#include "isa/codec.h"
#include "isa/fields.h"
#include "tests/isa/witness.h"

static void check_as_llvm(const char *name, const char *source)
{
    struct target target = chip(name);
    struct program program;
    struct error error;
    REQUIRE(isa_assemble(test_arena(), &target, "test.s", source, &program, &error), "%s",
            error.message);
    struct bytes wanted = llvm_assemble(&target, source);
    CHECK_EQUAL(program.image_size, wanted.size);
    for (size_t i = 0; i < MIN(program.image_size, wanted.size); i++)
        REQUIRE(program.image[i] == wanted.data[i], "byte 0x%zx is 0x%02x, not 0x%02x", i,
                program.image[i], wanted.data[i]);
}

TEST(labels_and_expressions)
{
    check_as_llvm("fiji", "# a comment\n"
                          "base = 4 ; another\n"
                          ".set count, base * 2 + (1 << 3) - 0b11 % 2 // and another\n"
                          "top: again: s_mov_b32 s[base + 1], count /* a long\n"
                          " one */\n"
                          "s_cbranch_scc1 .Lend\n"
                          "s_mov_b32 s0, later\n"
                          "s_add_u32 s0, s0, (.Lend - top) & 0xffff\n"
                          "v_mov_b32 v[base], ~010 | 1 ^ 2 + -3\n"
                          "s_branch top\n"
                          "s_branch .\n"
                          "s_call_or_not = 3 > 2 && 1 != 1 || !0\n"
                          "s_movk_i32 s1, s_call_or_not + (2 <= 3)\n"
                          ".Lend: S_ENDPGM\n"
                          ".set later, 7\n");
}

TEST(data_and_alignment)
{
    check_as_llvm("fiji", "start: .byte 1, -1, 255, 0\n.p2align 4\n.short -2, 0x1234\n"
                          ".long end - start, -1\n.quad 0xfedcba9876543210\n"
                          ".float 1.5, -2\n.double 0.1\n"
                          ".ascii \"a;b//\\n\\\"\\101\\x42\", \"c\"\n.asciz \"\"\n"
                          ".zero 3\n.space 2, 7\n.fill 3, 2, 0x1234\n.balign 8, 9\n"
                          "s_nop 1\n.p2alignl 6, 0xbf810000\nend:\n");
}

TEST(macros_repeats_and_conditions)
{
    check_as_llvm("vega10",
                  ".macro load first, last, from=s[0:1]\n"
                  "loop\\@: s_load_dwordx2 s[\\first:\\last], \\from, 4*\\first\n"
                  ".if \\first == 4\n s_nop 1\n"
                  ".elseif \\first == 6\n.ifdef i\n s_nop 2\n.else\n s_nop 9\n.endif\n"
                  ".else\n s_branch loop\\@\n.endif\n"
                  ".endm\n"
                  "i = 4\n"
                  ".rept 3\n load i, i+1\n.rept 2\n v_mov_b32 v[i], i\n.endr\n i = i + 2\n.endr\n"
                  ".ifndef nothing\n load 2, 3, s[8:9]\n.endif\n");
}

TEST(numeric_labels_can_be_defined_again)
{
    check_as_llvm("fiji", ".rept 2\n1: s_branch 1f\ns_branch 1b\n1: 0: s_branch 0b\n.endr\n"
                          "s_branch 10f\n.long 0b1\n10:\n");
}

TEST(every_way_to_pass_arguments)
{
    check_as_llvm("fiji", ".macro m a:req b=2 c:vararg\n.long \\a, \\b\n.ifb \\c\n.exitm\n.endif\n"
                          ".long \\c\n.endmacro\n"
                          "m 1\nm 3 4\nm 1 + 2, , 5, 6\nm b=7, a=(8 + 9)\nm \"1, 2\"\n.purgem m\n"
                          ".macro m x\n.ifc \\x, one\n.long 1\n.else\n.long 2\n.endif\n.endm\n"
                          "m one\nm two\n"
                          ".rept 2\n.irp r, v1, v[2]\n.irpc n, 34\nv_mov_b32 \\r, s\\n\n.endr\n"
                          ".endr\n.endr\n");
}

TEST(every_condition)
{
    static const char *const tests[] = {"", "eq", "ne", "lt", "le", "gt", "ge"};
    struct text source = {test_arena()};
    for (uint32_t i = 0; i < 3 * COUNT_OF(tests); i++)
        text_printf(&source, ".if%s %u - 1\n.else_%u: .if_%u: .long %u\n.endif\n", tests[i / 3],
                    i % 3, i, i, i);
    text_append(&source, ".ifnb x\n.ifnc a, b\n.long 99\n.endif\n.endif\n"
                         ".if 0\n.error \"no\"\n.endif\n.end\nnonsense\n");
    check_as_llvm("fiji", source.chars);
}

TEST(rarer_numbers_data_and_sections)
{
    check_as_llvm("vega10",
                  ".2byte 1, 2\n.4byte 0B11, 5ULL, 1 <> 2\n.8byte 3\n.byte 'a', '\\n', ';', '\"'\n"
                  ".float inf, -inf, nan\n.double nan\n.fill 2, 8, -1\n.long\n"
                  ".p2align 7,,8\n.balignl 128, 5\n.byte 1, 2\n.balignw 8, 6\n.org 256, 7\n"
                  ".pushsection .aside\n.long 1\n.section .other\n.popsection\n.long 2\n"
                  ".section .other\n.long 3\n.previous\n.long 4\n"
                  ".long max(-3, -1, -2), or(1, 4), totalnumvgprs(0, 9)\n"
                  ".long extrasgprs(1, 0, 0), extrasgprs(1, 0, 1), extrasgprs(0, 1, 0)\n");
}

TEST(other_spellings_and_the_choice_of_form)
{
    check_as_llvm("vega10",
                  "v_add_f32 v0, v1, s2\nv_add_f32 v0, s2, v1\nv_add_f32 v0, abs(v1), neg(v2)\n"
                  "v_mul_f32 v0, v1, v2 div:2\nv_cmp_eq_u32 v0, v1\nv_cmp_eq_u32 s[2:3], v0, v1\n"
                  "v_cndmask_b32 v0, v1, v2\nv_add_co_u32 v0, s[0:1], v1, v2\n"
                  "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0\nv_mov_b32 v0, v1 src0_sel:WORD_1\n"
                  "v_mov_b32 v0, 0x3f800000\nv_mov_b32 v0, 3.14159\nv_mov_b32 v0, -0.0\n"
                  "v_mov_b32 v0, 0xfffffff0\nv_add_f16 v0, 0.1, v0\nv_add_f16 v0, 0x3c00, v0\n"
                  "v_add_u16 v0, -17, v0\nv_add_u16 v0, 0.5, v0\nv_rcp_f64 v[0:1], 1.5\n"
                  "v_madak_f32 v0, v1, v2, 1.0\ns_mov_b64 [s2,s3], -1\ns_mov_b64 s[0:1], 1e0\n"
                  "s_mov_b32 s0, scc\nv_pk_add_f16 v0, 1.0, v1\n"
                  "s_waitcnt vmcnt(17) & lgkmcnt(0)\ns_waitcnt 0\n"
                  "tbuffer_load_format_x v0, off, s[4:7], dfmt:4, nfmt:7, 0\n"
                  "image_sample v[0:2], v[4:7], s[0:7], s[8:11] dmask:7\n");
    check_as_llvm("vega10",
                  "v_add_f32 v0, -|1.5|, v1\nv_add_f32 v0, neg(1.0), v1\nv_add_f16 v0, |-3.0|, v1\n"
                  "v_add_f32_e64 v0, neg(1.0), v1\nv_add_f32 v0, neg(1.0), s1\n"
                  "v_rcp_f64 v[0:1], neg(1.5)\nv_add_u16 v0, 1.5, v1\ns_mov_b32 s0, lit(77)\n"
                  "v_add_co_u32 v0, v1, v2\nv_mul_lo_i32 v0, v1, v2\ns_load_dword s0, s[0:1]\n"
                  "v_mov_b32 v0, v1 row_bcast:0x1f\n"
                  "s_waitcnt vmcnt_sat(99) lgkmcnt(1) lgkmcnt(2)\n"
                  "lds = 4\nglc = 8\nbuffer_load_dword v0, off, s[0:3], 0 offset:lds+glc noslc\n");
    check_as_llvm("bonaire",
                  "s_load_dword s0, s[0:1], 0x100\ns_load_dword s0, s[0:1], 0xff\n"
                  "v_add_i32 v0, vcc, v1, v2\nv_ldexp_f32 v0, v1, 3\nv_mov_b32 v0, 0.15915494\n"
                  "s_mov_b64 flat_scratch, 0\n");
}

TEST(errors_give_the_place_and_the_reason)
{
    static const char *const cases[][3] = {
        {"fiji", "buffer_load_dword v0, off, s[0:3], 0 offset:4096",
         "4096 does not fit: the field is 12 bits"},
        {"fiji", "flat_load_dword v0, v[0:1] offset:4", "no offset before gfx9"},
        {"tahiti", "s_load_dword s0, s[0:1], 0x100", "8 bits of dwords"},
        {"fiji", "v_add_f32 v0, s0, s1", "constant bus"},
        {"fiji", "v_cndmask_b32 v0, s0, v1, vcc", "constant bus"},
        {"fiji", "v_div_fmas_f32 v0, s0, v1, v2", "constant bus"},
        {"fiji", "v_mad_f32 v0, 1.5, v1, v2", "src0 cannot be a literal"},
        {"fiji", "s_add_u32 s0, 100, 200", "one literal"},
        {"fiji", "s_mov_b64 s[1:2], 0", "even SGPR"},
        {"fiji", "s_load_dwordx4 s[2:5], s[0:1], 0", "multiple of 4"},
        {"fiji", "s_mov_b32 s102, 0", "s0 to s101"},
        {"fiji", "v_mov_b32 v256, 0", "beyond the last register"},
        {"fiji", "v_add_f64 v0, v[0:1], v[2:3]", "must be 2 registers, not 1"},
        {"fiji", "v_add_f32_e32 v0, v1, v2 clamp",
         "VOP2 encoding of gfx803 cannot hold this clamp"},
        {"fiji", "v_and_b32 v0, -v1, v2", "takes no neg"},
        {"fiji", "buffer_load_dword v0, v[0:1], s[0:3], 0 addr64", "cannot hold this addr64"},
        {"fiji", "v_mov_b32_dpp v0, v1", "DPP control"},
        {"hawaii", "v_mov_b32 v0, v1 row_shl:1", "no DPP form on gfx701"},
        {"fiji", "v_pk_add_f16 v0, v1, v2", "gfx803 has no v_pk_add_f16"},
        {"fiji", "v_rcp_f64 v[0:1], 0.1", "more than the 32 bits"},
        {"fiji", "v_add_f16 v0, 1e9, v0", "out of range"},
        {"fiji", "s_waitcnt vmcnt(16)", "vmcnt must be from 0 to 15"},
        {"fiji", "v_mvo_b32 v0, v1", "'v_mvo_b32' is not an instruction"},
        {"fiji", "v_mov_b32 v0", "expected an operand"},
        {"fiji", "s_branch nowhere", "'nowhere' is neither"},
        {"fiji", "s_branch far\n.zero 200000\nfar:", "too far"},
        {"fiji", "twice: twice:", "already defined"},
        {"fiji", ".byte 256", "does not fit 8 bits"},
        {"fiji", ".long 1 / 0", "division by zero"},
        {"fiji", ".set loop, loop", "in terms of itself"},
        {"fiji", ".rept 2", "no .endr"},
        {"fiji", "s_branch 1f", "'1f' is neither"},
        {"fiji", ".error \"too few lanes\"", "too few lanes"},
        {"fiji", ".exitm", "not in a macro"},
        {"fiji", ".popsection", "no section has been pushed"},
        {"fiji", ".org 2", "must be from 4"},
        {"fiji", ".fill 1 << 30, 8", "over 256 MiB"},
        {"fiji", ".amdgcn_target \"amdgcn--amdhsa-gfx900\"", "is for gfx900"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct target target = chip(cases[i][0]);
        struct program program;
        struct error error = {0};
        const char *source = arena_printf(test_arena(), "s_nop 0\n%s", cases[i][1]);
        CHECK(!isa_assemble(test_arena(), &target, "bad.s", source, &program, &error), "%s",
              cases[i][1]);
        CHECK_CONTAINS(error.message, "bad.s:2: ");
        CHECK_CONTAINS(error.message, cases[i][2]);
        CHECK_EQUAL(error.status, STATUS_BAD_INPUT);
    }
}

TEST(what_is_valid_but_unsupported_is_named)
{
    static const char *const cases[][2] = {
        {".include \"other.s\"", ".include"},
        {". = 8", ".org"},
        {".amdgcn_target \"amdgcn-amd-amdhsa--gfx908:xnack-\"", "gfx908"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct program program;
        struct error error = {0};
        isa_assemble(test_arena(), NULL, "a.s", cases[i][0], &program, &error);
        CHECK_EQUAL(error.status, STATUS_UNSUPPORTED);
        CHECK_CONTAINS(error.message, cases[i][1]);
    }
}

TEST(endless_nesting_is_refused)
{
    struct program program;
    struct error error;
    const char *brackets = memset(arena_alloc(test_arena(), 100000), '(', 99999);
    const char *deep = arena_printf(test_arena(), ".long %s", brackets);
    CHECK(!isa_assemble(test_arena(), NULL, "a.s", deep, &program, &error), "it assembles");
    CHECK_CONTAINS(error.message, "nested too deeply");
    CHECK(!isa_assemble(test_arena(), NULL, "a.s", ".macro m\nm\n.endm\nm", &program, &error),
          "it assembles");
    CHECK_CONTAINS(error.message, "64 nested");
}

TEST(a_kernel_can_count_its_own_registers)
{
    static const char source[] =
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900:xnack-\"\n"
        "tiny: v_mov_b32 v[.amdgcn.gfx_generation_number - 1], s17\n\ns_endpgm\n"
        ".rodata\n.p2align 6\n.amdhsa_kernel tiny\n"
        "  .amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
        "  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr\n"
        "  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr\n"
        ".end_amdhsa_kernel\n";
    struct program ours;
    struct error error;
    REQUIRE(isa_assemble(test_arena(), NULL, "tiny.s", source, &ours, &error), "%s", error.message);
    test_file("tiny.s", source);
    witness_run(
        "llvm-mc-19 -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -mattr=-xnack -filetype=obj tiny.s -o tiny.o");
    struct program llvms = read_test_elf("tiny.o");
    REQUIRE(ours.kernels.count == 1 && ours.lines.count == 2, "wrong counts");
    CHECK_STRING(ours.target.name, "vega10");
    CHECK_EQUAL(ours.kernels.items[0].vgprs, 12);
    CHECK_EQUAL(ours.kernels.items[0].rsrc1, llvms.kernels.items[0].rsrc1);
    CHECK_EQUAL(ours.kernels.items[0].rsrc2, llvms.kernels.items[0].rsrc2);
    CHECK_EQUAL(ours.lines.items[1].line, 4);
}

TEST(semicolons_separate_bare_instructions)
{
    static const uint32_t wanted[] = {0xbf820001, 0x7e0002f2, 0xbf810000};
    struct bytes code;
    struct error error;
    REQUIRE(isa_assemble_words(test_arena(), target_default(),
                               "s_branch end; v_mov_b32 v0, 1.0; end: s_endpgm", &code, &error),
            "%s", error.message);
    CHECK(code.size == sizeof wanted && !memcmp(code.data, wanted, sizeof wanted), "wrong words");
}

TEST(virtual_registers_parse_validate_and_print_but_do_not_encode)
{
    static const char line[] = "v_addc_u32_e32 v300, s[200:201], v301, v302, s[202:203]";
    struct inst inst;
    struct error error;
    struct text text = {test_arena()};
    uint32_t words[MAX_INST_WORDS];
    REQUIRE(isa_parse(target_default(), line, &inst, &error) &&
                isa_validate(target_default(), &inst, &error),
            "%s", error.message);
    isa_print(target_default(), &inst, &text);
    CHECK_STRING(text.chars, line);
    CHECK_EQUAL(isa_encode(target_default(), &inst, words, &error), 0);
}

TEST(mangled_text_gives_an_error_or_a_program)
{
    static const char source[] =
        ".macro m a, b=1\nv_mad_f32 v[\\a], -|v1|, \\b, s[2] clamp mul:2\n.endm\n"
        "k: m 3\n.if k - . < 2\nexp mrt0 v0, v0, off, off compr\n.endif\n"
        "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,2)\ns_branch k\n"
        "s_getreg_b32 s0, hwreg(1, 2, 3)\n.ascii \"\\x41\\n\"\n.quad k\n"
        "1: .irp x, max(1,'a') 2\n.long \\x, 1b\n.endr\n"
        ".gcnsim_kernel k\n{version: 1, args: [{}]}\n.end_gcnsim_kernel\n"
        ".amdgpu_metadata\na: [1, {b: 2}]\n.end_amdgpu_metadata\n";
    struct random random = {4};
    for (uint32_t i = 0; i < 5000; i++) {
        struct arena arena = {0};
        struct program program;
        struct error error = {0};
        char *text = arena_strdup(&arena, source);
        for (uint32_t hits = i % 4; hits > 0; hits--)
            text[random_below(&random, sizeof source - 1)] =
                source[random_below(&random, sizeof source)];
        bool ok = isa_assemble(&arena, NULL, "mangled.s", text, &program, &error);
        CHECK(ok || (i % 4 && strstr(error.message, "mangled.s:")), "%s", error.message);
        arena_free(&arena);
    }
}
