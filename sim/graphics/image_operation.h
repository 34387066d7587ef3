/* Image and texel buffer operations as plain functions, for callers that have no machine code. They
 * run the instructions' own handlers, on flat memory. */
#ifndef SIM_GRAPHICS_IMAGE_OPERATION_H
#define SIM_GRAPHICS_IMAGE_OPERATION_H

#include "isa/opcode.h"
#include "sim/gpu.h"

enum { MAX_IMAGE_ADDRESS_DWORDS = 16 };

enum image_action {
    IMAGE_ACTION_LOAD,
    IMAGE_ACTION_STORE,
    IMAGE_ACTION_ATOMIC,
    IMAGE_ACTION_SAMPLE,
    IMAGE_ACTION_GATHER,
    IMAGE_ACTION_LOD,
    IMAGE_ACTION_SIZE,
};

struct image_operation {
    enum image_action action;
    uint32_t flags; /* the opcode's suffixes: ACCESS_MIP, ACCESS_OFFSET and those after it */
    enum atomic_op atomic;
    uint32_t mask; /* dmask; for an atomic, a bit for each dword of its value */
    bool array;    /* the DA bit */
    bool buffer;   /* the descriptor is a V#, the address an index, and the mask starts at x */
    const uint32_t *descriptor, *sampler; /* the sampler may be NULL */
    uint64_t lanes;

    /* Packed as in the instruction's registers. A compare-and-swap's comparand follows its data.
     * The result replaces the data. */
    union {
        struct {
            uint32_t address[MAX_IMAGE_ADDRESS_DWORDS][WAVE_LANES];
            uint32_t data[4][WAVE_LANES];
        };
        _Alignas(64) uint32_t vgprs[MAX_IMAGE_ADDRESS_DWORDS + 4][WAVE_LANES];
    };
};

bool gpu_image_operation(struct gpu *gpu, struct image_operation *operation, struct error *error);

#endif
