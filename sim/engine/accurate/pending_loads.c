/* The old values of registers that loads are on their way to. */
#include "sim/engine/accurate/pending_loads.h"

#include "sim/check/queue.h"

struct late_store {
    struct register_set pending;
    struct {
        uint64_t arrival, lanes;
    } registers[REGISTER_NUMBERS];
    uint32_t vgpr_count;
    uint32_t old_sgpr[SGPR_HARDWARE_COUNT];
    uint32_t old_vgpr[][WAVE_LANES];
};

/* Forgets the results that have arrived. */
static void settle(struct late_results *late, uint64_t now)
{
    uint64_t *pending = late->store->pending.words;

    late->any = false;
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, pending[word]) {
            if (late->store->registers[word * 64 + bit].arrival <= now)
                pending[word] &= ~(UINT64_C(1) << bit);
        }
        late->any |= pending[word] != 0;
    }
}

static void grow(struct late_results *late, struct arena *arena, uint32_t vgpr_count)
{
    const struct late_store *old = late->store;

    late->store = arena_alloc(arena, sizeof *old + (size_t)vgpr_count * VGPR_BYTES);
    if (old)
        memcpy(late->store, old, sizeof *old + (size_t)old->vgpr_count * VGPR_BYTES);
    late->store->vgpr_count = vgpr_count;
}

void late_save(struct late_results *late, struct arena *arena, const struct wave *wave,
               struct operand dst, uint64_t now)
{
    if (!late->store || late->store->vgpr_count < wave->vgpr_count)
        grow(late, arena, wave->vgpr_count);
    struct late_store *store = late->store;
    settle(late, now);

    for (uint32_t number = first_number(dst); number < end_number(dst); number++) {
        bool pending = has_number(&store->pending, number);
        uint64_t saved = pending ? store->registers[number].lanes : 0;
        uint32_t vgpr = number - FIRST_VGPR_NUMBER;

        store->registers[number].lanes = saved | wave_exec(wave);
        if (dst.kind == OPERAND_VGPR) {
            foreach_lane (lane, wave_exec(wave) & ~saved)
                store->old_vgpr[vgpr][lane] = wave->vgpr[vgpr][lane];
        } else if (!pending) {
            store->old_sgpr[number] = wave->sgpr[number];
        }
    }
}

void late_schedule(struct late_results *late, struct operand dst, uint64_t arrival)
{
    for (uint32_t number = first_number(dst); number < end_number(dst); number++)
        late->store->registers[number].arrival = arrival;
    set_registers(&late->store->pending, dst, true);
    late->any = true;
}

static void exchange(uint32_t *a, uint32_t *b)
{
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

/* Exchanges the loaded and the old values of those of the registers that are pending. */
static void exchange_all(struct late_store *store, struct wave *wave, struct register_set registers,
                         uint64_t lanes)
{
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, store->pending.words[word] & registers.words[word]) {
            uint64_t number = word * 64 + bit, vgpr = number - FIRST_VGPR_NUMBER;
            if (number < FIRST_VGPR_NUMBER) {
                exchange(&wave->sgpr[number], &store->old_sgpr[number]);
                continue;
            }
            foreach_lane (lane, store->registers[number].lanes & lanes)
                exchange(&wave->vgpr[vgpr][lane], &store->old_vgpr[vgpr][lane]);
        }
    }
}

bool late_may_show(struct late_results *late, const struct check_summary *summary, uint64_t now)
{
    settle(late, now);
    return late->any && may_touch(summary, &late->store->pending);
}

struct register_set late_hide(struct late_results *late, struct wave *wave, const struct inst *inst)
{
    const struct effects effects = inst_effects(wave_target(wave), inst);
    struct register_set touched = {0};

    foreach_register (item, &effects.reads)
        set_registers(&touched, *item, true);
    if (queue_of(inst) == QUEUE_NONE) { /* a load does not write as it issues */
        foreach_register (item, &effects.writes)
            set_registers(&touched, *item, true);
    }
    exchange_all(late->store, wave, touched, UINT64_MAX);
    return touched;
}

void late_reveal(struct late_results *late, struct wave *wave, const struct inst *inst,
                 struct register_set hidden)
{
    struct register_set reloaded = {0};

    /* What it has just loaded replaces the earlier load's result, but only in its own lanes. */
    if (queue_of(inst) != QUEUE_NONE) {
        set_registers(&reloaded, inst->dst, inst->dst.kind == OPERAND_VGPR);
        for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++)
            reloaded.words[word] &= hidden.words[word];
        set_registers(&hidden, inst->dst, false);
    }
    exchange_all(late->store, wave, hidden, UINT64_MAX);
    exchange_all(late->store, wave, reloaded, ~wave_exec(wave));
}
