/* Surfaces of gfx9. A block is 256 bytes, 4 KiB or 64 KiB, flat or, for some volumes, a box. Each
 * slice holds a whole mip chain as one picture: the levels lie beside and below each other, and the
 * smallest share one block, the mip tail. */
#include "isa/surface/equation.h"

static const struct block_kind block_kinds[8] = {
    {"256B", "", 8},
    {"4KB", "", 12},
    {"64KB", "", 16},
    {"VAR", ""},
    {"64KB", "_T", 16, true, true},
    {"4KB", "_X", 12, true},
    {"64KB", "_X", 16, true},
    {"VAR", "_X"},
};

const struct block_kind *swizzle_block_kind(uint32_t tiling)
{
    return &block_kinds[tiling / 4];
}

/* How a block begins, by swizzle order and by the logarithm of the element's size. */
static const char *const thin_orders[4][5] = {
    [SWIZZLE_Z] = {"x0y0x1y1x2y2", "x0y0x1y1x2", "x0y0x1y1", "x0y0x1"},
    [SWIZZLE_S] = {"x0x1x2x3y0y1y2y3", "x0x1x2y0y1y2x3", "x0x1y0y1y2x2", "x0y0y1x1x2", "y0y1x0x1"},
    [SWIZZLE_D] = {"x0x1x2y1y0y2x3y3", "x0x1x2y0y1y2x3", "x0x1y0x2y1y2", "x0y0x1x2y1", "x0y0x1y1"},
    [SWIZZLE_R] = {"y0y1y2x1x0x2x3y3", "y0y1y2x0x1x2x3", "y0y1x0y2x1x2", "y0x0y1x1x2"},
};
static const char *const thick_orders[2][5] = {
    [SWIZZLE_Z] = {"x0y0x1y1z0z1x2z2y2x3", "x0y0x1y1z0z1z2y2x2", "x0y0x1z0y1z1y2x2",
                   "x0y0z0x1z1y1x2", "x0y0z0z1y1x1"},
    [SWIZZLE_S] = {"x0x1x2x3y0y1z0z1z2y2", "x0x1x2y0y1z0z1z2y2", "x0x1y0y1z0z1y2x2",
                   "x0y0y1z0z1x1x2", "y0y1z0z1x0x1"},
};

struct swizzle {
    const struct surface *surface;
    const struct block_kind *kind;
    enum swizzle_order order;
    uint32_t axes; /* 3 if blocks are boxes, or else 2 */
    uint32_t block_log2[SURFACE_AXES];
};

/* The orders for display are flat, and in a volume they begin as the standard one does. */
static const char *first_bits(const struct swizzle *swizzle)
{
    const struct surface *surface = swizzle->surface;
    uint32_t size = highest_bit(surface->element_bytes);

    if (swizzle->axes == 3)
        return thick_orders[swizzle->order][size];
    return thin_orders[surface->is_3d ? SWIZZLE_S : swizzle->order][size];
}

/* After those, the axes take turns. */
static enum surface_axis axis_of_bit(const struct swizzle *swizzle, uint32_t bit)
{
    static const enum surface_axis flat[] = {SURFACE_Y, SURFACE_X},
                                   box[] = {SURFACE_X, SURFACE_Z, SURFACE_Y};
    return swizzle->axes == 3 ? box[bit % 3] : flat[bit % 2];
}

/* Goes on past the block, for the XOR modes to draw from. Samples take the lowest bits in the Z
 * order, and the block's highest in the others. */
static struct equation plain_equation(struct swizzle *swizzle)
{
    const uint32_t samples = swizzle->surface->samples_log2;
    const uint32_t pixels_end = swizzle->kind->bytes_log2 - samples;
    const uint32_t below = swizzle->order == SWIZZLE_Z ? samples : 0;
    struct equation equation = {.length = highest_bit(swizzle->surface->element_bytes)};

    equation_append(&equation, SURFACE_SAMPLE, below);
    equation_spell(&equation, first_bits(swizzle));
    while (equation.length < PATTERN_SPLIT_BIT) {
        if (equation.length - below == pixels_end) {
            memcpy(swizzle->block_log2, equation.used, sizeof equation.used);
            if (!swizzle->kind->xors || swizzle->kind->is_prt)
                break;
        }
        equation_append(&equation, axis_of_bit(swizzle, equation.length - below), 1);
    }
    for (uint32_t n = below; n < samples; n++)
        equation.bits[pixels_end + n] ^= coordinate_bit(SURFACE_SAMPLE, n);
    return equation;
}

