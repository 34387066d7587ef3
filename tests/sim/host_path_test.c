/* Every way of running a vector ALU instruction gives the same bits: each host path, the stamped
 * handlers and the general one, whatever rounding the host was left in. */
#include <fenv.h>

#include "isa/codec.h"
#include "isa/fields.h"
#include "sim/core/wave.h"
#include "tests/support/test.h"
#include "util/array.h"
#include "util/random.h"

enum { VGPRS = 16, DATA_SGPRS = 16, TRIALS = 24 };

struct registers {
    _Alignas(64) uint32_t vgpr[VGPRS][WAVE_LANES];
    uint32_t sgpr[SGPR_HARDWARE_COUNT];
};

/* Edges of f32, of f64's high dword, of pairs of halves and of integers, without their signs. */
static uint32_t random_dword(struct random *random)
{
    static const uint32_t edges[] = {
        0,          0,          1,          31,         64,         0x007fffff, 0x00800000,
        0x00800001, 0x3f000000, 0x3f7fffff, 0x3f800000, 0x4f000000, 0x4f800000, 0x7f7fffff,
        0x7f800000, 0x7f800001, 0x7fc00002, 0x7fffffff, 0x00100000, 0x3ff00000, 0x7ff00000,
        0x7ff80003, 0x7c007bff, 0x7c017e01, 0x040003ff, 0x3c008000, 0x7fff8000, 0x477ff000,
    };
    uint64_t bits = random_next(random);
    uint32_t dword = (uint32_t)(bits >> 32), sign = dword & UINT32_C(1) << 31;

    switch (bits % 4) {
    case 0:
        return dword;
    case 1:
        return (dword & 0x87ffffff) + 0x3c000000; /* a moderate float */
    case 2:
        return bits & 4 ? (uint32_t)sign_extend(dword, 10) : dword & 0x80ffffff;
    default:
        return edges[random_below(random, COUNT_OF(edges))] | sign;
    }
}

/* A number near 1 both as an f32 and as the high dword of an f64, or now and then a zero. */
static uint32_t ordinary_dword(struct random *random, uint32_t lane)
{
    uint32_t bits = (uint32_t)random_next(random);
    return lane % 16 == 5 && bits & 1 ? 0 : (bits & 0x83ffffff) + 0x3dc00000;
}

/* Some handlers serve ordinary numbers themselves, and pass on a wave that has any other. */
static void fill_registers(struct random *random, struct registers *registers, bool ordinary)
{
    for (uint32_t vgpr = 0; vgpr < VGPRS; vgpr++)
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            registers->vgpr[vgpr][lane] =
                ordinary ? ordinary_dword(random, lane) : random_dword(random);
    for (uint32_t sgpr = 0; sgpr < SGPR_HARDWARE_COUNT; sgpr++)
        registers->sgpr[sgpr] = ordinary ? ordinary_dword(random, 0) : random_dword(random);
}

static bool one_in(struct random *random, uint32_t count)
{
    return random_below(random, count) == 0;
}

static struct operand random_register(struct random *random, enum operand_type type, bool scalar)
{
    uint32_t dwords = type_dwords(type);
    if (type == TYPE_NONE)
        return (struct operand){0};
    if (type == TYPE_MASK)
        return sgpr_operand(SGPR_VCC, dwords);
    return scalar ? sgpr_operand(random_below(random, DATA_SGPRS / 4) * 4, dwords)
                  : vgpr_operand(random_below(random, VGPRS - dwords), dwords);
}

static struct operand random_source(struct random *random, enum operand_type type, bool modified)
{
    struct operand source = random_register(random, type, one_in(random, 4));
    if (type == TYPE_NONE || type == TYPE_MASK)
        return source;
    if (one_in(random, 6)) {
        source.kind = one_in(random, 2) ? OPERAND_LITERAL : OPERAND_INLINE;
        source.value = source.kind == OPERAND_LITERAL ? random_dword(random)
                                                      : INLINE_HALF + random_below(random, 8);
    }
    source.abs = modified && type_is_float(type) && one_in(random, 3);
    source.neg = modified && type_is_float(type) && one_in(random, 3);
    return source;
}

static void add_modifiers(struct random *random, struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    inst->valu.clamp = one_in(random, 3);
    inst->valu.omod = one_in(random, 3) ? random_below(random, 4) : OMOD_NONE;
    if (info->format == FORMAT_VOP3P || info->flags & OPCODE_OP_SEL)
        inst->valu.op_sel = random_below(random, 4);
    if (info->format == FORMAT_VOP3P)
        inst->valu.op_sel_hi = random_below(random, 8);
    if (inst->form == FORM_SDWA) {
        struct operand *source = &inst->src[info->src[1] && one_in(random, 2)];
        source->part = random_below(random, PART_WORD1 + 1);
        source->sext = one_in(random, 3);
        inst->dst.part =
            info->dst && one_in(random, 2) ? random_below(random, PART_WORD1 + 1) : PART_DWORD;
    }
    if (inst->form == FORM_DPP) {
        inst->valu.dpp_control = random_below(random, DPP_ROW_BCAST31 + 1);
        inst->valu.row_mask = inst->valu.bank_mask =
            one_in(random, 2) ? 0xf : random_below(random, 16);
    }
}

static struct inst random_inst(struct random *random, enum opcode opcode)
{
    const struct opcode_info *info = opcode_info(opcode);
    struct inst inst = {.opcode = opcode, .form = random_below(random, FORM_DPP + 1)};
    bool modified = !one_in(random, 4);

