/* Inserts s_waitcnt before the first instruction that needs a memory result, or that would
 * overwrite data still on its way out. A wait leaves in flight as many later operations as it can.
 *
 * For each register and counter, the state has the count that makes the register safe. Where paths
 * meet the lower count holds. Waits that fences made are kept only for counters that are busy. */
#include "compiler/gcn/mir.h"

enum counter { COUNTER_VM, COUNTER_EXP, COUNTER_LGKM, COUNTER_COUNT };

enum {
    NO_WAIT = UINT8_MAX,
    /* Beside the registers, a place that stands for the last operation that a fence orders. */
    PLACE_LATEST = SGPR_HARDWARE_COUNT + VGPR_HARDWARE_COUNT,
    PLACE_COUNT,
};

struct state {
    uint8_t safe_at[COUNTER_COUNT][PLACE_COUNT];
};

struct wait {
    uint8_t counts[COUNTER_COUNT];
};

struct waiter {
    const struct compilation *compilation;
    struct mir *mir;
    struct wait limits;
    struct state state;
};

static uint32_t place_of(struct operand operand)
{
    return operand.value + (is_vgpr(operand) ? SGPR_HARDWARE_COUNT : 0);
}

static struct wait unpack(struct waitcnt counts)
{
    return (struct wait){{(uint8_t)counts.vm, (uint8_t)counts.exp, (uint8_t)counts.lgkm}};
}

static void need(const struct waiter *w, struct wait *wait, enum counter counter,
                 struct operand operand)
{
    for (uint32_t i = 0; is_register(operand) && i < operand.dwords; i++)
        wait->counts[counter] =
            MIN(wait->counts[counter], w->state.safe_at[counter][place_of(operand) + i]);
}

static void add_needs(const struct waiter *w, struct wait *wait, struct mir_inst *inst)
{
    mir_foreach_src (src, inst) {
        if (!bug_injected(w->compilation, BUG_MISSING_WAITCNT))
            need(w, wait, COUNTER_VM, *src);
        need(w, wait, COUNTER_LGKM, *src);
    }
    mir_foreach_def (def, inst)
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            need(w, wait, counter, *def);
    if (inst_writes_exec(&inst->hw))
        need(w, wait, COUNTER_EXP, EXEC_OPERAND);
}

static void add_fence(const struct waiter *w, struct wait *wait, const struct mir_inst *fence)
{
    struct wait wanted = unpack(waitcnt_unpack(fence->hw.simm, w->mir->target->gfx));
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (wanted.counts[counter] < w->limits.counts[counter] &&
            w->state.safe_at[counter][PLACE_LATEST] != NO_WAIT)
            wait->counts[counter] = MIN(wait->counts[counter], wanted.counts[counter]);
}

/* Returns whether it waits for anything. */
static bool apply_wait(struct waiter *w, struct wait wait)
{
    bool waits = false;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        uint8_t *safe_at = w->state.safe_at[counter];
        if (wait.counts[counter] == NO_WAIT)
            continue;
        for (uint32_t place = 0; place < PLACE_COUNT; place++)
            safe_at[place] = safe_at[place] >= wait.counts[counter] ? NO_WAIT : safe_at[place];
        waits = true;
    }
    return waits;
}

static void mark_busy(struct waiter *w, enum counter counter, struct operand operand)
{
    for (uint32_t i = 0; is_register(operand) && i < operand.dwords; i++)
        w->state.safe_at[counter][place_of(operand) + i] = 0;
}

/* An operation that completes in order with those before it, which write VGPRs. Scalar loads and
 * exports return in any order, so their registers stay at zero. */
static void issue_in_order(struct waiter *w, enum counter counter, struct operand result)
{
    uint8_t *safe_at = w->state.safe_at[counter], highest = w->limits.counts[counter] - 1;
    for (uint32_t place = SGPR_HARDWARE_COUNT; place < PLACE_LATEST; place++)
        safe_at[place] += safe_at[place] < highest;
    safe_at[PLACE_LATEST] = 0;
    mark_busy(w, counter, result);
}

