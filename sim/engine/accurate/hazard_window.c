/* The values that registers had before the last few instructions. */
#include "sim/engine/accurate/hazard_window.h"

#include "sim/check/queue.h"
#include "sim/check/registers.h"

enum {
    MAX_WINDOWS = MAX_HAZARD_WAIT_STATES + 1,
    MAX_WRITTEN_DWORDS = 4 * WAVE_LANES + 4, /* four VGPRs, a lane mask and EXEC */
};

struct window {
    const struct op *op;
    uint32_t wait_states; /* since the op */
    uint32_t count;
    struct change {
        uint32_t *place;
        uint32_t before, after;
    } changes[MAX_WRITTEN_DWORDS];
};

static void watch(struct window *window, struct wave *wave, struct operand operand)
{
    if (!operand_is_register(operand))
        return;
    uint32_t lanes = operand.kind == OPERAND_VGPR ? WAVE_LANES : 1;
    uint32_t *first = lanes == 1 ? &wave->sgpr[operand.value] : wave->vgpr[operand.value];
    for (uint32_t *place = first; place < first + operand.dwords * lanes; place++)
        window->changes[window->count++] = (struct change){place, *place};
}

static struct window *open_window(struct windows *windows, struct wave *wave, const struct op *op)
{
    struct window *window = &windows->items[lowest_bit(~windows->open)];
    const struct register_list written = inst_written_registers(&op->inst);

    window->op = op;
    window->wait_states = window->count = 0;
    for (size_t i = 0; i < written.count; i++)
        watch(window, wave, written.items[i]);
    return window;
}

/* Whatever has been overwritten since stays as it is. */
static void undo(struct window *window, bool back)
{
    for (struct change *change = window->changes; change < window->changes + window->count;
         change++) {
        if (*change->place == (back ? change->after : change->before))
            *change->place = back ? change->before : change->after;
    }
}

const struct op *windows_run(struct windows *windows, struct arena *arena, struct wave *wave,
                             const struct op *op, bool opens)
{
    if (!windows->items)
        windows->items = arena_array(arena, struct window, MAX_WINDOWS);
    struct window *own = opens ? open_window(windows, wave, op) : NULL;
    uint32_t undone = 0;

    foreach_bit (i, windows->open) {
        struct window *window = &windows->items[i];
        if (hazard_wait_states(wave_target(wave), &window->op->inst, &op->inst) >
            window->wait_states) {
            undo(window, true);
            undone |= 1u << i;
        }
    }
    const struct op *next = op->run(wave, op);

    foreach_bit (i, windows->open) {
        struct window *window = &windows->items[i];
        if (get_bit(undone, (uint32_t)i))
            undo(window, false);
        window->wait_states += wait_states_supplied(wave_target(wave), &op->inst);
        if (window->wait_states >= MAX_HAZARD_WAIT_STATES ||
            hazard_is_cancelled(&window->op->inst, &op->inst))
            windows->open &= ~(1u << i);
    }
    if (own) {
        for (uint32_t i = 0; i < own->count; i++)
            own->changes[i].after = *own->changes[i].place;
        windows->open |= 1u << (own - windows->items);
    }
    return next;
}
