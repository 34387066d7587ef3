/* The interpreter's memory: for each byte, what was stored there and who has touched it. */
#ifndef TOOLS_LLVM_SHADOW_H
#define TOOLS_LLVM_SHADOW_H

#include "tools/llvm/ir.h"

enum { SHADOW_LINE_BYTES = 64 };

/* One scalar in memory. */
struct stored {
    struct datum datum;
    struct ll_scalar scalar;
    const struct ll_inst *inst; /* that stored it; NULL for what was there at the start */
    uint32_t item;
};

/* Work-items are counted from 1, so that 0 is nobody. */
struct touch {
    uint32_t item, epoch;
};

#define SEVERAL_ITEMS UINT32_MAX

struct cell {
    const struct stored *stored; /* NULL until it is touched */
    struct touch write, read;
    uint8_t index; /* of the byte in the scalar */
    uint8_t initial;
    bool has_initial;
    char reduction; /* a letter for the commutative atomic that wrote it last, or 0 */
};

struct shadow_line {
    uint64_t key;
    struct cell cells[SHADOW_LINE_BYTES];
};

struct shadow {
    struct arena *arena;
    ARRAY(struct shadow_line *) lines; /* in the order of their first use */
    struct shadow_line **table;
    uint32_t table_size;
    ARRAY(struct undo {
        struct cell *cell;
        struct cell old;
    })
    journal;
};

/* Makes the cell's line if there is none. */
struct cell *shadow_cell(struct shadow *shadow, uint64_t key);

/* The same, for a change that shadow_roll_back can undo. */
struct cell *shadow_edit(struct shadow *shadow, uint64_t key);
void shadow_roll_back(struct shadow *shadow);

static inline void shadow_commit(struct shadow *shadow)
{
    shadow->journal.count = 0;
}

/* Opens the bits that the other run of the same inputs leaves in another way. */
void shadow_merge(struct shadow *shadow, const struct shadow *other);

/* NULL if nothing has touched its line. */
const struct cell *shadow_find(const struct shadow *shadow, uint64_t key);

/* Bits `first` to `first + width` of a datum, and the inverse, which adds to `whole`. An address
 * that only the compiler knows becomes open bits. */
struct datum datum_slice(const struct datum *datum, uint32_t first, uint32_t width);
void datum_splice(struct datum *whole, const struct datum *part, uint32_t first);

static inline struct datum cell_byte(const struct cell *cell)
{
    return datum_slice(&cell->stored->datum, 8 * cell->index, 8);
}

#endif
