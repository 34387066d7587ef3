/* Sorts the lanes of an access by the cache lines that they touch. */
#ifndef SIM_CACHE_COALESCE_H
#define SIM_CACHE_COALESCE_H

#include "sim/exec/memory/access.h"

/* What an access wants of one line. */
struct piece {
    uint64_t address; /* of the line */
    uint64_t lanes;
};

struct pieces {
    uint32_t count;
    uint64_t straddlers; /* the lanes that lie in two lines */
    struct piece items[2 * WAVE_LANES];
};

/* Each line is listed once, in the order of the first lanes that touch them. */
void pieces_split(struct pieces *pieces, const struct access *access);

/* A bit for each byte of its line that the piece touches. */
uint64_t piece_bytes(const struct access *access, struct piece piece);

#endif
