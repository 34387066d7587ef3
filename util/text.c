#include "util/text.h"

#include <stdio.h>
#include <string.h>

#include "util/bits.h"

void text_reserve(struct text *text, size_t length)
{
    if (text->length + length < text->capacity)
        return;
    text->capacity = MAX(2 * text->length + length + 1, 120);
    text->chars = memcpy(arena_alloc(text->arena, text->capacity), text_string(text), text->length);
}

/* Lengthens the text by `length` characters, and returns where they go. */
static char *extend(struct text *text, size_t length)
{
    text_reserve(text, length);
    text->length += length;
    text->chars[text->length] = '\0';
    return text->chars + text->length - length;
}

void text_append_bytes(struct text *text, const char *bytes, size_t length)
{
    memcpy(extend(text, length), bytes, length);
}

void text_append(struct text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    vsnprintf(extend(text, length), length + 1, format, again);
    va_end(again);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vprintf(text, format, args);
    va_end(args);
}

void text_clear(struct text *text)
{
    text->length = 0;
}

const char *text_string(const struct text *text)
{
    return text->length ? text->chars : "";
}
