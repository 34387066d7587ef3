#include "sim/core/image_clears.h"

#include <inttypes.h>

/* The top bit of HTILE's depth, which tells the two values that the texture unit can clear to. */
enum { HTILE_DEPTH_IS_ONE = 31 };

static bool has_depth_order(const struct target *target, const struct surface *surface)
{
    if (target->gfx == GFX9)
        return surface->tiling % 4 == SWIZZLE_Z && !surface->is_3d;
    return surface_tile_mode(target, surface).micro_mode == MICRO_DEPTH;
}

static enum metadata_kind kind_of(const struct target *target, const struct image_view *view)
{
    if (view->fmask.samples_log2)
        return METADATA_CMASK_FMASK;
    if (!has_depth_order(target, &view->surface))
        return METADATA_DCC;
    return view->surface.element_bytes == 1 ? METADATA_HTILE_STENCIL : METADATA_HTILE_DEPTH;
}

void image_find_metadata(const struct target *target, struct image_view *view)
{
    const struct image_descriptor *image = &view->image;
    const bool has_swizzle = target->gfx == GFX8 && view->fmask.samples_log2;
    const struct metadata metadata = {
        kind_of(target, view),
        image->meta_address,
        image->meta_pipe_aligned,
        image->meta_rb_aligned,
        .tc_compatible = true,
        .swizzle = has_swizzle ? view->surface.address ^ view->layout.address : 0,
        .fmask = &view->surface};
    struct image_metadata *own = &view->metadata;

    own->kind = metadata.kind;
    own->slices = metadata_lay_out(target, &metadata, &view->surface, &view->layout);
    own->slice_count = ((view->surface.depth - 1) >> own->slices.layers_log2) + 1;
    /* gfx8's DCC runs through all levels in the order of the pixels. */
    if (target->gfx == GFX8 && metadata.kind == METADATA_DCC) {
        own->slices.key_bytes = 1;
        own->slices.data_bytes = DCC_BLOCK_BYTES;
        own->slice_count = divide_up(view->layout.size, DCC_BLOCK_BYTES);
    }
    atomic_store_explicit(&own->expanded_in, 0, memory_order_relaxed);
    atomic_store_explicit(&own->cleared_in, 0, memory_order_relaxed);
}

static bool check_slices(const struct image_view *view, const uint8_t *keys, struct error *error)
{
    const struct image_metadata *metadata = &view->metadata;
    const size_t bytes = metadata->slices.key_bytes;

    for (uint32_t n = 0, key; n < metadata->slice_count && bytes > 1; n++) {
        const struct key_range range = metadata_range(&metadata->slices, n, bytes);
        const enum key_state state = metadata_read(metadata->kind, keys + range.offset, &range,
                                                   view->surface.samples_log2, &key);
        if (state == KEYS_MIXED)
            return metadata_refuse(metadata->kind, state, key, error);
    }
    return true;
}

/* Leaves the element alone if the slice is expanded. */
static bool read_slice(const struct image_view *view, const uint8_t *keys, uint32_t slice,
                       bool *is_cleared, uint8_t *element, struct error *error)
{
    const struct image_metadata *metadata = &view->metadata;
    const bool multisampled = view->surface.samples_log2;
    const uint32_t bytes = metadata->slices.key_bytes;
    uint32_t key, code = 0;
    const struct key_range range =
        metadata_range(&metadata->slices, slice, multisampled ? bytes : MIN(bytes, sizeof key));
    const enum key_state state =
        metadata_read(metadata->kind, keys + range.offset, &range, multisampled, &key);

    *is_cleared = state == KEYS_CLEARED;
    if (!*is_cleared)
        return state == KEYS_EXPANDED || metadata_refuse(metadata->kind, state, key, error);
    if (metadata->kind == METADATA_DCC)
        code = key & UINT8_MAX;
    else if (metadata->kind == METADATA_HTILE_DEPTH && get_bit(key, HTILE_DEPTH_IS_ONE))
        code = DCC_COLOR_IS_ONE | DCC_ALPHA_IS_ONE;
    if (code == DCC_CLEAR_TO_REGISTER)
        return fail(error, STATUS_FAULT,
                    "the image was fast cleared to a colour that only the colour block knows, and "
                    "has had no eliminate pass");
    dcc_clear_element(view->image.format, view->image.alpha_is_on_msb, code, element);
    return true;
}

static bool replace_texels(const struct image_view *view, const uint8_t *keys,
                           const uint32_t *offsets, uint64_t lanes, uint32_t (*dwords)[WAVE_LANES],
                           struct error *error)
{
    const struct metadata_slices *slices = &view->metadata.slices;
    uint32_t element[MAX_ELEMENT_BYTES / 4], last = UINT32_MAX;
    bool is_cleared = false;

    foreach_bit (lane, lanes) {
        const uint32_t slice = offsets[lane] / slices->data_bytes;
        if (slice >= view->metadata.slice_count)
            continue; /* before gfx9, only the first level has HTILE */
        if (slice != last && !read_slice(view, keys, slice, &is_cleared, (uint8_t *)element, error))
            return false;
        last = slice;
        for (uint32_t n = 0; is_cleared && 4 * n < view->surface.element_bytes; n++)
            dwords[n][lane] = element[n];
    }
    return true;
}

/* All the keys are looked at once in each launch. A lone wave is in none. */
bool image_apply_clears(const struct gpu *gpu, const struct image_view *view,
                        const uint32_t *offsets, uint64_t lanes, uint32_t (*dwords)[WAVE_LANES],
                        struct error *error)
{
    struct image_metadata *metadata = (struct image_metadata *)&view->metadata;
    const uint64_t launch = gpu->counts.draws + gpu->counts.dispatches;
    const uint64_t bytes = (uint64_t)metadata->slice_count * metadata->slices.key_bytes;

    if (launch && atomic_load_explicit(&metadata->expanded_in, memory_order_relaxed) == launch)
        return true;
    const struct key_range all = metadata_range(&metadata->slices, 0, bytes);
    const uint8_t *keys = memory_const_bytes(&gpu->memory, metadata->slices.address, all.span);
    if (!keys)
        return fail(error, STATUS_FAULT, "the image's metadata at 0x%" PRIx64 " is not mapped",
                    metadata->slices.address);
    if (!launch || atomic_load_explicit(&metadata->cleared_in, memory_order_relaxed) != launch) {
        uint32_t key;
        if (metadata_read(metadata->kind, keys, &all, false, &key) == KEYS_EXPANDED) {
            atomic_store_explicit(&metadata->expanded_in, launch, memory_order_relaxed);
            return true;
        }
        if (!check_slices(view, keys, error))
            return false;
        atomic_store_explicit(&metadata->cleared_in, launch, memory_order_relaxed);
    }
    return replace_texels(view, keys, offsets, lanes, dwords, error);
}
