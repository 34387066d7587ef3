/* Splits an AmberScript into words and numbers. */
#include "driver/scene/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/bits.h"
#include "util/text.h"

enum { LONGEST_QUOTED_WORD = 60 };

#define BLANKS " \t\f\v,"

static bool stop(struct reader *reader, enum status status, const char *format, va_list args)
{
    if (!reader->failed) {
        struct text cause = {.arena = reader->arena};
        text_vprintf(&cause, format, args);
        fail_at(reader->error, status, reader->path, reader->line, "%s", text_string(&cause));
    }
    reader->failed = true;
    reader->next = "";
    return false;
}

bool reader_fail(struct reader *reader, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    stop(reader, STATUS_BAD_INPUT, format, args);
    va_end(args);
    return false;
}

bool reader_refuse(struct reader *reader, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    stop(reader, STATUS_UNSUPPORTED, format, args);
    va_end(args);
    return false;
}

/* Skips blanks, a comment, and line ends that a backslash hides. */
static void skip_blanks(struct reader *reader)
{
    for (;;) {
        reader->next += strspn(reader->next, BLANKS);
        if (*reader->next == '#')
            reader->next = strchrnul(reader->next, '\n');
        if (*reader->next != '\\')
            return;
        const char *end = reader->next + 1 + strspn(reader->next + 1, BLANKS);
        if (*end != '\n')
            return;
        reader->next = end + 1;
        reader->line++;
    }
}

/* The length of the word that comes next, which is 0 at the end of a line. */
static size_t peek(struct reader *reader)
{
    skip_blanks(reader);
    if (*reader->next == '%')
        return 1;
    size_t length = strcspn(reader->next, BLANKS "\n#%");
    bool hides_line_end = length > 1 && strncmp(reader->next + length - 1, "\\\n", 2) == 0;
    return length - hides_line_end;
}

bool reader_expected(struct reader *reader, const char *wanted)
{
    int length = (int)MIN(peek(reader), LONGEST_QUOTED_WORD);
    if (!length)
        return reader_fail(reader, "expected %s before the end of the line", wanted);
    return reader_fail(reader, "expected %s, not '%.*s'", wanted, length, reader->next);
}

bool reader_at_line_end(struct reader *reader)
{
    return peek(reader) == 0;
}

bool reader_at(struct reader *reader, const char *word)
{
    size_t length = peek(reader);
    return length == strlen(word) && strncmp(reader->next, word, length) == 0;
}

bool reader_at_number(struct reader *reader)
{
    size_t length = peek(reader);
    char *end = NULL;
    strtod(reader->next, &end);
    return length && end == reader->next + length;
}

bool reader_next_line(struct reader *reader)
{
    while (reader_at_line_end(reader) && *reader->next) {
        reader->next++;
        reader->line++;
    }
    return *reader->next;
}

static bool fail_unended(struct reader *reader, const char *block, uint32_t line)
{
    reader->line = line;
    return reader_fail(reader, "this %s has no END", block);
}

bool reader_in_block(struct reader *reader, const char *block, uint32_t line)
{
    if (!reader_next_line(reader))
        return fail_unended(reader, block, line);
    return !read_optional(reader, "END");
}

bool read_optional(struct reader *reader, const char *word)
{
    bool found = reader_at(reader, word);
    if (found)
        reader->next += strlen(word);
    return found;
}

bool read_optional_keyword(struct reader *reader, const struct keyword *keywords, uint32_t *value)
{
    for (const struct keyword *keyword = keywords; keyword->word; keyword++) {
        if (read_optional(reader, keyword->word)) {
            *value = keyword->value;
            return true;
        }
    }
    return false;
}

void read_word(struct reader *reader, const char *word)
{
    if (!read_optional(reader, word))
        reader_expected(reader, word);
}

void read_line_end(struct reader *reader)
{
    if (!reader_at_line_end(reader))
        reader_expected(reader, "the end of the line");
}

