/* The precheck against SPIRV-Tools, on the benchmark's shaders and on damaged copies of them. */
#include <glob.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "compiler/spirv/spirv.h"
#include "tests/compiler/harness.h"

enum { MUTANTS = 600, NEARBY = 8, OPCODES = 370 };

static size_t random_instruction(struct spirv_module module, struct random *random)
{
    const size_t goal = random_below(random, (uint32_t)module.count);
    size_t at = SPIRV_HEADER_WORDS;
    while (at + spirv_length_at(module, at) <= goal)
        at += spirv_length_at(module, at);
    return at;
}

/* Changes an operand or an opcode, or drops an instruction. */
static struct spirv_module mutant_of(struct arena *arena, struct spirv_module module,
                                     struct random *random)
{
    uint32_t *words = arena_copy(arena, module.words, module.count * sizeof *words);
    const size_t at = random_instruction(module, random);
    const uint32_t length = spirv_length_at(module, at);
    uint32_t *word = &words[at + random_below(random, length)];
    switch (random_below(random, 4)) {
    case 0:
        memmove(words + at, words + at + length, (module.count - at - length) * sizeof *words);
        return (struct spirv_module){words, module.count - length};
    case 1:
        words[at] = length << SpvWordCountShift | random_below(random, OPCODES);
        break;
    case 2:
        *word = random_below(random, words[SPIRV_BOUND_WORD]);
        break;
    default:
        *word += random_below(random, NEARBY) - NEARBY / 2;
    }
    return (struct spirv_module){words, module.count};
}

static struct shader_source binary_source(struct spirv_module module, const char *path)
{
    return (struct shader_source){
        LANGUAGE_SPIRV, {(const uint8_t *)module.words, 4 * module.count}, path};
}

static void check_mutants(const char *path, struct spirv_module module, struct random *random)
{
    for (uint32_t i = 0; i < MUTANTS; i++) {
        struct arena arena = {0};
        struct error error = {0};
        struct spirv_module mutant = mutant_of(&arena, module, random);
        const struct shader_source source = binary_source(mutant, path);
        if (spirv_precheck(mutant))
            CHECK(spirv_translate(&arena, &source, &mutant, &error), "%s", error.message);
        arena_free(&arena);
    }
}

static struct spirv_module translated(const char *path, const char *glsl, enum stage stage)
{
    const struct shader_source source = {
        LANGUAGE_GLSL, {(const uint8_t *)glsl, strlen(glsl)}, path, .stage = stage};
    struct spirv_module module;
    struct error error;
    REQUIRE(spirv_from_source(test_arena(), &source, &module, &error), "%s", error.message);
    return spirv_strip(test_arena(), module);
}

TEST(passes_most_shaders_and_nothing_that_spirv_tools_refuses)
{
    struct random random = {1};
    size_t passed = 0;
    glob_t found;
    REQUIRE(!glob("tests/bench/compiler/shaders/*", 0, NULL, &found), "no files");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        struct error error;
        const char *glsl = file_read_text(test_arena(), path, &error);
        REQUIRE(glsl, "%s", error.message);
        const struct spirv_module module =
            translated(path, glsl,
                       path_has_extension(path, ".vert")   ? STAGE_VERTEX
                       : path_has_extension(path, ".frag") ? STAGE_FRAGMENT
                                                           : STAGE_COMPUTE);
        passed += spirv_precheck(module);
        check_mutants(path, module, &random);
    }
    CHECK(passed * 10 >= found.gl_pathc * 8, "only %zu of %zu pass", passed, found.gl_pathc);
    globfree(&found);
}

TEST(a_damaged_binary_gets_the_message_of_spirv_tools)
{
    struct spirv_module module = translated("empty", "#version 450\nvoid main() {}", STAGE_COMPUTE);
    struct error error;
    module.count--;
    const struct shader_source source = binary_source(module, "cut.spv");
    CHECK(!spirv_from_source(test_arena(), &source, &module, &error), "it passes");
    CHECK_CONTAINS(error.message, "cut.spv: invalid SPIR-V: Missing OpFunctionEnd");
}
