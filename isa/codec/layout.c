/* The microcode formats of the ISA manuals, as tables. */
#include "isa/codec/layout.h"

#include "util/array.h"
#include "util/bits.h"

enum {
    SI_CI = 1 << GFX6 | 1 << GFX7,
    CI_VI = 1 << GFX7 | 1 << GFX8,
    VI = 1 << GFX8,
    VEGA = 1 << GFX9,
    FROM_VI = VI | VEGA,
    TO_VI = SI_CI | VI,
    ALL = SI_CI | FROM_VI,
};

/* clang-format off */
static const struct piece sop1[] = {
    {FIELD_SRC0, 7, 0, ALL}, {FIELD_OP, 15, 8, ALL}, {FIELD_DST, 22, 16, ALL}, {0}};
static const struct piece sop2[] = {
    {FIELD_SRC0, 7, 0, ALL}, {FIELD_SRC1, 15, 8, ALL}, {FIELD_DST, 22, 16, ALL},
    {FIELD_OP, 29, 23, ALL}, {0}};
static const struct piece sopk[] = {
    {FIELD_SIMM, 15, 0, ALL}, {FIELD_DST, 22, 16, ALL}, {FIELD_OP, 27, 23, ALL}, {0}};
static const struct piece sopc[] = {
    {FIELD_SRC0, 7, 0, ALL}, {FIELD_SRC1, 15, 8, ALL}, {FIELD_OP, 22, 16, ALL}, {0}};
static const struct piece sopp[] = {
    {FIELD_SIMM, 15, 0, ALL}, {FIELD_OP, 22, 16, ALL}, {0}};

static const struct piece smrd[] = {
    {FIELD_OFFSET, 7, 0, ALL}, {FIELD_IMM, 8, 8, ALL}, {FIELD_SRC0, 14, 9, ALL, .shift = 1},
    {FIELD_DST, 21, 15, ALL}, {FIELD_OP, 26, 22, ALL}, {0}};
static const struct piece smem[] = {
    {FIELD_SRC0, 5, 0, ALL, .shift = 1}, {FIELD_DST, 12, 6, ALL}, {FIELD_SOE, 14, 14, VEGA},
    {FIELD_NV, 15, 15, VEGA}, {FIELD_GLC, 16, 16, ALL}, {FIELD_IMM, 17, 17, ALL},
    {FIELD_OP, 25, 18, ALL},
    {FIELD_OFFSET, 51, 32, VI}, {FIELD_OFFSET, 52, 32, VEGA}, {FIELD_SRC1, 63, 57, VEGA}, {0}};

static const struct piece vop1[] = {
    {FIELD_SRC0, 8, 0, ALL}, {FIELD_OP, 16, 9, ALL}, {FIELD_DST, 24, 17, ALL}, {0}};
static const struct piece vop2[] = {
    {FIELD_SRC0, 8, 0, ALL}, {FIELD_SRC1, 16, 9, ALL}, {FIELD_DST, 24, 17, ALL},
    {FIELD_OP, 30, 25, ALL}, {0}};
static const struct piece vopc[] = {
    {FIELD_SRC0, 8, 0, ALL}, {FIELD_SRC1, 16, 9, ALL}, {FIELD_OP, 24, 17, ALL}, {0}};
static const struct piece vop3a[] = {
    {FIELD_DST, 7, 0, ALL}, {FIELD_ABS, 10, 8, ALL}, {FIELD_OP_SEL, 14, 11, VEGA},
    {FIELD_CLAMP, 11, 11, SI_CI}, {FIELD_OP, 25, 17, SI_CI},
    {FIELD_CLAMP, 15, 15, FROM_VI}, {FIELD_OP, 25, 16, FROM_VI},
    {FIELD_SRC0, 40, 32, ALL}, {FIELD_SRC1, 49, 41, ALL}, {FIELD_SRC2, 58, 50, ALL},
    {FIELD_OMOD, 60, 59, ALL}, {FIELD_NEG, 63, 61, ALL}, {0}};
