/* Decodes the registers of the vertex grouper and of the shader stages. */
#include "sim/graphics/state.h"

#include "sim/core/stage_registers.h"
#include "sim/graphics/pipeline.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)

uint32_t draw_index_bytes(const struct register_file *registers)
{
    const enum index_type type = GET(VGT_INDEX_TYPE, INDEX_TYPE);
    return type == INDEX_8 ? 1 : type == INDEX_16 ? 2 : 4;
}

/* From gfx8 on, the restart index is cut to the size of the others (Mesa, radv_cmd_buffer.c). */
static uint32_t restart_index(enum gfx_level gfx, const struct register_file *registers)
{
    const bool whole = gfx < GFX8 || GET(VGT_MULTI_PRIM_IB_RESET_EN, MATCH_ALL_BITS);

    return registers->values[REG_VGT_MULTI_PRIM_IB_RESET_INDX] &
           low_mask(whole ? 32 : 8 * draw_index_bytes(registers));
}

/* Of a stream-out buffer. The three registers are in bytes, or all in dwords. */
static uint32_t filled_vertices(const uint32_t *values)
{
    const uint32_t filled = values[REG_VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE];
    const uint32_t stride = values[REG_VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE];

    return stride ? (filled - MIN(values[REG_VGT_STRMOUT_DRAW_OPAQUE_OFFSET], filled)) / stride : 0;
}

static bool decode_assembly(enum gfx_level gfx, const struct register_file *registers,
                            const struct draw_packet *packet, struct assembly_state *assembly,
                            struct error *error)
{
    const uint32_t *values = registers->values;
    const enum index_source source = GET(VGT_DRAW_INITIATOR, SOURCE_SELECT);
    const bool indexed = source == INDICES_FROM_MEMORY;

    *assembly = (struct assembly_state){
        .type = GET(VGT_PRIMITIVE_TYPE, PRIM_TYPE),
        .packet = *packet,
        .instances = MAX(values[REG_VGT_NUM_INSTANCES], 1),
        .step_rate = MAX(values[REG_VGT_INSTANCE_STEP_RATE_0], 1),
        .index_bytes = indexed ? draw_index_bytes(registers) : 0,
        .index_offset = values[REG_VGT_INDX_OFFSET],
        .min_index = values[REG_VGT_MIN_VTX_INDX],
        .max_index = values[REG_VGT_MAX_VTX_INDX],
        .restarts = indexed && GET(VGT_MULTI_PRIM_IB_RESET_EN, RESET_EN),
        .restart_index = restart_index(gfx, registers),
        .last_vertex_provokes = GET(PA_SU_SC_MODE_CNTL, PROVOKING_VTX_LAST),
        .gives_primitive_id = GET(VGT_PRIMITIVEID_EN, PRIMITIVEID_EN),
    };
    if (GET(VGT_DRAW_INITIATOR, USE_OPAQUE))
        assembly->packet.count = filled_vertices(values);
    if (!indexed && source != INDICES_AUTOMATIC)
        return fail(error, STATUS_UNSUPPORTED,
                    "VGT_DRAW_INITIATOR.SOURCE_SELECT = %u is not supported", source);
    if (indexed && gfx < GFX8 && assembly->index_bytes == 1)
        return fail(error, STATUS_FAULT, "VGT_INDEX_TYPE asks for 8-bit indices, which need gfx8");
    return primitive_vertices(assembly->type) || assembly->type == PRIMITIVE_PATCH ||
           fail(error, STATUS_UNSUPPORTED, "VGT_PRIMITIVE_TYPE = %u is not supported",
                assembly->type);
}

