#include "sim/core/stage_registers.h"

static const struct stage_registers stages[] = {
    [STAGE_COMPUTE] = {REG_COMPUTE_PGM_LO, REG_COMPUTE_PGM_HI, REG_COMPUTE_PGM_RSRC1,
                       REG_COMPUTE_PGM_RSRC2, REG_COMPUTE_USER_DATA, REG_COMPUTE_TMPRING_SIZE,
                       REG_TA_CS_BC_BASE_ADDR, REG_TA_CS_BC_BASE_ADDR_HI,
                       COMPUTE_PGM_RSRC2_LDS_SIZE, COMPUTE_PGM_RSRC1_FP16_OVFL},
    [STAGE_VERTEX] = {REG_SPI_SHADER_PGM_LO_VS, REG_SPI_SHADER_PGM_HI_VS,
                      REG_SPI_SHADER_PGM_RSRC1_VS, REG_SPI_SHADER_PGM_RSRC2_VS,
                      REG_SPI_SHADER_USER_DATA_VS, REG_SPI_TMPRING_SIZE, REG_TA_BC_BASE_ADDR,
                      REG_TA_BC_BASE_ADDR_HI, 0, (uint32_t)SPI_SHADER_PGM_RSRC1_VS_FP16_OVFL},
    [STAGE_FRAGMENT] = {REG_SPI_SHADER_PGM_LO_PS, REG_SPI_SHADER_PGM_HI_PS,
                        REG_SPI_SHADER_PGM_RSRC1_PS, REG_SPI_SHADER_PGM_RSRC2_PS,
                        REG_SPI_SHADER_USER_DATA_PS, REG_SPI_TMPRING_SIZE, REG_TA_BC_BASE_ADDR,
                        REG_TA_BC_BASE_ADDR_HI, SPI_SHADER_PGM_RSRC2_PS_EXTRA_LDS_SIZE,
                        SPI_SHADER_PGM_RSRC1_PS_FP16_OVFL},
};

const struct stage_registers *stage_registers(enum stage stage)
{
    return &stages[stage];
}

struct shader_state stage_decode(const struct target *target, const struct register_file *registers,
                                 enum stage stage)
{
    const struct stage_registers *ids = &stages[stage];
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
