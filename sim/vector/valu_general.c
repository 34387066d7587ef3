/* Runs any vector ALU instruction. A source goes through GPR indexing, DPP, its selection (SDWA or
 * op_sel), abs and neg, and widening; the result through omod, clamp, narrowing and its selection,
 * and is written under EXEC. */
#include "sim/vector/valu.h"
#include "util/array.h"

enum { NO_SOURCE_LANE = -1, ROW_LANES = 16, BANK_LANES = 4 };

struct execution {
    struct valu_frame frame;
    struct wave *wave;
    const struct op *op;
    const struct opcode_info *info;
    struct inst inst;   /* with indexing applied */
    uint32_t half_mode; /* MODE as it applies to this instruction's halves */
};

static const struct {
    uint8_t shift, width;
} parts[] = {
    [PART_DWORD] = {0, 32}, [PART_BYTE0] = {0, 8},  [PART_BYTE1] = {8, 8},   [PART_BYTE2] = {16, 8},
    [PART_BYTE3] = {24, 8}, [PART_WORD0] = {0, 16}, [PART_WORD1] = {16, 16},
};

INLINE vu32 extract(vu32 value, enum part part, bool sign_extended)
{
    uint32_t unused = 32 - parts[part].width;
    value <<= unused - parts[part].shift;
    return sign_extended ? (vu32)((vi32)value >> unused) : value >> unused;
}

static vu32 insert(vu32 old, vu32 value, enum part part, enum unused_bits unused)
{
    uint32_t shift = parts[part].shift, width = parts[part].width;
    uint32_t mask = (uint32_t)low_mask(width) << shift;

    if (unused == UNUSED_SEXT)
        return (vu32)((vi32)(value << (32 - width)) >> (32 - width)) << shift;
    return (value << shift & mask) | (old & (unused == UNUSED_PRESERVE ? ~mask : 0));
}

static int dpp_source_lane(int control, int lane)
{
    int count = control % ROW_LANES, place = lane % ROW_LANES, row = lane - place;

    if (control < DPP_ROW_SHL)
        return (lane & ~3) + (control >> 2 * (lane & 3) & 3);
    switch (control < DPP_WAVE_SHL ? control - count : control) {
    case DPP_ROW_SHL:
        return place + count < ROW_LANES ? lane + count : NO_SOURCE_LANE;
    case DPP_ROW_SHR:
        return place >= count ? lane - count : NO_SOURCE_LANE;
    case DPP_ROW_ROR:
        return row + (place + ROW_LANES - count) % ROW_LANES;
    case DPP_WAVE_SHL:
        return lane + 1 < WAVE_LANES ? lane + 1 : NO_SOURCE_LANE;
    case DPP_WAVE_ROL:
        return (lane + 1) % WAVE_LANES;
    case DPP_WAVE_SHR:
        return lane > 0 ? lane - 1 : NO_SOURCE_LANE;
    case DPP_WAVE_ROR:
        return (lane + WAVE_LANES - 1) % WAVE_LANES;
    case DPP_ROW_MIRROR:
        return lane ^ (ROW_LANES - 1);
    case DPP_ROW_HALF_MIRROR:
        return lane ^ (ROW_LANES / 2 - 1);
    case DPP_ROW_BCAST15:
        return row > 0 ? row - 1 : NO_SOURCE_LANE;
    case DPP_ROW_BCAST31:
        return lane > 31 ? 31 : NO_SOURCE_LANE;
    default:
        return NO_SOURCE_LANE;
    }
}

static uint64_t dpp_written_lanes(const struct valu_fields *fields)
{
    uint64_t banks = 0, lanes = 0;
    foreach_bit (bank, fields->bank_mask)
        banks |= low_mask(BANK_LANES) << bank * BANK_LANES;
    foreach_bit (row, fields->row_mask)
        lanes |= banks << row * ROW_LANES;
    return lanes;
}

