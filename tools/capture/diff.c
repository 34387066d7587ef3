/* Each capture is first replayed alone, for its launches, findings and faults. Then the two go in
 * step from pair to pair. Where they differ only by rounding, the second takes the first one's
 * values, so that every launch is judged on the same inputs. */
#include "tools/capture/diff.h"

#include <inttypes.h>

#include "tools/capture/blame.h"
#include "tools/capture/pairing.h"
#include "tools/capture/rounding.h"
#include "tools/diff/new_finding.h"

enum { DIFFERENCE_GAIN = 8, WRONG_COLOR = 0xff0000, FRAME_TOLERANCE = 1 };

struct shown_frame {
    struct image picture; /* without pixels if the GPU could not see it */
    uint64_t number, launches;
    struct arena arena;
};

struct side {
    struct gpu *gpu;
    struct replay *replay;
    ARRAY(struct shown_frame) frames;
};

struct comparison_run {
    struct arena *arena;
    struct capture_summary summaries[2];
    struct side sides[2];
    uint32_t frames_compared, pairs_compared;
    uint64_t rounded;
    struct diff_result *result;
};

static void name_launch(struct comparison_run *run, uint32_t side, uint32_t launch)
{
    struct text text = {.arena = run->arena};

    text_printf(&text, "%u of %s, ", launch, run->summaries[side].capture->path);
    capture_launch_print(&run->summaries[side], launch - 1, &text);
    run->result->launch_names[side] = text.chars;
    if (side || !run->result->first_bad_launch)
        run->result->first_bad_launch = launch;
}

static void keep_frame(struct comparison_run *run, struct side *side)
{
    const struct replay_position position = replay_position(side->replay);
    struct shown_frame frame = {.number = position.frame, .launches = position.launches};
    struct target_image image;
    struct texels texels;
    struct error unreadable;

    if (replay_frame(side->replay, &image) &&
        texels_read(&frame.arena, side->gpu, &image, 0, &texels, &unreadable))
        frame.picture = texels_picture(&frame.arena, &texels);
    array_push(run->arena, &side->frames, frame);
}

/* Stops before that launch, or for 0 at the end. */
static bool advance(struct comparison_run *run, struct side *side, uint32_t launch,
                    struct error *error)
{
    enum replay_event event;

    do {
        if (!replay_next(side->replay, &event, error))
            return false;
        if (event == REPLAY_FRAME)
            keep_frame(run, side);
    } while (event != REPLAY_END &&
             (event != REPLAY_LAUNCH || replay_position(side->replay).launches != launch));
    return event == REPLAY_LAUNCH || !launch ||
           fail(error, STATUS_UNSUPPORTED, "rounding has changed which launches are made");
}

static const char *pixel_text(struct arena *arena, const struct image *image, uint32_t x,
                              uint32_t y)
{
    return arena_printf(arena, "#%06x", pixel_color(image_pixel(image, x, y)));
}

/* The paired launches have agreed, so a difference is the doing of the driver's own. */
static void compare_frames(struct comparison_run *run, const struct shown_frame *frames[2])
{
    const struct image *a = &frames[0]->picture, *b = &frames[1]->picture;
    struct diff_result *result = run->result;
    struct arena *arena = run->arena;

    if (!a->pixels || !b->pixels)
        return;
    const char *name = arena_printf(arena, "frame %" PRIu64, frames[1]->number);
    if (a->width != b->width || a->height != b->height) {
        array_push(arena, &result->notes, arena_printf(arena, "%s has another size", name));
    } else {
        const struct image_difference difference = image_compare(a, b, FRAME_TOLERANCE);
        const uint32_t x = difference.worst_x, y = difference.worst_y;
        if (!difference.pixels)
            return;
        result->wrong = (struct diff_places){
            difference.pixels,         name, true, x, y, 0, pixel_text(arena, a, x, y),
            pixel_text(arena, b, x, y)};
        result->difference = image_subtract(arena, a, b, DIFFERENCE_GAIN);
        array_push(arena, &result->notes,
                   "the program's launches agree, so the driver's own clears or copies differ");
    }
    result->verdict = DIFF_VALUES;
    result->reference = image_copy(arena, *a);
    result->actual = image_copy(arena, *b);
}

static void compare_new_frames(struct comparison_run *run)
{
    struct side *sides = run->sides;

    for (uint32_t *n = &run->frames_compared;
         *n < MIN(sides[0].frames.count, sides[1].frames.count) && !run->result->verdict; ++*n) {
        compare_frames(run, (const struct shown_frame *[]){&sides[0].frames.items[*n],
                                                           &sides[1].frames.items[*n]});
        arena_free(&sides[0].frames.items[*n].arena);
        arena_free(&sides[1].frames.items[*n].arena);
    }
}

