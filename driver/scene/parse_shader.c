/* SHADER and VIRTUAL_FILE, and the interface of a shader in the GCN format. */
#include <stdlib.h>

#include "driver/scene/parser.h"
#include "isa/elf.h"
#include "util/text.h"

enum shader_format { FROM_GLSL, FROM_SPIRV_TEXT, FROM_SPIRV_HEX, FROM_SPIRV_BINARY, FROM_GCN };

#define SPIRV_VERSION(minor) (0x10000 | (minor) << 8)

const struct keyword stage_keywords[] = {
    {"vertex", STAGE_VERTEX}, {"fragment", STAGE_FRAGMENT}, {"compute", STAGE_COMPUTE}, {0}};

static const struct statement unsupported_stages[] = {
    {"geometry", .subject = "the geometry stage"},
    {"tessellation_control", .subject = "tessellation"},
    {"tessellation_evaluation", .subject = "tessellation"},
    {"ray_generation", .subject = "ray tracing"},
    {"any_hit", .subject = "ray tracing"},
    {"closest_hit", .subject = "ray tracing"},
    {"miss", .subject = "ray tracing"},
    {"intersection", .subject = "ray tracing"},
    {"callable", .subject = "ray tracing"},
    {0},
};

static const struct statement unsupported_formats[] = {
    {"HLSL", .subject = "this shader format"},
    {"OPENCL-C", .subject = "this shader format"},
    {0},
};

static const struct keyword formats[] = {
    {"GLSL", FROM_GLSL},
    {"SPIRV-ASM", FROM_SPIRV_TEXT},
    {"SPIRV-HEX", FROM_SPIRV_HEX},
    {"SPIRV-BIN", FROM_SPIRV_BINARY},
    {"GCN", FROM_GCN},
    {0},
};

static const struct keyword environments[] = {
    {"spv1.0", SPIRV_VERSION(0)},    {"spv1.1", SPIRV_VERSION(1)},
    {"spv1.2", SPIRV_VERSION(2)},    {"spv1.3", SPIRV_VERSION(3)},
    {"spv1.4", SPIRV_VERSION(4)},    {"spv1.5", SPIRV_VERSION(5)},
    {"spv1.6", SPIRV_VERSION(6)},    {"vulkan1.0", SPIRV_VERSION(0)},
    {"vulkan1.1", SPIRV_VERSION(3)}, {"vulkan1.1spv1.4", SPIRV_VERSION(4)},
    {"vulkan1.2", SPIRV_VERSION(5)}, {"vulkan1.3", SPIRV_VERSION(6)},
    {"vulkan1.4", SPIRV_VERSION(6)}, {0},
};

/* In SPIR-V, because starting glslang takes longer than running most scenes. */
static const char passthrough[] = "OpCapability Shader\n"
                                  "OpMemoryModel Logical GLSL450\n"
                                  "OpEntryPoint Vertex %main \"main\" %in %out\n"
                                  "OpDecorate %in Location 0\n"
                                  "OpDecorate %out BuiltIn Position\n"
                                  "%void = OpTypeVoid\n"
                                  "%function = OpTypeFunction %void\n"
                                  "%float = OpTypeFloat 32\n"
                                  "%vec4 = OpTypeVector %float 4\n"
                                  "%in_pointer = OpTypePointer Input %vec4\n"
                                  "%out_pointer = OpTypePointer Output %vec4\n"
                                  "%in = OpVariable %in_pointer Input\n"
                                  "%out = OpVariable %out_pointer Output\n"
                                  "%main = OpFunction %void None %function\n"
                                  "%start = OpLabel\n"
                                  "%position = OpLoad %vec4 %in\n"
                                  "OpStore %out %position\n"
                                  "OpReturn\n"
                                  "OpFunctionEnd\n";

