/* The names and the values of registers in `eval` and in state files. */
#include "driver/raw/registers.h"

#include <stdio.h>
#include <strings.h>

#include "isa/fields.h"
#include "util/number.h"

enum { MAX_VALUE_CHARS = 63, SPECIAL_COUNT = 10 };

struct special_names {
    struct named_register items[SPECIAL_COUNT];
};

/* The first row that covers a place is the name under which it is shown. */
static struct special_names special_names(enum gfx_level gfx)
{
    return (struct special_names){{
        {"vcc", SGPR_VCC, 2},
        {"exec", SGPR_EXEC, 2},
        {"flat_scratch", flat_scratch_sgpr(gfx), 2},
        {"m0", SGPR_M0, 1},
        {"scc", PLACE_SCC, 1},
        {"mode", PLACE_MODE, 1},
        {"vcc_lo", SGPR_VCC, 1},
        {"vcc_hi", SGPR_VCC + 1, 1},
        {"exec_lo", SGPR_EXEC, 1},
        {"exec_hi", SGPR_EXEC + 1, 1},
    }};
}

/* "7" or "[4:7]" */
static bool parse_range(const char *text, uint32_t *first, uint32_t *last)
{
    int length = 0;

    if (sscanf(text, "%3u%n", first, &length) == 1)
        *last = *first;
    else if (sscanf(text, "[%3u:%3u]%n", first, last, &length) != 2)
        return false;
    return length && !text[length] && *first <= *last;
}

static bool parse_name(enum gfx_level gfx, const char *name, struct named_register *named)
{
    struct special_names specials = special_names(gfx);
    uint32_t first = 0, last = 0;

    for (uint32_t i = 0; i < SPECIAL_COUNT; i++) {
        *named = specials.items[i];
        if (strcasecmp(name, named->name) == 0)
            return true;
    }
    if ((*name != 's' && *name != 'v') || !parse_range(name + 1, &first, &last))
        return false;
    named->place = *name == 'v' ? PLACE_VGPR0 + first : first;
    named->dwords = last - first + 1;
    return last < (*name == 'v' ? VGPR_HARDWARE_COUNT : addressable_sgprs(gfx));
}

static bool looks_like_float(const char *text)
{
    const char *magnitude = text + (*text == '-');

    if (strncasecmp(magnitude, "0x", 2) == 0)
        return strchr(magnitude, '.');
    return strpbrk(magnitude, ".eE") || strncasecmp(magnitude, "inf", 3) == 0 ||
           strncasecmp(magnitude, "nan", 3) == 0;
}

bool register_find(enum gfx_level gfx, const char *name, struct named_register *named,
                   struct error *error)
{
    return parse_name(gfx, name, named) ||
           fail(error, STATUS_BAD_INPUT,
                "'%s' is not a register such as v0, s1, s[4:7], vcc, exec, m0, scc or mode", name);
}

bool register_parse_value(const char *text, uint32_t width, uint64_t *bits, struct error *error)
{
    size_t length = strlen(text);
    char half[MAX_VALUE_CHARS + 1];

    if (!looks_like_float(text))
        return number_parse_bits(text, width, bits, error);
    if (text[length - 1] != 'h')
        return number_parse_float(text, width, bits, error);
    snprintf(half, sizeof half, "%.*s", (int)length - 1, text);
    return number_parse_float(half, 16, bits, error);
}

/* Returns how many values the list has, or 0. */
static uint32_t parse_list(const char *list, uint32_t width, uint64_t *values, uint32_t room,
                           struct error *error)
{
    for (uint32_t count = 0; count < room; count++) {
        char item[MAX_VALUE_CHARS + 1];
        size_t length = strcspn(list, ",");
        if (length > MAX_VALUE_CHARS)
            return fail(error, STATUS_BAD_INPUT, "a value is too long");
        snprintf(item, sizeof item, "%.*s", (int)length, list);
        if (!register_parse_value(item, width, &values[count], error))
            return 0;
        if (!list[length])
            return count + 1;
        list += length + 1;
    }
    return fail(error, STATUS_BAD_INPUT, "more than %u value%s", room, room == 1 ? "" : "s");
}

static bool assign_lanes(struct registers *registers, const struct named_register *named,
                         const char *list, struct error *error)
{
    uint32_t lanes = place_lanes(named->place), count = WAVE_LANES;
    uint64_t values[WAVE_LANES];

    if (named->dwords > 2)
        return fail(error, STATUS_BAD_INPUT, "a value fills one register or two");
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        values[lane] = lane;
    if (lanes == 1 || strcmp(list, "lane") != 0)
        count = parse_list(list, 32 * named->dwords, values, lanes, error);
    for (uint32_t lane = 0; count && lane < lanes; lane++) {
        for (uint32_t i = 0; i < named->dwords; i++)
            registers->values[named->place + i][lane] = (uint32_t)(values[lane % count] >> 32 * i);
    }
    return count;
}

static bool assign_dwords(struct registers *registers, const struct named_register *named,
                          const char *list, struct error *error)
{
    uint64_t values[SGPR_HARDWARE_COUNT];
    uint32_t count = parse_list(list, 32, values, named->dwords, error);

    if (count && count < named->dwords)
        return fail(error, STATUS_BAD_INPUT, "%u values for %u registers", count, named->dwords);
    for (uint32_t i = 0; i < count; i++)
        registers->values[named->place + i][0] = (uint32_t)values[i];
    return count;
}

