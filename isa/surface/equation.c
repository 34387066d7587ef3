#include "isa/surface/equation.h"

#include <assert.h>

void equation_append(struct equation *equation, enum surface_axis axis, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        equation->bits[equation->length++] = coordinate_bit(axis, equation->used[axis]++);
}

void equation_spell(struct equation *equation, const char *names)
{
    for (; *names; names += 2) {
        enum surface_axis axis = names[0] - 'x';
        equation->bits[equation->length++] = coordinate_bit(axis, names[1] - '0');
        equation->used[axis]++;
    }
}

struct surface_pattern *layout_add_pattern(struct surface_layout *layout,
                                           const struct equation *equation,
                                           const uint32_t block_log2[SURFACE_AXES])
{
    assert(layout->pattern_count < MAX_SURFACE_PATTERNS);
    struct surface_pattern *pattern = &layout->patterns[layout->pattern_count++];
    uint32_t toggles[SURFACE_AXES][16] = {0};

    *pattern = (struct surface_pattern){0};
    memcpy(pattern->block_log2, block_log2, sizeof pattern->block_log2);
    for (uint32_t n = 0; n < EQUATION_BITS; n++)
        foreach_bit (source, equation->bits[n])
            toggles[source / 16][source % 16] |= 1u << n;
    for (uint32_t axis = 0; axis < SURFACE_AXES; axis++) {
        for (uint32_t nibble = 0; nibble < PATTERN_NIBBLES; nibble++) {
            uint32_t *table = pattern->nibbles[axis][nibble];
            for (uint32_t n = 1; n < 16; n++)
                table[n] = table[n & (n - 1)] ^ toggles[axis][4 * nibble + lowest_bit(n)];
        }
    }
    return pattern;
}
