/* The opcode table, the codec and the syntax against llvm-mc, in both directions. */
#include <stdlib.h>

#include "isa/assembler.h"
#include "isa/codec.h"
#include "tests/isa/sample.h"
#include "tests/isa/witness.h"
#include "util/bits.h"

enum { SAMPLES_PER_FORM = 4 };

struct sample {
    const char *text;
    uint32_t words[MAX_INST_WORDS], count;
};

struct samples {
    ARRAY(struct sample) list;
};

static const char *printed(const struct target *target, const struct inst *inst)
{
    struct text text = {test_arena()};
    isa_print(target, inst, &text);
    return text.chars;
}

static void add_samples(struct samples *samples, const struct target *target, enum opcode op,
                        enum form form, struct random *random)
{
    for (uint32_t i = 0; i < SAMPLES_PER_FORM; i++) {
        struct inst inst = sample_inst(target, op, form, random);
        struct sample sample = {printed(target, &inst)};
        struct error error;
        sample.count = isa_encode(target, &inst, sample.words, &error);
        REQUIRE(sample.count, "%s: %s", sample.text, error.message);
        array_push(test_arena(), &samples->list, sample);
    }
}

/* Every row in every form, but for the DPP compares that LLVM lacks. */
static struct samples sample_every_row(const struct target *target)
{
    struct samples samples = {0};
    struct random random = {isa_version(target)};
    for (enum opcode op = 0; op < OP_COUNT; op++) {
        enum format format = opcode_format(op, target);
        for (enum form form = 0; opcode_exists(op, target) && form <= FORM_DPP; form++)
            if (inst_form_exists(target, op, form) &&
                !(format == FORMAT_VOPC && form == FORM_DPP) &&
                !(format == FORMAT_VOP3 && form == FORM_VOP3))
                add_samples(&samples, target, op, form, &random);
    }
    return samples;
}

struct echo {
    const char *text;
    uint8_t bytes[8];
    uint32_t size;
};

/* The next instruction in the output of -show-encoding; its text is NULL at the end. */
static struct echo next_echo(const char **output)
{
    static const char marker[] = "; encoding: [";
    struct echo echo = {0};
    char *line, *at = NULL;
    while (!at && (line = next_line(output)))
        at = strstr(line, marker);
    if (!at)
        return echo;
    for (char *end = at; end[-1] == ' '; end--)
        end[-1] = '\0';
    echo.text = line + 1;
    for (at += strlen(marker) - 1; *at != ']' && echo.size < sizeof echo.bytes;)
        echo.bytes[echo.size++] = (uint8_t)strtoul(at + 1, &at, 16);
    return echo;
}

/* LLVM prints these in a way that it reads back as other bytes, so we print them otherwise. */
static bool is_lossy_in_llvm(const struct inst *inst, const char *text)
{
    if (inst->opcode == OP_v_nop || inst->opcode == OP_v_clrexcp)
        return inst->form != FORM_NATIVE;
    if (inst->opcode == OP_s_sendmsg || inst->opcode == OP_s_sendmsghalt)
        return !strstr(text, "sendmsg(");
    return inst->opcode == OP_ds_swizzle_b32 && !strstr(text, "swizzle(");
}

static void check_sample(const struct target *target, const struct sample *sample, struct echo echo)
{
    struct inst inst;
    struct error error = {0};
    uint32_t words[MAX_INST_WORDS];
    CHECK(echo.size == 4 * sample->count && !memcmp(echo.bytes, sample->words, echo.size),
          "%s: our bytes for %s are not LLVM's", target->gfx_name, sample->text);
    bool decodes = isa_decode(target, echo.bytes, echo.size, &inst) && inst.size == echo.size;
    CHECK(decodes && !strcmp(printed(target, &inst), sample->text), "%s: %s decodes as %s",
          target->gfx_name, sample->text, decodes ? printed(target, &inst) : "nothing");
    CHECK(isa_parse(target, sample->text, &inst, &error) &&
              4 * isa_encode(target, &inst, words, &error) == echo.size &&
              !memcmp(words, echo.bytes, echo.size),
          "%s: we assemble %s otherwise than LLVM. %s", target->gfx_name, sample->text,
          error.message);
    CHECK(is_lossy_in_llvm(&inst, sample->text) || !strcmp(echo.text, sample->text),
          "%s: LLVM writes %s as %s", target->gfx_name, sample->text, echo.text);
}

