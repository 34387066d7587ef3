/* MIMG: opens the image that a descriptor names, and runs each kind of instruction on it. */
#include "isa/block.h"
#include "isa/fields.h"
#include "sim/exec/bind.h"
#include "sim/exec/texture/address.h"
#include "sim/exec/texture/operands.h"

enum { SAMPLER_DWORDS = 4 };

static bool refuse(const struct texture *texture, const char *what)
{
    wave_fault(texture->wave, texture->op, STATUS_UNSUPPORTED, NO_LANE, "unsupported: %s", what);
    return false;
}

static bool open_view(struct texture *texture, struct image_view *spare)
{
    const struct inst *inst = &texture->op->inst;
    struct gpu *gpu = texture->wave->group->gpu;
    const uint32_t *words = &texture->wave->sgpr[inst->src[2].value];
    uint32_t short_form[IMAGE_DESCRIPTOR_DWORDS] = {0};
    struct error error;

    if (inst->memory.r128)
        words = memcpy(short_form, words, sizeof short_form / 2);
    texture->view = image_views_open(gpu->image_views, &gpu->options.target, words, spare, &error);
    return texture->view || refuse(texture, error.message);
}

static bool open_image(struct texture *texture)
{
    const struct inst *inst = &texture->op->inst;
    const struct image_view *view = texture->view;
    const struct sampler_descriptor *sampler = texture->sampler;

    texture->image = &view->image;
    texture->axes = view->axes;
    texture->layer_count = view->layer_count;
    texture->last_level = view->image.last_level - view->image.base_level;
    texture->flat =
        view->layout.size <= INT32_MAX
            ? wave_flat_bytes(texture->wave, texture->op, view->layout.address, view->layout.size)
            : NULL;

    struct element_format srgb = {view->image.format.data, NFMT_SRGB};
    texture->format = sampler->force_srgb && (format_is_supported(srgb) || block_is_supported(srgb))
                          ? srgb
                          : view->image.format;
    HOST(converter_init)(&texture->converter, texture->format);
    if (texture->flags & ACCESS_SAMPLER &&
        (view->image.type >= IMAGE_2D_MSAA || view->fmask.samples_log2))
        return refuse(texture, "sampling a multisampled image or its FMASK");
    if (view->fmask.samples_log2 && opcode_has(inst->opcode, OPCODE_STORE | OPCODE_ATOMIC))
        return refuse(texture, "writing an image of an FMASK format");
    return !has_blocks(texture) || !opcode_has(inst->opcode, OPCODE_STORE | OPCODE_ATOMIC) ||
           refuse(texture, "writing an image whose format has blocks of texels");
}

/* The hardware reads a dmask of 0 as 1. */
static uint32_t data_mask(const struct texture *texture)
{
    return MAX(texture->op->inst.memory.dmask, 1);
}

static void write_rows(const struct texture *texture, const struct texels *texels)
{
    const uint32_t *const rows[] = {texels->rows[0], texels->rows[1], texels->rows[2],
                                    texels->rows[3]};

    HOST(image_write_result)(texture, rows, data_mask(texture));
}

/* Where dst_sel takes a component from. A comparison's result stands in every channel. */
static enum select component_source(const struct texture *texture, uint32_t component)
{
    enum select select = texture->image->select[component];
    return texture->flags & ACCESS_COMPARE && select > SELECT_X ? SELECT_X : select;
}

/* A gather's dmask names the one component that it takes from each texel. */
static uint32_t wanted_components(const struct texture *texture)
{
    uint32_t mask = data_mask(texture);
    return texture->flags & ACCESS_GATHER ? mask & -mask : mask;
}

static void choose_channels(struct texture *texture)
{
    uint32_t selects = 0;

    foreach_bit (component, wanted_components(texture))
        selects |= 1u << component_source(texture, component);
    texture->channels = selects >> SELECT_X | !!(texture->flags & ACCESS_COMPARE);
}

