/* Metadata as a tree of msgpack objects in an arena, whether it came as MessagePack or YAML.
 * The accessors take NULL, and give NULL or a default for what is missing or of another type. */
#ifndef ISA_OBJECT_METADATA_H
#define ISA_OBJECT_METADATA_H

#include <msgpack.h>

#include "util/file.h"

const msgpack_object *metadata_from_msgpack(struct arena *arena, struct bytes packed,
                                            struct error *error);
const msgpack_object *metadata_from_yaml(struct arena *arena, struct bytes yaml,
                                         struct error *error);

const msgpack_object *metadata_get(const msgpack_object *map, const char *key);
const msgpack_object *metadata_item(const msgpack_object *array, uint32_t index);
uint32_t metadata_count(const msgpack_object *array);

/* Also reads YAML's scalars, which all stay strings: "0x10", "true". */
uint64_t metadata_number(const msgpack_object *node);

/* "" by default. */
const char *metadata_string(const msgpack_object *node);
bool metadata_equals(const msgpack_object *node, const char *string);

#endif
