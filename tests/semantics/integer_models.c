/* Evaluates integer_models.def. */
#include "tests/semantics/model.h"

typedef integer extractor(integer bits, integer first, integer count);

static integer dot(extractor *element, integer a, integer b, uint32_t width)
{
    integer sum = 0;
    for (uint32_t first = 0; first < 32; first += width)
        sum += element(a, first, width) * element(b, first, width);
    return sum;
}

static integer permuted(integer bytes, integer selectors)
{
    integer result = 0;

    for (uint32_t first = 0; first < 32; first += 8) {
        integer selector = field(selectors, first, 8);
        integer byte = selector > 12    ? 0xff
                       : selector == 12 ? 0
                       : selector >= 8  ? 0xff * field(bytes, 16 * (selector - 8) + 15, 1)
                                        : field(bytes, 8 * selector, 8);
        result |= byte << first;
    }
    return result;
}

static integer averaged(integer a, integer b, integer round_up)
{
    integer result = 0;
    for (uint32_t first = 0; first < 32; first += 8)
        result |= (field(a, first, 8) + field(b, first, 8) + field(round_up, first, 1)) / 2
                  << first;
    return result;
}

static integer distance(integer a, integer b, integer width)
{
    integer sum = 0;
    for (integer first = 0; first < 32; first += width) {
        integer difference = field(a, first, width) - field(b, first, width);
        sum += MAX(difference, -difference);
    }
    return sum;
}

/* Leaves out the elements where the reference is zero. */
static integer masked_distance(integer a, integer reference, integer width)
{
    integer sum = 0;
    for (integer first = 0; first < 32; first += width) {
        if (field(reference, first, width))
            sum += distance(field(a, first, width), field(reference, first, width), width);
    }
    return sum;
}

static integer four_distances(extractor *measure, integer a, integer b, integer sums,
                              uint32_t width)
{
    unsigned __int128 result = 0;
    for (uint32_t i = 0; i < 4; i++) {
        integer sum = measure(field(a, 8 * i, 32), b, 8) + field(sums, i * width, width);
        result |= (unsigned __int128)field(sum, 0, width) << i * width;
    }
    return (integer)result;
}

static integer screen_partition(integer index)
{
    static const char manuals_table[] =
        "137f5fff7ffffffff26efafffbffffffdf4cff5fffdfffff9bf8fffafffeffff"
        "ffff4cdf6fffeffffffff89bf99ffdffffff7f13ff9fffbfffff6ef26ff6fff7"
        "bfffffff23bfaffff7fffffff19df5ffffefffffef8cffaffffdffff67f4fff5"
        "9fffdfffffff8ceff66ffefffffff467ff6fff7fffffbf239ff9fffbffff9df1";
    char digit = manuals_table[index];
    return digit >= 'a' ? digit - 'a' + 10 : digit - '0';
}

const struct model *integer_model(const char *name)
{
    static const struct model models[] = {
#define WRAPPING(patterns, expression) {patterns, __LINE__},
#define SATURATING(patterns, expression) {patterns, __LINE__, .saturates = true},
#include "tests/semantics/integer_models.def"
#undef WRAPPING
#undef SATURATING
    };
    return find_model(models, COUNT_OF(models), name);
}

static integer exact_result(const struct model *model, struct lane *lane)
{
    const char *name = opcode_info(lane->op)->name + strlen("v_");
    uint32_t width = width_of(lane->type);
    integer a = integer_of(lane->sources[0], lane->source_types[0]);
    integer b = integer_of(lane->sources[1], lane->source_types[1]);
    integer c = integer_of(lane->sources[2], lane->source_types[2]);

    switch (model->line) {
#define WRAPPING(patterns, expression) \
    case __LINE__:                     \
        return expression;
#define SATURATING WRAPPING
#include "tests/semantics/integer_models.def"
    }
    return 0;
}

integer integer_result(const struct model *model, struct lane *lane)
{
    integer exact = exact_result(model, lane);

    if (lane->type != TYPE_NONE && opcode_info(lane->op)->sdst)
        lane->mask_out = exact >> width_of(lane->type) & 1;
    return lane->clamp ? saturated(exact, lane->type) : exact;
}
