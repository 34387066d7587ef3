/* Code objects that LLVM built. */
#include <stdlib.h>

#include "isa/assembler.h"
#include "isa/elf.h"
#include "isa/fields.h"
#include "tests/isa/witness.h"

static void clang(const char *options, const char *output)
{
    struct test_output result = test_shell(
        "clang-19 -x cl -cl-std=CL1.2 -cl-kernel-arg-info -target amdgcn-amd-amdhsa -O2 "
        "--rocm-device-lib-path=$(echo /usr/lib/*/amdgcn/bitcode) %s tests/isa/kernels.cl -o '%s'",
        options, test_path(output));
    REQUIRE(result.status == 0, "%s", result.text);
}

/* What tests/isa/kernels.cl says. */
static void check_kernels(const struct program *program)
{
    REQUIRE(program->kernels.count == 2, "%u kernels", program->kernels.count);
    const struct kernel *first = &program->kernels.items[0], *second = first + 1;
    const struct kernel_arg *args = first->args.items;
    CHECK_STRING(first->name, "first");
    CHECK_EQUAL(first->entry, symbol_offset(program, "first"));
    CHECK_EQUAL(first->environment, ENV_HSA);
    CHECK_EQUAL(first->lds_bytes, 64 * 4);
    CHECK(first->scratch_bytes >= 40 * 4, "%u bytes of scratch", first->scratch_bytes);
    CHECK_EQUAL(first->user_data.items[0].kind, USER_SCRATCH_DESCRIPTOR);
    const struct user_data *last = array_last(&first->user_data);
    CHECK_EQUAL(last->sgpr + last->dwords, field_get(first->rsrc2, RSRC2_USER_SGPRS));

    REQUIRE(first->args.count > 4, "no hidden arguments");
    CHECK_STRING(args[0].name, "out");
    CHECK_STRING(args[0].type_name, "float*");
    CHECK(args[0].is_restrict && !args[0].is_const && args[1].is_const, "wrong qualifiers");
    CHECK_STRING(args[1].address_space, "global");
    CHECK_STRING(args[2].kind, "dynamic_shared_pointer");
    CHECK_EQUAL(args[2].pointee_align, 16);
    CHECK_EQUAL(args[3].offset, 20);
    CHECK_CONTAINS(args[4].kind, "hidden_");

    CHECK_STRING(second->name, "second");
    CHECK(second->group_size[0] == 8 && second->group_size[1] == 4 && second->group_size[2] == 2,
          "wrong group size");
    CHECK_EQUAL(second->max_group_size, 64);
}

/* names[1] must point at its string. */
static void check_pointers(const struct program *program)
{
    REQUIRE(program->relocations.count == 2, "%u relocations", program->relocations.count);
    const struct relocation *second = &program->relocations.items[1];
    CHECK_EQUAL(second->kind, RELOCATE_64);
    CHECK_EQUAL(second->offset, symbol_offset(program, "names") + 8);
    CHECK_STRING((const char *)program->image + second->addend, "b//\377");
}

TEST(hsa_objects_load_linked_or_relocatable)
{
    static const char *const builds[][2] = {
        {"-mcpu=gfx600 -mcode-object-version=4", "tahiti"},
        {"-mcpu=gfx803 -mcode-object-version=5 -c", "fiji"},
    };
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        clang(builds[i][0], "kernels.o");
        struct program program = read_test_elf("kernels.o");
        CHECK_STRING(program.target.name, builds[i][1]);
        check_kernels(&program);
        check_pointers(&program);
    }
}

/* v3 and v6 differ from their neighbours only in the header's ABI version. */
TEST(the_abi_version_does_not_matter)
{
    enum { ABI_VERSION_AT = 8 };
    clang("-mcpu=gfx906", "kernels.o");
    struct bytes file = read_test_file("kernels.o");
    for (uint8_t version = 3; version <= 6; version++) {
        struct program program;
        struct error error;
        ((uint8_t *)file.data)[ABI_VERSION_AT] = version - 2;
        REQUIRE(program_read_elf(test_arena(), file, &program, &error), "%s", error.message);
        check_kernels(&program);
    }
}

static void check_same_image(const struct program *ours, const struct program *llvms)
{
    CHECK(ours->image_size == llvms->image_size &&
              !memcmp(ours->image, llvms->image, ours->image_size),
          "%s: the images differ", ours->target.gfx_name);
}

TEST(clang_assembly_gives_clang_bytes)
{
    static const char *const options[] = {"-mcpu=gfx700 -O0", "-mcpu=gfx803", "-mcpu=gfx900 -g"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        clang(arena_printf(test_arena(), "%s -S", options[i]), "kernels.s");
        witness_run(
            "llvm-mc-19 -triple=amdgcn-amd-amdhsa %.12s -filetype=obj kernels.s -o kernels.o",
            options[i]);
        struct program ours = assemble_file("kernels.s"), llvms = read_test_elf("kernels.o");
        check_same_image(&ours, &llvms);
        check_kernels(&ours);
        check_pointers(&ours);
    }
}

