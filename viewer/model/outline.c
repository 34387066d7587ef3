#include "viewer/model/outline.h"

#include <inttypes.h>

#include "sim/engine/accurate/accurate.h"
#include "tools/capture/pairing.h"
#include "tools/report.h"
#include "viewer/model/version.h"

static const char *short_label(struct arena *arena, const struct launch_shape *shape)
{
    if (!shape->is_draw)
        return arena_printf(arena, "dispatch %u×%u×%u", shape->groups[0], shape->groups[1],
                            shape->groups[2]);
    if (launch_is_drivers_draw(shape))
        return "rectangle";
    return arena_printf(arena, shape->instances > 1 ? "draw %u, %u times" : "draw %u",
                        shape->vertices, shape->instances);
}

static void add_event(struct outline *outline, struct listed_event listed)
{
    array_push(&outline->answer.arena, &outline->events, listed);
}

static void add_finding(struct outline *outline, const struct launch_list *launches,
                        const struct finding *finding)
{
    struct arena *arena = &outline->answer.arena;
    const struct focus focus = {FOCUS_FINDING,
                                .launch = launches_find(launches, finding->place),
                                .lane = MAX(finding->lane, 0),
                                .stage = finding->stage,
                                .wave = finding->has_no_wave ? UINT64_MAX : finding->wave,
                                .pc = finding->pc};

    array_push(arena, &outline->findings,
               (struct located_finding){finding_copy(arena, finding), focus});
}

static struct outline *create_outline(const struct request *request,
                                      const struct launch_list *launches)
{
    struct outline *outline = answer_create(sizeof *outline, request);

    outline->launch_count = launches->count;
    outline->cycles = launches->totals.cycles;
    return outline;
}

struct outline *outline_of_run(const struct request *request, const struct gpu *gpu,
                               const struct launch_list *launches, const char *const *names)
{
    struct outline *outline = create_outline(request, launches);
    struct arena *arena = &outline->answer.arena;

    for (uint32_t i = 0; i < launches->count; i++) {
        const struct launch_row *row = &launches->items[i];
        struct text text = {.arena = arena};
        launch_shape_print(&row->shape, &text);
        const char *label =
            names[i] ? arena_printf(arena, "%s %s", row->shape.is_draw ? "draw" : "dispatch",
                                    basename(names[i]))
                     : short_label(arena, &row->shape);
        add_event(outline, (struct listed_event){{i + 1}, label, text.chars, row->totals});
    }
    add_event(outline, (struct listed_event){{0}, "Result", "the picture that the job leaves"});
    outline->is_checked = gpu->accurate;
    if (gpu->accurate)
        outline->cycles = accurate_statistics(gpu)->cycles;
    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++)
        add_finding(outline, launches, gpu_finding(gpu, i));
    return outline;
}

static void add_launch(struct outline *outline, const struct capture_summary *summary,
                       uint32_t index)
{
    const struct launch_row *row = &summary->launches->items[index];
    const struct launch_detail *detail = &summary->details.items[index];
    struct arena *arena = &outline->answer.arena;
    struct text text = {.arena = arena};

    capture_launch_print(summary, index, &text);
    add_event(outline,
              (struct listed_event){{index + 1},
                                    launch_is_kernel(detail) ? arena_strdup(arena, detail->name)
                                                             : short_label(arena, &row->shape),
                                    text.chars,
                                    row->totals,
                                    launch_is_drivers_draw(&row->shape) ||
                                        (detail->only_moves_data && !launch_is_kernel(detail))});
    if (!outline->end.frame && (detail->targets & low_mask(MAX_COLOR_TARGETS) ||
                                !summary->details.items[outline->end.launch - 1].targets))
        outline->end = (struct event_id){index + 1};
}

