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

const char *shell_next_word(struct arena *arena, const char **rest)
{
    static const char spaces[] = " \t\n";
    struct text word = {.arena = arena};
    const char *at = *rest += strspn(*rest, spaces);
    char quote = 0;

    for (; *at && (quote || !strchr(spaces, *at)); at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"') {
            quote = (char)(quote ? 0 : *at);
            continue;
        }
        at += *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
        text_append_bytes(&word, at, 1);
    }
    if (quote || at == *rest)
        return NULL;
    *rest = at;
    return text_string(&word);
}
