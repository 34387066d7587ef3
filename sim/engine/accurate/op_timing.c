/* Each instruction's unit and issue cost, after CLRX's GcnTimings. */
#include "sim/engine/accurate/op_timing.h"

#include "isa/fields.h"
#include "isa/hazard.h"
#include "sim/cache/cache.h"
#include "sim/engine/accurate/accurate.h"

enum {
    SLEEP_CYCLES = 64,
    STRETCH_BYTES = 256, /* a stretch lies in an aligned block of code */
    VALU_TO_SALU_CYCLES = 16,
    /* gfx6 and gfx7 fetch in blocks, and are slow with what lies late in one. */
    FETCH_BLOCK_DWORDS = 8,
    LAST_FREE_DWORD = 2,
    LAST_FREE_BRANCH_DWORD = 3,
    LAST_FREE_TARGET_DWORD = 4,
};

/* In turns of the SIMD, as a fixed number and one that is multiplied by target.f64_rate / 2. */
static const struct {
    enum action action;
    uint8_t turns, f64_turns;
} costs[COST_COUNT] = {
    [COST_INTERNAL] = {ACTION_INTERNAL, 1},  [COST_SALU] = {ACTION_SALU, 1},
    [COST_SALU_2X] = {ACTION_SALU, 2},       [COST_BRANCH] = {ACTION_BRANCH, 1},
    [COST_FULL] = {ACTION_VALU, 1},          [COST_HALF] = {ACTION_VALU, 2},
    [COST_QUARTER] = {ACTION_VALU, 4},       [COST_TRANS] = {ACTION_VALU, 4},
    [COST_FMA32] = {ACTION_VALU, 4},         [COST_MUL32] = {ACTION_VALU, 4},
    [COST_INT64] = {ACTION_VALU, 0, 1},      [COST_CVT64] = {ACTION_VALU, 0, 1},
    [COST_ADD64] = {ACTION_VALU, 0, 1},      [COST_MUL64] = {ACTION_VALU, 0, 2},
    [COST_TRANS64] = {ACTION_VALU, 0, 2},    [COST_INTERP] = {ACTION_VALU, 1},
    [COST_SMEM] = {ACTION_SCALAR_MEMORY, 1}, [COST_LDS] = {ACTION_LDS, 1},
    [COST_VMEM] = {ACTION_VECTOR_MEMORY, 1}, [COST_SAMPLE] = {ACTION_VECTOR_MEMORY, 1},
    [COST_EXPORT] = {ACTION_EXPORT, 1},
};

static enum action action_of(const struct op *op)
{
    if (!op->valid)
        return ACTION_INTERNAL;
    if (op->inst.memory.gds || opcode_info(op->inst.opcode)->access & ACCESS_GDS)
        return ACTION_GDS;
    if (op->inst.opcode == OP_s_nop || op->inst.opcode == OP_s_waitcnt ||
        op->inst.opcode == OP_s_sleep)
        return ACTION_PAUSE;
    return op->inst.opcode == OP_s_icache_inv ? ACTION_SCALAR_MEMORY
                                              : costs[opcode_info(op->inst.opcode)->cost].action;
}

/* A turn moves one register between a SIMD and LDS: the address and data out, or the result in. */
static uint32_t lds_turns(const struct inst *inst)
{
    uint32_t returned = inst->dst.dwords == 3 ? 4 : inst->dst.dwords;
    if (!opcode_has(inst->opcode, OPCODE_STORE | OPCODE_ATOMIC))
        return MAX(returned, 1);
    return 1 + inst->src[1].dwords + inst->src[2].dwords;
}

static uint32_t turns_of(const struct target *target, const struct inst *inst)
{
    enum cost cost = opcode_info(inst->opcode)->cost;

    if (inst->opcode == OP_s_nop)
        return wait_states_supplied(target, inst);
    if (inst->opcode == OP_s_sleep)
        return 1 +
               get_bits((uint32_t)inst->simm, target_has(target, FEATURE_LONG_SLEEP) ? 6 : 2, 0) *
                   SLEEP_CYCLES / ISSUE_CYCLES;
    if (cost == COST_FMA32 && target_has(target, FEATURE_FAST_FMA))
        return 1;
    if (cost == COST_MUL32 && target_has(target, FEATURE_FAST_INT_MUL))
        return 2;
    if (cost == COST_LDS)
        return lds_turns(inst);
    if (cost == COST_SMEM)
        return MAX(inst->dst.dwords / 4, 1);
    return costs[cost].turns + costs[cost].f64_turns * (target->f64_rate / 2);
}

