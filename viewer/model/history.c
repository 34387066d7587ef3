/* Each hop records one spot in both versions and finds the launch that made them differ. If its
 * lanes part at a load, the next hop is what that read; at an interpolation, it is a vertex. */
#include "viewer/model/history.h"

#include <inttypes.h>
#include <math.h>

#include "tools/capture/worst_vertex.h"
#include "tools/diff/compare.h"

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

static double distance(const struct spot spots[SIDE_COUNT], const uint8_t *const bytes[SIDE_COUNT])
{
    double numbers[SIDE_COUNT][4], sum = 0;
    const uint32_t count = MIN(spot_numbers(&spots[0], bytes[0], numbers[0]),
                               spot_numbers(&spots[1], bytes[1], numbers[1]));

    for (uint32_t i = 0; i < count; i++) {
        const double a = numbers[0][i], b = numbers[1][i];
        if (a != b && !(isnan(a) && isnan(b)))
            sum += isnan(a - b) ? INFINITY : fabs(a - b);
    }
    return sum;
}

bool touch_differs(const struct touch *touch)
{
    const struct touch *other = touch->reference;

    return other && other->has_values && touch->has_values &&
           distance((struct spot[]){other->spot, touch->spot},
                    (const uint8_t *[]){other->after, touch->after}) > 0;
}

static const struct step *step_of(const struct touch *touch, uint32_t step)
{
    return &touch->trace->steps.items[step];
}

static enum format format_of(const struct step *step)
{
    return opcode_info(step->instruction->inst.opcode)->format;
}

/* A step's taps lie together. NULL if it has none. */
static const struct tap *first_tap(const struct touch *touch, uint32_t step)
{
    array_foreach (tap, &touch->taps) {
        if (tap->step == step)
            return tap;
    }
    return NULL;
}

static bool is_tap_of(const struct touch *touch, const struct tap *tap, uint32_t step)
{
    return tap && tap < touch->taps.items + touch->taps.count && tap->step == step;
}

static uint32_t shared_operands(const struct step *a, const struct step *b)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < MIN(a->read_count, b->read_count); i++)
        count += !get_bit(a->address_reads, i) && a->reads[i].word == b->reads[i].word;
    return count;
}

/* Its partner, if that is such a load. Between two compilers it may be the most alike instead. */
static const struct tap *reference_tap(const struct touch *touch, uint32_t index)
{
    const struct touch *reference = touch->reference;
    const struct step *step = step_of(touch, index);
    const struct tap *best = NULL;
    uint32_t best_score = 0;

    if (!reference || !reference->trace)
        return NULL;
    array_foreach (tap, &reference->taps) {
        const struct step *other = step_of(reference, tap->step);
        const uint32_t score =
            tap->step == step->partner ? UINT32_MAX : 1 + shared_operands(step, other);
        if (format_of(other) == format_of(step) && score > best_score)
            best = tap, best_score = score;
    }
    return best;
}

/* Returns how far the chosen taps differ. */
static double choose_taps(const struct touch *touch, uint32_t step, struct spot spots[SIDE_COUNT])
{
    const struct tap *tap = first_tap(touch, step),
                     *other = tap ? reference_tap(touch, step) : NULL;
    const uint32_t other_step = other ? other->step : NO_STEP;
    double largest = 0;

    spots[SIDE_ACTUAL] = tap ? tap->spot : (struct spot){0};
    spots[SIDE_REFERENCE] = other ? other->spot : (struct spot){0};
    for (; is_tap_of(touch, tap, step) && is_tap_of(touch->reference, other, other_step);
         tap++, other++) {
        const struct spot pair[] = {other->spot, tap->spot};
        const double apart = distance(pair, (const uint8_t *[]){other->bytes, tap->bytes});
        if (apart > largest) {
            largest = apart;
            memcpy(spots, pair, sizeof pair);
        }
    }
    return largest;
}

