/* PIPELINE and DERIVE_PIPELINE, and the shaders that they attach. */
#include "driver/scene/parser.h"
#include "isa/program.h"

static struct specialization parse_specialization(struct parser *parser)
{
    struct specialization constant = {.id = read_u32(parser->in, 0, UINT32_MAX)};
    read_word(parser->in, "AS");
    const char *name = read_name(parser->in, "a type");
    const struct data_type *type = data_type_from_name(parser->arena, name, LAYOUT_STD430);
    if (type && type->values.count == 1)
        constant.bits = read_scalar(parser->in, type->values.items);
    else
        reader_fail(parser->in, "'%s' is not a scalar type", name);
    return constant;
}

static void parse_attach(struct parser *parser)
{
    struct reader *in = parser->in;
    struct pipeline_stage stage = {.shader = parse_reference(parser, NAME_SHADER)};
    if (!stage.shader)
        return;

    stage.stage = stage.shader->source.stage;
    if (read_optional(in, "TYPE"))
        stage.stage = read_keyword(in, stage_keywords);
    else if (stage.shader->source.any_stage)
        reader_expected(in, "the TYPE of a multi shader");
    if (read_optional(in, "ENTRY_POINT"))
        stage.entry_point = read_name(in, "an entry point");
    while (read_optional(in, "SPECIALIZE"))
        array_push(parser->arena, &stage.specializations, parse_specialization(parser));

    if ((stage.stage == STAGE_COMPUTE) != parser->pipeline->is_compute)
        reader_fail(in, "'%s' is a %s shader, which does not belong in this pipeline",
                    stage.shader->name, stage_name(stage.stage));
    parser->pipeline->stages[stage.stage] = stage;
}

/* Reads a shader's name. Returns NULL after a mistake. */
static struct pipeline_stage *parse_attached(struct parser *parser)
{
    const struct scene_shader *shader = parse_reference(parser, NAME_SHADER);
    if (!shader)
        return NULL;
    for (uint32_t i = 0; i < STAGE_COUNT; i++) {
        if (parser->pipeline->stages[i].shader == shader)
            return &parser->pipeline->stages[i];
    }
    reader_fail(parser->in, "shader '%s' is not attached to this pipeline", shader->name);
    return NULL;
}

/* These options are for other tools. All but one leave the shader's meaning as it is. */
static void parse_tool_options(struct parser *parser)
{
    struct reader *in = parser->in;
    parse_attached(parser);
    for (uint32_t line = in->line; reader_in_block(in, "list of options", line);) {
        if (reader_at(in, "--graphics-robust-access"))
            reader_refuse(
                in, "spirv-opt's --graphics-robust-access, which clamps indices, is not supported");
        read_name(in, "an option");
    }
}

static void parse_subgroup(struct parser *parser)
{
    struct reader *in = parser->in;
    parse_attached(parser);
    for (uint32_t line = in->line; reader_in_block(in, "SUBGROUP", line);) {
        if (read_optional(in, "FULLY_POPULATED") || read_optional(in, "VARYING_SIZE"))
            read_switch(in);
        else if (!read_optional(in, "REQUIRED_SIZE"))
            reader_expected(in, "FULLY_POPULATED, VARYING_SIZE or REQUIRED_SIZE");
        else if (!read_optional(in, "MIN") && !read_optional(in, "MAX") &&
                 read_u32(in, 1, UINT32_MAX) != WAVE_LANES)
            reader_refuse(in, "this subgroup size is not supported: GCN's is %d", WAVE_LANES);
    }
}

static void parse_interface(struct parser *parser)
{
    struct pipeline_stage *stage = parse_attached(parser);
    if (stage && (stage->shader->program || stage->shader->is_bare))
        parse_machine_interface(parser, &stage->interface);
    else if (stage)
        reader_fail(parser->in, "shader '%s' is not in the GCN format", stage->shader->name);
}

static void parse_framebuffer_size(struct parser *parser)
{
    parser->pipeline->width = read_u32(parser->in, 1, MAX_IMAGE_SIZE);
    parser->pipeline->height = read_u32(parser->in, 1, MAX_IMAGE_SIZE);
}

static const struct statement contents[] = {
    {"ATTACH", parse_attach},
    {"BIND", parse_bind},
    {"VERTEX_DATA", parse_vertex_data},
    {"INDEX_DATA", parse_index_data},
    {"FRAMEBUFFER_SIZE", parse_framebuffer_size},
    {"VIEWPORT", parse_viewport},
    {"POLYGON_MODE", parse_polygon_mode},
    {"DEPTH", parse_depth},
    {"STENCIL", parse_stencil},
    {"BLEND", parse_blend},
    {"SUBGROUP", parse_subgroup},
    {"SHADER_OPTIMIZATION", parse_tool_options},
    {"COMPILE_OPTIONS", parse_tool_options},
    {"GCN_INTERFACE", parse_interface},
    {"PATCH_CONTROL_POINTS", .subject = "tessellation"},
    {"SET", .subject = "an OpenCL kernel argument"},
    {0},
};

static void check_stage(struct parser *parser, enum stage stage)
{
    if (!parser->pipeline->stages[stage].shader)
        reader_fail(parser->in, "pipeline '%s' has no %s shader", parser->pipeline->name,
                    stage_name(stage));
}

static void parse_contents(struct parser *parser, struct pipeline *pipeline)
{
    struct reader *in = parser->in;
    parser->pipeline = pipeline;
    parser_declare(parser, NAME_PIPELINE, pipeline->name, pipeline);
    read_line_end(in);
    for (uint32_t line = in->line; reader_in_block(in, "PIPELINE", line);) {
        if (!parse_statement(parser, contents))
            reader_expected(in, "a part of a pipeline, or END");
    }
    check_stage(parser, pipeline->is_compute ? STAGE_COMPUTE : STAGE_VERTEX);
    pipeline_fit_frame(pipeline);
}

void parse_pipeline(struct parser *parser)
{
    static const struct keyword kinds[] = {{"graphics", false}, {"compute", true}, {0}};
    static const struct statement unsupported[] = {{"ray_tracing", .subject = "ray tracing"}, {0}};

    parse_statement(parser, unsupported);
    bool is_compute = read_keyword(parser->in, kinds);
    const char *name = read_name(parser->in, "the pipeline's name");
    struct pipeline *pipeline = scene_add_pipeline(parser->arena, parser->scene, name);
    pipeline->is_compute = is_compute;
    parse_contents(parser, pipeline);
}

void parse_derived_pipeline(struct parser *parser)
{
    const char *name = read_name(parser->in, "the pipeline's name");
    read_word(parser->in, "FROM");
    const struct pipeline *parent = parse_reference(parser, NAME_PIPELINE);
    if (!parent)
        return;

    struct pipeline *pipeline = scene_add_pipeline(parser->arena, parser->scene, name);
    uint32_t index = pipeline->index;
    *pipeline = *parent;
    pipeline->name = name;
    pipeline->index = index;
    memset(&pipeline->bindings, 0, sizeof pipeline->bindings);
    array_foreach (binding, &parent->bindings)
        array_push(parser->arena, &pipeline->bindings, *binding);
    parse_contents(parser, pipeline);
}
