/* The syntax of --arg. */
#include "driver/argument.h"

#include <string.h>

#include "sim/gpu.h"
#include "util/bits.h"
#include "util/number.h"
#include "util/text.h"

enum { MAX_LIST_BYTES = 1 << 28, MAX_STRUCT_DEPTH = 16 };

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

/* "1,2,0*14" */
static bool parse_list(struct arena *arena, const struct data_type *type, char *list,
                       struct argument *argument, struct error *error)
{
    const struct scalar *scalar = type->values.items;
    struct text bytes = {.arena = arena};

    for (char *item; (item = strsep(&list, ","));) {
        const char *number = strsep(&item, "*");
        uint64_t bits = 0, count = 1;
        if (!(scalar_is_float(scalar) ? number_parse_float
                                      : number_parse_bits)(number, scalar->bits, &bits, error) ||
            (item && !number_parse_u64(item, 1, MAX_LIST_BYTES, &count, error)))
            return false;
        if (bytes.length + count * type->size > MAX_LIST_BYTES)
            return fail(error, STATUS_BAD_INPUT, "a list is limited to %d MiB",
                        MAX_LIST_BYTES >> 20);
        while (count--)
            text_append_bytes(&bytes, (const char *)&bits, type->size);
    }
    argument->element_type = type;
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
    if (strcmp(kind, "data") == 0)
        return argument->element_type
                   ? parse_list(arena, argument->element_type, rest, argument, error)
                   : fail(error, STATUS_BAD_INPUT, "the form is data:TYPE=VALUE,...");
    const struct data_type *type = argument_type(arena, kind);
    argument->kind = ARGUMENT_VALUE;
    if (type)
        return parse_list(arena, type, rest, argument, error);
    return fail(error, STATUS_BAD_INPUT,
                "'%s' is not in, out, inout, data, local or a type such as i32, u8 or f64", kind);
}

static bool parse_typed(struct arena *arena, char *kind, char *rest, struct argument *argument,
                        struct error *error)
{
    const char *type = split_at_colon(kind);

    argument->element_type = type ? argument_type(arena, type) : NULL;
    if (type && !argument->element_type)
        return fail(error, STATUS_BAD_INPUT, "'%s' is not a type such as i32, u8 or f64", type);
    if (!parse(arena, kind, rest, argument, error))
        return false;
    if (!type)
        return true;
    if (argument->kind != ARGUMENT_BUFFER)
        return fail(error, STATUS_BAD_INPUT,
                    "only in, out, inout and data take a type of elements");
    return argument->size % argument->element_type->size == 0 ||
           fail(error, STATUS_BAD_INPUT, "its size is not a whole number of %s elements", type);
}

/* Cuts off the text up to a semicolon that is in no inner braces. */
static char *next_member(char **rest)
{
    char *member = *rest, *end = member;

    for (int depth = 0; end && *end && (depth || *end != ';'); end++)
        depth += (*end == '{') - (*end == '}');
    *rest = end && *end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return member;
}

static void pad_to(struct text *bytes, uint32_t alignment)
{
    while (bytes->length % alignment)
        text_append_bytes(bytes, "", 1);
}

/* Lays it out as C does, and returns its alignment. A buffer or LDS becomes a pointer. */
static uint32_t add_member(struct text *bytes, const struct argument *member, uint32_t alignment,
                           struct argument *whole)
{
    const enum address_space space =
        member->kind == ARGUMENT_LOCAL ? ADDRESS_SPACE_LOCAL : ADDRESS_SPACE_GLOBAL;
    const uint64_t null = 0;

    if (member->kind != ARGUMENT_VALUE) {
        pad_to(bytes, pointer_bytes(space));
        array_push(bytes->arena, &whole->pointers,
                   (struct argument_pointer){bytes->length, space, member});
        text_append_bytes(bytes, (const char *)&null, pointer_bytes(space));
        return pointer_bytes(space);
    }
    pad_to(bytes, alignment);
    array_foreach (inner, &member->pointers)
        array_push(
            bytes->arena, &whole->pointers,
            (struct argument_pointer){bytes->length + inner->offset, inner->space, inner->target});
    text_append_bytes(bytes, (const char *)member->data, member->size);
    return alignment;
}

/* Both return the alignment of what they parsed, or 0. */
static uint32_t parse_spec(struct arena *arena, char *spec, uint32_t depth,
                           struct argument *argument, struct error *error);

static uint32_t parse_struct(struct arena *arena, char *members, uint32_t depth,
                             struct argument *argument, struct error *error)
{
    struct text bytes = {.arena = arena};
    uint32_t largest = 1;

    if (depth > MAX_STRUCT_DEPTH || !*members || members[strlen(members) - 1] != '}')
        return fail(error, STATUS_BAD_INPUT, "the form is {SPEC;SPEC...}, at most %d deep",
                    MAX_STRUCT_DEPTH);
    members[strlen(members) - 1] = '\0';
    for (char *spec; (spec = next_member(&members));) {
        struct argument *member = arena_new(arena, struct argument);
        member->spec = arena_strdup(arena, spec);
        const uint32_t alignment = parse_spec(arena, spec, depth + 1, member, error);
        if (!alignment)
            return 0;
        const uint32_t placed = add_member(&bytes, member, alignment, argument);
        largest = MAX(largest, placed);
    }
    pad_to(&bytes, largest);
    argument->data = (const uint8_t *)bytes.chars;
    argument->size = bytes.length;
    return largest;
}

static bool skip(char **text, const char *prefix)
{
    const bool has_prefix = strncmp(*text, prefix, strlen(prefix)) == 0;

    *text += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

static uint32_t parse_spec(struct arena *arena, char *spec, uint32_t depth,
                           struct argument *argument, struct error *error)
{
    argument->kind = skip(&spec, "{") ? ARGUMENT_VALUE : ARGUMENT_BUFFER;
    if (argument->kind == ARGUMENT_VALUE || skip(&spec, "data={"))
        return parse_struct(arena, spec, depth, argument, error);
    char *kind = strsep(&spec, "=");
    if (!spec)
        return fail(error, STATUS_BAD_INPUT, "the form is KIND=VALUE, as in i32=7");
    if (!parse_typed(arena, kind, spec, argument, error))
        return 0;
    return argument->element_type ? argument->element_type->size : 1;
}

bool argument_parse(struct arena *arena, const char *spec, struct argument *argument,
                    struct error *error)
{
    char *rest = arena_strdup(arena, spec);

    *argument = (struct argument){.spec = spec, .is_inreg = skip(&rest, "inreg:")};
    if (strchr(rest, '=') && skip(&rest, "@"))
        argument->variable = strsep(&rest, "=");
    return parse_spec(arena, rest, 0, argument, error) || fail_in(error, "--arg %s", spec);
}

const struct argument *arguments_parse(struct arena *arena, const char *const *specs,
                                       uint32_t count, struct error *error)
{
    struct argument *arguments = arena_array(arena, struct argument, count + 1);

    for (uint32_t i = 0, first = 0, last = count; i < count; i++) {
        struct argument argument;
        if (!argument_parse(arena, specs[i], &argument, error))
            return NULL;
        arguments[argument.variable ? --last : first++] = argument;
    }
    return arguments;
}

void argument_list_files(struct arena *arena, const struct argument *argument,
                         struct path_list *inputs, struct path_list *outputs)
{
    if (argument->input_path)
        array_push(arena, inputs, argument->input_path);
    if (argument->output_path)
        array_push(arena, outputs, argument->output_path);
    array_foreach (pointer, &argument->pointers)
        argument_list_files(arena, pointer->target, inputs, outputs);
}
