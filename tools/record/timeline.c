/* Process 0 holds the launches. Each CU is a further process, whose threads are its wave slots.
 * Events are written as they happen, so memory does not grow with the grid. */
#include "tools/record/timeline.h"

#include <inttypes.h>

#include "isa/program.h"
#include "util/output.h"

enum { TIMELINE_VERSION = 1, SLOTS_PER_SIMD = 16, FIRST_THREAD = 1000, NS_PER_US = 1000 };

struct timeline {
    struct output output;
    struct arena *arena;
    uint32_t mhz;
    uint64_t launch_start;
    ARRAY(uint64_t) named_slots; /* by CU, a bit for each */
};

static void write_name(struct timeline *timeline, const char *kind, uint32_t process,
                       uint32_t thread, const char *name)
{
    fprintf(timeline->output.file,
            ",\n{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":\"%s\"}}",
            kind, process, thread, name);
}

struct timeline *timeline_open(struct arena *arena, const char *path, struct error *error)
{
    struct timeline *timeline = arena_new(arena, struct timeline);
    timeline->arena = arena;
    if (!output_open(&timeline->output, path, error))
        return NULL;
    fprintf(timeline->output.file,
            "{\"otherData\":{\"format\":\"gcnsim-timeline\",\"version\":%d},"
            "\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"Launches\"}}",
            TIMELINE_VERSION);
    return timeline;
}

bool timeline_close(struct timeline *timeline, struct error *error)
{
    fputs("\n]}\n", timeline->output.file);
    return output_close(&timeline->output, true, error);
}

/* Leaves the slice's arguments open. Times are in microseconds, and no locale may touch them. */
static void begin_slice(struct timeline *timeline, uint32_t process, uint32_t thread,
                        const char *name, uint64_t first_cycle, uint64_t last_cycle)
{
    uint64_t start = first_cycle * NS_PER_US / timeline->mhz;
    uint64_t length = last_cycle * NS_PER_US / timeline->mhz - start;
    fprintf(timeline->output.file,
            ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRIu64 ".%03" PRIu64
            ",\"dur\":%" PRIu64 ".%03" PRIu64 ",\"args\":{\"cycles\":%" PRIu64,
            name, process, thread, start / NS_PER_US, start % NS_PER_US, length / NS_PER_US,
            length % NS_PER_US, last_cycle - first_cycle);
}

void timeline_launch_start(struct timeline *timeline, const struct workload *workload,
                           uint64_t cycle)
{
    const struct target *target = &workload->code->target;
    timeline->mhz = target->mhz;
    timeline->launch_start = cycle;
    while (timeline->named_slots.count < target->cus)
        array_push(timeline->arena, &timeline->named_slots, 0);
}

void timeline_launch_end(struct timeline *timeline, const struct workload *workload, uint64_t cycle)
{
    begin_slice(timeline, 0, 0, stage_name(workload->shader->stage), timeline->launch_start, cycle);
    fputs("}}", timeline->output.file);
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

    begin_slice(timeline, event->cu + 1, thread, stage_name(wave->group->shader->stage),
                event->start_cycle, event->cycle);
    fprintf(timeline->output.file,
            ",\"wave\":%" PRIu64 ",\"instructions\":%" PRIu64 ",\"stalled\":%" PRIu64
            ",\"l1_misses\":%" PRIu64 ",\"l2_misses\":%" PRIu64 "}}",
            wave->number, wave->executed, event->stall_cycles, event->l1_misses, event->l2_misses);
}