static const char *read_quoted(struct reader *reader)
{
    struct text text = {.arena = reader->arena};
    const char *at = reader->next + 1;
    for (; *at != '"'; at++) {
        at += *at == '\\';
        if (!*at || *at == '\n') {
            reader_fail(reader, "a quotation mark is missing");
            return "";
        }
        text_append_bytes(&text, at, 1);
    }
    reader->next = at + 1;
    return text_string(&text);
}

const char *read_name(struct reader *reader, const char *what)
{
    size_t length = peek(reader);
    if (!length) {
        reader_expected(reader, what);
        return "";
    }
    if (*reader->next == '"')
        return read_quoted(reader);
    reader->next += length;
    return arena_strndup(reader->arena, reader->next - length, length);
}

uint32_t read_keyword(struct reader *reader, const struct keyword *keywords)
{
    uint32_t value = keywords->value;
    if (reader->failed || read_optional_keyword(reader, keywords, &value))
        return value;

    struct text choices = {.arena = reader->arena};
    for (const struct keyword *keyword = keywords; keyword->word; keyword++) {
        const char *joint = keyword[1].word ? ", " : " or ";
        text_printf(&choices, "%s%s", keyword == keywords ? "" : joint, keyword->word);
    }
    reader_expected(reader, text_string(&choices));
    return value;
}

bool read_switch(struct reader *reader)
{
    static const struct keyword states[] = {{"on", true}, {"off", false}, {0}};
    return read_keyword(reader, states);
}

/* Returns the length of the integer that comes next, or 0. A negative one wraps. */
static size_t peek_integer(struct reader *reader, uint64_t *value)
{
    size_t length = peek(reader);
    const char *digits = reader->next + (*reader->next == '-' || *reader->next == '+');
    char *end = NULL;
    errno = 0;
    *value = strtoull(reader->next, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    return !errno && end == reader->next + length ? length : 0;
}

uint32_t read_u32(struct reader *reader, uint32_t low, uint32_t high)
{
    uint64_t value = 0;
    size_t length = peek_integer(reader, &value);
    if (!length || value < low || value > high) {
        reader_expected(reader, arena_printf(reader->arena, "an integer from %u to %u", low, high));
        return low;
    }
    reader->next += length;
    return (uint32_t)value;
}

double read_real(struct reader *reader)
{
    if (!reader_at_number(reader))
        return reader_expected(reader, "a number");
    double value = strtod(reader->next, NULL);
    reader->next += peek(reader);
    return value;
}

uint64_t read_scalar(struct reader *reader, const struct scalar *scalar)
{
    if (scalar_is_float(scalar))
        return scalar_float_bits(scalar, read_real(reader));

    uint64_t value = 0;
    size_t length = peek_integer(reader, &value);
    if (length) {
        reader->next += length;
        return value & low_mask(scalar->bits);
    }
    /* Scripts fill integer formats with such numbers as 0.0. */
    double real = reader_at_number(reader) ? strtod(reader->next, NULL) : 0.5;
    if (!(real >= INT32_MIN && real <= UINT32_MAX) || real != (double)(int64_t)real)
        return reader_expected(reader, "an integer");
    return (uint64_t)(int64_t)read_real(reader) & low_mask(scalar->bits);
}

const char *read_verbatim(struct reader *reader, const char *block)
{
    read_line_end(reader);
    uint32_t first_line = reader->line;
    const char *start = reader->next + (*reader->next == '\n');
    while (*reader->next) {
        const char *line = reader->next + 1, *word = line + strspn(line, " \t");
        reader->line++;
        if (strncmp(word, "END", 3) == 0 && strchr(BLANKS "\n#", word[3])) {
            reader->next = word + 3;
            return arena_strndup(reader->arena, start, line - start);
        }
        reader->next = strchrnul(line, '\n');
    }
    fail_unended(reader, block, first_line);
    return "";
}
