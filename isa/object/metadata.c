/* Reads metadata through libmsgpack and libyaml. */
#include "isa/object/metadata.h"

#include <yaml.h>

#include "util/array.h"

enum { MAX_DEPTH = 32 };

static void move_to_arena(struct arena *arena, msgpack_object *node)
{
    if (node->type == MSGPACK_OBJECT_STR) {
        node->via.str.ptr = arena_strndup(arena, node->via.str.ptr, node->via.str.size);
        node->via.str.size = (uint32_t)strlen(node->via.str.ptr);
    } else if (node->type == MSGPACK_OBJECT_ARRAY && node->via.array.size) {
        msgpack_object_array *array = &node->via.array;
        array->ptr = arena_copy(arena, array->ptr, array->size * sizeof *array->ptr);
        for (uint32_t i = 0; i < array->size; i++)
            move_to_arena(arena, &array->ptr[i]);
    } else if (node->type == MSGPACK_OBJECT_MAP && node->via.map.size) {
        msgpack_object_map *map = &node->via.map;
        map->ptr = arena_copy(arena, map->ptr, map->size * sizeof *map->ptr);
        for (uint32_t i = 0; i < map->size; i++) {
            move_to_arena(arena, &map->ptr[i].key);
            move_to_arena(arena, &map->ptr[i].val);
        }
    }
}

/* What follows an item's first byte: a big-endian count, then bytes or further items. */
struct item_shape {
    uint8_t count_bytes, fixed_bytes, bytes_each, items_each;
};

static struct item_shape shape_of(uint8_t tag, uint64_t *count)
{
    /* clang-format off */
    static const struct item_shape from_0xc4[] = {
        {1, 0, 1}, {2, 0, 1}, {4, 0, 1},                        /* bin */
        {1, 1, 1}, {2, 1, 1}, {4, 1, 1},                        /* ext */
        {0, 4}, {0, 8},                                         /* float */
        {0, 1}, {0, 2}, {0, 4}, {0, 8},                         /* uint */
        {0, 1}, {0, 2}, {0, 4}, {0, 8},                         /* int */
        {0, 2}, {0, 3}, {0, 5}, {0, 9}, {0, 17},                /* fixext */
        {1, 0, 1}, {2, 0, 1}, {4, 0, 1},                        /* str */
        {2, 0, 0, 1}, {4, 0, 0, 1}, {2, 0, 0, 2}, {4, 0, 0, 2}, /* array, map */
    };
    /* clang-format on */
    enum { FIXMAP = 0x80, FIXARRAY = 0x90, FIXSTR = 0xa0, NIL = 0xc0, BIN8 = 0xc4 };
    *count = 0;
    if (tag < FIXMAP || tag >= NIL)
        return (size_t)(tag - BIN8) < COUNT_OF(from_0xc4) ? from_0xc4[tag - BIN8]
                                                          : (struct item_shape){0};
    *count = tag >= FIXSTR ? tag - FIXSTR : tag % 16;
    return (struct item_shape){.bytes_each = tag >= FIXSTR,
                               .items_each = (tag < FIXSTR) + (tag < FIXARRAY)};
}

/* libmsgpack allocates for any count that it reads, so four bad bytes could cost 200 GB. */
static bool counts_fit(struct bytes packed)
{
    uint64_t at = 0, count;
    for (uint64_t items = 1; items > 0; items--) {
        if (at + items > packed.size)
            return false;
        struct item_shape shape = shape_of(packed.data[at++], &count);
        for (uint32_t i = 0; i < shape.count_bytes && at < packed.size; i++)
            count = count << 8 | packed.data[at++];
        at += shape.fixed_bytes + count * shape.bytes_each;
        items += count * shape.items_each;
    }
    return true;
}

const msgpack_object *metadata_from_msgpack(struct arena *arena, struct bytes packed,
                                            struct error *error)
{
    msgpack_unpacked unpacked;
    msgpack_object *root = NULL;
    msgpack_unpacked_init(&unpacked);
    if (counts_fit(packed) && msgpack_unpack_next(&unpacked, (const char *)packed.data, packed.size,
                                                  NULL) == MSGPACK_UNPACK_SUCCESS) {
        root = arena_copy(arena, &unpacked.data, sizeof *root);
        move_to_arena(arena, root);
    } else {
        fail(error, STATUS_BAD_INPUT, "the metadata is damaged");
    }
    msgpack_unpacked_destroy(&unpacked);
    return root;
}

