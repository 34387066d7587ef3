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

static struct layout layout_of(const struct job_output *output)
{
    static const struct scalar word = {SCALAR_UINT, 0, 32}, byte = {SCALAR_UINT, 0, 8};
    const struct data_type *type = output->type;

    if (type && type->is_format)
        return (struct layout){type->size, TEXEL_CHANNELS, type->channels};
    if (type && (type->size > 1 || output->width))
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
    uint64_t x = scalar_rank(&site->scalar, site_bits(site, a));
    uint64_t y = scalar_rank(&site->scalar, site_bits(site, b));
    return x > y ? x - y : y - x;
}

/* A stray store may also land in the padding between an element's numbers. */
static void compare_element(struct arena *arena, struct site site, struct layout layout,
                            const struct job_result *const pair[2], struct sites *sites)
{
    bool in_a_number = false;

    for (uint32_t i = 0; i < layout.count; i++) {
        site.scalar = layout.scalars[i];
        if (!site.scalar.bits || site_bits(&site, pair[0]) == site_bits(&site, pair[1]))
            continue;
        in_a_number = true;
        if (!isnan(site_number(&site, pair[0])) || !isnan(site_number(&site, pair[1])))
            array_push(arena, sites, site);
    }
    for (uint32_t byte = 0; !in_a_number && byte < layout.size; byte++) {
        site.scalar = (struct scalar){SCALAR_UINT, 8 * byte, 8};
        if (site_bits(&site, pair[0]) != site_bits(&site, pair[1]))
            array_push(arena, sites, site);
    }
}

struct sites results_compare(struct arena *arena, const struct job_result *a,
                             const struct job_result *b)
{
    const struct job_result *const pair[] = {a, b};
    struct sites sites = {0};

    for (uint32_t i = 0; i < a->outputs.count; i++) {
        const struct bytes x = a->outputs.items[i].bytes, y = b->outputs.items[i].bytes;
        struct layout layout = layout_of(&a->outputs.items[i]);
        for (uint64_t offset = 0; offset + layout.size <= x.size; offset += layout.size) {
            if (memcmp(x.data + offset, y.data + offset, layout.size) != 0)
                compare_element(arena, (struct site){i, .offset = offset}, layout, pair, &sites);
        }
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
    struct layout layout = layout_of(output);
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
        places.x = first->offset / layout_of(output).size % output->width;
        places.y = first->offset / layout_of(output).size / output->width;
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

void results_picture(struct arena *arena, const struct job_result *reference,
                     const struct job_result *actual, struct diff_result *result)
{
    const struct job_output *picture = choose_picture(reference, actual);

    if (!picture)
        return;
    result->reference = job_output_image(arena, picture);
    if (!actual->outputs.count)
        return;
    result->actual =
        job_output_image(arena, &actual->outputs.items[picture - reference->outputs.items]);
    result->difference =
        image_subtract(arena, &result->reference, &result->actual, DIFFERENCE_GAIN);
}
