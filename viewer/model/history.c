/* Each hop records one spot in both versions and finds the launch that made them differ. If its
 * lanes part at a load, the next hop is what that read; at an interpolation, it is a vertex. */
#include "viewer/model/history.h"

#include <inttypes.h>

#include "tools/capture/worst_vertex.h"

enum { MAX_HOPS = 12 };

#define NO_TOUCH UINT32_MAX

struct trail {
    struct history *history;
    struct arena *arena;
    const struct request *request;
    struct playback models[SIDE_COUNT];
    struct quarry quarries[SIDE_COUNT];
    struct touches sides[SIDE_COUNT]; /* of the latest hop */
    uint32_t first;                   /* that hop's, among the history's touches */
    const char *title;                /* of the next */
    bool has_cause;
};

static bool is_known(const struct quarry *quarry)
{
    return quarry->spot.address || quarry->lane.launch;
}

static void record_hop(struct trail *trail)
{
    struct history *history = trail->history;
    const bool has_reference = history->compares && is_known(&trail->quarries[SIDE_REFERENCE]) ==
                                                        is_known(&trail->quarries[SIDE_ACTUAL]);

    trail->sides[SIDE_REFERENCE] = (struct touches){0};
    for (enum side side = !has_reference; side < SIDE_COUNT; side++)
        trail->sides[side] =
            touches_record(trail->arena, &trail->models[side], trail->quarries[side]);
    if (trail->sides[SIDE_ACTUAL].fault)
        history->fault = trail->sides[SIDE_ACTUAL].fault;
    array_push(trail->arena, &history->hops, trail->title);
    trail->first = history->touches.count;
    touches_pair(trail->arena, trail->sides, trail->request->partners,
                 version_is_capture(trail->models->version));
    array_foreach (touch, &trail->sides[SIDE_ACTUAL].list) {
        (*touch)->hop = history->hops.count - 1;
        array_push(trail->arena, &history->touches, *touch);
    }
}

static const char *spot_title(struct arena *arena, const struct spot *spot, bool is_copied)
{
    return arena_printf(arena, "the %s at 0x%" PRIx64 ", as %s read it",
                        format_bytes(spot->format) ? "texel" : "word", spot->address,
                        is_copied ? "the copy"
                                  : arena_printf(arena, "launch %u", spot->last_launch + 1));
}

/* Where the spot's last value was copied from, or NULL. */
static const struct spot *copied_spot(const struct touches *touches)
{
    const struct touch *last = touches->list.count ? *array_last(&touches->list) : NULL;
    const struct tap *tap = last && last->may_be_drivers ? tap_of_copy(last) : NULL;

    return tap ? &tap->spot : last && last->source.address ? &last->source : NULL;
}

/* Two drivers copy in their own ways, or only one does, so each side is followed by itself. */
static bool follow_copies(struct trail *trail)
{
    const struct spot *const sources[] = {copied_spot(&trail->sides[0]),
                                          copied_spot(&trail->sides[1])};

    if (!sources[SIDE_ACTUAL] && !sources[SIDE_REFERENCE])
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (sources[side])
            trail->quarries[side] = (struct quarry){*sources[side]};
    }
    trail->title = sources[SIDE_ACTUAL] ? spot_title(trail->arena, sources[SIDE_ACTUAL], true)
                                        : "the same, before the reference's copy";
    return true;
}

static bool is_lone(const struct trail *trail, const struct touch *touch)
{
    return touch->kind == TOUCH_MISSED ||
           (touch->kind != TOUCH_OUTSIDE && !touch->reference &&
            partner_launch(trail->request->partners, touch->name.launch) &&
            trail->sides[SIDE_REFERENCE].spot.address);
}

static bool has_changed(const struct touch *touch)
{
    return !touch->has_values || memcmp(touch->before, touch->after, sizeof touch->after) != 0;
}

/* Since the versions last agreed: the last launch whose lanes part, or else the last that only one
 * version drew there, or else the first after which they differ. */
