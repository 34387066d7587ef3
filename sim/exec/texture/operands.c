/* The order and packing of operands follow the Vega manual, section 8.4.1. */
#include "sim/exec/texture/operands.h"

static const uint32_t zeros[WAVE_LANES];

struct address_reader {
    const struct texture *texture;
    uint32_t vgpr;
    bool at_high_half;
    uint32_t (*spare)[WAVE_LANES];
};

/* The encoding does not give the address's length, so it may run past the wave's registers. */
static const uint32_t *current_register(const struct address_reader *reader)
{
    const struct wave *wave = reader->texture->wave;
    return wave->vgpr[reader->vgpr < wave->group->code->vgpr_count ? reader->vgpr : 0];
}

static void end_dword(struct address_reader *reader)
{
    reader->vgpr += reader->at_high_half;
    reader->at_high_half = false;
}

static const uint32_t *read_dword(struct address_reader *reader)
{
    const uint32_t *row = current_register(reader);

    reader->vgpr++;
    return row;
}

/* A part that A16 halves. */
static const uint32_t *read_part(struct address_reader *reader)
{
    if (!reader->texture->op->inst.memory.a16)
        return read_dword(reader);

    uint32_t *row = *reader->spare++;
    foreach_vector (first) {
        vu32 half = row_load(current_register(reader), first) >> 16 * reader->at_high_half & 0xffff;
        row_store(row, first,
                  reader->texture->flags & ACCESS_SAMPLER ? (vu32)vf32_from_half(half) : half);
    }
    reader->vgpr += reader->at_high_half;
    reader->at_high_half = !reader->at_high_half;
    return row;
}

void HOST(image_read_address)(struct texture *texture, struct widened_address *widened)
{
    const struct inst *inst = &texture->op->inst;
    struct address_reader reader = {texture, inst->src[0].value, false, widened->rows};
    struct image_address *address = &texture->address;
    uint32_t flags = texture->flags;
    bool has_layer = texture->image->type == IMAGE_CUBE || (inst->memory.da && texture->axes < 3);

    *address = (struct image_address){.coordinates = {zeros, zeros, zeros}, .layer = zeros};
    if (inst->opcode == OP_image_get_resinfo) {
        address->level = read_part(&reader);
        return;
    }
    address->offsets = flags & ACCESS_OFFSET ? read_dword(&reader) : NULL;
    address->bias = flags & ACCESS_BIAS ? read_part(&reader) : NULL;
    end_dword(&reader);
    address->reference = flags & ACCESS_COMPARE ? read_dword(&reader) : NULL;
    for (uint32_t way = 0; way < 2 && flags & ACCESS_DERIV; way++, end_dword(&reader))
        for (uint32_t axis = 0; axis < texture->axes; axis++)
            address->gradients[way][axis] = read_part(&reader);
    for (uint32_t axis = 0; axis < texture->axes; axis++)
        address->coordinates[axis] = read_part(&reader);
    if (has_layer)
        address->layer = read_part(&reader);
    address->fragment = texture->image->type >= IMAGE_2D_MSAA ? read_part(&reader) : NULL;
    address->level = flags & (ACCESS_LOD | ACCESS_MIP) ? read_part(&reader) : NULL;
    address->clamp = flags & ACCESS_LOD_CLAMP ? read_part(&reader) : NULL;
}

/* gfx8 gives each half of D16 data a register of its own. */
static uint32_t components_per_register(const struct texture *texture)
{
    return texture->op->inst.memory.d16 &&
                   target_has(wave_target(texture->wave), FEATURE_PACKED_D16)
               ? 2
               : 1;
}

void HOST(image_read_data)(const struct texture *texture, struct texels *components)
{
    const struct inst *inst = &texture->op->inst;
    uint32_t per_register = components_per_register(texture), n = 0;

    memset(components, 0, sizeof *components);
    foreach_bit (c, inst->memory.dmask) {
        const uint32_t *from = texture->wave->vgpr[inst->src[1].value + n / per_register];
        uint32_t *to = components->rows[c], shift = n++ % per_register * 16;
        row_copy(to, from, ALL_LANES);
        foreach_lane (lane, inst->memory.d16 ? texture->lanes : 0)
            to[lane] = format_widen(texture->format, from[lane] >> shift);
    }
}

static void write_halves(const struct texture *texture, const uint32_t *component, uint32_t *to,
                         bool high)
{
    foreach_lane (lane, texture->lanes) {
        uint32_t half = format_narrow(texture->format, component[lane]);
        to[lane] = high ? to[lane] | half << 16 : half;
    }
}

void HOST(image_write_result)(const struct texture *texture, const uint32_t *const components[4],
                              uint32_t mask)
{
    const struct inst *inst = &texture->op->inst;
    uint32_t(*registers)[WAVE_LANES] = &texture->wave->vgpr[inst->dst.value];
    uint32_t per_register = components_per_register(texture), n = 0;

    foreach_bit (c, mask) {
        const uint32_t *component = components[c] ? components[c] : zeros;
        if (inst->memory.d16)
            write_halves(texture, component, registers[n / per_register], n % per_register);
        else
            row_copy(registers[n], component, texture->lanes);
        n++;
    }
    /* The status is 1 where a texel was not resident. */
    for (n = divide_up(n, per_register); n < inst->dst.dwords; n++)
        row_copy(registers[n], zeros, texture->lanes);
    foreach_lane (lane, texture->absent_lanes ? *texture->absent_lanes & texture->lanes : 0)
        registers[inst->dst.dwords - 1][lane] = 1;
}
