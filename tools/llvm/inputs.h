/* The inputs of one run of an entry point, and how their values are made up. */
#ifndef TOOLS_LLVM_INPUTS_H
#define TOOLS_LLVM_INPUTS_H

#include "isa/descriptor.h"
#include "tools/llvm/ir.h"
#include "util/random.h"

/* Every byte that the IR can reach has a key: a place, a number within that, and an offset. The
 * key of global memory is its address. */
enum place_kind {
    IN_GLOBAL_MEMORY,
    IN_LDS,              /* where arguments point; by workgroup */
    IN_VARIABLE,         /* by a hash of its name */
    IN_PRIVATE_ARGUMENT, /* by parameter, with one lane after another */
    IN_SCRATCH,          /* where the private pointers of a kernel of one work-item point */
    IN_RESULT,
    IN_EXPORT,    /* by target */
    IN_TEMPORARY, /* by object: the stack, and whatever else is gone after the run */
};

static inline uint64_t key_make(enum place_kind place, uint32_t number, uint32_t offset)
{
    return (uint64_t)place << 56 | put_bits(number, 55, 32) | offset;
}

static inline enum place_kind key_place(uint64_t key)
{
    return key >> 56;
}

static inline uint32_t key_number(uint64_t key)
{
    return get_bits(key, 55, 32);
}

/* Made-up descriptors are for this memory. Pointers are above it, and far from each other. */
#define RESOURCES_ADDRESS (UINT64_C(1) << 40)
#define POINTERS_ADDRESS (UINT64_C(1) << 41)
#define POINTERS_END (UINT64_C(1) << 47)
enum { RESOURCE_BYTES = 16384, RESOURCE_COUNT = 16, POINTER_SHIFT = 36 };

/* A kernel's private pointers are made up above its stack. Its accesses may go on to the limit. */
enum { SCRATCH_POINTERS_START = 1024, SCRATCH_POINTERS_END = 3072, SCRATCH_LIMIT = 16384 };

/* Bytes that can be seen after the run. */
struct area {
    uint64_t key, size;
    const uint8_t *initial; /* NULL for a result, an export, and a variable that the IR defines */
    const char *name;       /* of the variable, or of the parameter that points to its start */
};

struct inputs {
    uint32_t grid[3], group[3];
    struct bytes *values; /* of each parameter: one for all lanes, or one for each */
    ARRAY(struct area) areas;
    bool orders_atomics;         /* what atomics return is judged, as if the lanes went in order */
    ARRAY(struct area) pointees; /* names for global addresses, which have no bytes of their own */
};

static inline uint32_t inputs_item_count(const struct inputs *inputs)
{
    return inputs->grid[0] * inputs->grid[1] * inputs->grid[2];
}

/* A source is a parameter or a load, as a bit of datum.sources. When the interpreter finds what its
 * values are used for, it gives it a role. Later roles take over from earlier ones. */
enum role {
    ROLE_ANY,
    ROLE_SMALL,
    ROLE_TINY,
    ROLE_OFFSET,
    ROLE_ADDRESS,
    ROLE_PRIVATE, /* a flat pointer into that aperture */
    ROLE_SHARED,
    ROLE_SAMPLER,
    ROLE_BUFFER,
    ROLE_IMAGE,
};

enum { SOURCE_COUNT = 64 };

static inline uint32_t parameter_source(uint32_t index)
{
    return index % (SOURCE_COUNT / 2);
}

static inline uint32_t load_source(const struct ll_inst *inst)
{
    return SOURCE_COUNT / 2 + inst->number % (SOURCE_COUNT / 2);
}

/* Where made-up pointers lead. */
enum placement {
    PLACED_APART,
    PLACED_AWRY,     /* no better aligned than the IR says, and just below a multiple of 4 GiB */
    PLACED_TOGETHER, /* at or near the one before */
};

struct maker {
    struct random random;
    const struct target *target;
    const struct ll_global *function;     /* for its constants */
    uint8_t roles[SOURCE_COUNT];          /* enum role */
    uint8_t skews[SOURCE_COUNT];          /* added to pointers, to align what is at an odd offset */
    uint32_t alignments[SOURCE_COUNT];    /* the most that an access has promised, or 0 */
    struct ll_scalar reals[SOURCE_COUNT]; /* the float that integers are cast to, if any */
    enum placement placement;
    bool has_unordered_atomics;
    enum image_type image_type;
    uint32_t atomic_bits; /* of a texel, if images are for atomics; else 0 */
    uint32_t pointer_count;
    uint32_t resources; /* a bit for each that has a descriptor */
    uint128 last_integer;
    double last_real;
    uint64_t last_pointers[ADDRESS_SPACE_LOCAL + 1];
    uint64_t real_rest; /* of a float that is wider than the integers that hold it */
    uint32_t real_rest_bits;
};

/* Returns true if any of the sources had a lesser role. */
bool maker_assign(struct maker *maker, uint64_t sources, enum role role);

/* Likewise, if any had a lesser alignment. */
bool maker_note_alignment(struct maker *maker, uint64_t sources, uint32_t alignment);
void maker_note_real(struct maker *maker, uint64_t sources, struct ll_scalar real);

/* A value of the type, as it is in memory. `bytes` start as zeros. */
void maker_draw(struct maker *maker, const struct ll_type *type, uint32_t source,
                struct ll_range range, uint8_t *bytes);

/* A value's scalars, to and from memory. */
uint128 bytes_get(const uint8_t *bytes, struct ll_scalar scalar);
void bytes_put(uint8_t *bytes, struct ll_scalar scalar, uint128 bits);

#endif
