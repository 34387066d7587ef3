#include "tests/jit/random_program.h"

#include "isa/codec.h"
#include "sim/core/wave.h"
#include "tests/support/test.h"
#include "util/text.h"

/* As words, since assembly cannot spell every instruction. */
static void print_line(const struct target *target, const struct inst *inst, struct text *text)
{
    uint32_t words[MAX_INST_WORDS];
    const uint32_t count = isa_encode(target, inst, words, &(struct error){0});

    for (uint32_t i = 0; i < count; i++)
        text_printf(text, "%s0x%08x", i ? ", " : ".long ", words[i]);
    text_append(text, " // ");
    isa_print(target, inst, text);
    text_append(text, "\n");
}

static bool is_plain_valu(enum opcode opcode, const struct target *target)
{
    return format_is_valu(opcode_info(opcode)->format) && opcode_exists(opcode, target) &&
           !opcode_has(opcode, OPCODE_INTERP | OPCODE_INDEXED);
}

/* Copies its results to fresh VGPRs. Its destination gets a fresh input, unless later
 * instructions are to see where theirs came from. */
static void add_observed(struct text *text, const struct target *target, struct random *random,
                         enum opcode opcode, uint32_t *fresh)
{
    const struct inst inst = random_valid_inst(random, opcode, target);

    if (opcode_has(opcode, OPCODE_WRITES_EXEC))
        text_append(text, "s_mov_b64 s[40:41], exec\n");
    print_line(target, &inst, text);
    if (opcode_has(opcode, OPCODE_WRITES_EXEC))
        text_append(text, "s_xor_b64 s[42:43], s[42:43], exec; s_mov_b64 exec, s[40:41]\n");
    if (inst.sdst.kind)
        text_printf(text, "v_cndmask_b32 v%u, 1, 2, vcc\n", (*fresh)++);
    for (uint32_t i = 0; inst.dst.kind == OPERAND_VGPR && i < inst.dst.dwords; i++) {
        text_printf(text, "v_mov_b32 v%u, v%u\n", (*fresh)++, inst.dst.value + i);
        if (!one_in(random, 3))
            text_printf(text, "v_mov_b32 v%u, v%u\n", inst.dst.value + i,
                        RANDOM_VGPRS + random_below(random, RANDOM_VGPRS));
    }
}

static uint32_t start_observing(struct text *text)
{
    for (uint32_t n = 0; n < RANDOM_VGPRS; n++)
        text_printf(text, "v_mov_b32 v%u, v%u\n", RANDOM_VGPRS + n, n);
    return 2 * RANDOM_VGPRS;
}

const char *observed_opcodes(const struct target *target, struct random *random, enum opcode *next,
                             uint32_t step)
{
    enum { MOST_COPIES = 5 };
    struct text text = {.arena = test_arena()};
    uint32_t fresh = start_observing(&text);

    for (; *next < OP_COUNT && fresh + MOST_COPIES < VGPR_HARDWARE_COUNT; *next += step) {
        if (is_plain_valu(*next, target))
            add_observed(&text, target, random, *next, &fresh);
    }
    return text_string(&text);
}

static struct operand random_scalar(struct random *random, enum operand_type type, bool is_source)
{
    static const uint32_t numbers[] = {0, 2, 4, 6, 8, 10, 12, 14, SGPR_VCC, SGPR_VCC, SGPR_EXEC};
    const uint32_t dwords = type ? type_dwords(type) : 0;
    const uint32_t number = numbers[random_below(random, COUNT_OF(numbers) - !is_source)];

    if (type && is_source && one_in(random, 5))
        return (struct operand){INLINE_ZERO + random_below(random, 81), OPERAND_INLINE, dwords};
    return type ? sgpr_operand(number + (dwords == 1 && one_in(random, 2)), dwords)
                : (struct operand){0};
}

static void add_salu(struct text *text, const struct target *target, struct random *random)
{
    const uint32_t special = OPCODE_ENDS_BLOCK | OPCODE_INDEXED | OPCODE_WRITES_MODE |
                             OPCODE_WRITES_M0 | OPCODE_WRITES_EXEC;
    struct error error;

    for (;;) {
        struct inst inst = {.opcode = random_below(random, OP_COUNT)};
        const struct opcode_info *info = opcode_info(inst.opcode);
        if (info->format >= FORMAT_SOPP || info->flags & special ||
            !opcode_exists(inst.opcode, target) || inst.opcode == OP_s_getreg_b32 ||
            inst.opcode == OP_s_getpc_b64)
            continue;
        inst.simm = info->format == FORMAT_SOPK ? (int16_t)random_dword(random) : 0;
        inst.dst = random_scalar(random, info->dst, false);
        for (uint32_t n = 0; n < 2; n++)
            inst.src[n] = random_scalar(random, info->src[n], true);
        if (info->flags & OPCODE_READS_DST)
            inst.src[0] = inst.dst;
        if (isa_validate(target, &inst, &error)) {
            print_line(target, &inst, text);
            return;
        }
    }
}

