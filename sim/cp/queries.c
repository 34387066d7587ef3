/* The counters of queries as they lie in memory, and the predication that reads them back. */
#include "sim/cp/processor.h"

/* Each render backend has a pair of counts, from the start and the end of a query. */
enum { BACKEND_BYTES = 2 * sizeof(uint64_t) };

/* The first backend takes the credit for all. */
bool write_occlusion_counts(struct ring *ring, uint64_t address)
{
    for (uint32_t n = 0; n < ring->gpu->options.target.render_backends; n++) {
        const uint64_t count = COUNT_IS_VALID | (n ? 0 : ring->gpu->queries.samples_passed);
        if (!ring_write(ring, address + n * BACKEND_BYTES, &count, sizeof count))
            return false;
    }
    return true;
}

bool write_pipeline_statistics(struct ring *ring, uint64_t address)
{
    uint64_t counts[STATISTIC_COUNT];

    for (uint32_t n = 0; n < STATISTIC_COUNT; n++)
        counts[n] = ring->gpu->queries.statistics[n];
    return ring_write(ring, address, counts, sizeof counts);
}

static bool any_sample_passed(struct ring *ring, uint64_t address, bool *passed)
{
    for (uint32_t n = 0; n < ring->gpu->options.target.render_backends; n++) {
        uint64_t counts[2];
        if (!ring_read(ring, address + n * BACKEND_BYTES, counts, sizeof counts))
            return false;
        *passed |= ((counts[0] ^ counts[1]) & ~COUNT_IS_VALID) != 0;
    }
    return true;
}

bool set_predication(struct ring *ring, uint32_t control, uint64_t address)
{
    const enum predicate_op op = field_get(control, SET_PREDICATION_OPERATION);
    const bool was_visible = ring->is_visible;
    uint64_t value = 0;

    ring->is_visible &= (control & SET_PREDICATION_CONTINUE) != 0;
    if (op == PREDICATE_ZPASS) {
        if (!any_sample_passed(ring, address, &ring->is_visible))
            return false;
    } else if (op == PREDICATE_PRIMITIVE_COUNT) {
        bool overflowed = control & SET_PREDICATION_CONTINUE && !was_visible;
        if (!read_stream_overflow(ring, address, &overflowed))
            return false;
        ring->is_visible = !overflowed;
    } else if (op == PREDICATE_QWORD || op == PREDICATE_DWORD) {
        if (!ring_read(ring, address, &value, op == PREDICATE_QWORD ? 8 : 4))
            return false;
        ring->is_visible |= value != 0;
    } else if (op != PREDICATE_CLEAR) {
        return ring_fail(ring, STATUS_UNSUPPORTED, "predicate operation %u is not supported", op);
    }
    ring->skips_predicated =
        op != PREDICATE_CLEAR &&
        ring->is_visible != field_get(control, SET_PREDICATION_DRAW_IF_VISIBLE);
    return true;
}
