/* Runs submissions in the order they came, as far as their dependencies and rings allow.
 *
 * The GPU has a thread of its own, so that the program's stacks, signals and floating-point modes
 * do not matter to it, and so that a ring can go on polling memory that the host will write. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/drm/node.h"
#include "util/host_state.h"

/* In nanoseconds. Only time in which the GPU can do nothing but poll counts towards a hang. */
#define SHORTEST_POLL INT64_C(100000)
#define LONGEST_POLL INT64_C(10000000)
#define HANG_TIME INT64_C(10000000000) /* amdgpu's lockup_timeout */

enum { STACK_BYTES = 8 << 20 };

static struct {
    ARRAY(struct submission *) pending; /* by number */
    uint64_t last_number;
    bool has_thread;
    pthread_cond_t wanted;
    uint64_t passes_wanted, passes_done;
    int64_t stalled_time;
    struct arena arena;
} scheduler;

/* One turn of a submission on the GPU. */
struct turn {
    struct submission *submission;
    bool is_done, has_moved;
};

static int compare_number(const void *number, const void *entry)
{
    const uint64_t a = *(const uint64_t *)number, b = (*(struct submission *const *)entry)->number;

    return (a > b) - (a < b);
}

const struct submission *scheduler_find(uint64_t number)
{
    if (!scheduler.pending.count)
        return NULL;
    struct submission **found = bsearch(&number, scheduler.pending.items, scheduler.pending.count,
                                        sizeof *found, compare_number);
    return found ? *found : NULL;
}

const struct submission *scheduler_find_in_queue(const struct queue_id *queue, uint64_t sequence)
{
    array_foreach (entry, &scheduler.pending)
        if (queue_equals(&(*entry)->queue, queue) && (*entry)->sequence == sequence)
            return *entry;
    return NULL;
}

void scheduler_fence_client(const struct client *client, struct fence *fence)
{
    array_foreach (entry, &scheduler.pending)
        if ((*entry)->client == client)
            fence_add(fence, (*entry)->number);
}

void scheduler_add(struct submission *submission)
{
    const struct submission *previous =
        scheduler_find_in_queue(&submission->queue, submission->sequence - 1);

    if (previous)
        fence_add(&submission->dependencies, previous->number);
    submission->client->pending++;
    submission->number = ++scheduler.last_number;
    array_push(&scheduler.arena, &scheduler.pending, submission);
}

static void remove_pending(uint32_t index)
{
    struct submission **entry = &scheduler.pending.items[index], *submission = *entry;
    struct client *client = submission->client;

    memmove(entry, entry + 1, (--scheduler.pending.count - index) * sizeof *entry);
    for (uint32_t kind = 0; kind < ENGINE_KINDS; kind++)
        engine_release(&submission->jobs[kind]);
    submission_free(submission);
    if (--client->pending == 0)
        vm_drop_retired(client);
}

/* Signals its fences, whether it ran or not. */
static void end_submission(uint32_t index)
{
    const struct submission *submission = scheduler.pending.items[index];

    if (submission->user_fence)
        memcpy(submission->user_fence->bytes + submission->user_fence_offset, &submission->sequence,
               sizeof submission->sequence);
    remove_pending(index);
    descriptors_signal_sync_files();
    pthread_cond_broadcast(&node.changed);
}

void scheduler_cancel_client(const struct client *client)
{
    for (uint32_t i = scheduler.pending.count; i-- > 0;)
        if (scheduler.pending.items[i]->client == client)
            end_submission(i);
}

static void reset_gpu(const struct submission *guilty)
{
    capture_reset(node.capture);
    context_blame(guilty);
    node.resets++;
    while (scheduler.pending.count)
        end_submission(scheduler.pending.count - 1);
    engines_reset();
}

static bool take_turn(struct device *device, void *context, struct error *error)
{
    struct turn *turn = context;
    struct submission *submission = turn->submission;
    struct launch_place *place = &device->gpu->place;

    vm_bind(submission->client);
    capture_begin_turn(node.capture,
                       (struct launch_place){submission->number, submission->launches});
    turn->is_done = true;
    for (uint32_t kind = 0; kind < ENGINE_KINDS; kind++) {
        struct job *job = &submission->jobs[kind];
        *place = (struct launch_place){submission->number, submission->launches};
        const enum job_state state = engine_run(job, kind, error);
        submission->launches = place->launch;
        if (state == JOB_FAULTED ||
            (state == JOB_WAITING && job->engine && scheduler.stalled_time >= HANG_TIME))
            return false;
        turn->is_done &= state == JOB_DONE;
        turn->has_moved |= state == JOB_MOVED_ON;
    }
    capture_end_turn(node.capture);
    return true;
}

/* Returns whether anything changed. */
static bool run_submission(uint32_t index)
{
    struct turn turn = {scheduler.pending.items[index]};
    struct error error;
    char name[40];

    if (!fence_is_signaled(&turn.submission->dependencies))
        return false;
    snprintf(name, sizeof name, "submission %" PRIu64, turn.submission->number);
    if (!session_run(node.session, name, take_turn, &turn, &error))
        reset_gpu(turn.submission);
    else if (turn.is_done)
        end_submission(index);
    else if (!turn.has_moved)
        return false;
    return true;
}

/* Whatever one submission does may release an earlier one. */
static void run_until_stalled(void)
{
    for (uint32_t i = 0; i < scheduler.pending.count;) {
        if (run_submission(i)) {
            scheduler.stalled_time = 0;
            i = 0;
        } else {
            i++;
        }
    }
}

static void sleep_until_needed(void)
{
    const int64_t start = node_now();
    const int64_t interval = CLAMP(scheduler.stalled_time / 8, SHORTEST_POLL, LONGEST_POLL);

    if (!scheduler.pending.count) {
        node_wait_on(&scheduler.wanted, -1);
        return;
    }
    node_wait_on(&scheduler.wanted, start + interval);
    /* The process may have stood still in a debugger. */
    scheduler.stalled_time += MIN(node_now() - start, interval);
}

static void *run_gpu(void *unused)
{
    (void)unused;
    USE_DEFAULT_HOST_STATE;
    pthread_mutex_lock(&node.lock);
    for (;;) {
        run_until_stalled();
        scheduler.passes_done = scheduler.passes_wanted;
        pthread_cond_broadcast(&node.changed);
        sleep_until_needed();
    }
    return NULL;
}

static bool start_thread(struct device *device, void *context, struct error *error)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t signals;

    (void)device, (void)context;
    node_init_condition(&scheduler.wanted);
    sigfillset(&signals);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &signals);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    const int cause = pthread_create(&thread, &attributes, run_gpu, NULL);
    pthread_attr_destroy(&attributes);
    if (cause)
        return fail(error, STATUS_UNSUPPORTED, "cannot start a thread: %s", strerror(cause));
    pthread_setname_np(thread, "gcnsim-gpu");
    return true;
}

void scheduler_run(void)
{
    struct error error;

    if (!scheduler.pending.count)
        return;
    if (!scheduler.has_thread)
        scheduler.has_thread = session_run(node.session, "render node", start_thread, NULL, &error);
    if (!scheduler.has_thread) {
        reset_gpu(scheduler.pending.items[0]);
        return;
    }
    const uint64_t pass = ++scheduler.passes_wanted;
    pthread_cond_signal(&scheduler.wanted);
    while (scheduler.passes_done < pass)
        node_wait(-1);
}

/* What is pending is the parent's to run. */
void scheduler_restart_in_child(void)
{
    scheduler.has_thread = false;
    while (scheduler.pending.count)
        remove_pending(scheduler.pending.count - 1);
}
