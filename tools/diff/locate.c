#include "tools/diff/locate.h"

enum { TILE_PIXELS = 64 };

/* The lanes of a wave that stored each side's word, in each side's run. */
struct stores {
    uint64_t lanes[2][2]; /* by run, then by word */
};

struct launch_stores {
    ARRAY(struct stores) waves;
};

struct watcher {
    struct arena *arena;
    struct locator locator;
    uint32_t side, launch_count;
    ARRAY(struct launch_stores) launches;
    ARRAY(struct lane_trace *) traces[2];
    ARRAY(struct lane_trace *) by_slot;
};

struct rectangle tile_around(uint32_t x, uint32_t y)
{
    const int32_t left = (int32_t)(x - x % TILE_PIXELS), top = (int32_t)(y - y % TILE_PIXELS);
    return (struct rectangle){left, top, left + TILE_PIXELS, top + TILE_PIXELS};
}

static void count_launch(void *context, const struct workload *workload, uint64_t cycle)
{
    struct watcher *watcher = context;

    (void)workload, (void)cycle;
    if (watcher->launch_count++ == watcher->launches.count)
        array_push(watcher->arena, &watcher->launches, (struct launch_stores){0});
}

static void note_store(void *context, const struct wave_event *event, const struct op *op)
{
    struct watcher *watcher = context;
    struct launch_stores *launch = &watcher->launches.items[watcher->launch_count - 1];
    const struct wave *wave = event->wave;

    if (!op->valid || !opcode_has(op->inst.opcode, OPCODE_STORE) ||
        wave->number > MAX_LOCATED_INSTRUCTIONS)
        return;
    while (launch->waves.count <= wave->number)
        array_push(watcher->arena, &launch->waves, (struct stores){0});
    foreach_lane (lane, wave_exec(wave)) {
        const struct value value = value_read(wave, &op->inst, lane);
        for (uint32_t word = 0; word < 2; word++)
            launch->waves.items[wave->number].lanes[watcher->side][word] |=
                (uint64_t)value_holds(&value, &watcher->locator.wrong, word) << lane;
    }
}

static void run_both(struct watcher *watcher, const struct observer *observer)
{
    for (watcher->side = !watcher->locator.has_reference; watcher->side < 2; watcher->side++) {
        watcher->launch_count = 0;
        watcher->locator.run(watcher->locator.context, watcher->side, observer);
    }
}

/* The best lane stores each side's word in that side's run alone. */
static bool choose_lane(struct watcher *watcher)
{
    struct locator *locator = &watcher->locator;
    int best = 0;

    run_both(watcher, &(struct observer){watcher, count_launch, .after_op = note_store});
    array_foreach (launch, &watcher->launches) {
        array_foreach (stores, &launch->waves) {
            foreach_lane (lane, stores->lanes[0][0] | stores->lanes[1][1]) {
                const int score =
                    3 * (get_bit(stores->lanes[0][0], lane) + get_bit(stores->lanes[1][1], lane)) -
                    2 * (get_bit(stores->lanes[0][1], lane) + get_bit(stores->lanes[1][0], lane));
                if (score <= best)
                    continue;
                best = score;
                locator->launch = launch - watcher->launches.items;
                locator->wave = stores - launch->waves.items;
                locator->lane = lane;
            }
        }
    }
    locator->choice = LANE_GIVEN;
    return best;
}

static void start_trace(void *context, const struct wave_event *event)
{
    struct watcher *watcher = context;
    const struct locator *locator = &watcher->locator;
    const struct wave *wave = event->wave;

    while (watcher->by_slot.count <= wave->slot)
        array_push(watcher->arena, &watcher->by_slot, NULL);
    watcher->by_slot.items[wave->slot] = NULL;
    for (uint32_t lane = 0; lane < WAVE_LANES && watcher->traces[watcher->side].count < MAX_TRACES;
         lane++) {
        if (locator->choice == LANE_AT_PIXEL
                ? lane_shades_pixel(wave, lane, locator->x, locator->y)
                : lane == locator->lane && wave->number == locator->wave &&
                      watcher->launch_count - 1 == locator->launch) {
            watcher->by_slot.items[wave->slot] = lane_trace_create(watcher->arena, lane);
            array_push(watcher->arena, &watcher->traces[watcher->side],
                       watcher->by_slot.items[wave->slot]);
            return;
        }
    }
}

static void begin_step(void *context, const struct wave_event *event, const struct op *op)
{
    struct watcher *watcher = context;

    if (watcher->by_slot.items[event->wave->slot])
        trace_begin_step(watcher->arena, watcher->by_slot.items[event->wave->slot], event->wave, op,
                         watcher->locator.program);
}

static void end_step(void *context, const struct wave_event *event, const struct op *op)
{
    const struct watcher *watcher = context;

    if (watcher->by_slot.items[event->wave->slot])
        trace_end_step(watcher->by_slot.items[event->wave->slot], event->wave, op);
}

static struct diff_instruction *describe(struct arena *arena, const struct lane_trace *trace)
{
    const struct step *step = &trace->steps.items[trace->parting];
    const struct step *steps[] = {
        step->partner == NO_STEP ? NULL : &trace->reference->steps.items[step->partner], step};
    struct diff_instruction *found = arena_new(arena, struct diff_instruction);

    *found = (struct diff_instruction){step->instruction->pc, step->instruction->line, trace->lane,
                                       opcode_info(step->instruction->inst.opcode)->name};
    for (uint32_t side = !steps[0]; side < 2; side++) {
        struct text value = {.arena = arena};
        value_print(&steps[side]->value, &value);
        found->texts[side] = arena_strdup(arena, steps[side]->instruction->text);
        found->values[side] = value.length ? text_string(&value) : NULL;
    }
    return found;
}

struct diff_instruction *locate_instruction(struct arena *arena, const struct locator *locator)
{
    struct arena scratch = {0};
    struct watcher watcher = {&scratch, *locator};
    const struct observer observer = {&watcher, count_launch, .wave_start = start_trace,
                                      .before_op = begin_step, .after_op = end_step};
    struct diff_instruction *found = NULL;

    if (locator->choice != LANE_UNKNOWN)
        run_both(&watcher, &observer);
    if (!watcher.traces[1].count && locator->choice != LANE_GIVEN && choose_lane(&watcher))
        run_both(&watcher, &observer);
    for (uint32_t i = 0; !found && i < watcher.traces[1].count; i++) {
        struct lane_trace *trace = watcher.traces[1].items[i];
        if (locator->has_reference && i >= watcher.traces[0].count)
            break;
        const struct lane_trace *reference =
            locator->has_reference ? watcher.traces[0].items[i] : lane_trace_create(&scratch, 0);
        trace->has_own_addresses = locator->has_own_addresses;
        if (watcher.locator.choice != LANE_AT_PIXEL)
            trace_compare(trace, reference, &locator->wrong);
        if (trace->parting == NO_STEP && locator->has_reference)
            trace_compare(trace, reference, NULL);
        found = trace->parting == NO_STEP || trace->is_cut || reference->is_cut
                    ? NULL
                    : describe(arena, trace);
    }
    arena_free(&scratch);
    return found;
}
