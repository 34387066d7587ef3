#include "sim/engine/fast/fast.h"

#include "sim/core/code_cache.h"
#include "sim/engine/jit/jit.h"
#include "util/parallel.h"

/* A wave gives way to the others of its group this often, in case it spins on one of them. */
enum { STEPS_PER_TURN = 1 << 16 };

/* Sharing a launch costs about as much as this many instructions, and starting a wave as that. */
enum { SHORT_LAUNCH = 1 << 12, WAVE_WEIGHT = 40 };

struct fast_launch {
    struct gpu *gpu;
    const struct workload *workload;
    uint32_t threads;    /* of this slice, like the next */
    bool has_group_code; /* that suits the launch */
    uint64_t turn;       /* instructions */
    uint64_t slice;      /* a worker claims no more after that many, for the JIT to have its turn */
    struct worker *workers;
    /* Later streams are abandoned and earlier ones finished, so that the fault that is reported
     * does not depend on the threads' timing. */
    _Atomic uint64_t first_faulted_stream;
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t next_stream;
};

struct worker {
    _Alignas(CACHE_LINE_BYTES) struct fast_launch *launch;
    struct group *group;
    struct stream stream;
    struct gpu_counts counts; /* of this slice, like the next */
    struct launch_progress progress;
    uint32_t failed_groups, groups_to_skip;
    uint64_t host_state;
    /* If it has any, the host's floating-point controls are as a wave of that MODE left them. */
    bool has_controls;
    uint32_t mode;
    struct alu_state controls;
    struct arena arena;
    struct error error;
};

static void take_controls(const struct worker *worker, struct wave *wave)
{
    if (worker->has_controls && worker->mode == wave->mode)
        wave->alu = worker->controls;
    else
        alu_enter(wave);
}

static void leave_controls(struct worker *worker, const struct wave *wave)
{
    worker->has_controls = true;
    worker->mode = wave->mode;
    worker->controls = wave->alu;
}

static void run_turn(struct worker *worker, struct wave *wave)
{
    const struct op *op = wave->op;
    const uint64_t turn_end = wave->executed + worker->launch->turn;

    wave->turn_end = turn_end;
    take_controls(worker, wave);
    do {
        worker->progress.interpreted += !op->translated;
        op = (op->translated ? op->translated : op->run)(wave, op);
    } while (++wave->executed < turn_end && op);
    leave_controls(worker, wave);
    if (op)
        wave->op = op;
    if (op || (wave->state == WAVE_AT_BARRIER && wave->executed > worker->launch->turn))
        wave_must_stop(wave);
}

/* Gives each running wave a turn, after opening the barrier if it is told to. Returns the states
 * that the waves are left in, as bits. */
static uint32_t run_round(struct worker *worker, bool opens_barrier)
{
    const struct group *group = worker->group;
    const bool has_exits = group->code->has_exits;
    uint32_t states = 0;

    for (struct wave *wave = group->waves, *end = wave + group->wave_count;
         wave < end && !get_bit(states, WAVE_FAULTED); wave++) {
        if (opens_barrier && wave->state == WAVE_AT_BARRIER)
            wave->state = WAVE_RUNNING;
        if (has_exits && wave->state == WAVE_RUNNING)
            wave_leave_outdated_code(wave);
        if (wave->state == WAVE_RUNNING)
            run_turn(worker, wave);
        states |= 1u << wave->state;
    }
    return states;
}

static bool abandoned(const struct worker *worker)
{
    return worker->stream.index > worker->launch->first_faulted_stream;
}

static void restore_controls(struct worker *worker)
{
    if (worker->has_controls)
        alu_restore_host_state(worker->host_state);
    worker->has_controls = false;
}

