#include "sim/graphics/fast_clear.h"

#include <inttypes.h>

#include "sim/check/barriers.h"
#include "sim/graphics/state.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)
#define GET_AT(name, field) REGISTER_FIELD_AT(registers, name, n, field)

/* A pixel of 16 bytes has the first word in all but its last channel. */
static void color_from_registers(const struct register_file *registers, uint32_t n, uint32_t bytes,
                                 uint8_t *element)
{
    const uint32_t first = registers->values[REG_CB_COLOR_CLEAR_WORD0 + n];
    const uint32_t second = registers->values[REG_CB_COLOR_CLEAR_WORD1 + n];

    memcpy(element, (uint32_t[]){first, bytes > 8 ? first : second, first, second}, bytes);
}

/* Mesa, vi_alpha_is_on_msb. */
static void color_from_code(const struct register_file *registers, uint32_t n, uint32_t code,
                            uint8_t *element)
{
    const struct element_format format = color_target_format(registers, n);
    const enum color_swap swap = GET_AT(CB_COLOR_INFO, COMP_SWAP);

    dcc_clear_element(format,
                      format_layout(format.data)->channels == 1 ? swap == SWAP_ALTERNATE_REVERSED
                                                                : swap < SWAP_REVERSED,
                      code, element);
}

static uint32_t depth_from_register(const struct register_file *registers)
{
    const enum depth_format format = GET(DB_Z_INFO, FORMAT);
    const uint32_t depth = registers->values[REG_DB_DEPTH_CLEAR];

    return format == DEPTH_FLOAT32
               ? depth
               : format_encode_field(NFMT_UNORM, format == DEPTH_UNORM16 ? 16 : 24, depth);
}

static void clear_element(const struct register_file *registers, const struct bound_target *target,
                          enum metadata_kind kind, uint32_t key, uint8_t *element)
{
    const uint32_t code = key & UINT8_MAX;

    if (kind == METADATA_HTILE_STENCIL)
        element[0] = (uint8_t)registers->values[REG_DB_STENCIL_CLEAR];
    else if (kind == METADATA_HTILE_DEPTH)
        memcpy(element, &(uint32_t){depth_from_register(registers)}, sizeof(uint32_t));
    else if (kind == METADATA_DCC && code != DCC_CLEAR_TO_REGISTER)
        color_from_code(registers, target->number, code, element);
    else if (kind != METADATA_CMASK_FMASK)
        color_from_registers(registers, target->number, target->surface->element_bytes, element);
}

static void fill(uint8_t *data, size_t bytes, const uint8_t *element, uint32_t element_bytes)
{
    uint8_t line[CACHE_LINE_BYTES];
    size_t n = 0;

    for (uint32_t i = 0; i < sizeof line; i++)
        line[i] = element[i % element_bytes];
    for (; n + sizeof line <= bytes; n += sizeof line)
        memcpy(data + n, line, sizeof line);
    memcpy(data + n, line, bytes - n);
}

/* On a card the pixels that no draw reaches stay as the keys have them. */
static void note_clear(struct barriers *barriers, enum metadata_kind kind, uint32_t key,
                       uint64_t address, uint64_t bytes)
{
    const bool is_depth = kind == METADATA_HTILE_DEPTH || kind == METADATA_HTILE_STENCIL;
    uint8_t encoding = kind == METADATA_CMASK ? ENCODING_CLEARED : ENCODING_COMPRESSED;

    if (kind == METADATA_DCC && (key & UINT8_MAX) == DCC_CLEAR_TO_REGISTER)
        encoding |= ENCODING_CLEARED;
    barriers_fast_clear(barriers, is_depth ? BLOCK_DEPTH : BLOCK_COLOR, encoding, address, bytes);
}

static bool expand_slice(struct gpu *gpu, const struct register_file *registers,
                         const struct bound_target *target, enum metadata_kind kind,
                         const struct metadata_slices *slices, uint64_t slice, struct error *error)
{
    const struct key_range range = metadata_range(slices, slice, slices->used_bytes);
    const uint64_t key_address = slices->address + range.offset;
    uint8_t *keys = memory_bytes(&gpu->memory, key_address, range.span);
    uint8_t element[MAX_ELEMENT_BYTES] = {0};
    uint32_t key;

    if (!keys)
        return fail(error, STATUS_FAULT, "its metadata at 0x%" PRIx64 " is not mapped",
                    key_address);
    const enum key_state state =
        metadata_read(kind, keys, &range, target->surface->samples_log2, &key);
    if (state != KEYS_CLEARED)
        return state == KEYS_EXPANDED || metadata_refuse(kind, state, key, error);

    const uint64_t start = MIN(slice * slices->data_bytes, target->layout->size);
    const uint64_t bytes = MIN(slices->data_bytes, target->layout->size - start);
    uint8_t *data = memory_bytes(&gpu->memory, target->layout->address + start, bytes);
    if (!data)
        return fail(error, STATUS_FAULT, "its cleared slice %" PRIu64 " is not mapped", slice);
    clear_element(registers, target, kind, key, element);
    fill(data, bytes, element, target->surface->element_bytes);
    note_clear(gpu->barriers, kind, key, target->layout->address + start, bytes);
    metadata_mark_expanded(kind, keys, &range);
    return true;
}