/* The instructions of a listing, without labels and comments. Linked code has literals that could
 * be inline constants: our listing gives those instructions in comments. */
static const char *instructions_of(const char *listing)
{
    struct text text = {test_arena()};
    for (char *line; (line = next_line(&listing));) {
        char *comment = strstr(line, "\t.long") ? strstr(line, ": ") : NULL;
        if (comment)
            line = memset(comment + 1, '\t', 1);
        size_t length = strcspn(line, "/");
        while (length > 0 && line[length - 1] == ' ')
            length--;
        if (line[0] == '\t')
            text_printf(&text, "%.*s\n", (int)length, line);
    }
    return text_string(&text);
}

TEST(llvm_objdump_agrees_with_our_listing_of_a_shader_bin)
{
    static const char *const options[] = {"-mcpu=gfx803", "-mcpu=gfx900"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        clang(options[i], "kernels.o");
        struct program original = read_test_elf("kernels.o");
        as_elf(&original);
        struct program program = read_test_elf("shader.bin");
        struct text ours = {test_arena()};
        program_disassemble(&program, 0, UINT64_MAX, &ours);
        const char *llvms = witness_run("llvm-objdump-19 -dz shader.bin");
        CHECK_CONTAINS(llvms, "<second>:");
        CHECK_CONTAINS(ours.chars, "\ts_barrier");
        CHECK_STRING(instructions_of(ours.chars), instructions_of(llvms));
        check_kernels(&program);
        check_pointers(&program);
    }
}

static const char pixel_shader[] =
    "define amdgpu_ps float @shade(i32 inreg %mask, <2 x float> %ij) #0 {\n"
    "  %i = extractelement <2 x float> %ij, i32 1\n"
    "  ret float %i\n"
    "}\n"
    "define amdgpu_vs void @place(float %x) {\n"
    "  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %x, float %x, float %x, float %x, i1 true, i1 false)\n"
    "  ret void\n"
    "}\n"
    "attributes #0 = { \"InitialPSInputAddr\"=\"3\" }\n";

static void check_shaders(const struct program *program)
{
    REQUIRE(program->kernels.count == 2, "%u shaders", program->kernels.count);
    const struct kernel *pixel = &program->kernels.items[0], *vertex = pixel + 1;
    CHECK_STRING(pixel->name, "shade");
    CHECK_EQUAL(pixel->stage, STAGE_FRAGMENT);
    CHECK_EQUAL(pixel->environment, ENV_GRAPHICS);
    CHECK_EQUAL(pixel->pixel.input_enable, 1 << PIXEL_PERSP_SAMPLE);
    CHECK_EQUAL(pixel->pixel.input_address, 3);
    CHECK_EQUAL(mode_from_rsrc1(pixel->rsrc1) & (MODE_DX10_CLAMP | MODE_IEEE), MODE_DX10_CLAMP);
    CHECK_STRING(vertex->name, "place");
    CHECK_EQUAL(vertex->stage, STAGE_VERTEX);
    CHECK_EQUAL(vertex->entry, 256);
    CHECK_EQUAL(vertex->code_size, 12);
}

TEST(pal_and_mesa_shaders_load_as_objects_and_as_text)
{
    static const char *const triples[] = {"amdgcn--amdpal", "amdgcn-mesa-mesa3d"};
    test_file("shaders.ll", pixel_shader);
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        witness_run("for type in asm obj; do llc-19 -mtriple=%s -mcpu=bonaire -filetype=$type "
                    "shaders.ll -o shaders.$type || exit; done",
                    triples[i]);
        struct program loaded = read_test_elf("shaders.obj"),
                       assembled = assemble_file("shaders.asm");
        CHECK_STRING(loaded.target.name, "bonaire");
        check_shaders(&loaded);
        check_shaders(&assembled);
        check_same_image(&assembled, &loaded);
    }
}

static const char kernel_with_lds[] = "@shared = internal addrspace(3) global i32 undef\n"
                                      "define amdgpu_kernel void @k(i32 %x) {\n"
                                      "  store volatile i32 %x, ptr addrspace(3) @shared\n"
                                      "  ret void\n"
                                      "}\n";

