/* What a lone fragment shader samples: pictures, built-in textures, and the output of other
 * shaders, which Shadertoy calls buffers. */
#ifndef DRIVER_CHANNEL_H
#define DRIVER_CHANNEL_H

#include "driver/input.h"
#include "driver/texture.h"

enum channel_filter { CHANNEL_USUAL_FILTER, CHANNEL_NEAREST, CHANNEL_LINEAR, CHANNEL_MIPMAP };
enum channel_wrap { CHANNEL_USUAL_WRAP, CHANNEL_CLAMP, CHANNEL_REPEAT };

struct channel {
    const char *name; /* a number, or a sampler's name */
    const char *path;
    const struct shader_pass *buffer; /* or else one of the next two */
    struct image picture;
    enum built_in_texture built_in;
    enum channel_filter filter;
    enum channel_wrap wrap;
    bool keeps_rows; /* the picture's top row is at t = 0 even where y runs upwards */
};

struct shader_pass {
    struct input input;
    uint32_t order; /* within a frame */
    ARRAY(struct channel) channels;
};

struct shader_passes {
    struct shader_pass image;
    ARRAY(struct shader_pass *) buffers; /* in the order in which they run */
    bool has_feedback;
    uint32_t frames; /* from --frame-count, or 0 */
};

/* Follows the settings' --channel options and each shader's #iChannel lines, and adds what it reads
 * to the image's other files. */
struct shader_passes *passes_read(struct arena *arena, struct input *image,
                                  struct settings *settings, struct error *error);

#endif
