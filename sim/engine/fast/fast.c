#include "sim/engine/fast/fast.h"

#include "sim/core/code_cache.h"
#include "sim/engine/jit/jit.h"
#include "util/parallel.h"

/* A wave gives way to the others of its group this often, in case it spins on one of them. */
enum { STEPS_PER_TURN = 1 << 16 };

/* Waking a thread takes about as long as this many instructions of a simple draw. */
enum { SHORT_LAUNCH = 1 << 12 };

struct fast_launch {
    const struct workload *workload;
    uint64_t batch; /* streams that a worker claims at once */
    uint64_t turn;  /* instructions */
    uint64_t slice; /* a worker claims no more after that many, for the JIT to have its turn */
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
    uint64_t host_state;
    /* If it has any, the host's floating-point controls are as a wave of that MODE left them. */
    bool has_controls;
    uint32_t mode;
    struct alu_state controls;
    struct op_memo *memos[RECENT_PLACES];
    struct arena arena;
    struct error error;
};

static void run_turn(struct worker *worker, struct wave *wave)
{
    const struct op *op = wave->op;
    const uint64_t turn_end = wave->executed + worker->launch->turn;

    wave->turn_end = turn_end;
    if (worker->has_controls && worker->mode == wave->mode)
        wave->alu = worker->controls;
    else
        alu_enter(wave);
    do {
        worker->interpreted += !op->translated;
        op = (op->translated ? op->translated : op->run)(wave, op);
    } while (++wave->executed < turn_end && op);
    worker->has_controls = true;
    worker->mode = wave->mode;
    worker->controls = wave->alu;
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

static void run_streams(struct worker *worker)
{
    struct fast_launch *launch = worker->launch;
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

static void work(void *context, uint64_t number)
{
    const struct fast_launch *launch = context;
    struct worker *worker = &launch->workers[number];

    worker->host_state = alu_save_host_state();
    run_streams(worker);
    restore_controls(worker);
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
        thread_pool_run(launch->workers->group->gpu->threads, threads, work, launch);
        executed = 0;
        uint64_t interpreted = 0;
        for (struct worker *worker = launch->workers; worker < launch->workers + workers;
             worker++) {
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
                                 .turn = MIN(STEPS_PER_TURN, gpu->options.step_limit),
                                 .slice = jit_update(jit, workload, (struct launch_progress){0}),
                                 .first_faulted_stream = UINT64_MAX};
    struct arena arena = {0};
    struct worker *workers = arena_array(&arena, struct worker, count);

    for (uint32_t i = 0; i < count; i++) {
        struct worker *worker = &workers[i];
        worker->launch = &launch;
        worker->group = group_create(&arena, gpu, workload, i * waves, &worker->error);
        worker->group->is_alone = count == 1;
        worker->group->memos = worker->memos;
        worker->group->arena = &worker->arena;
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
    for (struct worker *worker = workers; worker < workers + count; worker++) {
        if (worker->error.status != STATUS_OK && !abandoned(worker))
            *error = worker->error;
        arena_free(&worker->arena);
    }
    arena_free(&arena);
    return launch.first_faulted_stream == UINT64_MAX;
}
