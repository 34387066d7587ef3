/* Tells text from machine code, and the language of text whose name does not give it. */
#ifndef DRIVER_SNIFF_H
#define DRIVER_SNIFF_H

#include "compiler/compiler.h"

/* In any common encoding. Machine code has control bytes within a few instructions. */
bool sniff_is_text(const char *path, struct bytes contents);

/* The usual extension of the text's language or stage, such as ".frag", or NULL. HLSL has those of
 * GLSL. `macros` may be NULL. */
const char *sniff_extension(const char *path, const char *text, const struct option_values *macros);
bool sniff_is_hlsl(const char *path, const char *text);

/* Whether it is named like an entry point of HLSL, such as PSMain. */
bool sniff_stage_of_function(const char *name, enum stage *stage);

#endif
