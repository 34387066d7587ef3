/* A scene's buffer has a plain form, with its rows and levels tightly packed. One that is used as
 * an image also has a surface, tiled as a driver would. The host copies from one to the other when
 * a command needs a form that is out of date. */
#ifndef DRIVER_SCENE_IMAGES_H
#define DRIVER_SCENE_IMAGES_H

#include "driver/scene/runner.h"

static inline bool has_stencil_plane(const struct scene_buffer *buffer)
{
    return buffer->type->has_depth && buffer->type->has_stencil;
}

/* The sizes of the plain form. */
struct surface plain_surface(const struct scene_buffer *buffer);

/* The address of the plain form, brought up to date. */
uint64_t runner_plain(struct runner *runner, const struct scene_buffer *buffer, bool is_written);

/* The same for the host, with all the levels. */
uint8_t *runner_bytes(struct runner *runner, const struct scene_buffer *buffer, bool is_written);

/* Brings the plain form up to date for the last time, and releases the surface on the way. */
void runner_finish_image(struct runner *runner, const struct scene_buffer *buffer);

/* The tiled form, brought up to date, or NULL. Its pitch is the one for a T#. */
const struct surface *runner_surface(struct runner *runner, const struct scene_buffer *image,
                                     bool is_written);

/* A tiled copy, for this command, of texels that the image's own would be if they had this size. */
bool runner_converted_surface(struct runner *runner, const struct scene_buffer *image,
                              uint32_t element_bytes, uint8_t *texels, struct surface *surface);

/* What the registers of a colour or depth target take, for a command that writes it. */
bool runner_attachment(struct runner *runner, const struct attachment *attachment,
                       struct surface *view);

/* The stencil plane beside a depth target. */
struct surface runner_stencil(const struct runner *runner, const struct scene_buffer *image,
                              struct surface depth);

/* A stencil plane has no plain form. This copies its level 0 from or to a byte for each pixel. */
bool runner_move_stencil(struct runner *runner, const struct scene_buffer *image, uint8_t *plain,
                         bool to_image);

/* Ends a command: of each buffer that it wrote, only that form is up to date. */
bool runner_settle_images(struct runner *runner);

#endif
