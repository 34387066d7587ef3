/* The registers that a driver sets with PM4 packets. REG_NAME + n is the nth of a numbered row, and
 * NAME_FIELD is a field's mask in place, for field_get and field_put. */
#ifndef ISA_PM4_REGISTERS_H
#define ISA_PM4_REGISTERS_H

#include "isa/fields.h"
#include "isa/pm4/values.h"

#define REGISTER(name, ...) REGISTERS(name, 1, 0, __VA_ARGS__)
#define FIELD_MASK(high, low) ((int32_t)((UINT64_C(2) << (high)) - (UINT64_C(1) << (low))))

enum register_id {
    REG_NONE,
#define REGISTERS(name, count, ...) REG_##name, REG_##name##_LAST = REG_##name + (count) - 1,
#define FIELD(...)
#define UNMODELLED(...)
#include "isa/pm4/registers/all.def"
    REGISTER_COUNT,
};

enum {
#define REGISTERS(...)
#define FIELD(reg, name, high, low, levels) reg##_##name = FIELD_MASK(high, low),
#define UNMODELLED FIELD
#include "isa/pm4/registers/all.def"
};

/* Each space has its own packet, which counts dwords from the space's first byte address. */
enum {
    CONFIG_SPACE = 0x8000,
    SH_SPACE = 0xb000,
    CONTEXT_SPACE = 0x28000,
    CONTEXT_SPACE_END = 0x29000,
    UCONFIG_SPACE = 0x30000,
    REGISTER_SPACES_END = 0x40000,
};

struct register_file {
    uint32_t values[REGISTER_COUNT];
};

/* REGISTER_FIELD(file, DB_DEPTH_CONTROL, ZFUNC), and the same for the nth of a numbered row. */
#define REGISTER_FIELD(file, name, field) REGISTER_FIELD_AT(file, name, 0, field)
#define REGISTER_FIELD_AT(file, name, n, field) \
    field_get((file)->values[REG_##name + (n)], name##_##field)

static inline float register_float(const struct register_file *file, enum register_id id)
{
    return f32_from_bits(file->values[id]);
}

/* A base register holds bits 39:8 of an address, and the one called `high` bits 47:40. */
static inline uint64_t register_base(const struct register_file *file, enum register_id low,
                                     enum register_id high)
{
    return ((uint64_t)(file->values[high] & UINT8_MAX) << 32 | file->values[low]) << 8;
}

struct register_info {
    const char *name;
    uint8_t count, stride;
    uint32_t addresses[GFX_LEVEL_COUNT];
};

struct register_field {
    const char *name;
    uint32_t mask;
    uint16_t owner; /* the first enum register_id of its row */
    uint8_t levels; /* a bit for each */
};

/* The first register of the row that has this one. */
enum register_id register_row(enum register_id id);
const struct register_info *register_info(enum register_id row);

/* The byte address; 0 if this level lacks the register. */
uint32_t register_address(enum register_id id, enum gfx_level gfx);

/* All of them, by row; NULL past the last. */
const struct register_field *register_field_at(uint32_t index);

/* Finds registers by address. */
struct register_map {
    uint16_t ids[REGISTER_SPACES_END / 4];
};

/* The map must start as zeros. */
void register_map_init(struct register_map *map, enum gfx_level gfx);

static inline enum register_id register_map_find(const struct register_map *map, uint64_t address)
{
    return address < REGISTER_SPACES_END ? map->ids[address / 4] : REG_NONE;
}

/* Fails, with its name and value, if an UNMODELLED field of the compute registers, or else of all
 * the others, is not zero. */
bool registers_check_modelled(const struct register_file *file, enum gfx_level gfx, bool compute,
                              struct error *error);

#endif