/* XORs the pipe's or the bank's bits with those above them, in reverse, and with the slice's. */
static void fold_bits(const struct swizzle *swizzle, struct equation *equation, uint32_t first,
                      uint32_t count)
{
    bool takes_slice =
        swizzle->axes == 2 && !swizzle->kind->is_prt && !swizzle->surface->samples_log2;
    uint32_t source = first + swizzle->axes * count;

    for (uint32_t n = 0; n < count; n++) {
        for (uint32_t k = 1; k < swizzle->axes && --source < EQUATION_BITS; k++)
            equation->bits[first + n] ^= equation->bits[source];
        if (takes_slice)
            equation->bits[first + n] ^=
                coordinate_bit(SURFACE_Z, first - INTERLEAVE_LOG2 + count - 1 - n);
    }
}

static void add_pattern(const struct target *target, struct swizzle *swizzle,
                        struct surface_layout *layout)
{
    const uint32_t config = target->tiling.addr_config, block = swizzle->kind->bytes_log2;
    const uint32_t room = swizzle->kind->xors ? block - INTERLEAVE_LOG2 : 0;
    const uint32_t pipes = MIN(pipes_log2_gfx9(config), room);
    const uint32_t banks = MIN(get_bits(config, 14, 12), room - pipes);
    struct equation equation = plain_equation(swizzle);

    fold_bits(swizzle, &equation, INTERLEAVE_LOG2, pipes);
    fold_bits(swizzle, &equation, INTERLEAVE_LOG2 + pipes, banks);
    memset(&equation.bits[block], 0, (EQUATION_BITS - block) * sizeof *equation.bits);

    struct surface_pattern *pattern = layout_add_pattern(layout, &equation, swizzle->block_log2);
    uint32_t mask = low_mask(pipes + banks) << INTERLEAVE_LOG2;
    pattern->xor_mask = low_mask(block);
    pattern->rotations[0] = (struct surface_rotation){layout->address & mask, 0, mask};
    layout->address &= ~(uint64_t)mask;
    layout->alignment = INTERLEAVE_BYTES << room;
}

/* The tail takes what fits in half a block. */
static bool fits_tail(const struct swizzle *swizzle, const uint32_t elements[3])
{
    enum surface_axis halved = axis_of_bit(swizzle, swizzle->kind->bytes_log2 - 1);

    for (uint32_t axis = 0; axis < swizzle->axes; axis++)
        if (elements[axis] > 1u << (swizzle->block_log2[axis] - (axis == halved)))
            return false;
    return true;
}

/* Each level takes the upper half of what is left, until they are packed by 256 bytes. */
static uint32_t tail_offset(const struct swizzle *swizzle, uint32_t place)
{
    const uint32_t halvings = swizzle->kind->bytes_log2 - 11;

    if (place < halvings)
        return 1u << (swizzle->kind->bytes_log2 - 1 - place);
    return (6 - MIN(place - halvings, 6)) * INTERLEAVE_BYTES;
}

/* Where the levels lie in the chain's picture, in blocks. */
struct chain {
    uint32_t sizes[3];
    uint32_t starts[MAX_IMAGE_LEVELS][3];
    uint32_t first_in_tail;
    enum surface_axis major; /* the longest */
};

/* Levels 1 and 3 step across the major axis, and the others along it. */
static void place_levels(const struct swizzle *swizzle, struct chain *chain)
{
    const uint32_t last = swizzle->surface->last_level;
    uint32_t blocks[3], halves[3];

    memcpy(blocks, chain->sizes, sizeof blocks);
    for (uint32_t axis = 1; axis < swizzle->axes; axis++)
        chain->major = blocks[axis] > blocks[chain->major] ? axis : chain->major;

    enum surface_axis across = chain->major == SURFACE_Y ? SURFACE_X : SURFACE_Y;
    for (uint32_t n = 1; n <= last; n++) {
        memcpy(chain->starts[n], chain->starts[n - 1], sizeof *chain->starts);
        if (n > chain->first_in_tail)
            continue;
        enum surface_axis step = n == 1 || n == 3 ? across : chain->major;
        chain->starts[n][step] += blocks[step];
        for (uint32_t axis = 0; axis < 3; axis++) {
            halves[axis] = blocks[axis] << swizzle->block_log2[axis] >> 1;
            blocks[axis] = divide_up(blocks[axis], 2);
        }
        chain->first_in_tail = fits_tail(swizzle, halves) ? n : chain->first_in_tail;
    }
    if (last && chain->first_in_tail) {
        uint32_t second = divide_up(chain->sizes[across], 2);
        chain->sizes[across] += second + (second == 1 && MIN(chain->first_in_tail, last) > 2);
    }
}

