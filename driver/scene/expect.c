/* The comparisons behind EXPECT. */
#include "driver/scene/expect.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "util/text.h"

enum { HISTOGRAM_BINS = 256 };

/* Amber's defaults. */
static const struct tolerance value_tolerance = {1e-6, true}, pixel_tolerance = {0.002, false};

static const char *const relation_words[] = {
    [COMPARE_LESS] = "less than ",         [COMPARE_EQUAL] = "",
    [COMPARE_LESS_EQUAL] = "at most ",     [COMPARE_GREATER] = "more than ",
    [COMPARE_NOT_EQUAL] = "anything but ", [COMPARE_GREATER_EQUAL] = "at least ",
};

/* A percentage is of `base`. Amber lets that of an infinity admit every number; we do not. */
static bool is_within(double value, double base, struct tolerance tolerance)
{
    if (!isfinite(value) || !isfinite(base))
        return value == base || (isnan(value) && isnan(base));
    double limit = tolerance.is_percent ? tolerance.amount / 100 * fabs(base) : tolerance.amount;
    return fabs(value - base) <= limit;
}

/* COMPARE_LESS, COMPARE_EQUAL or COMPARE_GREATER. */
static enum compare_op order_integers(const struct scalar *scalar, uint64_t a, uint64_t b)
{
    if (a == b)
        return COMPARE_EQUAL;
    return scalar_rank(scalar, a) < scalar_rank(scalar, b) ? COMPARE_LESS : COMPARE_GREATER;
}

/* Amber applies the first tolerance to every value, and rounds a wanted one to float at most. */
static bool value_holds(const struct expectation *expectation, const struct scalar *scalar,
                        uint64_t actual_bits, uint64_t wanted_bits)
{
    if (!scalar_is_float(scalar) && !expectation->has_tolerance)
        return expectation->compare & order_integers(scalar, actual_bits, wanted_bits);

    double actual = scalar_number(scalar, actual_bits), wanted = f64_from_bits(wanted_bits);
    if (!scalar_is_float(scalar))
        wanted = scalar_number(scalar, wanted_bits);
    else if (scalar->bits < 64)
        wanted = (float)wanted;

    struct tolerance tolerance =
        expectation->has_tolerance ? expectation->tolerances[0] : value_tolerance;
    if (expectation->compare == COMPARE_EQUAL || expectation->compare == COMPARE_NOT_EQUAL)
        return is_within(actual, wanted, tolerance) == (expectation->compare == COMPARE_EQUAL);
    /* Amber fails an ordering only where its opposite holds. */
    return isunordered(actual, wanted) ||
           (expectation->compare & COMPARE_LESS && actual < wanted) ||
           (expectation->compare & COMPARE_EQUAL && actual == wanted) ||
           (expectation->compare & COMPARE_GREATER && actual > wanted);
}

static const char *check_values(struct arena *arena, const struct expectation *expectation,
                                const uint8_t *bytes)
{
    const struct scene_buffer *buffer = expectation->buffer;
    for (uint32_t i = 0; i < expectation->values.count; i++) {
        uint64_t element = 0, wanted = expectation->values.items[i];
        const struct scalar *scalar = data_type_value(buffer->type, i, &element);
        element += expectation->offset;
        uint64_t place = element + scalar->bit_offset / 8;
        if (element >= buffer_size(buffer))
            return arena_printf(arena, "%s has %" PRIu64 " bytes, and so no value at byte %" PRIu64,
                                buffer->name, buffer_size(buffer), place);

        uint64_t actual = scalar_load(scalar, bytes + element);
        if (value_holds(expectation, scalar, actual, wanted))
            continue;
        const char *wanted_text = scalar_is_float(scalar)
                                      ? arena_printf(arena, "%.15g", f64_from_bits(wanted))
                                      : scalar_text(arena, scalar, wanted);
        return arena_printf(arena, "%s at byte %" PRIu64 ": wanted %s%s, got %s", buffer->name,
                            place, relation_words[expectation->compare], wanted_text,
                            scalar_text(arena, scalar, actual));
    }
    return NULL;
}

/* For pixels, Amber takes a percentage of the actual value. */
static bool channel_holds(const struct expectation *expectation, uint32_t channel, double actual)
{
    return is_within((float)expectation->color[channel] / UINT8_MAX, actual,
                     expectation->has_tolerance ? expectation->tolerances[channel]
                                                : pixel_tolerance);
}