/* A lane whose source is missing or inactive reads 0 with bound_ctrl, and is otherwise disabled. */
static void apply_dpp(struct execution *e, uint32_t *to, const uint32_t *from)
{
    const struct valu_fields *fields = &e->inst.valu;
    uint64_t exec = wave_exec(e->wave), found = 0;

    for (int lane = 0; lane < WAVE_LANES; lane++) {
        int source = dpp_source_lane(fields->dpp_control, lane);
        bool exists = source != NO_SOURCE_LANE && get_bit(exec, (uint32_t)source);
        to[lane] = exists ? from[source] : 0;
        found |= (uint64_t)exists << lane;
    }
    e->frame.lanes &= dpp_written_lanes(fields) & (fields->bound_ctrl ? ALL_LANES : found);
}

static enum operand_type half_of(enum operand_type packed)
{
    return packed == TYPE_PK_F16 ? TYPE_F16 : packed == TYPE_PK_I16 ? TYPE_I16 : TYPE_U16;
}

/* Packed math runs once for each half. */
static bool is_packed_math(const struct opcode_info *info)
{
    return type_is_packed(info->dst) && type_is_packed(info->src[0]);
}

static enum operand_type source_type(const struct execution *e, uint32_t n)
{
    if (e->info->flags & OPCODE_MIX)
        return get_bit(e->inst.valu.op_sel_hi, n) ? TYPE_F16 : TYPE_F32;
    if (e->inst.opcode == OP_v_cvt_pkaccum_u8_f32 && n == 2)
        return TYPE_U32;
    return e->info->src[n];
}

/* Returns the source's bits, which are in `spare` if no register holds them. */
static const uint32_t *fetch(struct execution *e, uint32_t n, uint32_t dword, uint32_t *spare)
{
    struct operand source = e->inst.src[n];

    if (source.kind != OPERAND_VGPR) {
        source.value += source.kind == OPERAND_SGPR ? dword & ~1 : 0;
        uint64_t value = alu_read_scalar(e->wave, source, source_type(e, n));
        row_fill(spare, (uint32_t)(value >> 32 * (dword & 1)));
        return spare;
    }
    const uint32_t *row = e->wave->vgpr[source.value + dword];
    if (!valu_dpp_moves(&e->inst, n))
        return row;
    apply_dpp(e, spare, row);
    return spare;
}

static vu32 widen(vu32 value, enum operand_type type, uint32_t half_mode)
{
    if (type == TYPE_F16)
        return (vu32)vf32_from_half(half_mode & MODE_DENORM_IN_F64 ? value : flush_half(value));
    return type_is_16bit(type) ? extract(value, PART_WORD0, type == TYPE_I16) : value;
}

/* Each half of a packed source has its own selection and neg. */
static vu32 select_packed(const struct inst *inst, uint32_t n, vu32 value, bool high)
{
    bool from_high = get_bit(high ? inst->valu.op_sel_hi : inst->valu.op_sel, n);
    bool neg = high ? get_bit(inst->valu.neg_hi, n) : inst->src[n].neg;
    return extract(value, from_high ? PART_WORD1 : PART_WORD0, false) ^ (neg ? F16_SIGN : 0);
}

static void gather_packed(struct execution *e, uint32_t n, uint32_t slot, bool high)
{
    uint32_t *to = e->frame.src[slot][0];
    const uint32_t *from = fetch(e, n, 0, to);
    bool one_half = is_packed_math(e->info);
    enum operand_type type = one_half ? half_of(e->info->src[n]) : TYPE_B32;

    foreach_vector (first) {
        vu32 both = row_load(from, first), value = select_packed(&e->inst, n, both, high);
        if (!one_half)
            value |= select_packed(&e->inst, n, both, true) << 16;
        row_store(to, first, widen(value, type, e->half_mode));
    }
    e->frame.src_type[slot] = type;
}

static void gather_plain(struct execution *e, uint32_t n, uint32_t slot)
{
    struct operand source = e->inst.src[n];
    enum operand_type type = source_type(e, n);
    bool from_high = type_is_16bit(type) && get_bit(e->inst.valu.op_sel, n);
    enum part part = from_high ? PART_WORD1 : source.part;
    uint32_t dwords = type_dwords(type), half_mode = e->half_mode;

    for (uint32_t dword = 0; dword < dwords; dword++) {
        uint32_t *to = e->frame.src[slot][dword];
        const uint32_t *from = fetch(e, n, dword, to);
        uint32_t sign = dword + 1 < dwords ? 0 : type_is_16bit(type) ? F16_SIGN : F32_SIGN;
        uint32_t keep = source.abs ? ~sign : UINT32_MAX, flip = source.neg ? sign : 0;

        foreach_vector (first) {
            vu32 value = extract(row_load(from, first), part, source.sext);
            row_store(to, first, widen((value & keep) ^ flip, type, half_mode));
        }
    }
    e->frame.src_type[slot] = type;
}

