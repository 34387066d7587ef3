/* The step of a greedy diff: after a mismatch, the nearest place where two sequences agree again.
 */
#ifndef TOOLS_DIFF_ALIGN_H
#define TOOLS_DIFF_ALIGN_H

#include <stdbool.h>
#include <stdint.h>

struct alignment {
    bool (*match)(const void *context, uint32_t first, uint32_t second); /* false past either end */
    const void *context;
    uint32_t length; /* of the run that has to match */
    uint32_t reach;  /* fewer items than this are skipped in all */
};

/* Sets how many items to skip on each side, from `start`. Leaves that as it is if none is in reach.
 */
static inline void realign(const struct alignment *alignment, const uint32_t start[2],
                           uint32_t skipped[2])
{
    for (uint32_t total = 1; total < alignment->reach; total++) {
        for (uint32_t first = 0; first <= total; first++) {
            uint32_t length = 0;
            while (length < alignment->length &&
                   alignment->match(alignment->context, start[0] + first + length,
                                    start[1] + total - first + length))
                length++;
            if (length == alignment->length) {
                skipped[0] = first;
                skipped[1] = total - first;
                return;
            }
        }
    }
}

#endif