bool touch_load_spots(const struct touch *touch, uint32_t step, struct spot spots[SIDE_COUNT])
{
    choose_taps(touch, step, spots);
    return spots[SIDE_ACTUAL].address;
}

/* Whether `b` reads every value that `a` does, or one that is only rounded differently. */
static bool reads_alike(const struct step *a, const struct step *b)
{
    uint32_t found = a->address_reads;

    for (uint32_t i = 0; i < a->read_count; i++) {
        for (uint32_t j = 0; j < b->read_count; j++)
            found |=
                (uint32_t)(a->reads[i].word - b->reads[j].word + ROUNDING_ULPS <= 2 * ROUNDING_ULPS)
                << i;
    }
    return found == low_mask(a->read_count);
}

/* Between two compilers the search may end with no counterpart of its own, and name a later step.
 * One that has the same operands is the better guess. */
static void refine_partner(const struct lane_trace *trace)
{
    struct step *step = &trace->steps.items[trace->parting];
    const struct step *partner = step_partner(trace, step);

    if (step->read_count < 2 || (partner && reads_alike(step, partner)))
        return;
    array_foreach (other, &trace->reference->steps) {
        if (!other->is_idle && reads_alike(step, other) && reads_alike(other, step))
            step->partner = other - trace->reference->steps.items;
    }
}

/* Drivers place things where they like. So may our own, but then only a loaded address differs. */
static void compare_traces(const struct trail *trail, const struct touch *touch)
{
    struct lane_trace *trace = touch->trace;

    if (!trace || !touch->reference->trace)
        return;
    trace->has_own_addresses = version_is_capture(trail->models->version);
    trace_compare(trace, touch->reference->trace, NULL);
    if (trace->has_own_addresses && trace->parting != NO_STEP && !first_tap(touch, trace->parting))
        refine_partner(trace);
    if (trace->has_own_addresses || trace->parting == NO_STEP ||
        !step_of(touch, trace->parting)->value.is_address ||
        format_of(step_of(touch, trace->parting)) != FORMAT_SMEM)
        return;
    trace->has_own_addresses = true;
    trace_compare(trace, touch->reference->trace, NULL);
}

static void add_touch(struct trail *trail, struct touch *touch)
{
    touch->hop = trail->history->hops.count - 1;
    array_push(trail->arena, &trail->history->touches, touch);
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

static void add_missed(struct trail *trail, const struct touch *reference)
{
    const uint32_t launch = actual_launch(trail->request->partners, reference->name.launch);
    const uint32_t last = trail->quarries[SIDE_ACTUAL].spot.last_launch;
    const struct touch missed = {TOUCH_MISSED, {launch}, .reference = reference};

    if (launch && (!last || launch <= last) && reference->kind != TOUCH_OUTSIDE &&
        !trail->sides[SIDE_ACTUAL].fault)
        add_touch(trail, arena_copy(trail->arena, &missed, sizeof missed));
}

/* A change between launches comes before the launch whose number it has. */
static uint64_t time_of(const struct touch *touch, uint32_t launch)
{
    return 2 * (uint64_t)launch + (touch->kind != TOUCH_OUTSIDE);
}

/* Adds the hop's touches to the history, each with its counterpart. */
static void pair_touches(struct trail *trail)
{
    struct touch *const *references = trail->sides[SIDE_REFERENCE].list.items;
    const uint32_t count = trail->sides[SIDE_REFERENCE].list.count;
    uint32_t next = 0;

    array_foreach (entry, &trail->sides[SIDE_ACTUAL].list) {
        struct touch *touch = *entry;
        const uint64_t time =
            time_of(touch, partner_launch(trail->request->partners, touch->name.launch));
        for (; next < count && time_of(references[next], references[next]->name.launch) < time;
             next++)
            add_missed(trail, references[next]);
        if (next < count && time_of(references[next], references[next]->name.launch) == time) {
            touch->reference = references[next++];
            compare_traces(trail, touch);
        }
        add_touch(trail, touch);
    }
    for (; next < count; next++)
        add_missed(trail, references[next]);
}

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
    pair_touches(trail);
}

