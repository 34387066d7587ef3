/* Reads outputs by their types, to find and describe the numbers that differ. */
#include "tools/diff/compare.h"

#include <inttypes.h>
#include <math.h>

#include "util/bits.h"
#include "util/text.h"

enum { DIFFERENCE_GAIN = 4, WORD_BYTES = 4 };

/* The numbers in each of an output's elements. */
struct layout {
    uint32_t size, count;
    const struct scalar *scalars;
};

static struct layout layout_of(const struct job_output *output, const struct data_type *type)
{
    static const struct scalar word = {SCALAR_UINT, 0, 32}, byte = {SCALAR_UINT, 0, 8};

    if (type && type->is_format)
        return (struct layout){type->size, TEXEL_CHANNELS, type->channels};
    if (type)
        return (struct layout){type->size, type->values.count, type->values.items};
    return output->bytes.size % WORD_BYTES ? (struct layout){1, 1, &byte}
                                           : (struct layout){WORD_BYTES, 1, &word};
}

static bool outputs_equal(const struct job_output *a, const struct job_output *b)
{
    return !a->bytes.size || !memcmp(a->bytes.data, b->bytes.data, a->bytes.size);
}

bool results_match_in_shape(const struct job_result *a, const struct job_result *b)
{
    if (a->outputs.count != b->outputs.count)
        return false;
    for (uint32_t i = 0; i < a->outputs.count; i++) {
        const struct job_output *x = &a->outputs.items[i], *y = &b->outputs.items[i];
        if (x->bytes.size != y->bytes.size || x->width != y->width || x->height != y->height)
            return false;
    }
    return true;
}

bool results_equal(const struct job_result *a, const struct job_result *b)
{
    for (uint32_t i = 0; i < a->outputs.count; i++) {
        if (!outputs_equal(&a->outputs.items[i], &b->outputs.items[i]))
            return false;
    }
    return true;
}

uint64_t site_bits(const struct site *site, const struct job_result *result)
{
    return scalar_load(&site->scalar,
                       result->outputs.items[site->output].bytes.data + site->offset);
}

double site_number(const struct site *site, const struct job_result *result)
{
    return scalar_number(&site->scalar, site_bits(site, result));
}

uint64_t site_distance(const struct site *site, const struct job_result *a,
                       const struct job_result *b)
{
    bool a_is_nan = isnan(site_number(site, a)), b_is_nan = isnan(site_number(site, b));
    if (a_is_nan || b_is_nan)
        return a_is_nan && b_is_nan ? 0 : UINT64_MAX;
    uint64_t x = scalar_rank(&site->scalar, site_bits(site, a));
    uint64_t y = scalar_rank(&site->scalar, site_bits(site, b));
    return x > y ? x - y : y - x;
}

/* Compares an element, of which `size` bytes exist. A stray store may also land in the padding
 * between its numbers, so `changes` keeps the differing bits that no number accounts for. */
static void compare_element(struct arena *arena, struct site site, struct layout layout,
                            uint32_t size, const struct job_result *const pair[2], uint8_t *changes,
                            struct sites *sites)
{
    for (uint32_t byte = 0; byte < size; byte++)
        changes[byte] = pair[0]->outputs.items[site.output].bytes.data[site.offset + byte] ^
                        pair[1]->outputs.items[site.output].bytes.data[site.offset + byte];
    for (uint32_t i = 0; i < layout.count; i++) {
        site.scalar = layout.scalars[i];
        if (!site.scalar.bits || site.scalar.bit_offset + site.scalar.bits > 8 * size ||
            site_bits(&site, pair[0]) == site_bits(&site, pair[1]))
            continue;
        scalar_store(&site.scalar, changes, 0);
        if (!isnan(site_number(&site, pair[0])) || !isnan(site_number(&site, pair[1])))
            array_push(arena, sites, site);
    }
    for (uint32_t byte = 0; byte < size; byte++) {
        site.scalar = (struct scalar){SCALAR_UINT, 8 * byte, 8};
        if (changes[byte])
            array_push(arena, sites, site);
    }
}

/* The elements from the site's offset up to `end`. */
static void compare_elements(struct arena *arena, struct site site, struct layout layout,
                             uint64_t end, const struct job_result *const pair[2],
                             struct sites *sites)
{
    const uint8_t *x = pair[0]->outputs.items[site.output].bytes.data;
    const uint8_t *y = pair[1]->outputs.items[site.output].bytes.data;
    uint8_t *changes = arena_alloc(arena, layout.size);

    for (; site.offset < end; site.offset += layout.size) {
        uint32_t size = MIN(layout.size, end - site.offset);
        if (memcmp(x + site.offset, y + site.offset, size) != 0)
            compare_element(arena, site, layout, size, pair, changes, sites);
    }
}

