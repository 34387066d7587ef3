/* BIND, VERTEX_DATA and INDEX_DATA: the resources of a pipeline. */
#include "driver/scene/parser.h"

enum { MAX_VERTEX_STRIDE = 2048 };

/* The room that the compiler gives an array of unknown size in the middle of a resource table. */
enum { MAX_ARRAY_DESCRIPTORS = 4096 };

/* What a buffer can be bound as, beyond enum resource_use. */
enum { AS_COLOR = USE_SAMPLER + 1, AS_DEPTH_STENCIL, AS_PUSH_CONSTANT, AS_DYNAMIC = 1 << 8 };

static const struct keyword uses[] = {
    {"uniform", USE_UNIFORM},
    {"storage", USE_STORAGE},
    {"uniform_dynamic", USE_UNIFORM | AS_DYNAMIC},
    {"storage_dynamic", USE_STORAGE | AS_DYNAMIC},
    {"uniform_texel_buffer", USE_UNIFORM_TEXELS},
    {"storage_texel_buffer", USE_STORAGE_TEXELS},
    {"sampled_image", USE_SAMPLED_IMAGE},
    {"input_attachment", USE_SAMPLED_IMAGE},
    {"storage_image", USE_STORAGE_IMAGE},
    {"combined_image_sampler", USE_IMAGE_SAMPLER},
    {"color", AS_COLOR},
    {"depth_stencil", AS_DEPTH_STENCIL},
    {"push_constant", AS_PUSH_CONSTANT},
    {0},
};

static const struct statement unsupported[] = {
    {"KERNEL", .subject = "an OpenCL kernel argument"},
    {"ACCELERATION_STRUCTURE", .subject = "ray tracing"},
    {"resolve", .subject = "multisampling"},
    {0},
};

void parse_set_and_binding(struct reader *in, uint32_t *set, uint32_t *binding)
{
    read_word(in, "DESCRIPTOR_SET");
    *set = read_u32(in, 0, UINT32_MAX);
    read_word(in, "BINDING");
    *binding = read_u32(in, 0, UINT32_MAX);
}

static uint32_t read_level(struct reader *in, const struct scene_buffer *image)
{
    return read_u32(in, 0, image->levels - 1);
}

static void parse_element_options(struct reader *in, struct scene_binding *binding, bool is_dynamic)
{
    const struct scalar offset = {SCALAR_UINT, 0, 32};
    if ((is_dynamic && read_optional(in, "OFFSET")) || read_optional(in, "DESCRIPTOR_OFFSET")) {
        array_foreach (element, &binding->elements)
            element->offset += read_u32(in, 0, UINT32_MAX);
    } else if (read_optional(in, "DESCRIPTOR_RANGE")) {
        array_foreach (element, &binding->elements) {
            uint64_t range = read_scalar(in, &offset);
            element->range = range == UINT32_MAX ? WHOLE_BUFFER : range;
        }
    } else if (read_optional(in, "BASE_MIP_LEVEL")) {
        const struct reader at_level = *in;
        array_foreach (element, &binding->elements) {
            if (!in->failed)
                *in = at_level;
            element->base_level = read_level(in, element->buffer);
        }
    } else {
        reader_expected(in, "the end of the line, or an offset, range or level that suits the use");
    }
}

/* A later binding takes the place of an earlier one, as derived pipelines need. */
static void add_binding(struct parser *parser, const struct scene_binding *binding)
{
    struct pipeline *pipeline = parser->pipeline;
    struct scene_binding *earlier = pipeline_find_binding(pipeline, binding->set, binding->binding);
    if (binding->elements.count > MAX_ARRAY_DESCRIPTORS)
        reader_refuse(parser->in, "an array of over %d descriptors is not supported",
                      MAX_ARRAY_DESCRIPTORS);
    else if (earlier)
        *earlier = *binding;
    else
        array_push(parser->arena, &pipeline->bindings, *binding);
}

static void parse_descriptor(struct parser *parser, struct scene_binding *binding, uint32_t use)
{
    struct reader *in = parser->in;
    binding->use = use & ~AS_DYNAMIC;
    if (use == USE_IMAGE_SAMPLER) {
        read_word(in, "SAMPLER");
        const struct scene_sampler *sampler = parse_reference(parser, NAME_SAMPLER);
        array_foreach (element, &binding->elements)
            element->sampler = sampler;
    }
    parse_statement(parser, unsupported);
    parse_set_and_binding(in, &binding->set, &binding->binding);
    while (!reader_at_line_end(in))
        parse_element_options(in, binding, use & AS_DYNAMIC);
    add_binding(parser, binding);
}