TEST(llc_output_loads_for_mesa_and_for_the_generic_chip)
{
    static const char *const options[] = {
        "-mtriple=amdgcn-mesa-mesa3d -mcpu=gfx900",
        "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx9-generic --amdhsa-code-object-version=6"};
    test_file("k.ll", kernel_with_lds);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        witness_run("llc-19 %s k.ll -o k.s && llc-19 %s -filetype=obj k.ll -o k.o", options[i],
                    options[i]);
        const struct program programs[] = {read_test_elf("k.o"), assemble_file("k.s")};
        for (size_t n = 0; n < COUNT_OF(programs); n++) {
            REQUIRE(programs[n].kernels.count == 1, "%s: no kernel", options[i]);
            CHECK_STRING(programs[n].target.name, "vega10");
            CHECK_EQUAL(programs[n].kernels.items[0].lds_bytes, 4);
        }
    }
}

TEST(pal_registers_may_come_as_a_list)
{
    test_file("old.s", ".type shade,@function\nshade: s_endpgm\n"
                       ".amd_amdgpu_pal_metadata 0x2c0a, 0x41, 0xa1b3, 2\n");
    witness_run("llvm-mc-19 -triple=amdgcn--amdpal -mcpu=fiji -filetype=obj old.s -o old.o");
    const struct program programs[] = {read_test_elf("old.o"), assemble_file("old.s")};
    for (size_t n = 0; n < COUNT_OF(programs); n++) {
        REQUIRE(programs[n].kernels.count == 1, "%u shaders", programs[n].kernels.count);
        CHECK_EQUAL(programs[n].kernels.items[0].vgprs, 8);
        CHECK_EQUAL(programs[n].kernels.items[0].pixel.input_enable, 2);
    }
}

/* LLVM 19 writes no v2 any more, but it still assembles the parts. */
static const char version_2[] =
    ".text\n.p2align 8\n.amdgpu_hsa_kernel old\nold:\n"
    ".amd_kernel_code_t\n"
    "  enable_sgpr_private_segment_buffer = 1\n  enable_sgpr_kernarg_segment_ptr = 1\n"
    "  enable_sgpr_grid_workgroup_count_y = 1\n  user_sgpr_count = 7\n"
    "  granulated_workitem_vgpr_count = 2\n  private_element_size = 3\n"
    "  workgroup_group_segment_byte_size = 512\n  kernarg_segment_byte_size = 24\n"
    ".end_amd_kernel_code_t\n"
    "s_endpgm\n"
    ".section .note, \"a\", @note\n"
    ".long 4, 2f - 1f, 10\n.asciz \"AMD\"\n"
    "1: .ascii \"Version: [1, 0]\\nPrintf: ['1:1:4:%d']\\nKernels:\\n  - Name: old\\n\"\n"
    ".ascii \"    Attrs: {ReqdWorkGroupSize: [32, 2, 1]}\\n    Args:\\n\"\n"
    ".ascii \"      - {Name: n, Size: 2, Align: 2, ValueKind: ByValue}\\n\"\n"
    ".ascii \"      - {Size: 8, Align: 8, ValueKind: GlobalBuffer, AddrSpaceQual: Global}\\n\"\n"
    ".ascii \"      - {Size: 8, Align: 8, ValueKind: HiddenGlobalOffsetX}\\n\"\n"
    "2: .p2align 2\n";

TEST(a_version_2_kernel_has_a_code_header_and_yaml)
{
    test_file("old.s", version_2);
    witness_run("llvm-mc-19 -triple=amdgcn-mesa-mesa3d -mcpu=gfx701 -filetype=obj old.s -o old.o");
    struct program program = read_test_elf("old.o");
    REQUIRE(program.kernels.count == 1, "%u kernels", program.kernels.count);
    const struct kernel *kernel = program.kernels.items;
    CHECK_EQUAL(kernel->entry, 256);
    CHECK_EQUAL(kernel->vgprs, 12);
    CHECK_EQUAL(kernel->lds_bytes, 512);
    CHECK_EQUAL(kernel->scratch_element_bytes, 16);
    CHECK_EQUAL(kernel->group_size[0], 32);
    REQUIRE(kernel->user_data.count == 3 && kernel->args.count == 3, "wrong counts");
    const struct user_data *count_y = &kernel->user_data.items[2];
    CHECK(count_y->kind == USER_GROUP_COUNT && count_y->sgpr == 6 && count_y->index == 1,
          "no count");
    CHECK_EQUAL(kernel->args.items[1].offset, 8);
    CHECK_STRING(kernel->args.items[1].address_space, "global");
    CHECK_STRING(kernel->args.items[2].kind, "hidden_global_offset_x");
    REQUIRE(program.printf_formats.count == 1, "no printf format");
    CHECK_STRING(program.printf_formats.items[0], "1:1:4:%d");
}

