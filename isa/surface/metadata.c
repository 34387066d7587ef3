/* Sizes follow AMD's addrlib, and the meanings of keys Mesa's si_clear.c and radv_meta_clear.c. */
#include "isa/metadata.h"

#include "isa/surface/equation.h"
#include "isa/surface/meta_equation.h"

enum {
    TILE_PIXELS_LOG2 = 6, /* CMASK has four bits for each 8x8 tile, and HTILE a dword */
    CMASK_TILE_BYTES = 128,
    HTILE_PIPE_KEYS_LOG2 = 9, /* in a block, before gfx9 */
    HTILE_STRIP_ROWS = 32,
    WHOLE_VOLUME_LOG2 = 16,
};

/* The state's bits are all set where pixels are expanded. Drivers set only as many of FMASK's as
 * its fragments need. HTILE's fields are ZMask and SMem. */
static const struct {
    const char *name;
    uint32_t state_bits;
} kinds[] = {
    [METADATA_CMASK] = {"CMASK", 0xcccccccc},    [METADATA_CMASK_FMASK] = {"CMASK", 0x33333333},
    [METADATA_DCC] = {"DCC", 0xffffffff},        [METADATA_HTILE_DEPTH] = {"HTILE", 0x00f},
    [METADATA_HTILE_STENCIL] = {"HTILE", 0x300},
};

static bool is_cmask(const struct metadata *metadata)
{
    return metadata->kind == METADATA_CMASK || metadata->kind == METADATA_CMASK_FMASK;
}

/* Keys come in blocks of 1 << pixels_log2 pixels, which are square or twice as wide as tall. */
static uint32_t count_blocks(uint32_t width, uint32_t height, uint32_t pixels_log2)
{
    return divide_up(width, 1u << (pixels_log2 + 1) / 2) * divide_up(height, 1u << pixels_log2 / 2);
}

/* A mip chain has tall blocks, and its later levels lie along the longer side of the first. */
static uint32_t count_chain_blocks(const struct surface *surface, uint32_t pixels_log2)
{
    const uint32_t width = 1u << pixels_log2 / 2, height = 1u << (pixels_log2 + 1) / 2;
    const uint32_t across = divide_up(surface->width, width);
    const uint32_t down = divide_up(surface->height, height);
    const uint32_t longer = MAX(across, down), shorter = MIN(across, down);

    if (surface->width <= width && surface->height <= height / 2)
        return 1;
    if (shorter < 3 && longer > (across >= down ? 4 : 2) && surface->last_level > 2)
        return longer * (shorter + 2);
    return longer * (shorter + divide_up(shorter, 2));
}

static struct key_runs find_runs(const struct target *target, const struct metadata *metadata,
                                 const struct surface *surface, uint32_t pixels_log2,
                                 uint32_t bytes_log2)
{
    const bool is_tall = surface->last_level && !is_cmask(metadata);
    const uint32_t block_log2[SURFACE_AXES] = {(pixels_log2 + !is_tall) / 2,
                                               (pixels_log2 + is_tall) / 2};
    const uint32_t count_log2 = meta_equation_channel_bits(
        target, metadata, is_cmask(metadata) ? metadata->fmask : surface, block_log2);

    if (bytes_log2 >= count_log2 + INTERLEAVE_LOG2)
        return (struct key_runs){0};
    return (struct key_runs){bytes_log2 - count_log2, count_log2};
}

static void lay_out_metablocks(const struct target *target, const struct metadata *metadata,
                               const struct surface *surface, struct metadata_slices *slices)
{
    const uint32_t config = target->tiling.addr_config, samples = surface->samples_log2;
    const uint32_t backends_log2 = get_bits(config, 20, 19) + get_bits(config, 27, 26);
    const bool is_aligned = metadata->pipe_aligned || metadata->rb_aligned;
    uint32_t keys_log2 = 10 + (is_aligned ? backends_log2 : 0);
    uint32_t pixels_log2 = TILE_PIXELS_LOG2, bytes_log2 = keys_log2 + 2;

    if (is_cmask(metadata)) {
        keys_log2 = MAX(keys_log2, 13);
        bytes_log2 = keys_log2 - 1;
    } else if (metadata->kind == METADATA_DCC) {
        keys_log2 = MAX(is_aligned ? keys_log2 : 0, 12 - samples);
        pixels_log2 = highest_bit(DCC_BLOCK_BYTES / surface->element_bytes);
        bytes_log2 = keys_log2 + samples;
    }
    pixels_log2 += keys_log2;
    slices->key_bytes = (surface->last_level && !is_cmask(metadata)
                             ? count_chain_blocks(surface, pixels_log2)
                             : count_blocks(surface->width, surface->height, pixels_log2))
                        << bytes_log2;
    /* HTILE's runs are never shorter than the pipe interleave. */
    if (is_cmask(metadata) || metadata->kind == METADATA_DCC)
        slices->runs = find_runs(target, metadata, surface, pixels_log2, bytes_log2);
}