static bool run_group(struct worker *worker)
{
    uint32_t states = 1u << (wave_must_stop(worker->group->waves) ? WAVE_FAULTED : WAVE_RUNNING);

    while (states != 1u << WAVE_ENDED && !get_bit(states, WAVE_FAULTED) && !abandoned(worker))
        states = run_round(worker, !get_bit(states, WAVE_RUNNING));
    if (worker->launch->workload->uses_floats)
        restore_controls(worker);
    group_count(worker->group, &worker->counts);
    return states == 1u << WAVE_ENDED;
}

/* Where a group's guards keep failing, it is tried less often. */
static bool run_group_at_once(struct worker *worker)
{
    enum { MOST_SKIPPED = 32 };
    const struct workload *workload = worker->launch->workload;
    struct wave *wave = worker->group->waves;

    if (worker->groups_to_skip) {
        worker->groups_to_skip--;
        return false;
    }
    if (!workload->start_first_wave(workload->context, worker->stream.index, worker->group) ||
        wave_must_stop(wave))
        return false;
    take_controls(worker, wave);
    const bool has_run = !workload->code->run_group(wave, wave->op);
    leave_controls(worker, wave);
    worker->failed_groups = has_run ? 0 : worker->failed_groups + 1;
    worker->groups_to_skip = MIN(worker->failed_groups / 8, MOST_SKIPPED);
    worker->progress.groups_at_once += has_run;
    worker->counts.waves += has_run * workload->waves_per_group;
    worker->counts.instructions += wave->executed * workload->waves_per_group;
    return has_run;
}

static bool run_stream(struct worker *worker, uint64_t index)
{
    const struct workload *workload = worker->launch->workload;

    worker->stream.index = index;
    worker->stream.groups_started = 0;
    if (abandoned(worker))
        return false;
    if (worker->launch->has_group_code && run_group_at_once(worker))
        return true;
    while (workload->next_group(workload->context, &worker->stream, worker->group)) {
        worker->stream.groups_started++;
        if (!run_group(worker))
            return false;
        if (workload->retire_group)
            workload->retire_group(workload->context, worker->group);
    }
    return true;
}

static void note_fault(struct fast_launch *launch, uint64_t stream)
{
    uint64_t first = launch->first_faulted_stream;
    while (stream < first &&
           !atomic_compare_exchange_weak(&launch->first_faulted_stream, &first, stream)) {
    }
}

/* A worker claims enough streams at once to make light of the others' claims, but few towards the
 * end, and never so many that a group that waits for an earlier one would seem hung. */
static void run_streams(struct worker *worker)
{
    enum { BATCH_INSTRUCTIONS = 1 << 14, MAX_BATCH = 64 };
    struct fast_launch *launch = worker->launch;
    const uint64_t count = launch->workload->stream_count;
    uint64_t streams = 0, executed = 0;

    for (uint64_t first, batch = 1;
         executed < launch->slice &&
         (first = atomic_fetch_add(&launch->next_stream, batch)) < count;) {
        const uint64_t end = MIN(first + batch, count);
        for (uint64_t index = first; index < end; index++) {
            if (!run_stream(worker, index)) {
                note_fault(launch, index);
                return;
            }
        }
        streams += batch;
        executed = worker->counts.instructions;
        batch = MIN(BATCH_INSTRUCTIONS * streams / (executed + streams),
                    (count - end) / launch->threads / 4);
        batch = CLAMP(batch, 1, MAX_BATCH);
    }
}

static void prepare_worker(struct fast_launch *launch, uint32_t number)
{
    const struct workload *workload = launch->workload;
    struct worker *worker = &launch->workers[number];

    worker->launch = launch;
    worker->group = group_create(&worker->arena, launch->gpu, workload,
                                 number * workload->waves_per_group, &worker->error);
    worker->group->memos = arena_array(&worker->arena, struct op_memo *, RECENT_PLACES);
    worker->stream.data =
        arena_alloc(&worker->arena, align_up(workload->stream_bytes, CACHE_LINE_BYTES));
}

