/* Surfaces of gfx6 to gfx8. A micro tile is 8x8 elements, and 1, 4 or 8 slices thick. The 1D modes
 * put micro tiles in rows; the others spread them over pipes and banks, in macro tiles. Each level
 * has all of its slices before the next begins. */
#include "isa/surface/equation.h"

enum { MICRO_LOG2 = 3, LEAST_SPLIT_LOG2 = 6, LINEAR_ROW_BYTES = 64, PRT_MACRO_MODES = 8 };

enum spread { SPREAD_UNSUPPORTED, SPREAD_LINEAR, SPREAD_1D, SPREAD_2D, SPREAD_3D, SPREAD_PRT };

static const struct {
    const char *name;
    enum spread spread;
    uint8_t thickness_log2;
} array_modes[16] = {
    {"LINEAR_GENERAL", SPREAD_LINEAR},
    {"LINEAR_ALIGNED", SPREAD_LINEAR},
    {"1D_TILED_THIN1", SPREAD_1D},
    {"1D_TILED_THICK", SPREAD_1D, 2},
    {"2D_TILED_THIN1", SPREAD_2D},
    {"PRT_TILED_THIN1", SPREAD_PRT},
    {"PRT_2D_TILED_THIN1"},
    {"2D_TILED_THICK", SPREAD_2D, 2},
    {"2D_TILED_XTHICK", SPREAD_2D, 3},
    {"PRT_TILED_THICK", SPREAD_PRT, 2},
    {"PRT_2D_TILED_THICK"},
    {"PRT_3D_TILED_THIN1"},
    {"3D_TILED_THIN1", SPREAD_3D},
    {"3D_TILED_THICK", SPREAD_3D, 2},
    {"3D_TILED_XTHICK", SPREAD_3D, 3},
    {"PRT_3D_TILED_THICK"},
};

/* By micro mode, and by the logarithm of the element's size. */
#define MORTON "x0y0x1y1x2y2"
static const char *const micro_orders[8][5] = {
    [MICRO_DISPLAY] = {"x0x1x2y1y0y2", "x0x1x2y0y1y2", "x0x1y0x2y1y2", "x0y0x1x2y1y2",
                       "y0x0x1x2y1y2"},
    [MICRO_THIN] = {MORTON, MORTON, MORTON, MORTON, MORTON},
    [MICRO_DEPTH] = {MORTON, MORTON, MORTON, MORTON, MORTON},
    [MICRO_ROTATED] = {"y0y1y2x1x0x2", "y0y1y2x0x1x2", "y0y1x0y2x1x2", "y0x0y1x1x2y2"},
    [MICRO_THICK] = {"x0y0x1y1z0z1x2y2", "x0y0x1y1z0z1x2y2", "x0y0x1z0y1z1x2y2", "x0y0z0x1y1z1x2y2",
                     "x0y0z0x1y1z1x2y2"},
};

/* The bits of x and of y whose XOR gives each bit of the pipe, by PIPE_CONFIG. */
static const struct pipe_config {
    uint8_t pipes_log2, x[4], y[4];
} pipe_configs[32] = {
    [0] = {1, {0x08}, {0x08}},                                      /* P2 */
    [4] = {2, {0x10, 0x08}, {0x08, 0x10}},                          /* P4_8x16 */
    [5] = {2, {0x18, 0x10}, {0x08, 0x10}},                          /* P4_16x16 */
    [10] = {3, {0x30, 0x08, 0x20}, {0x08, 0x10, 0x20}},             /* P8_32x32_8x16 */
    [12] = {3, {0x18, 0x10, 0x20}, {0x08, 0x10, 0x20}},             /* P8_32x32_16x16 */
    [16] = {4, {0x10, 0x08, 0x20, 0x40}, {0x08, 0x10, 0x40, 0x20}}, /* P16_32x32_8x16 */
    [17] = {4, {0x18, 0x10, 0x20, 0x40}, {0x08, 0x10, 0x40, 0x20}}, /* P16_32x32_16x16 */
};

/* The sizes of one level's blocks. */
struct tiles {
    uint32_t block_log2[SURFACE_AXES];
    uint32_t bytes_log2;  /* of a block, or of its piece where tiles are split */
    uint32_t splits_log2; /* pieces */
};

static enum spread spread_of(struct tile_mode mode)
{
    return array_modes[mode.array_mode].spread;
}

static uint32_t micro_tile_log2(const struct surface *surface, struct tile_mode mode)
{
    return highest_bit(surface->element_bytes) + 2 * MICRO_LOG2 +
           array_modes[mode.array_mode].thickness_log2 + surface->samples_log2;
}