static void list_events(struct outline *outline, const struct capture_summary *summary)
{
    struct arena *arena = &outline->answer.arena;
    uint32_t next = 0;

    outline->first_frame = summary->first_frame;
    outline->end.launch = MIN(summary->details.count, 1);
    for (uint32_t frame = 0; frame <= summary->frames; frame++) {
        const uint32_t first = next;
        while (next < summary->launches->count &&
               summary->details.items[next].frames_before == frame)
            add_launch(outline, summary, next++);
        if (frame == summary->frames)
            break;
        outline->end = (struct event_id){first + 1, frame + 1};
        add_event(outline, (struct listed_event){outline->end,
                                                 arena_printf(arena, "Present frame %" PRIu64,
                                                              summary->first_frame + frame),
                                                 "what the program showed"});
    }
}

static struct partners list_partners(struct arena *arena, const struct pairing *pairing,
                                     uint32_t launch_count)
{
    uint32_t *launches = arena_array(arena, uint32_t, launch_count + 1);

    array_foreach (pair, &pairing->pairs) {
        if (pair->launches[SIDE_ACTUAL] <= launch_count)
            launches[pair->launches[SIDE_ACTUAL]] = pair->launches[SIDE_REFERENCE];
    }
    return (struct partners){launches, launch_count + 1};
}

static struct outline *outline_of_captures(struct arena *scratch, const struct request *request,
                                           const struct capture_summary summaries[SIDE_COUNT])
{
    const struct capture_summary *actual = &summaries[SIDE_ACTUAL];
    const struct pairing pairing = pair_launches(scratch, summaries);
    struct outline *outline = create_outline(request, actual->launches);

    list_events(outline, actual);
    outline->partners = list_partners(&outline->answer.arena, &pairing, outline->launch_count);
    array_foreach (finding, &actual->findings)
        add_finding(outline, actual->launches, finding);
    if (actual->fault)
        fail(&outline->answer.error, actual->fault_status, "%s", actual->fault);
    return outline;
}

static bool summarize(struct arena *arena, struct worker *worker, enum side side, bool is_fast,
                      struct capture_summary summaries[SIDE_COUNT], struct error *error)
{
    const struct version *version = &worker_versions(worker)->sides[side];
    struct gpu_options options = version->settings.gpu;

    options.fast = is_fast;
    options.cancel = worker_cancel_flag(worker);
    return capture_summarize(arena, version->job->input.capture, options, &summaries[side], error);
}

static struct outline *outline_captures(struct arena *arena, struct worker *worker,
                                        const struct request *request, struct error *error)
{
    const bool are_same = worker_versions(worker)->are_same;
    struct capture_summary summaries[SIDE_COUNT];

    if (!summarize(arena, worker, SIDE_ACTUAL, true, summaries, error) ||
        (!are_same && !summarize(arena, worker, SIDE_REFERENCE, true, summaries, error)))
        return NULL;
    if (are_same)
        summaries[SIDE_REFERENCE] = summaries[SIDE_ACTUAL];
    worker_publish(worker, &outline_of_captures(arena, request, summaries)->answer);
    if (!summarize(arena, worker, SIDE_ACTUAL, false, summaries, error))
        return NULL;
    struct outline *outline = outline_of_captures(arena, request, summaries);
    outline->is_checked = true;
    return outline;
}

void outline_serve(struct worker *worker, const struct request *request)
{
    struct versions *versions = worker_versions(worker);
    struct outline *outline = NULL;
    struct arena arena = {0};
    struct error error = {0};

    if (versions_open(versions, request, &error) && version_is_capture(versions->sides))
        outline = outline_captures(&arena, worker, request, &error);
    if (!outline) {
        outline = answer_create(sizeof *outline, request);
        outline->answer.error = error;
    }
    arena_free(&arena);
    outline->answer.is_final = true;
    worker_publish(worker, &outline->answer);
}

uint32_t outline_find(const struct outline *outline, struct event_id event)
{
    uint32_t index = 0;

    while (index < outline->events.count &&
           !events_equal(outline->events.items[index].event, event))
        index++;
    return index;
}
