/* The chip's shader stages. Which of them runs an API's shader depends on what follows it:
 *
 *   vertex                      VS; ES before a geometry shader; LS before tessellation
 *   tessellation control        HS
 *   tessellation evaluation     VS; ES before a geometry shader
 *   geometry                    GS, with a copy shader as the VS
 *
 * gfx9 has no LS or ES waves: their code runs at the start of the HS or GS. */
#ifndef ISA_HARDWARE_STAGE_H
#define ISA_HARDWARE_STAGE_H

#include "isa/program.h"

enum hardware_stage { HW_CS, HW_VS, HW_PS, HW_LS, HW_HS, HW_ES, HW_GS, HW_STAGE_COUNT };

/* "compute", "vertex", "fragment", "local", "hull", "export" or "geometry". */
const char *hardware_stage_name(enum hardware_stage stage);
bool hardware_stage_parse(const char *name, enum hardware_stage *stage, struct error *error);

/* In a pipeline with neither tessellation nor a geometry shader. */
enum hardware_stage hardware_stage_for(enum stage stage);

static inline bool hardware_stage_exports(enum hardware_stage stage)
{
    return stage == HW_VS || stage == HW_PS;
}

#endif
