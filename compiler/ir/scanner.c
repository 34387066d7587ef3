/* The tokens of the IR's text. */
#include "compiler/ir/scanner.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ir_scan_fail(struct ir_scanner *s, const char *format, ...)
{
    char cause[256];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    fail_at(s->error, STATUS_BAD_INPUT, s->path, s->line, "%s", cause);
    longjmp(s->on_error, 1);
}

char ir_scan_peek(struct ir_scanner *s)
{
    s->next += strspn(s->next, " \t");
    if (*s->next == ';')
        s->next += strcspn(s->next, "\n");
    return *s->next;
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool ir_scan_take(struct ir_scanner *s, const char *token)
{
    size_t length = strlen(token);
    ir_scan_peek(s);
    if (strncmp(s->next, token, length) != 0 ||
        (is_word_char(*token) && is_word_char(s->next[length])))
        return false;
    s->next += length;
    return true;
}

void ir_scan_expect(struct ir_scanner *s, const char *token)
{
    if (!ir_scan_take(s, token))
        ir_scan_fail(s, "expected '%s'", token);
}

void ir_scan_end_line(struct ir_scanner *s)
{
    if (ir_scan_peek(s) && *s->next != '\n')
        ir_scan_fail(s, "expected the end of the line before '%.*s'", (int)strcspn(s->next, " \n"),
                     s->next);
    while (ir_scan_take(s, "\n"))
        s->line++;
}

size_t ir_scan_word(struct ir_scanner *s, const char **word)
{
    ir_scan_peek(s);
    *word = s->next;
    while (is_word_char(*s->next))
        s->next++;
    return (size_t)(s->next - *word);
}

uint32_t ir_scan_choice(struct ir_scanner *s, const char *const *words)
{
    for (uint32_t i = 0; words[i]; i++) {
        if (ir_scan_take(s, words[i]))
            return i;
    }
    ir_scan_fail(s, "expected a word such as '%s'", words[0]);
}

uint64_t ir_scan_number(struct ir_scanner *s, uint64_t limit)
{
    if (!isdigit((unsigned char)ir_scan_peek(s)))
        ir_scan_fail(s, "expected a number");
    char *end;
    errno = 0;
    uint64_t number = strtoull(s->next, &end, strncmp(s->next, "0x", 2) ? 10 : 16);
    if (errno || number > limit)
        ir_scan_fail(s, "the number is over %" PRIu64, limit);
    s->next = end;
    return number;
}
