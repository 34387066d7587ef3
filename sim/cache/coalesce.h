/* Sorts the lanes of an access by the cache lines that they touch. */
#ifndef SIM_CACHE_COALESCE_H
#define SIM_CACHE_COALESCE_H

#include "sim/exec/memory/access.h"

enum { MOST_LINES = 2 * WAVE_LANES }; /* of one access */

/* What an access wants of one line. */
struct piece {
    uint64_t address; /* of the line */
    uint64_t lanes;
};

struct pieces {
    uint32_t count;
    uint64_t straddlers; /* the lanes that lie in two lines */
    struct piece items[MOST_LINES];
};

/* Each line is listed once, in the order of the first lanes that touch them. */
void pieces_split(struct pieces *pieces, const struct access *access);

/* The lines that one instruction's loads have asked for. A direct-mapped table, so it may forget.
 */
struct line_filter {
    uint64_t instruction;
    uint64_t keys[256];
};

void line_filter_empty(struct line_filter *filter);

/* Lists the lines of the access that are new to the filter, and returns their number. This is
 * quicker than pieces_split. One more may be overwritten. */
uint32_t lines_list(struct line_filter *filter, const struct access *access,
                    uint64_t lines[MOST_LINES + 1]);

/* A bit for each byte of its line that the piece touches. */
uint64_t piece_bytes(const struct access *access, struct piece piece);

#endif
