/* Packing and unpacking of constants, wait counts and mode bits. */
#include "isa/fields.h"

#include "util/array.h"

enum { INLINE_MAX_INTEGER = 64, INLINE_MIN_INTEGER = -16 };

/* From INLINE_HALF: 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1/(2 pi). */
static const struct {
    uint16_t f16;
    uint32_t f32;
    uint64_t f64;
} inline_floats[] = {
    {0x3800, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x40800000, 0x4010000000000000}, {0xc400, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22f983, 0x3fc45f306dc9c882},
};

bool inline_is_number(uint32_t code)
{
    return code - INLINE_ZERO <= INLINE_MAX_INTEGER - INLINE_MIN_INTEGER ||
           code - INLINE_HALF < COUNT_OF(inline_floats);
}

uint64_t inline_value(uint32_t code, enum operand_type type)
{
    bool wide = type_dwords(type) > 1;
    if (!inline_is_number(code))
        return 0;
    if (code < INLINE_HALF) {
        int64_t step = code - INLINE_ZERO;
        int64_t value = step <= INLINE_MAX_INTEGER ? step : INLINE_MAX_INTEGER - step;
        return wide ? (uint64_t)value : (uint32_t)value;
    }
    if (type == TYPE_F16 || type == TYPE_PK_F16)
        return inline_floats[code - INLINE_HALF].f16;
    return wide ? inline_floats[code - INLINE_HALF].f64 : inline_floats[code - INLINE_HALF].f32;
}

bool inline_find(uint64_t bits, enum operand_type type, enum gfx_level gfx, uint32_t *code)
{
    uint32_t width = type_is_16bit(type) ? 16 : type_dwords(type) > 1 ? 64 : 32;
    int64_t integer = sign_extend(bits, width);
    if (integer >= INLINE_MIN_INTEGER && integer <= INLINE_MAX_INTEGER) {
        *code = INLINE_ZERO + (uint32_t)(integer >= 0 ? integer : INLINE_MAX_INTEGER - integer);
        return true;
    }
    if (type_is_16bit(type) && type != TYPE_F16)
        return false;
    uint32_t floats = COUNT_OF(inline_floats) - (gfx < GFX8);
    for (uint32_t i = 0; i < floats; i++) {
        if (inline_value(INLINE_HALF + i, type) == (bits & low_mask(width))) {
            *code = INLINE_HALF + i;
            return true;
        }
    }
    return false;
}

uint64_t literal_value(uint32_t literal, enum operand_type type)
{
    if (type == TYPE_F64)
        return (uint64_t)literal << 32;
    return type == TYPE_I64 ? (uint64_t)sign_extend(literal, 32) : literal;
}

struct operand constant_operand(uint64_t bits, enum operand_type type, enum gfx_level gfx)
{
    struct operand operand = {.kind = OPERAND_INLINE, .dwords = (uint8_t)type_dwords(type)};
    if (inline_find(bits, type, gfx, &operand.value))
        return operand;
    operand.kind = OPERAND_LITERAL;
    operand.value = (uint32_t)(type == TYPE_F64 ? bits >> 32 : bits);
    if (type_is_16bit(type))
        operand.value &= UINT16_MAX;
    if (operand.dwords > 1 && literal_value(operand.value, type) != bits)
        return (struct operand){0};
    return operand;
}

static bool scalar_offset_fits(enum opcode op, int64_t offset, enum gfx_level gfx)
{
    if (gfx < GFX8)
        return offset >= 0 && offset % 4 == 0 && offset / 4 <= (gfx == GFX6 ? 255 : UINT32_MAX);
    bool is_signed = gfx == GFX9 && !(opcode_info(op)->access & ACCESS_BUFFER);
    return offset < 1 << 20 && offset >= (is_signed ? -(1 << 20) : 0);
}

