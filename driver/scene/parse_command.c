/* RUN, the clears, COPY and REPEAT. */
#include "driver/scene/parser.h"

enum { MAX_GRID_CELLS = 1 << 22, CELL_VERTICES = 6 };

static const struct keyword topologies[] = {
    {"POINT_LIST", PRIMITIVE_POINT_LIST},
    {"LINE_LIST", PRIMITIVE_LINE_LIST},
    {"LINE_LIST_WITH_ADJACENCY", PRIMITIVE_LINE_LIST_ADJACENCY},
    {"LINE_STRIP", PRIMITIVE_LINE_STRIP},
    {"LINE_STRIP_WITH_ADJACENCY", PRIMITIVE_LINE_STRIP_ADJACENCY},
    {"TRIANGLE_LIST", PRIMITIVE_TRIANGLE_LIST},
    {"TRIANGLE_LIST_WITH_ADJACENCY", PRIMITIVE_TRIANGLE_LIST_ADJACENCY},
    {"TRIANGLE_STRIP", PRIMITIVE_TRIANGLE_STRIP},
    {"TRIANGLE_STRIP_WITH_ADJACENCY", PRIMITIVE_TRIANGLE_STRIP_ADJACENCY},
    {"TRIANGLE_FAN", PRIMITIVE_TRIANGLE_FAN},
    {"TRIANGLE_fan", PRIMITIVE_TRIANGLE_FAN}, /* as Amber's manual has it */
    {0},
};

/* The corners of a cell in the order in which Amber draws them, which shaders can see. */
struct corner {
    uint8_t right, bottom;
};
static const struct corner strip_corners[] = {{0, 1}, {0, 0}, {1, 1}, {1, 0}};
static const struct corner list_corners[CELL_VERTICES] = {{1, 1}, {0, 1}, {0, 0},
                                                          {1, 1}, {0, 0}, {1, 0}};

static struct scene_command *add_command(struct parser *parser, enum command_kind kind)
{
    struct scene *scene = parser->scene;
    array_push(parser->arena, &scene->commands, (struct scene_command){kind, parser->in->line});
    return array_last(&scene->commands);
}

/* Reads two pixel counts, and gives them in clip space, where the frame is 2 units wide. */
static void read_clip_pair(struct reader *in, const struct pipeline *pipeline, const char *label,
                           float pair[2])
{
    read_word(in, label);
    pair[0] = (float)read_real(in) / (float)pipeline->width * 2;
    pair[1] = (float)read_real(in) / (float)pipeline->height * 2;
}

static void parse_cells(struct parser *parser, struct scene_command *command, bool is_grid)
{
    struct reader *in = parser->in;
    float origin[2], size[2];
    uint32_t columns = 1, rows = 1;
    read_clip_pair(in, command->pipeline, "POS", origin);
    read_clip_pair(in, command->pipeline, "SIZE", size);
    if (is_grid) {
        read_word(in, "CELLS");
        columns = read_u32(in, 1, MAX_GRID_CELLS);
        rows = read_u32(in, 1, MAX_GRID_CELLS / columns);
    }

    const struct corner *corners = is_grid ? list_corners : strip_corners;
    uint32_t per_cell = is_grid ? COUNT_OF(list_corners) : COUNT_OF(strip_corners);
    uint32_t count = columns * rows * per_cell;
    float(*vertices)[2] = arena_alloc(parser->arena, count * sizeof *vertices);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cell = i / per_cell;
        uint32_t column = cell % columns + corners[i % per_cell].right;
        uint32_t row = cell / columns + corners[i % per_cell].bottom;
        vertices[i][0] = origin[0] - 1 + size[0] / (float)columns * (float)column;
        vertices[i][1] = origin[1] - 1 + size[1] / (float)rows * (float)row;
    }

    struct scene_buffer *positions = scene_add_buffer(
        parser->arena, parser->scene, NULL, data_type_from_format(parser->arena, "R32G32_SFLOAT"));
    positions->count = count;
    parser_check_size(parser);
    positions->initial = (struct bytes){(const uint8_t *)vertices, buffer_size(positions)};
    command->draw = (struct draw_command){
        .topology = is_grid ? PRIMITIVE_TRIANGLE_LIST : PRIMITIVE_TRIANGLE_STRIP,
        .count = count,
        .instances = 1,
        .positions = positions,
    };
}

/* The buffer whose length is the default COUNT, or NULL. */
static const struct scene_buffer *counted_buffer(const struct pipeline *pipeline, bool indexed)
{
    if (indexed)
        return pipeline->indices;
    for (uint32_t i = 0; i < MAX_VERTEX_INPUTS; i++) {
        if (pipeline->inputs[i].buffer && !pipeline->inputs[i].per_instance)
            return pipeline->inputs[i].buffer;
    }
    return NULL;
}