static void work(void *context, uint64_t number)
{
    struct fast_launch *launch = context;
    struct worker *worker = &launch->workers[number];

    if (launch->next_stream >= launch->workload->stream_count)
        return;
    if (!worker->group)
        prepare_worker(launch, (uint32_t)number);
    worker->group->is_alone = launch->threads == 1;
    worker->host_state = alu_save_host_state();
    run_streams(worker);
    restore_controls(worker);
}

/* Moves the workers' counts to the total, and returns the slice's progress. */
static struct launch_progress collect(struct fast_launch *launch, struct gpu_counts *total)
{
    const uint64_t streams = launch->workload->stream_count;
    const uint64_t done = MIN(launch->next_stream, streams);
    struct launch_progress progress = {0};

    for (struct worker *worker = launch->workers; worker < launch->workers + launch->threads;
         worker++) {
        progress.executed += worker->counts.instructions;
        progress.interpreted += worker->progress.interpreted;
        progress.groups_at_once += worker->progress.groups_at_once;
        total->waves += worker->counts.waves;
        total->out_of_range += worker->counts.out_of_range;
        worker->counts = (struct gpu_counts){0};
        worker->progress = (struct launch_progress){0};
    }
    total->instructions += progress.executed;
    progress.remaining = (streams - done) * (total->instructions / done);
    return progress;
}

static bool has_group_code(const struct gpu *gpu, const struct workload *workload)
{
    const struct code *code = workload->code;

    return code->run_group && code->op_count <= gpu->options.step_limit &&
           !memcmp(&code->group_shape, &workload->shape, sizeof workload->shape);
}

/* A draw that is likely to be short starts on one thread. A grid never does, as its groups may wait
 * for each other. */
static struct gpu_counts run_slices(struct fast_launch *launch, uint32_t workers)
{
    const struct workload *workload = launch->workload;
    struct gpu *gpu = launch->gpu;
    struct jit *jit =
        gpu->accurate ? NULL : gpu->jit; /* whose translations are not for this engine */
    struct gpu_counts total = {0};

    launch->slice = jit_update(jit, workload, (struct launch_progress){0});
    launch->threads = workload->code->was_short && workload->shader->stage != HW_CS ? 1 : workers;
    if (launch->threads < workers)
        launch->slice = MIN(launch->slice, SHORT_LAUNCH);
    while (launch->next_stream < workload->stream_count &&
           launch->first_faulted_stream == UINT64_MAX) {
        launch->has_group_code = has_group_code(gpu, workload);
        thread_pool_run(gpu->threads, launch->threads, work, launch);
        launch->slice = jit_update(jit, workload, collect(launch, &total));
        launch->threads = workers;
    }
    return total;
}

bool fast_run(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    const uint32_t threads =
        MIN(gpu->options.threads, workload_wave_slots(gpu, workload) / workload->waves_per_group);
    const uint32_t count = (uint32_t)CLAMP(workload->stream_count, 1, threads);
    struct arena arena = {0};
    struct fast_launch launch = {.gpu = gpu,
                                 .workload = workload,
                                 .turn = MIN(STEPS_PER_TURN, gpu->options.step_limit),
                                 .workers = arena_array(&arena, struct worker, count),
                                 .first_faulted_stream = UINT64_MAX};
    const struct gpu_counts total = run_slices(&launch, count);

    for (struct code *code = NULL; (code = code_next_in_launch(gpu, code));)
        code->was_short = total.instructions + WAVE_WEIGHT * total.waves < SHORT_LAUNCH;
    gpu->counts.instructions += total.instructions;
    gpu->counts.waves += total.waves;
    gpu->counts.out_of_range += total.out_of_range;
    for (struct worker *worker = launch.workers; worker < launch.workers + count; worker++) {
        if (worker->error.status != STATUS_OK &&
            worker->stream.index == launch.first_faulted_stream)
            *error = worker->error;
        arena_free(&worker->arena);
    }
    arena_free(&arena);
    return launch.first_faulted_stream == UINT64_MAX;
}