static const struct piece vop3b[] = {
    {FIELD_DST, 7, 0, ALL}, {FIELD_SDST, 14, 8, ALL}, {FIELD_OP, 25, 17, SI_CI},
    {FIELD_CLAMP, 15, 15, FROM_VI}, {FIELD_OP, 25, 16, FROM_VI},
    {FIELD_SRC0, 40, 32, ALL}, {FIELD_SRC1, 49, 41, ALL}, {FIELD_SRC2, 58, 50, ALL},
    {FIELD_OMOD, 60, 59, ALL}, {FIELD_NEG, 63, 61, ALL}, {0}};
/* The attribute stands in src0's place, and our src[0] in src1's. */
static const struct piece vop3_interp[] = {
    {FIELD_DST, 7, 0, ALL}, {FIELD_ABS, 9, 9, ALL}, {FIELD_ABS, 10, 10, ALL, .shift = 2},
    {FIELD_OP_SEL, 14, 11, VEGA}, {FIELD_CLAMP, 15, 15, ALL}, {FIELD_OP, 25, 16, ALL},
    {FIELD_ATTRIBUTE, 37, 32, ALL}, {FIELD_CHANNEL, 39, 38, ALL}, {FIELD_HIGH, 40, 40, ALL},
    {FIELD_SRC0, 49, 41, ALL}, {FIELD_SRC2, 58, 50, ALL}, {FIELD_OMOD, 60, 59, ALL},
    {FIELD_NEG, 62, 62, ALL}, {FIELD_NEG, 63, 63, ALL, .shift = 2}, {0}};
static const struct piece vop3p[] = {
    {FIELD_DST, 7, 0, ALL}, {FIELD_NEG_HI, 10, 8, ALL}, {FIELD_OP_SEL, 13, 11, ALL},
    {FIELD_OP_SEL_HI, 14, 14, ALL, .shift = 2}, {FIELD_CLAMP, 15, 15, ALL}, {FIELD_OP, 22, 16, ALL},
    {FIELD_SRC0, 40, 32, ALL}, {FIELD_SRC1, 49, 41, ALL}, {FIELD_SRC2, 58, 50, ALL},
    {FIELD_OP_SEL_HI, 60, 59, ALL}, {FIELD_NEG, 63, 61, ALL}, {0}};
static const struct piece vop3p_mix[] = {
    {FIELD_DST, 7, 0, ALL}, {FIELD_ABS, 10, 8, ALL}, {FIELD_OP_SEL, 13, 11, ALL},
    {FIELD_OP_SEL_HI, 14, 14, ALL, .shift = 2}, {FIELD_CLAMP, 15, 15, ALL}, {FIELD_OP, 22, 16, ALL},
    {FIELD_SRC0, 40, 32, ALL}, {FIELD_SRC1, 49, 41, ALL}, {FIELD_SRC2, 58, 50, ALL},
    {FIELD_OP_SEL_HI, 60, 59, ALL}, {FIELD_NEG, 63, 61, ALL}, {0}};
static const struct piece vintrp[] = {
    {FIELD_SRC0, 7, 0, ALL}, {FIELD_CHANNEL, 9, 8, ALL}, {FIELD_ATTRIBUTE, 15, 10, ALL},
    {FIELD_OP, 17, 16, ALL}, {FIELD_DST, 25, 18, ALL}, {0}};

/* On gfx9 a set S0 or S1 bit means a scalar: the inverse of a full source field's top bit. */
static const struct piece sdwa[] = {
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_DST_SEL, 42, 40, ALL}, {FIELD_DST_UNUSED, 44, 43, ALL},
    {FIELD_CLAMP, 45, 45, ALL}, {FIELD_OMOD, 47, 46, VEGA},
    {FIELD_SRC0_SEL, 50, 48, ALL}, {FIELD_SEXT, 51, 51, ALL}, {FIELD_NEG, 52, 52, ALL},
    {FIELD_ABS, 53, 53, ALL}, {FIELD_SRC0, 55, 55, VEGA, .shift = 8, .inverted = true},
    {FIELD_SRC1_SEL, 58, 56, ALL}, {FIELD_SEXT, 59, 59, ALL, .shift = 1},
    {FIELD_NEG, 60, 60, ALL, .shift = 1}, {FIELD_ABS, 61, 61, ALL, .shift = 1},
    {FIELD_SRC1, 63, 63, VEGA, .shift = 8, .inverted = true}, {0}};