static void gather(struct execution *e, bool high)
{
    for (uint32_t n = 0; n < COUNT_OF(e->inst.src); n++) {
        enum operand_type type = n < VALU_SOURCES ? source_type(e, n) : e->info->src[n];
        uint32_t slot = n < 2 ? n ^ e->op->alu.swapped : n;

        if (type == TYPE_MASK)
            e->frame.mask_in = alu_read_scalar(e->wave, e->inst.src[n], type);
        else if (type_is_packed(type))
            gather_packed(e, n, slot, high);
        else if (type != TYPE_NONE)
            gather_plain(e, n, slot);
    }
}

/* 0 where omod is absent or ignored. */
static float omod_factor(const struct inst *inst, uint32_t mode, uint32_t keeps_denormals)
{
    static const float factors[] = {[OMOD_MUL2] = 2, [OMOD_MUL4] = 4, [OMOD_DIV2] = 0.5f};
    return mode & (MODE_IEEE | keeps_denormals) ? 0 : factors[inst->valu.omod];
}

static vf32 scale_f32(vf32 x, float factor)
{
    x = vf32_mul(x, vf32_splat(factor));
    return vf32_select(x == 0, vf32_splat(0), x);
}

INLINE void modify_row(uint32_t *row, uint64_t lanes, float factor, bool clamp, uint32_t mode)
{
#pragma GCC unroll 8
    foreach_vector (first) {
        vf32 x = (vf32)row_load(row, first);
        x = factor != 0 ? scale_f32(x, factor) : x;
        x = clamp ? clamp_f32(x, mode) : x;
        if (lanes == ALL_LANES)
            row_store(row, first, (vu32)x);
        else
            row_merge(row, first, (vu32)x, lanes);
    }
}

INLINE void modify_f32(struct wave *wave, const struct inst *inst, uint32_t *row, uint64_t lanes)
{
    float factor = omod_factor(inst, wave->mode, MODE_DENORM_OUT_F32);

    if (factor != 0) {
        alu_need(wave, NEED_F32);
        modify_row(row, lanes, factor, false, 0);
    }
    if (inst->valu.clamp && wave->mode & MODE_DX10_CLAMP)
        modify_row(row, lanes, 0, true, MODE_DX10_CLAMP);
    else if (inst->valu.clamp)
        modify_row(row, lanes, 0, true, 0);
}

static void modify_f64(struct execution *e)
{
    const uint32_t one = f64_bits(1) >> 32;
    uint32_t *low = e->frame.dst[0], *high = e->frame.dst[1];
    float factor = omod_factor(&e->inst, e->frame.mode, MODE_DENORM_OUT_F64);

    alu_need(e->wave, NEED_F64);
    foreach_vector (first) {
        struct vu64 bits = {row_load(low, first), row_load(high, first)};
        if (factor != 0) {
            bits = vf64_bits(vf64_mul(vf64_from_bits(bits), vf64_splat(factor)));
            bits.high &= ~(vu32)((bits.high << 1 | bits.low) == 0);
        }
        if (e->inst.valu.clamp) {
            struct vf64 x = vf64_from_bits(bits);
            vu32 clamped = clamp_float_word(bits.high, VF64_COMPARE(x, !=, x), one, e->frame.mode);
            bits = (struct vu64){bits.low & (vu32)((clamped == bits.high) & (clamped != one)),
                                 clamped};
        }
        row_store(low, first, bits.low);
        row_store(high, first, bits.high);
    }
}

static vu32 narrow_f16(const struct execution *e, vf32 x)
{
    float factor =
        omod_factor(&e->inst, mode_for_halves(e->frame.mode, e->frame.gfx), MODE_DENORM_OUT_F64);
    vu32 half = round_to_half(x, e->half_mode);

    if (factor != 0) {
        half = round_to_half(vf32_mul(vf32_from_half(half), vf32_splat(factor)), e->half_mode);
        half &= ~(vu32)(half == F16_SIGN);
    }
    if (e->inst.valu.clamp)
        half = round_to_half(clamp_f32(vf32_from_half(half), e->half_mode), e->half_mode);
    return half;
}

