/* Process 0 holds the launches. Each CU is a further process, whose threads are its wave slots.
 * Where launches overlap, a slice whose thread is taken goes to the next that is free.
 * Each later process of a program has such a set of its own.
 * Events are written as they happen, so memory does not grow with the grid. */
#include "tools/record/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#include "isa/program.h"

enum { TRACKS = 32, FIRST_THREAD = 1000, NS_PER_US = 1000 };
enum { IDS_PER_PROCESS = 100000 }; /* more than one chip's tracks take */

/* Of a SIMD, or of the launches. */
struct tracks {
    uint64_t ends[TRACKS]; /* of each one's latest slice; 0 if it has none */
};

struct timeline {
    struct text *events;
    uint32_t first_id;
    const char *prefix; /* of its tracks' names */
    uint32_t mhz;
    uint64_t launch_start;
    struct tracks launches;
    ARRAY(struct tracks) simds;
    ARRAY(bool) is_named; /* by CU */
};

static void write_name(struct timeline *timeline, const char *kind, uint32_t process,
                       uint32_t thread, const char *name)
{
    text_printf(
        timeline->events,
        ",\n{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":\"%s%s\"}}",
        kind, timeline->first_id + process, timeline->first_id + thread,
        thread ? "" : timeline->prefix, name);
}

struct timeline *timeline_create(struct text *events, uint32_t process)
{
    struct timeline *timeline = arena_new(events->arena, struct timeline);

    *timeline = (struct timeline){events, process * IDS_PER_PROCESS, ""};
    if (process) {
        timeline->prefix = arena_printf(events->arena, "Process %u: ", process + 1);
        write_name(timeline, "process_name", 0, 0, "Launches");
    }
    return timeline;
}

/* Leaves the slice's arguments open. Times are in microseconds, and no locale may touch them. */
static void begin_slice(struct timeline *timeline, uint32_t process, uint32_t thread,
                        const char *name, uint64_t first_cycle, uint64_t last_cycle)
{
    uint64_t start = first_cycle * NS_PER_US / timeline->mhz;
    uint64_t length = last_cycle * NS_PER_US / timeline->mhz - start;
    text_printf(timeline->events,
                ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64
                ".%03" PRIu64 ",\"dur\":%" PRIu64 ".%03" PRIu64 ",\"args\":{\"cycles\":%" PRIu64,
                name, timeline->first_id + process, timeline->first_id + thread, start / NS_PER_US,
                start % NS_PER_US, length / NS_PER_US, length % NS_PER_US,
                last_cycle - first_cycle);
}

/* If none is free, the slice starts late on the one that comes free first. */
static uint32_t find_track(const struct tracks *tracks, uint32_t wanted, uint64_t *start)
{
    uint32_t best = wanted;

    for (uint32_t i = 1; i < TRACKS && tracks->ends[best] > *start; i++) {
        if (tracks->ends[(wanted + i) % TRACKS] < tracks->ends[best])
            best = (wanted + i) % TRACKS;
    }
    *start = MAX(*start, tracks->ends[best]);
    return best;
}

void timeline_launch_start(struct timeline *timeline, const struct workload *workload,
                           uint64_t cycle)
{
    const struct target *target = &workload->code->target;
    timeline->mhz = target->mhz;
    timeline->launch_start = cycle;
    while (timeline->simds.count < target->cus * SIMDS_PER_CU)
        array_push(timeline->events->arena, &timeline->simds, (struct tracks){0});
    while (timeline->is_named.count < target->cus)
        array_push(timeline->events->arena, &timeline->is_named, false);
}

void timeline_launch_end(struct timeline *timeline, const struct workload *workload, uint64_t cycle)
{
    const uint32_t track = find_track(&timeline->launches, 0, &timeline->launch_start);

    timeline->launches.ends[track] = MAX(timeline->launch_start, cycle);
    begin_slice(timeline, 0, track ? FIRST_THREAD - track : 0,
                hardware_stage_name(workload->shader->stage), timeline->launch_start,
                timeline->launches.ends[track]);
    text_append(timeline->events, "}}");
}

static void name_thread(struct timeline *timeline, const struct wave_event *event, uint32_t track,
                        uint32_t thread)
{
    char name[32];

    if (!timeline->is_named.items[event->cu]) {
        snprintf(name, sizeof name, "CU %02u", event->cu);
        write_name(timeline, "process_name", event->cu + 1, 0, name);
    }
    timeline->is_named.items[event->cu] = true;
    snprintf(name, sizeof name, "SIMD %u slot %u", event->simd, track);
    write_name(timeline, "thread_name", event->cu + 1, thread, name);
}

/* Thread numbers are unique across processes, as Perfetto expects. */
void timeline_wave_end(struct timeline *timeline, const struct wave_event *event)
{
    const struct wave *wave = event->wave;
    const uint32_t simd = event->cu * SIMDS_PER_CU + event->simd;
    struct tracks *tracks = &timeline->simds.items[simd];
    uint64_t start = event->start_cycle;
    const uint32_t track = find_track(tracks, event->slot, &start);
    const uint32_t thread = FIRST_THREAD + simd * TRACKS + track;

    if (!tracks->ends[track])
        name_thread(timeline, event, track, thread);
    tracks->ends[track] = MAX(start, event->cycle);
    begin_slice(timeline, event->cu + 1, thread, hardware_stage_name(wave->group->shader->stage),
                start, tracks->ends[track]);
    text_printf(timeline->events,
                ",\"wave\":%" PRIu64 ",\"instructions\":%" PRIu64 ",\"stalled\":%" PRIu64
                ",\"l1_misses\":%" PRIu64 ",\"l2_misses\":%" PRIu64 "}}",
                wave->number, wave->executed, event->stall_cycles, event->l1_misses,
                event->l2_misses);
}
