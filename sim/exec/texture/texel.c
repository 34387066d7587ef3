/* Moves texels between memory and rows: through the L1, or straight from flat memory. */
#include "isa/block.h"
#include "sim/core/image_clears.h"
#include "sim/exec/memory/mover.h"
#include "sim/exec/texture/texture.h"

static void note_absent_lanes(const struct texture *texture, const uint32_t *offsets,
                              uint64_t lanes)
{
    foreach_lane (lane, lanes) {
        uint64_t address = texture->view->layout.address + offsets[lane];
        const struct allocation *mapping =
            memory_nearest(&texture->wave->group->gpu->memory, address);
        if (mapping && mapping->flags & MAPPING_SPARSE)
            *texture->absent_lanes |= UINT64_C(1) << lane;
    }
}

bool HOST(texel_access)(const struct texture *texture, struct access *access,
                        const uint32_t *offsets)
{
    const struct memory_fields *fields = &texture->op->inst.memory;

    access->path = PATH_TEXTURE;
    access->policy = (struct cache_policy){.glc = fields->glc,
                                           .slc = fields->slc,
                                           .nv = texture->image->nv,
                                           .mtype = texture->image->mtype};
    if (!access->lanes)
        return true;
    if (texture->flat) {
        copy_lanes(access, &(struct host_lanes){texture->flat, offsets, 0, access->lanes});
        return true;
    }
    return move_global(
        texture->wave, texture->op, access,
        (struct addresses){texture->view->layout.address, offsets, NULL, access->lanes});
}

INLINE void gather_rows(const uint8_t *image, const uint32_t *offsets, uint64_t lanes,
                        uint32_t bytes, uint32_t (*dwords)[WAVE_LANES])
{
    foreach_vector (first) {
        const uint8_t *places[VECTOR_LANES];
        vu32 values[MAX_ACCESS_DWORDS] = {0};
        if (lanes >> first & low_mask(VECTOR_LANES)) {
            vu32_places_from(image, offsets + first, places);
            vu32_load_data(places, bytes, values);
        }
#pragma GCC unroll 4
        for (uint32_t n = 0; n < MAX_ACCESS_DWORDS; n++)
            if (!n || 4 * n < bytes)
                row_store(dwords[n], first, values[n]);
    }
}

/* A plain sample's idle lanes have places too. Padding follows the image. */
static void read_directly(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                          uint32_t (*dwords)[WAVE_LANES])
{
    const uint32_t bytes = texture->converter.layout->bytes;

    if (bytes == 4)
        gather_rows(texture->flat, offsets, lanes, 4, dwords);
    else if (bytes < 4)
        gather_rows(texture->flat, offsets, lanes, bytes, dwords);
    else if (bytes == 8)
        gather_rows(texture->flat, offsets, lanes, 8, dwords);
    else
        gather_rows(texture->flat, offsets, lanes, MAX_ACCESS_BYTES, dwords);
}

static bool read_memory(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                        uint32_t (*dwords)[WAVE_LANES])
{
    struct access access;

    if (texture->is_plain && texture->flat) {
        read_directly(texture, offsets, lanes, dwords);
        return true;
    }
    if (texture->absent_lanes)
        note_absent_lanes(texture, offsets, lanes);
    access.bytes = texture->converter.layout->bytes;
    access.kind = ACCESS_LOAD;
    access.atomic = ATOMIC_NONE;
    access.lanes = lanes;
    access.data = dwords;
    if (lanes != ALL_LANES)
        memset(dwords, 0, divide_up(access.bytes, 4) * sizeof *dwords);
    return HOST(texel_access)(texture, &access, offsets);
}

static bool apply_clears(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                         uint32_t (*dwords)[WAVE_LANES])
{
    struct error error;

    if (image_apply_clears(texture->wave->group->gpu, texture->view, offsets, lanes, dwords,
                           &error))
        return true;
    wave_fault(texture->wave, texture->op, error.status, NO_LANE, "%s", error.message);
    return false;
}

bool HOST(texel_read)(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                      uint32_t (*dwords)[WAVE_LANES])
{
    return read_memory(texture, offsets, lanes, dwords) &&
           (!texture->image->is_compressed || apply_clears(texture, offsets, lanes, dwords));
}

static void decode_blocks(const struct texture *texture, const struct texels *dwords,
                          const uint32_t *in_block, uint64_t lanes, struct texels *channels)
{
    const struct format_layout *layout = texture->converter.layout;

    for (uint32_t c = 0; c < 4; c++)
        row_fill(channels->rows[c], c == 3 && layout->channels < 4 ? FLOAT_ONE_BITS : 0);
    foreach_lane (lane, lanes) {
        uint32_t block[4], decoded[4];
        for (uint32_t n = 0; n < layout->bytes / 4u; n++)
            block[n] = dwords->rows[n][lane];
        block_decode(texture->format, block, in_block[lane], decoded);
        for (uint32_t c = 0; c < 4; c++)
            channels->rows[c][lane] = decoded[c];
    }
}

bool HOST(texel_fetch)(const struct texture *texture, const struct texel_places *places,
                       uint64_t lanes, struct texels *channels)
{
    struct texels dwords;

    if (!HOST(texel_read)(texture, places->offsets, lanes, dwords.rows))
        return false;
    if (has_blocks(texture))
        decode_blocks(texture, &dwords, places->in_block, lanes, channels);
    else
        HOST(convert_decode)(&texture->converter, texture->channels, &dwords, channels);
    return true;
}