static struct bytes text_bytes(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

void parse_virtual_file(struct parser *parser)
{
    struct virtual_file *file = arena_new(parser->arena, struct virtual_file);
    parser_declare(parser, NAME_FILE, read_name(parser->in, "a file's name"), file);
    file->line_offset = parser->in->line;
    file->text = read_verbatim(parser->in, "VIRTUAL_FILE");
}

static void read_code_file(struct parser *parser, struct shader_source *source, bool is_binary)
{
    struct error *error = parser->in->error;
    source->path = parse_path(parser);
    if (parser->in->failed)
        return;
    if (!file_read(parser->arena, source->path, &source->code, error)) {
        parser_adopt_error(parser);
    } else if (!is_binary && !is_elf(source->code)) {
        const char *text = file_read_text(parser->arena, source->path, error);
        if (text)
            source->code = text_bytes(text);
        else
            parser_adopt_error(parser);
    }
}

static void parse_code(struct parser *parser, struct shader_source *source, bool is_binary)
{
    if (is_binary && !reader_at(parser->in, "FILE")) {
        reader_expected(parser->in, "FILE");
    } else if (read_optional(parser->in, "FILE")) {
        read_code_file(parser, source, is_binary);
    } else if (read_optional(parser->in, "VIRTUAL_FILE")) {
        const struct virtual_file *file = parse_reference(parser, NAME_FILE);
        source->code = text_bytes(file ? file->text : "");
        source->line_offset = file ? file->line_offset : 0;
    } else {
        source->line_offset = parser->in->line;
        source->code = text_bytes(read_verbatim(parser->in, "SHADER"));
    }
}

static struct bytes decode_hex(struct parser *parser, const char *text)
{
    struct text bytes = {.arena = parser->arena};
    while (*(text += strspn(text, " \t\n,"))) {
        char *end = NULL;
        unsigned long value = strtoul(text, &end, 16);
        if (end == text || value > UINT8_MAX) {
            reader_fail(parser->in, "SPIRV-HEX takes bytes such as 0x03, not '%.*s'",
                        (int)strcspn(text, " \t\n"), text);
            break;
        }
        text_append_bytes(&bytes, &(char){(char)value}, 1);
        text = end;
    }
    return (struct bytes){arena_copy(parser->arena, text_string(&bytes), bytes.length + 1),
                          bytes.length};
}

static void take_machine_code(struct parser *parser, struct scene_shader *shader)
{
    shader->is_assembly = !is_elf(shader->source.code);
    if (shader->is_assembly)
        return;

    struct program *program = arena_new(parser->arena, struct program);
    if (!program_read_elf(parser->arena, shader->source.code, program, parser->in->error)) {
        fail_in(parser->in->error, "%s", shader->source.path);
        parser_adopt_error(parser);
    }
    shader->program = program;
    if (!parser->scene->code_object)
        parser->scene->code_object = program;
}

void parse_shader(struct parser *parser)
{
    struct reader *in = parser->in;
    struct scene_shader *shader = arena_new(parser->arena, struct scene_shader);
    struct shader_source *source = &shader->source;
    parse_statement(parser, unsupported_stages);
    source->path = parser->scene->path;
    source->any_stage = read_optional(in, "multi");
    if (!source->any_stage)
        source->stage = read_keyword(in, stage_keywords);
    shader->name = read_name(in, "the shader's name");
    parser_declare(parser, NAME_SHADER, shader->name, shader);

    if (source->stage == STAGE_VERTEX && read_optional(in, "PASSTHROUGH")) {
        source->language = LANGUAGE_SPIRV_TEXT;
        source->code = text_bytes(passthrough);
        return;
    }
    parse_statement(parser, unsupported_formats);
    enum shader_format format = read_keyword(in, formats);
    if (source->any_stage && format == FROM_GLSL)
        reader_fail(in, "a multi shader cannot be GLSL");
    if (read_optional(in, "TARGET_ENV"))
        source->spirv_version = read_keyword(in, environments);
    parse_code(parser, source, format == FROM_SPIRV_BINARY);
    if (in->failed)
        return;

    if (format == FROM_SPIRV_HEX)
        source->code = decode_hex(parser, (const char *)source->code.data);
    if (format == FROM_GCN)
        take_machine_code(parser, shader);
    else if (format != FROM_GLSL)
        source->language = format == FROM_SPIRV_TEXT ? LANGUAGE_SPIRV_TEXT : LANGUAGE_SPIRV;
}

static const struct {
    const char *word;
    enum user_data_kind kind;
    uint32_t dwords, largest_index;
} user_data_words[] = {
    {"PUSH_CONSTANT", USER_PUSH_CONSTANT, 1, UINT16_MAX},
    {"PUSH_POINTER", USER_PUSH_POINTER, 2},
    {"RESOURCE_TABLE", USER_RESOURCE_TABLE, 2},
    {"SCRATCH", USER_SCRATCH_DESCRIPTOR, 4},
    {"GROUP_COUNT", USER_GROUP_COUNT, 1, 2},
    {"BASE_VERTEX", USER_BASE_VERTEX, 1},
    {"BASE_INSTANCE", USER_BASE_INSTANCE, 1},
};

static bool parse_user_data(struct reader *in, struct user_data *data)
{
    for (uint32_t i = 0; i < COUNT_OF(user_data_words); i++) {
        if (!read_optional(in, user_data_words[i].word))
            continue;
        data->kind = user_data_words[i].kind;
        data->dwords = user_data_words[i].dwords;
        if (user_data_words[i].largest_index)
            data->index = read_u32(in, 0, user_data_words[i].largest_index);
        return true;
    }
    return false;
}

static struct sgpr_source parse_sgpr_source(struct reader *in)
{
    static const struct keyword sources[] = {{"DESCRIPTOR", SGPR_DESCRIPTOR},
                                             {"SAMPLER", SGPR_SAMPLER},
                                             {"VERTEX_DATA", SGPR_VERTEX_DATA},
                                             {"VALUE", SGPR_VALUE},
                                             {0}};
    static const struct keyword kinds[] = {
        {"uint32", SCALAR_UINT}, {"int32", SCALAR_SINT}, {"float", SCALAR_SFLOAT}, {0}};

    struct sgpr_source source = {.data.sgpr = read_u32(in, 0, MAX_USER_SGPRS - 1)};
    if (parse_user_data(in, &source.data))
        return source;
    source.from = read_keyword(in, sources);
    if (source.from == SGPR_VALUE) {
        struct scalar scalar = {read_keyword(in, kinds), 0, 32};
        source.data.index = read_scalar(in, &scalar);
        source.data.dwords = 1;
    } else if (source.from == SGPR_VERTEX_DATA) {
        read_word(in, "LOCATION");
        source.data.index = read_u32(in, 0, MAX_VERTEX_INPUTS - 1);
    } else {
        parse_set_and_binding(in, &source.set, &source.data.index);
    }
    return source;
}

static void parse_varying(struct parser *parser, struct machine_interface *interface)
{
    struct reader *in = parser->in;
    if (read_u32(in, 0, MAX_PARAMETERS - 1) != interface->varyings.count)
        reader_fail(in, "slots are listed in order: the next is %u", interface->varyings.count);
    read_word(in, "LOCATION");
    struct varying varying = {.location = read_u32(in, 0, MAX_PARAMETERS - 1)};
    varying.flat = read_optional(in, "FLAT");
    array_push(parser->arena, &interface->varyings, varying);
}

void parse_machine_interface(struct parser *parser, struct machine_interface *interface)
{
    static const struct keyword export_formats[] = {
        {"32_r", EXPORT_FORMAT_32_R},       {"32_gr", EXPORT_FORMAT_32_GR},
        {"32_ar", EXPORT_FORMAT_32_AR},     {"32_abgr", EXPORT_FORMAT_32_ABGR},
        {"fp16", EXPORT_FORMAT_FP16},       {"unorm16", EXPORT_FORMAT_UNORM16},
        {"snorm16", EXPORT_FORMAT_SNORM16}, {"uint16", EXPORT_FORMAT_UINT16},
        {"sint16", EXPORT_FORMAT_SINT16},   {0}};

    struct reader *in = parser->in;
    *interface = (struct machine_interface){0};
    for (uint32_t line = in->line; reader_in_block(in, "GCN_INTERFACE", line);) {
        if (read_optional(in, "USER_SGPR")) {
            array_push(parser->arena, &interface->sgprs, parse_sgpr_source(in));
        } else if (read_optional(in, "ATTRIBUTE") || read_optional(in, "PARAMETER")) {
            parse_varying(parser, interface);
        } else if (read_optional(in, "EXPORT_FORMAT")) {
            uint32_t target = read_u32(in, 0, MAX_COLOR_TARGETS - 1);
            interface->color_formats[target] = read_keyword(in, export_formats);
        } else if (read_optional(in, "GROUP_SIZE")) {
            for (uint32_t axis = 0; axis < 3; axis++)
                interface->group_size[axis] = read_u32(in, 1, MAX_GROUP_SIZE);
        } else {
            reader_expected(in, "USER_SGPR, ATTRIBUTE, PARAMETER, EXPORT_FORMAT or GROUP_SIZE");
        }
    }
}
