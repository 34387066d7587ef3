/* Formats printf records. LLVM's AMDGPUPrintfRuntimeBinding describes each call in the code
 * object's metadata as "NUMBER:COUNT:SIZE:...:FORMAT", with a size for each argument. */
#include "driver/kernel/printf.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/bits.h"
#include "util/half.h"

#define DIGITS "0123456789"

enum { MAX_WIDTH_DIGITS = 4, MAX_FLAGS = 5, MAX_ELEMENTS = 16, DWORD = sizeof(uint32_t) };

/* What the buffer starts with: a byte that is seldom four times in an argument. */
enum { UNWRITTEN_BYTE = 0xd7 };

enum { MAX_GUESSES = 4096 }; /* for one record, since a kernel may write anything */

/* %[flags][width][.precision][vN][hh|h|hl|l]letter */
struct conversion {
    char prefix[24]; /* up to the precision, which C's printf reads alike */
    uint32_t elements, bits;
    char letter;
};

struct record {
    const char *sizes; /* of the arguments that are left */
    uint32_t arguments_left;
    const uint8_t *next, *end;
    const bool *short_strings; /* NULL, or one for each string that is left: see place_strings */
};

/* Reads "NUMBER:". */
static uint32_t read_field(const char **text)
{
    char *end = NULL;
    uint32_t number = (uint32_t)strtoul(*text, &end, 10);

    *text = end + (*end == ':');
    return number;
}

/* Returns what follows the conversion that starts at `start`. */
static const char *read_conversion(const char *start, struct conversion *conversion)
{
    static const struct {
        const char *name;
        uint32_t bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"", 32}};
    const char *at = start + 1;
    size_t length = 0;

    at += MIN(strspn(at, "-+ #0"), MAX_FLAGS);
    at += MIN(strspn(at, DIGITS), MAX_WIDTH_DIGITS);
    if (*at == '.')
        at += 1 + MIN(strspn(at + 1, DIGITS), MAX_WIDTH_DIGITS);
    snprintf(conversion->prefix, sizeof conversion->prefix, "%.*s", (int)(at - start), start);
    conversion->elements = 1;
    if (*at == 'v') {
        at++;
        uint32_t elements = read_field(&at);
        conversion->elements = CLAMP(elements, 1, MAX_ELEMENTS);
    }
    while (strncmp(at, lengths[length].name, strlen(lengths[length].name)) != 0)
        length++;
    conversion->bits = lengths[length].bits;
    at += strlen(lengths[length].name);
    conversion->letter = *at;
    return at + (*at != '\0');
}

static double float_value(const struct conversion *conversion, uint64_t bits, size_t size)
{
    if (size == sizeof(double))
        return f64_from_bits(bits);
    return conversion->bits == 16 && conversion->elements > 1 ? half_to_float((uint16_t)bits)
                                                              : f32_from_bits((uint32_t)bits);
}

static void append_element(const struct conversion *conversion, const uint8_t *bytes, size_t size,
                           struct text *text)
{
    char letter = conversion->letter, format[sizeof conversion->prefix + sizeof "lld"];
    uint32_t width = size == sizeof(uint64_t) ? 64 : MIN(conversion->bits, 8 * size);
    uint64_t bits = 0;

    memcpy(&bits, bytes, MIN(size, sizeof bits));
    snprintf(format, sizeof format, "%s%s%c", conversion->prefix,
             strchr("diouxX", letter) ? "ll" : "", letter);
    if (strchr("di", letter))
        text_printf(text, format, (long long)sign_extend(bits, width));
    else if (strchr("ouxX", letter))
        text_printf(text, format, (unsigned long long)(bits & low_mask(width)));
    else if (strchr("aAeEfFgG", letter))
        text_printf(text, format, float_value(conversion, bits, size));
    else if (letter == 'c')
        text_printf(text, format, (int)(uint8_t)bits);
    else if (letter == 's')
        text_printf(text, format, arena_strndup(text->arena, (const char *)bytes, size));
    else
        text_printf(text, "%#llx", (unsigned long long)bits);
}

/* Returns the next argument's size, or 0 if there is none. */
static size_t take_argument(struct record *record, bool is_string, const uint8_t **bytes)
{
    if (!record->arguments_left)
        return 0;
    record->arguments_left--;
    size_t size = read_field(&record->sizes);
    size = MIN(size, (size_t)(record->end - record->next));
    if (is_string && record->short_strings) {
        size -= *record->short_strings ? MIN(size, DWORD) : 0;
        record->short_strings++;
    }
    *bytes = record->next;
    record->next += size;
    return size;
}

static void append_argument(const struct conversion *conversion, struct record *record,
                            struct text *text)
{
    const uint8_t *bytes = NULL;
    uint32_t elements = conversion->elements;
    size_t stride =
        take_argument(record, conversion->letter == 's', &bytes) / (elements == 3 ? 4 : elements);

    for (uint32_t i = 0; stride && conversion->letter && i < elements; i++) {
        text_append(text, i ? "," : "");
        append_element(conversion, bytes + i * stride, stride, text);
    }
}

