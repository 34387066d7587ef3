/* Joins dword loads and stores of one block that are next to each other in memory: loads where the
 * first was, stores where the last was. merge-narrow does the same for aligned pairs of bytes, and
 * then of words. Both need plain accesses, and keep the control flow. */
#include <stdlib.h>

#include "compiler/ir/range.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/divergence.h"
#include "compiler/passes/drop_channels.h"
#include "compiler/passes/rewrite.h"
#include "isa/opcode.h"

/* How far a load may move up, in instructions: its result takes registers all the way. */
enum { VECTOR_REACH = 64, SCALAR_REACH = 256 };

enum { MAX_WAITING_STORES = 64, MAX_VECTOR_DWORDS = 4 };

/* The offset is root + constant. */
struct access {
    struct ir_inst *inst, *root;
    int64_t constant;
    uint32_t position;
    bool no_wrap;
};

struct accesses {
    struct access *items;
    uint32_t count, capacity;
};

struct merger {
    struct arena *arena;
    struct ir_shader *shader;
    const struct target *target;
    uint32_t bytes; /* of the accesses that are being joined */
    bool progress;
};

static struct access describe(const struct ir_shader *shader, struct ir_inst *inst,
                              uint32_t position)
{
    struct ir_inst *offset = ir_src(inst, 1);
    if (ir_is_const(offset))
        return (struct access){inst, NULL, (int64_t)offset->bits, position, true};
    if (offset->op != IR_IADD || !ir_is_const(ir_src(offset, 1)))
        return (struct access){inst, offset, 0, position, true};
    struct access access = {inst, ir_src(offset, 0), sign_extend(ir_src(offset, 1)->bits, 32),
                            position};
    access.no_wrap =
        access.constant >= 0 &&
        (offset->flags & IR_NO_WRAP || ir_sum_fits(shader, access.root, (uint64_t)access.constant));
    return access;
}

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* Accesses of one family differ only in their constants. */
static int compare_families(const struct access *a, const struct access *b)
{
    int order = compare_numbers(a->inst->memory.space, b->inst->memory.space);
    order = order ? order : compare_numbers(a->inst->memory.access, b->inst->memory.access);
    order = order ? order : compare_numbers(ir_src(a->inst, 0)->id, ir_src(b->inst, 0)->id);
    return order ? order
                 : compare_numbers(a->root ? a->root->id + 1 : 0, b->root ? b->root->id + 1 : 0);
}

static int compare_accesses(const void *left, const void *right)
{
    const struct access *a = left, *b = right;
    int order = compare_families(a, b);
    order = order ? order : compare_numbers(a->constant, b->constant);
    return order ? order : compare_numbers(a->position, b->position);
}

static bool is_scalar_load(const struct ir_inst *inst)
{
    return inst->op == IR_LOAD && !inst->divergent && inst->memory.access & IR_ACCESS_READ_ONLY;
}

/* Of an LDS access, in bytes: from a dword to the widest access. */
static uint32_t lds_alignment(const struct ir_inst *access)
{
    return 1u << CLAMP(ir_trailing_zeros(ir_src(access, 1)), 2, 4);
}

/* The access that covers `dwords` from this one on, or 0 if there is none. A buffer's range check
 * lets a scalar load take more than it needs. */
static uint32_t width_for(const struct merger *m, const struct ir_inst *inst, uint32_t dwords)
{
    if (inst->memory.space == IR_SPACE_SHARED)
        return ir_lds_can_move(4 * dwords, lds_alignment(inst)) ? dwords : 0;
    if (is_scalar_load(inst) && ir_is_range_checked(inst->memory.space))
        return dwords <= IR_MAX_COMPONENTS ? 1u << (highest_bit(2 * dwords - 1)) : 0;
    if (is_scalar_load(inst))
        return dwords <= IR_MAX_COMPONENTS && is_power_of_two(dwords) ? dwords : 0;
    return dwords <= MAX_VECTOR_DWORDS &&
                   (dwords != 3 || opcode_exists(OP_buffer_load_dwordx3, m->target))
               ? dwords
               : 0;
}

/* If the first offset is just below zero, one range check would refuse both. That cannot be
 * where the root's alignment keeps them in one block. */
static bool may_wrap_between(const struct access *first, const struct access *last)
{
    return ir_is_range_checked(first->inst->memory.space) && !(first->no_wrap && last->no_wrap) &&
           (uint64_t)(first->constant ^ last->constant) >> ir_trailing_zeros(first->root);
}

/* An aligned pair cannot wrap. Global memory has its alignment in the base, so it is left alone.
 * So is a load from a constant offset, which may have been speculated past the end of its buffer.
 */