struct yaml_reader {
    struct arena *arena;
    yaml_document_t *document;
    size_t nodes_left; /* aliases could otherwise multiply without end */
};

static bool convert(struct yaml_reader *reader, int index, uint32_t depth, msgpack_object *node)
{
    const yaml_node_t *yaml = yaml_document_get_node(reader->document, index);
    if (!yaml || depth > MAX_DEPTH || !reader->nodes_left--)
        return false;
    if (yaml->type == YAML_SCALAR_NODE) {
        const char *string = arena_strdup(reader->arena, (const char *)yaml->data.scalar.value);
        *node = (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {strlen(string), string}};
    } else if (yaml->type == YAML_SEQUENCE_NODE) {
        const yaml_node_item_t *from = yaml->data.sequence.items.start;
        uint32_t count = yaml->data.sequence.items.top - from;
        msgpack_object *items = arena_array(reader->arena, msgpack_object, count);
        *node = (msgpack_object){MSGPACK_OBJECT_ARRAY, .via.array = {count, items}};
        for (uint32_t i = 0; i < count; i++)
            if (!convert(reader, from[i], depth + 1, &items[i]))
                return false;
    } else {
        const yaml_node_pair_t *from = yaml->data.mapping.pairs.start;
        uint32_t count = yaml->data.mapping.pairs.top - from;
        msgpack_object_kv *pairs = arena_array(reader->arena, msgpack_object_kv, count);
        *node = (msgpack_object){MSGPACK_OBJECT_MAP, .via.map = {count, pairs}};
        for (uint32_t i = 0; i < count; i++)
            if (!convert(reader, from[i].key, depth + 1, &pairs[i].key) ||
                !convert(reader, from[i].value, depth + 1, &pairs[i].val))
                return false;
    }
    return true;
}

const msgpack_object *metadata_from_yaml(struct arena *arena, struct bytes yaml,
                                         struct error *error)
{
    yaml_parser_t parser;
    yaml_document_t document;
    msgpack_object *root = arena_new(arena, msgpack_object);
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, yaml.data, strnlen((const char *)yaml.data, yaml.size));
    bool ok = yaml_parser_load(&parser, &document);
    if (ok) {
        struct yaml_reader reader = {arena, &document, yaml.size};
        ok = convert(&reader, 1, 0, root) ||
             fail(error, STATUS_BAD_INPUT, "the metadata is empty, or nested too deeply");
        yaml_document_delete(&document);
    } else {
        fail(error, STATUS_BAD_INPUT, "line %zu of the metadata: %s", parser.problem_mark.line + 1,
             parser.problem);
    }
    yaml_parser_delete(&parser);
    return ok ? root : NULL;
}

bool metadata_equals(const msgpack_object *node, const char *string)
{
    return node && node->type == MSGPACK_OBJECT_STR && !strcmp(node->via.str.ptr, string);
}

const msgpack_object *metadata_get(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (metadata_equals(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

uint32_t metadata_count(const msgpack_object *array)
{
    return array && array->type == MSGPACK_OBJECT_ARRAY ? array->via.array.size : 0;
}

const msgpack_object *metadata_item(const msgpack_object *array, uint32_t index)
{
    return index < metadata_count(array) ? &array->via.array.ptr[index] : NULL;
}

uint64_t metadata_number(const msgpack_object *node)
{
    switch (node ? node->type : MSGPACK_OBJECT_NIL) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return node->via.u64;
    case MSGPACK_OBJECT_BOOLEAN:
        return node->via.boolean;
    case MSGPACK_OBJECT_STR:
        return metadata_equals(node, "true") ? 1 : strtoull(node->via.str.ptr, NULL, 0);
    default:
        return 0;
    }
}

const char *metadata_string(const msgpack_object *node)
{
    return node && node->type == MSGPACK_OBJECT_STR ? node->via.str.ptr : "";
}
