/* Value numbering: an instruction that repeats a visible one is replaced by it. What reads changing
 * state is only the same within an epoch, which ends where that state may change. What
 * both arms of an `if` compute moves in front of it. */
#include "compiler/passes/cost.h"
#include "compiler/passes/rewrite.h"

/* How many instructions of each arm are compared. */
enum { ARM_REACH = 48 };

/* In instructions: a sum with a constant is computed again rather than kept in a register for
 * longer. Long shaders have hundreds of them, as addresses. */
enum { OFFSET_REACH = 1024 };

/* What an instruction may read beside its sources. */
enum state {
    STATE_NONE,
    STATE_LANES, /* which are active, and which are helpers */
    STATE_DEVICE,
    STATE_SHARED,
    STATE_PRIVATE,
    STATE_COUNT,
    STATE_UNREPEATABLE = STATE_COUNT,
};

struct entry {
    struct ir_inst *inst;
    uint32_t hash, epoch;
    uint32_t last_use; /* a position */
    uint32_t next;     /* in its bucket; entries are numbered from 1 */
};

struct numbering {
    struct entry *entries; /* a stack of the visible values */
    uint32_t count, position;
    uint32_t *buckets, bucket_mask;
    uint32_t epochs[STATE_COUNT];
    bool progress;
};

static enum state memory_of(const struct ir_inst *inst)
{
    if (ir_attributes_of(inst) != IR_ATTRIBUTES_MEMORY)
        return STATE_DEVICE;
    enum ir_space space = ir_space_of(inst);
    return space == IR_SPACE_SHARED    ? STATE_SHARED
           : space == IR_SPACE_SCRATCH ? STATE_PRIVATE
                                       : STATE_DEVICE;
}

static enum state state_read_by(const struct ir_inst *inst)
{
    enum ir_attributes attributes = ir_attributes_of(inst);
    if (!inst->bit_size || ir_has(inst, IR_HAS_EFFECT))
        return STATE_UNREPEATABLE;
    if (ir_has(inst, IR_IS_PURE) || inst->op == IR_PHI)
        return STATE_NONE;
    if (attributes != IR_ATTRIBUTES_MEMORY && attributes != IR_ATTRIBUTES_IMAGE)
        return STATE_LANES;
    uint32_t access = attributes == IR_ATTRIBUTES_MEMORY ? inst->memory.access : inst->image.access;
    if (access & (IR_ACCESS_COHERENT | IR_ACCESS_VOLATILE))
        return STATE_UNREPEATABLE;
    return access & IR_ACCESS_READ_ONLY ? STATE_NONE : memory_of(inst);
}

static void end_epochs(struct numbering *numbering, const struct ir_inst *inst)
{
    if (inst->op == IR_BARRIER || inst->op == IR_LOOP) {
        for (enum state state = STATE_LANES; state < STATE_COUNT; state++)
            numbering->epochs[state]++;
    } else if (ir_is_discard(inst)) {
        numbering->epochs[STATE_LANES]++;
    } else if (ir_has(inst, IR_HAS_EFFECT) && inst->op != IR_BREAK) {
        numbering->epochs[memory_of(inst)]++;
    }
}

/* The order of the first two sources does not count. */
static uint32_t hash_of(const struct ir_inst *inst)
{
    uint64_t hash = inst->op;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        uint64_t src = (ir_src(inst, i)->id + UINT64_C(1)) * IR_HASH_FACTOR;
        hash = (i < 2 ? hash : hash * IR_HASH_FACTOR) + (src ^ src >> 32);
    }
    for (uint32_t i = 0; i < IR_ATTRIBUTE_WORDS && !ir_has(inst, IR_IS_ALU); i++)
        hash = hash * IR_HASH_FACTOR + inst->words[i];
    return (uint32_t)(hash * IR_HASH_FACTOR >> 32);
}

