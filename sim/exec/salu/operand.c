#include "sim/exec/salu/operand.h"

#include "isa/fields.h"
#include "util/array.h"

/* M0 gives the address and the type. What lies outside the group's LDS reads as zero. */
static uint32_t read_lds_direct(const struct wave *wave)
{
    enum { UBYTE, USHORT, DWORD, SBYTE = 4, SSHORT };
    uint32_t m0 = wave->sgpr[SGPR_M0], type = get_bits(m0, 18, 16), value = 0;
    uint32_t bytes = type == UBYTE || type == SBYTE ? 1 : type == USHORT || type == SSHORT ? 2 : 4;
    uint32_t address = get_bits(m0, 15, 0) & ~(bytes - 1);

    if (address + bytes <= wave->group->lds_bytes)
        memcpy(&value, wave->group->lds + address, bytes);
    return type >= SBYTE ? (uint32_t)sign_extend(value, 8 * bytes) : value;
}

/* Read as 32 bits, an aperture gives its high dword, which is what a compiler wants of it. */
static uint64_t constant_value(struct operand operand, enum operand_type type)
{
    if (operand.kind == OPERAND_LITERAL)
        return literal_value(operand.value, type);
    if (operand.value < INLINE_SHARED_BASE || operand.value > INLINE_PRIVATE_LIMIT)
        return inline_value(operand.value, type);

    bool is_limit = operand.value == INLINE_SHARED_LIMIT || operand.value == INLINE_PRIVATE_LIMIT;
    uint64_t base = operand.value <= INLINE_SHARED_LIMIT ? SHARED_APERTURE : PRIVATE_APERTURE;
    return type_is_pair(type) ? base + (is_limit ? UINT32_MAX : 0) : base >> 32;
}

uint64_t alu_read_special(const struct wave *wave, struct operand operand, enum operand_type type)
{
    switch (operand.kind == OPERAND_INLINE ? operand.value : 0) {
    case INLINE_VCCZ:
        return wave_sgpr64(wave, SGPR_VCC) == 0;
    case INLINE_EXECZ:
        return wave_exec(wave) == 0;
    case INLINE_SCC:
        return wave->scc;
    case INLINE_LDS_DIRECT:
        return read_lds_direct(wave);
    default:
        return constant_value(operand, type);
    }
}

bool alu_reads_status(const struct inst *inst)
{
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        if (inst->src[i].kind == OPERAND_INLINE && inst->src[i].value >= INLINE_VCCZ)
            return true;
    return false;
}

static struct alu_word bind_word(struct operand operand, enum operand_type type, uint32_t dword)
{
    const struct sign_modifier sign = sign_modifier_of(operand, type, dword);
    const uint32_t keep = sign.keep, flip = sign.flip;
    uint32_t number = operand.value + dword;

    if (operand.kind == OPERAND_VGPR)
        return (struct alu_word){
            .row = (int32_t)(number * VGPR_BYTES), .row_keep = keep, .flip = flip};
    if (operand.kind == OPERAND_SGPR)
        return (struct alu_word){.sgpr = number, .sgpr_keep = keep, .flip = flip};
    return (struct alu_word){.flip = (constant_value(operand, type) >> 32 * dword & keep) ^ flip};
}

void alu_bind_source(struct alu_operands *alu, uint32_t slot, struct operand operand,
                     enum operand_type type)
{
    alu->low[slot] = bind_word(operand, type, 0);
    alu->high[slot] = type_is_pair(type) ? bind_word(operand, type, 1) : (struct alu_word){0};
}

/* Bits of M0[15:12]. */
enum { INDEX_SRC0 = 1 << 0, INDEX_SRC2 = 1 << 2, INDEX_DST = 1 << 3 };

/* Which operands a relative move indexes; 0 for other instructions. */
static uint32_t relative_operands(enum opcode opcode)
{
    switch (opcode) {
    case OP_s_movrels_b32:
    case OP_s_movrels_b64:
    case OP_v_movrels_b32:
        return INDEX_SRC0;
    case OP_s_movreld_b32:
    case OP_s_movreld_b64:
    case OP_v_movreld_b32:
        return INDEX_DST;
    case OP_v_movrelsd_b32:
        return INDEX_SRC0 | INDEX_DST;
    default:
        return 0;
    }
}

static uint32_t register_limit(const struct wave *wave, enum operand_kind kind)
{
    const struct shader_state *shader = wave->group->shader;
    const struct code *code = wave->group->code;

    if (!(code->rules & RULE_ALLOCATED))
        return kind == OPERAND_SGPR ? code->sgpr_count : code->vgpr_count;
    if (kind == OPERAND_SGPR)
        return addressable_sgprs(code->target.gfx);
    return MIN(shader_allocated_vgprs(shader, code), code->vgpr_count);
}

/* False if that is out of range, and the operand is now register 0. */
static bool add_index(const struct wave *wave, struct operand *operand, enum operand_kind kind,
                      uint64_t index)
{
    if (operand->kind != kind || index == 0)
        return true;
    bool in_range = operand->value + index + operand->dwords <= register_limit(wave, kind);
    operand->value = in_range ? operand->value + (uint32_t)index : 0;
    return in_range;
}

bool alu_apply_index(const struct wave *wave, struct inst *inst)
{
    enum format format = opcode_info(inst->opcode)->format;
    enum operand_kind kind = format_is_salu(format) ? OPERAND_SGPR : OPERAND_VGPR;
    uint32_t index = wave->sgpr[SGPR_M0], indexed = relative_operands(inst->opcode);

    if (!indexed && format_is_valu(format) && wave->mode & MODE_GPR_IDX_EN) {
        indexed = get_bits(index, 15, 12);
        index = get_bits(index, 7, 0);
        if (opcode_has(inst->opcode, OPCODE_READS_DST))
            indexed = indexed & INDEX_DST ? indexed | INDEX_SRC2 : indexed & ~INDEX_SRC2;
    }
    foreach_bit (source, indexed & ~INDEX_DST)
        add_index(wave, &inst->src[source], kind, index);
    return !(indexed & INDEX_DST) || add_index(wave, &inst->dst, kind, index);
}
