#include "sim/engine/accurate/control_slice.h"

static void add_implicit(struct register_set *set, bool scc, bool exec, bool m0)
{
    if (scc)
        set_number(set, SCC_NUMBER, true);
    if (exec)
        set_registers(set, sgpr_operand(SGPR_EXEC, 2), true);
    if (m0)
        set_number(set, SGPR_M0, true);
}

static bool writes_any(const struct inst *inst, const struct register_set *live)
{
    struct register_set written = {0};
    uint64_t common = 0;

    set_registers(&written, inst->dst, true);
    set_registers(&written, inst->sdst, true);
    add_implicit(&written, opcode_has(inst->opcode, OPCODE_WRITES_SCC),
                 opcode_has(inst->opcode, OPCODE_WRITES_EXEC),
                 opcode_has(inst->opcode, OPCODE_WRITES_M0));
    for (uint32_t i = 0; i < REGISTER_SET_WORDS; i++)
        common |= written.words[i] & live->words[i];
    return common;
}

/* s_movrel, v_movrel and GPR indexing reach registers that the operands do not name. */
static bool is_indexed(const struct opcode_info *info)
{
    return info->flags & (OPCODE_READS_M0 | OPCODE_WRITES_M0) && !(info->flags & OPCODE_INTERP) &&
           (format_is_salu(info->format) || format_is_valu(info->format));
}

static void remove_overwritten(struct register_set *live, const struct inst *inst, bool all_lanes)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const bool keeps = info->flags & OPCODE_KEEPS_DST || info->access & ACCESS_D16 ||
                       inst->form == FORM_SDWA || inst->form == FORM_DPP;

    if (!keeps && (all_lanes || inst->dst.kind == OPERAND_SGPR))
        set_registers(live, inst->dst, false);
    set_registers(live, inst->sdst, false);
    if (info->flags & OPCODE_WRITES_SCC)
        set_number(live, SCC_NUMBER, false);
}

static void add_sources(struct register_set *live, const struct inst *inst, bool only_address)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const uint32_t data = info->format == FORMAT_SMEM ? 2 : 1;
    const bool is_scalar = format_is_salu(info->format) || info->format == FORMAT_SMEM;

    for (uint32_t i = 0; i < COUNT_OF(inst->src); i++) {
        if (!only_address || i != data)
            set_registers(live, inst->src[i], true);
    }
    if (info->flags & OPCODE_READS_VCC)
        set_registers(live, sgpr_operand(SGPR_VCC, 2), true);
    add_implicit(live, info->flags & OPCODE_READS_SCC,
                 info->flags & OPCODE_READS_EXEC || !is_scalar,
                 info->flags & OPCODE_READS_M0 || info->format == FORMAT_DS);
}

void control_slice_find(struct control_slice *slice, const struct traced_op trace[TRACE_OPS])
{
    uint64_t lanes = 0;
    bool indexes = false;

    memset(slice, 0, sizeof *slice);
    for (uint32_t i = 0; i < TRACE_OPS; i++) {
        lanes |= trace[i].exec;
        indexes |= is_indexed(opcode_info(trace[i].op->inst.opcode));
    }
    for (uint32_t i = TRACE_OPS; i--;) {
        const struct op *op = trace[i].op;
        const struct inst *inst = &op->inst;
        struct sliced_op *entry = &slice->ops[op->address / 4 % SLICE_TABLE_SIZE];
        const bool decides =
            opcode_has(inst->opcode, OPCODE_ENDS_BLOCK) || writes_any(inst, &slice->live);

        if (decides)
            remove_overwritten(&slice->live, inst, trace[i].exec == lanes);
        if (decides || opcode_has(inst->opcode, OPCODE_STORE | OPCODE_ATOMIC))
            add_sources(&slice->live, inst, !decides);
        if (indexes)
            memset(&slice->live, 0xff, sizeof slice->live);
        *entry = (struct sliced_op){op, decides || entry->decides};
        slice->has_barrier |= inst->opcode == OP_s_barrier;
    }
}

bool control_slice_repeats(const struct control_slice *slice, const struct wave *a,
                           const struct wave *b)
{
    const uint32_t vgprs = MIN(MIN(a->vgpr_count, b->vgpr_count), VGPR_HARDWARE_COUNT);

    for (uint32_t i = 0; i < SGPR_HARDWARE_COUNT; i++) {
        if (has_number(&slice->live, i) &&
            (i == SCC_NUMBER ? a->scc != b->scc : a->sgpr[i] != b->sgpr[i]))
            return false;
    }
    for (uint32_t i = 0; i < vgprs; i++) {
        if (has_number(&slice->live, FIRST_VGPR_NUMBER + i) &&
            memcmp(a->vgpr[i], b->vgpr[i], VGPR_BYTES) != 0)
            return false;
    }
    return a->op == b->op && a->mode == b->mode;
}
