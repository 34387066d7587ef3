/* Decodes the registers of tessellation, the geometry shader and stream-out. */
#include "sim/core/stage_registers.h"
#include "sim/graphics/front.h"

#define GET(name, field) REGISTER_FIELD(registers, name, field)

enum {
    LARGEST_OFFCHIP_BYTES = 32 * 1024,
    GEOMETRY_RING_GRANULE = 256,
    MAX_GEOMETRY_VERTICES = 1024,
};

static bool refuse(struct error *error, const char *name, uint32_t value)
{
    return fail(error, STATUS_UNSUPPORTED, "%s = 0x%x is not supported", name, value);
}

static bool too_small(struct error *error, const char *name)
{
    return fail(error, STATUS_FAULT, "the GPU hung: %s has no room for the draw's first waves",
                name);
}

static bool decode_tessellator(const struct register_file *registers, struct tessellator_mode *mode,
                               struct error *error)
{
    *mode = (struct tessellator_mode){GET(VGT_TF_PARAM, TYPE), GET(VGT_TF_PARAM, PARTITIONING),
                                      GET(VGT_TF_PARAM, TOPOLOGY),
                                      register_float(registers, REG_VGT_HOS_MIN_TESS_LEVEL),
                                      register_float(registers, REG_VGT_HOS_MAX_TESS_LEVEL)};
    const bool output_suits = mode->output == TESS_POINTS ||
                              (mode->output == TESS_LINES) == (mode->domain == DOMAIN_ISOLINES);

    return (mode->domain <= DOMAIN_QUAD && mode->spacing <= SPACING_EVEN &&
            mode->spacing != SPACING_POWER_OF_TWO && mode->output <= TESS_COUNTERCLOCKWISE &&
            output_suits) ||
           refuse(error, "VGT_TF_PARAM", registers->values[REG_VGT_TF_PARAM]);
}

static bool decode_tessellation_rings(enum gfx_level gfx, const struct register_file *registers,
                                      struct tessellation_state *state, struct error *error)
{
    const uint32_t factors = state->group_patches * tess_factor_count(state->mode.domain);

    state->factor_ring =
        register_base(registers, REG_VGT_TF_MEMORY_BASE, REG_VGT_TF_MEMORY_BASE_HI);
    state->factor_bytes = 4 * (!state->is_merged + factors);
    state->factor_parts = 4 * GET(VGT_TF_RING_SIZE, SIZE) / state->factor_bytes;
    state->offchip_bytes = LARGEST_OFFCHIP_BYTES >> GET(VGT_HS_OFFCHIP_PARAM, OFFCHIP_GRANULARITY);
    state->offchip_buffers = GET(VGT_HS_OFFCHIP_PARAM, OFFCHIP_BUFFERING) + (gfx >= GFX8);
    if (!state->factor_parts)
        return too_small(error, "VGT_TF_RING_SIZE");
    return state->offchip_buffers || too_small(error, "VGT_HS_OFFCHIP_PARAM");
}

static void decode_hull_shaders(const struct target *target, const struct register_file *registers,
                                struct tessellation_state *state)
{
    state->hull_shader = stage_decode(target, registers, HW_HS);
    if (state->is_merged) {
        state->local_vgprs = GET(SPI_SHADER_PGM_RSRC1_HS, LS_VGPR_COMP_CNT) + 1;
        state->user_data_address[0] = registers->values[REG_SPI_SHADER_USER_DATA_ADDR_LO_HS];
        state->user_data_address[1] = registers->values[REG_SPI_SHADER_USER_DATA_ADDR_HI_HS];
    } else {
        state->local_shader = stage_decode(target, registers, HW_LS);
        state->local_vgprs = GET(SPI_SHADER_PGM_RSRC1_LS, VGPR_COMP_CNT) + 1;
        state->hull_shader.lds_bytes = state->local_shader.lds_bytes;
    }
}

