#include "sim/exec/salu/hwreg.h"

#include "isa/fields.h"
#include "sim/exec/salu/operand.h"
#include "util/array.h"

static uint32_t replace_bits(uint32_t word, uint32_t mask, uint64_t bits)
{
    return (word & ~mask) | ((uint32_t)bits & mask);
}

static void set_mode(struct wave *wave, uint32_t mask, uint64_t bits)
{
    wave->mode = replace_bits(wave->mode, mask, bits);
    alu_enter(wave);
}

static const struct op *s_setvskip(struct wave *wave, const struct op *op)
{
    bool skip = get_bit(salu_source(wave, op, 0), salu_source(wave, op, 1) & 31);
    set_mode(wave, MODE_VSKIP, skip ? MODE_VSKIP : 0);
    return op + 1;
}

enum { M0_INDEX = 0xff, M0_INDEX_MODE = 0xf << 12 };

static const struct op *s_set_gpr_idx_idx(struct wave *wave, const struct op *op)
{
    wave->sgpr[SGPR_M0] = replace_bits(wave->sgpr[SGPR_M0], M0_INDEX, salu_source(wave, op, 0));
    return op + 1;
}

static const struct op *s_set_gpr_idx_mode(struct wave *wave, const struct op *op)
{
    uint32_t mode = field_put((uint32_t)op->inst.simm, M0_INDEX_MODE);
    wave->sgpr[SGPR_M0] = replace_bits(wave->sgpr[SGPR_M0], M0_INDEX_MODE, mode);
    return op + 1;
}

static const struct op *s_set_gpr_idx_on(struct wave *wave, const struct op *op)
{
    set_mode(wave, MODE_GPR_IDX_EN, MODE_GPR_IDX_EN);
    s_set_gpr_idx_idx(wave, op);
    return s_set_gpr_idx_mode(wave, op);
}

static const struct op *s_set_gpr_idx_off(struct wave *wave, const struct op *op)
{
    set_mode(wave, MODE_GPR_IDX_EN, 0);
    return op + 1;
}

static uint64_t status_register(const struct wave *wave)
{
    bool in_group = wave->group->wave_count > 1, valid = true;
    return put_bits(wave->scc, 0, 0) | put_bits(wave->priority, 4, 3) |
           put_bits(!wave_exec(wave), 9, 9) | put_bits(!wave_sgpr64(wave, SGPR_VCC), 10, 10) |
           put_bits(in_group, 11, 11) | put_bits(valid, 16, 16);
}

/* Allocations have their true sizes, and all start at 0. */
static uint64_t hardware_register(const struct wave *wave, uint32_t id)
{
    enum { LDS_ALLOC_UNIT = 256 };
    uint32_t rsrc1 = wave->group->shader->rsrc1;

    switch (id) {
    case HWREG_MODE:
        return wave->mode;
    case HWREG_STATUS:
        return status_register(wave);
    case HWREG_TRAPSTS:
        return wave->trap_status;
    case HWREG_HW_ID:
        return wave->hardware_id;
    case HWREG_GPR_ALLOC:
        return put_bits(field_get(rsrc1, RSRC1_VGPRS), 13, 8) |
               put_bits(field_get(rsrc1, RSRC1_SGPRS), 27, 24);
    case HWREG_LDS_ALLOC:
        return put_bits(wave->group->lds_bytes / LDS_ALLOC_UNIT, 20, 12);
    case HWREG_SH_MEM_BASES:
        return put_bits(SHARED_APERTURE >> 48, 31, 16) | put_bits(PRIVATE_APERTURE >> 48, 15, 0);
    default:
        return 0;
    }
}

static const struct op *s_getreg_b32(struct wave *wave, const struct op *op)
{
    struct hwreg field = hwreg_unpack(op->inst.simm);
    uint64_t value = hardware_register(wave, field.id) >> field.offset & low_mask(field.width);
    wave->sgpr[op->inst.dst.value] = (uint32_t)value;
    return op + 1;
}

/* The other registers are read-only. */
static const struct op *s_setreg_b32(struct wave *wave, const struct op *op)
{
    struct hwreg field = hwreg_unpack(op->inst.simm);
    uint32_t mask = (uint32_t)(low_mask(field.width) << field.offset);
    uint64_t bits = salu_source(wave, op, 0) << field.offset;

    if (field.id == HWREG_MODE)
        set_mode(wave, mask, bits);
    else if (field.id == HWREG_TRAPSTS)
        wave->trap_status = replace_bits(wave->trap_status, mask, bits);
    return op + 1;
}

static const struct op *s_movrel(struct wave *wave, const struct op *op)
{
    struct inst inst = op->inst;
    enum operand_type type = opcode_info(inst.opcode)->dst;

    if (alu_apply_index(wave, &inst)) {
        uint64_t value = alu_read_scalar(wave, inst.src[0], type);
        memcpy(&wave->sgpr[inst.dst.value], &value, type_dwords(type) * sizeof(uint32_t));
    }
    return op + 1;
}

static op_handler *const handlers[] = {
    [OP_s_setvskip] = s_setvskip,
    [OP_s_set_gpr_idx_idx] = s_set_gpr_idx_idx,
    [OP_s_set_gpr_idx_mode] = s_set_gpr_idx_mode,
    [OP_s_set_gpr_idx_on] = s_set_gpr_idx_on,
    [OP_s_set_gpr_idx_off] = s_set_gpr_idx_off,
    [OP_s_getreg_b32] = s_getreg_b32,
    [OP_s_setreg_b32] = s_setreg_b32,
    [OP_s_setreg_imm32_b32] = s_setreg_b32,
    [OP_s_movrels_b32] = s_movrel,
    [OP_s_movrels_b64] = s_movrel,
    [OP_s_movreld_b32] = s_movrel,
    [OP_s_movreld_b64] = s_movrel,
};

op_handler *hwreg_handler(enum opcode opcode)
{
    return opcode < COUNT_OF(handlers) ? handlers[opcode] : NULL;
}
