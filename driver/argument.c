/* The syntax of --arg. */
#include "driver/argument.h"

#include <string.h>

#include "sim/gpu.h"
#include "util/number.h"
#include "util/text.h"

static const struct {
    const char *name, *in_scenes;
} value_types[] = {
    {"i8", "int8"},     {"u8", "uint8"},   {"i16", "int16"},  {"u16", "uint16"},
    {"i32", "int32"},   {"u32", "uint32"}, {"i64", "int64"},  {"u64", "uint64"},
    {"f16", "float16"}, {"f32", "float"},  {"f64", "double"},
};

const struct data_type *argument_type(struct arena *arena, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(value_types); i++) {
        if (strcmp(name, value_types[i].name) == 0)
            return data_type_from_name(arena, value_types[i].in_scenes, LAYOUT_STD430);
    }
    return NULL;
}

static bool parse_value(struct arena *arena, const struct scalar *type, char *list,
                        struct argument *argument, struct error *error)
{
    struct text bytes = {.arena = arena};

    for (const char *item; (item = strsep(&list, ","));) {
        uint64_t bits = 0;
        if (!(scalar_is_float(type) ? number_parse_float : number_parse_bits)(item, type->bits,
                                                                              &bits, error))
            return false;
        text_append_bytes(&bytes, (const char *)&bits, type->bits / 8);
    }
    argument->kind = ARGUMENT_VALUE;
    argument->data = (const uint8_t *)bytes.chars;
    argument->size = bytes.length;
    return true;
}

static bool read_buffer(struct arena *arena, const char *path, struct argument *argument,
                        struct error *error)
{
    struct bytes contents;
    if (!file_read(arena, path, &contents, error))
        return false;
    argument->input_path = path;
    argument->data = contents.data;
    argument->size = contents.size;
    return true;
}

/* Cuts the text at its last colon and returns what follows, or NULL if a side is missing. */
static char *split_at_colon(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon || colon == text || !colon[1])
        return NULL;
    *colon = '\0';
    return colon + 1;
}

static bool parse(struct arena *arena, const char *kind, char *rest, struct argument *argument,
                  struct error *error)
{
    if (strcmp(kind, "in") == 0)
        return read_buffer(arena, rest, argument, error);
    if (strcmp(kind, "out") == 0) {
        const char *size = split_at_colon(rest);
        argument->output_path = rest;
        return size ? number_parse_u64(size, 0, ALLOCATION_LIMIT, &argument->size, error)
                    : fail(error, STATUS_BAD_INPUT, "the form is out=FILE:BYTES");
    }
    if (strcmp(kind, "inout") == 0) {
        argument->output_path = split_at_colon(rest);
        return argument->output_path
                   ? read_buffer(arena, rest, argument, error)
                   : fail(error, STATUS_BAD_INPUT, "the form is inout=FILE:OUTFILE");
    }
    if (strcmp(kind, "local") == 0) {
        argument->kind = ARGUMENT_LOCAL;
        return number_parse_u64(rest, 0, MAX_LDS_BYTES, &argument->size, error);
    }
    const struct data_type *type = argument_type(arena, kind);
    if (type)
        return parse_value(arena, type->values.items, rest, argument, error);
    return fail(error, STATUS_BAD_INPUT,
                "'%s' is not in, out, inout, local or a type such as i32, u8 or f64", kind);
}

static bool parse_typed(struct arena *arena, char *kind, char *rest, struct argument *argument,
                        struct error *error)
{
    const char *type = split_at_colon(kind);

    if (!parse(arena, kind, rest, argument, error))
        return false;
    if (!type)
        return true;
    if (argument->kind != ARGUMENT_BUFFER)
        return fail(error, STATUS_BAD_INPUT, "only in, out and inout take a type of elements");
    argument->element_type = argument_type(arena, type);
    if (!argument->element_type)
        return fail(error, STATUS_BAD_INPUT, "'%s' is not a type such as i32, u8 or f64", type);
    return argument->size % argument->element_type->size == 0 ||
           fail(error, STATUS_BAD_INPUT, "its size is not a whole number of %s elements", type);
}

bool argument_parse(struct arena *arena, const char *spec, struct argument *argument,
                    struct error *error)
{
    char *rest = arena_strdup(arena, spec);
    char *kind = strsep(&rest, "=");

    *argument = (struct argument){.kind = ARGUMENT_BUFFER, .spec = spec};
    if (!rest)
        return fail(error, STATUS_BAD_INPUT, "--arg %s: the form is KIND=VALUE, as in i32=7", spec);
    return parse_typed(arena, kind, rest, argument, error) || fail_in(error, "--arg %s", spec);
}