static bool decode_tessellation(const struct target *target, const struct register_file *registers,
                                struct tessellation_state *state, struct error *error)
{
    *state = (struct tessellation_state){
        .enabled = true,
        .is_merged = target_has(target, FEATURE_MERGED_STAGES),
        .splits_instances = GET(IA_MULTI_VGT_PARAM, SWITCH_ON_EOI),
        .group_patches = GET(VGT_LS_HS_CONFIG, NUM_PATCHES),
        .input_points = GET(VGT_LS_HS_CONFIG, HS_NUM_INPUT_CP),
        .output_points = GET(VGT_LS_HS_CONFIG, HS_NUM_OUTPUT_CP),
    };
    const uint32_t points = MAX(state->input_points, state->output_points);

    if (!state->group_patches || !state->input_points || !state->output_points ||
        points > MAX_PATCH_POINTS || state->group_patches * points > MAX_STAGE_LANES)
        return fail(error, STATUS_FAULT,
                    "VGT_LS_HS_CONFIG has %u patches of %u and %u control points; a patch has 1 to "
                    "%d, and a group 1 to %d",
                    state->group_patches, state->input_points, state->output_points,
                    MAX_PATCH_POINTS, MAX_STAGE_LANES);
    if (!state->is_merged && !GET(VGT_SHADER_STAGES_EN, DYNAMIC_HS))
        return refuse(error, "VGT_SHADER_STAGES_EN.DYNAMIC_HS", 0);
    decode_hull_shaders(target, registers, state);
    return decode_tessellator(registers, &state->mode, error) &&
           decode_tessellation_rings(target->gfx, registers, state, error);
}

static bool decode_streams(const struct register_file *registers, struct geometry_state *state,
                           struct error *error)
{
    static const enum primitive_type types[] = {PRIMITIVE_POINT_LIST, PRIMITIVE_LINE_STRIP,
                                                PRIMITIVE_TRIANGLE_STRIP};
    const uint32_t *values = registers->values;

    for (uint32_t n = 0; n < MAX_VERTEX_STREAMS; n++) {
        const uint32_t own[] = {
            GET(VGT_GS_OUT_PRIM_TYPE, OUTPRIM_TYPE), GET(VGT_GS_OUT_PRIM_TYPE, OUTPRIM_TYPE_1),
            GET(VGT_GS_OUT_PRIM_TYPE, OUTPRIM_TYPE_2), GET(VGT_GS_OUT_PRIM_TYPE, OUTPRIM_TYPE_3)};
        const uint32_t type = own[GET(VGT_GS_OUT_PRIM_TYPE, UNIQUE_TYPE_PER_STREAM) ? n : 0];
        if (type >= COUNT_OF(types))
            return refuse(error, "VGT_GS_OUT_PRIM_TYPE", values[REG_VGT_GS_OUT_PRIM_TYPE]);
        state->streams[n] = (struct geometry_stream){
            types[type], n ? REGISTER_FIELD_AT(registers, VGT_GSVS_RING_OFFSET, n - 1, OFFSET) : 0,
            REGISTER_FIELD_AT(registers, VGT_GS_VERT_ITEMSIZE, n, ITEMSIZE)};
    }
    return true;
}

/* A ring that carries nothing has room for any number of waves. */
static uint32_t ring_parts(uint32_t size, uint32_t part_bytes)
{
    const uint64_t bytes = MIN((uint64_t)size * GEOMETRY_RING_GRANULE, UINT32_MAX);
    return part_bytes ? (uint32_t)(bytes / part_bytes) : UINT32_MAX;
}

static bool decode_export_stage(const struct target *target, const struct register_file *registers,
                                struct geometry_state *state, struct error *error)
{
    state->export_shader = stage_decode(target, registers, HW_ES);
    state->export_vgprs = GET(SPI_SHADER_PGM_RSRC1_ES, VGPR_COMP_CNT) + 1;
    state->geometry_vgprs = GEOMETRY_VGPRS;
    state->subgroup_lanes = state->subgroup_vertices = WAVE_LANES;
    state->subgroup_primitives = UINT32_MAX;
    state->esgs_bytes = state->vertex_dwords * VGPR_BYTES;
    state->esgs_parts = ring_parts(registers->values[REG_VGT_ESGS_RING_SIZE], state->esgs_bytes);
    if (GET(VGT_GS_MODE, ONCHIP))
        return refuse(error, "VGT_GS_MODE.ONCHIP", GET(VGT_GS_MODE, ONCHIP));
    return state->esgs_parts || too_small(error, "VGT_ESGS_RING_SIZE");
}

