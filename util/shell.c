/* Quoting for a POSIX shell. */
#include "util/shell.h"

#include <string.h>

void shell_append_word(struct text *text, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,=:+@%";
    const char *quote = !*word || word[strspn(word, plain)] ? "'" : "";

    text_printf(text, " %s", quote);
    for (const char *c = word; *c; c++)
        text_printf(text, *c == '\'' ? "'\\%c'" : "%c", *c);
    text_append(text, quote);
}
