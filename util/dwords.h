/* Binary data as lines of dwords. */
#ifndef UTIL_DWORDS_H
#define UTIL_DWORDS_H

#include "util/file.h"
#include "util/text.h"

/* Whole dwords in hexadecimal, eight to a line. Each line starts with `head`. */
void text_print_dwords(struct text *text, const char *head, const char *separator,
                       struct bytes data);

#endif