static uint32_t key_bytes_gfx6(const struct target *target, const struct metadata *metadata,
                               const struct surface *surface, const struct surface_level *level)
{
    const uint32_t pipes_log2 = tile_mode_pipes_log2(surface_tile_mode(target, surface));
    const uint32_t htile_keys_log2 = HTILE_PIPE_KEYS_LOG2 + pipes_log2;
    const uint32_t cmask_keys_log2 = 8 + pipes_log2;
    const uint32_t cmask_tiles =
        metadata->cmask_tiles
            ? metadata->cmask_tiles
            : count_blocks(surface->width, surface->height, cmask_keys_log2 + TILE_PIXELS_LOG2)
                  << pipes_log2;

    if (is_cmask(metadata))
        return align_up(cmask_tiles * CMASK_TILE_BYTES,
                        metadata->is_linear ? 1 : INTERLEAVE_BYTES << pipes_log2);
    if (metadata->tc_compatible)
        return 4 * (level->pitch * level->rows >> TILE_PIXELS_LOG2);
    return 4 * count_blocks(level->pitch, level->rows, htile_keys_log2 + TILE_PIXELS_LOG2)
           << htile_keys_log2;
}

/* Before gfx9 a block of HTILE fills up by strips of 32 rows of pixels, which the pipes share
 * (addrlib, HwlComputeXmaskAddrFromCoord). Mesa allots no more than that to a small mip chain. */
static uint32_t unused_htile_bytes(const struct target *target, const struct surface *surface,
                                   const struct surface_level *level)
{
    const uint32_t pipes_log2 = tile_mode_pipes_log2(surface_tile_mode(target, surface));
    const uint32_t keys_log2 = HTILE_PIPE_KEYS_LOG2 + pipes_log2, block_bytes = 4u << keys_log2;
    const uint32_t block_rows = 1u << (keys_log2 + TILE_PIXELS_LOG2) / 2;
    const uint32_t rows = align_up((level->rows - 1) % block_rows + 1, HTILE_STRIP_ROWS);

    return block_bytes - align_up(block_bytes / block_rows * rows, INTERLEAVE_BYTES << pipes_log2);
}

struct metadata_slices metadata_lay_out(const struct target *target,
                                        const struct metadata *metadata,
                                        const struct surface *surface,
                                        const struct surface_layout *layout)
{
    const bool is_dcc = metadata->kind == METADATA_DCC;
    const bool is_volume = target->gfx == GFX9 && surface->is_3d;
    struct metadata_slices slices = {
        .address =
            metadata->address & ~(is_dcc ? surface->address ^ layout->address : metadata->swizzle),
        .data_bytes = MAX(is_volume ? layout->size : layout->levels[0].strides[SURFACE_Z], 1),
        .layers_log2 =
            is_volume ? WHOLE_VOLUME_LOG2 : surface_pattern(layout, 0)->block_log2[SURFACE_Z],
    };

    if (is_dcc && (target->gfx < GFX9 || is_volume))
        slices.key_bytes = slices.data_bytes / DCC_BLOCK_BYTES;
    else if (target->gfx == GFX9)
        lay_out_metablocks(target, metadata, surface, &slices);
    else
        slices.key_bytes = key_bytes_gfx6(target, metadata, surface, &layout->levels[0])
                           << slices.layers_log2;
    slices.used_bytes = slices.key_bytes = MAX(slices.key_bytes, 1);
    if (target->gfx < GFX9 && !is_dcc && !is_cmask(metadata) && !metadata->tc_compatible)
        slices.used_bytes -= unused_htile_bytes(target, surface, &layout->levels[0]);
    return slices;
}

struct key_range metadata_range(const struct metadata_slices *slices, uint64_t slice,
                                uint64_t bytes)
{
    const uint64_t group =
        slices->runs.count_log2 ? INTERLEAVE_BYTES << slices->runs.count_log2 : 1;
    const uint64_t first = slice * slices->key_bytes, start = first & (group - 1);

    return (struct key_range){first - start, align_up(start + bytes, group), start, start + bytes,
                              slices->runs};
}

/* Keys of a range that are adjacent in memory. */
struct run {
    uint64_t position, offset, bytes;
};

/* The metablocks that interleave are a group, and whole groups make one run. */
static struct run run_at(const struct key_range *range, uint64_t position)
{
    const uint32_t run_log2 = range->runs.bytes_log2, count_log2 = range->runs.count_log2;
    const uint64_t in_group = low_mask(INTERLEAVE_LOG2 + count_log2), left = range->end - position;

    if (!count_log2)
        return (struct run){position, position, left};
    if (!(position & in_group) && left > in_group)
        return (struct run){position, position, left & ~in_group};

