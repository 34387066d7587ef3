#include "tools/capture/sites.h"

#include <float.h>
#include <math.h>

#include "util/text.h"

enum { WIDE_BITS = 24, WIDE_STEPS = 16, EXPONENT_BITS = 5, FLOAT_MANTISSA_BITS = 23 };

#define NAN_NUMBER 1e300

static uint32_t word_at(const struct launch_output *output, const uint8_t *bytes, uint64_t offset)
{
    uint32_t word = 0;

    memcpy(&word, bytes, MIN(sizeof word, output->size - offset));
    return word;
}

static uint8_t channel_count(const struct launch_output *output)
{
    return output->image.number < TARGET_DEPTH ? IMAGE_CHANNELS : 1;
}

/* sRGB stays encoded, so that its steps are even. */
static void read_components(const struct launch_output *output, const uint8_t *element,
                            uint32_t rgba[IMAGE_CHANNELS])
{
    struct target_image image = output->image;

    if (image.format.number == NFMT_SRGB)
        image.format.number = NFMT_UNORM;
    texel_components(&image, element, rgba);
}

static double component_number(const struct launch_output *output, uint32_t bits)
{
    if (output->image.format.number == NFMT_UINT)
        return bits;
    if (output->image.format.number == NFMT_SINT)
        return (int32_t)bits;
    return isnan(f32_from_bits(bits))
               ? NAN_NUMBER
               : CLAMP((double)f32_from_bits(bits), -2.0 * FLT_MAX, 2.0 * FLT_MAX);
}

static double number_at(const struct output_site *site, uint32_t side, const uint8_t *element)
{
    const struct launch_output *output = site->outputs->sides[side];
    uint32_t rgba[IMAGE_CHANNELS];

    if (output->kind == OUTPUT_BUFFER) {
        const uint32_t word = word_at(output, element, site->offsets[side]);
        return isfinite(f32_from_bits(word)) ? f32_from_bits(word) : ldexp((int32_t)word, -149);
    }
    read_components(output, element, rgba);
    return component_number(output, rgba[site->channel]);
}

double site_number_now(const struct output_site *site, uint32_t side)
{
    return number_at(site, side, output_now(site->outputs->sides[side], site->offsets[side]));
}

double site_number_before(const struct output_site *site, uint32_t side)
{
    return number_at(site, side, output_before(site->outputs->sides[side], site->offsets[side]));
}

static double step_of(const struct launch_output *output, uint32_t channel, double number)
{
    const struct target_image *image = &output->image;

    if (output->kind == OUTPUT_BUFFER || format_is_integer(image->format) ||
        image->select[channel] < SELECT_X || fabs(number) > FLT_MAX)
        return 0;
    const int bits = format_layout(image->format.data)->bits[image->select[channel] - SELECT_X];
    const double steps = bits >= WIDE_BITS ? WIDE_STEPS : 1;
    if (image->format.number != NFMT_FLOAT)
        return steps / MAX(ldexp(1, bits - (image->format.number == NFMT_SNORM)) - 1, 1);
    if (bits == 32)
        return MAX(steps * ldexp(fabs(number), -FLOAT_MANTISSA_BITS), FLT_MIN);
    return ldexp(MAX(fabs(number), 0x1p-14), -(bits - EXPONENT_BITS - (bits == 16)));
}

double site_step(const struct output_site *site, double number)
{
    const double slack = 1.001; /* channels are decoded to floats */

    return slack * MAX(step_of(site->outputs->sides[0], site->channel, number),
                       step_of(site->outputs->sides[1], site->channel, number));
}

uint32_t site_word(const struct output_site *site, uint32_t side)
{
    const struct launch_output *output = site->outputs->sides[side];
    const uint8_t *element = output_now(output, site->offsets[side]);
    uint32_t rgba[IMAGE_CHANNELS];

    if (output->kind == OUTPUT_BUFFER)
        return word_at(output, element, site->offsets[side]);
    read_components(output, element, rgba);
    return rgba[site->channel];
}

const char *site_text(struct arena *arena, const struct output_site *site, uint32_t side)
{
    const struct launch_output *output = site->outputs->sides[side];
    const uint32_t word = site_word(site, side);
    struct output_site channel = *site;
    struct text text = {.arena = arena};

    if (output->kind == OUTPUT_BUFFER)
        return arena_printf(arena, "0x%08x (%.9g)", word, (double)f32_from_bits(word));
    for (channel.channel = 0; channel.channel < channel_count(output); channel.channel++) {
        const double number = site_number_now(&channel, side);
        text_printf(&text, "%s%.7g", text.length ? " " : "", number == NAN_NUMBER ? NAN : number);
    }
    return text.chars;
}