static void write_selected(const struct texture *texture, const struct texels *texels)
{
    _Alignas(64) uint32_t ones[WAVE_LANES];
    bool gathers = texture->flags & ACCESS_GATHER;
    const uint32_t *rows[4];

    row_fill(ones, format_one(texture->format));
    for (uint32_t c = 0; c < 4; c++) {
        enum select select =
            component_source(texture, gathers ? lowest_bit(data_mask(texture)) : c);
        rows[c] = select == SELECT_ONE ? ones : NULL;
        if (select >= SELECT_X)
            rows[c] = texels->rows[gathers ? c : select - SELECT_X];
    }
    HOST(image_write_result)(texture, rows, gathers ? ALL_CHANNELS : data_mask(texture));
}

static bool sample(struct texture *texture)
{
    struct texels texels;

    if (!HOST(sample_texture)(texture, &texels))
        return false;
    write_selected(texture, &texels);
    return true;
}

/* The level that a sample would use, then the LOD before any clamp. */
static bool get_lod(struct texture *texture)
{
    struct texels result = {0};
    struct taps taps;

    HOST(lod_compute)(texture, result.rows[1], &taps);
    row_copy(result.rows[0], result.rows[1], ALL_LANES);
    HOST(lod_clamp)(texture, result.rows[0]);
    for (uint32_t c = 0; c < 2; c++)
        foreach_vector (first)
            row_store(
                result.rows[c], first,
                (vu32)(vf32_from_int((vi32)row_load(result.rows[c], first)) / (float)LOD_ONE));
    write_rows(texture, &result);
    return true;
}

/* Sizes, with the layers after the last axis, then the count of levels. */
static bool get_size(struct texture *texture)
{
    struct texels result = {0};

    foreach_lane (lane, texture->lanes) {
        uint32_t number = texture->address.level[lane];
        result.rows[3][lane] = texture->last_level + 1;
        if (number > texture->last_level)
            continue;
        for (uint32_t axis = 0; axis < MAX_AXES; axis++)
            result.rows[axis][lane] =
                axis < texture->axes ? level_size(texture, axis, number) : texture->layer_count;
    }
    write_rows(texture, &result);
    return true;
}

/* For instructions without a sampler. Returns the lanes that name a texel of the view. */
static uint64_t locate_texels(const struct texture *texture, struct texel_places *texels)
{
    static const uint32_t first_level[WAVE_LANES];
    const struct image_address *address = &texture->address;
    const uint32_t *levels = address->level ? address->level : first_level;
    const uint32_t *places[] = {address->coordinates[0], address->coordinates[1],
                                texture->image->type >= IMAGE_CUBE ? address->layer
                                                                   : address->coordinates[2]};
    _Alignas(64) uint32_t terms[WAVE_LANES];
    uint32_t *offsets = texels->offsets;
    struct lane_levels groups;
    uint64_t lanes = 0;

    foreach_vector (first) {
        vmask inside = row_load(levels, first) <= texture->last_level;
        vu32 level = row_load(levels, first) & (vu32)inside;
#pragma GCC unroll 3
        for (uint32_t axis = 0; axis < MAX_AXES; axis++)
            inside &= row_load(places[axis], first) < (axis < 2 || texture->axes == 3
                                                           ? (vu32)level_sizes(texture, axis, level)
                                                           : vu32_splat(texture->layer_count));
        if (address->fragment)
            inside &=
                row_load(address->fragment, first) < 1u << texture->view->surface.samples_log2;
        lanes |= lanes_of(inside, first);
    }
    lanes &= texture->lanes;
    HOST(address_group_levels)(texture, levels, lanes, &groups);
    if (texture->axes == 3 || texture->layer_count > 1)
        HOST(address_terms)(texture, &groups, SURFACE_Z, places[SURFACE_Z], offsets);
    else
        HOST(address_first_layer)(texture, &groups, offsets);
    for (uint32_t axis = 0; axis < MIN(texture->axes, 2); axis++) {
        HOST(address_terms)(texture, &groups, axis, places[axis], terms);
        address_combine(&groups, offsets, terms, offsets);
    }
    if (address->fragment) {
        HOST(address_terms)(texture, &groups, SURFACE_SAMPLE, address->fragment, terms);
        address_combine(&groups, offsets, terms, offsets);
    }
    if (has_blocks(texture))
        place_in_blocks(texture, places[0], places[1], texels);
    return lanes;
}

