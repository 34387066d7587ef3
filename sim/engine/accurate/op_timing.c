/* Each instruction's unit and issue cost, after CLRX's GcnTimings. */
#include "sim/engine/accurate/op_timing.h"

#include "isa/fields.h"
#include "isa/hazard.h"
#include "sim/cache/cache.h"
#include "sim/engine/accurate/accurate.h"
#include "sim/engine/accurate/banks.h"

enum {
    SLEEP_CYCLES = 64,
    STRETCH_BYTES = 512, /* a stretch lies in an aligned block of code */
    VALU_TO_SALU_CYCLES = 16,
    /* A wave takes this long to send an instruction's addresses, or those and its data. */
    LOAD_SEND_CYCLES = 8,
    STORE_SEND_CYCLES = 16,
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
        step->run.conditions_set |= CONDITION_SCC;
    if (inst_writes(inst, VCC_OPERAND))
        step->run.conditions_set |= CONDITION_VCC;
    if (inst_writes_exec(inst))
        step->run.conditions_set |= CONDITION_EXEC;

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

/* Waves that do not race in LDS cannot tell in which order their plain accesses happen. Exports
 * gather in the wave, and its group hears that it has stopped only when that is replayed. */
static bool is_private(const struct step *step)
{
    if (step->action == ACTION_LDS)
        return !step->is_late && !opcode_has(step->op->inst.opcode, OPCODE_ATOMIC);
    if (step->action == ACTION_INTERNAL)
        return step->op->inst.opcode == OP_s_endpgm || step->op->inst.opcode == OP_s_barrier;
    return (step->action <= ACTION_PAUSE || step->action == ACTION_EXPORT) && !step->opens_window;
}

/* Looks no further than a burst is likely to go, or than the host would prefetch. */
static void find_first_needs(struct step *step)
{
    enum { MOST_OPS = 32, MOST_VGPRS = 10 };
    struct register_set named = {0};
    const uint64_t *vgprs = &named.words[FIRST_VGPR_WORD];
    bool has_loaded = false;

    for (const struct op *op = step->op;
         op < step->op + MOST_OPS && action_of(op) != ACTION_INTERNAL &&
         count_bits(*vgprs) < MOST_VGPRS && !(has_loaded && op->inst.opcode == OP_s_waitcnt);
         op++) {
        for (size_t i = 0; i < COUNT_OF(op->inst.src); i++)
            set_registers(&named, op->inst.src[i], true);
        set_registers(&named, op->inst.dst, true);
        if (!has_loaded)
            step->first_recent = op->recent;
        has_loaded |=
            action_of(op) == ACTION_SCALAR_MEMORY || action_of(op) == ACTION_VECTOR_MEMORY;
    }
    step->first_vgprs = *vgprs;
}

static struct run run_of(const struct step *step, uint16_t busy)
{
    static const uint8_t units[] = {
        [ACTION_VALU] = UNIT_VALU,
        [ACTION_SALU] = UNIT_SCALAR,
        [ACTION_LDS] = UNIT_LDS,
        [ACTION_GDS] = UNIT_LDS,
        [ACTION_SCALAR_MEMORY] = UNIT_SCALAR,
        [ACTION_VECTOR_MEMORY] = UNIT_VMEM,
        [ACTION_EXPORT] = UNIT_EXPORT,
    };
    struct run run = {.busy = step->action < ACTION_LDS ? busy : ISSUE_CYCLES,
                      .cycles = step->cycles,
                      .unit = units[step->action],
                      .length = 1,
                      .is_plain = !step->is_late && !step->opens_window,
                      .is_private = is_private(step)};