    const uint64_t block = (position & in_group) >> (run_log2 + count_log2);
    const uint64_t run = position >> run_log2 & low_mask(count_log2);
    return (struct run){position,
                        (position & ~in_group) | run << INTERLEAVE_LOG2 | block << run_log2,
                        MIN(left, UINT64_C(1) << run_log2)};
}

#define foreach_run(name, range)                                      \
    for (struct run name = run_at(range, (range)->start); name.bytes; \
         name = run_at(range, name.position + name.bytes))

static uint32_t key_at(const uint8_t *keys, size_t bytes, size_t offset)
{
    uint32_t key = keys[offset] * 0x01010101u;

    if (bytes - offset >= sizeof key)
        memcpy(&key, keys + offset, sizeof key);
    return key;
}

static enum key_state state_of(enum metadata_kind kind, uint32_t key)
{
    const uint32_t state = key & kinds[kind].state_bits, code = key & UINT8_MAX;

    if (state == kinds[kind].state_bits || (state && kind == METADATA_CMASK_FMASK))
        return KEYS_EXPANDED;
    if (kind != METADATA_DCC)
        return state ? KEYS_COMPRESSED : KEYS_CLEARED;
    if (key != code * 0x01010101)
        return KEYS_MIXED;
    return code == DCC_CLEAR_TO_REGISTER || !(code & ~(DCC_ALPHA_IS_ONE | DCC_COLOR_IS_ONE))
               ? KEYS_CLEARED
               : KEYS_COMPRESSED;
}

static bool all_keys_are(const uint8_t *keys, const struct key_range *range, uint32_t key)
{
    foreach_run (run, range) {
        const uint8_t *own = keys + run.offset;
        if (key_at(own, run.bytes, 0) != key ||
            (run.bytes > sizeof key && memcmp(own, own + sizeof key, run.bytes - sizeof key) != 0))
            return false;
    }
    return true;
}

/* The first byte of DCC that is not expanded, four times. */
static uint32_t first_dcc_code(const uint8_t *keys, const struct key_range *range)
{
    foreach_run (run, range) {
        for (size_t n = 0; n < run.bytes; n++)
            if (keys[run.offset + n] != UINT8_MAX)
                return keys[run.offset + n] * 0x01010101u;
    }
    return UINT32_MAX;
}

enum key_state metadata_read(enum metadata_kind kind, const uint8_t *keys,
                             const struct key_range *range, bool multisampled, uint32_t *key)
{
    const struct run first = run_at(range, range->start);

    *key = key_at(keys + first.offset, first.bytes, 0);
    if (all_keys_are(keys, range, *key))
        return state_of(kind, *key);
    if (multisampled && kind == METADATA_DCC) {
        *key = first_dcc_code(keys, range);
        return state_of(kind, *key);
    }
    foreach_run (run, range) {
        for (size_t n = 0; n < run.bytes; n += sizeof *key)
            if ((key_at(keys + run.offset, run.bytes, n) ^ *key) & kinds[kind].state_bits)
                return KEYS_MIXED;
    }
    return state_of(kind, *key);
}

static void set_bits(uint8_t *keys, size_t bytes, uint32_t bits)
{
    size_t n = 0;

    for (uint32_t key; n + sizeof key <= bytes; n += sizeof key) {
        memcpy(&key, keys + n, sizeof key);
        key |= bits;
        memcpy(keys + n, &key, sizeof key);
    }
    for (; n < bytes; n++)
        keys[n] |= bits & UINT8_MAX;
}

void metadata_mark_expanded(enum metadata_kind kind, uint8_t *keys, const struct key_range *range)
{
    foreach_run (run, range)
        set_bits(keys + run.offset, run.bytes, kinds[kind].state_bits);
}

bool metadata_refuse(enum metadata_kind kind, enum key_state state, uint32_t key,
                     struct error *error)
{
    if (state == KEYS_MIXED)
        return fail(error, STATUS_UNSUPPORTED, "%s that differs within a slice is not supported",
                    kinds[kind].name);
    return fail(error, STATUS_UNSUPPORTED,
                "%s of 0x%08x stands for compressed data, which is not supported", kinds[kind].name,
                key);
}

/* For the integer formats, one stands for the largest value. */
void dcc_clear_element(struct element_format format, bool alpha_is_last, uint32_t code,
                       uint8_t element[MAX_ELEMENT_BYTES])
{
    const uint32_t count = format_layout(format.data)->channels;
    const uint32_t alpha = count == 3 ? count : alpha_is_last ? count - 1 : 0;
    const uint32_t one = format.number == NFMT_UINT   ? UINT32_MAX
                         : format.number == NFMT_SINT ? INT32_MAX
                                                      : FLOAT_ONE_BITS;
    uint32_t channels[4];

    for (uint32_t c = 0; c < 4; c++)
        channels[c] = code & (c == alpha ? DCC_ALPHA_IS_ONE : DCC_COLOR_IS_ONE) ? one : 0;
    memset(element, 0, MAX_ELEMENT_BYTES);
    if (code)
        format_encode(format, channels, element);
}
