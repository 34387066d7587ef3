/* What an IR instruction holds beside its sources. The last column of ops.def says which applies.
 * Every field is one dword, so that hashing, printing and parsing can treat them alike. */
#ifndef COMPILER_IR_ATTRIBUTES_H
#define COMPILER_IR_ATTRIBUTES_H

#include <stdint.h>

enum { IR_ATTRIBUTE_WORDS = 6 };

/* Of a texel, an input or an export. */
enum { IR_CHANNELS = 4, IR_ALL_CHANNELS = (1 << IR_CHANNELS) - 1 };

enum ir_attributes {
    IR_ATTRIBUTES_NONE,
    IR_ATTRIBUTES_DEREF,
    IR_ATTRIBUTES_INDEX,
    IR_ATTRIBUTES_SYSTEM,
    IR_ATTRIBUTES_SLOT,
    IR_ATTRIBUTES_EXPORT,
    IR_ATTRIBUTES_MEMORY,
    IR_ATTRIBUTES_IMAGE,
    IR_ATTRIBUTES_BARRIER,
    IR_ATTRIBUTES_REDUCTION,
};

/* Registers that a wave starts with, just as the hardware or the launcher gives them. */
enum ir_system_value {
    IR_SYSTEM_LOCAL_ID_X,
    IR_SYSTEM_LOCAL_ID_Y,
    IR_SYSTEM_LOCAL_ID_Z,
    IR_SYSTEM_GROUP_ID_X,
    IR_SYSTEM_GROUP_ID_Y,
    IR_SYSTEM_GROUP_ID_Z,
    IR_SYSTEM_GROUP_COUNT_X,
    IR_SYSTEM_GROUP_COUNT_Y,
    IR_SYSTEM_GROUP_COUNT_Z,
    IR_SYSTEM_VERTEX_ID,
    IR_SYSTEM_INSTANCE_ID,
    IR_SYSTEM_PRIMITIVE_ID,
    IR_SYSTEM_BASE_VERTEX,
    IR_SYSTEM_BASE_INSTANCE,
    IR_SYSTEM_PERSP_I, /* at the centre, as there is one sample to a pixel */
    IR_SYSTEM_PERSP_J,
    IR_SYSTEM_LINEAR_I,
    IR_SYSTEM_LINEAR_J,
    IR_SYSTEM_POSITION_X,
    IR_SYSTEM_POSITION_Y,
    IR_SYSTEM_POSITION_Z,
    IR_SYSTEM_POSITION_W,
    IR_SYSTEM_FRONT_FACE,
    IR_SYSTEM_COVERAGE,
    IR_SYSTEM_COUNT,
};

/* A channel of a fragment shader's attribute, a vertex input's location, or an export target. */
struct ir_slot {
    uint32_t index, channel;
};

/* Numbered as in EXP. */
enum { IR_TARGET_COLOR = 0, IR_TARGET_DEPTH = 8, IR_TARGET_POSITION = 12, IR_TARGET_PARAM = 32 };
enum { IR_TARGET_COUNT = 64 };

/* Four 32-bit sources, undef outside the mask. Each target is exported at most once, and a vertex
 * shader always has position 0. The back end packs colours as kernel->pixel.color_formats says, and
 * adds `done`, `vm` and the null export. */
struct ir_export {
    uint32_t target, mask;
};

enum ir_space {
    IR_SPACE_PUSH,     /* push constants; no base (undef) */
    IR_SPACE_TABLE,    /* the resource table; no base */
    IR_SPACE_BUFFER,   /* the base is a V# */
    IR_SPACE_GLOBAL,   /* the base is a 64-bit address; the offset is an unsigned constant */
    IR_SPACE_SHARED,   /* LDS; no base */
    IR_SPACE_SCRATCH,  /* no base; one dword at most */
    IR_SPACE_CONSTANT, /* the shader's constant data, which reads as zero past its end; no base */
};

enum ir_access {
    IR_ACCESS_READ_ONLY = 1 << 0, /* nothing writes it during the launch: may be a scalar load */
    IR_ACCESS_COHERENT = 1 << 1,  /* must be seen by, or see, other CUs */
    IR_ACCESS_VOLATILE = 1 << 2,  /* coherent, and never merged or dropped */
    IR_ACCESS_STREAMING = 1 << 3,
};

/* The comparand is undef but for COMPARE_SWAP. The result is the old value. */
enum ir_atomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_SUB,
    IR_ATOMIC_IMIN,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_IMAX,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_SWAP,
    IR_ATOMIC_COMPARE_SWAP,
};

/* Loads and stores move 1 or 2 bytes (zero-extended; not in PUSH, TABLE or CONSTANT), or 1 to 4
 * dwords. A READ_ONLY load at a uniform address may also have 8 or 16. gfx6 gets no three-dword
 * access; for LDS see ir_lds_can_move(). Offsets are in bytes, and a constant part is an iadd,
 * outermost. */
struct ir_memory {
    enum ir_space space;
    uint32_t bytes;
    uint32_t align;  /* of the address, as far as is known */
    uint32_t access; /* enum ir_access */
    enum ir_atomic atomic;
    uint32_t component; /* of the vector that a *_deref op points to */
};

enum ir_image_flag {
    /* Address dwords, in the order that they have in the address, before the coordinates: */
    IR_IMAGE_OFFSET = 1 << 0,   /* _o */
    IR_IMAGE_BIAS = 1 << 1,     /* _b */
    IR_IMAGE_COMPARE = 1 << 2,  /* _c */
    IR_IMAGE_GRADIENT = 1 << 3, /* _d */
    /* And after them: */
    IR_IMAGE_LEVEL = 1 << 4, /* _l, or _mip for a load or store */
    IR_IMAGE_CLAMP = 1 << 5, /* _cl */

    IR_IMAGE_LEVEL_ZERO = 1 << 6, /* _lz */
    IR_IMAGE_ARRAY = 1 << 7,      /* the DA bit */
    /* The descriptor is a V# and the address one index: buffer_*_format and buffer_atomic_* with
     * idxen. Vertex inputs are read this way too. The mask then has no gaps and starts at x. */
    IR_IMAGE_BUFFER = 1 << 8,
};

/* The address is packed as MIMG wants it, without padding. Results and data have one dword for each
 * bit of the mask. A sample, gather or lod without GRADIENT, LEVEL or LEVEL_ZERO needs helpers. */
struct ir_image {
    uint32_t flags; /* enum ir_image_flag */
    uint32_t mask;  /* dmask */
    uint32_t access;
    enum ir_atomic atomic;
};

enum ir_scope { IR_SCOPE_NONE, IR_SCOPE_WAVE, IR_SCOPE_GROUP, IR_SCOPE_DEVICE };

enum ir_ordering {
    IR_ORDER_ACQUIRE = 1 << 0,
    IR_ORDER_RELEASE = 1 << 1,
    IR_ORDER_SHARED = 1 << 2, /* which memory is ordered: LDS */
    IR_ORDER_GLOBAL = 1 << 3, /* buffers, images and global memory */
};

/* Releases, waits for the waves of `execution`, then acquires. Atomics themselves are relaxed. */
struct ir_barrier {
    enum ir_scope execution, memory;
    uint32_t ordering; /* enum ir_ordering */
};

/* Over the active lanes. `op` is one of iadd imul imin imax umin umax and or xor fadd fmul fmin
 * fmax. A reduction works within clusters of 2 to 64 lanes; a scan always has 64. */
struct ir_reduction {
    uint32_t op, cluster;
};

#endif