static struct attribute decode_attribute(const struct register_file *registers, uint32_t n)
{
    const uint32_t offset = REGISTER_FIELD_AT(registers, SPI_PS_INPUT_CNTL, n, OFFSET);
    const bool flat = REGISTER_FIELD_AT(registers, SPI_PS_INPUT_CNTL, n, FLAT_SHADE);
    struct attribute attribute = {
        .parameter = offset % MAX_PARAMETERS,
        .constant = REGISTER_FIELD_AT(registers, SPI_PS_INPUT_CNTL, n, DEFAULT_VAL),
        .is_sprite_coordinate = REGISTER_FIELD_AT(registers, SPI_PS_INPUT_CNTL, n, PT_SPRITE_TEX) &&
                                GET(SPI_INTERP_CONTROL_0, PNT_SPRITE_ENA),
    };

    if (offset & PARAMETER_IS_SPECIAL)
        attribute.source = flat ? ATTRIBUTE_EACH_VERTEX : ATTRIBUTE_CONSTANT;
    else if (flat && GET(SPI_INTERP_CONTROL_0, FLAT_SHADE_ENA))
        attribute.source = ATTRIBUTE_FLAT;
    else if (REGISTER_FIELD_AT(registers, SPI_PS_INPUT_CNTL, n, FP16_INTERP_MODE))
        attribute.source = ATTRIBUTE_SMOOTH_HALVES;
    return attribute;
}

static bool decode_interpolator(const struct register_file *registers,
                                struct interpolator_state *interpolator, struct error *error)
{
    *interpolator = (struct interpolator_state){
        .attribute_count = GET(SPI_PS_IN_CONTROL, NUM_INTERP),
        .sprite = {GET(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_X),
                   GET(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_Y),
                   GET(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_Z),
                   GET(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_W)},
        .sprite_starts_at_bottom = GET(SPI_INTERP_CONTROL_0, PNT_SPRITE_TOP_1),
        .input_enable = registers->values[REG_SPI_PS_INPUT_ENA],
        .input_address = registers->values[REG_SPI_PS_INPUT_ADDR],
        .face_is_integer = GET(SPI_BARYC_CNTL, FRONT_FACE_ALL_BITS),
        .position_is_corner = GET(SPI_BARYC_CNTL, POS_FLOAT_ULC),
    };
    if (interpolator->attribute_count > MAX_PARAMETERS)
        return fail(error, STATUS_FAULT, "SPI_PS_IN_CONTROL.NUM_INTERP = %u is more than %d",
                    interpolator->attribute_count, MAX_PARAMETERS);
    for (uint32_t n = 0; n < interpolator->attribute_count; n++)
        interpolator->attributes[n] = decode_attribute(registers, n);
    if (GET(SPI_PS_IN_CONTROL, PARAM_GEN))
        interpolator->attributes[interpolator->attribute_count++] = (struct attribute){
            ATTRIBUTE_CONSTANT, .is_sprite_coordinate = true, .is_generated = true};
    return true;
}

bool draw_state_decode(const struct gpu *gpu, const struct register_file *registers,
                       const struct draw_packet *packet, struct draw_state *state,
                       struct error *error)
{
    const struct target *target = &gpu->options.target;

    if (!registers_check_modelled(registers, target->gfx, false, error) ||
        !decode_assembly(target->gfx, registers, packet, &state->assembly, error) ||
        !decode_stages(target, registers, state, error) ||
        !decode_output_state(target->gfx, registers, state, error))
        return false;
    if (GET(PA_SC_EDGERULE, ER_TRI) != (EDGE_TOP | EDGE_LEFT))
        return fail(error, STATUS_UNSUPPORTED, "PA_SC_EDGERULE.ER_TRI = %u is not supported",
                    GET(PA_SC_EDGERULE, ER_TRI));
    decode_raster_state(target->gfx, registers, state);
    if (!decode_sample_state(registers, state, error))
        return false;
    state->vertex_shader = stage_decode(target, registers, HW_VS);
    state->pixel_shader = stage_decode(target, registers, HW_PS);
    return !state->shades_pixels || decode_interpolator(registers, &state->interpolator, error);
}
