/* Commands as a shell takes them: those that we print, and those that options give. */
#ifndef UTIL_SHELL_H
#define UTIL_SHELL_H

#include "util/text.h"

/* Appends a space and the word, quoted if a shell would not take it as it is. */
void shell_append_word(struct text *text, const char *word);

/* Takes the next word of a command, with a shell's quotes and backslashes but no expansion. Returns
 * NULL at the end, or with `*rest` at the word if its quote is not closed. */
const char *shell_next_word(struct arena *arena, const char **rest);

#endif
