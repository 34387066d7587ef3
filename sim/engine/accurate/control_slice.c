#include "sim/engine/accurate/control_slice.h"

static bool writes_any(const struct inst *inst, const struct register_set *live)
{
    const struct register_list writes = inst_written_registers(inst);
    struct register_set written = {0};
    uint64_t common = 0;

    foreach_register (item, &writes)
        set_registers(&written, *item, true);
    for (uint32_t i = 0; i < REGISTER_SET_WORDS; i++)
        common |= written.words[i] & live->words[i];
    return common;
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
        set_number(live, SGPR_SCC, false);
}

static void add_sources(struct register_set *live, const struct op *op, bool only_address)
{
    struct inst inst = op->inst;

    if (only_address)
        inst.src[opcode_info(inst.opcode)->format == FORMAT_SMEM ? 2 : 1] = (struct operand){0};
    const struct effects effects = inst_effects(&op->code->target, &inst);
    foreach_register (item, &effects.reads)
        set_registers(live, *item, true);
}

void control_slice_find(struct control_slice *slice, const struct traced_op trace[TRACE_OPS])
{
    uint64_t lanes = 0;
    bool indexes = false;

    memset(slice, 0, sizeof *slice);
    for (uint32_t i = 0; i < TRACE_OPS; i++) {
        lanes |= trace[i].exec;
        indexes |= opcode_has(trace[i].op->inst.opcode, OPCODE_INDEXED | OPCODE_WRITES_M0);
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
            add_sources(&slice->live, op, !decides);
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
            (i == SGPR_SCC ? a->scc != b->scc : a->sgpr[i] != b->sgpr[i]))
            return false;
    }
    for (uint32_t i = 0; i < vgprs; i++) {
        if (has_number(&slice->live, FIRST_VGPR_NUMBER + i) &&
            memcmp(a->vgpr[i], b->vgpr[i], VGPR_BYTES) != 0)
            return false;
    }
    return a->op == b->op && a->mode == b->mode;
}
