/* The note of a shader.bin: a MessagePack map that mirrors struct program.
 *
 * A reader skips keys that it does not know and takes missing ones as zero, so a new member needs
 * only a new row here. The version rises only if an old reader would misread a new file. */
#include <stddef.h>

#include "isa/object/object.h"
#include "util/text.h"

enum { NOTE_VERSION = 1 };

enum member_kind { NUMBER, STRING, RECORD, LIST };

struct member {
    const char *key; /* NULL ends a record */
    size_t offset, size;
    enum member_kind kind;
    uint32_t largest;           /* of an enum or bool; 0 if any number will do */
    uint32_t repeat;            /* the length of a fixed array, whose elements have `size` */
    const struct member *parts; /* a RECORD's members, or the one that is a LIST's element */
};

/* What every ARRAY() looks like. */
struct list {
    char *items;
    uint32_t count, capacity;
};

#define MEMBER(type, name) #name, offsetof(struct type, name), sizeof((struct type *)0)->name
#define ELEMENT(type, members)                        \
    &(const struct member)                            \
    {                                                 \
        "", 0, sizeof(type), RECORD, .parts = members \
    }

static const struct member user_data_members[] = {
    {MEMBER(user_data, kind), .largest = USER_BASE_INSTANCE},
    {MEMBER(user_data, sgpr)},
    {MEMBER(user_data, dwords)},
    {MEMBER(user_data, index)},
    {0},
};

static const struct member arg_members[] = {
    {MEMBER(kernel_arg, name), STRING},
    {MEMBER(kernel_arg, type_name), STRING},
    {MEMBER(kernel_arg, kind), STRING},
    {MEMBER(kernel_arg, address_space), STRING},
    {MEMBER(kernel_arg, offset)},
    {MEMBER(kernel_arg, size)},
    {MEMBER(kernel_arg, pointee_align)},
    {MEMBER(kernel_arg, is_const), .largest = true},
    {MEMBER(kernel_arg, is_restrict), .largest = true},
    {MEMBER(kernel_arg, is_volatile), .largest = true},
    {0},
};

static const struct member binding_members[] = {
    {MEMBER(binding, name), STRING},
    {MEMBER(binding, kind), .largest = BINDING_VERTEX_INPUT},
    {MEMBER(binding, set)},
    {MEMBER(binding, binding)},
    {MEMBER(binding, count)},
    {MEMBER(binding, table_offset)},
    {0},
};

static const struct member varying_members[] = {
    {MEMBER(varying, location)},
    {MEMBER(varying, flat), .largest = true},
    {0},
};

static const struct member vertex_members[] = {
    {MEMBER(vertex_interface, writes_point_size), .largest = true},
    {MEMBER(vertex_interface, clip_distances), .largest = 8},
    {MEMBER(vertex_interface, cull_distances), .largest = 8},
    {0},
};

static const struct member pixel_members[] = {
    {MEMBER(pixel_interface, input_enable)},
    {MEMBER(pixel_interface, input_address)},
    {MEMBER(pixel_interface, color_formats) / MAX_COLOR_TARGETS, .repeat = MAX_COLOR_TARGETS,
     .largest = EXPORT_FORMAT_32_ABGR},
    {MEMBER(pixel_interface, writes_depth), .largest = true},
    {MEMBER(pixel_interface, writes_stencil), .largest = true},
    {MEMBER(pixel_interface, writes_sample_mask), .largest = true},
    {MEMBER(pixel_interface, discards), .largest = true},
    {MEMBER(pixel_interface, has_side_effects), .largest = true},
    {MEMBER(pixel_interface, early_tests), .largest = true},
    {0},
};

static const struct member kernel_members[] = {
    {MEMBER(kernel, name), STRING},
    {MEMBER(kernel, stage), .largest = STAGE_FRAGMENT},
    {MEMBER(kernel, environment), .largest = ENV_HSA},
    {MEMBER(kernel, entry)},
    {MEMBER(kernel, code_size)},
    {MEMBER(kernel, rsrc1)},
    {MEMBER(kernel, rsrc2)},
    {MEMBER(kernel, vgprs)},
    {MEMBER(kernel, sgprs)},
    {MEMBER(kernel, lds_bytes)},
    {MEMBER(kernel, scratch_bytes)},
    {MEMBER(kernel, scratch_element_bytes), .largest = 16},
    {MEMBER(kernel, dynamic_stack), .largest = true},
    {MEMBER(kernel, user_data), LIST, .parts = ELEMENT(struct user_data, user_data_members)},
    {MEMBER(kernel, group_size) / 3, .repeat = 3},
    {MEMBER(kernel, max_group_size)},
    {MEMBER(kernel, args), LIST, .parts = ELEMENT(struct kernel_arg, arg_members)},
    {MEMBER(kernel, kernarg_bytes)},
    {MEMBER(kernel, bindings), LIST, .parts = ELEMENT(struct binding, binding_members)},
    {MEMBER(kernel, push_constant_bytes)},
    {MEMBER(kernel, varyings), LIST, .parts = ELEMENT(struct varying, varying_members)},
    {MEMBER(kernel, vertex), RECORD, .parts = vertex_members},
    {MEMBER(kernel, pixel), RECORD, .parts = pixel_members},
    {0},
};

static const struct member relocation_members[] = {
    {MEMBER(relocation, kind), .largest = RELOCATE_64},
    {MEMBER(relocation, offset)},
    {MEMBER(relocation, addend)},
    {0},
};

