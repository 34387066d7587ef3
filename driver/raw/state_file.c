/* The JSON file of a raw state. JSON has no hexadecimal, so any number may be a string. */
#include <inttypes.h>

#include "driver/raw/state.h"
#include "isa/fields.h"
#include "util/json_file.h"
#include "util/number.h"
#include "util/text.h"

enum { STATE_VERSION = 2 }; /* version 1 takes tiling 0 for packed rows */

struct state_reader {
    struct arena *arena;
    const char *path;
    const struct target *target;
    struct raw_state *state;
};

/* A value as it would be written for `eval`. Whatever is no number or list becomes no number. */
static void append_value(struct text *text, const json_t *value)
{
    size_t index;
    const json_t *item;

    if (json_is_integer(value))
        text_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        text_printf(text, "%#.17g", json_real_value(value));
    else if (json_is_string(value))
        text_append(text, json_string_value(value));
    json_array_foreach (value, index, item) {
        text_append(text, index ? "," : "");
        append_value(text, item);
    }
}

static const char *value_text(struct arena *arena, const json_t *value)
{
    struct text text = {.arena = arena};
    append_value(&text, value);
    return text_string(&text);
}

/* Leaves the number alone if the object lacks the key. */
static bool read_number(const struct state_reader *reader, const json_t *object, const char *key,
                        uint64_t limit, uint64_t *number, struct error *error)
{
    const json_t *value = json_object_get(object, key);
    return !value || number_parse_u64(value_text(reader->arena, value), 0, limit, number, error) ||
           fail_in(error, "%s", key);
}

static bool read_words(struct arena *arena, const json_t *list, struct bytes *contents,
                       struct error *error)
{
    uint32_t *words = arena_array(arena, uint32_t, json_array_size(list));
    size_t index;
    const json_t *item;

    if (!json_is_array(list))
        return fail(error, STATUS_BAD_INPUT, "words is not a list");
    json_array_foreach (list, index, item) {
        uint64_t bits = 0;
        if (!register_parse_value(value_text(arena, item), 32, &bits, error))
            return fail_in(error, "words");
        words[index] = (uint32_t)bits;
    }
    *contents = (struct bytes){(const uint8_t *)words, json_array_size(list) * sizeof *words};
    return true;
}

static bool read_range(const struct state_reader *reader, json_t *object,
                       struct mapped_range *range, struct error *error)
{
    struct arena *arena = reader->arena;
    const char *file = NULL, *save = NULL;
    json_t *words = NULL, *unused = NULL;
    json_error_t problem;

    if (json_unpack_ex(object, &problem, JSON_STRICT, "{s:o, s?o, s?s, s?o, s?s}", "address",
                       &unused, "size", &unused, "file", &file, "words", &words, "save", &save))
        return fail(error, STATUS_BAD_INPUT, "%s", problem.text);
    if (file && words)
        return fail(error, STATUS_BAD_INPUT, "give a file or words, not both");
    if ((file &&
         !file_read(arena, path_beside(arena, reader->path, file), &range->contents, error)) ||
        (words && !read_words(arena, words, &range->contents, error)))
        return false;
    range->size = range->contents.size;
    if (!read_number(reader, object, "address", UINT64_MAX, &range->address, error) ||
        !read_number(reader, object, "size", ALLOCATION_LIMIT, &range->size, error))
        return false;
    range->contents.size = MIN(range->contents.size, range->size);
    range->save_path = save ? path_beside(arena, reader->path, save) : NULL;
    range->name = file ? arena_strdup(arena, file)
                       : arena_printf(arena, "memory[%u]", reader->state->memory.count);
    return range->size || fail(error, STATUS_BAD_INPUT, "it has no bytes: give a size");
}

static bool read_memory(const struct state_reader *reader, const json_t *list, struct error *error)
{
    size_t index;
    json_t *item;

    if (list && !json_is_array(list))
        return fail(error, STATUS_BAD_INPUT, "memory is not a list");
    json_array_foreach (list, index, item) {
        struct mapped_range range = {0};
        if (!read_range(reader, item, &range, error))
            return fail_in(error, "memory[%zu]", index);
        array_push(reader->arena, &reader->state->memory, range);
    }
    return true;
}

static bool read_registers(const struct state_reader *reader, json_t *object, struct error *error)
{
    const char *name;
    const json_t *value;

    if (object && !json_is_object(object))
        return fail(error, STATUS_BAD_INPUT, "registers is not an object");
    json_object_foreach (object, name, value) {
        if (!registers_assign(&reader->state->registers, reader->target->gfx, name,
                              value_text(reader->arena, value), error))
            return false;
    }
    return true;
}

/* An object whose keys are the indices of the entries that differ from the chip's. */
static bool read_table(const struct state_reader *reader, const json_t *root, const char *key,
                       uint32_t *table, uint32_t count, struct error *error)
{
    json_t *object = json_object_get(root, key), *value;
    const char *name;
    uint32_t index;

    if (object && (!json_is_object(object) || reader->target->gfx >= GFX9))
        return fail(error, STATUS_BAD_INPUT, "%s is an object, for chips before gfx9", key);
    json_object_foreach (object, name, value) {
        if (!number_parse_u32(name, 0, count - 1, &index, error) ||
            !number_parse_u32(value_text(reader->arena, value), 0, UINT32_MAX, &table[index],
                              error))
            return fail_in(error, "%s", key);
    }
    return true;
}