static vu32 narrow(const struct execution *e, vu32 value)
{
    if (e->frame.dst_type == TYPE_F16)
        return narrow_f16(e, (vf32)value);
    if (e->frame.clamp && e->frame.dst_type == TYPE_I16)
        value = (vu32)vi32_clamp((vi32)value, INT16_MIN, INT16_MAX);
    else if (e->frame.clamp)
        value = vu32_min(value, vu32_splat(UINT16_MAX));
    return value & UINT16_MAX;
}

/* Leaves the finished result in frame.dst. */
static void compute(struct execution *e, bool high)
{
    const struct alu_operands *alu = &e->op->alu;
    struct valu_frame *frame = &e->frame;
    bool modified = e->inst.valu.clamp || e->inst.valu.omod;

    gather(e, high);
    if (alu->on_vectors) {
        alu_need(e->wave, alu->need);
        alu->on_vectors(frame);
    } else {
        alu_need(e->wave, lane_need(e->inst.opcode));
        memset(frame->dst, 0, sizeof frame->dst);
        lane_run(alu->on_lane, frame);
    }

    if (type_is_16bit(frame->dst_type)) {
        foreach_vector (first)
            row_store(frame->dst[0], first, narrow(e, row_load(frame->dst[0], first)));
    } else if (modified && frame->dst_type == TYPE_F32) {
        modify_f32(e->wave, &e->inst, frame->dst[0], frame->lanes);
    } else if (modified && frame->dst_type == TYPE_F64) {
        modify_f64(e);
    }
}

static void compute_packed(struct execution *e)
{
    uint32_t *result = e->frame.dst[0], low[WAVE_LANES];

    e->frame.dst_type = half_of(e->info->dst);
    compute(e, false);
    row_copy(low, result, ALL_LANES);
    compute(e, true);
    foreach_vector (first)
        row_store(result, first, row_load(result, first) << 16 | row_load(low, first));
}

static bool is_mad_f16(enum opcode opcode)
{
    return opcode == OP_v_mac_f16 || opcode == OP_v_madak_f16 || opcode == OP_v_madmk_f16 ||
           opcode == OP_v_mad_f16 || opcode == OP_v_mad_legacy_f16;
}

/* Most 16-bit results clear the other half. Those that gfx9 added keep it, and so do its short
 * forms of v_mad_f16 (LLVM, GCNSubtarget::zeroesHigh16BitsOfDest). */
static bool keeps_other_half(const struct execution *e)
{
    bool short_mad = is_mad_f16(e->inst.opcode) && e->info->format == FORMAT_VOP2;
    return e->info->flags & (OPCODE_OP_SEL | OPCODE_MIX) || (short_mad && e->frame.gfx == GFX9);
}

static bool writes_high_half(const struct inst *inst)
{
    return get_bit(inst->valu.op_sel, 3) || inst->opcode == OP_v_mad_mixhi_f16 ||
           inst->opcode == OP_v_fma_mixhi_f16;
}

static void write_registers(struct execution *e)
{
    enum part part = e->inst.dst.part;
    enum unused_bits unused = e->inst.valu.dst_unused;

    if (e->inst.form != FORM_SDWA && type_is_16bit(e->info->dst)) {
        part = writes_high_half(&e->inst) ? PART_WORD1 : PART_WORD0;
        unused = part == PART_WORD1 || keeps_other_half(e) ? UNUSED_PRESERVE : UNUSED_PAD;
    }
    for (uint32_t dword = 0; dword < type_dwords(e->info->dst); dword++) {
        uint32_t *row = e->wave->vgpr[e->inst.dst.value + dword], *result = e->frame.dst[dword];
        if (part != PART_DWORD) {
            foreach_vector (first)
                row_store(result, first,
                          insert(row_load(row, first), row_load(result, first), part, unused));
        }
        row_copy(row, result, e->frame.lanes);
    }
}

static void write_mask(struct execution *e)
{
    uint64_t mask = (e->op->alu.inverted ? ~e->frame.mask_out : e->frame.mask_out) & e->frame.lanes;
    wave_set_sgpr64(e->wave, e->inst.sdst.value, mask);
    if (e->info->flags & OPCODE_WRITES_EXEC)
        wave_set_sgpr64(e->wave, SGPR_EXEC, mask);
}