TEST(every_row_encodes_decodes_prints_and_parses_as_in_llvm)
{
    for (enum isa_version version = 0; version < ISA_VERSION_COUNT; version++) {
        struct target target = witness_target(version);
        struct samples samples = sample_every_row(&target);
        struct text source = {test_arena()};
        array_foreach (sample, &samples.list)
            text_printf(&source, "%s\n", sample->text);
        test_file("rows.s", source.chars);
        witness_run("llvm-mc-19 -triple=amdgcn -mcpu=%s -show-encoding rows.s -o rows.out",
                    target.gfx_name);
        const char *output = (const char *)read_test_file("rows.out").data;
        array_foreach (sample, &samples.list) {
            struct echo echo = next_echo(&output);
            REQUIRE(echo.text, "LLVM's output ends before %s", sample->text);
            check_sample(&target, sample, echo);
        }
    }
}

/* The opcode fields of gfx8 and gfx9, from the manuals rather than from our layouts. The second
 * words are operands, one of which must suit each opcode. */
static const struct opcode_field {
    uint32_t base, shift, count;
    uint32_t second_words[3];
} opcode_fields[] = {
    {0x80000000, 23, 96},
    {0xb0000000, 23, 29},
    {0xbe800000, 8, 256},
    {0xbf000000, 16, 128},
    {0xbf800000, 16, 128},
    {0xc0000000, 18, 256},
    {0x00000100, 25, 62},
    {0x7e000100, 9, 256},
    {0x7e000000, 9, 256},
    {0x7c000000, 17, 256},
    {0xd0000000, 16, 1024, {0, 0x100, 0x04020100}},
    {0xd0000000, 16, 1024, {0x20100, 0x20000, 0x04020000}},
    {0xd4000000, 16, 4},
    {0xd8000000, 17, 256},
    {0xd8010000, 17, 256},
    {0xe0000000, 18, 128},
    {0xe0010000, 18, 128},
    {0xe8000000, 15, 16},
    {0xf0000100, 18, 128},
    {0xdc000000, 18, 128},
    {0xdc004000, 18, 128},
    {0xdc008000, 18, 128},
    {0xc4000000, 0, 1},
};

static const char *opcode_sweep(void)
{
    struct text bytes = {test_arena()};
    for (size_t i = 0; i < COUNT_OF(opcode_fields); i++) {
        const struct opcode_field *field = &opcode_fields[i];
        for (uint32_t n = 0; n < field->count * (field->second_words[1] ? 3 : 1); n++) {
            uint64_t bits = field->base | n % field->count << field->shift |
                            (uint64_t)field->second_words[n / field->count] << 32;
            for (uint32_t byte = 0; byte < 8; byte++)
                text_printf(&bytes, "%c%u", byte ? ',' : '[',
                            get_bits(bits, 8 * byte + 7, 8 * byte));
            text_append(&bytes, "]\n");
        }
    }
    return bytes.chars;
}

TEST(llvm_disassembles_exactly_the_opcodes_that_we_know)
{
    test_file("sweep.txt", opcode_sweep());
    for (enum isa_version version = ISA_GFX8; version < ISA_VERSION_COUNT; version++) {
        struct target target = witness_target(version);
        test_shell("cd '%s' && llvm-mc-19 -triple=amdgcn -mcpu=%s -disassemble -show-encoding "
                   "sweep.txt >sweep.out 2>/dev/null",
                   test_path(""), target.gfx_name);
        const char *output = (const char *)read_test_file("sweep.out").data;
        bool seen[OP_COUNT] = {0};
        for (struct echo echo; (echo = next_echo(&output)).text;) {
            struct inst inst;
            if (strstr(echo.text, "/*") || strstr(echo.text, "invalid"))
                continue; /* it objects to an operand */
            if (!CHECK(isa_decode(&target, echo.bytes, echo.size, &inst), "%s: we do not know %s",
                       target.gfx_name, echo.text))
                continue;
            const char *name = opcode_name(inst.opcode, &target);
            CHECK(!strncmp(echo.text, name, strlen(name)), "%s is not %s", echo.text, name);
            seen[inst.opcode] = true;
        }
        for (enum opcode op = 0; op < OP_COUNT; op++)
            CHECK(seen[op] == opcode_exists(op, &target), "LLVM's %s has no %s", target.gfx_name,
                  opcode_info(op)->name);
    }
}

