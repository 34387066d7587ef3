/* Runs the job under an observer, and prompts from inside its hooks whenever there is cause to
 * stop. */
#include <inttypes.h>

#include "tools/debug/state.h"
#include "tools/report.h"
#include "tools/values.h"
#include "util/number.h"

static void stop(struct debugger *debugger, const struct wave_event *event, const struct op *op,
                 bool op_has_run)
{
    debugger->event = event;
    debugger->op = op;
    debugger->op_has_run = op_has_run;
    debugger->steps_left = 0;
    debug_show_position(debugger);
    debug_prompt(debugger);
    debugger->event = NULL;
}

static bool step_is_over(struct debugger *debugger, const struct wave *wave, const struct op *op)
{
    if (!debugger->steps_left || (debugger->stepped && debugger->stepped != wave))
        return false;
    if (debugger->steps_lines && debugger->stepped) {
        const uint32_t line = debug_line_of(debugger, wave, op);
        if (!line || line == debugger->stepped_line)
            return false;
        debugger->stepped_line = line;
    }
    return --debugger->steps_left == 0;
}

/* While one wave is stepped, the others run on and hit no breakpoint. */
static bool is_watched(struct debugger *debugger, const struct wave *wave)
{
    if (debugger->steps_left && debugger->stepped)
        return debugger->stepped == wave;
    return debug_focus_lane(debugger, wave) != NO_LANE;
}

static void before_op(void *context, const struct wave_event *event, const struct op *op)
{
    struct debugger *debugger = context;
    const struct wave *wave = event->wave;

    if (debugger->cancel)
        return;
    debugger->latest = event;
    bool stops = *debugger->console->interrupt;
    if (is_watched(debugger, wave)) {
        stops |= breakpoints_check_before(debugger, wave, op);
        stops |= step_is_over(debugger, wave, op);
        if (debugger->focus.stops_at_start && debug_focus_lane(debugger, wave) != NO_LANE) {
            debugger->focus.stops_at_start = false;
            stops = true;
        }
    }
    if (stops && focus_is_one_lane(&debugger->focus) && wave != debugger->stepped)
        debugger->lane = (uint32_t)MAX(debug_focus_lane(debugger, wave), 0);
    if (stops)
        stop(debugger, event, op, false);
    if (is_watched(debugger, wave))
        breakpoints_remember(debugger, wave, op);
}

static void after_op(void *context, const struct wave_event *event, const struct op *op)
{
    struct debugger *debugger = context;
    const struct wave *wave = event->wave;

    if (!debugger->cancel && is_watched(debugger, wave) &&
        breakpoints_check_after(debugger, wave, op))
        stop(debugger, event, op, true);
}

static void launch_start(void *context, const struct workload *workload, uint64_t cycle)
{
    struct debugger *debugger = context;
    (void)cycle;
    debugger->workload = workload;
    debugger->latest = NULL;
}

/* A fault ends the launch at once, but the wave is still there to be looked at. */
static void launch_end(void *context, const struct workload *workload, uint64_t cycle)
{
    struct debugger *debugger = context;
    const struct wave *wave = debugger->latest ? debugger->latest->wave : NULL;

    (void)workload, (void)cycle;
    if (!debugger->cancel && wave && wave->state == WAVE_FAULTED) {
        text_printf(&debugger->output, "%s\n", wave->group->error->message);
        stop(debugger, debugger->latest, wave->op, false);
    }
}

static void wave_start(void *context, const struct wave_event *event)
{
    struct debugger *debugger = context;
    debugger->notes[event->wave->slot] = (struct wave_note){.focus_serial = UINT32_MAX};
}

static void wave_end(void *context, const struct wave_event *event)
{
    struct debugger *debugger = context;

    if (debugger->stepped != event->wave)
        return;
    if (debugger->steps_left && event->wave->state == WAVE_ENDED)
        text_printf(&debugger->output, "Wave %" PRIu64 " has ended.\n", event->wave->number);
    debugger->stepped = NULL;
    debugger->steps_left = MIN(debugger->steps_left, 1);
}

static bool load_shader(void *context, const struct job_shader *shader,
                        struct loaded_shader *loaded, struct error *error)
{
    struct debugger *debugger = context;

    if (!job_load_shader(debugger->run.arena, debugger->run.device, shader, loaded, error))
        return false;
    array_push(&debugger->arena, &debugger->shaders, *loaded);
    return true;
}