uint32_t inst_issue_cycles(const struct target *target, const struct inst *inst)
{
    return ISSUE_CYCLES * turns_of(target, inst);
}

static uint32_t turns_past(uint32_t dword, uint32_t last_free)
{
    return dword > last_free ? dword - last_free : 0;
}

static void add_block_penalties(struct step *step)
{
    const struct inst *inst = &step->op->inst;
    uint32_t dword = step->op->address / 4 % FETCH_BLOCK_DWORDS;

    if (inst->size > 4 && dword > LAST_FREE_DWORD && step->cycles == ISSUE_CYCLES &&
        (step->action == ACTION_VALU || step->action == ACTION_SALU))
        step->cycles += ISSUE_CYCLES;
    if (step->action == ACTION_BRANCH)
        step->cycles += ISSUE_CYCLES * turns_past(dword, LAST_FREE_BRANCH_DWORD);
    step->landing_penalty = (uint8_t)(ISSUE_CYCLES * turns_past(dword, LAST_FREE_TARGET_DWORD));
}

static void add_conditions(struct step *step)
{
    const struct inst *inst = &step->op->inst;

    if (inst_writes(inst, SCC_OPERAND))
        step->conditions_set |= CONDITION_SCC;
    if (inst_writes(inst, VCC_OPERAND))
        step->conditions_set |= CONDITION_VCC;
    if (inst_writes_exec(inst))
        step->conditions_set |= CONDITION_EXEC;

    if (step->action != ACTION_BRANCH)
        return;
    if (opcode_has(inst->opcode, OPCODE_READS_SCC))
        step->conditions_tested = CONDITION_SCC | CONDITION_VCC | CONDITION_EXEC;
    if (opcode_has(inst->opcode, OPCODE_READS_VCC | OPCODE_READS_EXEC))
        step->conditions_tested = CONDITION_VCC | CONDITION_EXEC;
}

static bool adds_to_counter(const struct step *step, enum counter_kind kind)
{
    if (kind == COUNTER_VM)
        return step->action == ACTION_VECTOR_MEMORY;
    if (kind == COUNTER_EXP)
        return step->action == ACTION_EXPORT;
    return step->action == ACTION_LDS || step->action == ACTION_GDS ||
           step->action == ACTION_SCALAR_MEMORY ||
           opcode_info(step->op->inst.opcode)->format == FORMAT_FLAT;
}

/* A memory instruction waits while its counter is full. */
static void add_waits(struct step *step, enum gfx_level gfx)
{
    for (enum counter_kind kind = 0; kind < COUNTER_KINDS; kind++) {
        step->counts[kind] = step->summary.counts[kind] - adds_to_counter(step, kind);
        step->waits |= (step->counts[kind] < count_for(waitcnt_limits(gfx), kind)) << kind;
    }
}

/* A carry or a lane read takes a while to reach the scalar registers; so does a compare's mask, but
 * that is hidden. */
static bool delays_salu(const struct inst *inst)
{
    bool has_carry = inst->dst.kind == OPERAND_VGPR && inst->sdst.kind == OPERAND_SGPR;
    return has_carry || opcode_has(inst->opcode, OPCODE_SCALAR_DST);
}

static uint64_t fetch_line_of(const struct op *op)
{
    return line_address(op->address + MAX(op->inst.size, 1) - 1);
}

/* Waves that do not race in LDS cannot tell in which order their plain accesses happen. */
static bool is_private(const struct step *step)
{
    if (step->action == ACTION_LDS)
        return !step->is_late && !opcode_has(step->op->inst.opcode, OPCODE_ATOMIC);
    return step->action <= ACTION_PAUSE && !step->opens_window;
}

/* Looks no further than a wave could run ahead, or than the host would prefetch. */
static uint64_t first_vgprs(const struct op *op)
{
    enum { MOST_OPS = 32, MOST_VGPRS = 8 };
    struct register_set named = {0};
    const uint64_t *vgprs = &named.words[FIRST_VGPR_NUMBER / 64];

    for (const struct op *next = op; next < op + MOST_OPS && count_bits(*vgprs) < MOST_VGPRS;
         next++) {
        const enum action action = action_of(next);
        const bool is_alone = action == ACTION_INTERNAL || action >= FIRST_SHARED_ACTION;
        if (is_alone && next != op)
            break;
        for (size_t i = 0; i < COUNT_OF(next->inst.src); i++)
            set_registers(&named, next->inst.src[i], true);
        set_registers(&named, next->inst.dst, true);
        if (is_alone)
            break;
    }
    return *vgprs;
}