static void parse_attachment(struct parser *parser, struct scene_buffer *buffer, bool is_color)
{
    struct reader *in = parser->in;
    struct attachment *attachment = &parser->pipeline->depth_stencil;
    if (is_color == (buffer->type->has_depth || buffer->type->has_stencil))
        reader_fail(in, "%s is not a %s format", buffer->type->name, is_color ? "colour" : "depth");
    if (is_color) {
        read_word(in, "LOCATION");
        attachment = &parser->pipeline->colors[read_u32(in, 0, MAX_COLOR_TARGETS - 1)];
    }
    *attachment = (struct attachment){buffer};
    if (read_optional(in, "BASE_MIP_LEVEL"))
        attachment->level = read_level(in, buffer);
}

static void parse_buffers(struct parser *parser, bool is_array)
{
    struct reader *in = parser->in;
    struct scene_binding binding = {0};
    struct scene_buffer *buffer = NULL;
    do {
        buffer = parse_reference(parser, NAME_BUFFER);
        array_push(parser->arena, &binding.elements,
                   (struct resource){.buffer = buffer, .range = WHOLE_BUFFER});
    } while (buffer && is_array && !reader_at(in, "AS"));
    parse_statement(parser, unsupported);
    read_word(in, "AS");
    parse_statement(parser, unsupported);
    uint32_t use = read_keyword(in, uses);
    if (in->failed)
        return;

    if (use < AS_COLOR || use & AS_DYNAMIC)
        parse_descriptor(parser, &binding, use);
    else if (is_array)
        reader_fail(in, "only descriptors can be bound as an array");
    else if (use == AS_PUSH_CONSTANT)
        parser->pipeline->push_constants = buffer;
    else
        parse_attachment(parser, buffer, use == AS_COLOR);
}

static void parse_samplers(struct parser *parser, bool is_array)
{
    struct scene_binding binding = {.use = USE_SAMPLER};
    const struct scene_sampler *sampler = NULL;
    do {
        sampler = parse_reference(parser, NAME_SAMPLER);
        array_push(parser->arena, &binding.elements, (struct resource){.sampler = sampler});
    } while (sampler && is_array && !reader_at(parser->in, "DESCRIPTOR_SET"));
    parse_statement(parser, unsupported);
    parse_set_and_binding(parser->in, &binding.set, &binding.binding);
    add_binding(parser, &binding);
}

void parse_bind(struct parser *parser)
{
    enum { IS_SAMPLER = 1, IS_ARRAY = 2 };
    static const struct keyword kinds[] = {{"BUFFER", 0},
                                           {"BUFFER_ARRAY", IS_ARRAY},
                                           {"SAMPLER", IS_SAMPLER},
                                           {"SAMPLER_ARRAY", IS_SAMPLER | IS_ARRAY},
                                           {0}};

    parse_statement(parser, unsupported);
    uint32_t kind = read_keyword(parser->in, kinds);
    if (kind & IS_SAMPLER)
        parse_samplers(parser, kind & IS_ARRAY);
    else
        parse_buffers(parser, kind & IS_ARRAY);
}

void parse_vertex_data(struct parser *parser)
{
    static const struct keyword rates[] = {{"vertex", false}, {"instance", true}, {0}};

    struct reader *in = parser->in;
    const struct scene_buffer *buffer = parse_reference(parser, NAME_BUFFER);
    if (!buffer)
        return;
    read_word(in, "LOCATION");
    struct vertex_input *input = &parser->pipeline->inputs[read_u32(in, 0, MAX_VERTEX_INPUTS - 1)];
    *input = (struct vertex_input){buffer, buffer->type};
    while (!reader_at_line_end(in)) {
        if (read_optional(in, "RATE"))
            input->per_instance = read_keyword(in, rates);
        else if (read_optional(in, "FORMAT"))
            input->type = parse_format(parser);
        else if (read_optional(in, "OFFSET"))
            input->offset = read_u32(in, 0, UINT32_MAX);
        else if (read_optional(in, "STRIDE"))
            input->stride = read_u32(in, 1, MAX_VERTEX_STRIDE);
        else
            reader_expected(in, "RATE, FORMAT, OFFSET or STRIDE");
    }
    if (in->failed)
        return;
    if (!input->type->channels[0].bits)
        reader_fail(in, "%s is not a scalar, a vector or a format", input->type->name);
    if (!input->stride)
        input->stride = input->type->size;
}

void parse_index_data(struct parser *parser)
{
    const struct scene_buffer *buffer = parse_reference(parser, NAME_BUFFER);
    if (!buffer)
        return;
    const struct data_type *type = buffer->type;
    const struct scalar *index = type->values.items;
    if (type->values.count != 1 || !scalar_is_integer(index) || index->bits != 8 * type->size ||
        index->bits > 32)
        reader_fail(parser->in, "indices are integers of 8, 16 or 32 bits, not %s", type->name);
    parser->pipeline->indices = buffer;
}
