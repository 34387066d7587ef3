/* Chooses the handler of a vector ALU instruction. */
#include "sim/exec/valu/shape.h"

#include "util/array.h"

static const struct valu_row *find_in(const struct valu_row *rows, enum opcode opcode)
{
    for (const struct valu_row *row = rows; row->opcode != OP_COUNT; row++)
        if (row->opcode == opcode)
            return row;
    return NULL;
}

static const struct valu_row *find_row(enum opcode opcode)
{
    static const struct valu_row *const lists[] = {
        HOST(valu_float_rows), HOST(valu_integer_rows), HOST(valu_convert_rows),
        HOST(valu_wide_rows),  HOST(valu_compare_rows), HOST(valu_division_rows),
    };
    const struct valu_row *row = NULL;
    for (size_t i = 0; !row && i < COUNT_OF(lists); i++)
        row = find_in(lists[i], opcode);
    return row;
}

static uint32_t swap_relations(uint32_t relations)
{
    return (relations & (RELATION_EQUAL | RELATION_UNORDERED)) |
           (relations & RELATION_LESS ? RELATION_GREATER : 0) |
           (relations & RELATION_GREATER ? RELATION_LESS : 0);
}

/* Finds the listed compare that equals this one with its sources swapped, its result inverted, or
 * both. */
static const struct valu_row *find_compare(struct op *op)
{
    const enum operand_type own = opcode_info(op->inst.opcode)->src[0];
    const enum operand_type type = own == TYPE_F16 ? TYPE_F32 : own;
    uint32_t wanted = opcode_relations(op->inst.opcode);
    uint32_t all = RELATION_LESS | RELATION_EQUAL | RELATION_GREATER |
                   (type_is_float(type) ? RELATION_UNORDERED : 0);

    for (const struct valu_row *row = HOST(valu_compare_rows); row->opcode != OP_COUNT; row++) {
        const struct opcode_info *info = opcode_info(row->opcode);
        if (info->src[0] != type || info->src[1] != type)
            continue;
        for (uint32_t way = 0; way < 4; way++) {
            uint32_t relations = opcode_relations(row->opcode);
            op->alu.swapped = way & 1;
            op->alu.inverted = way & 2;
            relations = op->alu.swapped ? swap_relations(relations) : relations;
            if ((op->alu.inverted ? relations ^ all : relations) == wanted)
                return row;
        }
    }
    return NULL;
}

static bool has_output_modifier(const struct inst *inst)
{
    return inst->valu.clamp || inst->valu.omod;
}

/* Most 16-bit instructions borrow the forms of a 32-bit one, of which only the general can adapt.
 */
static bool fits_width(enum operand_type own, uint32_t types, enum type_field field)
{
    return !type_is_16bit(own) || own == type_at(types, field);
}

static bool works_in_place(const struct inst *inst, const struct valu_forms *forms)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    if (inst->form == FORM_DPP && (inst->valu.dpp_control >= DPP_ROW_SHL ||
                                   (inst->valu.row_mask & inst->valu.bank_mask) != 0xf))
        return false;
    if (inst->dst.part != PART_DWORD || inst->valu.op_sel || alu_reads_status(inst) ||
        opcode_has(inst->opcode, OPCODE_WRITES_EXEC | OPCODE_READS_M0) ||
        info->format == FORMAT_VOP3P)
        return false;
    if (has_output_modifier(inst) && info->dst != TYPE_F32)
        return false;
    return fits_width(info->dst, forms->types, FIELD_DST) &&
           fits_width(info->src[0], forms->types, FIELD_SRC0);
}

static op_handler *bind_in_place(struct op *op, const struct valu_forms *forms)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    uint32_t uniform = 0;
    bool modified = false;

    op->alu.dst = op->inst.dst.value * VGPR_BYTES;
    op->alu.modifies = has_output_modifier(&op->inst);
    op->alu.sdst = op->inst.sdst.value;
    for (uint32_t n = 0; n < VALU_SOURCES && info->src[n] != TYPE_NONE; n++) {
        struct operand source = op->inst.src[n];
        uint32_t slot = source_slot(op, n);
        if (source.part != PART_DWORD || valu_dpp_moves(&op->inst, n)) {
            source.kind = OPERAND_VGPR;
            source.value = hidden_vgpr(n);
        }
        alu_bind_source(&op->alu, slot, source, info->src[n]);
        if (source.kind == OPERAND_VGPR)
            modified |= source.abs || source.neg;
        else if (info->src[n] != TYPE_MASK)
            uniform |= 1 << slot;
    }
    return !modified && forms->plain[uniform] ? forms->plain[uniform] : forms->direct;
}

