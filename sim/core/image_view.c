/* The views are a hash table that only grows during a launch, so that finding one takes no lock. */
#include "sim/core/image_view.h"

#include "isa/block.h"
#include "sim/core/image_clears.h"

enum { SLOTS_LOG2 = 8, SLOTS = 1 << SLOTS_LOG2, PROBES = 8 };
enum slot_state { SLOT_EMPTY, SLOT_TAKEN, SLOT_READY };

struct image_views {
    atomic_uint states[SLOTS], count;
    struct image_view views[SLOTS];
};

struct image_views *image_views_create(struct arena *arena)
{
    return arena_new(arena, struct image_views);
}

void image_views_trim(struct image_views *views)
{
    if (views->count < SLOTS / 2)
        return;
    for (uint32_t n = 0; n < SLOTS; n++)
        atomic_store_explicit(&views->states[n], SLOT_EMPTY, memory_order_relaxed);
    views->count = 0;
}

/* Keeps the view inside the image. A cube has its six faces wherever the T# says that the view
 * ends: radeonsi ends it at the first. Its depth is in whole cubes, so its faces may lie beyond. */
static void trim_view(struct image_descriptor *image)
{
    image->last_level = MAX(image->last_level, image->base_level);
    if (image->type == IMAGE_CUBE) {
        image->last_layer = MAX(image->last_layer, image->base_layer + CUBE_FACES - 1);
        image->depth = MAX(image->depth, image->last_layer + 1);
    }
    image->last_layer = image->type == IMAGE_3D ? 0 : MIN(image->last_layer, image->depth - 1);
    image->base_layer = MIN(image->base_layer, image->last_layer);
}

static bool check_supported(const struct target *target, const struct image_descriptor *image,
                            struct error *error)
{
    if (format_is_etc(image->format) && !target_has(target, FEATURE_ETC))
        return fail(error, STATUS_UNSUPPORTED, "an ETC2 image, which %s cannot read", target->name);
    return format_is_supported(image->format) || block_is_supported(image->format) ||
           fail(error, STATUS_UNSUPPORTED, "image data format %u with number format %u",
                image->format.data, image->format.number);
}

static bool make_view(const struct target *target, const uint32_t *words, struct image_view *view,
                      struct error *error)
{
    struct image_descriptor *image = &view->image;

    memcpy(view->words, words, sizeof view->words);
    *image = image_descriptor_unpack(target->gfx, words);
    view->is_bound = image->type >= IMAGE_1D && image->format.data != DFMT_INVALID;
    if (!view->is_bound)
        return true;
    view->fmask = (struct fmask_format){0};
    fmask_image_format(target->gfx, &image->format, &view->fmask);
    if (!check_supported(target, image, error))
        return false;
    trim_view(image);

    bool is_1d = image->type == IMAGE_1D || image->type == IMAGE_1D_ARRAY;
    view->axes = is_1d ? 1 : image->type == IMAGE_3D ? 3 : 2;
    view->layer_count = image->last_layer - image->base_layer + 1;
    view->surface = image_surface(target->gfx, image);
    if (image->type >= IMAGE_2D_MSAA)
        image->base_level = image->last_level = 0;
    if (!surface_lay_out(target, &view->surface, &view->layout, error))
        return false;
    for (uint32_t n = image->base_level; n <= image->last_level; n++)
        view->first_layer_terms[n] = surface_term(&view->layout, n, SURFACE_Z, image->base_layer);
    if (image->is_compressed)
        image_find_metadata(target, view);
    return true;
}

const struct image_view *image_views_open(struct image_views *views, const struct target *target,
                                          const uint32_t words[IMAGE_DESCRIPTOR_DWORDS],
                                          struct image_view *spare, struct error *error)
{
    const uint32_t hash = (words[0] + 31 * (words[1] ^ words[3]) + words[5]) * 0x9e3779b1;

    for (uint32_t probe = 0; probe < PROBES; probe++) {
        uint32_t slot = ((hash >> (32 - SLOTS_LOG2)) + probe) % SLOTS;
        atomic_uint *state = &views->states[slot];
        struct image_view *view = &views->views[slot];
        unsigned seen = atomic_load_explicit(state, memory_order_acquire);

        if (seen == SLOT_READY && !memcmp(view->words, words, sizeof view->words))
            return view;
        if (seen == SLOT_EMPTY && atomic_compare_exchange_strong(state, &seen, SLOT_TAKEN)) {
            bool made = make_view(target, words, view, error);
            views->count += made;
            *state = made ? SLOT_READY : SLOT_EMPTY;
            return made ? view : NULL;
        }
    }
    return make_view(target, words, spare, error) ? spare : NULL;
}
