/* The top level of an AmberScript, and its names. */
#include <search.h>

#include "driver/scene/parser.h"

static const char *const kind_names[] = {
    [NAME_BUFFER] = "buffer", [NAME_SAMPLER] = "sampler",   [NAME_SHADER] = "shader",
    [NAME_STRUCT] = "struct", [NAME_PIPELINE] = "pipeline", [NAME_FILE] = "virtual file",
};

static int compare_declarations(const void *left, const void *right)
{
    const struct declaration *a = left, *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static void keep_declaration(void *declaration)
{
    (void)declaration; /* it is in the arena */
}

static const struct declaration *find_declaration(const struct parser *parser, enum name_kind kind,
                                                  const char *name)
{
    const struct declaration **found =
        tfind(&(struct declaration){kind, name}, &parser->declarations, compare_declarations);
    return found ? *found : NULL;
}

void *parser_find(const struct parser *parser, enum name_kind kind, const char *name)
{
    const struct declaration *declaration = find_declaration(parser, kind, name);
    return declaration ? declaration->object : NULL;
}

void parser_declare(struct parser *parser, enum name_kind kind, const char *name, void *object)
{
    const struct declaration *earlier = find_declaration(parser, kind, name);
    if (earlier)
        reader_fail(parser->in, "%s '%s' was already declared on line %u", kind_names[kind], name,
                    earlier->line);
    struct declaration *declaration = arena_new(parser->arena, struct declaration);
    *declaration = (struct declaration){kind, name, parser->in->line, object};
    tsearch(declaration, &parser->declarations, compare_declarations);
}

void *parse_reference(struct parser *parser, enum name_kind kind)
{
    const char *name = read_name(parser->in, "a name");
    void *object = parser->in->failed ? NULL : parser_find(parser, kind, name);
    if (!object)
        reader_fail(parser->in, "no %s is named '%s'", kind_names[kind], name);
    return object;
}

const char *parse_path(struct parser *parser)
{
    const char *path =
        path_beside(parser->arena, parser->scene->path, read_name(parser->in, "a file's name"));
    array_push(parser->arena, &parser->scene->files, path);
    return path;
}

void parser_adopt_error(struct parser *parser)
{
    const struct error *cause = parser->in->error;
    if (cause->status == STATUS_UNSUPPORTED)
        reader_refuse(parser->in, "%s", cause->message);
    else
        reader_fail(parser->in, "%s", cause->message);
}

/* The newest buffer may still grow. One that a later statement resizes is checked before the run.
 */
bool parser_check_size(struct parser *parser)
{
    const uint32_t count = parser->scene->buffers.count;
    uint64_t total = parser->summed_bytes;
    for (uint32_t i = parser->summed_buffers; i < count && !parser->in->failed; i++) {
        parser->summed_buffers = i;
        parser->summed_bytes = total;
        if (!buffer_add_size(parser->scene->buffers.items[i], &total, parser->in->error))
            parser_adopt_error(parser);
    }
    return !parser->in->failed;
}

bool parse_statement(struct parser *parser, const struct statement *statements)
{
    for (const struct statement *statement = statements; statement->keyword; statement++) {
        if (!read_optional(parser->in, statement->keyword))
            continue;
        if (statement->parse)
            statement->parse(parser);
        else
            reader_refuse(parser->in, "%s is not supported (%s)", statement->subject,
                          statement->keyword);
        read_line_end(parser->in);
        return true;
    }
    return false;
}

/* The only setting is a time limit, and a simulated wave has its step limit instead. */
static void parse_engine_data(struct parser *parser)
{
    read_word(parser->in, "ENGINE_DATA");
    read_word(parser->in, "fence_timeout_ms");
    read_u32(parser->in, 0, UINT32_MAX);
}

static const struct statement declarations[] = {
    {"BUFFER", parse_buffer},
    {"IMAGE", parse_image},
    {"SAMPLER", parse_sampler},
    {"STRUCT", parse_struct},
    {"SHADER", parse_shader},
    {"VIRTUAL_FILE", parse_virtual_file},
    {"PIPELINE", parse_pipeline},
    {"DERIVE_PIPELINE", parse_derived_pipeline},
    {"DEVICE_FEATURE", parse_device_feature},
    {"DEVICE_EXTENSION", parse_extension},
    {"INSTANCE_EXTENSION", parse_extension},
    {"SET", parse_engine_data},
    {"DEVICE_PROPERTY", .subject = "a query of device properties"},
    {"ACCELERATION_STRUCTURE", .subject = "ray tracing"},
    {0},
};

static bool has_color_attachment(const struct pipeline *pipeline)
{
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++) {
        if (pipeline->colors[i].buffer)
            return true;
    }
    return false;
}

/* Pipelines that bind no colour attachment share the buffer named "framebuffer". */
static void add_default_attachments(struct parser *parser)
{
    static const char name[] = "framebuffer";
    struct scene_buffer *shared = parser_find(parser, NAME_BUFFER, name);
    array_foreach (entry, &parser->scene->pipelines) {
        struct pipeline *pipeline = *entry;
        if (pipeline->is_compute || has_color_attachment(pipeline))
            continue;
        if (!shared)
            shared = scene_add_buffer(parser->arena, parser->scene, name,
                                      data_type_from_format(parser->arena, "B8G8R8A8_UNORM"));
        pipeline->colors[0].buffer = shared;
        pipeline_fit_frame(pipeline);
    }
}

/* The first colour attachment, or else the last storage image. */
static const struct scene_buffer *pipeline_picture(const struct pipeline *pipeline)
{
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS && !pipeline->is_compute; i++) {
        if (pipeline->colors[i].buffer)
            return pipeline->colors[i].buffer;
    }
    const struct scene_buffer *picture = NULL;
    array_foreach (binding, &pipeline->bindings) {
        if (binding->use == USE_STORAGE_IMAGE && binding->elements.items->buffer->width)
            picture = binding->elements.items->buffer;
    }
    return picture;
}

static void choose_picture(struct scene *scene)
{
    array_foreach (command, &scene->commands) {
        const struct scene_buffer *picture =
            command->pipeline ? pipeline_picture(command->pipeline) : NULL;
        if (picture)
            scene->picture = picture;
    }
}

struct scene *scene_parse(struct arena *arena, const char *path, const char *text,
                          struct error *error)
{
    struct reader in = {.arena = arena, .path = path, .next = text, .line = 1, .error = error};
    struct parser parser = {.in = &in, .arena = arena, .scene = arena_new(arena, struct scene)};
    parser.scene->path = path;
    if (strncmp(text, "#!amber", strlen("#!amber")) != 0)
        reader_fail(&in, "an AmberScript starts with #!amber");
    while (reader_next_line(&in)) {
        if (!parse_statement(&parser, declarations) && !parse_command(&parser))
            reader_expected(&in, "a declaration or a command");
    }
    if (!in.failed) {
        add_default_attachments(&parser);
        choose_picture(parser.scene);
    }
    tdestroy(parser.declarations, keep_declaration);
    return !in.failed && parse_options_line(arena, parser.scene, text, error) ? parser.scene : NULL;
}