static const char *output_name(struct arena *arena, const struct output_site *site)
{
    const struct launch_output *output =
        site->outputs->sides[!site->outputs->sides[1]->is_unwritten];
    const char *name =
        output->kind == OUTPUT_TARGET
            ? target_name(output->image.number)
            : arena_printf(arena, "the %s at 0x%" PRIx64,
                           output->kind == OUTPUT_IMAGE ? "image" : "buffer", output->address);

    return site->layer ? arena_printf(arena, "layer %u of %s", site->layer, name) : name;
}

/* Values outside 0..1 look alike, so the wrong pixels are marked. */
static void take_pictures(struct comparison_run *run, const struct output_sites *wrong)
{
    const struct output_site *first = wrong->items;
    struct diff_result *result = run->result;
    struct image *pictures[] = {&result->reference, &result->actual};
    struct texels texels;
    struct error unreadable;

    for (uint32_t side = 0; side < 2; side++) {
        const struct launch_output *output = first->outputs->sides[side];
        if (!output->is_unwritten && texels_read(run->arena, run->sides[side].gpu, &output->image,
                                                 first->layer, &texels, &unreadable))
            *pictures[side] = texels_picture(run->arena, &texels);
    }
    if (pictures[0]->width != pictures[1]->width || pictures[0]->height != pictures[1]->height ||
        !pictures[0]->pixels)
        return;
    result->difference = image_subtract(run->arena, pictures[0], pictures[1], 1);
    array_foreach (site, wrong) {
        if (site->outputs == first->outputs && site->layer == first->layer)
            pixel_set_color(image_pixel(&result->difference, site->x, site->y), WRONG_COLOR);
    }
}

static void report_wrong(struct comparison_run *run, struct watched launches[2],
                         const struct output_sites *wrong)
{
    const struct output_site *first = wrong->items;
    struct diff_result *result = run->result;
    struct arena *arena = run->arena;

    result->verdict = DIFF_VALUES;
    result->wrong = (struct diff_places){
        .output = output_name(arena, first),
        .is_pixel = first->outputs->sides[0]->kind != OUTPUT_BUFFER,
        .x = first->x,
        .y = first->y,
        .offset = first->offsets[1],
        .reference = site_text(arena, first, 0),
        .actual = site_text(arena, first, 1),
    };
    array_foreach (site, wrong)
        result->wrong.count += site->outputs == first->outputs &&
                               (site == first || site[-1].offsets[1] != site->offsets[1]);
    if (result->wrong.is_pixel)
        take_pictures(run, wrong);
    blame_site(arena, launches, first, result);
}

/* Depth that differs in its last bits is left alone: a later pass may test it for equality. */
static void even_out(struct comparison_run *run, const struct output_sites *sites)
{
    array_foreach (site, sites) {
        if (!site->is_negligible || site->outputs->sides[0]->image.number != TARGET_DEPTH)
            site_take_reference(site);
    }
    run->rounded += sites->count;
}

static bool compare_pair(struct comparison_run *run, const struct launch_pair *pair,
                         struct error *error)
{
    struct watched launches[2] = {0};
    struct arena arena = {0};
    bool ran = true;

    for (uint32_t side = 0; side < 2 && ran; side++)
        ran = watched_run(&launches[side], run->sides[side].replay, run->sides[side].gpu, error);
    if (ran) {
        const struct output_sites sites = sites_compare(&arena, launches);
        const struct output_sites wrong = rounding_sift(&arena, launches, &sites);
        run->pairs_compared++;
        if (wrong.count) {
            name_launch(run, 0, pair->launches[0]);
            name_launch(run, 1, pair->launches[1]);
            report_wrong(run, launches, &wrong);
        } else {
            even_out(run, &sites);
        }
    }
    watched_free(&launches[0]);
    watched_free(&launches[1]);
    arena_free(&arena);
    return ran;
}

/* The last launch that ends well. */
static uint32_t last_sound_launch(const struct capture_summary *summary)
{
    return summary->launches->count - (summary->fault && summary->launches->count);
}

/* Goes no further than the second capture's launch `last`; for UINT32_MAX, to the end of both. */
static bool compare_in_step(struct comparison_run *run, const struct pairing *pairing,
                            uint32_t last, struct error *error)
{
    for (uint32_t i = 0; i <= pairing->pairs.count && !run->result->verdict; i++) {
        const struct launch_pair end = {0},
                                 *pair = i < pairing->pairs.count ? &pairing->pairs.items[i] : &end;
        if (pair == &end
                ? last != UINT32_MAX || run->summaries[0].fault
                : pair->launches[1] > last || pair->launches[0] > last_sound_launch(run->summaries))
            break;
        if (!advance(run, &run->sides[0], pair->launches[0], error) ||
            !advance(run, &run->sides[1], pair->launches[1], error))
            return false;
        compare_new_frames(run);
        if (pair != &end && !run->result->verdict && !compare_pair(run, pair, error))
            return false;
    }
    return true;
}