/* Only the channels that the format has are compared. */
static bool pixel_holds(const struct expectation *expectation, const uint8_t *element)
{
    for (uint32_t i = 0; i < expectation->channel_count; i++) {
        const struct scalar *channel = &expectation->buffer->type->channels[i];
        if (channel->bits &&
            !channel_holds(expectation, i, scalar_meaning(channel, scalar_load(channel, element))))
            return false;
    }
    return true;
}

static void print_color(struct text *text, const double *color, uint32_t count, double scale)
{
    for (uint32_t i = 0; i < count; i++)
        text_printf(text, " %.5g", color[i] * scale);
}

static const char *check_pixels(struct arena *arena, const struct expectation *expectation,
                                const uint8_t *bytes)
{
    const struct scene_buffer *image = expectation->buffer;
    const struct rectangle *area = &expectation->area;
    if ((uint32_t)area->right > image->width || (uint32_t)area->bottom > image->height)
        return arena_printf(arena, "%s is %ux%u, and so has no pixel %d, %d", image->name,
                            image->width, image->height, area->right - 1, area->bottom - 1);

    struct text text = {.arena = arena};
    uint32_t wrong = 0;
    for (int32_t y = area->top; y < area->bottom; y++) {
        for (int32_t x = area->left; x < area->right; x++) {
            const uint8_t *element = bytes + ((size_t)y * image->width + x) * image->type->size;
            if (pixel_holds(expectation, element) || wrong++)
                continue;
            double actual[TEXEL_CHANNELS];
            texel_read(image->type, element, actual);
            text_printf(&text, "%s at pixel %d, %d: wanted", image->name, x, y);
            print_color(&text, expectation->color, expectation->channel_count, 1);
            text_append(&text, ", got");
            print_color(&text, actual, expectation->channel_count, UINT8_MAX);
        }
    }
    if (wrong)
        text_printf(&text, " (%u of %d pixels differ)", wrong,
                    (area->right - area->left) * (area->bottom - area->top));
    return wrong ? text_string(&text) : NULL;
}

static const char *check_same(struct arena *arena, const struct expectation *expectation,
                              const uint8_t *bytes, const uint8_t *other_bytes)
{
    const struct scene_buffer *buffer = expectation->buffer;
    for (uint64_t i = 0, element = 0; i < buffer->count * buffer->type->values.count; i++) {
        const struct scalar *scalar = data_type_value(buffer->type, i, &element);
        uint64_t actual = scalar_load(scalar, bytes + element);
        uint64_t wanted = scalar_load(scalar, other_bytes + element);
        if (actual == wanted)
            continue;
        uint64_t index = element / buffer->type->size;
        const char *place =
            buffer->height > 1
                ? arena_printf(arena, "pixel %" PRIu64 ", %" PRIu64, index % buffer->width,
                               index / buffer->width)
                : arena_printf(arena, "byte %" PRIu64, element + scalar->bit_offset / 8);
        return arena_printf(arena, "%s at %s: wanted %s as in %s, got %s", buffer->name, place,
                            scalar_text(arena, scalar, wanted), expectation->other->name,
                            scalar_text(arena, scalar, actual));
    }
    return NULL;
}

static double root_mean_square(const struct scene_buffer *buffer, const uint8_t *a,
                               const uint8_t *b)
{
    uint64_t count = buffer->count * buffer->type->values.count;
    double sum = 0;
    for (uint64_t i = 0, element = 0; i < count; i++) {
        const struct scalar *scalar = data_type_value(buffer->type, i, &element);
        double difference = scalar_number(scalar, scalar_load(scalar, a + element)) -
                            scalar_number(scalar, scalar_load(scalar, b + element));
        sum += difference * difference;
    }
    return sqrt(sum / (double)MAX(count, 1));
}

