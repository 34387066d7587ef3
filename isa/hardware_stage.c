#include "isa/hardware_stage.h"

#include <string.h>

static const char *const names[HW_STAGE_COUNT] = {
    [HW_CS] = "compute", [HW_VS] = "vertex", [HW_PS] = "fragment", [HW_LS] = "local",
    [HW_HS] = "hull",    [HW_ES] = "export", [HW_GS] = "geometry"};

const char *hardware_stage_name(enum hardware_stage stage)
{
    return names[stage];
}

bool hardware_stage_parse(const char *name, enum hardware_stage *stage, struct error *error)
{
    for (*stage = 0; *stage < HW_STAGE_COUNT; ++*stage) {
        if (strcmp(name, names[*stage]) == 0)
            return true;
    }
    return fail(error, STATUS_BAD_INPUT,
                "the stage is not vertex, fragment, compute, local, hull, export or geometry: '%s'",
                name);
}

enum hardware_stage hardware_stage_for(enum stage stage)
{
    return stage == STAGE_VERTEX ? HW_VS : stage == STAGE_FRAGMENT ? HW_PS : HW_CS;
}
