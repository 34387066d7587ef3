/* The numbers in which the outputs of two launches differ. */
#ifndef TOOLS_CAPTURE_SITES_H
#define TOOLS_CAPTURE_SITES_H

#include "tools/capture/watched.h"

struct output_pair {
    const struct launch_output *sides[2];
};

/* One channel of a pixel, or one word of a buffer. */
struct output_site {
    const struct output_pair *outputs;
    uint64_t offsets[2]; /* of the element */
    uint16_t x, y, layer;
    uint8_t channel;
    bool is_negligible; /* by one step of a narrow format, or a few of a wide one */
};

struct output_sites {
    struct output_site *items;
    uint32_t count, capacity;
};

/* Only what one of the launches has changed counts: the rest may never have been set. */
struct output_sites sites_compare(struct arena *arena, const struct watched launches[2]);

/* What one side now has there, and had before its launch. A buffer's words are taken for floats,
 * among which small integers keep their distances. */
double site_number_now(const struct output_site *site, uint32_t side);
double site_number_before(const struct output_site *site, uint32_t side);

/* The distance between neighbouring values of its format; 0 for integers and buffers. */
double site_step(const struct output_site *site, double number);

/* The whole pixel or word, in words. */
const char *site_text(struct arena *arena, const struct output_site *site, uint32_t side);
uint32_t site_word(const struct output_site *site, uint32_t side);

/* Gives the second launch the first one's pixel or word. */
void site_take_reference(const struct output_site *site);

#endif
