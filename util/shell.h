/* Commands that are printed for the user to paste into a shell. */
#ifndef UTIL_SHELL_H
#define UTIL_SHELL_H

#include "util/text.h"

/* Appends a space and the word, quoted if a shell would not take it as it is. */
void shell_append_word(struct text *text, const char *word);

#endif
