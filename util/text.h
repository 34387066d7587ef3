/* A growing string in an arena: struct text text = {.arena = arena}. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdarg.h>

#include "util/arena.h"

struct text {
    struct arena *arena;
    char *chars;
    size_t length, capacity;
};

void text_append(struct text *text, const char *string);
void text_append_bytes(struct text *text, const char *bytes, size_t length);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list args);

/* Makes room for `length` more characters. */
void text_reserve(struct text *text, size_t length);

/* Empties the text and keeps its room. */
void text_clear(struct text *text);

/* Never NULL. Valid until the text next changes. */
const char *text_string(const struct text *text);

#endif
