/* The names of the shader stages. */
#ifndef ISA_STAGE_H
#define ISA_STAGE_H

#include "isa/program.h"

static inline const char *stage_name(enum stage stage)
{
    static const char *const names[] = {
        [STAGE_COMPUTE] = "compute", [STAGE_VERTEX] = "vertex", [STAGE_FRAGMENT] = "fragment"};
    return names[stage];
}

#endif
