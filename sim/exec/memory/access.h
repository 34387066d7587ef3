/* How handlers reach memory. A handler works out addresses, and the engine's port, if it has one,
 * sees each access before the bytes move. The data is there when the call returns: an engine that
 * wants a result to arrive late hides the destination registers itself. */
#ifndef SIM_EXEC_MEMORY_ACCESS_H
#define SIM_EXEC_MEMORY_ACCESS_H

#include "sim/core/wave.h"

enum { MAX_ACCESS_DWORDS = 4, MAX_ACCESS_BYTES = 4 * MAX_ACCESS_DWORDS };

enum access_kind { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC };

enum access_path {
    PATH_VECTOR,  /* the CU's L1: buffer and flat instructions */
    PATH_TEXTURE, /* the same L1, for format and image instructions */
    PATH_SCALAR,  /* the scalar cache; lane n stands for dword n */
    PATH_LDS,
    PATH_GDS,
};

struct cache_policy {
    bool glc, slc;
    bool nv;         /* gfx9, from the descriptor or the instruction: 0 means volatile */
    uint8_t mtype;   /* gfx7/8, from the descriptor or SH_MEM_CONFIG */
    bool is_scratch; /* swizzled by lane, as private memory is */
};

/* What is known of each lane's address, so that a port need not look at them all. A bit that is
 * clear says nothing. */
struct lane_pattern {
    uint64_t adjoining;    /* it is that of the lane before, or where that one's bytes end */
    uint64_t same_line;    /* it is in the same cache line as that of the lane before */
    uint64_t in_one_block; /* its bytes lie in an aligned block of MAX_ACCESS_BYTES */
    bool is_aligned;       /* every lane's is a multiple of its size, which is a power of two */
};

/* One instruction makes any number of these. */
struct access {
    enum access_kind kind;
    enum access_path path;
    struct cache_policy policy;
    uint32_t bytes; /* for each lane: 1, 2, 4, 8, 12 or 16, at any alignment */
    uint64_t lanes;
    /* Dword d of a lane is data[d][lane]; loads of less are zero-extended, and other lanes are left
     * alone. An atomic's old value goes here. */
    uint32_t (*data)[WAVE_LANES];
    /* An atomic's operation and its operands, as the instruction's registers hold them. */
    enum atomic_op atomic;
    bool drops_result; /* then `data` need not be written */
    bool is_alone;     /* no other thread runs waves */
    uint32_t (*operands[2])[WAVE_LANES];
    struct lane_pattern pattern;
    const uint32_t *low, *high; /* the halves of each lane's address; LDS and GDS have no `high` */
};

enum cache_command {
    CACHE_INVALIDATE_L1,
    CACHE_INVALIDATE_L1_VOLATILE,
    CACHE_INVALIDATE_SCALAR,
    CACHE_INVALIDATE_SCALAR_VOLATILE,
    CACHE_WRITE_BACK_SCALAR,
    CACHE_WRITE_BACK_SCALAR_VOLATILE,
    CACHE_INVALIDATE_INSTRUCTIONS,
};

/* A wave whose port is NULL works on flat memory. */
struct memory_port {
    /* Hears of an access whose addresses are known to be mapped, and are all
     * sign-extended or none. Returns true if it has moved the
     * bytes itself; otherwise the caller does that, on flat memory. */
    bool (*access)(struct wave *wave, const struct op *op, const struct access *access);
    void (*command)(struct wave *wave, enum cache_command command);
    /* Hears of an LDS or GDS access, just before the handler performs it. */
    void (*note_shared)(struct wave *wave, const struct op *op, const struct access *access);
    /* A short cut for `access`, for a scalar load that is in range and mapped. If it returns false
     * the caller goes on to `access`; otherwise the caller reads flat memory. May be NULL. */
    bool (*scalar_hit)(struct wave *wave, const struct op *op, struct cache_policy policy,
                       uint64_t address);
};