static bool read_setup(const struct state_reader *reader, const json_t *root, struct error *error)
{
    struct raw_state *state = reader->state;
    uint64_t rsrc1 = state->rsrc1, rsrc2 = state->rsrc2, inputs = state->ps_input_ena;

    if (!read_number(reader, root, "entry", UINT32_MAX, &state->entry, error) ||
        !read_number(reader, root, "rsrc1", UINT32_MAX, &rsrc1, error) ||
        !read_number(reader, root, "rsrc2", UINT32_MAX, &rsrc2, error) ||
        !read_number(reader, root, "ps_input_ena", UINT16_MAX, &inputs, error) ||
        !read_table(reader, root, "tile_modes", state->tiling.tile_modes, TILE_MODE_COUNT, error) ||
        !read_table(reader, root, "macro_tile_modes", state->tiling.macro_tile_modes,
                    MACRO_TILE_MODE_COUNT, error))
        return false;
    state->ps_input_ena = (uint32_t)inputs;
    state->rsrc1 = (uint32_t)rsrc1;
    state->rsrc2 = (uint32_t)rsrc2;
    if (state->stage == STAGE_COMPUTE && state->rsrc2 & RSRC2_LDS_SIZE)
        state->lds_bytes = field_get(state->rsrc2, RSRC2_LDS_SIZE) * reader->target->lds_granule;
    return true;
}

static bool read_root(const struct state_reader *reader, json_t *root, struct error *error)
{
    const json_t *version = json_object_get(root, "version");
    json_t *registers = NULL, *memory = NULL, *lds = NULL, *unused = NULL;
    const char *stage = NULL;
    json_error_t problem;

    if (version && (json_integer_value(version) < 1 || json_integer_value(version) > STATE_VERSION))
        return fail(error, STATUS_UNSUPPORTED,
                    "only versions 1 to %d of the state file are supported", STATE_VERSION);
    if (version)
        reader->state->version = json_integer_value(version);
    if (json_unpack_ex(root, &problem, JSON_STRICT,
                       "{s?o, s?s, s?o, s?o, s?o, s?o, s?o, s?o, s?o, s?o, s?o, s?o}", "version",
                       &unused, "stage", &stage, "entry", &unused, "rsrc1", &unused, "rsrc2",
                       &unused, "registers", &registers, "memory", &memory, "lds", &lds, "exports",
                       &unused, "ps_input_ena", &unused, "tile_modes", &unused, "macro_tile_modes",
                       &unused))
        return fail(error, STATUS_BAD_INPUT, "%s", problem.text);
    return (!stage || stage_parse(stage, &reader->state->stage, error)) &&
           read_setup(reader, root, error) && read_registers(reader, registers, error) &&
           read_memory(reader, memory, error) &&
           (!lds || read_words(reader->arena, lds, &reader->state->lds, error) ||
            fail_in(error, "lds"));
}

bool state_read(struct arena *arena, const char *path, const struct target *target,
                struct raw_state *state, struct error *error)
{
    json_t *root = json_file_read(path, error);

    if (!root)
        return false;
    bool read = read_root(&(struct state_reader){arena, path, target, state}, root, error);
    json_decref(root);
    return read || fail_in(error, "%s", path);
}

void state_list_files(struct arena *arena, const char *path, struct path_list *inputs,
                      struct path_list *outputs)
{
    struct error left_to_state_read;
    json_t *root = json_file_read(path, &left_to_state_read), *range;
    size_t index;

    json_array_foreach (json_object_get(root, "memory"), index, range) {
        const char *file = json_string_value(json_object_get(range, "file"));
        const char *save = json_string_value(json_object_get(range, "save"));
        if (file)
            array_push(arena, inputs, path_beside(arena, path, file));
        if (save)
            array_push(arena, outputs, path_beside(arena, path, save));
    }
    json_decref(root);
}

static json_t *dump_lanes(const uint32_t values[WAVE_LANES])
{
    json_t *lanes = json_array();

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        json_array_append_new(lanes, json_sprintf("0x%08x", values[lane]));
    return lanes;
}

json_t *registers_dump(struct arena *arena, const struct registers *registers, enum gfx_level gfx)
{
    json_t *object = json_object();
    struct named_register named;

    for (uint32_t next = 0; registers_next(registers, gfx, &next, &named);) {
        json_object_set_new(object, named.name,
                            place_lanes(named.place) > 1
                                ? dump_lanes(registers->values[named.place])
                                : json_string(registers_show(arena, registers, &named, 0)));
    }
    return object;
}

static json_t *dump_export(uint32_t target, const struct export_slot *slot)
{
    json_t *channels = json_array();

    for (uint32_t channel = 0; channel < (slot->compr ? 2U : 4U); channel++) {
        bool enabled = slot->enable & (slot->compr ? 3U << 2 * channel : 1U << channel);
        json_array_append_new(channels, enabled ? dump_lanes(slot->values[channel]) : json_null());
    }
    return json_pack("{s:i, s:b, s:o, s:o}", "target", target, "compressed", slot->compr, "lanes",
                     json_sprintf("0x%016" PRIx64, slot->lanes), "values", channels);
}

json_t *state_dump(struct arena *arena, const struct raw_state *state,
                   const struct raw_result *result, enum gfx_level gfx)
{
    struct registers *registers = arena_copy(arena, &result->registers, sizeof *registers);
    json_t *exports = json_array();

    for (uint32_t place = 0; place < PLACE_COUNT; place++)
        registers->present[place] |= state->registers.present[place];
    foreach_bit (target, result->exported)
        json_array_append_new(exports, dump_export(target, &result->exports[target]));
    return json_pack("{s:i, s:s, s:o, s:o, s:o, s:o}", "version", state->version, "stage",
                     stage_name(state->stage), "rsrc1", json_sprintf("0x%08x", state->rsrc1),
                     "rsrc2", json_sprintf("0x%08x", state->rsrc2), "registers",
                     registers_dump(arena, registers, gfx), "exports", exports);
}