static bool decode_subgroups(const struct register_file *registers, struct geometry_state *state,
                             struct error *error)
{
    state->export_vgprs = GET(SPI_SHADER_PGM_RSRC2_GS, ES_VGPR_COMP_CNT) + 1;
    state->geometry_vgprs = state->input_vertices == MAX_PRIMITIVE_VERTICES
                                ? MERGED_GEOMETRY_VGPRS
                                : GET(SPI_SHADER_PGM_RSRC1_GS, GS_VGPR_COMP_CNT) + 1;
    state->user_data_address[0] = registers->values[REG_SPI_SHADER_USER_DATA_ADDR_LO_GS];
    state->user_data_address[1] = registers->values[REG_SPI_SHADER_USER_DATA_ADDR_HI_GS];
    state->subgroup_vertices = GET(VGT_GS_ONCHIP_CNTL, ES_VERTS_PER_SUBGRP);
    state->subgroup_primitives = GET(VGT_GS_ONCHIP_CNTL, GS_PRIMS_PER_SUBGRP);
    state->esgs_parts = UINT32_MAX;

    const uint32_t invocations = state->subgroup_primitives * state->instances;
    const uint32_t vertices = MIN(state->subgroup_vertices + state->input_vertices - 1,
                                  state->subgroup_primitives * state->input_vertices);
    state->subgroup_lanes = MIN(align_up(MAX(vertices, invocations), WAVE_LANES), MAX_STAGE_LANES);
    return (state->subgroup_vertices && invocations && invocations <= MAX_STAGE_LANES) ||
           fail(error, STATUS_FAULT,
                "VGT_GS_ONCHIP_CNTL has subgroups of %u vertices and %u invocations; each needs "
                "1 to %d",
                state->subgroup_vertices, invocations, MAX_STAGE_LANES);
}

static bool decode_geometry(const struct target *target, const struct register_file *registers,
                            enum primitive_type input, struct geometry_state *state,
                            struct error *error)
{
    *state = (struct geometry_state){
        .enabled = true,
        .is_merged = target_has(target, FEATURE_MERGED_STAGES),
        .geometry_shader = stage_decode(target, registers, HW_GS),
        .input_vertices = geometry_input_vertices(input),
        .instances = GET(VGT_GS_INSTANCE_CNT, ENABLE) ? MAX(GET(VGT_GS_INSTANCE_CNT, CNT), 1) : 1,
        .max_vertices = GET(VGT_GS_MAX_VERT_OUT, MAX_VERT_OUT),
        .vertex_dwords = GET(VGT_ESGS_RING_ITEMSIZE, ITEMSIZE),
        .gsvs_bytes = GET(VGT_GSVS_RING_ITEMSIZE, ITEMSIZE) * VGPR_BYTES,
    };
    state->gsvs_parts = ring_parts(registers->values[REG_VGT_GSVS_RING_SIZE], state->gsvs_bytes);

    if (GET(VGT_GS_MODE, MODE) != GS_ON)
        return refuse(error, "with a geometry shader, VGT_GS_MODE.MODE", GET(VGT_GS_MODE, MODE));
    if (state->max_vertices > (uint32_t)MAX_GEOMETRY_VERTICES >> GET(VGT_GS_MODE, CUT_MODE))
        return fail(error, STATUS_FAULT,
                    "VGT_GS_MAX_VERT_OUT = %u is more than VGT_GS_MODE.CUT_MODE = %u allows",
                    state->max_vertices, GET(VGT_GS_MODE, CUT_MODE));
    if (state->gsvs_parts < divide_up(state->instances, WAVE_LANES))
        return too_small(error, "VGT_GSVS_RING_SIZE");
    return decode_streams(registers, state, error) &&
           (state->is_merged ? decode_subgroups(registers, state, error)
                             : decode_export_stage(target, registers, state, error));
}