static bool is_narrow_pair(const struct merger *m, const struct access *first, uint32_t available)
{
    const struct access *second = first + 1;
    /* A store must not move past a later one to the same place. */
    if (available < 2 ||
        (available > 2 && first->inst->op == IR_STORE && second[1].constant == second->constant))
        return false;
    if (!first->root && first->inst->op == IR_LOAD && first->inst->memory.space == IR_SPACE_BUFFER)
        return false;
    uint32_t distance =
        MAX(first->position, second->position) - MIN(first->position, second->position);
    return !compare_families(first, second) && second->constant - first->constant == m->bytes &&
           first->inst->memory.space != IR_SPACE_GLOBAL && distance <= VECTOR_REACH &&
           ir_trailing_zeros(ir_src(first->inst, 1)) > lowest_bit(m->bytes);
}

/* How many accesses from `first` on become one. Loads may skip as many dwords as they use. */
static uint32_t run_length(const struct merger *m, const struct access *first, uint32_t available)
{
    if (m->bytes < 4)
        return is_narrow_pair(m, first, available) ? 2 : 1;
    bool is_scalar = is_scalar_load(first->inst);
    uint32_t best = 1, earliest = first->position, latest = first->position;
    for (uint32_t count = 2; count <= available; count++) {
        const struct access *last = &first[count - 1];
        int64_t span = last->constant - first->constant, step = last->constant - last[-1].constant;
        earliest = MIN(earliest, last->position);
        latest = MAX(latest, last->position);
        if (compare_families(first, last) || step % 4 || span >= 4 * IR_MAX_COMPONENTS ||
            (step > 4 && !is_scalar) || may_wrap_between(first, last))
            break;
        if (last->inst->op == IR_LOAD &&
            latest - earliest > (is_scalar ? SCALAR_REACH : VECTOR_REACH))
            break;
        uint32_t width = width_for(m, first->inst, (uint32_t)span / 4 + 1);
        if (width && width <= 2 * count)
            best = count;
    }
    return best;
}

static void merge_narrow_pair(struct ir_builder *b, const struct access *pair,
                              struct ir_inst *offset)
{
    struct ir_memory memory = pair->inst->memory;
    uint32_t bits = 8 * memory.bytes;
    memory.align = memory.bytes *= 2;
    struct ir_inst *base = ir_src(pair->inst, 0);
    if (pair->inst->op == IR_LOAD) {
        struct ir_inst *load = ir_load(b, memory, base, offset);
        for (uint32_t i = 0; i < 2; i++)
            ir_replace_uses(pair[i].inst, ir_field(b, IR_UBFE, load, i * bits, bits));
    } else {
        struct ir_inst *low = ir_op_int(b, IR_AND, ir_src(pair[0].inst, 2), low_mask(bits));
        struct ir_inst *high = ir_op_int(b, IR_SHL, ir_src(pair[1].inst, 2), bits);
        ir_store(b, memory, base, offset, ir_op2(b, IR_OR, low, high));
    }
}

static void merge_dwords(const struct merger *m, struct ir_builder *b, const struct access *run,
                         uint32_t count, struct ir_inst *offset)
{
    bool is_load = run->inst->op == IR_LOAD;
    struct ir_memory memory = run->inst->memory;
    uint32_t width =
        width_for(m, run->inst, (uint32_t)(run[count - 1].constant - run->constant) / 4 + 1);
    memory.bytes = 4 * width;
    if (memory.space == IR_SPACE_SHARED)
        memory.align = lds_alignment(run->inst);

    struct ir_inst *base = ir_src(run->inst, 0), *parts[IR_MAX_COMPONENTS] = {0};
    struct ir_inst *load = is_load ? ir_load(b, memory, base, offset) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)(run[i].constant - run->constant) / 4;
        parts[index] = is_load ? ir_extract(b, load, index) : ir_src(run[i].inst, 2);
        parts[index]->divergent |= is_load && run[i].inst->divergent;
        ir_replace_uses(run[i].inst, parts[index]);
    }
    if (!is_load)
        ir_store(b, memory, base, offset, ir_vec(b, width, parts));
}

static void merge_run(struct merger *m, const struct access *run, uint32_t count)
{
    bool is_load = run->inst->op == IR_LOAD;
    const struct access *anchor = run;
    for (uint32_t i = 1; i < count; i++) {
        if ((run[i].position < anchor->position) == is_load)
            anchor = &run[i];
    }
    struct ir_builder b = ir_builder_before(m->shader, anchor->inst);
    struct ir_inst *offset = run->root ? run->root : ir_u32(&b, (uint32_t)run->constant);
    if (run->root && run->constant) {
        offset = ir_op_int(&b, IR_IADD, run->root, (uint64_t)run->constant);
        offset->flags = run->no_wrap ? IR_NO_WRAP : 0;
    }
    if (m->bytes < 4)
        merge_narrow_pair(&b, run, offset);
    else
        merge_dwords(m, &b, run, count, offset);
    for (uint32_t i = 0; i < count; i++)
        ir_remove(run[i].inst);
    m->progress = true;
}