/* From the local ids, which are kept in v42 and v43. */
static void add_block_offsets(struct text *text, struct random *random)
{
    text_printf(text, "v_mul_u32_u24 v40, %s, v42; v_mad_u32_u24 v40, v43, %s, v40\n",
                PICK(random, "0", "1", "2", "3", "4", "4", "6", "8", "12", "16", "20"),
                PICK(random, "0", "7", "32", "64"));
}

/* Leaves byte offsets in v40: a block's, an array's, one place, scattered ones, or some far out of
 * range. */
static void add_offsets(struct text *text, struct random *random)
{
    const uint32_t vgpr = random_below(random, RANDOM_VGPRS), kind = random_below(random, 12);

    if (kind >= 8)
        add_block_offsets(text, random);
    else if (kind < 4)
        text_printf(
            text,
            "v_mbcnt_lo_u32_b32 v40, -1, %u; v_mbcnt_hi_u32_b32 v40, -1, v40; v_lshlrev_b32 v40, %u, v40\n",
            random_below(random, 9), random_below(random, 5));
    else if (kind == 4)
        text_printf(text, "v_mov_b32 v40, %u\n", 16 * random_below(random, 8));
    else
        text_printf(text, "v_and_b32 v40, %s, v%u\n",
                    PICK(random, "0x70", "0x3f0", "0xfc", "0x1fff"), vgpr);
}

static void add_access(struct text *text, const struct target *target, struct random *random)
{
    const bool stores = one_in(random, 3);
    const uint32_t size = random_below(random, 6), first = random_below(random, RANDOM_VGPRS - 3);
    const uint32_t dwords = size < 3 ? 1 : size == 3 ? 2 : size == 4 && target->gfx > GFX6 ? 3 : 4;
    const char *data = arena_printf(text->arena, "v[%u:%u]", first, first + dwords - 1);
    const char *wide = (const char *[]){"dword", "dwordx2", "dwordx3", "dwordx4"}[dwords - 1];
    const char *sign = stores ? "" : PICK(random, "u", "s");
    const char *name = size < 2
                           ? arena_printf(text->arena, "%s_%s%s", stores ? "store" : "load", sign,
                                          size ? "short" : "byte")
                           : arena_printf(text->arena, "%s_%s", stores ? "store" : "load", wide);
    const uint32_t offset =
        one_in(random, 6) ? random_below(random, 99) : 16 * random_below(random, 9);
    const uint32_t family = random_below(random, 5);

    if (family < 2) {
        text_printf(text, "buffer_%s %s, v40, s[%u:%u], %s offen offset:%u\n", name, data,
                    ARRAY_SGPR + 4 * family, ARRAY_SGPR + 4 * family + 3, PICK(random, "0", "64"),
                    offset);
    } else if (family == 2 && target->gfx == GFX9) {
        text_printf(text, "global_%s %s, %s, s[%u:%u] offset:%d\n", name, stores ? "v40" : data,
                    stores ? data : "v40", ADDRESS_SGPR, ADDRESS_SGPR + 1, (int)offset - 64);
    } else if (family < 4 && target->gfx == GFX6) {
        text_printf(text,
                    "v_mov_b32 v41, 0; buffer_%s %s, v[40:41], s[%u:%u], 0 addr64 offset:%u\n",
                    name, data, ARRAY_SGPR, ARRAY_SGPR + 3, offset);
    } else if (family < 4) {
        text_printf(text, "v_or_b32 v40, s%u, v40; v_mov_b32 v41, s%u; flat_%s %s, %s\n",
                    ADDRESS_SGPR, ADDRESS_SGPR + 1, name, stores ? "v[40:41]" : data,
                    stores ? data : "v[40:41]");
    } else if (dwords == 2 && !stores && one_in(random, 2)) {
        text_printf(text, "ds_read2_b32 %s, v40 offset0:%u offset1:%u\n", data, offset, size);
    } else if (dwords < 3 || target->gfx > GFX6) {
        text_printf(text, "ds_%s_%s%u %s, %s offset:%u\n", stores ? "write" : "read",
                    size < 2 && !stores ? PICK(random, "u", "i") : "b",
                    size < 2 ? 8u << size : 32 * dwords, stores ? "v40" : data,
                    stores ? data : "v40", offset);
    }
}

static void add_piece(struct text *text, const struct target *target, struct random *random,
                      uint32_t depth);

