/* The register table, as data. */
#include "isa/pm4/registers.h"

#include "isa/pm4/table.h"
#include "util/array.h"

#define FIELD_ROW(reg, name, high, low, levels) {#name, (uint32_t)reg##_##name, REG_##reg, levels},

static const struct register_info rows[REGISTER_COUNT] = {
#define REGISTERS(name, count, stride, ...) [REG_##name] = {#name, count, stride, __VA_ARGS__},
#define FIELD(...)
#define UNMODELLED(...)
#include "isa/pm4/registers/all.def"
};

static const struct register_field fields[] = {
#define REGISTERS(...)
#define FIELD FIELD_ROW
#define UNMODELLED FIELD_ROW
#include "isa/pm4/registers/all.def"
};

static const struct register_field unmodelled_fields[] = {
#define REGISTERS(...)
#define FIELD(...)
#define UNMODELLED FIELD_ROW
#include "isa/pm4/registers/all.def"
};

enum register_id register_row(enum register_id id)
{
    while (id && !rows[id].name)
        id--;
    return id;
}

const struct register_info *register_info(enum register_id row)
{
    return &rows[row];
}

uint32_t register_address(enum register_id id, enum gfx_level gfx)
{
    const enum register_id row = register_row(id);
    const uint32_t first = rows[row].addresses[gfx];

    return first ? first + (id - row) * rows[row].stride : 0;
}

const struct register_field *register_field_at(uint32_t index)
{
    return index < COUNT_OF(fields) ? &fields[index] : NULL;
}

void register_map_init(struct register_map *map, enum gfx_level gfx)
{
    for (enum register_id row = REG_NONE + 1; row < REGISTER_COUNT; row += rows[row].count) {
        for (uint32_t n = 0; rows[row].addresses[gfx] && n < rows[row].count; n++)
            map->ids[(rows[row].addresses[gfx] + n * rows[row].stride) / 4] = row + n;
    }
}

static bool is_compute_register(enum register_id id)
{
    return id >= REG_COMPUTE_DISPATCH_INITIATOR && id <= REG_COMPUTE_USER_DATA_LAST;
}

bool registers_check_modelled(const struct register_file *file, enum gfx_level gfx, bool compute,
                              struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(unmodelled_fields); i++) {
        const struct register_field *field = &unmodelled_fields[i];
        const struct register_info *row = &rows[field->owner];
        if (!get_bit(field->levels, gfx) || is_compute_register(field->owner) != compute)
            continue;
        for (uint32_t n = 0; n < row->count; n++) {
            const uint32_t value = field_get(file->values[field->owner + n], field->mask);
            if (value)
                return fail(error, STATUS_UNSUPPORTED, "%s.%s = %u is not supported", row->name,
                            field->name, value);
        }
    }
    return true;
}
