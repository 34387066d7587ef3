/* Strict parsing of numbers in options. */
#include "util/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "util/bits.h"
#include "util/half.h"

/* Returns the end of the digits, or NULL. Unlike in C, a leading 0 does not mean octal. */
static const char *scan_digits(const char *text, int base, uint64_t *value)
{
    char *end = NULL;

    if (!isdigit((unsigned char)*text))
        return NULL;
    errno = 0;
    *value = strtoull(text, &end, base);
    return errno ? NULL : end;
}

static bool scan_whole(const char *text, uint64_t *value)
{
    const char *end = scan_digits(text, strncasecmp(text, "0x", 2) == 0 ? 16 : 10, value);
    return end && !*end;
}

bool number_parse_u64(const char *text, uint64_t low, uint64_t high, uint64_t *value,
                      struct error *error)
{
    if (scan_whole(text, value) && *value >= low && *value <= high)
        return true;
    return fail(error, STATUS_BAD_INPUT, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64,
                text, low, high);
}

bool number_parse_u32(const char *text, uint32_t low, uint32_t high, uint32_t *value,
                      struct error *error)
{
    uint64_t wide = 0;
    bool parsed = number_parse_u64(text, low, high, &wide, error);
    *value = (uint32_t)wide;
    return parsed;
}

bool number_parse_bits(const char *text, uint32_t width, uint64_t *bits, struct error *error)
{
    bool negative = *text == '-';
    uint64_t limit = negative ? UINT64_C(1) << (width - 1) : low_mask(width), magnitude = 0;

    if (!scan_whole(text + negative, &magnitude) || magnitude > limit)
        return fail(error, STATUS_BAD_INPUT, "'%s' is not an integer of %u bits", text, width);
    *bits = (negative ? -magnitude : magnitude) & low_mask(width);
    return true;
}

bool number_parse_float(const char *text, uint32_t width, uint64_t *bits, struct error *error)
{
    char *end = NULL;

    if (width == 16)
        *bits = half_from_double(strtod(text, &end), ROUND_NEAREST_EVEN);
    else
        *bits = width == 32 ? f32_bits(strtof(text, &end)) : f64_bits(strtod(text, &end));
    return (end != text && !*end) || fail(error, STATUS_BAD_INPUT, "'%s' is not a number", text);
}

bool number_parse_extent(const char *text, char separator, uint32_t *extent, uint32_t count,
                         struct error *error)
{
    const char *next = text;

    for (uint32_t i = 0; i < count; i++)
        extent[i] = 1;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t value = 0;
        next = scan_digits(next, 10, &value);
        if (!next || value == 0 || value > UINT32_MAX)
            break;
        extent[i] = (uint32_t)value;
        if (!*next)
            return true;
        if (*next++ != separator)
            break;
    }
    return fail(error, STATUS_BAD_INPUT, "'%s' is not up to %u positive numbers joined by '%c'",
                text, count, separator);
}