/* Merging replaces loads, which may be the roots of other accesses; so each is described anew. */
static void flush(struct merger *m, struct accesses *accesses)
{
    array_foreach (access, accesses)
        *access = describe(m->shader, access->inst, access->position);
    if (accesses->count > 1)
        qsort(accesses->items, accesses->count, sizeof *accesses->items, compare_accesses);
    for (uint32_t i = 0, count; i < accesses->count; i += count) {
        struct access *run = &accesses->items[i];
        count = run_length(m, run, accesses->count - i);
        *run = describe(m->shader, run->inst, run->position);
        if (count > 1)
            merge_run(m, run, count);
    }
    accesses->count = 0;
}

static bool is_mergeable(const struct merger *m, const struct ir_inst *inst)
{
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && inst->memory.bytes == m->bytes &&
           !(inst->memory.access & IR_ACCESS_VOLATILE) && inst->memory.space != IR_SPACE_SCRATCH;
}

/* Accesses that are waiting to be merged, to LDS or to the rest of memory. */
struct window {
    struct accesses loads, stores;
};

/* Only accesses of one family are known not to alias. */
static bool may_alias(const struct merger *m, struct access access, const struct accesses *others)
{
    access = describe(m->shader, access.inst, 0);
    array_foreach (other, others) {
        const struct access known = describe(m->shader, other->inst, 0);
        if (compare_families(&known, &access) ||
            llabs((int32_t)(uint32_t)(known.constant - access.constant)) < m->bytes)
            return true;
    }
    return false;
}

/* Later loads must not move up past stores that are no longer known. */
static void flush_stores(struct merger *m, struct window *window)
{
    if (window->stores.count && window->loads.count &&
        window->loads.items->position < array_last(&window->stores)->position)
        flush(m, &window->loads);
    flush(m, &window->stores);
}

static void add_load(struct merger *m, struct window *window, struct access load)
{
    if (may_alias(m, load, &window->stores))
        flush_stores(m, window);
    array_push(m->arena, &window->loads, load);
}

/* Stores of different families may alias, so only one family waits at a time. */
static void add_store(struct merger *m, struct window *window, struct access store)
{
    if (window->stores.count) {
        struct access waiting = describe(m->shader, window->stores.items->inst, 0);
        store = describe(m->shader, store.inst, store.position);
        if (window->stores.count == MAX_WAITING_STORES || compare_families(&waiting, &store))
            flush_stores(m, window);
    }
    array_push(m->arena, &window->stores, store);
}

static bool touches_memory(const struct ir_inst *inst)
{
    if (inst->op == IR_LOAD)
        return !(inst->memory.access & IR_ACCESS_READ_ONLY) &&
               inst->memory.space != IR_SPACE_SCRATCH;
    return ir_has(inst, IR_HAS_EFFECT) || ir_child_count(inst) || inst->op == IR_IMAGE_LOAD;
}

static bool may_fault(const struct ir_inst *load)
{
    return !ir_is_range_checked(load->memory.space) && !ir_can_speculate(load);
}

static void close_windows(struct merger *m, struct window *windows)
{
    for (uint32_t i = 0; i < 2; i++) {
        flush(m, &windows[i].loads);
        flush(m, &windows[i].stores);
    }
}

/* A load that nothing writes can move past any effect, but one that may fault must not come before
 * what could keep it from running. */
static void merge_block(struct merger *m, struct ir_block *block)
{
    struct accesses harmless = {0}, unchecked = {0};
    struct window windows[2] = {0};
    uint32_t position = 0;
    ir_foreach_inst (inst, block) {
        struct access access = {inst, .position = position++};
        if (is_mergeable(m, inst) && inst->memory.access & IR_ACCESS_READ_ONLY)
            array_push(m->arena, may_fault(inst) ? &unchecked : &harmless, access);
        else if (is_mergeable(m, inst))
            (inst->op == IR_LOAD ? add_load : add_store)(
                m, &windows[inst->memory.space == IR_SPACE_SHARED], access);
        else if (touches_memory(inst))
            close_windows(m, windows);
        if (ir_child_count(inst) || ir_is_discard(inst))
            flush(m, &unchecked);
        if (m->bytes < 4 && ir_is_discard(inst)) /* which may be the range check */
            flush(m, &harmless);
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            merge_block(m, ir_child(inst, i));
        if (ir_child_count(inst))
            position += VECTOR_REACH;
    }
    close_windows(m, windows);
    flush(m, &harmless);
    flush(m, &unchecked);
}

bool pass_merge_narrow(struct compilation *compilation)
{
    struct merger merger = {compilation->scratch, compilation->shader};
    bool has_any = false;
    ir_foreach_node (inst, ir_entry_block(merger.shader))
        has_any |= (inst->op == IR_LOAD || inst->op == IR_STORE) && inst->memory.bytes < 4;
    for (merger.bytes = 1; has_any && merger.bytes < 4; merger.bytes *= 2)
        merge_block(&merger, ir_entry_block(merger.shader));
    return merger.progress;
}

bool pass_merge_memory(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    struct merger merger = {compilation->scratch, shader, &compilation->options->target, 4};
    ir_find_divergence(shader);
    merge_block(&merger, ir_entry_block(shader));
    return ir_drop_channels(shader) || merger.progress;
}
