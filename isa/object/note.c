/* Packs and unpacks the note of a shader.bin: a MessagePack map that mirrors struct program. */
#include "isa/object/note.h"

#include "isa/object/note_members.h"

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
    if (member->kind == RECORD) {
        pack_record(packer, member->parts, value);
        return;
    }
    union member_value copy = member_value(member, value);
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
    pack_record(&packer, note_program_members, (const char *)program);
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

static bool check_version(const msgpack_object *root, struct error *error)
{
    uint64_t version = metadata_number(metadata_get(root, "version"));
    if (!version)
        return fail(error, STATUS_BAD_INPUT, "the gcnsim note is damaged: it has no version");
    return version <= NOTE_VERSION ||
           fail(error, STATUS_UNSUPPORTED, "this file needs a later release of gcnsim");
}

bool note_unpack(struct arena *arena, struct bytes note, struct program *program,
                 struct error *error)
{
    const struct unpacker unpacker = {arena, error};
    const msgpack_object *root = metadata_from_msgpack(arena, note, error);
    if (!root || !check_version(root, error) ||
        !unpack_record(&unpacker, note_program_members, metadata_get(root, "program"),
                       (char *)program))
        return false;
    if (!*program->source_path)
        program->source_path = NULL;
    array_foreach (row, &program->lines)
        row->path = *row->path ? row->path : NULL;
    return target_parse(program->target.name, &program->target, error);
}

bool note_unpack_kernel(struct arena *arena, const msgpack_object *root, struct kernel *kernel,
                        struct error *error)
{
    const struct unpacker unpacker = {arena, error};
    *kernel = (struct kernel){0};
    return check_version(root, error) &&
           unpack_record(&unpacker, note_kernel_members, root, (char *)kernel);
}