static const struct piece sdwa_compare[] = {
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_CLAMP, 45, 45, VI},
    {FIELD_SDST, 46, 40, VEGA}, {FIELD_SD, 47, 47, VEGA},
    {FIELD_SRC0_SEL, 50, 48, ALL}, {FIELD_SEXT, 51, 51, ALL}, {FIELD_NEG, 52, 52, ALL},
    {FIELD_ABS, 53, 53, ALL}, {FIELD_SRC0, 55, 55, VEGA, .shift = 8, .inverted = true},
    {FIELD_SRC1_SEL, 58, 56, ALL}, {FIELD_SEXT, 59, 59, ALL, .shift = 1},
    {FIELD_NEG, 60, 60, ALL, .shift = 1}, {FIELD_ABS, 61, 61, ALL, .shift = 1},
    {FIELD_SRC1, 63, 63, VEGA, .shift = 8, .inverted = true}, {0}};
static const struct piece dpp[] = {
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_DPP_CONTROL, 48, 40, ALL}, {FIELD_BOUND_CTRL, 51, 51, ALL},
    {FIELD_NEG, 52, 52, ALL}, {FIELD_ABS, 53, 53, ALL},
    {FIELD_NEG, 54, 54, ALL, .shift = 1}, {FIELD_ABS, 55, 55, ALL, .shift = 1},
    {FIELD_BANK_MASK, 59, 56, ALL}, {FIELD_ROW_MASK, 63, 60, ALL}, {0}};

static const struct piece ds[] = {
    {FIELD_OFFSET, 15, 0, ALL}, {FIELD_GDS, 17, 17, SI_CI}, {FIELD_OP, 25, 18, SI_CI},
    {FIELD_GDS, 16, 16, FROM_VI}, {FIELD_OP, 24, 17, FROM_VI},
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_SRC1, 47, 40, ALL}, {FIELD_SRC2, 55, 48, ALL},
    {FIELD_DST, 63, 56, ALL}, {0}};
static const struct piece ds_pair[] = {
    {FIELD_OFFSET, 7, 0, ALL}, {FIELD_OFFSET1, 15, 8, ALL},
    {FIELD_GDS, 17, 17, SI_CI}, {FIELD_OP, 25, 18, SI_CI},
    {FIELD_GDS, 16, 16, FROM_VI}, {FIELD_OP, 24, 17, FROM_VI},
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_SRC1, 47, 40, ALL}, {FIELD_SRC2, 55, 48, ALL},
    {FIELD_DST, 63, 56, ALL}, {0}};
static const struct piece mubuf[] = {
    {FIELD_OFFSET, 11, 0, ALL}, {FIELD_OFFEN, 12, 12, ALL}, {FIELD_IDXEN, 13, 13, ALL},
    {FIELD_GLC, 14, 14, ALL}, {FIELD_ADDR64, 15, 15, SI_CI}, {FIELD_LDS, 16, 16, ALL},
    {FIELD_SLC, 17, 17, FROM_VI}, {FIELD_OP, 24, 18, ALL},
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_SRC1, 47, 40, ALL}, {FIELD_SRC2, 52, 48, ALL, .shift = 2},
    {FIELD_SLC, 54, 54, SI_CI}, {FIELD_TFE, 55, 55, ALL}, {FIELD_SRC3, 63, 56, ALL}, {0}};
static const struct piece mtbuf[] = {
    {FIELD_OFFSET, 11, 0, ALL}, {FIELD_OFFEN, 12, 12, ALL}, {FIELD_IDXEN, 13, 13, ALL},
    {FIELD_GLC, 14, 14, ALL}, {FIELD_ADDR64, 15, 15, SI_CI}, {FIELD_OP, 18, 16, SI_CI},
    {FIELD_OP, 18, 15, FROM_VI}, {FIELD_DFMT, 22, 19, ALL}, {FIELD_NFMT, 25, 23, ALL},
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_SRC1, 47, 40, ALL}, {FIELD_SRC2, 52, 48, ALL, .shift = 2},
    {FIELD_SLC, 54, 54, ALL}, {FIELD_TFE, 55, 55, ALL}, {FIELD_SRC3, 63, 56, ALL}, {0}};
