/* STRUCT, and the names of types and formats. */
#include "driver/scene/parser.h"

enum { MAX_STRUCT_DEPTH = 32 };

static struct struct_member parse_member(struct parser *parser)
{
    struct reader *in = parser->in;
    struct struct_member member = {.type_name = read_name(in, "a type")};
    member.nested = parser_find(parser, NAME_STRUCT, member.type_name);
    if (!member.nested) {
        const struct data_type *type =
            data_type_from_name(parser->arena, member.type_name, LAYOUT_STD430);
        if (!type || type->is_format)
            reader_fail(in, "'%s' is not a type for a member", member.type_name);
    }
    read_name(in, "the member's name");
    while (!reader_at_line_end(in)) {
        if (read_optional(in, "OFFSET")) {
            member.has_offset = true;
            member.offset = read_u32(in, 0, MAX_TYPE_BYTES);
        } else if (read_optional(in, "ARRAY_STRIDE")) {
            member.array_stride = read_u32(in, 1, MAX_TYPE_BYTES);
        } else if (read_optional(in, "MATRIX_STRIDE")) {
            member.matrix_stride = read_u32(in, 1, MAX_TYPE_BYTES);
        } else {
            reader_expected(in, "OFFSET, ARRAY_STRIDE or MATRIX_STRIDE");
        }
    }
    return member;
}

void parse_struct(struct parser *parser)
{
    struct reader *in = parser->in;
    struct struct_type *type = arena_new(parser->arena, struct struct_type);
    type->name = read_name(in, "the struct's name");
    if (read_optional(in, "STRIDE"))
        type->stride = read_u32(in, 1, MAX_TYPE_BYTES);
    read_line_end(in);
    for (uint32_t line = in->line; reader_in_block(in, "STRUCT", line);) {
        struct struct_member member = parse_member(parser);
        array_push(parser->arena, &type->members, member);
        if (member.nested)
            type->depth = MAX(type->depth, member.nested->depth + 1);
    }
    if (!type->members.count)
        reader_fail(in, "struct '%s' has no members", type->name);
    if (type->depth > MAX_STRUCT_DEPTH)
        reader_fail(in, "structs are nested more than %d deep", MAX_STRUCT_DEPTH);
    parser_declare(parser, NAME_STRUCT, type->name, type);
}

const struct data_type *parse_format(struct parser *parser)
{
    const char *name = read_name(parser->in, "a format");
    const struct data_type *type = data_type_from_format(parser->arena, name);
    if (!type)
        reader_fail(parser->in, "'%s' is not a format", name);
    return type;
}

const struct data_type *parse_data_type(struct parser *parser)
{
    static const struct keyword layouts[] = {
        {"STD140", LAYOUT_STD140}, {"STD430", LAYOUT_STD430}, {0}};

    const char *name = read_name(parser->in, "a type");
    uint32_t layout = LAYOUT_STD430;
    read_optional_keyword(parser->in, layouts, &layout);

    const struct struct_type *declared = parser_find(parser, NAME_STRUCT, name);
    const struct data_type *type = declared ? data_type_from_struct(parser->arena, declared, layout)
                                            : data_type_from_name(parser->arena, name, layout);
    if (!type && declared)
        reader_fail(parser->in, "the members of '%s' overlap, or take over %d bytes or its STRIDE",
                    name, MAX_TYPE_BYTES);
    else if (!type)
        reader_fail(parser->in, "'%s' is not a type, a format or a struct", name);
    return type;
}