TEST(a_code_header_takes_the_names_of_register_fields)
{
    test_file("old.s", ".amdgpu_hsa_kernel old\nold: .amd_kernel_code_t\n"
                       "compute_pgm_rsrc1_vgprs = 3\ncompute_pgm_rsrc1_float_mode = 192\n"
                       "compute_pgm_rsrc1_ieee_mode = 1\ncompute_pgm_rsrc2_tgid_y_en = 1\n"
                       "compute_pgm_rsrc2_tidig_comp_cnt = 2\ncompute_pgm_rsrc2_scratch_en = 1\n"
                       ".end_amd_kernel_code_t\ns_endpgm\n");
    witness_run("llvm-mc-19 -triple=amdgcn-mesa-mesa3d -mcpu=fiji -filetype=obj old.s -o old.o");
    struct program ours = assemble_file("old.s"), llvms = read_test_elf("old.o");
    REQUIRE(ours.kernels.count == 1 && llvms.kernels.count == 1, "no kernel");
    CHECK_EQUAL(ours.kernels.items[0].rsrc1, llvms.kernels.items[0].rsrc1);
    CHECK_EQUAL(ours.kernels.items[0].rsrc2, llvms.kernels.items[0].rsrc2);
}

/* Our loader's idea of each relocation, against the linker's. */
TEST(relocations_give_what_the_linker_gives)
{
    test_file("relocate.s", ".globl far\n.protected far\n"
                            "s_add_u32 s0, s0, far@rel32@lo+4\ns_addc_u32 s1, s1, far@rel32@hi+12\n"
                            "s_add_u32 s2, s2, far@gotpcrel32@lo+4\n"
                            ".section .data\n.long 1\nfar: .long 0x1234\n");
    witness_run(
        "llvm-mc-19 -triple=amdgcn-amd-amdhsa -mcpu=fiji -filetype=obj relocate.s -o rela.o && "
        "llvm-mc-19 -triple=amdgcn--amdpal -mcpu=fiji -filetype=obj relocate.s -o rel.o && "
        "ld.lld-19 -shared rela.o -o linked.so");
    struct program programs[] = {read_test_elf("linked.so"), read_test_elf("rela.o"),
                                 read_test_elf("rel.o"), assemble_file("relocate.s")};
    for (const struct program *program = programs; program < programs + COUNT_OF(programs);
         program++) {
        uint64_t code = program->sections.items[0].offset, far = symbol_offset(program, "far");
        uint32_t words[6];
        memcpy(words, program->image + code, sizeof words);
        CHECK_EQUAL(code + words[1], far);
        CHECK_EQUAL(words[3], 0);
        REQUIRE(program->relocations.count == 1, "%u relocations", program->relocations.count);
        CHECK_EQUAL(program->relocations.items[0].offset, code + 16 + words[5]);
        CHECK_EQUAL(program->relocations.items[0].addend, far);
    }
}

TEST(what_cannot_run_is_refused_with_the_cause)
{
    test_file("other.s", "s_mov_b32 s0, missing@rel32@lo\n");
    witness_run(
        "llvm-mc-19 -triple=amdgcn -mcpu=gfx803 -filetype=obj other.s -o gfx803.o && "
        "echo s_endpgm | llvm-mc-19 -triple=amdgcn -mcpu=gfx1030 -filetype=obj -o gfx1030.o && "
        "echo s_endpgm | llvm-mc-19 -triple=amdgcn -filetype=obj -o none.o");
    CHECK_CONTAINS(elf_refusal(read_test_file("none.o")).message, "names no chip");
    CHECK_STRING(read_test_elf("gfx803.o").imports.items[0].name, "missing"); /* until it runs */
    CHECK_EQUAL(elf_refusal(read_test_file("gfx1030.o")).status, STATUS_UNSUPPORTED);
}

TEST(damage_anywhere_gives_an_error_or_a_sound_program)
{
    clang("-mcpu=gfx803 -c", "kernels.o");
    struct program loaded = read_test_elf("kernels.o");
    struct bytes files[] = {read_test_file("kernels.o"), as_elf(&loaded)};
    struct random random = {3};
    for (uint32_t i = 0; i < 4000; i++) {
        struct arena arena = {0};
        struct program program;
        struct error error = {0};
        size_t size = files[i % 2].size;
        uint8_t *copy = arena_copy(&arena, files[i % 2].data, size);
        for (uint32_t hits = 1 + random_below(&random, 4); hits > 0; hits--)
            copy[random_below(&random, size)] = (uint8_t)random_next(&random);
        if (!program_read_elf(&arena, (struct bytes){copy, size}, &program, &error))
            CHECK(error.message[0], "damage %u has no message", i);
        else
            array_foreach (kernel, &program.kernels)
                CHECK(kernel->entry + kernel->code_size <= program.image_size, "damage %u", i);
        arena_free(&arena);
    }
}