/* The bytes of a micro tile that stay together. */
static uint32_t piece_log2(const struct surface *surface, struct tile_mode mode)
{
    return MIN(micro_tile_log2(surface, mode), (uint32_t)mode.tile_split + LEAST_SPLIT_LOG2);
}

struct tile_mode surface_tile_mode(const struct target *target, const struct surface *surface)
{
    if (surface->has_tile_mode)
        return surface->tile_mode;

    uint32_t word = target->tiling.tile_modes[surface->tiling], banks = get_bits(word, 21, 14);
    struct tile_mode mode = {
        .array_mode = get_bits(word, 5, 2),
        .micro_mode = target->gfx == GFX6 ? get_bits(word, 1, 0) : get_bits(word, 24, 22),
        .pipe_config = get_bits(word, 10, 6),
        .tile_split = get_bits(word, 13, 11),
    };
    if (target->gfx != GFX6) {
        /* Colour is split after some samples, and nothing is longer than a row of DRAM. */
        uint32_t split = mode.tile_split + LEAST_SPLIT_LOG2;
        uint32_t row = 10 + get_bits(target->tiling.addr_config, 29, 28);
        if (mode.micro_mode != MICRO_DEPTH)
            split =
                MAX(micro_tile_log2(surface, mode) - surface->samples_log2 + get_bits(word, 26, 25),
                    INTERLEAVE_LOG2);
        mode.tile_split = MIN(split, row) - LEAST_SPLIT_LOG2;
        banks = target->tiling.macro_tile_modes[piece_log2(surface, mode) - LEAST_SPLIT_LOG2 +
                                                (spread_of(mode) == SPREAD_PRT) * PRT_MACRO_MODES];
    }
    mode.bank_width = get_bits(banks, 1, 0);
    mode.bank_height = get_bits(banks, 3, 2);
    mode.macro_tile_aspect = get_bits(banks, 5, 4);
    mode.num_banks = get_bits(banks, 7, 6);
    return mode;
}

uint32_t tile_mode_pipes_log2(struct tile_mode mode)
{
    return pipe_configs[mode.pipe_config].pipes_log2;
}

static struct tiles measure_tiles(const struct surface *surface, struct tile_mode mode)
{
    uint32_t pipes = pipe_configs[mode.pipe_config].pipes_log2, banks = mode.num_banks + 1;
    struct tiles tiles = {{MICRO_LOG2, MICRO_LOG2, array_modes[mode.array_mode].thickness_log2},
                          micro_tile_log2(surface, mode)};

    if (spread_of(mode) == SPREAD_1D)
        return tiles;
    tiles.block_log2[SURFACE_X] += mode.bank_width + pipes + mode.macro_tile_aspect;
    tiles.block_log2[SURFACE_Y] += mode.bank_height + banks - mode.macro_tile_aspect;
    tiles.splits_log2 = tiles.bytes_log2 - piece_log2(surface, mode);
    tiles.bytes_log2 =
        piece_log2(surface, mode) + mode.bank_width + mode.bank_height + pipes + banks;
    return tiles;
}

/* Depth keeps a pixel's samples together, and colour a sample's pixels. */
static struct equation micro_equation(const struct surface *surface, struct tile_mode mode)
{
    struct equation equation = {.length = highest_bit(surface->element_bytes)};
    const char *order = micro_orders[mode.micro_mode][equation.length];

    if (mode.micro_mode == MICRO_DEPTH)
        equation_append(&equation, SURFACE_SAMPLE, surface->samples_log2);
    equation_spell(&equation, order);
    equation_append(&equation, SURFACE_Z,
                    array_modes[mode.array_mode].thickness_log2 - equation.used[SURFACE_Z]);
    equation_append(&equation, SURFACE_SAMPLE,
                    surface->samples_log2 - equation.used[SURFACE_SAMPLE]);
    return equation;
}

/* Bit n of the bank is a bit of the column with the opposite bit of the row. */
static uint64_t bank_bit(struct tile_mode mode, uint32_t n)
{
    uint32_t x = MICRO_LOG2 + pipe_configs[mode.pipe_config].pipes_log2 + mode.bank_width;
    uint32_t top_y = MICRO_LOG2 + mode.bank_height + mode.num_banks;

    return coordinate_bit(SURFACE_X, x + n) | coordinate_bit(SURFACE_Y, top_y - n) |
           (n == 1 && mode.num_banks > 1 ? coordinate_bit(SURFACE_Y, top_y) : 0);
}

