/* The two records that start an HSA kernel (LLVM's AMDGPUUsage). */
#ifndef ISA_OBJECT_HSA_H
#define ISA_OBJECT_HSA_H

#include "isa/program.h"

/* Code object v3 and later: the symbol NAME.kd. */
struct kernel_descriptor {
    uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved0;
    uint64_t entry_offset; /* from the descriptor */
    uint32_t reserved1[6];
    uint32_t rsrc1, rsrc2, properties, reserved2;
};

/* Code object v2 and Mesa's kernels: amd_kernel_code_t, which comes before the code. */
struct kernel_code_header {
    uint32_t version[4];
    uint64_t entry_offset;
    uint64_t prefetch[3];
    uint32_t rsrc1, rsrc2, properties;
    uint32_t scratch_bytes, lds_bytes, gds_bytes;
    uint64_t kernarg_bytes;
    uint32_t unused[44];
};

_Static_assert(sizeof(struct kernel_descriptor) == 64, "as the ABI defines it");
_Static_assert(sizeof(struct kernel_code_header) == 256, "as the ABI defines it");

/* The low bits of `properties` each enable some user SGPRs, which are packed in this order. */
enum {
    PROPERTY_SCRATCH_DESCRIPTOR = 1 << 0,
    PROPERTY_DISPATCH_POINTER = 1 << 1,
    PROPERTY_QUEUE_POINTER = 1 << 2,
    PROPERTY_KERNARG_POINTER = 1 << 3,
    PROPERTY_DISPATCH_ID = 1 << 4,
    PROPERTY_FLAT_SCRATCH_INIT = 1 << 5,
    PROPERTY_PRIVATE_SIZE = 1 << 6,
    PROPERTY_DYNAMIC_STACK = 1 << 11,

    HEADER_GROUP_COUNT_X = 1 << 7, /* only in a kernel_code_header, like those below */
    HEADER_GROUP_COUNT_Y = 1 << 8,
    HEADER_GROUP_COUNT_Z = 1 << 9,
    HEADER_ELEMENT_SIZE = 3 << 17, /* of scratch: 2 << n bytes */
    HEADER_DYNAMIC_STACK = 1 << 20,
};

/* How many user SGPRs these properties take. */
uint32_t properties_user_sgprs(uint32_t properties);

void kernel_add_user_data(struct arena *arena, struct kernel *kernel, uint32_t properties);

/* For a kernel with neither record, of which only the number of user SGPRs is known. */
void kernel_assume_user_data(struct arena *arena, struct kernel *kernel);

enum reserved_sgprs { RESERVE_VCC = 1, RESERVE_FLAT_SCRATCH = 2, RESERVE_XNACK = 4 };

/* How many SGPRs a kernel needs above its own for these special ones. */
uint32_t reserved_sgpr_count(uint32_t reserved, enum gfx_level gfx);

#endif
