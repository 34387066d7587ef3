/* Single passes on IR or machine IR that is read back from text. */
#ifndef COMPILER_REPLAY_H
#define COMPILER_REPLAY_H

#include "compiler/compilation.h"

/* Parses and validates what compilation_print wrote. The options must last as long as the arena. */
struct compilation *replay_load(struct arena *arena, const char *path, const char *text,
                                const struct compile_options *options, struct error *error);

/* Runs a pass and validates its result. Refuses one that the code is not ready for, or is past. */
bool replay_pass(struct compilation *compilation, const char *name, struct error *error);

#endif