static void parse_draw_array(struct parser *parser, struct scene_command *command)
{
    static const struct statement unsupported[] = {{"PATCH_LIST", .subject = "tessellation"}, {0}};

    struct reader *in = parser->in;
    struct draw_command *draw = &command->draw;
    read_word(in, "AS");
    parse_statement(parser, unsupported);
    *draw = (struct draw_command){.topology = read_keyword(in, topologies), .instances = 1};
    while (!reader_at_line_end(in)) {
        if (read_optional(in, "INDEXED"))
            draw->indexed = true;
        else if (read_optional(in, "START_IDX"))
            draw->first = read_u32(in, 0, INT32_MAX);
        else if (read_optional(in, "COUNT"))
            draw->count = read_u32(in, 1, INT32_MAX);
        else if (read_optional(in, "START_INSTANCE"))
            draw->first_instance = read_u32(in, 0, INT32_MAX);
        else if (read_optional(in, "INSTANCE_COUNT"))
            draw->instances = read_u32(in, 1, INT32_MAX);
        else
            reader_expected(in, "INDEXED, START_IDX, COUNT, START_INSTANCE or INSTANCE_COUNT");
    }

    const struct scene_buffer *counted = counted_buffer(command->pipeline, draw->indexed);
    if (!counted && (draw->indexed || !draw->count))
        reader_fail(in, "this draw needs %s",
                    draw->indexed ? "INDEX_DATA" : "VERTEX_DATA or a COUNT");
    else if ((draw->indexed || !draw->count) && draw->first + MAX(draw->count, 1) > counted->count)
        reader_fail(in, "this draw runs past the end of '%s'", counted->name);
    else if (!draw->count)
        draw->count = counted->count - draw->first;
}

static void parse_run(struct parser *parser)
{
    enum { DRAW_RECT, DRAW_GRID, DRAW_ARRAY };
    static const struct keyword draws[] = {
        {"DRAW_RECT", DRAW_RECT}, {"DRAW_GRID", DRAW_GRID}, {"DRAW_ARRAY", DRAW_ARRAY}, {0}};

    read_optional(parser->in, "TIMED_EXECUTION"); /* every launch is timed */
    const struct pipeline *pipeline = parse_reference(parser, NAME_PIPELINE);
    if (!pipeline)
        return;
    struct scene_command *command =
        add_command(parser, pipeline->is_compute ? COMMAND_DISPATCH : COMMAND_DRAW);
    command->pipeline = pipeline;
    if (pipeline->is_compute) {
        for (uint32_t axis = 0; axis < 3; axis++)
            command->dispatch.size[axis] = read_u32(parser->in, 0, UINT32_MAX);
        return;
    }
    uint32_t kind = read_keyword(parser->in, draws);
    if (kind == DRAW_ARRAY)
        parse_draw_array(parser, command);
    else
        parse_cells(parser, command, kind == DRAW_GRID);
}

static struct scene_command *parse_graphics_command(struct parser *parser, enum command_kind kind)
{
    struct scene_command *command = add_command(parser, kind);
    command->pipeline = parse_reference(parser, NAME_PIPELINE);
    if (command->pipeline && command->pipeline->is_compute)
        reader_fail(parser->in, "'%s' is not a graphics pipeline", command->pipeline->name);
    return command;
}

static void parse_clear(struct parser *parser)
{
    parse_graphics_command(parser, COMMAND_CLEAR);
}

static void parse_clear_color(struct parser *parser)
{
    struct scene_command *command = parse_graphics_command(parser, COMMAND_CLEAR_COLOR);
    for (uint32_t i = 0; i < TEXEL_CHANNELS; i++)
        command->clear.color[i] = (float)read_u32(parser->in, 0, UINT8_MAX) / UINT8_MAX;
}

static void parse_clear_depth(struct parser *parser)
{
    struct scene_command *command = parse_graphics_command(parser, COMMAND_CLEAR_DEPTH);
    command->clear.depth = (float)read_real(parser->in);
}

static void parse_clear_stencil(struct parser *parser)
{
    struct scene_command *command = parse_graphics_command(parser, COMMAND_CLEAR_STENCIL);
    command->clear.stencil = read_u32(parser->in, 0, UINT8_MAX);
}

/* A destination that has no size yet takes the source's. */
static void parse_copy(struct parser *parser)
{
    struct scene_command *command = add_command(parser, COMMAND_COPY);
    const struct scene_buffer *from = parse_reference(parser, NAME_BUFFER);
    read_word(parser->in, "TO");
    struct scene_buffer *to = parse_reference(parser, NAME_BUFFER);
    if (!from || !to)
        return;
    if (!to->count) {
        buffer_set_extent(to, from->width, from->height, from->depth);
        to->count = from->count;
    }
    command->copy.from = from;
    command->copy.to = to;
}

static void parse_expect(struct parser *parser)
{
    struct scene_command *command = add_command(parser, COMMAND_EXPECT);
    command->expectation = parse_expectation(parser);
}

static const struct statement repeatable[] = {
    {"RUN", parse_run},
    {"EXPECT", parse_expect},
    {"COPY", parse_copy},
    {"CLEAR", parse_clear},
    {"CLEAR_COLOR", parse_clear_color},
    {"CLEAR_DEPTH", parse_clear_depth},
    {"CLEAR_STENCIL", parse_clear_stencil},
    {0},
};

static void parse_repeat(struct parser *parser)
{
    struct reader *in = parser->in;
    uint32_t start = parser->scene->commands.count;
    add_command(parser, COMMAND_REPEAT)->repeat.times = read_u32(in, 1, UINT32_MAX);
    for (uint32_t line = in->line; reader_in_block(in, "REPEAT", line);) {
        if (!parse_statement(parser, repeatable))
            reader_expected(in, "RUN, EXPECT, COPY, a clear or END");
    }
    parser->scene->commands.items[start].repeat.length = parser->scene->commands.count - start - 1;
}

bool parse_command(struct parser *parser)
{
    static const struct statement blocks[] = {{"REPEAT", parse_repeat}, {0}};
    return parse_statement(parser, repeatable) || parse_statement(parser, blocks);
}