struct sites results_compare(struct arena *arena, const struct job_result *a,
                             const struct job_result *b)
{
    const struct job_result *const pair[] = {a, b};
    struct sites sites = {0};

    for (uint32_t i = 0; i < a->outputs.count; i++) {
        const struct job_output *output = &a->outputs.items[i];
        uint64_t head = output->header ? MIN(output->header->size, output->bytes.size) : 0;
        if (outputs_equal(output, &b->outputs.items[i]))
            continue;
        compare_elements(arena, (struct site){i}, layout_of(output, output->header), head, pair,
                         &sites);
        compare_elements(arena, (struct site){i, .offset = head}, layout_of(output, output->type),
                         output->bytes.size, pair, &sites);
    }
    return sites;
}

/* A word of no known type may well be a float. */
static void print_with_bits(struct text *text, const struct scalar *scalar, uint64_t bits)
{
    bool is_word = scalar->kind == SCALAR_UINT && scalar->bits == 32;

    text_printf(text, "%s (0x%0*" PRIx64, scalar_text(text->arena, scalar, bits),
                (int)divide_up(scalar->bits, 4), bits);
    if (is_word && isnormal(f32_from_bits(bits)))
        text_printf(text, ", or %.9g as a float", f32_from_bits(bits));
    text_append(text, ")");
}

/* All of a pixel, but just one number of a buffer's element. */
static const char *print_value(struct arena *arena, struct site site,
                               const struct job_result *result)
{
    const struct job_output *output = &result->outputs.items[site.output];
    struct layout layout = layout_of(output, output->type);
    struct text text = {.arena = arena};

    if (!output->width) {
        print_with_bits(&text, &site.scalar, site_bits(&site, result));
        return text_string(&text);
    }
    for (uint32_t i = 0; i < layout.count; i++) {
        site.scalar = layout.scalars[i];
        if (!site.scalar.bits)
            continue;
        text_append(&text, text.length ? ", " : "(");
        text_append(&text, scalar_text(arena, &site.scalar, site_bits(&site, result)));
    }
    text_append(&text, ")");
    return text_string(&text);
}

struct diff_places sites_describe(struct arena *arena, const struct sites *sites,
                                  const struct job_result *reference,
                                  const struct job_result *actual)
{
    if (!sites->count)
        return (struct diff_places){0};
    const struct site *first = sites->items;
    const struct job_output *output = &reference->outputs.items[first->output];
    struct diff_places places = {
        .output = output->name,
        .is_pixel = output->width,
        .offset = first->offset + (output->width ? 0 : first->scalar.bit_offset / 8),
        .reference = print_value(arena, *first, reference),
        .actual = print_value(arena, *first, actual),
    };

    if (places.is_pixel) {
        places.x = first->offset / layout_of(output, output->type).size % output->width;
        places.y = first->offset / layout_of(output, output->type).size / output->width;
    }
    array_foreach (site, sites)
        places.count +=
            site == first || site->output != site[-1].output || site->offset != site[-1].offset;
    return places;
}

static const struct job_output *choose_picture(const struct job_result *reference,
                                               const struct job_result *actual)
{
    const struct job_output *chosen = NULL;

    for (uint32_t i = 0; i < actual->outputs.count; i++) {
        const struct job_output *output = &reference->outputs.items[i];
        if (output->width && (!chosen || output == reference->picture) &&
            !outputs_equal(output, &actual->outputs.items[i]))
            chosen = output;
    }
    return chosen ? chosen : reference->picture;
}

static uint8_t level_distance(const struct scalar *channel, double x, double y)
{
    if (x == y || (isnan(x) && isnan(y)))
        return 0;
    return (uint8_t)fmax(
        fmin(fabs(x - y) * (scalar_is_integer(channel) ? 1 : UINT8_MAX) + 0.5, UINT8_MAX), 1);
}

struct image outputs_distance(struct arena *arena, const struct job_output *a,
                              const struct job_output *b)
{
    struct image distance = image_create(arena, a->width, a->height);
    const bool same_format =
        !memcmp(a->type->channels, b->type->channels, sizeof a->type->channels);
    const size_t count = (size_t)a->width * a->height;

    for (size_t i = 0; i < count; i++) {
        const uint8_t *x = a->bytes.data + i * a->type->size,
                      *y = b->bytes.data + i * b->type->size;
        double first[TEXEL_CHANNELS], second[TEXEL_CHANNELS];
        if (same_format && !memcmp(x, y, a->type->size))
            continue;
        texel_read(a->type, x, first);
        texel_read(b->type, y, second);
        for (uint32_t c = 0; c < TEXEL_CHANNELS; c++)
            distance.pixels[i * IMAGE_CHANNELS + c] =
                level_distance(&a->type->channels[c], first[c], second[c]);
    }
    return distance;
}

void results_picture(struct arena *arena, const struct job_result *reference,
                     const struct job_result *actual, struct diff_result *result)
{
    const struct job_output *picture = choose_picture(reference, actual);

    if (!picture)
        return;
    result->reference = job_output_image(arena, picture);
    if (!actual->outputs.count)
        return;
    const struct job_output *other = &actual->outputs.items[picture - reference->outputs.items];
    const struct image distance = outputs_distance(arena, picture, other);
    const struct image none = image_create(arena, distance.width, distance.height);
    result->actual = job_output_image(arena, other);
    result->difference = image_subtract(arena, &distance, &none, DIFFERENCE_GAIN);
}