/* The load of a lane that stores or exports just what it has loaded, as a driver's blit does. */
static const struct tap *copied_tap(const struct touches *touches)
{
    const struct touch *touch = touches->list.count ? *array_last(&touches->list) : NULL;
    const struct tap *load = NULL;

    for (uint32_t i = 0; touch && touch->trace && i < touch->trace->steps.count; i++) {
        const struct step *step = step_of(touch, i);
        const enum opcode opcode = step->instruction->inst.opcode;
        if (format_is_vmem(format_of(step)) && opcode_has(opcode, OPCODE_LOAD)) {
            if (load || !(load = first_tap(touch, i)))
                return NULL;
        } else if (load && opcode_info(opcode)->dst == TYPE_F32 && opcode != OP_v_mov_b32) {
            return NULL;
        }
    }
    return load;
}

static const char *spot_title(struct arena *arena, const struct spot *spot)
{
    return arena_printf(arena, "the %s at 0x%" PRIx64 ", as launch %u read it",
                        format_bytes(spot->format) ? "texel" : "word", spot->address,
                        spot->last_launch + 1);
}

/* Two drivers copy in their own ways, or only one does, so each side is followed by itself. */
static bool follow_copies(struct trail *trail)
{
    const struct tap *taps[SIDE_COUNT];

    for (enum side side = 0; side < SIDE_COUNT; side++)
        taps[side] = copied_tap(&trail->sides[side]);
    if (!taps[SIDE_ACTUAL] && !taps[SIDE_REFERENCE])
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (taps[side])
            trail->quarries[side] = (struct quarry){taps[side]->spot};
    }
    trail->title = taps[SIDE_ACTUAL] ? spot_title(trail->arena, &taps[SIDE_ACTUAL]->spot)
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
                  step_of(touch->reference, step->partner)->instruction->text) == 0;
}

/* Sets the next hop, if the cause was given something wrong. */
static bool follow_cause(struct trail *trail, const struct touch *cause)
{
    struct spot spots[SIDE_COUNT];

    if (!touch_parts(cause))
        return cause->kind != TOUCH_OUTSIDE && cause->kind != TOUCH_LANE &&
               follow_vertex(trail, cause->name.launch);
    const struct step *step = step_of(cause, cause->trace->parting);
    if (choose_taps(cause, cause->trace->parting, spots) > 0) {
        for (enum side side = 0; side < SIDE_COUNT; side++)
            trail->quarries[side] = (struct quarry){spots[side]};
        trail->title = spot_title(trail->arena, &spots[SIDE_ACTUAL]);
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
    const uint32_t cause = history->compares ? find_cause(trail) : NO_TOUCH;
    if (cause != NO_TOUCH && trail->request->focus.kind != FOCUS_FINDING &&
        (history->touches.items[cause]->trace || !trail->has_cause)) {
        select_touch(trail, cause);
        trail->has_cause = true;
    } else if (!trail->has_cause) {
        select_last_lane(trail);
    }
    if (trail->request->focus.kind == FOCUS_FINDING || history->fault)
        return false;
    if (ends_in_own_launch(trail, cause) && follow_copies(trail))
        return true;
    return cause != NO_TOUCH && follow_cause(trail, history->touches.items[cause]);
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
    trail->title =
        focus->kind == FOCUS_PIXEL ? arena_printf(trail->arena, "pixel %u, %u", focus->x, focus->y)
        : focus->kind == FOCUS_FINDING ? "the lane with the finding"
                                       : spot_title(trail->arena, &focus->spots[SIDE_ACTUAL]);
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
            if (step_of(*touch, i)->instruction->origin.path)
                read_source(history, step_of(*touch, i)->instruction->origin.path);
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