static uint32_t half_mode_of(const struct op *op, uint32_t mode)
{
    enum opcode opcode = op->inst.opcode;

    mode = mode_for_halves(mode, op->alu.gfx);
    if (is_mad_f16(opcode) || op->alu.need == NEED_F32_FLUSHED)
        return mode & ~(MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64);
    if (opcode == OP_v_cmp_class_f16 || opcode == OP_v_cmpx_class_f16)
        return mode | MODE_DENORM_IN_F64;
    return mode;
}

/* The frame is large, so only what will be read is set. */
static void start(struct execution *e, struct wave *wave, const struct op *op)
{
    struct valu_frame *frame = &e->frame;

    e->wave = wave;
    e->op = op;
    e->info = opcode_info(op->inst.opcode);
    e->half_mode = half_mode_of(op, wave->mode);
    if (op->inst.opcode == OP_v_cvt_pkaccum_u8_f32)
        e->inst.src[2] = e->inst.dst;

    for (uint32_t slot = 0; slot < VALU_SOURCES; slot++)
        frame->src_type[slot] = TYPE_NONE;
    frame->dst_type = e->info->dst;
    frame->lanes = wave_exec(wave);
    frame->mask_in = 0;
    frame->mode = wave->mode;
    if (op->inst.opcode == OP_v_div_fmas_f32 || op->inst.opcode == OP_v_div_fmas_f64)
        frame->mode |= MODE_DENORM_IN_F32 | MODE_DENORM_IN_F64; /* a remainder may be denormal */
    frame->gfx = op->alu.gfx;
    frame->clamp = op->inst.valu.clamp && (frame->gfx >= GFX8 || type_is_float(e->info->dst));
}

const struct op *HOST(valu_general)(struct wave *wave, const struct op *op)
{
    struct execution e;

    e.inst = op->inst;
    if (wave->mode & MODE_VSKIP || !alu_apply_index(wave, &e.inst))
        return op + 1;
    start(&e, wave, op);
    if (is_packed_math(e.info))
        compute_packed(&e);
    else
        compute(&e, false);
    write_registers(&e);
    if (e.info->sdst == TYPE_MASK)
        write_mask(&e);
    return op + 1;
}

const struct op *HOST(valu_modify)(struct wave *wave, const struct op *op)
{
    uint32_t *row = wave->vgpr[op->inst.dst.value];

    if (wave_exec(wave) == ALL_LANES)
        modify_f32(wave, &op->inst, row, ALL_LANES);
    else
        modify_f32(wave, &op->inst, row, wave_exec(wave));
    return op_continue(wave, op);
}

const struct op *HOST(valu_select_first)(struct wave *wave, const struct op *op)
{
    for (uint32_t n = 0; n < HIDDEN_VGPRS; n++) {
        const struct operand source = op->inst.src[n];
        uint32_t *to = wave->vgpr[(int32_t)hidden_vgpr(n)];
        if (source.part == PART_DWORD)
            continue;
        if (source.kind != OPERAND_VGPR)
            return HOST(valu_general)(wave, op);

        const uint32_t *from = wave->vgpr[source.value];
#pragma GCC unroll 8
        foreach_vector (first)
            row_store(to, first, extract(row_load(from, first), source.part, source.sext));
    }
    return op->alu.inner(wave, op);
}

const struct op *HOST(valu_permute_first)(struct wave *wave, const struct op *op)
{
    const uint32_t n = valu_dpp_moves(&op->inst, 1), *from = wave->vgpr[op->inst.src[n].value];
    const uint64_t exec = wave_exec(wave), quad_starts = UINT64_MAX / 0xf;
    const vu32 choice = vu32_splat(op->inst.valu.dpp_control) >> vu32_lane_numbers() % 4 * 2;
    uint32_t *to = wave->vgpr[(int32_t)hidden_vgpr(n)];

    if (exec != (exec & quad_starts) * 0xf) /* a source lane may be inactive */
        return HOST(valu_general)(wave, op);
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(to, first, vu32_permute_quads(row_load(from, first), choice));
    return op->alu.inner(wave, op);
}
