/* Expands the rows of isa/opcodes/ into the opcode table and its reverse index. */
#include "isa/opcode.h"

#include <string.h>

#include "util/array.h"

enum { NO = -1, OPCODE__ = 0, ACCESS__ = 0 };
#define TYPE__ TYPE_NONE

/* Each list is padded with _, so that a row names only what it has. */
#define TYPES(a, b, c, d, ...) {TYPE_##a, TYPE_##b, TYPE_##c, TYPE_##d}
#define RESULTS(a, b, ...) .dst = TYPE_##a, .sdst = TYPE_##b
#define ANY_OF(p, a, b, c, d, e, f, ...) (p##a | p##b | p##c | p##d | p##e | p##f)
#define DST(...) RESULTS(__VA_ARGS__, _, _)
#define SRC(...) .src = TYPES(__VA_ARGS__, _, _, _, _)
#define FLAGS(...) .flags = ANY_OF(OPCODE_, __VA_ARGS__, _, _, _, _, _, _)
#define ACCESS(...) .access = ANY_OF(ACCESS_, __VA_ARGS__, _, _, _, _, _, _)
#define BYTES(count) .bytes = count
#define ATOMIC(operation) .atomic = ATOMIC_##operation

const struct opcode_info opcode_table[OP_COUNT] = {
#define OP(mnemonic, encoding, gfx6, gfx7, gfx8, gfx900, gfx906, class, ...) \
    {.name = #mnemonic,                                                      \
     .format = FORMAT_##encoding,                                            \
     .codes = {gfx6, gfx7, gfx8, gfx900, gfx906},                            \
     .cost = COST_##class,                                                   \
     __VA_ARGS__},
#include "isa/opcodes/all.def"
#undef OP
};

/* The index gives each format a slot for each of its codes, and holds the opcode plus one. An
 * absent row gets a spare slot of its own, so the compiler warns only if two rows share a code. */
enum { SHORT_CODES = 256, VOP3_CODES = 1024 };
enum { VOP3_SLOTS = FORMAT_COUNT * SHORT_CODES, SPARE_SLOTS = VOP3_SLOTS + VOP3_CODES };
#define FIRST_SLOT(format) ((format) == FORMAT_VOP3 ? VOP3_SLOTS : (format) * SHORT_CODES)
#define ENTRY(op, format, version, code) \
    [version][(code) < 0 ? SPARE_SLOTS + (op) : FIRST_SLOT(format) + (code)] = (op) + 1,

