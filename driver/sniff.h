/* Tells text from machine code, and the language of text whose name does not give it. */
#ifndef DRIVER_SNIFF_H
#define DRIVER_SNIFF_H

#include "util/file.h"

/* In any common encoding. Machine code has control bytes within a few instructions. */
bool sniff_is_text(const char *path, struct bytes contents);

/* The usual extension of the text's language, such as ".frag", or NULL. */
const char *sniff_extension(const char *path, const char *text);

#endif