/* The offset within a bank has the pipe and the bank put in above its lowest byte. */
static struct equation macro_equation(const struct surface *surface, struct tile_mode mode,
                                      const struct tiles *tiles)
{
    const struct pipe_config *pipes = &pipe_configs[mode.pipe_config];
    struct equation in_bank = micro_equation(surface, mode), whole = {.length = INTERLEAVE_LOG2};
    uint64_t *split = &whole.bits[PATTERN_SPLIT_BIT], seen = UINT64_MAX;

    in_bank.length -= tiles->splits_log2;
    memcpy(split, &in_bank.bits[in_bank.length], tiles->splits_log2 * sizeof *split);
    in_bank.used[SURFACE_X] += pipes->pipes_log2;
    equation_append(&in_bank, SURFACE_X, mode.bank_width);
    equation_append(&in_bank, SURFACE_Y, mode.bank_height);
    memcpy(whole.bits, in_bank.bits, INTERLEAVE_LOG2 * sizeof *whole.bits);

    /* The macro tiles of a partly resident texture are all alike, so that any can be mapped. */
    bool is_prt = spread_of(mode) == SPREAD_PRT;
    if (is_prt)
        seen = low_mask(tiles->block_log2[SURFACE_X]) |
               low_mask(tiles->block_log2[SURFACE_Y]) * coordinate_bit(SURFACE_Y, 0);
    for (uint32_t n = 0; n < pipes->pipes_log2; n++)
        whole.bits[whole.length++] =
            (pipes->x[n] | pipes->y[n] * coordinate_bit(SURFACE_Y, 0)) & seen;
    /* Each piece of a split tile turns the bank by half of the banks and one. */
    for (uint32_t n = 0; n <= mode.num_banks; n++)
        whole.bits[whole.length++] = (bank_bit(mode, n) & seen) ^
                                     (is_prt ? 0 : split[n] ^ (n == mode.num_banks ? split[0] : 0));
    for (uint32_t n = INTERLEAVE_LOG2; n < in_bank.length; n++)
        whole.bits[whole.length++] = in_bank.bits[n];
    return whole;
}

static void add_pattern(const struct surface *surface, struct tile_mode mode,
                        const struct tiles *tiles, struct surface_layout *layout)
{
    bool is_macro = spread_of(mode) != SPREAD_1D;
    struct equation equation =
        is_macro ? macro_equation(surface, mode, tiles) : micro_equation(surface, mode);
    struct surface_pattern *pattern = layout_add_pattern(layout, &equation, tiles->block_log2);
    if (!is_macro)
        return;

    uint32_t pipes = 1u << pipe_configs[mode.pipe_config].pipes_log2, banks = 2u << mode.num_banks;
    struct surface_rotation *pipe = &pattern->rotations[0], *bank = &pattern->rotations[1];
    pattern->xor_mask = low_mask(tiles->bytes_log2);
    pipe->mask = (pipes - 1) * INTERLEAVE_BYTES;
    bank->mask = (banks - 1) * pipes * INTERLEAVE_BYTES;
    pipe->start = surface->address & pipe->mask;
    bank->start = surface->address & bank->mask;
    if (spread_of(mode) == SPREAD_2D)
        bank->step = (banks / 2 - 1) * pipes * INTERLEAVE_BYTES;
    if (spread_of(mode) == SPREAD_3D)
        pipe->step = bank->step = MAX(pipes / 2 - 1, 1) * INTERLEAVE_BYTES;
    layout->address &= ~(uint64_t)(pipe->mask | bank->mask);
}

static uint32_t next_power_of_two(uint32_t value)
{
    return value > 1 ? 2u << highest_bit(value - 1) : 1;
}

/* Later levels come from level 0's pitch, not its width, and are always powers of two. */
static void level_sizes(const struct surface *surface, const struct surface_layout *layout,
                        uint32_t level, uint32_t sizes[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        sizes[axis] = surface_extent(surface, level, axis);
        if (level && axis == SURFACE_X)
            sizes[axis] = MAX(divide_up(layout->pitch, 1u << level), sizes[axis]);
        if (level || surface->pow2_pad)
            sizes[axis] = next_power_of_two(sizes[axis]);
    }
    if (!level && surface->pitch)
        sizes[SURFACE_X] = MAX(surface->pitch, surface_extent(surface, 0, SURFACE_X));
}

/* Only gfx6 makes tiles thinner for a level that has too few slices to fill them. */
static uint8_t thinner_mode(uint8_t array_mode, uint32_t slices)
{
    static const uint8_t by_spread[][2] = {[SPREAD_1D] = {ARRAY_1D_THIN, ARRAY_1D_THICK},
                                           [SPREAD_2D] = {ARRAY_2D_THIN, ARRAY_2D_THICK},
                                           [SPREAD_3D] = {ARRAY_3D_THIN, ARRAY_3D_THICK}};

    if (slices >> array_modes[array_mode].thickness_log2)
        return array_mode;
    return by_spread[array_modes[array_mode].spread][slices >= 4];
}