static bool expand(struct gpu *gpu, const struct register_file *registers,
                   const struct bound_target *target, const struct metadata *metadata,
                   struct error *error)
{
    const struct metadata_slices slices =
        metadata_lay_out(&gpu->options.target, metadata, target->surface, target->layout);

    for (uint32_t slice = target->surface->view_layer >> slices.layers_log2;
         slice <= target->last_layer >> slices.layers_log2; slice++) {
        if (!expand_slice(gpu, registers, target, metadata->kind, &slices, slice, error))
            return false;
    }
    return true;
}

static bool expand_color(struct gpu *gpu, const struct register_file *registers,
                         const struct bound_target *target, struct error *error)
{
    const enum gfx_level gfx = gpu->options.target.gfx;
    const bool is_fmask = target->number >= TARGET_FMASK;
    const uint32_t n = color_target_of(target->number);
    const bool pipe_aligned = GET_AT(CB_COLOR_ATTRIB, PIPE_ALIGNED);
    const bool rb_aligned = GET_AT(CB_COLOR_ATTRIB, RB_ALIGNED);
    const struct metadata cmask = {
        is_fmask ? METADATA_CMASK_FMASK : METADATA_CMASK,
        register_base(registers, REG_CB_COLOR_CMASK + n, REG_CB_COLOR_CMASK_BASE_EXT + n),
        pipe_aligned,
        rb_aligned,
        .is_linear = GET_AT(CB_COLOR_INFO, CMASK_IS_LINEAR),
        .cmask_tiles = GET_AT(CB_COLOR_CMASK_SLICE, TILE_MAX) + 1,
        .swizzle = target->cmask_swizzle,
        .fmask = &target->fmask,
    };
    const struct metadata dcc = {
        METADATA_DCC,
        register_base(registers, REG_CB_COLOR_DCC_BASE + n, REG_CB_COLOR_DCC_BASE_EXT + n),
        pipe_aligned, rb_aligned};

    if (is_fmask)
        return GET_AT(CB_COLOR_INFO, FMASK_COMPRESSION_DISABLE) ||
               expand(gpu, registers, target, &cmask, error);
    if (gfx >= GFX8 && GET_AT(CB_COLOR_INFO, DCC_ENABLE) &&
        !expand(gpu, registers, target, &dcc, error))
        return false;
    return !GET_AT(CB_COLOR_INFO, FAST_CLEAR) || expand(gpu, registers, target, &cmask, error);
}

static bool expand_plane(struct gpu *gpu, const struct register_file *registers,
                         const struct bound_target *target, struct error *error)
{
    const enum gfx_level gfx = gpu->options.target.gfx;
    const bool is_stencil = target->number == TARGET_STENCIL;
    const struct metadata htile = {
        is_stencil ? METADATA_HTILE_STENCIL : METADATA_HTILE_DEPTH,
        register_base(registers, REG_DB_HTILE_DATA_BASE, REG_DB_HTILE_DATA_BASE_HI),
        GET(DB_HTILE_SURFACE, PIPE_ALIGNED),
        GET(DB_HTILE_SURFACE, RB_ALIGNED),
        .tc_compatible = gfx == GFX8 && GET(DB_HTILE_SURFACE, TC_COMPATIBLE),
    };

    if (!GET(DB_Z_INFO, TILE_SURFACE_ENABLE) ||
        (is_stencil && GET(DB_STENCIL_INFO, TILE_STENCIL_DISABLE)))
        return true;
    if (gfx < GFX9 && GET(DB_HTILE_SURFACE, LINEAR))
        return fail(error, STATUS_UNSUPPORTED, "DB_HTILE_SURFACE.LINEAR = 1 is not supported");
    return expand(gpu, registers, target, &htile, error);
}

bool expand_fast_clears(struct gpu *gpu, const struct register_file *registers,
                        const struct bound_target *target, struct error *error)
{
    const bool is_plane = target->number == TARGET_DEPTH || target->number == TARGET_STENCIL;

    return (is_plane ? expand_plane : expand_color)(gpu, registers, target, error);
}