static const struct piece mimg[] = {
    {FIELD_DMASK, 11, 8, ALL}, {FIELD_UNORM, 12, 12, ALL}, {FIELD_GLC, 13, 13, ALL},
    {FIELD_DA, 14, 14, ALL}, {FIELD_R128, 15, 15, TO_VI}, {FIELD_A16, 15, 15, VEGA},
    {FIELD_TFE, 16, 16, ALL}, {FIELD_LWE, 17, 17, ALL}, {FIELD_OP, 24, 18, ALL},
    {FIELD_SLC, 25, 25, ALL},
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_SRC1, 47, 40, ALL}, {FIELD_SRC2, 52, 48, ALL, .shift = 2},
    {FIELD_SRC3, 57, 53, ALL, .shift = 2}, {FIELD_D16, 63, 63, FROM_VI}, {0}};
static const struct piece flat[] = {
    {FIELD_OFFSET, 12, 0, VEGA}, {FIELD_LDS, 13, 13, VEGA}, {FIELD_GLC, 16, 16, ALL},
    {FIELD_SLC, 17, 17, ALL}, {FIELD_OP, 24, 18, ALL},
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_SRC1, 47, 40, ALL}, {FIELD_SRC2, 54, 48, VEGA},
    {FIELD_TFE, 55, 55, CI_VI}, {FIELD_NV, 55, 55, VEGA}, {FIELD_DST, 63, 56, ALL}, {0}};
static const struct piece export[] = {
    {FIELD_ENABLE, 3, 0, ALL}, {FIELD_TARGET, 9, 4, ALL}, {FIELD_COMPR, 10, 10, ALL},
    {FIELD_DONE, 11, 11, ALL}, {FIELD_VM, 12, 12, ALL},
    {FIELD_SRC0, 39, 32, ALL}, {FIELD_SRC1, 47, 40, ALL}, {FIELD_SRC2, 55, 48, ALL},
    {FIELD_SRC3, 63, 56, ALL}, {0}};

/* The first match wins, so a longer prefix comes before a shorter one that covers it. */
static const struct layout layouts[] = {
    {"VOP1",    FORMAT_VOP1,    0xfe000000, 0x7e000000, ALL,     1, vop1},
    {"VOPC",    FORMAT_VOPC,    0xfe000000, 0x7c000000, ALL,     1, vopc},
    {"VOP2",    FORMAT_VOP2,    0x80000000, 0x00000000, ALL,     1, vop2},
    {"SOP1",    FORMAT_SOP1,    0xff800000, 0xbe800000, ALL,     1, sop1},
    {"SOPC",    FORMAT_SOPC,    0xff800000, 0xbf000000, ALL,     1, sopc},
    {"SOPP",    FORMAT_SOPP,    0xff800000, 0xbf800000, ALL,     1, sopp},
    {"SOPK",    FORMAT_SOPK,    0xf0000000, 0xb0000000, ALL,     1, sopk},
    {"SOP2",    FORMAT_SOP2,    0xc0000000, 0x80000000, ALL,     1, sop2},
    {"VOP3P",   FORMAT_VOP3P,   0xff800000, 0xd3800000, VEGA,    2, vop3p},
    {"VOP3",    FORMAT_VOP3,    0xfc000000, 0xd0000000, ALL,     2, vop3a},
    {"SMRD",    FORMAT_SMEM,    0xf8000000, 0xc0000000, SI_CI,   1, smrd},
    {"SMEM",    FORMAT_SMEM,    0xfc000000, 0xc0000000, FROM_VI, 2, smem},
    {"VINTRP",  FORMAT_VINTRP,  0xfc000000, 0xc8000000, SI_CI,   1, vintrp},
    {"VINTRP",  FORMAT_VINTRP,  0xfc000000, 0xd4000000, FROM_VI, 1, vintrp},
    {"DS",      FORMAT_DS,      0xfc000000, 0xd8000000, ALL,     2, ds},
    {"GLOBAL",  FORMAT_GLOBAL,  0xfc00c000, 0xdc008000, VEGA,    2, flat},
    {"SCRATCH", FORMAT_SCRATCH, 0xfc00c000, 0xdc004000, VEGA,    2, flat},
    {"FLAT",    FORMAT_FLAT,    0xfc00c000, 0xdc000000, VEGA,    2, flat},
    {"FLAT",    FORMAT_FLAT,    0xfc000000, 0xdc000000, CI_VI,   2, flat},
    {"MUBUF",   FORMAT_MUBUF,   0xfc000000, 0xe0000000, ALL,     2, mubuf},
    {"MTBUF",   FORMAT_MTBUF,   0xfc000000, 0xe8000000, ALL,     2, mtbuf},
    {"MIMG",    FORMAT_MIMG,    0xfc000000, 0xf0000000, ALL,     2, mimg},
    {"EXP",     FORMAT_EXP,     0xfc000000, 0xf8000000, SI_CI,   2, export},
    {"EXP",     FORMAT_EXP,     0xfc000000, 0xc4000000, FROM_VI, 2, export},
};

