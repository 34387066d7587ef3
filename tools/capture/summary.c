#include "tools/capture/summary.h"

#include <inttypes.h>

#include "isa/codec.h"
#include "isa/effects.h"
#include "sim/core/stage_registers.h"
#include "tools/report.h"

enum { SUMMARY_VERSION = 1, LONGEST_COPY_BYTES = 1024, LONGEST_INSTRUCTION_BYTES = 8 };

const char *target_name(uint32_t number)
{
    static const char *const names[TARGET_STENCIL + 1] = {
        "colour 0", "colour 1", "colour 2", "colour 3", "colour 4",
        "colour 5", "colour 6", "colour 7", "depth",    "stencil"};

    return names[number];
}

static bool stores_computed(const struct inst *inst, const bool is_computed[VGPR_HARDWARE_COUNT])
{
    const struct operand data = inst->src[1];

    for (uint32_t i = 0; opcode_has(inst->opcode, OPCODE_STORE) && i < data.dwords; i++) {
        if (data.kind != OPERAND_VGPR || is_computed[(data.value + i) % VGPR_HARDWARE_COUNT])
            return true;
    }
    return opcode_has(inst->opcode, OPCODE_ATOMIC);
}

/* Whether a short shader stores only what it has loaded, or was given in SGPRs. */
static bool only_moves_data(const struct gpu *gpu, uint64_t entry)
{
    bool is_computed[VGPR_HARDWARE_COUNT] = {true, true, true}; /* the work-item's ids */
    struct inst inst;

    for (uint64_t at = entry; at - entry < LONGEST_COPY_BYTES; at += inst.size) {
        const uint8_t *bytes = memory_line_bytes(&gpu->memory, at, LONGEST_INSTRUCTION_BYTES);
        if (!bytes || !isa_decode(&gpu->options.target, bytes, LONGEST_INSTRUCTION_BYTES, &inst) ||
            stores_computed(&inst, is_computed))
            return false;
        if (!inst_flow(&inst))
            return true;
        const struct operand source = inst.src[0];
        const bool moves = opcode_has(inst.opcode, OPCODE_LOAD) ||
                           (inst.opcode == OP_v_mov_b32 &&
                            (source.kind != OPERAND_VGPR || !is_computed[source.value]));
        for (uint32_t i = 0; inst.dst.kind == OPERAND_VGPR && i < inst.dst.dwords; i++)
            is_computed[(inst.dst.value + i) % VGPR_HARDWARE_COUNT] = !moves;
    }
    return false;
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
    else
        detail.only_moves_data = only_moves_data(
            gpu, stage_decode(&gpu->options.target, launch->registers, HW_CS).entry);
    for (uint32_t i = 0; i < targets.count; i++)
        detail.targets |= 1u << targets.items[i].number;
    detail.width = targets.items[0].width;
    detail.height = targets.items[0].height;
    array_push(arena, &summary->details, detail);
}

bool capture_summarize(struct arena *arena, const struct capture *capture,
                       struct gpu_options options, struct capture_summary *summary,
                       struct error *error)
{
    options.after_launch = launches_collect(arena);
    struct gpu *gpu = gpu_create(&options, error);
    enum replay_event event;
    bool played;

    if (!gpu)
        return false;
    struct replay *replay = replay_create(capture, gpu);
    *summary =
        (struct capture_summary){capture, options.after_launch.context, .host_writes.arena = arena};
    replay_note_host_writes(replay, &summary->host_writes);
    while ((played = replay_next(replay, &event, error)) && event != REPLAY_END) {
        if (event == REPLAY_LAUNCH)
            add_detail(arena, summary, gpu, replay);
        if (event == REPLAY_FRAME && !summary->frames++)
            summary->first_frame = replay_position(replay).frame;
    }
    summary->fault = played ? NULL : arena_strdup(arena, error->message);
    summary->fault_status = played ? STATUS_OK : error->status;
    for (uint32_t i = 0; i < gpu_finding_count(gpu); i++)
        array_push(arena, &summary->findings, finding_copy(arena, gpu_finding(gpu, i)));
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

void capture_launch_print(const struct capture_summary *summary, uint32_t index, struct text *text)
{
    const struct launch_detail *detail = &summary->details.items[index];
    const char *separator = " to";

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
}

void capture_summary_print(const struct capture_summary *summary, struct text *text)
{
    char spec[TARGET_SPEC_BYTES];

    target_write_spec(&summary->capture->target, spec);
    text_printf(text, "gpu          %s (%s)\nframes       %u\nlaunches     %u\n", spec,
                summary->capture->target.gfx_name, summary->frames, summary->launches->count);
    for (uint32_t i = 0; i < summary->launches->count; i++) {
        text_printf(text, "%6u  ", i + 1);
        capture_launch_print(summary, i, text);
        text_append(text, "\n");
    }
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
        json_object_update_new(launch,
                               json_pack("{s:s, s:o, s:o}", "name", detail->name, "frame",
                                         frame ? json_integer((json_int_t)frame) : json_null(),
                                         "targets", targets));
    }
    return json_pack("{s:i, s:s, s:I, s:o, s:b, s:o}", "version", SUMMARY_VERSION, "gpu",
                     summary->capture->target.name, "frames", (json_int_t)summary->frames,
                     "launches", launches, "cut_short", summary->capture->is_cut_short, "fault",
                     summary->fault ? json_text(summary->fault) : json_null());
}