    if (step->action == ACTION_VALU && delays_salu(&step->op->inst))
        run.salu_delay = step->cycles + VALU_TO_SALU_CYCLES;
    return run;
}

/* Lanes that are idle or out of range still take their turn. */
static struct vector_timing vector_timing_of(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    return (struct vector_timing){
        .least_cycles = info->bytes > 4 || info->format == FORMAT_MIMG ? QUAD_CYCLES : ISSUE_CYCLES,
        .send_cycles = info->flags & OPCODE_STORE ? STORE_SEND_CYCLES : LOAD_SEND_CYCLES,
        .is_image = info->format == FORMAT_MIMG,
        .is_sample = info->cost == COST_SAMPLE,
        .is_flat = info->format == FORMAT_FLAT,
        .is_counted = !inst_is_invalidate(inst),
    };
}

/* As a run of its own. */
static void prepare(struct step *step, const struct code *code)
{
    const struct op *op = step->op;
    const enum format format = opcode_info(op->inst.opcode)->format;
    const uint16_t busy = (uint16_t)(ISSUE_CYCLES * turns_of(&code->target, &op->inst));

    step->cycles = busy;
    find_first_needs(step);
    step->summary = check_summarise(code, op);
    step->opens_window = step->summary.hazard_reach == CFG_REACHABLE &&
                         (format_is_valu(format) || format_is_salu(format));
    step->is_late = step->summary.result_at_risk && code->rules & RULE_ALLOCATED;
    if (target_has(&code->target, QUIRK_FETCH_BLOCKS))
        add_block_penalties(step);
    add_waits(step, code->target.gfx);
    step->vector = vector_timing_of(&op->inst);
    step->run = run_of(step, busy);
    add_conditions(step);
}

static void join(struct run *run, const struct run *rest)
{
    if (rest->salu_delay)
        run->salu_delay = run->cycles + rest->salu_delay;
    run->busy += rest->busy;
    run->cycles += rest->cycles;
    run->length += rest->length;
    run->conditions_set = rest->conditions_set;
    run->is_plain &= rest->is_plain;
    run->is_private &= rest->is_private;
}

/* Whether more can follow it in a stretch. */
static bool is_straight(const struct op *op)
{
    const enum action action = action_of(op);
    return action == ACTION_VALU || action == ACTION_SALU ||
           (action == ACTION_PAUSE && op->inst.opcode != OP_s_sleep);
}

static bool changes_lanes(const struct op *op)
{
    return inst_writes_exec(&op->inst) || opcode_has(op->inst.opcode, OPCODE_WRITES_MODE);
}

/* The checkers take a stretch's vector instructions to have one EXEC and one MODE. */
static void link_to_next(struct step *step, const struct step *next)
{
    const bool keeps_lanes = !changes_lanes(step->op);

    if (step->action <= ACTION_SALU && next->action == step->action &&
        next->fetch_line == step->fetch_line)
        join(&step->run, &next->run);
    if (!step->run.is_private || !next->run.is_private ||
        !(keeps_lanes || (step->action == ACTION_SALU && !next->has_valu)))
        return;
    step->stretch = 1 + next->stretch;
    step->has_valu |= next->has_valu;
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

    *step = (struct step){.fetch_line = fetch_line_of(op),
                          .run = {.length = 1},
                          .action = action_of(op),
                          .fetch_set = line_hash(fetch_line_of(op)) % MOST_CACHE_SETS,
                          .stretch = 1,
                          .op = op,
                          .has_valu = action_of(op) == ACTION_VALU,
                          .costs = &steps->costs[index],
                          .entries = step->entries};
    steps->first = MIN(steps->first, index);
    steps->end = MAX(steps->end, index + 1);
    if (!op->valid)
        return step;
    prepare(step, code);
    if (is_straight(op) && (is_straight(op + 1) || action_of(op + 1) == ACTION_BRANCH) &&
        fetch_line_of(op + 1) / STRETCH_BYTES == step->fetch_line / STRETCH_BYTES)
        link_to_next(step, step_at(op + 1));
    return step;
}

/* Its branch, if it has one, is left to the interpreter, as are a few ops. */
static uint8_t length_to_translate(const struct step *step)
{
    enum { FEWEST_ALU_OPS = 3 };
    uint32_t alu_ops = 0;

    for (uint32_t i = 0; i < step->stretch; i++)
        alu_ops += step[i].action == ACTION_VALU || step[i].action == ACTION_SALU;
    return alu_ops < FEWEST_ALU_OPS
               ? 0
               : step->stretch - (step[step->stretch - 1].action == ACTION_BRANCH);
}

void steps_list_stretches(const struct code *code, uint8_t *lengths)
{
    for (const struct op *op = code->ops; op < code->ops + code->op_count;
         op += step_at(op)->stretch)
        lengths[op - code->ops] = length_to_translate(step_at(op));
    for (const struct op *op = code->ops; op < code->ops + code->op_count; op++) {
        if (op->branch_target)
            lengths[op->branch_target - code->ops] =
                length_to_translate(step_at(op->branch_target));
    }
}

bool steps_show_old_values(const struct code *code)
{
    bool any = false;

    for (const struct op *op = code->ops; op < code->ops + code->op_count; op++)
        any |= step_at(op)->is_late || step_at(op)->opens_window;
    return any;
}