/* Variants that only the opcode tells from the layouts above. */
static const struct layout
    carry_layout  = {"VOP3B", FORMAT_VOP3,  0xfc000000, 0xd0000000, ALL,     2, vop3b},
    interp_layout = {"VOP3",  FORMAT_VOP3,  0xfc000000, 0xd0000000, FROM_VI, 2, vop3_interp},
    mix_layout    = {"VOP3P", FORMAT_VOP3P, 0xff800000, 0xd3800000, VEGA,    2, vop3p_mix},
    pair_layout   = {"DS",    FORMAT_DS,    0xfc000000, 0xd8000000, ALL,     2, ds_pair};
/* clang-format on */

const struct layout *layout_matching(uint32_t word, enum gfx_level gfx)
{
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if ((word & layouts[i].mask) == layouts[i].match && get_bit(layouts[i].generations, gfx))
            return &layouts[i];
    return NULL;
}

const struct layout *layout_of(const struct target *target, enum opcode op, enum form form)
{
    const struct opcode_info *info = opcode_info(op);
    enum format format = form == FORM_VOP3 ? FORMAT_VOP3 : opcode_format(op, target);
    if (format == FORMAT_VOP3 && info->dst && info->sdst)
        return &carry_layout;
    if (format == FORMAT_VOP3 && info->flags & OPCODE_INTERP)
        return &interp_layout;
    if (info->flags & OPCODE_MIX)
        return &mix_layout;
    if (info->access & ACCESS_PAIR)
        return &pair_layout;
    const struct layout *layout = layouts;
    while (layout->format != format || !get_bit(layout->generations, target->gfx))
        layout++;
    return layout;
}

const struct piece *layout_extension(enum opcode op, enum form form)
{
    if (form == FORM_SDWA)
        return opcode_info(op)->format == FORMAT_VOPC ? sdwa_compare : sdwa;
    return form == FORM_DPP ? dpp : NULL;
}

void layout_unpack(const struct piece *pieces, enum gfx_level gfx, uint64_t bits,
                   uint32_t fields[FIELD_COUNT])
{
    for (const struct piece *piece = pieces; piece->generations; piece++) {
        if (get_bit(piece->generations, gfx)) {
            uint32_t value = get_bits(bits, piece->high, piece->low) ^ piece->inverted;
            fields[piece->field] |= value << piece->shift;
        }
    }
}

uint64_t layout_pack(const struct piece *pieces, enum gfx_level gfx, uint32_t fields[FIELD_COUNT])
{
    uint64_t bits = 0;
    for (const struct piece *piece = pieces; piece->generations; piece++) {
        if (get_bit(piece->generations, gfx)) {
            uint32_t *field = &fields[piece->field];
            bits |= put_bits(*field >> piece->shift ^ piece->inverted, piece->high, piece->low);
            *field &= ~(uint32_t)(low_mask(piece->high - piece->low + 1) << piece->shift);
        }
    }
    return bits;
}

