/* Scalar memory instructions: SMRD and SMEM. */
#ifndef SIM_EXEC_MEMORY_SMEM_H
#define SIM_EXEC_MEMORY_SMEM_H

#include "isa/descriptor.h"
#include "sim/exec/memory/access.h"

/* Where an instruction's dwords are. Only the first `in_range` of them exist. */
struct scalar_place {
    uint64_t address;
    uint32_t in_range;
};

/* The address function. `base` is an address, or with ACCESS_BUFFER a descriptor. */
INLINE struct scalar_place smem_address(enum gfx_level gfx, uint32_t access, uint32_t dwords,
                                        const uint32_t *base, uint32_t in_register,
                                        int64_t immediate)
{
    const uint64_t unit = access & ACCESS_SCRATCH ? WAVE_LANES : 1;
    const uint64_t offset =
        (in_register * unit & ~UINT64_C(3)) + (uint64_t)(immediate & ~INT64_C(3));
    uint64_t address = base[0] | (uint64_t)base[1] << 32;
    uint32_t in_range = dwords;

    if (access & ACCESS_BUFFER) {
        const struct buffer_descriptor buffer = buffer_descriptor_unpack(gfx, base);
        const uint64_t size = (uint64_t)buffer.num_records * MAX(buffer.stride, 1);
        address = buffer.address;
        in_range = offset < size ? (uint32_t)MIN(dwords, (size - offset) / 4) : 0;
    }
    return (struct scalar_place){(address & ~UINT64_C(3)) + offset, in_range};
}

/* False if the op has no handler. */
bool smem_bind(struct op *op);

#endif
