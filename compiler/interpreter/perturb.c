/* Other results that an operation might rightly have had. Which one is taken depends on the seed
 * and the sources alone, so an expression that is computed twice still equals itself. */
#include <math.h>

#include "compiler/interpreter/state.h"
#include "util/random.h"

static struct random random_for(const struct ir_perturbation *perturbation, enum ir_op op,
                                const uint64_t srcs[3])
{
    struct random random = {perturbation->seed};
    for (uint32_t i = 0; i < 3; i++)
        random.state = random_next(&random) ^ srcs[i];
    random.state += op;
    return random;
}

static uint64_t infinity_of(uint32_t bit_size)
{
    return bit_size == 32 ? f32_bits(INFINITY) : ir_float_bits(bit_size, INFINITY);
}

static bool is_finite_and_not_zero(uint32_t bit_size, uint64_t bits)
{
    uint64_t magnitude = bits & low_mask(bit_size - 1);
    return magnitude && magnitude < infinity_of(bit_size);
}

/* Zero, infinity and NaN are not reached. */
static uint64_t move(struct random *random, uint32_t ulps, uint32_t bit_size, uint64_t result)
{
    uint64_t magnitude = result & low_mask(bit_size - 1);
    bool is_ordinary = magnitude > ulps && magnitude < infinity_of(bit_size) - ulps;
    return is_ordinary ? result + random_below(random, 2 * ulps + 1) - ulps : result;
}

/* Half of the seeds choose one sign throughout, as a compiler's rule would. */
static bool choose_sign(const struct ir_perturbation *perturbation, struct random *random)
{
    uint64_t pattern = perturbation->seed % 4;
    return pattern == 1 || pattern == 2 ? pattern == 2 : random_next(random) & 1;
}

/* A NaN's sign and payload are never specified. IR_NSZ also frees the sign of a zero that
 * arithmetic gives, and lets a NaN be a number; so too an infinity, where rounding may change. */
static uint64_t vary_special(const struct ir_perturbation *perturbation, struct random *random,
                             const struct ir_inst *inst, uint64_t result)
{
    static const double numbers[] = {0, 0, 1, -1, 0.5, 1000, -1000, NAN};
    uint64_t infinity = infinity_of(inst->bit_size);
    uint64_t magnitude = result & low_mask(inst->bit_size - 1);
    uint64_t sign = (uint64_t)choose_sign(perturbation, random) << (inst->bit_size - 1);
    bool is_free = inst->flags & IR_NSZ, is_arithmetic = inst->op >= IR_FADD && inst->op <= IR_FSAT;

    if (is_free && (magnitude > infinity || (magnitude == infinity && perturbation->ulps)))
        return ir_float_bits(inst->bit_size, numbers[random_below(random, COUNT_OF(numbers))]);
    if (magnitude > infinity)
        return (result ^ sign) ^ 1;
    return is_free && is_arithmetic && !magnitude ? sign : result;
}

/* A constant that fills its mantissa was rounded itself, and is again when it is folded. */
static bool adds_rounded_constant(const struct ir_inst *inst)
{
    for (uint32_t i = 0; inst->op == IR_FADD && i < inst->src_count; i++) {
        if (ir_is_const(ir_src(inst, i)) && ir_src(inst, i)->bits & low_mask(4))
            return true;
    }
    return false;
}

/* Even a precise quotient may be off. */
static bool may_move(const struct ir_perturbation *perturbation, const struct ir_inst *inst)
{
    return perturbation->ulps && (!(inst->flags & IR_EXACT) || inst->op == IR_FDIV);
}

static bool always_moves(const struct ir_inst *inst)
{
    return ir_has(inst, IR_IS_ROUGH) || adds_rounded_constant(inst);
}

static bool is_division(const struct ir_inst *inst)
{
    return inst->op >= IR_UDIV && inst->op <= IR_IREM;
}

static uint64_t perturb_lane(const struct ir_perturbation *perturbation, const struct ir_inst *inst,
                             const struct ir_operation *operation, const uint64_t srcs[3],
                             uint64_t result)
{
    bool divides = is_division(inst);
    if (divides && srcs[1] != 0)
        return result;
    bool is_ordinary = !divides && is_finite_and_not_zero(inst->bit_size, result);
    if (is_ordinary &&
        !(may_move(perturbation, inst) && (always_moves(inst) || ir_is_rounded(operation, srcs))))
        return result;

    struct random random = random_for(perturbation, inst->op, srcs);
    if (divides)
        return random_next(&random) & low_mask(inst->bit_size);
    return is_ordinary ? move(&random, perturbation->ulps, inst->bit_size, result)
                       : vary_special(perturbation, &random, inst, result);
}

/* Does the finite results but zero of the usual floats all at once. Returns the other lanes. */
static uint64_t move_ordinary(const struct ir_perturbation *perturbation,
                              const struct ir_inst *inst, const uint64_t *const srcs[3],
                              uint64_t lanes, uint64_t *results)
{
    const uint64_t ordinary = lanes & lanes_ordinary(results);
    const bool rounds = inst->op == IR_FADD || inst->op == IR_FSUB || inst->op == IR_FMUL;
    if (may_move(perturbation, inst) && (rounds || always_moves(inst))) {
        struct random random = random_for(perturbation, inst->op, (uint64_t[3]){0});
        lanes_move((uint32_t)random_next(&random), perturbation->ulps, srcs,
                   always_moves(inst) ? ordinary
                                      : ordinary & lanes_rounded(inst->op, srcs, results),
                   results);
    }
    return lanes & ~ordinary;
}

void perturb_alu(const struct ir_perturbation *perturbation, const struct ir_inst *inst,
                 const struct ir_operation *operation, const uint64_t *const srcs[3],
                 uint64_t lanes, uint64_t *results)
{
    if (!is_division(inst) && !ir_has(inst, IR_MAKES_FLOAT))
        return;
    if (!is_division(inst) && inst->bit_size == 32 && inst->op != IR_FFMA && inst->op != IR_F2F &&
        !operation->mode.keep_denormals32)
        lanes = move_ordinary(perturbation, inst, srcs, lanes, results);
    foreach_bit (lane, lanes) {
        const uint64_t values[3] = {srcs[0][lane], srcs[1][lane], srcs[2][lane]};
        results[lane] = perturb_lane(perturbation, inst, operation, values, results[lane]);
    }
}

uint64_t perturb_total(const struct ir_perturbation *perturbation, uint32_t bit_size,
                       uint64_t total)
{
    enum { ULPS = 8 }; /* six levels of partial sums, each of them rounded */
    struct random random = random_for(perturbation, IR_REDUCE, (uint64_t[3]){total});
    return move(&random, ULPS, bit_size, total);
}

uint64_t perturb_undefined(const struct ir_perturbation *perturbation)
{
    /* As floats these are small, large, negative and NaN; as booleans, both values. */
    static const uint8_t fills[] = {0x01, 0x3e, 0x43, 0xc2, 0xff};
    uint64_t fill = perturbation->seed ? fills[perturbation->seed % COUNT_OF(fills)] : 0;
    return fill * (UINT64_MAX / UINT8_MAX);
}
