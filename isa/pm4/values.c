#include "isa/pm4/values.h"

#include <string.h>

/* The component that each channel holds, from the least significant (CIK 3D registers,
 * CB_COLOR_INFO.COMP_SWAP). */
static const char *const swapped_components[][SWAPS] = {
    {"", "", "", ""},
    {"r", "g", "b", "a"},
    {"rg", "ra", "gr", "ar"},
    {"rgb", "rga", "bgr", "agr"},
    {"rgba", "bgra", "abgr", "argb"},
};

void color_swap_select(enum data_format format, enum color_swap swap, uint8_t select[4])
{
    const char *components = swapped_components[format_layout(format)->channels][swap];

    for (uint32_t c = 0; c < 4; c++) {
        const char *channel = strchr(components, "rgba"[c]);
        select[c] = channel ? SELECT_X + (channel - components) : c == 3 ? SELECT_ONE : SELECT_ZERO;
    }
}
