/* Sorts the lanes of an access by the cache lines that they touch. */
#ifndef SIM_ACCURATE_COALESCE_H
#define SIM_ACCURATE_COALESCE_H

#include "sim/access.h"

/* What an access wants of one line. */
struct piece {
    uint64_t address; /* of the line */
    uint64_t lanes;
    uint64_t bytes; /* a bit for each */
};

struct pieces {
    const struct access *access;
    uint32_t count;
    struct piece items[2 * WAVE_LANES];
    /* The lanes that lie in two lines, and their data while it is in two parts. */
    uint64_t straddlers;
    uint8_t parts[WAVE_LANES][4 * MAX_ACCESS_DWORDS];
};

/* Each line is listed once, in the order of the first lanes that touch them. */
void pieces_split(struct pieces *pieces, const struct access *access);

/* Moves the piece's data to or from the bytes of its line. An atomic's straddlers are left out. */
void piece_transfer(struct pieces *pieces, const struct piece *piece, uint8_t *line_bytes);

/* Completes a load after its every piece. */
void pieces_join(struct pieces *pieces);

/* The bytes of the line at `address` that one lane touches. */
uint64_t lane_byte_mask(const struct access *access, uint32_t lane, uint64_t address);

#endif