/* Appends one character of the format, and returns what follows. */
static const char *append_character(const char *at, struct text *text)
{
    static const char *const escapes[][2] = {
        {"%%", "%"},   {"\\72", ":"}, {"\\a", "\a"}, {"\\b", "\b"},
        {"\\f", "\f"}, {"\\n", "\n"}, {"\\r", "\r"}, {"\\v", "\v"},
    };

    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (strncmp(at, escapes[i][0], strlen(escapes[i][0])) == 0) {
            text_append(text, escapes[i][1]);
            return at + strlen(escapes[i][0]);
        }
    }
    text_append_bytes(text, at, 1);
    return at + 1;
}

/* Reads COUNT and the sizes, and leaves `description` at FORMAT. */
static struct record open_record(const char **description, const uint8_t *start,
                                 const uint8_t *limit)
{
    uint32_t count = read_field(description);
    struct record record = {*description, MIN(count, strlen(*description)), start, start};

    for (uint32_t i = 0; i < record.arguments_left; i++) {
        size_t size = read_field(description);
        record.end += MIN(size, (size_t)(limit - record.end));
    }
    return record;
}

/* Moves on to the next %s, and returns what follows it in the format, or NULL. */
static const char *skip_to_string(const char *format, struct record *record)
{
    for (const char *at = format; (at = strchr(at, '%'));) {
        struct conversion conversion;
        const uint8_t *bytes = NULL;
        at = read_conversion(at, &conversion);
        if (conversion.letter == 's')
            return at;
        if (conversion.letter != '%')
            take_argument(record, false, &bytes);
    }
    return NULL;
}

/* LLVM 19 counts a string's NUL in its size, but does not store a dword that would hold only that.
 * The later arguments then come a dword early, and one at the record's end stays unwritten. This
 * looks for `missing` short strings such that each string ends where its size says. */
static bool place_strings(const char *format, struct record record, size_t missing, bool *is_short,
                          uint32_t *guesses)
{
    format = skip_to_string(format, &record);
    if (!format || ++*guesses > MAX_GUESSES)
        return !format && !missing;
    record.short_strings = is_short;
    for (int guess = missing > 0; guess >= 0; guess--) {
        struct record rest = record;
        const uint8_t *bytes = NULL;
        *is_short = guess;
        const size_t size = take_argument(&rest, true, &bytes);
        const size_t length = size ? strnlen((const char *)bytes, size) : 0;
        if (size && (length == size) == *is_short && length + DWORD >= size &&
            place_strings(format, rest, missing - guess, is_short + 1, guesses))
            return true;
    }
    return false;
}

static size_t unwritten_dwords(const struct record *record)
{
    const uint8_t *written_end = record->end;

    while (written_end > record->next && written_end[-1] == UNWRITTEN_BYTE)
        written_end--;
    return (size_t)(record->end - written_end) / DWORD;
}

static void append_record(const char *format, struct record record, struct text *text)
{
    const size_t missing = unwritten_dwords(&record);
    bool is_short[MAX_GUESSES];
    uint32_t guesses = 0;

    if (missing && place_strings(format, record, missing, is_short, &guesses))
        record.short_strings = is_short;
    for (const char *at = format; *at;) {
        if (at[0] == '%' && at[1] != '%') {
            struct conversion conversion;
            at = read_conversion(at, &conversion);
            append_argument(&conversion, &record, text);
        } else {
            at = append_character(at, text);
        }
    }
}

static const char *find_description(const struct program *program, uint32_t number)
{
    array_foreach (entry, &program->printf_formats) {
        const char *description = *entry;
        if (read_field(&description) == number)
            return description;
    }
    return NULL;
}

/* A call that finds no room leaves no trace, and returns -1. */
static bool may_have_overflowed(const struct program *program, const struct printf_buffer *buffer)
{
    const uint8_t *start = buffer->records, *limit = start + sizeof buffer->records;
    size_t largest = 0;

    array_foreach (entry, &program->printf_formats) {
        const char *description = *entry;
        read_field(&description);
        const size_t size = (size_t)(open_record(&description, start, limit).end - start);
        largest = MAX(largest, DWORD + size);
    }
    return buffer->used + largest > sizeof buffer->records;
}

void printf_buffer_reset(struct printf_buffer *buffer)
{
    buffer->used = 0;
    buffer->size = sizeof *buffer;
    memset(buffer->records, UNWRITTEN_BYTE, sizeof buffer->records);
}

void printf_format_records(const struct program *program, const struct printf_buffer *buffer,
                           struct text *text)
{
    const uint8_t *next = buffer->records, *end = next + MIN(buffer->used, sizeof buffer->records);
    uint32_t number = 0;

    while ((size_t)(end - next) >= sizeof number) {
        memcpy(&number, next, sizeof number);
        const char *description = find_description(program, number);
        if (!description)
            return;
        struct record record = open_record(&description, next + sizeof number, end);
        append_record(description, record, text);
        next = record.end;
    }
    if (may_have_overflowed(program, buffer))
        text_append(text, "\ngcnsim: the printf buffer is full at 1 MiB; as on a card, any later "
                          "calls of this launch failed\n");
}