/* As a run of its own. */
static void prepare(struct step *step, const struct code *code)
{
    const struct op *op = step->op;
    const enum format format = opcode_info(op->inst.opcode)->format;
    const uint16_t busy = (uint16_t)(ISSUE_CYCLES * turns_of(&code->target, &op->inst));

    step->cycles = busy;
    step->first_vgprs = first_vgprs(op);
    step->summary = check_summarise(code, op);
    step->opens_window = step->summary.hazard_reach == CFG_REACHABLE &&
                         (format_is_valu(format) || format_is_salu(format));
    step->is_late = step->summary.result_at_risk && code->rules & RULE_ALLOCATED;
    if (target_has(&code->target, QUIRK_FETCH_BLOCKS))
        add_block_penalties(step);
    add_conditions(step);
    add_waits(step, code->target.gfx);
    step->run = (struct run){1, busy, step->cycles, .is_private = is_private(step)};
    if (step->action == ACTION_VALU && delays_salu(&op->inst))
        step->run.salu_delay = step->cycles + VALU_TO_SALU_CYCLES;
}

static void join(struct step *step, const struct step *next)
{
    struct run *run = &step->run;
    const struct run *rest = &next->run;

    if (rest->salu_delay)
        run->salu_delay = run->cycles + rest->salu_delay;
    run->length += rest->length;
    run->busy += rest->busy;
    run->cycles += rest->cycles;
    run->is_private &= rest->is_private;
}

static bool is_alu(enum action action)
{
    return action == ACTION_VALU || action == ACTION_SALU;
}

/* The checkers take a stretch to have one EXEC and one MODE, unless it is all scalar. */
static bool starts_stretch(const struct step *step, const struct step *next)
{
    const struct inst *inst = &step->op->inst;

    return step->run.is_private && next->run.is_private && !inst_writes_exec(inst) &&
           !opcode_has(inst->opcode, OPCODE_WRITES_MODE);
}

static void link_to_next(struct step *step, const struct step *next)
{
    if (next->action == step->action && next->fetch_line == step->fetch_line)
        join(step, next);
    const bool stretches = starts_stretch(step, next);

    step->stretch = stretches ? 1 + next->stretch : step->run.length;
    if (step->stretch == 1 + next->stretch)
        check_summary_join(&step->summary, &next->summary);
}

static struct steps *steps_create(struct code *code)
{
    struct steps *steps = arena_new(&code->arena, struct steps);

    *steps = (struct steps){
        /* The last is only left. */
        .items = arena_array(&code->arena, struct step, code->op_count + 1),
        .first = code->op_count,
        .costs = arena_array(&code->arena, struct op_costs, code->op_count),
    };
    return steps;
}

struct step *step_prepare(const struct op *op)
{
    struct code *code = op->code;
    const uint32_t index = (uint32_t)(op - code->ops);

    if (!code->steps)
        code->steps = steps_create(code);
    struct steps *steps = code->steps;
    struct step *step = &steps->items[index];

    *step = (struct step){
        op,           &steps->costs[index],   fetch_line_of(op), step->entries, .run.length = 1,
        .stretch = 1, .action = action_of(op)};
    steps->first = MIN(steps->first, index);
    steps->end = MAX(steps->end, index + 1);
    if (!op->valid)
        return step;
    prepare(step, code);
    if (is_alu(step->action) && is_alu(action_of(op + 1)) &&
        fetch_line_of(op + 1) / STRETCH_BYTES == step->fetch_line / STRETCH_BYTES)
        link_to_next(step, step_at(op + 1));
    return step;
}

void steps_list_stretches(const struct code *code, uint8_t *lengths)
{
    enum { LEAST_LENGTH = 3 };

    for (const struct op *op = code->ops; op < code->ops + code->op_count;
         op += step_at(op)->stretch)
        lengths[op - code->ops] = step_at(op)->stretch;
    for (const struct op *op = code->ops; op < code->ops + code->op_count; op++) {
        if (op->branch_target)
            lengths[op->branch_target - code->ops] = step_at(op->branch_target)->stretch;
    }
    for (uint32_t i = 0; i < code->op_count; i++)
        lengths[i] = lengths[i] >= LEAST_LENGTH ? lengths[i] : 0;
}
