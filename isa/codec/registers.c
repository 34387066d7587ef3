#include "isa/codec/registers.h"

#include "isa/fields.h"
#include "util/array.h"

enum { SGPR_XNACK_MASK = 104, SGPR_TBA = 108, SGPR_TMA = 110 };
enum { SGPR_TTMP_GFX6 = 112, SGPR_TTMP_GFX9 = 108 };

static const struct scalar_file scalar_files[] = {
    {"s", 0, SGPR_FLAT_SCRATCH_GFX7, true, GFX6, GFX7},
    {"s", 0, SGPR_FLAT_SCRATCH_GFX8, true, GFX8, GFX9},
    {"vcc", SGPR_VCC, 2, false, GFX6, GFX9},
    {"exec", SGPR_EXEC, 2, false, GFX6, GFX9},
    {"m0", SGPR_M0, 1, false, GFX6, GFX9},
    {"flat_scratch", SGPR_FLAT_SCRATCH_GFX7, 2, false, GFX7, GFX7},
    {"flat_scratch", SGPR_FLAT_SCRATCH_GFX8, 2, false, GFX8, GFX9},
    {"xnack_mask", SGPR_XNACK_MASK, 2, false, GFX9, GFX9},
    {"tba", SGPR_TBA, 2, false, GFX6, GFX8},
    {"tma", SGPR_TMA, 2, false, GFX6, GFX8},
    {"ttmp", SGPR_TTMP_GFX6, 12, true, GFX6, GFX8},
    {"ttmp", SGPR_TTMP_GFX9, 16, true, GFX9, GFX9},
};

const struct scalar_file *scalar_file_at(uint32_t code, enum gfx_level gfx)
{
    for (size_t i = 0; i < COUNT_OF(scalar_files); i++) {
        const struct scalar_file *file = &scalar_files[i];
        if (code - file->first < file->count && gfx >= file->since && gfx <= file->until)
            return file;
    }
    return NULL;
}

const struct scalar_file *scalar_file_named(const char *name, size_t length, enum gfx_level gfx)
{
    for (size_t i = 0; i < COUNT_OF(scalar_files); i++) {
        const struct scalar_file *file = &scalar_files[i];
        if (!strncmp(file->name, name, length) && !file->name[length] && gfx >= file->since &&
            gfx <= file->until)
            return file;
    }
    return NULL;
}

bool inline_exists(uint32_t code, enum gfx_level gfx)
{
    if (inline_is_number(code))
        return code != INLINE_INVERSE_2PI || gfx >= GFX8;
    if (code >= INLINE_SHARED_BASE && code <= INLINE_POPS_WAVE_ID)
        return gfx == GFX9;
    return code >= INLINE_VCCZ && code <= INLINE_LDS_DIRECT;
}
