/* Moves texels between memory and rows: through the L1, or straight from flat memory. */
#include "sim/exec/memory/transfer.h"
#include "sim/exec/texture/texture.h"

bool HOST(texel_access)(const struct texture *texture, struct access *access,
                        const uint32_t *offsets)
{
    const struct memory_fields *fields = &texture->op->inst.memory;
    struct addresses addresses;

    access->path = PATH_TEXTURE;
    access->policy = (struct cache_policy){.glc = fields->glc,
                                           .slc = fields->slc,
                                           .nv = texture->image->nv,
                                           .mtype = texture->image->mtype};
    if (!access->lanes)
        return true;
    if (texture->flat) {
        HOST(move_lanes)(access, texture->flat, offsets);
        return true;
    }
    foreach_vector (first)
        addresses_store(&addresses, first, row_load(offsets, first), vu32_splat(0),
                        texture->view->layout.address);
    return HOST(move_global)(texture->wave, texture->op, access, addresses.low, addresses.high);
}

/* Plain loads beat the hosts' gather instructions. Idle lanes read the image's first texel. */
static void read_dwords(const uint8_t *image, const uint32_t *offsets, uint64_t lanes,
                        uint32_t *row)
{
    _Alignas(64) uint32_t safe[WAVE_LANES];

    if (lanes != ALL_LANES) {
        foreach_vector (first)
            row_store(safe, first, row_load(offsets, first) & (vu32)lanes_at(lanes, first));
        offsets = safe;
    }
#pragma GCC unroll 16
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        memcpy(&row[lane], image + offsets[lane], sizeof *row);
    foreach_active_vector (first, ~lanes)
        row_merge(row, first, vu32_splat(0), ~lanes);
}

bool HOST(texel_read)(const struct texture *texture, const uint32_t *offsets, uint64_t lanes,
                      uint32_t (*dwords)[WAVE_LANES])
{
    struct access access;

    access.bytes = texture->converter.layout->bytes;
    if (texture->flat && access.bytes >= 4) {
        for (uint32_t n = 0; n < access.bytes / 4; n++)
            read_dwords(texture->flat + 4 * n, offsets, lanes, dwords[n]);
        return true;
    }
    access.kind = ACCESS_LOAD;
    access.atomic = ATOMIC_NONE;
    access.lanes = lanes;
    access.data = dwords;
    if (lanes != ALL_LANES)
        memset(dwords, 0, divide_up(access.bytes, 4) * sizeof *dwords);
    return HOST(texel_access)(texture, &access, offsets);
}