static inline enum access_kind access_kind_of(const struct opcode_info *info)
{
    if (info->flags & OPCODE_ATOMIC)
        return ACCESS_ATOMIC;
    return info->flags & OPCODE_STORE ? ACCESS_STORE : ACCESS_LOAD;
}

/* Leaves `data` and the addresses to be set. */
static inline void access_prepare(struct access *access, enum access_kind kind,
                                  enum access_path path, uint32_t bytes, uint64_t lanes)
{
    memset(access, 0, offsetof(struct access, pattern));
    access->kind = kind;
    access->path = path;
    access->bytes = bytes;
    access->lanes = lanes;
    access->pattern = (struct lane_pattern){0};
}

static inline uint64_t access_address(const struct access *access, uint64_t lane)
{
    return (uint64_t)access->high[lane] << 32 | access->low[lane];
}

/* Cuts mapped addresses to 48 bits, with `high` as room for their upper halves. */
static inline void access_drop_sign_extension(struct access *access, uint32_t high[WAVE_LANES])
{
    foreach_lane (lane, access->lanes)
        high[lane] = access->high[lane] & low_mask(ADDRESS_BITS - 32);
    access->high = high;
}

/* A stretch is a lane and those after it that `joined`, a mask of a lane_pattern, ties to it. */
static inline uint64_t stretch_starts(uint64_t lanes, uint64_t joined)
{
    return lanes & ~(joined & lanes << 1);
}

static inline uint64_t stretch_lanes(uint64_t lanes, uint64_t joined, uint64_t first)
{
    const uint64_t bit = UINT64_C(1) << first, ones = (lanes & joined) | bit;
    return ones & ~(ones + bit); /* the carry runs along them */
}

/* Checks every lane's address and performs the access. On false the wave has faulted, and the
 * handler returns NULL. */
bool wave_access(struct wave *wave, const struct op *op, const struct access *access);

void wave_cache_command(struct wave *wave, enum cache_command command);

static inline bool range_holds(const struct host_range *range, uint64_t address, uint64_t size)
{
    const uint64_t position = address - range->address;
    return position < range->size && size <= range->size - position;
}

static inline uint8_t *range_bytes(const struct host_range *range, uint64_t address)
{
    return range->bytes + (address - range->address);
}

/* The host's view of a range in the allocation that wave_allocation last found for the op, or NULL.
 */
static inline uint8_t *wave_recent_bytes(const struct wave *wave, const struct op *op,
                                         uint64_t address, uint64_t size)
{
    const struct host_range *recent = &wave->group->recent[op->recent];
    return range_holds(recent, address, size) ? range_bytes(recent, address) : NULL;
}

/* The allocation that holds the range, and that the op may write if it stores; or NULL. An
 * instruction mostly finds the one that it found last time. */
static inline const struct host_range *wave_allocation(const struct wave *wave, const struct op *op,
                                                       uint64_t address, uint64_t size)
{
    struct host_range *recent = &wave->group->recent[op->recent];

    if (range_holds(recent, address, size))
        return recent;
    const struct allocation *found = memory_nearest(&wave->group->gpu->memory, address);
    if (!found || (op->recent >= RECENT_LOADS && !allocation_is_writable(found)))
        return NULL;
    *recent = (struct host_range){found->address, found->size, found->bytes};
    return range_holds(recent, address, size) ? recent : NULL;
}

/* The host's view of a range, if the wave works on flat memory and the range is mapped. A handler
 * may then skip wave_access. */
static inline uint8_t *wave_flat_bytes(const struct wave *wave, const struct op *op,
                                       uint64_t address, uint64_t size)
{
    const struct host_range *found = wave->port ? NULL : wave_allocation(wave, op, address, size);
    return found ? range_bytes(found, address) : NULL;
}

/* Moves one lane's part of any access, atomics included, to or from `bytes`. */
void access_transfer(const struct access *access, uint32_t lane, uint8_t *bytes);

#endif
