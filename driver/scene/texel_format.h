/* A scene's types as the hardware's formats. */
#ifndef DRIVER_SCENE_TEXEL_FORMAT_H
#define DRIVER_SCENE_TEXEL_FORMAT_H

#include "driver/scene/data_type.h"
#include "isa/format.h"
#include "isa/program.h"

struct texel_format {
    struct element_format format;
    uint8_t select[TEXEL_CHANNELS];
};

/* False if the hardware has no such format. 64-bit channels become pairs of dwords, of which the
 * format has the first four. */
bool texel_format_find(const struct data_type *type, struct texel_format *found);

/* The same for an image, whose texels must fill their elements, or be in blocks if it is not
 * written. */
bool image_format_find(const struct data_type *type, bool is_written, struct texel_format *found);

/* Converts elements that are `stride` bytes apart to four dwords each, and gives their format. */
struct texel_format texels_widen(const struct data_type *type, const uint8_t *from, uint64_t stride,
                                 uint64_t count, void *to);

/* The narrowest export that keeps a colour target's precision, as drivers choose it. */
enum export_format texel_export_format(const struct data_type *type);

/* Whether two channels share a dword. */
static inline bool export_is_packed(enum export_format format)
{
    return format >= EXPORT_FORMAT_FP16 && format <= EXPORT_FORMAT_SINT16;
}

#endif
