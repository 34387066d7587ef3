/* Superword-level parallelism for halves, on chips with packed instructions. Where two halves are
 * joined in a dword and come from the same arithmetic on halves of the same registers, one packed
 * instruction does each pair of steps. Needs SSA form, and runs after combine has made the join one
 * v_lshl_or_b32. Removes what becomes dead. */
#include "compiler/gcn/encoding.h"

enum { MAX_DEPTH = 8 };

static const struct packing {
    enum opcode single, packed;
    bool negates; /* its second source */
} packings[] = {
    {OP_v_add_f16, OP_v_pk_add_f16}, {OP_v_sub_f16, OP_v_pk_add_f16, true},
    {OP_v_mul_f16, OP_v_pk_mul_f16}, {OP_v_min_f16, OP_v_pk_min_f16},
    {OP_v_max_f16, OP_v_pk_max_f16},
};

/* The operands that 16-bit instructions read for the low and for the high result. */
struct pair {
    struct operand low, high;
};

/* The register that holds the half, with PART_WORD1 if that is its high word. */
static struct operand home_of(const struct mir *mir, struct operand half)
{
    struct operand field = mir_extracted_part(mir, half);
    return field.part >= PART_WORD0 ? field : half;
}

static bool is_in_one_register(const struct mir *mir, struct pair pair)
{
    return is_vgpr(pair.low) && same_operand(home_of(mir, pair.low), home_of(mir, pair.high));
}

static struct pair sources_of(const struct mir *mir, struct pair pair, uint32_t index)
{
    return (struct pair){mir_def(mir, pair.low)->hw.src[index],
                         mir_def(mir, pair.high)->hw.src[index]};
}

static const struct mir_inst *plain_producer(const struct mir *mir, struct operand half,
                                             const struct mir_block *block)
{
    const struct mir_inst *def = mir_def(mir, half);
    bool is_plain = def && def->block == block && def->hw.form == FORM_NATIVE &&
                    !def->hw.valu.clamp && !def->hw.valu.omod && mir_used_once(mir, half) &&
                    mir_sources_are_stable(mir, &def->hw);
    return is_plain ? def : NULL;
}

static const struct packing *packing_for(const struct mir *mir, struct pair pair,
                                         const struct mir_block *block)
{
    const struct mir_inst *low = plain_producer(mir, pair.low, block);
    const struct mir_inst *high = plain_producer(mir, pair.high, block);
    for (uint32_t i = 0; low && high && i < COUNT_OF(packings); i++)
        if (low->hw.opcode == packings[i].single && high->hw.opcode == packings[i].single)
            return &packings[i];
    return NULL;
}

/* Whether packed instructions can compute the pair from whole registers. They have no `abs`. */
static bool can_pack(const struct mir *mir, struct pair pair, const struct mir_block *block,
                     uint32_t depth)
{
    if (!depth || !packing_for(mir, pair, block))
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        struct pair src = sources_of(mir, pair, i);
        if (src.low.abs || src.high.abs ||
            !(is_in_one_register(mir, src) || can_pack(mir, src, block, depth - 1)))
            return false;
    }
    return true;
}

static struct inst pack(struct mir_builder *b, struct pair pair)
{
    const struct packing *packing = packing_for(b->mir, pair, b->block);
    struct inst hw = {.opcode = packing->packed};
    for (uint32_t i = 0; i < 2; i++) {
        struct pair src = sources_of(b->mir, pair, i);
        if (is_in_one_register(b->mir, src)) {
            hw.src[i] = vgpr_operand(home_of(b->mir, src.low).value, 1);
            hw.valu.op_sel |= (home_of(b->mir, src.low).part == PART_WORD1) << i;
            hw.valu.op_sel_hi |= (home_of(b->mir, src.high).part == PART_WORD1) << i;
        } else {
            struct inst inner = pack(b, src);
            hw.src[i] = inner.dst = mir_new_register(b->mir, BANK_VGPR, 1);
            hw.valu.op_sel_hi |= 1 << i;
            mir_emit(b, inner);
        }
        bool negates = i == 1 && packing->negates;
        hw.src[i].neg = src.low.neg != negates;
        hw.valu.neg_hi |= (src.high.neg != negates) << i;
    }
    return hw;
}

static bool pack_join(const struct compilation *compilation, struct mir_inst *join)
{
    struct mir_builder b = mir_before(mir_of(compilation), join);
    struct pair pair = {join->hw.src[2], join->hw.src[0]};
    if (join->hw.opcode != OP_v_lshl_or_b32 || !is_u32(join->hw.src[1], 16) ||
        !can_pack(b.mir, pair, join->block, MAX_DEPTH))
        return false;
    struct operand result = join->hw.dst;
    join->hw = pack(&b, pair);
    join->hw.dst = result;
    return true;
}

bool gcn_pack_halves(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    if (!opcode_exists(OP_v_pk_add_f16, mir->target))
        return false;
    mir_count_uses(mir);
    bool progress = mir_rewrite(compilation, pack_join);
    if (progress)
        mir_remove_dead_code(mir);
    return progress;
}