/* Our FLAT accesses never reach LDS, so they count as plain vector memory. */
static void issue(struct waiter *w, struct mir_inst *inst)
{
    enum format format = mir_format(inst);
    if (format == FORMAT_SMEM) {
        mark_busy(w, COUNTER_LGKM, inst->hw.dst);
    } else if (format == FORMAT_DS) {
        issue_in_order(w, COUNTER_LGKM, inst->hw.dst);
    } else if (format == FORMAT_EXP) {
        mir_foreach_src (src, inst)
            mark_busy(w, COUNTER_EXP, *src);
        mark_busy(w, COUNTER_EXP, EXEC_OPERAND);
    } else if (format_is_vmem(format) && (inst->hw.dst.kind || inst->hw.src[1].kind)) {
        issue_in_order(w, COUNTER_VM, inst->hw.dst);
        if (target_has(w->mir->target, QUIRK_STORE_READS_DATA_LATE))
            mark_busy(w, COUNTER_EXP, inst->hw.src[1]);
    }
}

static void emit_wait(struct mir_builder b, struct wait wait)
{
    struct waitcnt counts = {wait.counts[COUNTER_VM], wait.counts[COUNTER_EXP],
                             wait.counts[COUNTER_LGKM]};
    mir_emit(&b, (struct inst){OP_s_waitcnt, .simm = waitcnt_pack(counts, b.mir->target->gfx)});
}

static void run_block(struct waiter *w, struct mir_block *block, bool emit)
{
    const struct wait none = {{NO_WAIT, NO_WAIT, NO_WAIT}};
    struct wait wait = none;
    mir_foreach_inst (inst, block) {
        bool fence = inst->hw.opcode == OP_s_waitcnt;
        if (fence)
            add_fence(w, &wait, inst);
        else
            add_needs(w, &wait, inst);
        if (!fence || !inst->next) { /* otherwise it joins the next instruction's wait */
            if (apply_wait(w, wait) && emit)
                emit_wait(mir_before(w->mir, inst), wait);
            wait = none;
            issue(w, inst);
        }
        if (fence && emit)
            mir_remove(inst);
    }
}

/* Returns whether `into` changed. */
static bool merge_state(struct state *into, const struct state *from)
{
    uint8_t *a = &into->safe_at[0][0];
    const uint8_t *b = &from->safe_at[0][0];
    uint8_t changed = 0;
    for (uint32_t i = 0; i < sizeof *into; i++) {
        changed |= b[i] < a[i];
        a[i] = MIN(a[i], b[i]);
    }
    return changed;
}

/* The state at the start of each block. A change on a back edge sends the walk back there. */
static const struct state *find_entry_states(struct waiter *w, struct arena *arena)
{
    const struct mir *mir = w->mir;
    struct state *entries = arena_array(arena, struct state, mir->blocks.count);
    bool *settled = arena_array(arena, bool, mir->blocks.count);
    memset(entries, NO_WAIT, mir->blocks.count * sizeof *entries);
    for (uint32_t index = 0; index < mir->blocks.count;) {
        struct mir_block *block = mir->blocks.items[index++];
        const struct mir_block *target = mir_branch_target(block);
        if (settled[block->index] || (!target && !mir_falls_through(block)))
            continue;
        settled[block->index] = true;
        w->state = entries[block->index];
        run_block(w, block, false);
        if (mir_falls_through(block) && merge_state(&entries[index], &w->state))
            settled[index] = false;
        if (target && merge_state(&entries[target->index], &w->state)) {
            settled[target->index] = false;
            index = MIN(index, target->index);
        }
    }
    return entries;
}

bool gcn_insert_waits(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    struct waiter w = {compilation, mir, unpack(waitcnt_limits(mir->target->gfx))};
    const struct state *entries = find_entry_states(&w, compilation->scratch);
    mir_foreach_block (block, mir) {
        w.state = entries[block->index];
        run_block(&w, block, true);
    }
    mir->properties |= MIR_WAITS;
    return true;
}