static uint32_t find_cause(const struct trail *trail)
{
    uint32_t lone = NO_TOUCH, first = NO_TOUCH;

    for (uint32_t i = trail->history->touches.count; i-- > trail->first;) {
        const struct touch *touch = trail->history->touches.items[i], *other = touch->reference;
        if (other && other->has_values && touch->has_values && !touch_differs(touch))
            break;
        if (!has_changed(touch) && (!other || !has_changed(other)))
            continue;
        if (touch_parts(touch))
            return i;
        if (lone == NO_TOUCH && is_lone(trail, touch))
            lone = i;
        if (touch_differs(touch))
            first = i;
    }
    return lone == NO_TOUCH ? first : lone;
}

static uint32_t find_pc(const struct lane_trace *trace, uint64_t pc)
{
    array_foreach (step, &trace->steps) {
        if (step->instruction->pc == pc)
            return step - trace->steps.items;
    }
    return NO_STEP;
}

static void select_touch(struct trail *trail, uint32_t index)
{
    const struct focus *focus = &trail->request->focus;
    const struct lane_trace *trace = trail->history->touches.items[index]->trace;
    const uint32_t step = !trace                         ? NO_STEP
                          : focus->kind == FOCUS_FINDING ? find_pc(trace, focus->pc)
                                                         : trace->parting;

    trail->history->touch = index;
    trail->history->step = step == NO_STEP ? 0 : step;
}

/* The last lane that changed the spot, or else the last lane. */
static void select_last_lane(struct trail *trail)
{
    bool has_changer = false;

    for (uint32_t i = trail->first; i < trail->history->touches.count; i++) {
        const struct touch *touch = trail->history->touches.items[i];
        if (touch->trace && (has_changed(touch) || !has_changer)) {
            select_touch(trail, i);
            has_changer = has_changed(touch);
        }
    }
}

struct watched_draw {
    const struct trail *trail;
    uint32_t launch;
    uint32_t launches[SIDE_COUNT];
    const struct observer *observer;
};

static const struct observer *observe_draw(void *context, const struct moment *moment)
{
    const struct watched_draw *draw = context;

    return moment->launches == draw->launch ? draw->observer : NULL;
}

static void run_draw(void *context, uint32_t side, const struct observer *observer)
{
    struct watched_draw *draw = context;
    struct playback playback = draw->trail->models[side];
    struct error ran_before;

    draw->launch = playback.first_launch = playback.last.launch = draw->launches[side];
    draw->observer = observer;
    playback.visitor = (struct visitor){draw, observe_draw};
    playback_run(&playback, &ran_before);
    playback_end(&playback);
}

static bool follow_vertex(struct trail *trail, uint32_t launch)
{
    struct watched_draw draw = {
        trail, .launches = {partner_launch(trail->request->partners, launch), launch}};
    struct locator locator = {run_draw, &draw};

    if (!locate_worst_vertex(&locator))
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        trail->quarries[side] = (struct quarry){
            .lane = {draw.launches[side], locator.launch, HW_VS, locator.lane, locator.wave}};
    trail->title = arena_printf(trail->arena, "the vertex of launch %u that differs most", launch);
    return true;
}

static bool are_one_instruction(const struct touch *touch, const struct step *step)
{
    return step->partner != NO_STEP &&
           strcmp(step->instruction->text,
                  touch_step(touch->reference, step->partner)->instruction->text) == 0;
}

/* Sets the next hop, if the cause was given something wrong. */
static bool follow_cause(struct trail *trail, const struct touch *cause)
{
    struct spot spots[SIDE_COUNT];

    if (!touch_parts(cause))
        return cause->kind != TOUCH_OUTSIDE && cause->kind != TOUCH_LANE &&
               follow_vertex(trail, cause->name.launch);
    const struct step *step = touch_step(cause, cause->trace->parting);
    if (taps_choose(cause, cause->trace->parting, spots) > 0) {
        for (enum side side = 0; side < SIDE_COUNT; side++)
            trail->quarries[side] = (struct quarry){spots[side]};
        trail->title = spot_title(trail->arena, &spots[SIDE_ACTUAL], false);
        return true;
    }
    return cause->kind == TOUCH_SHADED &&
           (opcode_has(step->instruction->inst.opcode, OPCODE_INTERP) ||
            are_one_instruction(cause, step)) &&
           follow_vertex(trail, cause->name.launch);
}

