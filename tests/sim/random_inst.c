#include "tests/sim/random_inst.h"

#include "isa/codec.h"
#include "isa/fields.h"
#include "tests/support/test.h"
#include "util/array.h"
#include "util/bits.h"

uint32_t random_dword(struct random *random)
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

uint32_t ordinary_dword(struct random *random, uint32_t lane)
{
    uint32_t bits = (uint32_t)random_next(random);
    return lane % 16 == 5 && bits & 1 ? 0 : (bits & 0x83ffffff) + 0x3dc00000;
}

bool one_in(struct random *random, uint32_t count)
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
    return scalar ? sgpr_operand(random_below(random, RANDOM_SGPRS / 4) * 4, dwords)
                  : vgpr_operand(random_below(random, RANDOM_VGPRS - dwords), dwords);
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

struct inst random_valid_inst(struct random *random, enum opcode opcode,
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

uint32_t random_mode(struct random *random)
{
    uint32_t bits = (uint32_t)random_next(random), rounding = MODE_ROUND_F32 | MODE_ROUND_F64;
    bits &= 0xff | MODE_DX10_CLAMP | MODE_IEEE | MODE_FP16_OVFL;
    return one_in(random, 2) ? bits : bits & ~rounding;
}

uint64_t random_lanes(struct random *random)
{
    uint32_t lane = random_below(random, WAVE_LANES);
    return one_in(random, 2) ? UINT64_C(1) << lane : random_next(random) >> lane / 2;
}