    inst.dst = random_register(random, info->dst, info->flags & OPCODE_SCALAR_DST);
    inst.sdst = random_register(random, info->sdst, true);
    for (uint32_t n = 0; n < COUNT_OF(inst.src); n++)
        inst.src[n] = random_source(random, info->src[n], modified);
    if (info->flags & OPCODE_READS_DST)
        inst.src[2] = inst.dst;
    if (modified)
        add_modifiers(random, &inst);
    return inst;
}

static struct inst random_valid_inst(struct random *random, enum opcode opcode,
                                     const struct target *target)
{
    struct inst inst = random_inst(random, opcode);
    struct error error;

    for (uint32_t attempt = 0; !isa_validate(target, &inst, &error); attempt++) {
        REQUIRE(attempt < 10000, "no valid %s: %s", opcode_info(opcode)->name, error.message);
        inst = random_inst(random, opcode);
    }
    return inst;
}

/* Half of the time, the rounding and denormal settings that real programs have. */
static uint32_t random_mode(struct random *random)
{
    uint32_t bits = (uint32_t)random_next(random), rounding = MODE_ROUND_F32 | MODE_ROUND_F64;
    bits &= 0xff | MODE_DX10_CLAMP | MODE_IEEE | MODE_FP16_OVFL;
    return one_in(random, 2) ? bits : bits & ~rounding;
}

/* Often a single lane, so that its operands alone choose the path. */
static uint64_t random_lanes(struct random *random)
{
    uint32_t lane = random_below(random, WAVE_LANES);
    return one_in(random, 2) ? UINT64_C(1) << lane : random_next(random) >> lane / 2;
}

static void run(const struct target *target, enum host_path path, const struct inst *inst,
                uint32_t mode, struct registers *registers)
{
    struct code code = {.vgpr_count = VGPRS, .sgpr_count = SGPR_HARDWARE_COUNT};
    struct group group = {.shader = &(struct shader_state){0}, .code = &code};
    _Alignas(64) uint32_t vgprs[HIDDEN_VGPRS + VGPRS][WAVE_LANES] = {0};
    struct wave wave = {.vgpr =
                            memcpy(vgprs + HIDDEN_VGPRS, registers->vgpr, sizeof registers->vgpr),
                        .sgpr = registers->sgpr,
                        .mode = mode,
                        .group = &group};
    struct op op = {.inst = *inst, .code = &code};
    uint64_t host_state = alu_save_host_state();

    REQUIRE(host_bind(path, &op, target), "%s has no handler", opcode_info(inst->opcode)->name);
    fesetround(mode & MODE_GPR_IDX_EN ? FE_DOWNWARD : FE_TONEAREST);
    alu_enter(&wave);
    op.run(&wave, &op);
    alu_restore_host_state(host_state);
    memcpy(registers->vgpr, wave.vgpr, sizeof registers->vgpr);
}

static void report(const struct target *target, const struct inst *inst, const char *way,
                   uint32_t mode, const struct registers *got, const struct registers *wanted)
{
    const uint32_t *a = (const uint32_t *)got, *b = (const uint32_t *)wanted;
    struct text text = {.arena = test_arena()};
    uint32_t at = 0;

    while (a[at] == b[at])
        at++;
    isa_print(target, inst, &text);
    CHECK(false, "%s on %s, %s, MODE 0x%x: row %u lane %u is 0x%08x, not 0x%08x",
          text_string(&text), target->name, way, mode, at / WAVE_LANES, at % WAVE_LANES, a[at],
          b[at]);
}

/* GPR indexing by 0 changes nothing, but takes the general handler. */
static bool all_ways_agree(const struct target *target, const struct inst *inst, uint32_t mode,
                           const struct registers *before)
{
    struct registers wanted = *before;

    run(target, host_path_best(), inst, mode, &wanted);
    for (uint32_t way = 0; way < 2 * HOST_PATH_COUNT; way++) {
        enum host_path path = way / 2;
        uint32_t way_mode = mode | (way % 2 ? MODE_GPR_IDX_EN : 0);
        if (!host_path_usable(path))
            continue;

        struct registers got = *before;
        run(target, path, inst, way_mode, &got);
        if (memcmp(&got, &wanted, sizeof got) != 0) {
            report(target, inst, host_path_name(path), way_mode, &got, &wanted);
            return false;
        }
    }
    return true;
}

static void check_opcode(struct random *random, enum opcode opcode, const struct target *target)
{
    struct registers before;

    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        uint64_t exec = trial % 2 ? UINT64_MAX : random_lanes(random);
        struct inst inst = random_valid_inst(random, opcode, target);

        if (trial % 4 == 0)
            fill_registers(random, &before, trial % 12 == 0);
        memcpy(&before.sgpr[SGPR_EXEC], &exec, sizeof exec);
        before.sgpr[SGPR_M0] = 0;
        if (!all_ways_agree(target, &inst, random_mode(random), &before))
            return;
    }
}

TEST(every_valu_opcode_gives_the_same_bits_every_way)
{
    static const char *const chips[] = {"tahiti", "hawaii", "fiji", "vega10", "vega20"};
    struct random random = {1};

    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        struct target target;
        struct error error;
        REQUIRE(target_parse(chips[i], &target, &error), "%s", error.message);
        for (enum opcode opcode = 0; opcode < OP_COUNT; opcode++)
            if (format_is_valu(opcode_info(opcode)->format) && opcode_exists(opcode, &target) &&
                !opcode_has(opcode, OPCODE_INTERP))
                check_opcode(&random, opcode, &target);
    }
}
