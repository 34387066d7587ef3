/* Instruction fetch, other than of a line that its set has just supplied. */
#include "sim/engine/accurate/stalls.h"

/* A wave's instruction buffer holds 12 dwords (AnandTech's RX 480 preview), so it has room for the
 * next line once four have issued. With prefetch, it is assumed to ask two lines ahead. */
enum { BUFFER_ROOM_CYCLES = 4 * ISSUE_CYCLES };

/* No wave comes to a line so long before the launch's time. */
enum { SETTLED_CYCLES = 1024 };

static void wait_for_line(struct launch *launch, struct timed_wave *timed, uint64_t arrival)
{
    const struct step *step = timed->step;
    const bool is_settled = arrival + SETTLED_CYCLES <= launch->now;

    timed->cu->newest_code[step->fetch_set] = is_settled ? step->fetch_line + 1 : 0;
    enter_line(timed);
    if (arrival > timed->ready)
        stall_until(launch, timed, arrival, STALL_FETCH, launch->is_detailed);
    timed->entered = timed->ready;
}

bool HOST(fetch_hits)(struct launch *launch, struct timed_wave *timed)
{
    const struct line *line = cache_use(timed->cu->instruction_cache, timed->step->fetch_line);
    if (!line)
        return false;
    launch->fetch_hits++;
    if (line->differs)
        launch->accurate->hierarchy.code_may_be_stale = true;
    wait_for_line(launch, timed, line->arrival);
    return true;
}

void HOST(fetch_line)(struct launch *launch, struct timed_wave *timed, uint64_t now)
{
    if (HOST(fetch_hits)(launch, timed)) /* another wave may have asked meanwhile */
        return;
    const uint64_t had_room =
        launch->prefetches_code ? timed->entered_before : timed->entered + BUFFER_ROOM_CYCLES;
    const uint64_t asked = fetches_in_order(timed) ? MIN(had_room, now) : now;
    struct trip trip = {.cu = timed->cu->index, .now = launch->now, .start = now};

    wait_for_line(
        launch, timed,
        hierarchy_fetch(&launch->accurate->hierarchy, &trip, timed->step->fetch_line, now - asked));
}
