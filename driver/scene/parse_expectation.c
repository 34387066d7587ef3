/* The forms of EXPECT. */
#include "driver/scene/expect.h"
#include "driver/scene/parser.h"

enum { MAX_WARNINGS = 3 };

/* Unless there are four, Amber applies the first to every channel. */
static void parse_tolerances(struct reader *in, struct expectation *expectation)
{
    uint32_t count = 0;
    do {
        struct tolerance *tolerance = &expectation->tolerances[count++];
        tolerance->amount = read_real(in);
        tolerance->is_percent = read_optional(in, "%");
    } while (count < TEXEL_CHANNELS && reader_at_number(in));
    for (uint32_t i = 1; count < TEXEL_CHANNELS && i < TEXEL_CHANNELS; i++)
        expectation->tolerances[i] = expectation->tolerances[0];
    expectation->has_tolerance = true;
}

static void parse_pixels(struct reader *in, struct expectation *expectation, uint32_t x)
{
    static const struct keyword comparisons[] = {{"EQ_RGB", 3}, {"EQ_RGBA", 4}, {0}};

    struct rectangle *area = &expectation->area;
    expectation->kind = EXPECT_PIXELS;
    if (!expectation->buffer->type->channels[0].bits)
        reader_fail(in, "%s is not a type of pixel", expectation->buffer->type->name);
    area->left = (int32_t)MIN(x, MAX_IMAGE_SIZE);
    area->top = (int32_t)read_u32(in, 0, MAX_IMAGE_SIZE);
    read_word(in, "SIZE");
    area->right = area->left + (int32_t)read_u32(in, 1, MAX_IMAGE_SIZE);
    area->bottom = area->top + (int32_t)read_u32(in, 1, MAX_IMAGE_SIZE);
    expectation->channel_count = read_keyword(in, comparisons);
    for (uint32_t i = 0; i < expectation->channel_count; i++)
        expectation->color[i] = read_u32(in, 0, UINT8_MAX);
    if (read_optional(in, "TOLERANCE"))
        parse_tolerances(in, expectation);
}

static void parse_values(struct reader *in, struct expectation *expectation)
{
    static const struct keyword comparisons[] = {{"EQ", COMPARE_EQUAL},
                                                 {"NE", COMPARE_NOT_EQUAL},
                                                 {"LT", COMPARE_LESS},
                                                 {"LE", COMPARE_LESS_EQUAL},
                                                 {"GT", COMPARE_GREATER},
                                                 {"GE", COMPARE_GREATER_EQUAL},
                                                 {0}};

    const struct data_type *type = expectation->buffer->type;
    if (read_optional(in, "TOLERANCE"))
        parse_tolerances(in, expectation);
    expectation->compare = read_keyword(in, comparisons);
    if (expectation->has_tolerance && expectation->compare != COMPARE_EQUAL)
        reader_fail(in, "only EQ takes a TOLERANCE");
    do {
        uint64_t element = 0;
        const struct scalar *scalar = data_type_value(type, expectation->values.count, &element);
        uint64_t value =
            scalar_is_float(scalar) ? f64_bits(read_real(in)) : read_scalar(in, scalar);
        array_push(in->arena, &expectation->values, value);
    } while (!reader_at_line_end(in));
    if (expectation->offset % type->size)
        reader_fail(in, "IDX %u is not a multiple of %u, the size in bytes of %s",
                    expectation->offset, type->size, type->name);
}

static void parse_other_buffer(struct parser *parser, struct expectation *expectation)
{
    expectation->other = parse_reference(parser, NAME_BUFFER);
    if (expectation->kind == EXPECT_SAME)
        return;
    read_word(parser->in, "TOLERANCE");
    expectation->tolerances[0].amount = read_real(parser->in);
    array_foreach (value, &expectation->buffer->type->values) {
        if (expectation->kind == EXPECT_HISTOGRAM && value->bits != 8)
            reader_fail(parser->in, "histograms are of 8-bit channels, which %s does not have",
                        expectation->buffer->type->name);
    }
}

/* A script that has the mistake tends to have it on every line. */
static void warn_of_tolerance(struct parser *parser, const struct expectation *expectation)
{
    if (parser->in->failed || !expectation_admits_everything(expectation) ||
        ++parser->vacuous_expectations > MAX_WARNINGS + 1)
        return;
    if (parser->vacuous_expectations > MAX_WARNINGS) {
        array_push(parser->arena, &parser->scene->warnings,
                   arena_printf(parser->arena, "%s:%u: so does this one; later ones are not listed",
                                parser->scene->path, parser->in->line));
        return;
    }
    array_push(parser->arena, &parser->scene->warnings,
               arena_printf(parser->arena, "%s:%u: this TOLERANCE admits every %s",
                            parser->scene->path, parser->in->line,
                            expectation->kind == EXPECT_PIXELS
                                ? "colour: it is on a scale of 0 to 1, so one step of 255 is 0.004"
                                : "value"));
}

const struct expectation *parse_expectation(struct parser *parser)
{
    static const struct keyword kinds[] = {{"IDX", EXPECT_VALUES},
                                           {"EQ_BUFFER", EXPECT_SAME},
                                           {"RMSE_BUFFER", EXPECT_RMSE},
                                           {"EQ_HISTOGRAM_EMD_BUFFER", EXPECT_HISTOGRAM},
                                           {0}};

    struct reader *in = parser->in;
    struct expectation *expectation = arena_new(parser->arena, struct expectation);
    expectation->buffer = parse_reference(parser, NAME_BUFFER);
    expectation->kind = read_keyword(in, kinds);
    if (in->failed)
        return NULL;

    if (expectation->kind != EXPECT_VALUES) {
        parse_other_buffer(parser, expectation);
    } else {
        expectation->offset = read_u32(in, 0, UINT32_MAX);
        if (reader_at_number(in))
            parse_pixels(in, expectation, expectation->offset);
        else
            parse_values(in, expectation);
    }
    warn_of_tolerance(parser, expectation);
    return expectation;
}
