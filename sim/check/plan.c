/* Works out each instruction's plan. */
#include "sim/check/shadow.h"

static void add_operand(struct check_plan *plan, struct register_set *set, struct operand operand)
{
    set_registers(set, operand, true);
    if (is_register(operand) && (end_number(operand) != first_number(operand) + operand.dwords ||
                                 operands_overlap(operand, sgpr_operand(SCC_NUMBER, 1))))
        plan->duties |= DUTY_VALUES;
}

/* Whether it reaches lanes beyond EXEC or registers that it does not name, or changes EXEC under
 * the vector instructions that follow. */
static bool is_irregular(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const bool indexes =
        info->flags & (OPCODE_READS_M0 | OPCODE_WRITES_M0) && !(info->flags & OPCODE_INTERP);

    if (format_is_valu(info->format))
        return indexes || info->flags & OPCODE_SCALAR_DST || inst_writes_exec(inst) ||
               inst->opcode == OP_v_writelane_b32 || inst->opcode == OP_v_swap_b32;
    return indexes && format_is_salu(info->format);
}

static void plan_values(struct check_plan *plan, const struct inst *inst, enum gfx_level gfx)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        add_operand(plan, &plan->reads, inst->src[i]);
    if (format_is_salu(info->format) && info->flags & OPCODE_KEEPS_DST)
        add_operand(plan, &plan->reads, inst->dst);
    if (info->flags & OPCODE_READS_VCC)
        add_operand(plan, &plan->reads, sgpr_operand(SGPR_VCC, 2));
    if (info->format == FORMAT_DS && gfx < GFX9)
        add_operand(plan, &plan->reads, sgpr_operand(SGPR_M0, 1));
    add_operand(plan, &plan->writes, inst->dst);
    add_operand(plan, &plan->writes, inst->sdst);
    set_number(&plan->reads, SCC_NUMBER, info->flags & OPCODE_READS_SCC);
    set_number(&plan->writes, SCC_NUMBER, info->flags & OPCODE_WRITES_SCC);
    if (is_irregular(inst))
        plan->duties |= DUTY_VALUES;
}

static bool concerns_vccz(const struct target *target, const struct inst *inst)
{
    return target_has(target, QUIRK_SMEM_CORRUPTS_VCCZ) &&
           (opcode_has(inst->opcode, OPCODE_READS_VCC) || inst_writes_vcc(inst) ||
            opcode_info(inst->opcode)->format == FORMAT_SMEM);
}

static void plan_waits(struct check_plan *plan, const struct code *code, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct waitcnt counts = inst->opcode == OP_s_waitcnt
                                      ? waitcnt_unpack(inst->simm, code->target.gfx)
                                      : waitcnt_limits(code->target.gfx);

    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++)
        plan->counts[kind] = (uint8_t)count_for(counts, kind);
    plan->queue = queue_of(inst);
    plan->late_read_queue = late_read_queue_of(inst, code->target.gfx);
    if (code->rules & RULE_WAITS) {
        plan->result_at_risk = result_is_at_risk(code, op);
        plan->sources_at_risk = sources_are_at_risk(code, op);
        plan->concerns_vccz = concerns_vccz(&code->target, inst);
    }
    if (plan->queue != QUEUE_NONE || inst->opcode == OP_s_waitcnt || plan->concerns_vccz)
        plan->duties |= DUTY_WAITS;
}

struct check_plan check_plan_for(const struct code *code, const struct op *op)
{
    struct check_plan plan = {.vgpr_end = op->vgpr_end, .length = 1};

    plan_values(&plan, &op->inst, code->target.gfx);
    plan_waits(&plan, code, op);
    if (code->rules & RULE_WAIT_STATES)
        plan.hazard_outlook = hazard_outlook_of(code, op);
    if (plan.hazard_outlook != HAZARD_NEVER)
        plan.duties |= DUTY_WAIT_STATES;
    if (opcode_has(op->inst.opcode, OPCODE_ATOMIC))
        plan.duties |= DUTY_ATOMIC;
    if (op->inst.opcode == OP_s_endpgm)
        plan.duties |= DUTY_END;
    return plan;
}

void check_plan_join(struct check_plan *plan, const struct check_plan *rest)
{
    if (plan->duties || rest->duties)
        return;
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        plan->reads.words[word] |= rest->reads.words[word] & ~plan->writes.words[word];
        plan->writes.words[word] |= rest->writes.words[word];
    }
    plan->vgpr_end = MAX(plan->vgpr_end, rest->vgpr_end);
    plan->length += rest->length;
}

void check_plan_split(struct check_plan *plan, const struct op *op, enum gfx_level gfx)
{
    plan->reads = plan->writes = (struct register_set){0};
    plan->length = 1;
    plan_values(plan, &op->inst, gfx);
}
