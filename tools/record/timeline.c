/* Process 0 holds the launches. Each CU is a further process, whose threads are its wave slots.
 * Each later process of a program has such a set of its own.
 * Events are written as they happen, so memory does not grow with the grid. */
#include "tools/record/timeline.h"

#include <inttypes.h>
#include <stdio.h>

#include "isa/program.h"

enum { SLOTS_PER_SIMD = 16, FIRST_THREAD = 1000, NS_PER_US = 1000 };
enum { IDS_PER_PROCESS = 10000 }; /* more than one chip's tracks take */

struct timeline {
    struct text *events;
    uint32_t first_id;
    const char *prefix; /* of its tracks' names */
    uint32_t mhz;
    uint64_t launch_start;
    ARRAY(uint64_t) named_slots; /* by CU, a bit for each */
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

void timeline_launch_start(struct timeline *timeline, const struct workload *workload,
                           uint64_t cycle)
{
    const struct target *target = &workload->code->target;
    timeline->mhz = target->mhz;
    timeline->launch_start = cycle;
    while (timeline->named_slots.count < target->cus)
        array_push(timeline->events->arena, &timeline->named_slots, 0);
}

void timeline_launch_end(struct timeline *timeline, const struct workload *workload, uint64_t cycle)
{
    begin_slice(timeline, 0, 0, hardware_stage_name(workload->shader->stage),
                timeline->launch_start, cycle);
    text_append(timeline->events, "}}");
}

/* Thread numbers are unique across processes, as Perfetto expects. */
static uint32_t thread_of(struct timeline *timeline, const struct wave_event *event)
{
    uint64_t *named = &timeline->named_slots.items[event->cu];
    uint32_t slot = event->simd * SLOTS_PER_SIMD + event->slot;
    uint32_t thread = FIRST_THREAD + event->cu * SIMDS_PER_CU * SLOTS_PER_SIMD + slot;
    char name[32];

    if (!*named) {
        snprintf(name, sizeof name, "CU %02u", event->cu);
        write_name(timeline, "process_name", event->cu + 1, 0, name);
    }
    if (!get_bit(*named, slot)) {
        snprintf(name, sizeof name, "SIMD %u slot %u", event->simd, event->slot);
        write_name(timeline, "thread_name", event->cu + 1, thread, name);
    }
    *named |= UINT64_C(1) << slot;
    return thread;
}

void timeline_wave_end(struct timeline *timeline, const struct wave_event *event)
{
    const struct wave *wave = event->wave;
    uint32_t thread = thread_of(timeline, event);

    begin_slice(timeline, event->cu + 1, thread, hardware_stage_name(wave->group->shader->stage),
                event->start_cycle, event->cycle);
    text_printf(timeline->events,
                ",\"wave\":%" PRIu64 ",\"instructions\":%" PRIu64 ",\"stalled\":%" PRIu64
                ",\"l1_misses\":%" PRIu64 ",\"l2_misses\":%" PRIu64 "}}",
                wave->number, wave->executed, event->stall_cycles, event->l1_misses,
                event->l2_misses);
}
