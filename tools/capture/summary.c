#include "tools/capture/summary.h"

#include <inttypes.h>

enum { SUMMARY_VERSION = 1 };

const char *target_name(uint32_t number)
{
    static const char *const names[TARGET_STENCIL + 1] = {
        "colour 0", "colour 1", "colour 2", "colour 3", "colour 4",
        "colour 5", "colour 6", "colour 7", "depth",    "stencil"};

    return names[number];
}

static void add_detail(struct arena *arena, struct capture_summary *summary, struct gpu *gpu,
                       const struct replay *replay)
{
    const struct ring_launch *launch = replay_launch(replay);
    struct launch_detail detail = {arena_strdup(arena, replay_position(replay).name),
                                   summary->frames};
    struct draw_targets targets = {0};
    struct error told_later;

    if (launch->is_draw)
        draw_find_targets(gpu, launch->registers, &launch->draw, &targets, &told_later);
    for (uint32_t i = 0; i < targets.count; i++)
        detail.targets |= 1u << targets.items[i].number;
    detail.width = targets.items[0].width;
    detail.height = targets.items[0].height;
    array_push(arena, &summary->details, detail);
}

bool capture_summarize(struct arena *arena, const struct capture *capture,
                       struct capture_summary *summary, struct error *error)
{
    const struct gpu_options options = {capture->target, .fast = true, .no_checkers = true,
                                        .after_launch = launches_collect(arena)};
    struct gpu *gpu = gpu_create(&options, error);
    enum replay_event event;
    bool played;

    if (!gpu)
        return false;
    struct replay *replay = replay_create(capture, gpu);
    *summary = (struct capture_summary){capture, options.after_launch.context};
    while ((played = replay_next(replay, &event, error)) && event != REPLAY_END) {
        if (event == REPLAY_LAUNCH)
            add_detail(arena, summary, gpu, replay);
        if (event == REPLAY_FRAME && !summary->frames++)
            summary->first_frame = replay_position(replay).frame;
    }
    summary->fault = played ? NULL : arena_strdup(arena, error->message);
    replay_destroy(replay);
    gpu_destroy(gpu);
    return played || error->status != STATUS_BAD_INPUT;
}

/* Its number as the program counted it, or 0 if no frame follows the launch. */
static uint64_t frame_of(const struct capture_summary *summary, const struct launch_detail *detail)
{
    return detail->frames_before < summary->frames ? summary->first_frame + detail->frames_before
                                                   : 0;
}

static void print_launch(const struct capture_summary *summary, uint32_t index, struct text *text)
{
    const struct launch_detail *detail = &summary->details.items[index];
    const char *separator = " to";

    text_printf(text, "%6u  ", index + 1);
    if (frame_of(summary, detail))
        text_printf(text, "frame %" PRIu64 ", ", frame_of(summary, detail));
    text_printf(text, "%s: ", detail->name);
    launch_shape_print(&summary->launches->items[index].shape, text);
    foreach_bit (number, detail->targets) {
        text_printf(text, "%s %s", separator, target_name(number));
        separator = ",";
    }
    if (detail->targets)
        text_printf(text, " (%ux%u)", detail->width, detail->height);
    text_append(text, "\n");
}

void capture_summary_print(const struct capture_summary *summary, struct text *text)
{
    char spec[TARGET_SPEC_BYTES];

    target_write_spec(&summary->capture->target, spec);
    text_printf(text, "gpu          %s (%s)\nframes       %u\nlaunches     %u\n", spec,
                summary->capture->target.gfx_name, summary->frames, summary->launches->count);
    for (uint32_t i = 0; i < summary->launches->count; i++)
        print_launch(summary, i, text);
    if (summary->fault)
        text_printf(text, "It stops at %s\n", summary->fault);
    else if (summary->capture->is_cut_short)
        text_append(text, "It was cut short here.\n");
}

json_t *capture_summary_json(const struct capture_summary *summary)
{
    json_t *launches = launches_json(summary->launches), *launch;
    size_t index;

    json_array_foreach (launches, index, launch) {
        const struct launch_detail *detail = &summary->details.items[index];
        const uint64_t frame = frame_of(summary, detail);
        json_t *targets = json_array();
        foreach_bit (number, detail->targets)
            json_array_append_new(targets, json_string(target_name(number)));
        json_object_del(launch, "cycles");
        json_object_del(launch, "findings");
        json_object_update_new(
            launch, json_pack("{s:s, s:o, s:o}", "name", detail->name, "frame",
                              frame ? json_integer((json_int_t)frame) : json_null(), "targets", targets));
    }
    return json_pack("{s:i, s:s, s:I, s:o, s:b, s:o}", "version", SUMMARY_VERSION, "gpu",
                     summary->capture->target.name, "frames", (json_int_t)summary->frames,
                     "launches", launches, "cut_short", summary->capture->is_cut_short, "fault",
                     summary->fault ? json_text(summary->fault) : json_null());
}