static void decode_stream_out(const struct register_file *registers, struct stream_out_state *state)
{
    const uint32_t enabled =
        registers->values[REG_VGT_STRMOUT_CONFIG] & low_mask(MAX_VERTEX_STREAMS);
    const uint32_t buffers = registers->values[REG_VGT_STRMOUT_BUFFER_CONFIG];

    state->counted_streams =
        GET(VGT_STRMOUT_CONFIG, EN_PRIMS_NEEDED_CNT) ? low_mask(MAX_VERTEX_STREAMS) : enabled;
    state->rasterized_streams = GET(VGT_STRMOUT_CONFIG, USE_RAST_STREAM_MASK)
                                    ? GET(VGT_STRMOUT_CONFIG, RAST_STREAM_MASK)
                                    : 1u << GET(VGT_STRMOUT_CONFIG, RAST_STREAM);
    foreach_bit (n, enabled)
        state->buffers[n] = buffers >> STREAM_OUT_BUFFERS * n & low_mask(STREAM_OUT_BUFFERS);
    for (uint32_t n = 0; n < STREAM_OUT_BUFFERS; n++) {
        state->sizes[n] = registers->values[REG_VGT_STRMOUT_BUFFER_SIZE + n];
        state->strides[n] = REGISTER_FIELD_AT(registers, VGT_STRMOUT_VTX_STRIDE, n, STRIDE);
    }
}

/* Each stage must take what the one before it makes. */
static bool check_stages(const struct register_file *registers, enum primitive_type type,
                         struct error *error)
{
    const bool tessellates = GET(VGT_SHADER_STAGES_EN, HS_EN);
    const bool has_geometry = GET(VGT_SHADER_STAGES_EN, GS_EN);
    const enum export_source es = !has_geometry ? ES_OFF : tessellates ? ES_DOMAIN : ES_VERTEX;
    const enum vertex_source vs = has_geometry ? VS_COPY : tessellates ? VS_DOMAIN : VS_VERTEX;

    if (GET(VGT_SHADER_STAGES_EN, LS_EN) != tessellates || GET(VGT_SHADER_STAGES_EN, ES_EN) != es ||
        GET(VGT_SHADER_STAGES_EN, VS_EN) != vs)
        return refuse(error, "VGT_SHADER_STAGES_EN", registers->values[REG_VGT_SHADER_STAGES_EN]);
    return (type == PRIMITIVE_PATCH) == tessellates ||
           fail(error, STATUS_FAULT, "VGT_PRIMITIVE_TYPE = %u, but the hull stage is %s", type,
                tessellates ? "on, and takes only patches" : "off");
}

bool decode_stages(const struct target *target, const struct register_file *registers,
                   struct draw_state *state, struct error *error)
{
    static const enum primitive_type types[] = {[TESS_POINTS] = PRIMITIVE_POINT_LIST,
                                                [TESS_LINES] = PRIMITIVE_LINE_LIST,
                                                [TESS_CLOCKWISE] = PRIMITIVE_TRIANGLE_LIST,
                                                [TESS_COUNTERCLOCKWISE] = PRIMITIVE_TRIANGLE_LIST};
    struct assembly_state *assembly = &state->assembly;

    if (!check_stages(registers, assembly->type, error))
        return false;
    decode_stream_out(registers, &state->stream_out);
    state->passed_type = assembly->type;
    if (assembly->type == PRIMITIVE_PATCH) {
        if (!decode_tessellation(target, registers, &state->tessellation, error))
            return false;
        assembly->patch_points = state->tessellation.input_points;
        state->passed_type = types[state->tessellation.mode.output];
    }
    assembly->keeps_adjacency = GET(VGT_SHADER_STAGES_EN, GS_EN);
    assembly->gives_primitive_id &= !assembly->keeps_adjacency;
    return !GET(VGT_SHADER_STAGES_EN, GS_EN) ||
           decode_geometry(target, registers, state->passed_type, &state->geometry, error);
}
