/* What the parts of the AmberScript parser share. Each parse_ function starts after its keyword. */
#ifndef DRIVER_SCENE_PARSER_H
#define DRIVER_SCENE_PARSER_H

#include "driver/scene/reader.h"
#include "driver/scene/scene.h"

/* Each kind has names of its own. */
enum name_kind { NAME_BUFFER, NAME_SAMPLER, NAME_SHADER, NAME_STRUCT, NAME_PIPELINE, NAME_FILE };

struct declaration {
    enum name_kind kind;
    const char *name;
    uint32_t line;
    void *object;
};

struct virtual_file {
    const char *text;
    uint32_t line_offset;
};

struct parser {
    struct reader *in;
    struct arena *arena;
    struct scene *scene;
    void *declarations;      /* a tsearch tree */
    uint32_t summed_buffers; /* how many of the first buffers are in summed_bytes */
    uint64_t summed_bytes;
    uint32_t vacuous_expectations; /* how many so far cannot fail */
    struct pipeline *pipeline;     /* whose block is being read */
};

/* A table of these ends with a NULL keyword. Without `parse`, `subject` is refused by name. */
struct statement {
    const char *keyword;
    void (*parse)(struct parser *parser);
    const char *subject;
};

extern const struct keyword compare_op_keywords[], stage_keywords[];

/* Parses one of the table's statements, or returns false if none comes next. */
bool parse_statement(struct parser *parser, const struct statement *statements);

void parser_declare(struct parser *parser, enum name_kind kind, const char *name, void *object);

/* NULL if there is none. */
void *parser_find(const struct parser *parser, enum name_kind kind, const char *name);

/* Reads a name. If it is not declared, fails and returns NULL. */
void *parse_reference(struct parser *parser, enum name_kind kind);

/* Reads a path, which is relative to the script. */
const char *parse_path(struct parser *parser);

/* Makes the error that a call has left in the reader the script's own, at the present line. */
void parser_adopt_error(struct parser *parser);

/* False if the scene's buffers have grown too large, or after any other mistake. */
bool parser_check_size(struct parser *parser);

/* Both return NULL after a mistake. */
const struct data_type *parse_data_type(struct parser *parser);
const struct data_type *parse_format(struct parser *parser);

void parse_set_and_binding(struct reader *in, uint32_t *set, uint32_t *binding);
void parse_device_feature(struct parser *parser);
void parse_extension(struct parser *parser);
void parse_virtual_file(struct parser *parser);
void parse_shader(struct parser *parser);
void parse_machine_interface(struct parser *parser, struct machine_interface *interface);
void parse_struct(struct parser *parser);
void parse_buffer(struct parser *parser);
void parse_image(struct parser *parser);
void parse_sampler(struct parser *parser);
void parse_pipeline(struct parser *parser);
void parse_derived_pipeline(struct parser *parser);
void parse_bind(struct parser *parser);
void parse_vertex_data(struct parser *parser);
void parse_index_data(struct parser *parser);
void parse_polygon_mode(struct parser *parser);
void parse_viewport(struct parser *parser);
void parse_depth(struct parser *parser);
void parse_stencil(struct parser *parser);
void parse_blend(struct parser *parser);
const struct expectation *parse_expectation(struct parser *parser);

/* Finds the "# gcnsim:" line, and refuses one that is mistyped or repeated. */
bool parse_options_line(struct arena *arena, struct scene *scene, const char *text,
                        struct error *error);

/* Parses RUN, CLEAR, EXPECT, REPEAT and the like, or returns false if none comes next. */
bool parse_command(struct parser *parser);

#endif
