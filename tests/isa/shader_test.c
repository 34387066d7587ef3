/* Our own two forms of a shader: shader.bin, and the assembly of `compile -S`. */
#include "isa/assembler.h"
#include "isa/elf.h"
#include "tests/isa/witness.h"

static struct program full_program(void)
{
    static const uint32_t code[] = {0xbf800000, 0xbf810000};
    struct arena *arena = test_arena();
    struct target target = chip("polaris10");
    struct program program;
    struct kernel kernel = {.name = "main",
                            .stage = STAGE_FRAGMENT,
                            .entry = 4,
                            .code_size = 4,
                            .rsrc1 = 0x2c0041,
                            .vgprs = 8,
                            .push_constant_bytes = 12,
                            .vertex.cull_distances = 2,
                            .pixel.early_tests = true,
                            .pixel.color_formats[7] = EXPORT_FORMAT_FP16};
    program_from_code(arena, &target, (struct bytes){(const uint8_t *)code, sizeof code}, &program);
    array_push(arena, &kernel.user_data, (struct user_data){USER_DESCRIPTOR, 4, 8, 48});
    array_push(arena, &kernel.bindings,
               (struct binding){"sky", BINDING_IMAGE_SAMPLER, 1, 2, 3, 48});
    array_push(arena, &kernel.varyings, (struct varying){LOCATION_PRIMITIVE_ID, true});
    array_push(arena, &program.kernels, kernel);
    array_push(arena, &program.lines, (struct source_line){4, 17});
    program.source_path = "a b.frag";
    return program;
}

static void check_full_kernel(const struct program *program)
{
    CHECK_STRING(program->target.name, "polaris10");
    REQUIRE(program->kernels.count == 1, "%u kernels", program->kernels.count);
    const struct kernel *kernel = program->kernels.items;
    REQUIRE(kernel->user_data.count && kernel->bindings.count && kernel->varyings.count,
            "lost a table");
    CHECK_EQUAL(symbol_offset(program, "main"), 4);
    CHECK_EQUAL(program->image[6], 0x81);
    CHECK_EQUAL(kernel->stage, STAGE_FRAGMENT);
    CHECK_EQUAL(kernel->rsrc1, 0x2c0041);
    CHECK_EQUAL(kernel->push_constant_bytes, 12);
    CHECK_EQUAL(kernel->vertex.cull_distances, 2);
    CHECK_EQUAL(kernel->pixel.color_formats[7], EXPORT_FORMAT_FP16);
    CHECK(kernel->pixel.early_tests && kernel->varyings.items[0].flat, "lost a flag");
    CHECK_EQUAL(kernel->user_data.items[0].index, 48);
    CHECK_STRING(kernel->bindings.items[0].name, "sky");
    CHECK_EQUAL(kernel->bindings.items[0].count, 3);
}

static void check_full_program(const struct program *program)
{
    check_full_kernel(program);
    CHECK_STRING(program->source_path, "a b.frag");
    REQUIRE(program->lines.count == 1, "%u lines", program->lines.count);
    CHECK_EQUAL(program->lines.items[0].line, 17);
}

TEST(a_shader_bin_keeps_the_whole_kernel)
{
    struct program program = full_program();
    as_elf(&program);
    program = read_test_elf("shader.bin");
    check_full_program(&program);
}

/* The file is full_program as the first release wrote it. Never make it again. */
TEST(the_first_shader_bin_still_opens)
{
    struct bytes file;
    struct program program;
    struct error error;
    REQUIRE(file_read(test_arena(), "tests/isa/version1.bin", &file, &error) &&
                program_read_elf(test_arena(), file, &program, &error),
            "%s", error.message);
    check_full_program(&program);
}

/* The file with the byte that is `skip` after `marker` replaced. */
static struct bytes patched(struct bytes file, const char *marker, size_t skip, uint8_t byte)
{
    uint8_t *copy = arena_copy(test_arena(), file.data, file.size);
    uint8_t *found = memmem(copy, file.size, marker, strlen(marker));
    REQUIRE(found, "the file has no %s", marker);
    found[strlen(marker) + skip] = byte;
    return (struct bytes){copy, file.size};
}

TEST(bad_files_are_refused_with_the_cause)
{
    struct program program = full_program();
    struct bytes file = as_elf(&program);
    for (size_t size = 0; size < file.size; size += 7)
        CHECK_CONTAINS(elf_refusal((struct bytes){file.data, size}).message,
                       size < 4 ? "not an ELF" : "cut short");
    CHECK_CONTAINS(elf_refusal(patched(file, "ELF", 14, 62)).message, "not for an AMD GPU");
    CHECK_CONTAINS(elf_refusal(patched(file, "version", 0, 2)).message, "later release");
    CHECK_CONTAINS(elf_refusal(patched(file, "entry", 0, 8)).message,
                   "kernel main: its code lies outside");
    CHECK_CONTAINS(elf_refusal(patched(file, "kernels", 0, 0xdd)).message, "metadata is damaged");
    CHECK_CONTAINS(elf_refusal(patched(file, "stage", 0, 9)).message, "\"stage\"");
}

TEST(assembly_keeps_the_whole_kernel)
{
    static const char odd_name[] = "a \"b\"; // \\ c\n\xc3\xa9";
    struct program program = full_program();
    struct text text = {test_arena()};
    array_push(test_arena(), &program.symbols, (struct symbol){"main", 4});
    array_push(test_arena(), &program.kernels.items[0].bindings, (struct binding){odd_name});
    program_print_shader(&program, &text);
    test_file("shader.s", text.chars);
    program = assemble_file("shader.s");
    check_full_kernel(&program);
    CHECK_EQUAL(program.kernels.items[0].entry, 4);
    CHECK_EQUAL(program.kernels.items[0].code_size, 4);
    CHECK_STRING(array_last(&program.kernels.items[0].bindings)->name, odd_name);
    CHECK_EQUAL(llvm_assemble(&program.target, text.chars).size, program.image_size);
}

TEST(a_compiled_shader_runs_from_its_assembly_and_can_be_edited)
{
    test_file("a.frag", "#version 450\n"
                        "layout(push_constant) uniform Frame { vec2 resolution; };\n"
                        "layout(location = 0) in vec2 uv;\n"
                        "layout(location = 0) out vec4 color;\n"
                        "void main() {\n"
                        "    color = vec4(uv, 0, 1);\n"
                        "    for (float x = gl_FragCoord.x; x < resolution.x; x++)\n"
                        "        color.b += 0.125;\n"
                        "}\n");
    witness_run("gcnsim compile a.frag -S --gpu vega10 -o a.s && grep -q 's_cbranch.* .L' a.s && "
                "sed 's/^\tv_/\ts_nop 0\\n&/' a.s >longer.s && ! cmp -s a.s longer.s && "
                "for file in a.frag a.s longer.s; do "
                "gcnsim run $file --gpu vega10 --size 8x8 -o $file.ppm || exit; done && "
                "cmp a.frag.ppm a.s.ppm && cmp a.frag.ppm longer.s.ppm");
}