/* The largest earth mover's distance between a channel's two histograms, from 0 to 1. */
static double histogram_distance(const struct scene_buffer *buffer, const uint8_t *a,
                                 const uint8_t *b)
{
    double largest = 0;
    array_foreach (scalar, &buffer->type->values) {
        int64_t surplus[HISTOGRAM_BINS] = {0}, carried = 0;
        for (uint64_t element = 0; element < buffer_size(buffer); element += buffer->type->size) {
            surplus[scalar_load(scalar, a + element)]++;
            surplus[scalar_load(scalar, b + element)]--;
        }
        double work = 0;
        for (uint32_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
            carried += surplus[bin];
            work += fabs((double)carried);
        }
        largest = fmax(largest, work / (double)MAX(buffer->count, 1) / HISTOGRAM_BINS);
    }
    return largest;
}

static const char *check_buffers(struct arena *arena, const struct expectation *expectation,
                                 const uint8_t *bytes, const uint8_t *other_bytes)
{
    const struct scene_buffer *buffer = expectation->buffer, *other = expectation->other;
    if (buffer->count != other->count || !data_types_equal(buffer->type, other->type))
        return arena_printf(arena, "%s has %" PRIu64 " of %s, but %s has %" PRIu64 " of %s",
                            buffer->name, buffer->count, buffer->type->name, other->name,
                            other->count, other->type->name);
    if (expectation->kind == EXPECT_SAME)
        return check_same(arena, expectation, bytes, other_bytes);

    bool is_rmse = expectation->kind == EXPECT_RMSE;
    double distance = (is_rmse ? root_mean_square : histogram_distance)(buffer, bytes, other_bytes);
    if (distance <= expectation->tolerances[0].amount)
        return NULL;
    return arena_printf(arena, "%s against %s: wanted %s of at most %g, got %g", buffer->name,
                        other->name, is_rmse ? "an RMS error" : "a histogram distance",
                        expectation->tolerances[0].amount, distance);
}

const char *expectation_check(struct arena *arena, const struct expectation *expectation,
                              const uint8_t *bytes, const uint8_t *other_bytes)
{
    if (expectation->kind == EXPECT_VALUES)
        return check_values(arena, expectation, bytes);
    if (expectation->kind == EXPECT_PIXELS)
        return check_pixels(arena, expectation, bytes);
    return check_buffers(arena, expectation, bytes, other_bytes);
}

/* The lowest or highest number that the scalar can hold. */
static double scalar_limit(const struct scalar *scalar, bool highest)
{
    if (scalar_is_float(scalar))
        return highest ? DBL_MAX : -DBL_MAX;
    const uint64_t lowest = scalar_is_signed(scalar) ? UINT64_C(1) << (scalar->bits - 1) : 0;
    return scalar_number(scalar, highest ? (lowest - 1) & low_mask(scalar->bits) : lowest);
}

static bool admits_every_color(const struct expectation *expectation)
{
    for (uint32_t i = 0; i < expectation->channel_count; i++) {
        const struct scalar *channel = &expectation->buffer->type->channels[i];
        const double brightest =
            scalar_is_integer(channel) && channel->bits ? scalar_limit(channel, true) : 1;
        if (channel->bits &&
            !(channel_holds(expectation, i, 0) && channel_holds(expectation, i, brightest)))
            return false;
    }
    return true;
}

static bool admits_every_value(const struct expectation *expectation)
{
    for (uint32_t i = 0; i < expectation->values.count; i++) {
        uint64_t element = 0, bits = expectation->values.items[i];
        const struct scalar *scalar = data_type_value(expectation->buffer->type, i, &element);
        const double wanted =
            scalar_is_float(scalar) ? f64_from_bits(bits) : scalar_number(scalar, bits);
        if (!is_within(scalar_limit(scalar, false), wanted, expectation->tolerances[0]) ||
            !is_within(scalar_limit(scalar, true), wanted, expectation->tolerances[0]))
            return false;
    }
    return true;
}

bool expectation_admits_everything(const struct expectation *expectation)
{
    const double amount = expectation->tolerances[0].amount;

    if (expectation->kind == EXPECT_HISTOGRAM)
        return amount >= (HISTOGRAM_BINS - 1.0) / HISTOGRAM_BINS;
    if (expectation->kind != EXPECT_RMSE)
        return expectation->has_tolerance &&
               (expectation->kind == EXPECT_PIXELS ? admits_every_color
                                                   : admits_every_value)(expectation);
    array_foreach (scalar, &expectation->buffer->type->values) {
        if (amount < scalar_limit(scalar, true) - scalar_limit(scalar, false))
            return false;
    }
    return true;
}
