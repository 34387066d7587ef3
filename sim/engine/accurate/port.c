/* Takes each access of the instruction that is running to the checkers and the caches, and adds up
 * the work that it makes for the queues. */
#include "sim/engine/accurate/engine.h"

#include "sim/check/barriers.h"
#include "sim/check/check_op.h"

static struct launch *launch_of(const struct wave *wave)
{
    return (struct launch *)wave->port;
}

__attribute__((noinline)) static bool check_and_access(struct launch *launch, const struct op *op,
                                                       const struct access *access)
{
    struct timed_wave *timed = launch->running;
    struct wave *wave = timed->wave;

    if (launch->observer->before_access)
        launch->observer->before_access(launch->observer->context, wave, op, access);
    if (access->kind == ACCESS_LOAD && access->policy.glc)
        timed->group->acquired = launch->accurate->hierarchy.copies.writes;
    barriers_access(launch->gpu->barriers, wave, op, access);
    if (launch->checks)
        check_global_access(wave, op, access, &timed->step->summary,
                            (struct access_place){(uint32_t)launch->accurate->statistics.launches,
                                                  launch->trip.cu});
    return HOST(late_effects_access)(timed, op, access);
}

/* Whether check_and_access would do nothing but take a vector access to the caches. */
INLINE bool is_only_for_caches(const struct launch *launch, const struct op *op,
                               const struct access *access)
{
    const struct timed_wave *timed = launch->running;

    return launch->checks && !launch->is_detailed && !launch->gpu->barriers &&
           !access->policy.glc &&
           vector_access_is_plain(timed->wave, op, access, &timed->step->summary) &&
           (access->kind == ACCESS_LOAD || launch->last_scalar_arrival <= timed->wave->clock);
}

static bool port_access(struct wave *wave, const struct op *op, const struct access *access)
{
    struct launch *launch = launch_of(wave);
    struct memory_work *work = &launch->work;

    if (access->path == PATH_SCALAR) {
        work->scalar_dwords += count_bits(access->lanes) * (uint32_t)divide_up(access->bytes, 4);
        return check_and_access(launch, op, access);
    }
    if (launch->running->step->vector.is_sample) {
        work->l1_cycles += tap_cycles(access);
        work->texel_bytes = access->bytes;
    } else { /* a handler may split what the hardware does at once */
        uint32_t cycles = HOST(l1_cycles)(wave, &op->inst, access);
        work->l1_cycles = MAX(work->l1_cycles, cycles);
    }
    work->formats |= access->path == PATH_TEXTURE;
    return is_only_for_caches(launch, op, access)
               ? HOST(hierarchy_access)(&launch->accurate->hierarchy, &launch->trip, access)
               : check_and_access(launch, op, access);
}

/* Whether anything but the caches would have something to do for a scalar load from the line. */
INLINE bool needs_watching(const struct launch *launch, uint64_t line)
{
    return launch->is_detailed ||
           (launch->late_stores &&
            HOST(late_effects_touch_line)(launch->late_stores, line, launch->trip.now)) ||
           (launch->gpu->barriers && barriers_may_object(launch->gpu->barriers, line));
}

static bool port_scalar_hit(struct wave *wave, const struct op *op, struct cache_policy policy,
                            uint64_t address)
{
    struct launch *launch = launch_of(wave);
    const struct timed_wave *timed = launch->running;
    const uint32_t dwords = op->inst.dst.dwords;
    const uint64_t first = line_address(address);

    if (address + 4 * dwords > first + CACHE_LINE_BYTES || policy.glc ||
        is_uncached(&launch->gpu->options.target, policy) || needs_watching(launch, first) ||
        (launch->checks && !scalar_load_is_plain(wave, op, &timed->step->summary)))
        return false;
    /* The general path would make it the most recently used too. */
    const struct line *line = cache_use(timed->cu->scalar_cache, first);
    if (!line || line->differs)
        return false;
    launch->accurate->statistics.scalar_cache.hits++;
    launch->trip.ready = line->arrival;
    launch->work.scalar_dwords = dwords;
    return true;
}

static void port_command(struct wave *wave, enum cache_command command)
{
    struct launch *launch = launch_of(wave);

    if (command <= CACHE_INVALIDATE_SCALAR_VOLATILE)
        launch->running->group->acquired = launch->accurate->hierarchy.copies.writes;
    if (launch->checks)
        check_cache_command(wave, command);
    if (command == CACHE_INVALIDATE_INSTRUCTIONS)
        memset(launch->running->cu->newest_code, 0, MOST_CACHE_SETS * sizeof(uint64_t));
    hierarchy_command(&launch->accurate->hierarchy, &launch->trip, command);
}

static void port_note_shared(struct wave *wave, const struct op *op, const struct access *access)
{
    struct launch *launch = launch_of(wave);
    struct bank_cycles *sum = &launch->work.banks, cycles = *sum;
    struct noted_access *noted = &launch->last_shared;
    const uint32_t address = access->low[lowest_bit(access->lanes)];
    /* The second of a pair is the first again, moved by a constant. */
    const bool repeats = sum->total && opcode_info(op->inst.opcode)->access & ACCESS_PAIR;

    if (repeats && access->lanes == noted->lanes) {
        noted->footprint.start += address - noted->address;
        noted->footprint.end += address - noted->address;
        noted->footprint.base += noted->footprint.offsets ? address - noted->address : 0;
    } else {
        const struct bank_cycles own =
            HOST(lds_measure)(&launch->accurate->lds_shapes, access, &noted->footprint);
        cycles = repeats ? cycles : own;
        noted->lanes = access->lanes;
        noted->address = address;
    }
    sum->total += cycles.total;
    sum->conflicts += cycles.conflicts;
    if (launch->checks)
        check_shared_access(wave, op, access, &noted->footprint);
    if (op->inst.memory.lds && access->kind == ACCESS_STORE)
        HOST(late_effects_hold_lds)(launch->running, access);
}

const struct memory_port HOST(timed_port) = {port_access, port_command, port_note_shared,
                                             port_scalar_hit};