bool offset_fits(enum opcode op, int64_t offset, enum gfx_level gfx)
{
    const struct opcode_info *info = opcode_info(op);
    switch (info->format) {
    case FORMAT_SMEM:
        return scalar_offset_fits(op, offset, gfx);
    case FORMAT_DS:
        return offset >= 0 && offset <= (info->access & ACCESS_PAIR ? UINT8_MAX : UINT16_MAX);
    case FORMAT_MUBUF:
    case FORMAT_MTBUF:
        return offset >= 0 && offset <= MAX_BUFFER_OFFSET;
    case FORMAT_FLAT:
        return offset >= 0 && offset < (gfx == GFX9 ? 4096 : 1);
    case FORMAT_GLOBAL:
    case FORMAT_SCRATCH:
        return offset >= -4096 && offset < 4096;
    default:
        return offset == 0;
    }
}

struct waitcnt waitcnt_limits(enum gfx_level gfx)
{
    return (struct waitcnt){.vm = gfx == GFX9 ? 63 : 15, .exp = 7, .lgkm = 15};
}

struct waitcnt waitcnt_unpack(int32_t simm, enum gfx_level gfx)
{
    uint32_t bits = (uint32_t)simm;
    uint32_t vm_high = gfx == GFX9 ? get_bits(bits, 15, 14) : 0;
    return (struct waitcnt){.vm = vm_high << 4 | get_bits(bits, 3, 0),
                            .exp = get_bits(bits, 6, 4),
                            .lgkm = get_bits(bits, 11, 8)};
}

int32_t waitcnt_pack(struct waitcnt counts, enum gfx_level gfx)
{
    struct waitcnt limits = waitcnt_limits(gfx);
    uint32_t vm = MIN(counts.vm, limits.vm);
    return (int16_t)(put_bits(vm, 3, 0) | put_bits(MIN(counts.exp, limits.exp), 6, 4) |
                     put_bits(MIN(counts.lgkm, limits.lgkm), 11, 8) | put_bits(vm >> 4, 15, 14));
}

struct hwreg hwreg_unpack(int32_t simm)
{
    uint32_t bits = (uint32_t)simm;
    return (struct hwreg){.id = get_bits(bits, 5, 0),
                          .offset = get_bits(bits, 10, 6),
                          .width = get_bits(bits, 15, 11) + 1};
}

int32_t hwreg_pack(struct hwreg hwreg)
{
    return (int16_t)(put_bits(hwreg.id, 5, 0) | put_bits(hwreg.offset, 10, 6) |
                     put_bits(hwreg.width - 1, 15, 11));
}

bool dpp_control_exists(uint32_t control)
{
    if (control < DPP_ROW_SHL)
        return true;
    if (control < DPP_WAVE_SHL)
        return control % 16 != 0;
    return control < DPP_ROW_MIRROR ? control % 4 == 0 : control <= DPP_ROW_BCAST31;
}

uint32_t mode_from_rsrc1(uint32_t rsrc1)
{
    return field_get(rsrc1, RSRC1_FLOAT_MODE) | (rsrc1 & RSRC1_DX10_CLAMP ? MODE_DX10_CLAMP : 0) |
           (rsrc1 & RSRC1_IEEE ? MODE_IEEE : 0) | (rsrc1 & RSRC1_FP16_OVFL ? MODE_FP16_OVFL : 0);
}

uint32_t rsrc1_pack(uint32_t vgprs, uint32_t sgprs, uint32_t mode)
{
    return field_put((MAX(vgprs, 1) - 1) / 4, RSRC1_VGPRS) |
           field_put((MAX(sgprs, 1) - 1) / 8, RSRC1_SGPRS) | field_put(mode, RSRC1_FLOAT_MODE) |
           (mode & MODE_DX10_CLAMP ? RSRC1_DX10_CLAMP : 0) | (mode & MODE_IEEE ? RSRC1_IEEE : 0) |
           (mode & MODE_FP16_OVFL ? RSRC1_FP16_OVFL : 0);
}