static const struct {
    const char *name;
    size_t member;
} field_info[FIELD_COUNT] = {
    [FIELD_DST] = {"dst"},
    [FIELD_SDST] = {"sdst"},
    [FIELD_SRC0] = {"src0"},
    [FIELD_SRC1] = {"src1"},
    [FIELD_SRC2] = {"src2"},
    [FIELD_SRC3] = {"src3"},
    [FIELD_OP] = {"opcode"},
    [FIELD_SIMM] = {"immediate"},
    [FIELD_OFFSET] = {"offset"},
    [FIELD_IMM] = {"immediate offset"},
    [FIELD_SOE] = {"second offset"},
    [FIELD_NEG] = {"neg"},
    [FIELD_ABS] = {"abs"},
    [FIELD_SEXT] = {"sext"},
    [FIELD_DST_SEL] = {"dst_sel"},
    [FIELD_SRC0_SEL] = {"src0_sel"},
    [FIELD_SRC1_SEL] = {"src1_sel"},
    [FIELD_SD] = {"sdst"},
    [FIELD_DPP_CONTROL] = {"DPP control"},
    [FIELD_CLAMP] = {"clamp", offsetof(struct inst, valu.clamp)},
    [FIELD_OMOD] = {"omod", offsetof(struct inst, valu.omod)},
    [FIELD_DST_UNUSED] = {"dst_unused", offsetof(struct inst, valu.dst_unused)},
    [FIELD_OP_SEL] = {"op_sel", offsetof(struct inst, valu.op_sel)},
    [FIELD_OP_SEL_HI] = {"op_sel_hi", offsetof(struct inst, valu.op_sel_hi)},
    [FIELD_NEG_HI] = {"neg_hi", offsetof(struct inst, valu.neg_hi)},
    [FIELD_ROW_MASK] = {"row_mask", offsetof(struct inst, valu.row_mask)},
    [FIELD_BANK_MASK] = {"bank_mask", offsetof(struct inst, valu.bank_mask)},
    [FIELD_BOUND_CTRL] = {"bound_ctrl", offsetof(struct inst, valu.bound_ctrl)},
    [FIELD_ATTRIBUTE] = {"attribute", offsetof(struct inst, interp.attribute)},
    [FIELD_CHANNEL] = {"channel", offsetof(struct inst, interp.channel)},
    [FIELD_HIGH] = {"high", offsetof(struct inst, interp.high)},
    [FIELD_OFFSET1] = {"offset1", offsetof(struct inst, memory.offset1)},
    [FIELD_DFMT] = {"dfmt", offsetof(struct inst, memory.dfmt)},
    [FIELD_NFMT] = {"nfmt", offsetof(struct inst, memory.nfmt)},
    [FIELD_DMASK] = {"dmask", offsetof(struct inst, memory.dmask)},
    [FIELD_GLC] = {"glc", offsetof(struct inst, memory.glc)},
    [FIELD_SLC] = {"slc", offsetof(struct inst, memory.slc)},
    [FIELD_NV] = {"nv", offsetof(struct inst, memory.nv)},
    [FIELD_TFE] = {"tfe", offsetof(struct inst, memory.tfe)},
    [FIELD_LDS] = {"lds", offsetof(struct inst, memory.lds)},
    [FIELD_GDS] = {"gds", offsetof(struct inst, memory.gds)},
    [FIELD_OFFEN] = {"offen", offsetof(struct inst, memory.offen)},
    [FIELD_IDXEN] = {"idxen", offsetof(struct inst, memory.idxen)},
    [FIELD_ADDR64] = {"addr64", offsetof(struct inst, memory.addr64)},
    [FIELD_UNORM] = {"unorm", offsetof(struct inst, memory.unorm)},
    [FIELD_DA] = {"da", offsetof(struct inst, memory.da)},
    [FIELD_R128] = {"r128", offsetof(struct inst, memory.r128)},
    [FIELD_A16] = {"a16", offsetof(struct inst, memory.a16)},
    [FIELD_LWE] = {"lwe", offsetof(struct inst, memory.lwe)},
    [FIELD_D16] = {"d16", offsetof(struct inst, memory.d16)},
    [FIELD_TARGET] = {"target", offsetof(struct inst, export.target)},
    [FIELD_ENABLE] = {"enable", offsetof(struct inst, export.enable)},
    [FIELD_COMPR] = {"compr", offsetof(struct inst, export.compr)},
    [FIELD_DONE] = {"done", offsetof(struct inst, export.done)},
    [FIELD_VM] = {"vm", offsetof(struct inst, export.vm)},
};

const char *field_name(enum field field)
{
    return field_info[field].name;
}

uint8_t inst_field(const struct inst *inst, enum field field)
{
    return ((const uint8_t *)inst)[field_info[field].member];
}

void inst_set_field(struct inst *inst, enum field field, uint8_t value)
{
    ((uint8_t *)inst)[field_info[field].member] = value;
}
