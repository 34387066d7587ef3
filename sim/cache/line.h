/* What all levels share about cache lines. Masks have a bit for each byte of a line. */
#ifndef SIM_CACHE_LINE_H
#define SIM_CACHE_LINE_H

#include "isa/target.h"
#include "sim/memory.h"
#include "util/bits.h"

#define WHOLE_LINE UINT64_MAX

static inline uint64_t line_address(uint64_t address)
{
    return address & ~(uint64_t)(CACHE_LINE_BYTES - 1);
}

/* The line's number with its upper bits folded in, so that no power-of-two stride keeps to a few
 * sets. It permutes each aligned block. No source gives the chip's own hash. */
static inline uint64_t line_hash(uint64_t address)
{
    const uint64_t number = address / CACHE_LINE_BYTES, folded = number ^ number >> 6;
    return folded ^ folded >> 13;
}

static inline uint64_t line_from_hash(uint64_t hash)
{
    for (uint32_t shift = 13; shift < 64; shift *= 2)
        hash ^= hash >> shift;
    for (uint32_t shift = 6; shift < 64; shift *= 2)
        hash ^= hash >> shift;
    return hash * CACHE_LINE_BYTES;
}

/* What an access wants of one line. */
struct piece {
    uint64_t address; /* of the line */
    uint64_t lanes, bytes;
};

enum { FILTER_SLOTS = 256 };

/* The lines that one instruction's loads have asked for. It is direct-mapped, so it may forget. */
struct line_filter {
    uint64_t instruction;
    uint64_t keys[FILTER_SLOTS];
    /* Of its last access to texels. */
    uint64_t last_lanes;
    uint32_t last_lines[WAVE_LANES];
};

enum { LINE_NUMBER_BITS = ADDRESS_BITS - 6 };

static inline void line_filter_empty(struct line_filter *filter)
{
    filter->last_lanes = 0;
    if (++filter->instruction >> (64 - LINE_NUMBER_BITS))
        *filter = (struct line_filter){1};
}

/* Copies the bytes of a line that the mask selects. */
static inline void line_merge(uint8_t *to, const uint8_t *from, uint64_t mask)
{
    if (mask == WHOLE_LINE) {
        memcpy(to, from, CACHE_LINE_BYTES);
        return;
    }
    foreach_bit (byte, mask)
        to[byte] = from[byte];
}

#endif