/* A packed load gives a texel's dwords as they are. */
static bool load_packed(const struct texture *texture, const uint32_t *offsets, uint64_t lanes)
{
    uint32_t bytes = format_bytes(texture->format);
    struct texels dwords = {0};

    if (!HOST(texel_read)(texture, offsets, lanes, dwords.rows))
        return false;
    foreach_lane (lane, texture->flags & ACCESS_SIGNED && bytes < 4 ? texture->lanes : 0)
        dwords.rows[0][lane] = (uint32_t)sign_extend(dwords.rows[0][lane], 8 * bytes);
    write_rows(texture, &dwords);
    return true;
}

/* The first channel has eight samples' fragments, and the second the other eight of 16. */
static bool load_fmask(const struct texture *texture, const uint32_t *offsets, uint64_t lanes)
{
    struct texels texels = {0};

    if (!HOST(texel_read)(texture, offsets, lanes, texels.rows))
        return false;
    foreach_lane (lane, lanes) {
        uint64_t stored = texels.rows[0][lane] | (uint64_t)texels.rows[1][lane] << 32;
        uint64_t expanded = fmask_expand(texture->view->fmask, stored);
        texels.rows[0][lane] = (uint32_t)expanded;
        texels.rows[1][lane] = expanded >> 32;
    }
    row_fill(texels.rows[3], 1);
    write_selected(texture, &texels);
    return true;
}

static bool load(struct texture *texture)
{
    struct texel_places places;
    uint64_t lanes = locate_texels(texture, &places);
    struct texels channels;

    if (texture->flags & ACCESS_PACKED)
        return load_packed(texture, places.offsets, lanes);
    if (texture->view->fmask.samples_log2)
        return load_fmask(texture, places.offsets, lanes);
    if (!HOST(texel_fetch)(texture, &places, lanes, &channels))
        return false;
    HOST(convert_divide)(&texture->converter, texture->channels, &channels);
    write_selected(texture, &channels);
    return true;
}

static bool store(struct texture *texture)
{
    struct texel_places places;
    struct texels data, dwords;
    const uint32_t *const components[] = {data.rows[0], data.rows[1], data.rows[2], data.rows[3]};
    bool converts = !(texture->flags & ACCESS_PACKED);
    struct access access = {.kind = ACCESS_STORE,
                            .bytes = texture->converter.layout->bytes,
                            .lanes = locate_texels(texture, &places),
                            .data = converts ? dwords.rows : data.rows};

    HOST(image_read_data)(texture, &data);
    if (converts)
        HOST(convert_encode)(&texture->converter, texture->image->select, components, &dwords);
    return HOST(texel_access)(texture, &access, places.offsets);
}

static bool atomic(struct texture *texture)
{
    const struct inst *inst = &texture->op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint32_t dwords = count_bits(inst->memory.dmask) / type_dwords(info->src[1]);
    uint32_t(*operands)[WAVE_LANES] = &texture->wave->vgpr[inst->src[1].value];
    struct texel_places places;
    struct texels old = {0};
    struct access access = {.kind = ACCESS_ATOMIC,
                            .bytes = 4 * dwords,
                            .lanes = locate_texels(texture, &places),
                            .data = old.rows,
                            .atomic = info->atomic,
                            .operands = {operands, operands + dwords}};

    if (dwords > 2 || access.bytes != format_bytes(texture->format))
        return refuse(texture, "an image atomic whose size is not that of the texel");
    if (!HOST(texel_access)(texture, &access, places.offsets))
        return false;
    for (uint32_t n = 0; n < dwords && inst->dst.kind == OPERAND_VGPR; n++)
        row_copy(texture->wave->vgpr[inst->dst.value + n], old.rows[n], texture->lanes);
    return true;
}

static bool perform(struct texture *texture)
{
    enum opcode opcode = texture->op->inst.opcode;

    if (opcode == OP_image_get_resinfo)
        return get_size(texture);
    if (opcode == OP_image_get_lod)
        return get_lod(texture);
    if (texture->flags & ACCESS_SAMPLER)
        return sample(texture);
    if (opcode_has(opcode, OPCODE_ATOMIC))
        return atomic(texture);
    return opcode_has(opcode, OPCODE_STORE) ? store(texture) : load(texture);
}