static bool is_same(const struct ir_inst *a, const struct ir_inst *b)
{
    if (a->op != b->op || a->bit_size != b->bit_size || a->components != b->components ||
        a->src_count != b->src_count || memcmp(a->words, b->words, sizeof a->words) != 0)
        return false;
    if (a->op == IR_PHI && a->block != b->block)
        return false;
    bool swapped = ir_has(a, IR_COMMUTES) && ir_src(a, 0) != ir_src(b, 0);
    for (uint32_t i = 0; i < a->src_count; i++) {
        if (ir_src(a, i) != ir_src(b, swapped && i < 2 ? !i : i))
            return false;
    }
    return true;
}

/* It may now assume only what both did, and must be exact if either was. */
static void merge_into(struct numbering *numbering, struct ir_inst *known, struct ir_inst *inst)
{
    known->flags = (known->flags & inst->flags) | ((known->flags | inst->flags) & IR_EXACT);
    ir_replace(inst, known);
    numbering->progress = true;
}

static void number(struct numbering *numbering, struct ir_inst *inst, uint32_t epoch)
{
    const bool is_offset = inst->op == IR_IADD && ir_is_const(ir_src(inst, 1));
    uint32_t hash = hash_of(inst) + epoch;
    numbering->position++;
    uint32_t *bucket = &numbering->buckets[hash & numbering->bucket_mask];
    for (uint32_t i = *bucket; i; i = numbering->entries[i].next) {
        struct entry *entry = &numbering->entries[i];
        if (entry->hash != hash || entry->epoch != epoch || !is_same(entry->inst, inst))
            continue;
        if (is_offset && numbering->position - entry->last_use > OFFSET_REACH)
            break;
        entry->last_use = numbering->position;
        merge_into(numbering, entry->inst, inst);
        return;
    }
    numbering->entries[++numbering->count] =
        (struct entry){inst, hash, epoch, numbering->position, *bucket};
    *bucket = numbering->count;
}

static bool can_leave_arm(const struct ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->src_count; i++)
        if (ir_src(inst, i)->block == inst->block)
            return false;
    /* Vectors and pointers are free, and only worth moving for what reads them. */
    return ir_can_speculate(inst) && inst->op != IR_VEC && !ir_is_deref(inst);
}

static struct ir_inst *find_twin(const struct ir_inst *inst, const struct ir_block *arm)
{
    struct ir_inst *other = arm->first;
    for (uint32_t i = 0; other && i < ARM_REACH; i++, other = other->next)
        if (is_same(inst, other))
            return other;
    return NULL;
}

static void hoist_common(struct numbering *numbering, struct ir_inst *branch)
{
    uint32_t seen = 0;
    ir_foreach_inst_safe (inst, branch->arms[0]) {
        if (++seen > ARM_REACH || !branch->arms[1]->first)
            return;
        struct ir_inst *twin = can_leave_arm(inst) ? find_twin(inst, branch->arms[1]) : NULL;
        if (!twin)
            continue;
        merge_into(numbering, inst, twin);
        ir_move(branch->block, branch, inst);
        number(numbering, inst, numbering->epochs[STATE_NONE]);
    }
}

static void number_block(struct numbering *numbering, struct ir_block *block)
{
    uint32_t visible = numbering->count;
    numbering->epochs[STATE_LANES]++;
    ir_foreach_inst_safe (inst, block) {
        end_epochs(numbering, inst);
        if (inst->op == IR_IF)
            hoist_common(numbering, inst);
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            number_block(numbering, ir_child(inst, i));
        enum state state = state_read_by(inst);
        if (state != STATE_UNREPEATABLE)
            number(numbering, inst, numbering->epochs[state]);
    }
    numbering->epochs[STATE_LANES]++;
    for (; numbering->count > visible; numbering->count--) {
        const struct entry *entry = &numbering->entries[numbering->count];
        numbering->buckets[entry->hash & numbering->bucket_mask] = entry->next;
    }
}

bool pass_number_values(struct compilation *compilation)
{
    struct ir_block *body = ir_entry_block(compilation->shader);
    uint32_t size = ir_block_size(body) + 1, buckets = UINT32_C(2) << highest_bit(size);
    struct numbering numbering = {
        .entries = arena_array(compilation->scratch, struct entry, size),
        .buckets = arena_array(compilation->scratch, uint32_t, buckets),
        .bucket_mask = buckets - 1,
    };
    number_block(&numbering, body);
    return numbering.progress;
}
