/* The register side of a buffer, flat or DS instruction: which VGPRs give and take the data, with
 * sign extension and D16 halves. The families differ only in how they find addresses. */
#ifndef SIM_EXEC_MEMORY_TRANSFER_H
#define SIM_EXEC_MEMORY_TRANSFER_H

#include "isa/fields.h"
#include "sim/exec/lanes.h"
#include "sim/exec/memory/move.h"

struct transfer {
    struct wave *wave;
    const struct op *op;
    const struct opcode_info *info;
    struct access access;
    /* For data that cannot go straight to or from its registers. */
    _Alignas(64) uint32_t staging[MAX_ACCESS_DWORDS][WAVE_LANES];
};

struct addresses {
    _Alignas(64) uint32_t low[WAVE_LANES];
    uint32_t high[WAVE_LANES];
};

/* Finds the `bytes` that lie `skip` bytes into each lane's data. Returns the lanes in range. */
typedef uint64_t locator(const void *context, uint32_t skip, uint32_t bytes,
                         struct addresses *addresses);

/* Readies transfer->access, but for its policy and addresses. False if the instruction does
 * nothing, under VSKIP or with no active lane. */
bool HOST(transfer_begin)(struct transfer *transfer, struct wave *wave, const struct op *op,
                          enum access_path path);

/* Performs the access in GPU memory, a piece at a time: all of it, or its dwords, or its bytes.
 * Lanes that are out of range load zeros. False on a fault. */
bool HOST(transfer_pieces)(struct transfer *transfer, uint32_t piece_bytes, locator *locate,
                           const void *context);

/* Delivers the result, and returns the next op. */
const struct op *HOST(transfer_end)(struct transfer *transfer);

/* Writes the low halves of `values` to one half of a register. */
INLINE void row_merge_half(uint32_t *row, const uint32_t *values, bool high, uint64_t lanes)
{
    foreach_active_vector (first, lanes) {
        vu32 old = row_load(row, first), half = row_load(values, first);
        row_merge(row, first,
                  high ? (old & 0xffff) | half << 16 : (old & 0xffff0000) | (half & 0xffff), lanes);
    }
}

/* Stores a 64-bit base plus 32-bit offsets. */
INLINE void addresses_store(struct addresses *addresses, size_t first, vu32 low, vu32 high,
                            uint64_t base)
{
    vu32 sum = low + (uint32_t)base;
    row_store(addresses->low, first, sum);
    row_store(addresses->high, first, high + (uint32_t)(base >> 32) - (vu32)(sum < low));
}

#endif