static bool have_one_format(const struct target_image *a, const struct target_image *b)
{
    return memcmp(&a->format, &b->format, sizeof a->format) == 0 &&
           memcmp(a->select, b->select, sizeof a->select) == 0;
}

void site_take_reference(const struct output_site *site)
{
    const struct launch_output *from = site->outputs->sides[0], *to = site->outputs->sides[1];
    const uint8_t *element = output_now(from, site->offsets[0]);
    uint8_t *place = to->bytes + site->offsets[1];
    uint32_t rgba[IMAGE_CHANNELS];

    if (to->is_unwritten)
        return;
    if (to->kind == OUTPUT_BUFFER) {
        memcpy(place, element, MIN(sizeof(uint32_t), MIN(from->size, to->size) - site->offsets[0]));
    } else if (have_one_format(&from->image, &to->image)) {
        memcpy(place, element, to->image.surface.element_bytes);
    } else {
        texel_components(&from->image, element, rgba);
        format_write(to->image.format, to->image.select, rgba, place);
    }
}

static bool has_changed(const struct output_site *site, uint32_t side, size_t size)
{
    const struct launch_output *output = site->outputs->sides[side];

    return memcmp(output_now(output, site->offsets[side]),
                  output_before(output, site->offsets[side]), size) != 0;
}

static void compare_pixel(struct arena *arena, struct output_site site, struct output_sites *sites)
{
    const struct launch_output *a = site.outputs->sides[0], *b = site.outputs->sides[1];
    const size_t size = a->image.surface.element_bytes;

    if ((!has_changed(&site, 0, size) && !has_changed(&site, 1, b->image.surface.element_bytes)) ||
        (have_one_format(&a->image, &b->image) &&
         memcmp(output_now(a, site.offsets[0]), output_now(b, site.offsets[1]), size) == 0))
        return;
    for (; site.channel < channel_count(a); site.channel++) {
        const double x = site_number_now(&site, 0), y = site_number_now(&site, 1);
        if (x == y || (x == site_number_before(&site, 0) && y == site_number_before(&site, 1)))
            continue;
        site.is_negligible = fabs(x - y) <= site_step(&site, MAX(fabs(x), fabs(y)));
        array_push(arena, sites, site);
    }
}

static void compare_plane(struct arena *arena, const struct output_pair *outputs, uint32_t layer,
                          uint32_t sample, struct output_sites *sites)
{
    const struct launch_output *a = outputs->sides[0], *b = outputs->sides[1];
    const uint32_t right =
        MIN(MIN(a->image.width, b->image.width), (uint32_t)MAX(a->area.right, b->area.right));
    const uint32_t bottom =
        MIN(MIN(a->image.height, b->image.height), (uint32_t)MAX(a->area.bottom, b->area.bottom));
    uint32_t *columns[2], masks[2], rows[2];

    for (uint32_t side = 0; side < 2; side++) {
        const struct launch_output *output = outputs->sides[side];
        const uint32_t level = output->image.surface.view_level;
        columns[side] = arena_array(arena, uint32_t, align_up(right + 1, 16));
        masks[side] = surface_pattern(output->layout, level)->xor_mask;
        surface_terms(output->layout, level, SURFACE_X, right, columns[side]);
    }
    for (uint32_t y = MIN(a->area.top, b->area.top); y < bottom; y++) {
        for (uint32_t side = 0; side < 2; side++) {
            const struct surface *surface = &outputs->sides[side]->image.surface;
            rows[side] = surface_offset(outputs->sides[side]->layout, surface->view_level, 0, y,
                                        surface->view_layer + layer, sample);
        }
        for (uint32_t x = MIN(a->area.left, b->area.left); x < right; x++) {
            const struct output_site site = {outputs,
                                             {surface_combine(rows[0], columns[0][x], masks[0]),
                                              surface_combine(rows[1], columns[1][x], masks[1])},
                                             x,
                                             y,
                                             layer};
            if (site.offsets[0] < a->size && site.offsets[1] < b->size)
                compare_pixel(arena, site, sites);
        }
    }
}

static void compare_images(struct arena *arena, const struct output_pair *outputs,
                           struct output_sites *sites)
{
    const struct target_image *a = &outputs->sides[0]->image, *b = &outputs->sides[1]->image;

    for (uint32_t layer = 0; layer < MIN(a->layers, b->layers); layer++) {
        for (uint32_t sample = 0;
             sample < 1u << MIN(a->surface.samples_log2, b->surface.samples_log2); sample++)
            compare_plane(arena, outputs, layer, sample, sites);
    }
}

