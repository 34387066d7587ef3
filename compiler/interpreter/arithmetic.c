/* The interpreter's ALU, and its operations across lanes. */
#include "compiler/interpreter/state.h"

void interpret_alu(struct wave_state *w, const struct ir_inst *inst)
{
    struct ir_operation operation = {inst->op, inst->bit_size, ir_src(inst, 0)->bit_size,
                                     w->interpreter->shader->float_mode};
    uint64_t *result = interpreter_row(w, inst)->lanes, lanes = interpreter_pure_lanes(w);
    const uint64_t *srcs[3];
    for (uint32_t i = 0; i < 3; i++)
        srcs[i] = interpreter_source(w, inst, i < inst->src_count ? i : 0);
    lanes_evaluate(&operation, srcs, lanes, result);

    const struct ir_perturbation *perturbation = &w->interpreter->environment->perturbation;
    if (perturbation->seed)
        perturb_alu(perturbation, inst, &operation, srcs, lanes, result);
}

static uint64_t contributors(const struct ir_inst *inst, uint32_t lane)
{
    uint32_t cluster = inst->reduction.cluster;
    if (inst->op == IR_REDUCE)
        return low_mask(cluster) << (lane & ~(cluster - 1));
    return low_mask(lane + (inst->op == IR_INCLUSIVE_SCAN));
}

static uint64_t reduce(const struct wave_state *w, const struct ir_inst *inst, uint64_t lanes)
{
    struct ir_operation operation = {inst->reduction.op, inst->bit_size, inst->bit_size,
                                     w->interpreter->shader->float_mode};
    uint64_t total = ir_identity(operation.op, inst->bit_size);
    foreach_bit (lane, lanes)
        total = ir_evaluate(&operation, (uint64_t[3]){total, interpreter_source(w, inst, 0)[lane]});
    /* The order of a float sum is the back end's choice. */
    const struct ir_perturbation *perturbation = &w->interpreter->environment->perturbation;
    if (perturbation->seed && (operation.op == IR_FADD || operation.op == IR_FMUL))
        return perturb_total(perturbation, inst->bit_size, total);
    return total;
}

/* Terminated lanes take no part, unless no other is there to see the result. */
static uint64_t voters(const struct wave_state *w)
{
    uint64_t alive = w->active & ~w->terminated;
    return alive ? alive : w->active;
}

static uint64_t ballot(const struct wave_state *w, const uint64_t *conditions)
{
    uint64_t mask = 0;
    foreach_bit (lane, voters(w))
        mask |= conditions[lane] << lane;
    return mask;
}

static uint64_t lane_result(const struct wave_state *w, const struct ir_inst *inst, uint32_t lane)
{
    const uint64_t *x = interpreter_source(w, inst, 0);
    switch (inst->op) {
    case IR_BALLOT:
        return ballot(w, x);
    case IR_COUNT_BELOW:
        return count_bits(x[lane] & low_mask(lane));
    case IR_READ_FIRST:
        return x[lowest_bit(voters(w))];
    case IR_READ_LANE:
        return x[interpreter_source(w, inst, 1)[lowest_bit(voters(w))] % WAVE_LANES];
    case IR_SHUFFLE:
        return x[interpreter_source(w, inst, 1)[lane] % WAVE_LANES];
    case IR_QUAD_SWIZZLE:
        return x[(lane & ~3u) | (inst->index >> 2 * (lane % 4) & 3)];
    default:
        return reduce(w, inst, voters(w) & contributors(inst, lane));
    }
}

void interpret_across_lanes(struct wave_state *w, const struct ir_inst *inst)
{
    uint64_t *result = interpreter_row(w, inst)->lanes, lanes = interpreter_pure_lanes(w);
    bool is_uniform =
        inst->op == IR_BALLOT || (inst->op == IR_REDUCE && inst->reduction.cluster == WAVE_LANES);
    uint32_t first = lowest_bit(lanes);
    foreach_bit (lane, lanes)
        result[lane] = is_uniform && lane != first ? result[first] : lane_result(w, inst, lane);
}
