#include "viewer/model/counterpart.h"

bool touch_differs(const struct touch *touch)
{
    const struct touch *other = touch->reference;

    return other && other->has_values && touch->has_values &&
           spots_distance(&other->spot, other->after, &touch->spot, touch->after) > 0;
}

static bool parts_at_loaded_address(const struct touch *touch)
{
    const struct step *step =
        touch->trace->parting == NO_STEP ? NULL : touch_step(touch, touch->trace->parting);

    return step && step->value.is_address && step_format(step) == FORMAT_SMEM;
}

/* Drivers place things where they like. So may our own, but then only a loaded address differs. */
static void compare_traces(const struct touch *touch, bool are_captures)
{
    struct lane_trace *trace = touch->trace;

    if (!trace || !touch->reference->trace)
        return;
    if (!are_captures)
        trace_compare(trace, touch->reference->trace, NULL);
    if (!are_captures && !parts_at_loaded_address(touch))
        return;
    trace->has_own_addresses = true;
    trace_compare(trace, touch->reference->trace, NULL);
}

/* The actual version's launch for one of the reference's, or 0. */
static uint32_t actual_launch(struct partners partners, uint32_t reference)
{
    for (uint32_t launch = 1; partners.launches && launch < partners.count; launch++) {
        if (partners.launches[launch] == reference)
            return launch;
    }
    return partners.launches ? 0 : reference;
}

static void add_missed(struct arena *arena, struct touches *actual, struct partners partners,
                       const struct touch *reference)
{
    const uint32_t launch = actual_launch(partners, reference->name.launch);
    const uint32_t last = actual->spot.last_launch;
    const struct touch missed = {TOUCH_MISSED, {launch}, .reference = reference};

    if (launch && (!last || launch <= last) && reference->kind != TOUCH_OUTSIDE && !actual->fault)
        array_push(arena, &actual->list, arena_copy(arena, &missed, sizeof missed));
}

/* A change between launches comes before the launch whose number it has. */
static uint64_t time_of(const struct touch *touch, uint32_t launch)
{
    return 2 * (uint64_t)launch + (touch->kind != TOUCH_OUTSIDE);
}

void touches_pair(struct arena *arena, struct touches sides[SIDE_COUNT], struct partners partners,
                  bool are_captures)
{
    struct touch *const *references = sides[SIDE_REFERENCE].list.items;
    const uint32_t count = sides[SIDE_REFERENCE].list.count;
    struct touches *actual = &sides[SIDE_ACTUAL];
    const struct touches own = *actual;
    uint32_t next = 0;

    memset(&actual->list, 0, sizeof actual->list);
    array_foreach (entry, &own.list) {
        struct touch *touch = *entry;
        const uint64_t time = time_of(touch, partner_launch(partners, touch->name.launch));
        for (; next < count && time_of(references[next], references[next]->name.launch) < time;
             next++)
            add_missed(arena, actual, partners, references[next]);
        if (next < count && time_of(references[next], references[next]->name.launch) == time) {
            touch->reference = references[next++];
            compare_traces(touch, are_captures);
        }
        array_push(arena, &actual->list, touch);
    }
    for (; next < count; next++)
        add_missed(arena, actual, partners, references[next]);
}