static const struct finding *find_new_finding(struct comparison_run *run, uint32_t *launch)
{
    struct placed_findings findings[2] = {0};

    for (uint32_t side = 0; side < 2; side++) {
        array_foreach (finding, &run->summaries[side].findings)
            array_push(run->arena, &findings[side], (struct placed_finding){*finding});
    }
    const struct finding *finding = first_new_finding(&findings[1], &findings[0], false);
    const uint32_t number = finding ? launches_find(run->summaries[1].launches, finding->place) : 0;
    if (number)
        *launch = number;
    return finding;
}

/* What is left to say when no value has differed. */
static bool judge_the_rest(struct comparison_run *run, const struct pairing *pairing,
                           struct error *error)
{
    const struct capture_summary *summaries = run->summaries;
    struct diff_result *result = run->result;
    const uint32_t side = pairing->unmatched.launches[1] != 0;

    for (uint32_t i = 0; i < 2; i++) {
        if (summaries[i].fault && (!i || summaries[i].fault_status != STATUS_FAULT))
            return fail(error, summaries[i].fault_status, "%s: %s", summaries[i].capture->path,
                        summaries[i].fault);
    }
    if (summaries[1].fault) {
        result->verdict = DIFF_FAULT;
        result->fault = summaries[1].fault;
        if (summaries[1].launches->count)
            name_launch(run, 1, summaries[1].launches->count);
    } else if (pairing->unmatched.launches[side]) {
        result->verdict = DIFF_VALUES;
        name_launch(run, side, pairing->unmatched.launches[side]);
        array_push(
            run->arena, &result->notes,
            arena_printf(run->arena, "%s has no such launch", summaries[!side].capture->path));
    }
    return true;
}

static bool judge(struct comparison_run *run, struct error *error)
{
    const struct pairing pairing = pair_launches(run->arena, run->summaries);
    const bool is_uneven = pairing.unmatched.launches[0] || pairing.unmatched.launches[1];
    struct diff_result *result = run->result;
    uint32_t finding_launch = UINT32_MAX;
    const struct finding *finding = find_new_finding(run, &finding_launch);
    const uint32_t last =
        run->summaries[1].fault || is_uneven ? last_sound_launch(&run->summaries[1]) : UINT32_MAX;

    if (!compare_in_step(run, &pairing, MIN(last, finding_launch), error))
        return false;
    if (finding && (!result->verdict || result->first_bad_launch == finding_launch)) {
        result->verdict = DIFF_FINDING;
        result->finding = finding;
        if (finding_launch != UINT32_MAX)
            name_launch(run, 1, finding_launch);
    }
    result->coverage = arena_printf(
        run->arena,
        "%u pairs of %u and %u launches, and %u frames; %" PRIu64 " numbers differ by rounding",
        run->pairs_compared, run->summaries[0].launches->count, run->summaries[1].launches->count,
        run->frames_compared, run->rounded);
    return result->verdict || judge_the_rest(run, &pairing, error);
}

static bool open_side(struct comparison_run *run, uint32_t side, const struct diff_subject *subject,
                      struct error *error)
{
    const struct capture *capture = subject->job->input.capture;
    struct gpu_options options = subject->settings.gpu;

    if (!capture_summarize(run->arena, capture, options, &run->summaries[side], error))
        return false;
    options.no_checkers = true;
    if (!(run->sides[side].gpu = gpu_create(&options, error)))
        return false;
    run->sides[side].replay = replay_create(capture, run->sides[side].gpu);
    replay_obey_host_writes(run->sides[side].replay, &run->summaries[side].host_writes);
    return true;
}

bool diff_captures(struct arena *arena, const struct diff_subject subjects[2],
                   struct diff_result *result, struct error *error)
{
    struct comparison_run run = {arena, .result = result};

    *result = (struct diff_result){0};
    if (subjects[0].job->kind != JOB_CAPTURE || subjects[1].job->kind != JOB_CAPTURE)
        return fail(error, STATUS_BAD_INPUT, "a capture can be compared only with another capture");
    const bool judged = open_side(&run, 0, &subjects[0], error) &&
                        open_side(&run, 1, &subjects[1], error) && judge(&run, error);
    for (uint32_t side = 0; side < 2; side++) {
        array_foreach (frame, &run.sides[side].frames)
            arena_free(&frame->arena);
        replay_destroy(run.sides[side].replay);
        gpu_destroy(run.sides[side].gpu);
    }
    return judged;
}