static void add_pieces(struct text *text, const struct target *target, struct random *random,
                       uint32_t depth, uint32_t count)
{
    while (count--)
        add_piece(text, target, random, depth);
}

/* A label is named by its place in the text. */
static void add_control(struct text *text, const struct target *target, struct random *random,
                        uint32_t depth)
{
    const size_t label = text->length;
    const uint32_t kind = random_below(random, 4), saved = 44 + 2 * depth;

    if (kind == 0)
        text_printf(text, "s_mov_b32 s%u, 3\nl%zu:\n", COUNTER_SGPR + depth, label);
    else if (kind == 1)
        text_printf(text, "s_cbranch_%s l%zu\n",
                    PICK(random, "scc0", "scc1", "vccz", "vccnz", "execz"), label);
    else
        text_printf(
            text,
            "v_cmp_lt_i32 vcc, v%u, v%u; s_and_saveexec_b64 s[%u:%u], vcc; s_cbranch_execz l%zu\n",
            random_below(random, RANDOM_VGPRS), random_below(random, RANDOM_VGPRS), saved,
            saved + 1, label);
    add_pieces(text, target, random, depth + 1, 5);
    if (kind == 0)
        text_printf(text, "s_sub_u32 s%u, s%u, 1; s_cbranch_scc0 l%zu\n", COUNTER_SGPR + depth,
                    COUNTER_SGPR + depth, label);
    else if (kind == 1)
        text_printf(text, "l%zu:\n", label);
    else
        text_printf(text, "l%zu: s_or_b64 exec, exec, s[%u:%u]\n", label, saved, saved + 1);
}

static void add_piece(struct text *text, const struct target *target, struct random *random,
                      uint32_t depth)
{
    const uint32_t kind = random_below(random, 16);
    enum opcode opcode;

    if (kind < 6) {
        do
            opcode = random_below(random, OP_COUNT);
        while (!is_plain_valu(opcode, target) || opcode_has(opcode, OPCODE_WRITES_EXEC));
        const struct inst inst = random_valid_inst(random, opcode, target);
        print_line(target, &inst, text);
    } else if (kind < 9) {
        add_salu(text, target, random);
    } else if (kind < 12) {
        add_offsets(text, random);
        add_access(text, target, random);
    } else if (kind < 14 && depth < 3) {
        add_control(text, target, random, depth);
    } else {
        text_printf(
            text, "%s\n",
            PICK(
                random, "s_barrier", "s_waitcnt 0", "s_load_dwordx2 s[4:5], s[20:21], 8",
                "s_and_b32 s2, s2, 0x3fc; s_buffer_load_dwordx4 s[0:3], s[24:27], s2",
                "v_cmp_lt_u32 s[2:3], v1, v2; s_andn2_b64 vcc, vcc, s[2:3]; v_cndmask_b32 v3, v4, v5, vcc",
                "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3",
                "s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s3",
                "s_setvskip s1, 0; v_cmp_eq_u32 vcc, v0, v0; s_mov_b32 s3, 5; s_setvskip 0, 0",
                "s_mov_b64 s[38:39], exec; s_not_b64 exec, exec; v_xor_b32 v6, v7, v6; s_mov_b64 exec, s[38:39]",
                "v_readfirstlane_b32 s6, v8", "v_readlane_b32 s7, v9, 37"));
    }
}

const char *random_accesses(const struct target *target, struct random *random)
{
    struct text text = {.arena = test_arena()};

    text_append(&text, "v_mov_b32 v42, v0; v_mov_b32 v43, v1\n");
    for (uint32_t n = 0; n < 16; n++) {
        add_block_offsets(&text, random);
        add_access(&text, target, random);
        text_append(&text, "s_barrier\n");
    }
    return text_string(&text);
}

const char *random_program(const struct target *target, struct random *random)
{
    struct text text = {.arena = test_arena()};

    text_append(&text, "v_mov_b32 v42, v0; v_mov_b32 v43, v1\n");
    add_pieces(&text, target, random, 0, 30);
    text_append(
        &text,
        "s_mov_b64 exec, -1; s_mov_b32 m0, -1; v_xor_b32 v0, s2, v0; v_cndmask_b32 v1, v1, v2, vcc\n"
        "v_mbcnt_lo_u32_b32 v40, -1, 0; v_mbcnt_hi_u32_b32 v40, -1, v40; v_lshlrev_b32 v40, 2, v40\n");
    for (uint32_t n = 0; n < RANDOM_VGPRS; n += 1 + random_below(random, 2))
        text_printf(&text, "ds_write_b32 v40, v%u offset:%u\n", n, n * VGPR_BYTES);
    return text_string(&text);
}