static const uint16_t rows_by_code[ISA_VERSION_COUNT][SPARE_SLOTS + OP_COUNT] = {
#define OP(mnemonic, encoding, gfx6, gfx7, gfx8, gfx900, gfx906, ...) \
    ENTRY(OP_##mnemonic, FORMAT_##encoding, ISA_GFX6, gfx6)           \
    ENTRY(OP_##mnemonic, FORMAT_##encoding, ISA_GFX7, gfx7)           \
    ENTRY(OP_##mnemonic, FORMAT_##encoding, ISA_GFX8, gfx8)           \
    ENTRY(OP_##mnemonic, FORMAT_##encoding, ISA_GFX900, gfx900)       \
    ENTRY(OP_##mnemonic, FORMAT_##encoding, ISA_GFX906, gfx906)
#include "isa/opcodes/all.def"
#undef OP
};

/* Earlier spellings. Several now belong to other instructions. */
static const struct alias {
    enum opcode op;
    enum gfx_level first, last;
    const char *name;
} aliases[] = {
    {OP_v_add_co_u32, GFX6, GFX7, "v_add_i32"},
    {OP_v_sub_co_u32, GFX6, GFX7, "v_sub_i32"},
    {OP_v_subrev_co_u32, GFX6, GFX7, "v_subrev_i32"},
    {OP_v_add_co_u32, GFX8, GFX8, "v_add_u32"},
    {OP_v_sub_co_u32, GFX8, GFX8, "v_sub_u32"},
    {OP_v_subrev_co_u32, GFX8, GFX8, "v_subrev_u32"},
    {OP_v_addc_co_u32, GFX6, GFX8, "v_addc_u32"},
    {OP_v_subb_co_u32, GFX6, GFX8, "v_subb_u32"},
    {OP_v_subbrev_co_u32, GFX6, GFX8, "v_subbrev_u32"},
    {OP_v_mad_legacy_f16, GFX8, GFX8, "v_mad_f16"},
    {OP_v_mad_legacy_u16, GFX8, GFX8, "v_mad_u16"},
    {OP_v_mad_legacy_i16, GFX8, GFX8, "v_mad_i16"},
    {OP_v_fma_legacy_f16, GFX8, GFX8, "v_fma_f16"},
    {OP_v_div_fixup_legacy_f16, GFX8, GFX8, "v_div_fixup_f16"},
    {OP_v_interp_p2_legacy_f16, GFX8, GFX8, "v_interp_p2_f16"},
};

/* Where the short formats lie among VOP3's opcodes. */
enum {
    VOP3_VOP2 = 0x100,
    VOP3_VOP2_END = 0x140,
    VOP3_VOP1_GFX6 = 0x180,
    VOP3_VINTRP = 0x270,
    VOP3_VOP3P = 0x380
};

static uint32_t vop3_base(enum format format, enum gfx_level gfx)
{
    switch (format) {
    case FORMAT_VOP2:
        return VOP3_VOP2;
    case FORMAT_VOP1:
        return gfx >= GFX8 ? VOP3_VOP2_END : VOP3_VOP1_GFX6;
    case FORMAT_VINTRP:
        return VOP3_VINTRP;
    case FORMAT_VOP3P:
        return VOP3_VOP3P;
    default:
        return 0;
    }
}

enum format opcode_format(enum opcode op, const struct target *target)
{
    const struct opcode_info *info = opcode_info(op);
    int32_t code = info->codes[isa_version(target)];
    bool was_short = info->format == FORMAT_VOP3 && code >= 0 && code < VOP3_VOP2_END;
    return was_short ? FORMAT_VOP2 : info->format;
}

uint32_t opcode_vop3_code(enum opcode op, const struct target *target)
{
    const struct opcode_info *info = opcode_info(op);
    return vop3_base(info->format, target->gfx) + (uint32_t)info->codes[isa_version(target)];
}

uint32_t opcode_code(enum opcode op, const struct target *target)
{
    return opcode_vop3_code(op, target) - vop3_base(opcode_format(op, target), target->gfx);
}

static enum opcode row_at(enum format format, uint32_t code, const struct target *target)
{
    if (code >= (format == FORMAT_VOP3 ? VOP3_CODES : SHORT_CODES))
        return OP_COUNT;
    uint32_t entry = rows_by_code[isa_version(target)][FIRST_SLOT(format) + code];
    return entry && opcode_exists((enum opcode)(entry - 1), target) ? (enum opcode)(entry - 1)
                                                                    : OP_COUNT;
}

enum opcode opcode_from_code(enum format format, uint32_t code, const struct target *target)
{
    static const enum format within_vop3[] = {FORMAT_VOPC, FORMAT_VOP2, FORMAT_VOP1, FORMAT_VINTRP,
                                              FORMAT_VOP3P};
    enum opcode op = row_at(format, code, target);
    if (op == OP_COUNT && format == FORMAT_VOP2)
        return row_at(FORMAT_VOP3, VOP3_VOP2 + code, target);
    for (size_t i = 0; op == OP_COUNT && format == FORMAT_VOP3 && i < COUNT_OF(within_vop3); i++)
        op = row_at(within_vop3[i], code - vop3_base(within_vop3[i], target->gfx), target);
    return op;
}

static bool alias_applies(const struct alias *alias, const struct target *target)
{
    return target->gfx >= alias->first && target->gfx <= alias->last;
}

const char *opcode_name(enum opcode op, const struct target *target)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (aliases[i].op == op && alias_applies(&aliases[i], target))
            return aliases[i].name;
    return opcode_info(op)->name;
}

enum opcode opcode_from_name(const char *name, const struct target *target)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (alias_applies(&aliases[i], target) && !strcmp(aliases[i].name, name))
            return aliases[i].op;
    /* gfx8 dropped this twin, but LLVM went on writing its name. */
    if (target->gfx >= GFX8 && !strcmp(name, "v_mul_lo_i32"))
        return OP_v_mul_lo_u32;
    for (enum opcode op = 0; op < OP_COUNT; op++)
        if (opcode_table[op].name[0] == name[0] && !strcmp(opcode_table[op].name, name))
            return op;
    return OP_COUNT;
}

/* Every generation numbers its compares so that the low bits are the set. */
uint32_t opcode_relations(enum opcode op)
{
    const struct opcode_info *info = opcode_info(op);
    int32_t code = info->codes[ISA_GFX6] >= 0 ? info->codes[ISA_GFX6] : info->codes[ISA_GFX8];
    uint32_t ordered = RELATION_LESS | RELATION_EQUAL | RELATION_GREATER;
    return (uint32_t)code & (type_is_float(info->src[0]) ? ordered | RELATION_UNORDERED : ordered);
}