static bool fills_interleave(const struct surface *surface, struct tile_mode mode)
{
    return piece_log2(surface, mode) + mode.bank_width + mode.bank_height >= INTERLEAVE_LOG2;
}

/* A level that is smaller than a macro tile has only micro tiles. */
static struct tile_mode later_level_mode(const struct target *target, const struct surface *surface,
                                         struct tile_mode mode, const uint32_t sizes[3])
{
    if (target->gfx == GFX6)
        mode.array_mode = thinner_mode(mode.array_mode, sizes[SURFACE_Z]);

    struct tiles tiles = measure_tiles(surface, mode);
    if (!(sizes[SURFACE_X] >> tiles.block_log2[SURFACE_X]) ||
        !(sizes[SURFACE_Y] >> tiles.block_log2[SURFACE_Y]) || !fills_interleave(surface, mode))
        mode.array_mode = tiles.block_log2[SURFACE_Z] ? ARRAY_1D_THICK : ARRAY_1D_THIN;
    return mode;
}

/* Widens a pitch by steps until the slice is a whole number of `unit`. */
static uint32_t pad_pitch(uint32_t pitch, uint32_t step, uint64_t column, uint32_t unit)
{
    for (pitch = align_up(pitch, step); pitch * column % unit;)
        pitch += step;
    return pitch;
}

static void lay_out_linear(const struct surface *surface, struct surface_layout *layout)
{
    uint32_t bytes = surface->element_bytes, sizes[3];

    layout_add_pattern(layout, &(struct equation){0}, (uint32_t[SURFACE_AXES]){0});
    for (uint32_t n = 0; n <= surface->last_level; n++) {
        level_sizes(surface, layout, n, sizes);
        uint32_t pitch = sizes[SURFACE_X], rows = sizes[SURFACE_Y];
        if (n || !surface->pitch)
            pitch = pad_pitch(pitch, MAX(LINEAR_ROW_BYTES / bytes, 8), rows,
                              MAX(INTERLEAVE_BYTES / bytes, 64));
        layout->size = align_up(layout->size, INTERLEAVE_BYTES);
        layout->levels[n] = linear_level(surface, layout->size, pitch, rows);
        layout->levels[n].array_mode = ARRAY_LINEAR_ALIGNED;
        layout->size += (uint64_t)pitch * rows * sizes[SURFACE_Z] * bytes;
        layout->pitch = layout->levels[0].pitch;
    }
}

static void add_tiled_level(const struct surface *surface, struct tile_mode mode, uint32_t n,
                            const uint32_t sizes[3], struct surface_layout *layout)
{
    struct tiles tiles = measure_tiles(surface, mode);
    uint64_t blocks[3], block_bytes = UINT64_C(1) << tiles.bytes_log2;

    for (uint32_t axis = 0; axis < 3; axis++)
        blocks[axis] = divide_up(sizes[axis], 1u << tiles.block_log2[axis]);
    if (n || !surface->pitch)
        blocks[SURFACE_X] =
            pad_pitch(blocks[SURFACE_X], 1, blocks[SURFACE_Y] * block_bytes, INTERLEAVE_BYTES);
    if (!n || mode.array_mode != layout->levels[n - 1].array_mode)
        add_pattern(surface, mode, &tiles, layout);

    uint64_t row = blocks[SURFACE_X] * block_bytes, plane = blocks[SURFACE_Y] * row;
    uint32_t alignment = spread_of(mode) == SPREAD_1D ? INTERLEAVE_BYTES : block_bytes;
    layout->alignment = MAX(layout->alignment, alignment);
    layout->size = align_up(layout->size, alignment);
    layout->levels[n] = (struct surface_level){
        .offset = layout->size,
        .strides = {block_bytes, row, plane << tiles.splits_log2},
        .split_stride = tiles.splits_log2 ? plane : 0,
        .pitch = blocks[SURFACE_X] << tiles.block_log2[SURFACE_X],
        .rows = blocks[SURFACE_Y] << tiles.block_log2[SURFACE_Y],
        .pattern = layout->pattern_count - 1,
        .array_mode = mode.array_mode,
    };
    layout->size += (plane << tiles.splits_log2) * blocks[SURFACE_Z];
    layout->pitch = layout->levels[0].pitch;
}