/* In a byte that either launch has changed. */
static bool word_differs(const struct launch_output *const outputs[2], uint64_t offset, size_t size)
{
    const uint8_t *now[] = {output_now(outputs[0], offset), output_now(outputs[1], offset)};
    const uint8_t *old[] = {output_before(outputs[0], offset), output_before(outputs[1], offset)};

    for (size_t i = 0; i < size; i++) {
        if (now[0][i] != now[1][i] && (now[0][i] != old[0][i] || now[1][i] != old[1][i]))
            return true;
    }
    return false;
}

/* Returns how many words differ. `sites` may be NULL. */
static uint64_t compare_buffers(struct arena *arena, const struct output_pair *outputs,
                                struct output_sites *sites)
{
    const struct launch_output *const *sides = outputs->sides;
    const uint64_t size = MIN(sides[0]->size, sides[1]->size);
    uint64_t count = 0;

    for (uint64_t start = 0; start < size; start += CHUNK_BYTES) {
        if (!sides[0]->old_chunks[start / CHUNK_BYTES] &&
            !sides[1]->old_chunks[start / CHUNK_BYTES])
            continue;
        for (uint64_t at = start; at < MIN(start + CHUNK_BYTES, size); at += sizeof(uint32_t)) {
            if (!word_differs(sides, at, MIN(sizeof(uint32_t), size - at)))
                continue;
            count++;
            if (sites)
                array_push(arena, sites, (struct output_site){outputs, {at, at}});
        }
    }
    return count;
}

/* How unlikely the two are to be one resource of the program's; UINT64_MAX if they cannot be. */
static uint64_t unlikeness(const struct output_pair *pair)
{
    const struct launch_output *a = pair->sides[0], *b = pair->sides[1];
    struct output_sites sites = {0};
    struct arena arena = {0};

    if (a->kind != b->kind || a->image.number != b->image.number)
        return UINT64_MAX;
    if (a->kind == OUTPUT_TARGET)
        return 0;
    if (a->kind == OUTPUT_BUFFER)
        return compare_buffers(NULL, pair, NULL) +
               (a->declared_size != b->declared_size ? UINT64_C(1) << 40 : 0);
    if (a->image.width != b->image.width || a->image.height != b->image.height)
        return UINT64_MAX;
    compare_images(&arena, pair, &sites);
    arena_free(&arena);
    return sites.count;
}

static const struct launch_output *unwritten(struct arena *arena, const struct launch_output *other)
{
    struct launch_output *output = arena_copy(arena, other, sizeof *other);

    output->is_unwritten = true;
    return output;
}

/* Addresses differ and compilers order stores as they like, so the most alike are paired first. */
static bool take_pair(struct arena *arena, const struct watched launches[2], bool *const taken[2],
                      struct output_pair *best)
{
    uint64_t least = UINT64_MAX;
    uint32_t chosen[2] = {0};

    for (uint32_t a = 0; a < launches[0].first_outputs && least; a++) {
        for (uint32_t b = 0; b < launches[1].first_outputs && !taken[0][a] && least; b++) {
            const struct output_pair pair = {
                {launches[0].outputs.items[a], launches[1].outputs.items[b]}};
            const uint64_t distance = taken[1][b] ? UINT64_MAX : unlikeness(&pair);
            if (distance < least) {
                least = distance;
                *best = pair;
                chosen[0] = a;
                chosen[1] = b;
            }
        }
    }
    if (least != UINT64_MAX)
        return taken[0][chosen[0]] = taken[1][chosen[1]] = true;
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < launches[side].first_outputs; i++) {
            if (taken[side][i])
                continue;
            best->sides[side] = launches[side].outputs.items[i];
            best->sides[!side] = unwritten(arena, best->sides[side]);
            return taken[side][i] = true;
        }
    }
    return false;
}

struct output_sites sites_compare(struct arena *arena, const struct watched launches[2])
{
    bool *const taken[] = {arena_array(arena, bool, launches[0].first_outputs + 1),
                           arena_array(arena, bool, launches[1].first_outputs + 1)};
    struct output_sites sites = {0};
    struct output_pair pair;

    while (take_pair(arena, launches, taken, &pair)) {
        const struct output_pair *kept = arena_copy(arena, &pair, sizeof pair);
        if (pair.sides[0]->kind == OUTPUT_BUFFER)
            compare_buffers(arena, kept, &sites);
        else
            compare_images(arena, kept, &sites);
    }
    return sites;
}
