#include "sim/engine/fast/fast.h"

#include "sim/core/code_cache.h"
#include "sim/engine/jit/jit.h"
#include "util/parallel.h"

/* A wave gives way to the others of its group this often, in case it spins on one of them. */
enum { STEPS_PER_TURN = 1 << 16 };

/* Starting and joining a thread takes about as long as this many instructions of a simple draw. */
enum { SHORT_LAUNCH = 1 << 13 };

struct fast_launch {
    const struct workload *workload;
    uint64_t batch; /* streams that a worker claims at once */
    uint64_t
        slice; /* instructions after which a worker claims no more, for the JIT to have its turn */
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
    struct gpu_counts counts;
    uint64_t interpreted; /* in this slice; exact only for translated code */
    struct error error;
};

/* `previous` had the last turn, if any has since the host's controls were saved. */
static void run_turn(struct worker *worker, struct wave *wave, const struct wave *previous)
{
    const struct op *op = wave->op;
    const uint64_t turn_end =
        wave->executed + MIN(STEPS_PER_TURN, wave->group->gpu->options.step_limit);

    wave->turn_end = turn_end;
    wave_take_over(wave, previous);
    do {
        worker->interpreted += !op->translated;
        op = (op->translated ? op->translated : op->run)(wave, op);
    } while (++wave->executed < turn_end && op);
    if (op)
        wave->op = op;
    if (op || wave->state == WAVE_AT_BARRIER)
        wave_must_stop(wave);
}

/* Gives each running wave a turn, and opens the barrier if none is left running. Returns
 * WAVE_RUNNING while there is more to do. */
static enum wave_state run_round(struct worker *worker, const struct wave **previous)
{
    struct group *group = worker->group;
    bool running = false, waiting = false;
    struct wave *const end = group->waves + group->wave_count;

    for (struct wave *wave = group->waves; wave < end; wave++) {
        if (wave->state == WAVE_RUNNING && group->code->has_exits)
            wave_leave_outdated_code(wave);
        if (wave->state == WAVE_RUNNING) {
            run_turn(worker, wave, *previous);
            *previous = wave;
        }
        if (wave->state == WAVE_FAULTED)
            return WAVE_FAULTED;
        running |= wave->state == WAVE_RUNNING;
        waiting |= wave->state == WAVE_AT_BARRIER;
    }
    for (struct wave *wave = group->waves; wave < end && !running; wave++) {
        if (wave->state == WAVE_AT_BARRIER)
            wave->state = WAVE_RUNNING;
    }
    return running || waiting ? WAVE_RUNNING : WAVE_ENDED;
}

static bool abandoned(const struct worker *worker)
{
    return worker->stream.index > worker->launch->first_faulted_stream;
}

static bool run_group(struct worker *worker)
{
    enum wave_state state = wave_must_stop(worker->group->waves) ? WAVE_FAULTED : WAVE_RUNNING;
    const struct wave *previous = NULL;
    uint64_t host_state = alu_save_host_state();
    while (state == WAVE_RUNNING && !abandoned(worker))
        state = run_round(worker, &previous);
    alu_restore_host_state(host_state);
    group_count(worker->group, &worker->counts);
    return state == WAVE_ENDED;
}

static bool run_stream(struct worker *worker, uint64_t index)
{
    const struct workload *workload = worker->launch->workload;

    worker->stream.index = index;
    worker->stream.groups_started = 0;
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

static void work(void *context, uint64_t number)
{
    struct fast_launch *launch = context;
    struct worker *worker = &launch->workers[number];
    const uint64_t count = launch->workload->stream_count;
    const uint64_t before = worker->counts.instructions;

    for (uint64_t first; worker->counts.instructions - before < launch->slice &&
                         (first = atomic_fetch_add(&launch->next_stream, launch->batch)) < count;) {
        for (uint64_t index = first; index < MIN(first + launch->batch, count); index++) {
            if (!run_stream(worker, index)) {
                note_fault(launch, index);
                return;
            }
        }
    }
}

/* A draw that is likely to be short starts on one thread. A grid never does, as its groups may wait
 * for each other. Returns the count of instructions. */
static uint64_t run_slices(struct jit *jit, struct fast_launch *launch, uint32_t workers)
{
    const struct workload *workload = launch->workload;
    const uint64_t streams = workload->stream_count;
    const bool starts_alone = workload->code->was_short && workload->shader->stage != HW_CS;
    uint64_t executed = 0;

    for (uint64_t done = 0; done < streams && launch->first_faulted_stream == UINT64_MAX;) {
        const uint64_t before = executed;
        const uint32_t threads = starts_alone && !done ? 1 : workers;
        if (threads < workers)
            launch->slice = MIN(launch->slice, SHORT_LAUNCH);
        parallel_for(threads, threads, work, launch);
        executed = 0;
        uint64_t interpreted = 0;
        for (struct worker *worker = launch->workers; worker < launch->workers + workers; worker++) {
            executed += worker->counts.instructions;
            interpreted += worker->interpreted;
            worker->interpreted = 0;
        }
        done = MIN(launch->next_stream, streams);
        const struct launch_progress progress = {executed - before,
                                                 (streams - done) * (executed / done), interpreted};
        launch->slice = jit_update(jit, workload, progress);
    }
    return executed;
}

bool fast_run(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    const uint32_t waves = workload->waves_per_group;
    const uint32_t threads = MIN(gpu->options.threads, workload_wave_slots(gpu, workload) / waves);
    const uint32_t count = (uint32_t)CLAMP(workload->stream_count, 1, threads);
    struct jit *jit =
        gpu->accurate ? NULL : gpu->jit; /* whose translations are not for this engine */
    struct fast_launch launch = {.workload = workload,
                                 .batch = CLAMP(workload->stream_count / count / 256, 1, 64),
                                 .slice = jit_update(jit, workload, (struct launch_progress){0}),
                                 .first_faulted_stream = UINT64_MAX};
    struct arena arena = {0};
    struct worker *workers = arena_array(&arena, struct worker, count);

    for (uint32_t i = 0; i < count; i++) {
        struct worker *worker = &workers[i];
        worker->launch = &launch;
        worker->group = group_create(&arena, gpu, workload, i * waves, &worker->error);
        worker->stream.data =
            arena_alloc(&arena, align_up(workload->stream_bytes, CACHE_LINE_BYTES));
    }
    launch.workers = workers;
    const bool is_short = run_slices(jit, &launch, count) < SHORT_LAUNCH;
    for (struct code *code = NULL; (code = code_next_in_launch(gpu, code));)
        code->was_short = is_short;

    for (struct worker *worker = workers; worker < workers + count; worker++) {
        gpu->counts.instructions += worker->counts.instructions;
        gpu->counts.waves += worker->counts.waves;
        gpu->counts.out_of_range += worker->counts.out_of_range;
    }
    for (const struct worker *worker = workers; worker < workers + count; worker++) {
        if (worker->error.status != STATUS_OK && !abandoned(worker))
            *error = worker->error;
    }
    arena_free(&arena);
    return launch.first_faulted_stream == UINT64_MAX;
}