static void lay_out_blocks(const struct swizzle *swizzle, struct surface_layout *layout)
{
    const struct surface *surface = swizzle->surface;
    const uint32_t *block_log2 = swizzle->block_log2;
    struct chain chain = {.first_in_tail = MAX_IMAGE_LEVELS};
    uint64_t strides[4] = {UINT64_C(1) << swizzle->kind->bytes_log2};
    uint32_t elements[3];

    for (uint32_t axis = 0; axis < 3; axis++) {
        elements[axis] = surface_extent(surface, 0, axis);
        if (axis == SURFACE_X && !surface->last_level)
            elements[axis] = MAX(elements[axis], surface->pitch);
        chain.sizes[axis] = divide_up(elements[axis], 1u << block_log2[axis]);
    }
    if (surface->last_level && fits_tail(swizzle, elements))
        chain.first_in_tail = 0;
    place_levels(swizzle, &chain);
    for (uint32_t axis = 0; axis < 3; axis++)
        strides[axis + 1] = strides[axis] * chain.sizes[axis];

    layout->size = strides[3];
    for (uint32_t n = 0; n <= surface->last_level; n++) {
        uint64_t offset = 0, end = strides[0];
        for (uint32_t axis = 0; axis < 3; axis++) {
            offset += chain.starts[n][axis] * strides[axis];
            end += ((surface_extent(surface, n, axis) - 1) >> block_log2[axis]) * strides[axis];
        }
        layout->size = MAX(layout->size, offset + end);
        if (n >= chain.first_in_tail)
            offset += tail_offset(swizzle, n - chain.first_in_tail);
        layout->levels[n] = (struct surface_level){
            offset,
            {strides[0], strides[1], strides[2]},
            .pitch = chain.sizes[SURFACE_X] << block_log2[SURFACE_X],
            .rows = chain.sizes[SURFACE_Y] << block_log2[SURFACE_Y],
        };
    }
    bool counts_rows = surface->last_level && (chain.major != SURFACE_Y || !chain.first_in_tail);
    layout->pitch = counts_rows ? layout->levels[0].rows : layout->levels[0].pitch;
}

/* The levels lie below each other, with the pitch of the first. */
static void lay_out_linear(const struct surface *surface, struct surface_layout *layout)
{
    uint32_t width = surface_extent(surface, 0, SURFACE_X), bytes = surface->element_bytes;
    uint32_t pitch = align_up(width, INTERLEAVE_BYTES >> lowest_bit(bytes));
    uint32_t height = surface_extent(surface, 0, SURFACE_Y), tops[MAX_IMAGE_LEVELS + 1] = {0};

    if (surface->pitch && !surface->last_level)
        pitch = MAX(surface->pitch, width);
    for (uint32_t n = 0; n <= surface->last_level; n++)
        tops[n + 1] = tops[n] + divide_up(height, 1u << n);

    uint32_t rows = tops[surface->last_level + 1];
    layout_add_pattern(layout, &(struct equation){0}, (uint32_t[SURFACE_AXES]){0});
    for (uint32_t n = 0; n <= surface->last_level; n++)
        layout->levels[n] = linear_level(surface, (uint64_t)tops[n] * pitch * bytes, pitch, rows);
    layout->size = (uint64_t)pitch * bytes * rows * surface->depth;
    layout->pitch = surface->last_level ? rows : pitch;
}

/* What cannot be laid out, or NULL. */
static const char *mode_problem(const struct swizzle *swizzle)
{
    const struct surface *surface = swizzle->surface;
    bool is_small = swizzle->kind->bytes_log2 == INTERLEAVE_LOG2;

    if (!swizzle->kind->bytes_log2)
        return "any surface";
    if (surface->samples_log2 && (is_small || surface->is_3d || surface->last_level))
        return "several samples";
    if (surface->tiling == SWIZZLE_LINEAR)
        return NULL;
    if (surface->is_3d && (is_small || swizzle->order == SWIZZLE_R))
        return "a volume";
    if (surface->last_level && is_small)
        return "several levels";
    if (!is_power_of_two(surface->element_bytes) || !first_bits(swizzle))
        return "elements of this size";
    return NULL;
}

bool lay_out_swizzle_mode(const struct target *target, const struct surface *surface,
                          struct surface_layout *layout, struct error *error)
{
    struct swizzle swizzle = {surface, swizzle_block_kind(surface->tiling), surface->tiling % 4};
    swizzle.axes = surface->is_3d && swizzle.order <= SWIZZLE_S ? 3 : 2;

    const char *problem = mode_problem(&swizzle);
    if (problem && surface->tiling == SWIZZLE_LINEAR)
        return fail(error, STATUS_UNSUPPORTED, "swizzle mode SW_LINEAR with %s", problem);
    if (problem)
        return fail(error, STATUS_UNSUPPORTED, "swizzle mode SW_%s_%c%s with %s",
                    swizzle.kind->name, "ZSDR"[swizzle.order], swizzle.kind->suffix, problem);
    if (surface->tiling == SWIZZLE_LINEAR) {
        lay_out_linear(surface, layout);
    } else {
        add_pattern(target, &swizzle, layout);
        lay_out_blocks(&swizzle, layout);
    }
    return true;
}
