/* Which of the shaders in a SPIR-V module is run on its own. */
#ifndef DRIVER_ENTRY_POINT_H
#define DRIVER_ENTRY_POINT_H

#include "compiler/compiler.h"

/* Sets the source's stage and entry point: that of this name or, if `name` is NULL, "main" or the
 * only one. A vertex shader, which cannot run alone, is taken only for want of another. */
bool entry_point_choose(struct arena *arena, struct shader_source *source, const char *name,
                        struct error *error);

#endif