static void bind_vectors(struct op *op, const struct valu_forms *forms)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    bool on_halves = (info->src[0] == TYPE_F16 || info->src[0] == TYPE_PK_F16) &&
                     !opcode_has(op->inst.opcode, OPCODE_MIX);

    op->alu.need = on_halves && forms->need == NEED_F32 ? NEED_F16 : forms->need;
    op->alu.forms = forms;
    op->run = HOST(valu_general);
    if (forms->direct && !op->alu.leans && works_in_place(&op->inst, forms)) {
        op->alu.inner = bind_in_place(op, forms);
        op->run = op->inst.form == FORM_SDWA  ? HOST(valu_select_first)
                  : op->inst.form == FORM_DPP ? HOST(valu_permute_first)
                                              : op->alu.inner;
    }
}

/* Halves are left out: they are rounded from a far more precise result. */
static enum estimated estimated_by(enum opcode opcode)
{
    static const uint8_t functions[OP_COUNT] = {
        [OP_v_rcp_f32] = ESTIMATED_RCP,         [OP_v_rcp_iflag_f32] = ESTIMATED_RCP,
        [OP_v_rcp_clamp_f32] = ESTIMATED_RCP,   [OP_v_rcp_legacy_f32] = ESTIMATED_RCP,
        [OP_v_rcp_f64] = ESTIMATED_RCP,         [OP_v_rcp_clamp_f64] = ESTIMATED_RCP,
        [OP_v_rsq_f32] = ESTIMATED_RSQ,         [OP_v_rsq_clamp_f32] = ESTIMATED_RSQ,
        [OP_v_rsq_legacy_f32] = ESTIMATED_RSQ,  [OP_v_rsq_f64] = ESTIMATED_RSQ,
        [OP_v_rsq_clamp_f64] = ESTIMATED_RSQ,   [OP_v_sqrt_f32] = ESTIMATED_SQRT,
        [OP_v_sqrt_f64] = ESTIMATED_SQRT,       [OP_v_exp_f32] = ESTIMATED_EXP2,
        [OP_v_exp_legacy_f32] = ESTIMATED_EXP2, [OP_v_log_f32] = ESTIMATED_LOG2,
        [OP_v_log_clamp_f32] = ESTIMATED_LOG2,  [OP_v_log_legacy_f32] = ESTIMATED_LOG2,
        [OP_v_sin_f32] = ESTIMATED_SIN,         [OP_v_cos_f32] = ESTIMATED_COS,
    };
    return functions[opcode];
}

bool HOST(valu_bind)(struct op *op, const struct target *target)
{
    enum opcode opcode = op->inst.opcode;
    const struct valu_row *row = find_row(opcode);

    op->alu = (struct alu_operands){.chip = target->chip, .swapped = row && row->swapped};
    if (op->code->approximation != APPROX_NEAREST)
        op->alu.leans = estimated_by(opcode);
    if (!row && opcode_info(opcode)->format == FORMAT_VOPC)
        row = find_compare(op);
    op->alu.on_lane = lane_meaning_of(opcode);
    if (row)
        bind_vectors(op, row->forms);
    else
        op->run = op->alu.on_lane ? HOST(valu_general) : HOST(valu_lane_handler)(opcode);
    return op->run != NULL;
}

const struct op *HOST(valu_detour)(struct wave *wave, const struct op *op)
{
    if (wave->mode & (MODE_VSKIP | MODE_GPR_IDX_EN))
        return HOST(valu_general)(wave, op);
    alu_need(wave, op->alu.need);
    return op->run(wave, op);
}

const struct op *HOST(valu_spread_exec)(struct wave *wave, const struct op *op)
{
    const uint64_t exec = wave->spread_exec = wave_exec(wave);
#pragma GCC unroll 8
    foreach_vector (first)
        row_store(wave->exec_row, first, (vu32)lanes_at(exec, first));
    return op->run(wave, op);
}
