#include "sim/core/stage_registers.h"

/* A merged stage has its code and user data in the registers of its first half. */
#define GRAPHICS_STAGE(first, last, lds_size, fp16_overflow) \
    {REG_SPI_SHADER_PGM_LO_##first,                          \
     REG_SPI_SHADER_PGM_HI_##first,                          \
     REG_SPI_SHADER_PGM_RSRC1_##last,                        \
     REG_SPI_SHADER_PGM_RSRC2_##last,                        \
     REG_SPI_SHADER_USER_DATA_##first,                       \
     REG_SPI_TMPRING_SIZE,                                   \
     REG_TA_BC_BASE_ADDR,                                    \
     REG_TA_BC_BASE_ADDR_HI,                                 \
     lds_size,                                               \
     (uint32_t)(fp16_overflow)}

static const struct stage_registers stages[] = {
    [HW_CS] = {REG_COMPUTE_PGM_LO, REG_COMPUTE_PGM_HI, REG_COMPUTE_PGM_RSRC1, REG_COMPUTE_PGM_RSRC2,
               REG_COMPUTE_USER_DATA, REG_COMPUTE_TMPRING_SIZE, REG_TA_CS_BC_BASE_ADDR,
               REG_TA_CS_BC_BASE_ADDR_HI, COMPUTE_PGM_RSRC2_LDS_SIZE, COMPUTE_PGM_RSRC1_FP16_OVFL},
    [HW_VS] = GRAPHICS_STAGE(VS, VS, 0, SPI_SHADER_PGM_RSRC1_VS_FP16_OVFL),
    [HW_PS] = GRAPHICS_STAGE(PS, PS, SPI_SHADER_PGM_RSRC2_PS_EXTRA_LDS_SIZE,
                             SPI_SHADER_PGM_RSRC1_PS_FP16_OVFL),
    [HW_LS] = GRAPHICS_STAGE(LS, LS, SPI_SHADER_PGM_RSRC2_LS_LDS_SIZE, 0),
    [HW_HS] = GRAPHICS_STAGE(HS, HS, 0, 0),
    [HW_ES] = GRAPHICS_STAGE(ES, ES, 0, 0),
    [HW_GS] = GRAPHICS_STAGE(GS, GS, 0, 0),
};

static const struct stage_registers merged_hull =
    GRAPHICS_STAGE(LS, HS, SPI_SHADER_PGM_RSRC2_HS_LDS_SIZE, SPI_SHADER_PGM_RSRC1_HS_FP16_OVFL);
static const struct stage_registers merged_geometry =
    GRAPHICS_STAGE(ES, GS, SPI_SHADER_PGM_RSRC2_GS_LDS_SIZE, SPI_SHADER_PGM_RSRC1_GS_FP16_OVFL);

const struct stage_registers *stage_registers(const struct target *target,
                                              enum hardware_stage stage)
{
    if (target_has(target, FEATURE_MERGED_STAGES) && (stage == HW_HS || stage == HW_GS))
        return stage == HW_HS ? &merged_hull : &merged_geometry;
    return &stages[stage];
}

struct shader_state stage_decode(const struct target *target, const struct register_file *registers,
                                 enum hardware_stage stage)
{
    const struct stage_registers *ids = stage_registers(target, stage);
    const uint32_t *values = registers->values;
    const uint32_t rsrc1 = values[ids->rsrc1], rsrc2 = values[ids->rsrc2];
    const uint32_t ring = rsrc2 & RSRC2_SCRATCH ? values[ids->scratch_ring] : 0;
    struct shader_state shader = {
        .entry = register_base(registers, ids->program, ids->program_high),
        .stage = stage,
        .rsrc1 = (rsrc1 & ~RSRC1_FP16_OVFL) | (rsrc1 & ids->fp16_overflow ? RSRC1_FP16_OVFL : 0),
        .rsrc2 = rsrc2,
        .lds_bytes = ids->lds_size ? field_get(rsrc2, ids->lds_size) * target->lds_granule : 0,
        .scratch.wave_bytes = field_get(ring, SPI_TMPRING_SIZE_WAVESIZE) * SCRATCH_WAVE_GRANULE,
        .scratch.waves = field_get(ring, SPI_TMPRING_SIZE_WAVES),
        .scratch.flat_base =
            (uint64_t)values[REG_SH_HIDDEN_PRIVATE_BASE_VMID] * PRIVATE_BASE_ALIGNMENT,
        .border_colors = register_base(registers, ids->border_colors, ids->border_colors_high),
        .default_mtype = field_get(values[REG_SH_MEM_CONFIG], default_mtype_field(target->gfx)),
    };

    memcpy(shader.user_sgprs, &values[ids->user_data],
           register_info(ids->user_data)->count * sizeof *values);
    return shader;
}