static const struct member line_members[] = {
    {MEMBER(source_line, offset)},
    {MEMBER(source_line, line)},
    {0},
};

static const struct member string_element = {"", 0, sizeof(char *), STRING};

static const struct member program_members[] = {
    {"gpu", offsetof(struct program, target.name), sizeof(char *), STRING},
    {MEMBER(program, kernels), LIST, .parts = ELEMENT(struct kernel, kernel_members)},
    {MEMBER(program, relocations), LIST, .parts = ELEMENT(struct relocation, relocation_members)},
    {MEMBER(program, printf_formats), LIST, .parts = &string_element},
    {MEMBER(program, source_path), STRING},
    {MEMBER(program, lines), LIST, .parts = ELEMENT(struct source_line, line_members)},
    {0},
};

static const struct member program_record = {"", 0, 0, RECORD, .parts = program_members};

static void pack_string(msgpack_packer *packer, const char *string)
{
    msgpack_pack_str_with_body(packer, string, strlen(string));
}

static void pack_value(msgpack_packer *packer, const struct member *member, const char *value);

static void pack_elements(msgpack_packer *packer, const struct member *element, struct list list)
{
    msgpack_pack_array(packer, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        pack_value(packer, element, list.items + i * element->size);
}

static void pack_record(msgpack_packer *packer, const struct member *members, const char *record)
{
    size_t count = 0;
    while (members[count].key)
        count++;
    msgpack_pack_map(packer, count);
    for (const struct member *member = members; member->key; member++) {
        char *value = (char *)record + member->offset;
        pack_string(packer, member->key);
        if (member->repeat)
            pack_elements(packer, member, (struct list){value, member->repeat});
        else
            pack_value(packer, member, value);
    }
}

static void pack_value(msgpack_packer *packer, const struct member *member, const char *value)
{
    union {
        uint64_t number;
        const char *string;
        struct list list;
    } copy = {0};
    if (member->kind == RECORD) {
        pack_record(packer, member->parts, value);
        return;
    }
    memcpy(&copy, value, member->size);
    if (member->kind == NUMBER)
        msgpack_pack_uint64(packer, copy.number);
    else if (member->kind == STRING)
        pack_string(packer, copy.string ? copy.string : "");
    else
        pack_elements(packer, member->parts, copy.list);
}

static int append_bytes(void *text, const char *bytes, size_t length)
{
    text_append_bytes(text, bytes, length);
    return 0;
}

struct bytes note_pack(struct arena *arena, const struct program *program)
{
    struct text packed = {.arena = arena};
    msgpack_packer packer;
    msgpack_packer_init(&packer, &packed, append_bytes);
    msgpack_pack_map(&packer, 2);
    pack_string(&packer, "version");
    msgpack_pack_uint32(&packer, NOTE_VERSION);
    pack_string(&packer, "program");
    pack_value(&packer, &program_record, (const char *)program);
    return (struct bytes){(const uint8_t *)packed.chars, packed.length};
}

struct unpacker {
    struct arena *arena;
    struct error *error;
};

static bool unpack_value(const struct unpacker *unpacker, const struct member *member,
                         const msgpack_object *node, char *value);

static bool unpack_elements(const struct unpacker *unpacker, const struct member *element,
                            const msgpack_object *node, struct list list)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (!unpack_value(unpacker, element, metadata_item(node, i),
                          list.items + i * element->size))
            return false;
    return true;
}

static bool unpack_record(const struct unpacker *unpacker, const struct member *members,
                          const msgpack_object *map, char *record)
{
    for (const struct member *member = members; member->key; member++) {
        const msgpack_object *node = metadata_get(map, member->key);
        char *value = record + member->offset;
        if (member->repeat
                ? !unpack_elements(unpacker, member, node, (struct list){value, member->repeat})
                : !unpack_value(unpacker, member, node, value))
            return false;
    }
    return true;
}

static bool unpack_value(const struct unpacker *unpacker, const struct member *member,
                         const msgpack_object *node, char *value)
{
    if (member->kind == RECORD)
        return unpack_record(unpacker, member->parts, node, value);
    if (member->kind == LIST) {
        uint32_t count = metadata_count(node);
        struct list list = {arena_alloc(unpacker->arena, count * member->parts->size), count,
                            count};
        memcpy(value, &list, sizeof list);
        return unpack_elements(unpacker, member->parts, node, list);
    }
    if (member->kind == STRING) {
        const char *string = metadata_string(node);
        memcpy(value, &string, sizeof string);
        return true;
    }
    uint64_t number = metadata_number(node);
    memcpy(value, &number, member->size);
    return !member->largest || number <= member->largest ||
           fail(unpacker->error, STATUS_BAD_INPUT,
                "the note's \"%s\" has a value that this release does not know", member->key);
}

bool note_unpack(struct arena *arena, struct bytes note, struct program *program,
                 struct error *error)
{
    const msgpack_object *root = metadata_from_msgpack(arena, note, error);
    if (!root)
        return false;
    uint64_t version = metadata_number(metadata_get(root, "version"));
    if (!version)
        return fail(error, STATUS_BAD_INPUT, "the gcnsim note is damaged");
    if (version > NOTE_VERSION)
        return fail(error, STATUS_UNSUPPORTED, "this file needs a later release of gcnsim");
    struct unpacker unpacker = {arena, error};
    if (!unpack_value(&unpacker, &program_record, metadata_get(root, "program"), (char *)program))
        return false;
    if (!*program->source_path)
        program->source_path = NULL;
    return target_parse(program->target.name, &program->target, error);
}
