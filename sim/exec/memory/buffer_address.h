/* MUBUF and MTBUF addressing, and each generation's range check. */
#ifndef SIM_EXEC_MEMORY_BUFFER_ADDRESS_H
#define SIM_EXEC_MEMORY_BUFFER_ADDRESS_H

#include "isa/descriptor.h"
#include "sim/exec/memory/transfer.h"

enum { STRIDE_BITS = 14 };

enum range_check {
    RANGE_UNCHECKED,
    RANGE_BYTES,  /* index * stride + offset, against a limit in bytes */
    RANGE_INDEX,  /* the index against num_records */
    RANGE_RECORD, /* that, and the offset against the stride */
    RANGE_UNBOUND,
};

/* One instruction's address parts. The hardware keeps voffset, the immediate and soffset apart. */
struct buffer_parts {
    struct buffer_descriptor descriptor;
    enum range_check check;
    uint32_t byte_limit;
    uint32_t immediate;
    uint64_t base;           /* with soffset */
    uint32_t alignment_mask; /* clears the address bits that the hardware ignores */
    bool has_index, addr64;
    _Alignas(64) uint32_t voffset[WAVE_LANES];
    uint32_t index[WAVE_LANES]; /* with addr64, the high half of voffset */
};

/* Before gfx9, soffset comes off the limit. gfx6 and gfx7 are known to clamp wrongly with it: we
 * assume that the subtraction wraps, so that a large soffset puts everything in range. */
INLINE uint32_t buffer_byte_limit(const struct target *target, uint32_t num_records,
                                  uint32_t soffset)
{
    if (target->gfx == GFX9)
        return num_records;
    if (soffset > num_records && !target_has(target, QUIRK_SOFFSET_CLAMP))
        return 0;
    return num_records - soffset;
}

/* Reads the descriptor and the registers. `bytes` is what each lane moves. */
void HOST(buffer_parts_read)(struct buffer_parts *parts, const struct wave *wave,
                             const struct inst *inst, uint32_t bytes);

/* A locator over a struct buffer_parts. */
uint64_t HOST(buffer_locate)(const void *context, uint32_t skip, uint32_t bytes,
                             struct addresses *addresses);

/* Whether every one of the lanes has all its bytes in range. */
bool HOST(buffer_holds)(const struct buffer_parts *parts, uint32_t bytes, uint64_t lanes);

#endif