/* Whether the last launch of either side may be its driver's, and hides what came before. */
static bool ends_in_own_launch(const struct trail *trail, uint32_t cause)
{
    return version_is_capture(trail->models->version) &&
           (cause == NO_TOUCH || !touch_parts(trail->history->touches.items[cause]) ||
            !(*array_last(&trail->history->touches))->reference);
}

/* Returns whether there is another. */
static bool take_hop(struct trail *trail)
{
    struct history *history = trail->history;

    record_hop(trail);
    const bool goes_on = trail->request->focus.kind != FOCUS_FINDING && !history->fault;
    const uint32_t cause = history->compares && trail->request->focus.kind != FOCUS_FINDING
                               ? find_cause(trail)
                               : NO_TOUCH;
    const bool is_copy = goes_on && ends_in_own_launch(trail, cause) && follow_copies(trail);

    if (cause != NO_TOUCH && !is_copy &&
        (history->touches.items[cause]->trace || !trail->has_cause)) {
        select_touch(trail, cause);
        trail->has_cause = true;
    } else if (!trail->has_cause) {
        select_last_lane(trail);
    }
    return is_copy ||
           (goes_on && cause != NO_TOUCH && follow_cause(trail, history->touches.items[cause]));
}

static void aim(struct trail *trail)
{
    const struct focus *focus = &trail->request->focus;

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const uint32_t launch = side == SIDE_ACTUAL
                                    ? focus->launch
                                    : partner_launch(trail->request->partners, focus->launch);
        trail->quarries[side] =
            (struct quarry){focus->spots[side],
                            {launch, ANY_RUN, focus->stage, focus->lane, focus->wave},
                            focus->x,
                            focus->y};
    }
    trail->title = focus->kind == FOCUS_PIXEL
                       ? arena_printf(trail->arena, "pixel %u, %u", focus->x, focus->y)
                   : focus->kind == FOCUS_FINDING
                       ? "the lane with the finding"
                       : spot_title(trail->arena, &focus->spots[SIDE_ACTUAL], false);
}

static void read_source(struct history *history, const char *path)
{
    struct arena *arena = &history->answer.arena;
    struct error unreadable;

    array_foreach (source, &history->sources) {
        if (strcmp(source->path, path) == 0)
            return;
    }
    array_push(arena, &history->sources,
               (struct source_file){path, file_read_text(arena, path, &unreadable)});
}

static void read_sources(struct history *history)
{
    array_foreach (touch, &history->touches) {
        for (uint32_t i = 0; (*touch)->trace && i < (*touch)->trace->steps.count; i++) {
            if (touch_step(*touch, i)->instruction->origin.path)
                read_source(history, touch_step(*touch, i)->instruction->origin.path);
        }
    }
}

static void follow_trail(struct worker *worker, const struct request *request,
                         struct history *history)
{
    struct versions *versions = worker_versions(worker);
    struct trail trail = {history, &history->answer.arena, request};

    for (enum side side = 0; side < SIDE_COUNT; side++)
        trail.models[side] = (struct playback){&versions->sides[side], request->options, true,
                                               worker_cancel_flag(worker)};
    history->compares = !versions->are_same;
    aim(&trail);
    /* A pixel of a launch or a frame has its place in memory once its picture has been seen. */
    if (!is_known(&trail.quarries[SIDE_ACTUAL]) &&
        (version_is_capture(versions->sides) || !event_is_result(request->selection.event)))
        return;
    while (take_hop(&trail) && history->hops.count < MAX_HOPS && !*worker_cancel_flag(worker))
        continue;
    read_sources(history);
}

void history_serve(struct worker *worker, const struct request *request)
{
    struct history *history = answer_create(sizeof *history, request);
    struct error error;

    if (versions_open(worker_versions(worker), request, &error))
        follow_trail(worker, request, history);
    else
        history->answer.error = error;
    history->answer.is_final = true;
    worker_publish(worker, &history->answer);
}
