/* Sorts the lanes of an access by the cache lines that they touch. */
#ifndef SIM_CACHE_COALESCE_H
#define SIM_CACHE_COALESCE_H

#include "sim/cache/line.h"
#include "sim/exec/memory/access.h"

enum { MOST_LINES = 2 * WAVE_LANES }; /* of one access */

struct pieces {
    uint32_t count;
    uint64_t straddlers; /* the lanes that lie in two lines */
    struct piece items[MOST_LINES];
};

/* Each line is listed once, in the order of the first lanes that touch them. */
void HOST(pieces_split)(struct pieces *pieces, const struct access *access);

/* Lists the lines of the access that are new to the filter, and returns their number. This is
 * quicker than pieces_split. One more may be overwritten. */
uint32_t HOST(lines_list)(struct line_filter *filter, const struct access *access,
                          uint64_t lines[MOST_LINES + 1]);

#endif
