/* Which registers set up each shader stage, for the driver that writes them and the launch that
 * reads them. */
#ifndef SIM_CORE_STAGE_REGISTERS_H
#define SIM_CORE_STAGE_REGISTERS_H

#include "isa/pm4/registers.h"
#include "sim/gpu.h"

struct stage_registers {
    enum register_id program, program_high, rsrc1, rsrc2, user_data, scratch_ring;
    enum register_id border_colors, border_colors_high;
    uint32_t lds_size;      /* the field of RSRC2, in target.lds_granule; 0 if it has none */
    uint32_t fp16_overflow; /* the bit of RSRC1 */
};

const struct stage_registers *stage_registers(const struct target *target,
                                              enum hardware_stage stage);

/* The field of SH_MEM_CONFIG, which only gfx7 and gfx8 have. */
static inline uint32_t default_mtype_field(enum gfx_level gfx)
{
    return gfx == GFX7 ? SH_MEM_CONFIG_DEFAULT_MTYPE_GFX7 : SH_MEM_CONFIG_DEFAULT_MTYPE_GFX8;
}

enum { PRIVATE_BASE_ALIGNMENT = 1 << 16 };

struct shader_state stage_decode(const struct target *target, const struct register_file *registers,
                                 enum hardware_stage stage);

#endif
