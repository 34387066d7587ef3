/* Every scalar ALU opcode that computes a value or SCC, against salu_models.def. */
#include <inttypes.h>

#include "tests/semantics/number.h"
#include "tests/semantics/table.h"
#include "util/text.h"

enum { ROUNDS = 96, DST = 0, FIRST_SOURCE = 2, SECOND_SOURCE = 4 };

struct scalars {
    uint64_t sources[2], dst, exec;
    bool scc;
};

static integer quads_with_a_bit(integer bits)
{
    integer quads = 0;
    for (uint32_t quad = 0; quad < 16; quad++)
        quads |= (field(bits, 4 * quad, 4) != 0) << quad;
    return quads;
}

static integer widened(integer bits, uint32_t factor)
{
    integer wide = 0;
    for (uint32_t bit = 0; bit < 64; bit++)
        wide |= field(bits, bit / factor, 1) << bit;
    return wide;
}

static const struct model models[] = {
#define MODEL(patterns, value, condition) {patterns, __LINE__},
#include "tests/semantics/salu_models.def"
#undef MODEL
};

static integer second_source(const struct opcode_info *info, const struct scalars *before)
{
    if (info->format == FORMAT_SOPK)
        return integer_of(before->sources[1], info->src[0] == TYPE_U32 ? TYPE_U16 : TYPE_I16);
    return info->src[1] ? integer_of(before->sources[1], info->src[1]) : before->exec;
}

static struct scalars predict(enum opcode op, uint32_t line, const struct scalars *before)
{
    const struct opcode_info *info = opcode_info(op);
    uint32_t width = width_of(info->dst), source_width = width_of(info->src[0]);
    integer a = integer_of(opcode_has(op, OPCODE_READS_DST) ? before->dst : before->sources[0],
                           info->src[0]);
    integer b = second_source(info, before), d = before->dst, exact, result = 0;
    bool scc = before->scc;
    struct scalars after = *before;

    switch (line) {
#define MODEL(patterns, value, condition)      \
    case __LINE__:                             \
        exact = (value);                       \
        result = integer_of(exact, info->dst); \
        after.scc = (condition);               \
        break;
#include "tests/semantics/salu_models.def"
    }
    after.dst = (before->dst & ~low_mask(width)) | (result & low_mask(width));
    if (strstr(info->name, "exec"))
        after.exec = result;
    if (strstr(info->name, "saveexec"))
        after.dst = before->exec;
    return after;
}

static struct scalars choose_operands(struct chip *chip, enum opcode op, uint32_t round)
{
    const struct opcode_info *info = opcode_info(op);
    struct random *random = &chip->random;
    struct scalars before = {.dst = any_value(random, info->dst == TYPE_I32 ? TYPE_I32 : TYPE_B64),
                             .exec = any_value(random, TYPE_B64),
                             .scc = random_below(random, 2)};

    for (uint32_t i = 0; i < 2; i++) {
        enum operand_type type = info->src[i] ? info->src[i] : TYPE_B16;
        before.sources[i] = round % 2 ? any_value(random, type)
                                      : special_value(type, random_below(random, SPECIAL_VALUES));
    }
    if (round < SPECIAL_VALUES && info->src[0])
        before.sources[0] = special_value(info->src[0], round);
    if (round % 8 == 5)
        before.sources[1] = before.exec = before.sources[0];
    if (round % 4 && opcode_matches(op, "s_bfe_*")) /* mostly widths that fit */
        before.sources[1] = random_next(random) & 0xff9fffff;
    return before;
}

static void spell(struct text *code, const struct chip *chip, enum opcode op,
                  const struct scalars *before)
{
    const struct opcode_info *info = opcode_info(op);
    const enum operand_type types[] = {
        info->dst, opcode_has(op, OPCODE_READS_DST) ? TYPE_NONE : info->src[0], info->src[1]};
    const char *separator = " ";

    text_clear(code);
    text_append(code, opcode_name(op, chip->target));
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        if (!types[i])
            continue;
        text_printf(code, "%ss[%u:%u]", separator, 2 * i, 2 * i + type_dwords(types[i]) - 1);
        separator = ", ";
    }
    if (info->format == FORMAT_SOPK)
        text_printf(code, ", %#x", get_bits(before->sources[1], 15, 0));
}

static struct scalars run(struct chip *chip, const char *code, const struct scalars *before)
{
    struct rig *rig = chip->rig;

    rig_set_sgpr64(rig, DST, before->dst);
    rig_set_sgpr64(rig, FIRST_SOURCE, before->sources[0]);
    rig_set_sgpr64(rig, SECOND_SOURCE, before->sources[1]);
    rig_set_sgpr64(rig, SGPR_EXEC, before->exec);
    rig->scc = before->scc;
    rig_run(rig, "%s", code);
    return (struct scalars){
        .dst = chip_sgpr64(chip, DST), .exec = chip_sgpr64(chip, SGPR_EXEC), .scc = rig->scc};
}

static void check_opcode(struct chip *chip, enum opcode op)
{
    const struct model *model = find_model(models, COUNT_OF(models), opcode_info(op)->name);
    struct text code = {.arena = test_arena()};
    uint32_t rounds = repeats_another(chip, op) ? 4 : ROUNDS;
    bool agrees = model; /* the others have tests of their own */

    for (uint32_t round = 0; round < rounds && agrees; round++) {
        struct scalars before = choose_operands(chip, op, round);
        struct scalars wanted = predict(op, model->line, &before);

        spell(&code, chip, op, &before);
        struct scalars actual = run(chip, text_string(&code), &before);
        agrees = CHECK(
            actual.dst == wanted.dst && actual.exec == wanted.exec && actual.scc == wanted.scc,
            "%s: %s of %#" PRIx64 ", %#" PRIx64 " and SCC %d gives %#" PRIx64 ", EXEC %#" PRIx64
            ", SCC %d, not %#" PRIx64 ", EXEC %#" PRIx64 ", SCC %d",
            chip->name, text_string(&code), before.sources[0], before.sources[1], before.scc,
            actual.dst, actual.exec, actual.scc, wanted.dst, wanted.exec, wanted.scc);
    }
}

TEST(every_opcode)
{
    on_every_opcode("s_*", check_opcode);
}