/* All that an op works out from its descriptors, kept in case the next wave has the same. */
struct op_memo {
    struct texture texture; /* whose op is NULL unless the rest is valid */
    struct sampler_descriptor sampler;
    uint32_t sampler_words[SAMPLER_DWORDS];
    uint32_t (*vgpr)[WAVE_LANES]; /* to which the texture's address points */
};

/* All zeros for an instruction that has none. */
static const uint32_t *sampler_words(const struct wave *wave, const struct op *op)
{
    static const uint32_t none[SAMPLER_DWORDS];
    return op->inst.src[3].kind == OPERAND_SGPR ? &wave->sgpr[op->inst.src[3].value] : none;
}

static bool is_current(const struct op_memo *memo, const struct wave *wave, const struct op *op)
{
    const uint32_t *words = &wave->sgpr[op->inst.src[2].value];
    const size_t half = IMAGE_DESCRIPTOR_DWORDS / 2;

    return memo->texture.op == op &&
           !memcmp(memo->sampler_words, sampler_words(wave, op), sizeof memo->sampler_words) &&
           !memcmp(memo->texture.view->words, words, half * sizeof *words) &&
           (op->inst.memory.r128 ||
            !memcmp(memo->texture.view->words + half, words + half, half * sizeof *words));
}

static bool execute(struct op_memo *memo, struct wave *wave, bool is_new)
{
    struct texture *texture = &memo->texture;
    const struct memory_fields *fields = &texture->op->inst.memory;
    struct widened_address widened;
    uint64_t absent_lanes = 0;

    texture->wave = wave;
    texture->lanes = wave_exec(wave);
    texture->absent_lanes = fields->tfe ? &absent_lanes : NULL;
    alu_need(wave, NEED_NEAREST);
    if (is_new || memo->vgpr != wave->vgpr || fields->a16)
        HOST(image_read_address)(texture, &widened);
    memo->vgpr = wave->vgpr;
    if (is_new && texture->flags & ACCESS_SAMPLER)
        HOST(sample_classify)(texture);
    const bool performed = perform(texture);
    texture->absent_lanes = NULL;
    return performed;
}

/* Apart, so that the usual way needs no room for a view. */
__attribute__((noinline)) static bool execute_afresh(struct op_memo *memo, struct wave *wave,
                                                     const struct op *op)
{
    struct op_memo fresh = {{wave, op, opcode_info(op->inst.opcode)->access, wave_exec(wave)}};
    struct image_view spare;

    if (!open_view(&fresh.texture, &spare))
        return false;
    /* An unbound image reads as zeros, and takes no writes. */
    if (!fresh.texture.view->is_bound) {
        HOST(image_write_result)(&fresh.texture, NULL, 0);
        return true;
    }
    memcpy(fresh.sampler_words, sampler_words(wave, op), sizeof fresh.sampler_words);
    fresh.sampler = sampler_descriptor_unpack(fresh.sampler_words);
    fresh.sampler.unnormalized |= op->inst.memory.unorm;
    fresh.texture.sampler = &fresh.sampler;
    if (!open_image(&fresh.texture))
        return false;
    choose_channels(&fresh.texture);
    const bool performed = execute(&fresh, wave, true);
    if (memo && fresh.texture.view != &spare) {
        *memo = fresh;
        memo->texture.sampler = &memo->sampler;
    }
    return performed;
}

static const struct op *run_image(struct wave *wave, const struct op *op)
{
    const struct group *group = wave->group;
    struct op_memo **slot = group->memos ? &group->memos[op->recent] : &(struct op_memo *){NULL};

    if (!wave_exec(wave) || wave->mode & MODE_VSKIP)
        return op + 1;
    if (*slot && is_current(*slot, wave, op))
        return execute(*slot, wave, false) ? op + 1 : NULL;
    if (!*slot && group->memos)
        *slot = arena_new(group->arena, struct op_memo);
    return execute_afresh(*slot, wave, op) ? op + 1 : NULL;
}

bool HOST(image_bind)(struct op *op, const struct target *target)
{
    (void)target;
    op->run = run_image;
    /* No manual says where gather4h's four texels lie. */
    return op->inst.opcode != OP_image_gather4h;
}