static const char *macro_tile_problem(const struct surface *surface, struct tile_mode mode)
{
    uint32_t pipes = pipe_configs[mode.pipe_config].pipes_log2, banks = mode.num_banks + 1;

    if (!pipes)
        return "this PIPE_CONFIG";
    if (mode.macro_tile_aspect > banks || !fills_interleave(surface, mode) ||
        MICRO_LOG2 + pipes + mode.bank_width + banks > 4 * PATTERN_NIBBLES)
        return "banks of this shape";

    struct tiles tiles = measure_tiles(surface, mode);
    if (tiles.bytes_log2 > PATTERN_SPLIT_BIT || (tiles.splits_log2 && tiles.block_log2[SURFACE_Z]))
        return "tiles this large";
    if (surface->pitch >= surface_extent(surface, 0, SURFACE_X) &&
        surface->pitch & low_mask(tiles.block_log2[SURFACE_X]))
        return "a pitch that is not whole macro tiles (tiling index 8 is linear)";
    return NULL;
}

/* What cannot be laid out, or NULL. */
static const char *mode_problem(const struct target *target, const struct surface *surface,
                                struct tile_mode mode)
{
    bool is_thick = array_modes[mode.array_mode].thickness_log2;

    if (spread_of(mode) == SPREAD_UNSUPPORTED ||
        (target->gfx == GFX6 && spread_of(mode) == SPREAD_PRT))
        return "any surface";
    if (surface->samples_log2 && (is_thick || spread_of(mode) == SPREAD_LINEAR))
        return "several samples";
    if (spread_of(mode) == SPREAD_LINEAR)
        return NULL;
    if (!is_power_of_two(surface->element_bytes) ||
        !micro_orders[mode.micro_mode][highest_bit(surface->element_bytes)])
        return "elements of this size";
    if (mode.micro_mode == MICRO_THICK && (!is_thick || target->gfx == GFX6))
        return "thick micro tiles";
    return spread_of(mode) == SPREAD_1D ? NULL : macro_tile_problem(surface, mode);
}

bool lay_out_tile_mode(const struct target *target, const struct surface *surface,
                       struct surface_layout *layout, struct error *error)
{
    struct tile_mode mode = surface_tile_mode(target, surface);
    const char *problem = mode_problem(target, surface, mode);

    if (problem)
        return fail(error, STATUS_UNSUPPORTED, "tile mode %s with %s",
                    array_modes[mode.array_mode].name, problem);
    if (mode.array_mode == ARRAY_LINEAR_GENERAL) {
        lay_out_packed(surface, layout);
    } else if (mode.array_mode == ARRAY_LINEAR_ALIGNED) {
        lay_out_linear(surface, layout);
    } else {
        for (uint32_t n = 0, sizes[3]; n <= surface->last_level; n++) {
            level_sizes(surface, layout, n, sizes);
            mode = n ? later_level_mode(target, surface, mode, sizes) : mode;
            add_tiled_level(surface, mode, n, sizes, layout);
        }
    }
    return true;
}

/* Keeps the surface's own index if the table lacks the mode. */
static uint8_t find_index(const struct target *target, struct surface surface,
                          struct tile_mode mode)
{
    const uint8_t own = surface.tiling;

    for (uint32_t index = 0; index < TILE_MODE_COUNT; index++) {
        surface.tiling = index;
        struct tile_mode entry = surface_tile_mode(target, &surface);
        if (spread_of(mode) == SPREAD_1D
                ? entry.array_mode == mode.array_mode && entry.micro_mode == mode.micro_mode
                : !memcmp(&entry, &mode, sizeof mode))
            return surface.tiling;
    }
    return own;
}

struct surface surface_level_view(const struct target *target, const struct surface *surface,
                                  const struct surface_layout *layout, uint32_t level)
{
    const struct surface_level *place = &layout->levels[level];
    struct surface view = *surface;

    if (target->gfx == GFX9) {
        view.pitch = layout->pitch;
        view.view_level = level;
        return view;
    }
    struct tile_mode mode = surface_tile_mode(target, surface);
    view.address = (surface_pattern(layout, level)->xor_mask ? surface->address : layout->address) +
                   place->offset;
    view.width = view.pitch = place->pitch;
    view.height = place->rows;
    view.depth = surface_extent(surface, level, SURFACE_Z);
    view.element_log2[0] = view.element_log2[1] = view.last_level = view.pow2_pad = 0;
    if (place->array_mode != mode.array_mode) {
        view.tile_mode.array_mode = mode.array_mode = place->array_mode;
        view.tiling = find_index(target, view, mode);
    }
    return view;
}
