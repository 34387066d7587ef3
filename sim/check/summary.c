/* Summarises an instruction for the checkers. */
#include "sim/check/shadow.h"

static void add_registers(struct check_summary *summary, struct register_set *set,
                          const struct register_list *list)
{
    foreach_register (item, list) {
        const bool is_virtual = end_number(*item) != first_number(*item) + item->dwords;
        set_registers(set, *item, true);
        if (is_virtual || (item->dwords > 1 && operands_overlap(*item, SCC_OPERAND)))
            summary->checkers |= CHECKER_VALUES;
    }
}

/* Whether it reaches lanes beyond EXEC, or changes EXEC under the vector instructions that follow.
 */
static bool escapes_exec(const struct inst *inst)
{
    return format_is_valu(opcode_info(inst->opcode)->format) &&
           (opcode_has(inst->opcode, OPCODE_SCALAR_DST | OPCODE_IGNORES_EXEC) ||
            inst_writes_exec(inst));
}

static void summarise_values(struct check_summary *summary, const struct inst *inst,
                             const struct target *target)
{
    const struct effects effects = inst_effects(target, inst);

    add_registers(summary, &summary->reads, &effects.reads);
    /* A VGPR that is written in part counts as defined. */
    if (format_is_salu(opcode_info(inst->opcode)->format))
        add_registers(summary, &summary->reads, &effects.may_read);
    add_registers(summary, &summary->writes, &effects.writes);
    if (effects.is_indexed || escapes_exec(inst))
        summary->checkers |= CHECKER_VALUES;
}

static bool concerns_vccz(const struct target *target, const struct inst *inst)
{
    return target_has(target, QUIRK_SMEM_CORRUPTS_VCCZ) &&
           (opcode_has(inst->opcode, OPCODE_READS_VCC) || inst_writes(inst, VCC_OPERAND) ||
            opcode_info(inst->opcode)->format == FORMAT_SMEM);
}

static void summarise_counts(struct check_summary *summary, const struct op *op)
{
    const enum gfx_level gfx = op->code->target.gfx;

    summary->has_wait = op->inst.opcode == OP_s_waitcnt;
    const struct waitcnt counts =
        summary->has_wait ? waitcnt_unpack(op->inst.simm, gfx) : waitcnt_limits(gfx);
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        summary->counts[kind] = summary->least_counts[kind] = (uint8_t)count_for(counts, kind);
}

static void summarise_waits(struct check_summary *summary, const struct code *code,
                            const struct op *op)
{
    const struct inst *inst = &op->inst;

    summarise_counts(summary, op);
    summary->queue = queue_of(inst);
    summary->late_read_queue = late_read_queue_of(&code->target, inst);
    if (code->rules & RULE_WAITS) {
        summary->result_at_risk = result_is_at_risk(&code->target, op);
        summary->sources_at_risk = sources_are_at_risk(&code->target, op);
        summary->concerns_vccz = concerns_vccz(&code->target, inst);
    }
    summary->may_be_overtaken = may_be_overtaken(op);
    if (summary->result_at_risk || summary->sources_at_risk || summary->concerns_vccz ||
        summary->late_read_queue == QUEUE_STORE_DATA)
        summary->checkers |= CHECKER_WAITS;
    else if (summary->queue != QUEUE_NONE)
        summary->checkers |= CHECKER_QUEUES;
}

struct check_summary check_summarise(const struct code *code, const struct op *op)
{
    struct check_summary summary = {.length = 1, .rule = rule_at_risk(op)};

    summarise_registers(&summary, op);
    summarise_values(&summary, &op->inst, &code->target);
    summarise_waits(&summary, code, op);
    summary.looks_at_values =
        !format_is_valu(opcode_info(op->inst.opcode)->format) || valu_looks_at_values(&op->inst);
    if (code->rules & RULE_WAIT_STATES)
        summary.hazard_reach = hazard_reach_of(&code->target, op);
    if (summary.hazard_reach != CFG_UNREACHABLE)
        summary.checkers |= CHECKER_WAIT_STATES;
    if (opcode_has(op->inst.opcode, OPCODE_ATOMIC))
        summary.checkers |= CHECKER_ALIGNMENT;
    if (op->inst.opcode == OP_s_endpgm)
        summary.checkers |= CHECKER_END;
    if (summary.rule)
        summary.checkers |= CHECKER_RULE;
    return summary;
}

void check_summary_join(struct check_summary *summary, const struct check_summary *rest)
{
    if (summary->checkers || rest->checkers)
        return;
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        summary->reads.words[word] |= rest->reads.words[word] & ~summary->writes.words[word];
        summary->writes.words[word] |= rest->writes.words[word];
    }
    summary->vgpr_end = MAX(summary->vgpr_end, rest->vgpr_end);
    summary->sgpr_end = MAX(summary->sgpr_end, rest->sgpr_end);
    summary->has_wait |= rest->has_wait;
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        summary->least_counts[kind] = MIN(summary->least_counts[kind], rest->least_counts[kind]);
    summary->length += rest->length;
}

void check_summary_cut(struct check_summary *summary, const struct op *op,
                       const struct register_set *registers)
{
    const uint32_t length = summary->length;

    summary->reads = summary->writes = (struct register_set){0};
    summarise_counts(summary, op);
    for (summary->length = 0; summary->length < length; op++) {
        struct check_summary own = {.length = 1};
        summarise_values(&own, &op->inst, &op->code->target);
        summarise_counts(&own, op);
        const bool meets = !registers || sets_meet(&own.reads, registers);
        if (!meets || !summary->length)
            check_summary_join(summary, &own);
        if (meets)
            break;
    }
}