/* Valid instructions with a few bits flipped, and some plain noise. */
static struct bytes mangled_code(const struct target *target)
{
    struct samples samples = sample_every_row(target);
    struct random random = {1};
    struct text code = {test_arena()};
    array_foreach (sample, &samples.list) {
        for (uint32_t flips = random_below(&random, 3); flips > 0; flips--)
            sample->words[random_below(&random, sample->count)] ^= 1U << random_below(&random, 32);
        uint32_t noise = (uint32_t)random_next(&random);
        text_append_bytes(&code, (const char *)sample->words, 4 * sample->count);
        text_append_bytes(&code, (const char *)&noise, noise % 8 ? 0 : 4);
    }
    text_append(&code, "end");
    return (struct bytes){(const uint8_t *)code.chars, code.length};
}

static void check_same_code(struct bytes actual, struct bytes wanted, const char *listing,
                            const char *who)
{
    size_t same = 0;
    while (same < MIN(actual.size, wanted.size) && actual.data[same] == wanted.data[same])
        same++;
    const char *line = NULL;
    for (size_t back = 0; !line && back <= 4; back += 4)
        line = strstr(listing, arena_printf(test_arena(), "// %06zx:", same / 4 * 4 - back));
    while (line && line[-1] != '\n')
        line--;
    CHECK(same == wanted.size && same == actual.size, "%s changes byte 0x%zx: %.200s", who, same,
          line ? line : "");
}

TEST(both_assemblers_restore_any_listing)
{
    for (enum isa_version version = 0; version < ISA_VERSION_COUNT; version++) {
        struct target target = witness_target(version);
        struct bytes code = mangled_code(&target);
        struct program program, again;
        struct text listing = {test_arena()};
        struct error error;
        program_from_code(test_arena(), &target, code, &program);
        program_disassemble(&program, 0, UINT64_MAX, &listing);
        REQUIRE(isa_assemble(test_arena(), &target, "listing", listing.chars, &again, &error), "%s",
                error.message);
        check_same_code((struct bytes){again.image, again.image_size}, code, listing.chars, "as");
        check_same_code(llvm_assemble(&target, listing.chars), code, listing.chars, "llvm-mc");
        CHECK(again.lines.count > code.size / 16, "only %u lines are instructions",
              again.lines.count);
    }
}

TEST(what_the_syntax_cannot_express_is_data_with_a_comment)
{
    static const uint32_t literal_one[] = {0x7e0002ff, 0x00000001, 0xffffffff};
    struct program program;
    struct text listing = {test_arena()};
    program_from_code(test_arena(), target_default(),
                      (struct bytes){(const uint8_t *)literal_one, sizeof literal_one}, &program);
    program_disassemble(&program, 0, UINT64_MAX, &listing);
    CHECK_CONTAINS(listing.chars, "\t.long 0x7e0002ff, 0x00000001 ");
    CHECK_CONTAINS(listing.chars, "// 000000: v_mov_b32_e32 v0, 1\n");
    CHECK_CONTAINS(listing.chars, "// 000008: not an instruction\n");
}

TEST(a_wait_with_unused_bits_is_still_a_wait)
{
    static const uint32_t acos_wait = 0xbf8cc07f;
    struct program program;
    struct text listing = {test_arena()};
    program_from_code(test_arena(), target_default(),
                      (struct bytes){(const uint8_t *)&acos_wait, sizeof acos_wait}, &program);
    program_disassemble(&program, 0, UINT64_MAX, &listing);
    CHECK_CONTAINS(listing.chars, "\ts_waitcnt 0xc07f ");
    CHECK_CONTAINS(listing.chars, "s_waitcnt lgkmcnt(0)\n");
}

TEST(decoding_stays_within_the_bytes_and_the_registers)
{
    struct random random = {2};
    uint32_t chips = 1;
    while (target_at(chips))
        chips++;
    for (uint32_t i = 0; i < 200000; i++) {
        struct target target = *target_at(i % chips);
        uint64_t bits = random_next(&random);
        size_t size = sizeof bits >> random_below(&random, 3);
        struct inst inst;
        if (!isa_decode(&target, &bits, size, &inst))
            continue;
        const struct operand operands[] = {inst.dst,    inst.sdst,   inst.src[0],
                                           inst.src[1], inst.src[2], inst.src[3]};
        bool fits = inst.size <= size && opcode_exists(inst.opcode, &target);
        for (size_t n = 0; n < COUNT_OF(operands); n++) {
            uint32_t limit =
                operands[n].kind == OPERAND_SGPR ? SGPR_HARDWARE_COUNT : VGPR_HARDWARE_COUNT;
            if (operands[n].kind == OPERAND_SGPR || operands[n].kind == OPERAND_VGPR)
                fits &= operands[n].value + operands[n].dwords <= limit;
        }
        CHECK(fits, "%s", fits ? "" : printed(&target, &inst));
    }
}
