/* Which of the shaders in a SPIR-V module is run on its own. */
#ifndef DRIVER_ENTRY_POINT_H
#define DRIVER_ENTRY_POINT_H

#include "compiler/compiler.h"

/* Sets the source's stage and entry point: that of this name or, if `name` is NULL, "main" or the
 * only one. A vertex shader, which cannot run alone, is taken only for want of another. */
bool entry_point_choose(struct arena *arena, struct shader_source *source, const char *name,
                        struct error *error);

/* Names the entry point without compiling. In HLSL its name may tell the stage, and without a name
 * it is main, or else the first function that is named for the stage. */
void entry_point_name(struct arena *arena, struct shader_source *source, const char *name);

#endif
