/* SHADER and VIRTUAL_FILE. */
#include <stdlib.h>

#include "driver/scene/parser.h"
#include "driver/sniff.h"
#include "isa/elf.h"
#include "util/text.h"

enum shader_format {
    FROM_GLSL,
    FROM_HLSL,
    FROM_SPIRV_TEXT,
    FROM_SPIRV_HEX,
    FROM_SPIRV_BINARY,
    FROM_GCN
};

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
    {"OPENCL-C", .subject = "this shader format"},
    {0},
};

static const struct keyword formats[] = {
    {"GLSL", FROM_GLSL},
    {"HLSL", FROM_HLSL},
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

static void read_code_file(struct parser *parser, struct scene_shader *shader,
                           enum shader_format format)
{
    struct shader_source *source = &shader->source;
    struct error *error = parser->in->error;
    source->path = parse_path(parser);
    if (parser->in->failed)
        return;
    if (!file_read(parser->arena, source->path, &source->code, error)) {
        parser_adopt_error(parser);
    } else if (format == FROM_GCN && !is_elf(source->code) &&
               !sniff_is_text(source->path, source->code)) {
        shader->is_raw = true;
    } else if (format != FROM_SPIRV_BINARY && !is_elf(source->code)) {
        const char *text = file_decode_text(parser->arena, source->path, source->code, error);
        if (text)
            source->code = text_bytes(text);
        else
            parser_adopt_error(parser);
    }
}

static void parse_code(struct parser *parser, struct scene_shader *shader,
                       enum shader_format format)
{
    struct shader_source *source = &shader->source;
    if (format == FROM_SPIRV_BINARY && !reader_at(parser->in, "FILE")) {
        reader_expected(parser->in, "FILE");
    } else if (read_optional(parser->in, "FILE")) {
        read_code_file(parser, shader, format);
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
    shader->is_bare = !is_elf(shader->source.code);
    if (shader->is_bare)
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
    if (source->any_stage && format <= FROM_HLSL)
        reader_fail(in, "a multi shader cannot be GLSL or HLSL");
    if (read_optional(in, "TARGET_ENV"))
        source->spirv_version = read_keyword(in, environments);
    parse_code(parser, shader, format);
    if (in->failed)
        return;

    if (format == FROM_SPIRV_HEX)
        source->code = decode_hex(parser, (const char *)source->code.data);
    if (format == FROM_GCN) {
        take_machine_code(parser, shader);
        return;
    }
    source->language = format == FROM_GLSL         ? LANGUAGE_GLSL
                       : format == FROM_HLSL       ? LANGUAGE_HLSL
                       : format == FROM_SPIRV_TEXT ? LANGUAGE_SPIRV_TEXT
                                                   : LANGUAGE_SPIRV;
    array_push(parser->arena, &parser->scene->shaders, shader);
}