bool registers_assign(struct registers *registers, enum gfx_level gfx, const char *name,
                      const char *value, struct error *error)
{
    struct named_register named;

    if (!register_find(gfx, name, &named, error))
        return false;
    bool by_dword = named.place < PLACE_SCC && strchr(value, ',');
    if (!(by_dword ? assign_dwords : assign_lanes)(registers, &named, value, error))
        return fail_in(error, "%s", name);
    for (uint32_t i = 0; i < named.dwords; i++)
        registers->present[named.place + i] = true;
    return true;
}

static uint32_t wave_vgprs(const struct wave *wave)
{
    return MIN(wave->vgpr_count, VGPR_HARDWARE_COUNT);
}

void registers_put(const struct registers *registers, struct wave *wave)
{
    for (uint32_t i = 0; i < SGPR_HARDWARE_COUNT; i++) {
        if (registers->present[i])
            wave->sgpr[i] = registers->values[i][0];
    }
    if (registers->present[PLACE_SCC])
        wave->scc = registers->values[PLACE_SCC][0];
    if (registers->present[PLACE_MODE])
        wave->mode = registers->values[PLACE_MODE][0];
    for (uint32_t i = 0; i < wave_vgprs(wave); i++) {
        if (registers->present[PLACE_VGPR0 + i])
            memcpy(wave->vgpr[i], registers->values[PLACE_VGPR0 + i], sizeof *wave->vgpr);
    }
}

static void mark_operand(struct registers *registers, struct operand operand)
{
    uint32_t first = operand.value + (operand.kind == OPERAND_VGPR ? PLACE_VGPR0 : 0);

    for (uint32_t i = 0; operand.kind != OPERAND_NONE && i < operand.dwords; i++) {
        if (first + i < PLACE_COUNT)
            registers->present[first + i] = true;
    }
}

static void mark_written(struct registers *registers, const struct inst *inst)
{
    mark_operand(registers, inst->dst);
    mark_operand(registers, inst->sdst);
    registers->present[PLACE_SCC] |= opcode_has(inst->opcode, OPCODE_WRITES_SCC);
    registers->present[SGPR_EXEC] |= opcode_has(inst->opcode, OPCODE_WRITES_EXEC);
    registers->present[SGPR_M0] |= opcode_has(inst->opcode, OPCODE_WRITES_M0);
}

uint32_t register_read(const struct wave *wave, uint32_t place, uint32_t lane)
{
    if (place < SGPR_HARDWARE_COUNT)
        return wave->sgpr[place];
    if (place < PLACE_VGPR0)
        return place == PLACE_SCC ? wave->scc : wave->mode;
    return place - PLACE_VGPR0 < wave_vgprs(wave) ? wave->vgpr[place - PLACE_VGPR0][lane] : 0;
}

void registers_read(struct registers *registers, const struct wave *wave)
{
    for (uint32_t place = 0; place < PLACE_VGPR0; place++)
        registers->values[place][0] = register_read(wave, place, 0);
    memcpy(registers->values[PLACE_VGPR0], wave->vgpr, wave_vgprs(wave) * sizeof *wave->vgpr);
}

void registers_mark_written(struct registers *final, const struct registers *initial,
                            const struct device *device, const struct program *program)
{
    for (uint32_t place = 0; place < PLACE_COUNT; place++)
        final->present[place] =
            memcmp(final->values[place], initial->values[place], sizeof final->values[place]) != 0;
    struct inst inst;
    for (uint64_t offset = 0; device_next_inst(device, program, &offset, &inst);)
        mark_written(final, &inst);
}

struct named_register register_at(enum gfx_level gfx, uint32_t place)
{
    struct special_names specials = special_names(gfx);
    struct named_register named = {.place = place, .dwords = 1};

    for (uint32_t i = 0; i < SPECIAL_COUNT; i++) {
        if (place - specials.items[i].place < specials.items[i].dwords)
            return specials.items[i];
    }
    if (place >= PLACE_VGPR0)
        snprintf(named.name, sizeof named.name, "v%u", place - PLACE_VGPR0);
    else
        snprintf(named.name, sizeof named.name, "s%u", place);
    return named;
}

bool registers_next(const struct registers *registers, enum gfx_level gfx, uint32_t *next,
                    struct named_register *named)
{
    for (; *next < PLACE_COUNT; ++*next) {
        uint32_t place = (*next + PLACE_VGPR0) % PLACE_COUNT;
        if (registers->present[place]) {
            *named = register_at(gfx, place);
            *next += named->place + named->dwords - place;
            return true;
        }
    }
    return false;
}

const char *registers_show(struct arena *arena, const struct registers *registers,
                           const struct named_register *named, uint32_t lane)
{
    uint32_t low = registers->values[named->place][lane];

    if (named->place == PLACE_SCC)
        return low ? "1" : "0";
    if (named->dwords == 1)
        return arena_printf(arena, "0x%08x", low);
    return arena_printf(arena, "0x%08x%08x", registers->values[named->place + 1][lane], low);
}