static void report_end(struct debugger *debugger)
{
    const struct gpu *gpu = debugger->run.device->gpu;

    if (debugger->run.result.printed)
        text_append(&debugger->output, debugger->run.result.printed);
    if (debugger->run.result.returned)
        output_print(&debugger->run.result, debugger->run.result.returned, &debugger->output);
    array_foreach (failure, &debugger->run.result.failures)
        text_printf(&debugger->output, "%s\n", *failure);
    report_findings(gpu, 0, &debugger->output);
    if (debugger->focus.stops_at_start)
        text_append(&debugger->output, "No wave was in the focus.\n");
    breakpoints_report_unreached(debugger);
    text_printf(&debugger->output,
                "Finished: %" PRIu64 " instructions, %" PRIu64 " cycles, %u findings.\n",
                gpu->counts.instructions, accurate_statistics(gpu)->cycles, gpu_finding_count(gpu));
}

static void execute(struct debugger *debugger)
{
    const struct observer observer = {
        .context = debugger,
        .launch_start = launch_start,
        .launch_end = launch_end,
        .wave_start = wave_start,
        .wave_end = wave_end,
        .before_op = before_op,
        .after_op = after_op,
    };
    struct settings settings = debugger->settings;
    struct arena arena = {0};
    struct error error;

    settings.gpu.fast = false;
    settings.gpu.observer = &observer;
    settings.gpu.cancel = &debugger->cancel;
    debugger->cancel = debugger->restarts = false;
    debugger->focus.stops_at_start = !focus_is_everywhere(&debugger->focus);
    debugger->shaders.count = 0;
    debugger->stepped = NULL;
    debugger->run = (struct job_run){&arena,
                                     debugger->job,
                                     debugger->options,
                                     device_create(&settings, &error),
                                     {load_shader, debugger}};

    struct device *device = debugger->run.device;
    if (device)
        debugger->notes = arena_array(&arena, struct wave_note, gpu_wave_slots(device->gpu));
    bool finished = device && job_execute(&debugger->run, &error);
    if (finished && !debugger->cancel)
        report_end(debugger);
    else if (!debugger->cancel && !debugger->console->complain(debugger->console->context, &error))
        debugger->quits = true;
    device_destroy(device);
    arena_free(&arena);
}

void debugger_run(const struct job *job, const struct job_options *options,
                  const struct settings *settings, const struct console *console)
{
    struct debugger debugger = {job, *options, *settings, console, .repeated = ""};

    debugger.output.arena = &debugger.arena;
    while (!debugger.quits) {
        if (!debugger.restarts)
            debug_prompt(&debugger);
        if (!debugger.quits)
            execute(&debugger);
    }
    arena_free(&debugger.arena);
}

static bool resume(struct debugger *debugger, uint64_t steps, bool steps_lines)
{
    debugger->resumes = true;
    debugger->steps_left = steps;
    debugger->steps_lines = steps_lines;
    debugger->stepped = debugger->event ? debugger->event->wave : NULL;
    if (debugger->event)
        debugger->stepped_line = debug_line_of(debugger, debugger->stepped, debugger->op);
    return true;
}

bool debug_continue(struct debugger *debugger, const char *const *words, struct error *error)
{
    (void)words, (void)error;
    return resume(debugger, 0, false);
}

bool debug_run(struct debugger *debugger, const char *const *words, struct error *error)
{
    debugger->cancel = debugger->restarts = true;
    return debug_continue(debugger, words, error);
}

bool debug_start(struct debugger *debugger, const char *const *words, struct error *error)
{
    return debug_run(debugger, words, error) && resume(debugger, 1, false);
}

bool debug_quit(struct debugger *debugger, const char *const *words, struct error *error)
{
    debugger->cancel = debugger->quits = true;
    return debug_continue(debugger, words, error);
}

static bool step(struct debugger *debugger, const char *count, bool lines, struct error *error)
{
    uint64_t steps = 1;
    return (!count || number_parse_u64(count, 1, UINT64_MAX, &steps, error)) &&
           resume(debugger, steps, lines);
}

bool debug_step_instruction(struct debugger *debugger, const char *const *words,
                            struct error *error)
{
    return step(debugger, words[1], false, error);
}

/* Code without a line table is stepped by instruction. */
bool debug_step_line(struct debugger *debugger, const char *const *words, struct error *error)
{
    const struct program *program =
        debugger->event ? debug_program(debugger, debugger->event->wave) : NULL;
    return step(debugger, words[1], program && program->lines.count, error);
}
