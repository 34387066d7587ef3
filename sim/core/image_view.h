/* An image as the texture unit sees it through a T#. Laying one out takes longer than sampling it,
 * so a GPU keeps those that its waves have used. */
#ifndef SIM_CORE_IMAGE_VIEW_H
#define SIM_CORE_IMAGE_VIEW_H

#include <stdatomic.h>

#include "isa/descriptor.h"
#include "isa/fmask.h"
#include "isa/metadata.h"
#include "util/arena.h"

struct image_metadata {
    enum metadata_kind kind;
    struct metadata_slices slices;
    uint32_t slice_count;
    /* The last launches that found all of it expanded, and that did not. */
    _Atomic uint64_t expanded_in, cleared_in;
};

struct image_view {
    uint32_t words[IMAGE_DESCRIPTOR_DWORDS];
    struct image_descriptor image; /* with its levels and layers trimmed to the image's */
    bool is_bound;                 /* if not, nothing below is set */
    uint32_t axes;                 /* 1 to 3; a cube has 2 */
    uint32_t layer_count;
    struct fmask_format fmask; /* zeros unless it is an FMASK, whose format is then an integer's */
    struct surface surface;
    struct surface_layout layout;
    uint32_t first_layer_terms[MAX_IMAGE_LEVELS];
    struct image_metadata metadata; /* if the image is compressed */
};

struct image_views *image_views_create(struct arena *arena);

/* Makes room for new views. No wave may be running. */
void image_views_trim(struct image_views *views);

/* Any thread may call this. The view is made in `spare` if there is no room to keep it. Returns
 * NULL for an image that is not supported. */
const struct image_view *image_views_open(struct image_views *views, const struct target *target,
                                          const uint32_t words[IMAGE_DESCRIPTOR_DWORDS],
                                          struct image_view *spare, struct error *error);

#endif
