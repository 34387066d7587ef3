/* Loads, stores and atomics as chapter 12 of the Vega manual has them, whatever their format. */
#include "tests/semantics/trial.h"

#include "isa/fields.h"
#include "tests/semantics/conversion.h"
#include "tests/semantics/table.h"
#include "util/text.h"

static uint32_t bytes_in_mnemonic(const char *name)
{
    static const struct {
        const char *patterns;
        uint32_t bytes;
    } sizes[] = {{"*byte*|*_[biu]8*", 1},
                 {"*short*|*_[biu]16*", 2},
                 {"*x2|*_[biuf]64", 8},
                 {"*x3|*_b96", 12},
                 {"*x4|*_b128", 16},
                 {"*x8", 32},
                 {"*x16", 64}};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (name_matches(name, sizes[i].patterns))
            return sizes[i].bytes;
    }
    return 4;
}

static void read_mnemonic(struct trial *trial, enum opcode op)
{
    const char *name = opcode_info(op)->name;

    trial->op = op;
    trial->name = name;
    trial->effect = name_matches(name, "*_load_*|ds_read*")     ? LOADS
                    : name_matches(name, "*_store_*|ds_write*") ? STORES
                                                                : UPDATES;
    trial->bytes = bytes_in_mnemonic(name);
    trial->is_signed = name_matches(name, "*_sbyte*|*_sshort*|*_smin*|*_smax*|*_i[1368]*");
    trial->d16 = strstr(name, "_d16");
    trial->high = strstr(name, "_hi");
    trial->conversion.components = strstr(name, "_format_") ? strlen(strrchr(name, '_') + 1) : 0;
}

uint32_t trial_pick(struct trial *trial, uint32_t count)
{
    return random_below(&trial->chip->random, count);
}

/* The mover has special cases for lanes that are consecutive, evenly spaced or all alike. */
static void choose_slots(struct trial *trial)
{
    uint32_t pattern = trial_pick(trial, trial->effect == LOADS ? 6 : 5);
    uint32_t odd = 2 * trial_pick(trial, WAVE_LANES) + 1;

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        const uint32_t slots[] = {lane,
                                  lane + odd / 2,
                                  2 * (WAVE_LANES - 1 - lane),
                                  (lane * odd % (2 * WAVE_LANES)) ^ odd / 2,
                                  lane == odd / 2 ? WAVE_LANES + lane : lane,
                                  odd};
        trial->slots[lane] = slots[pattern];
    }
}

static void run_rounds(struct trial *trial, uint32_t rounds, arrangement *arrange)
{
    struct chip *chip = trial->chip;

    for (trial->round = 0; trial->round < rounds; trial->round++) {
        trial->step_count = 0;
        trial->exec = choose_exec(chip, trial_pick(trial, 8));
        chip->rig->sgpr[SGPR_M0] = UINT32_MAX;
        scramble_bytes(chip, trial->sgpr, sizeof trial->sgpr);
        scramble_bytes(chip, trial->vgpr, sizeof trial->vgpr);
        choose_slots(trial);
        if (!arrange(trial))
            return;
    }
}

static void start_chip(struct trial *trial, struct chip *chip)
{
    struct rig *rig = chip->rig;

    rig->shader.lds_bytes = TRIAL_LDS_BYTES;
    rig->mode = MODE_GRAPHICS_DEFAULT | MODE_DENORM_IN_F32 | MODE_DENORM_OUT_F32;
    if (!rig->shader.scratch.wave_bytes) {
        rig->shader.scratch = (struct scratch_ring){TRIAL_BYTES, 1};
        rig_memory(rig, TRIAL_BYTES, &rig->shader.scratch.flat_base);
    }
    trial->chip = chip;
    trial->address = rig->shader.scratch.flat_base;
    scramble_bytes(chip, trial->memory, sizeof trial->memory);
    scramble_bytes(chip, trial->lds, sizeof trial->lds);
    scramble_bytes(chip, trial->gds, sizeof trial->gds);
}

void run_trials(const char *patterns, uint32_t rounds, arrangement *arrange)
{
    struct trial *trial = arena_new(test_arena(), struct trial);

    for (uint32_t index = 0; index < CHIP_COUNT; index++) {
        struct chip chip = chip_create(index);

        start_chip(trial, &chip);
        for (enum opcode op = 0; op < OP_COUNT; op++) {
            if (opcode_exists(op, chip.target) && opcode_matches(op, patterns)) {
                read_mnemonic(trial, op);
                run_rounds(trial, rounds, arrange);
            }
        }
        rig_destroy(chip.rig);
    }
    CHECK(trial->name, "no opcode matches %s", patterns);
}

struct dwords trial_vgprs(struct trial *trial, uint32_t first, uint32_t lane)
{
    return (struct dwords){(uint32_t *)trial->vgpr + first * WAVE_LANES + lane, WAVE_LANES};
}

void trial_set_vgpr64(struct trial *trial, uint32_t first, uint32_t lane, uint64_t value)
{
    trial->vgpr[first][lane] = (uint32_t)value;
    trial->vgpr[first + 1][lane] = (uint32_t)(value >> 32);
}

struct step *trial_add(struct trial *trial, uint8_t *place)
{
    struct step *step = &trial->steps[trial->step_count++];

    step->data = step->data2 = step->result = (struct dwords){0};
    for (uint32_t i = 0; i < trial->bytes; i++)
        step->places[i] = place ? place + i : NULL;
    return step;
}

static bool has_comparand(const struct trial *trial)
{
    return trial->effect == UPDATES && strstr(trial->name, "cmp");
}

void trial_set_operands(const struct trial *trial, struct step *step, struct dwords data,
                        struct dwords result)
{
    step->data = data;
    step->result = result;
    if (has_comparand(trial))
        step->data2 = (struct dwords){data.first + trial->bytes / 4 * data.stride, data.stride};
}

uint32_t trial_data_dwords(const struct trial *trial)
{
    uint32_t components = trial->conversion.components;

    if (components)
        return trial->d16 && trial->chip->gfx == GFX9 ? divide_up(components, 2) : components;
    return divide_up(trial->bytes, 4) * (has_comparand(trial) ? 2 : 1);
}

const char *registers(char file, uint32_t first, uint32_t count)
{
    return arena_printf(test_arena(), "%c[%u:%u]", file, first, first + count - 1);
}

static uint64_t get_operand(struct dwords operand, uint32_t bytes)
{
    if (!operand.first)
        return 0;
    return operand.first[0] | (bytes == 8 ? (uint64_t)operand.first[operand.stride] << 32 : 0);
}

static void set_operand(struct dwords operand, uint32_t bytes, uint64_t value)
{
    for (uint32_t i = 0; operand.first && i < bytes / 4; i++)
        operand.first[i * operand.stride] = (uint32_t)(value >> 32 * i);
}

static uint64_t get_memory(uint8_t *const *places, uint32_t bytes)
{
    uint64_t value = 0;
    for (uint32_t i = 0; i < bytes; i++)
        value |= places[i] ? (uint64_t)*places[i] << 8 * i : 0;
    return value;
}

static void set_memory(uint8_t *const *places, uint32_t bytes, uint64_t value)
{
    for (uint32_t i = 0; i < bytes; i++) {
        if (places[i])
            *places[i] = (uint8_t)(value >> 8 * i);
    }
}

static void load(const struct trial *trial, const struct step *step)
{
    uint32_t size = MIN(trial->bytes, 4);

    for (uint32_t i = 0; i < trial->bytes / size; i++) {
        uint32_t *result = &step->result.first[i * step->result.stride];
        uint32_t value = get_memory(step->places + 4 * i, size);

        if (trial->is_signed)
            value = sign_extend(value, 8 * size);
        *result = trial->high  ? value << 16 | (*result & 0xffff)
                  : trial->d16 ? (*result & 0xffff0000) | (value & 0xffff)
                               : value;
    }
}

static void store(const struct trial *trial, const struct step *step)
{
    uint32_t size = MIN(trial->bytes, 4);

    for (uint32_t i = 0; i < trial->bytes / size; i++)
        set_memory(step->places + 4 * i, size,
                   step->data.first[i * step->data.stride] >> 16 * trial->high);
}

/* Each dword whose top bit is set replaces the old one, without that bit. The GCN manuals give only
 * the name; this is from AMD's later manuals. */
static integer exchanged_if_marked(integer old, integer data)
{
    uint64_t marks = data & 0x8000000080000000, replaced = (marks >> 31) * UINT32_MAX;
    return (old & ~replaced) | (data & replaced & ~marks);
}

static enum operand_type float_type(const struct trial *trial)
{
    return trial->bytes == 8 ? TYPE_F64 : TYPE_F32;
}

static const struct model atomics[] = {
#define MODEL(patterns, expression) {patterns, __LINE__},
#include "tests/semantics/atomic_models.def"
#undef MODEL
};

static integer updated(const struct trial *trial, uint32_t line, integer old, integer data,
                       integer data2)
{
    enum operand_type type = float_type(trial);
    real x = real_of(old, type), y = real_of(data, type), z = real_of(data2, type);

    switch (line) {
#define MODEL(patterns, expression) \
    case __LINE__:                  \
        return expression;
#include "tests/semantics/atomic_models.def"
    }
    return old;
}

static void update(const struct trial *trial, uint32_t line, const struct step *step)
{
    uint32_t bytes = trial->bytes;
    enum operand_type type = bytes == 8         ? trial->is_signed ? TYPE_I64 : TYPE_U64
                             : trial->is_signed ? TYPE_I32
                                                : TYPE_U32;
    integer old = integer_of(get_memory(step->places, bytes), type);

    set_memory(step->places, bytes,
               updated(trial, line, old, integer_of(get_operand(step->data, bytes), type),
                       integer_of(get_operand(step->data2, bytes), type)));
    set_operand(step->result, bytes, old);
}

/* Of NaNs and -0, the manuals settle only how they compare. */
static uint64_t atomic_operand(struct trial *trial, bool is_float)
{
    enum operand_type type = float_type(trial);

    if (!is_float)
        return any_value(&trial->chip->random, trial->bytes == 8 ? TYPE_B64 : TYPE_B32);
    uint64_t bits = any_value(&trial->chip->random, type);
    real x = real_of(bits, type);
    return has_comparand(trial) || (isfinite(x) && x != 0) ? bits : 0;
}

/* Makes equal operands, and those that differ only in their top bit, common. */
static void choose_atomic_operands(struct trial *trial, bool is_float, const struct step *step)
{
    uint64_t old = atomic_operand(trial, is_float), top = UINT64_C(1) << (8 * trial->bytes - 1);
    const struct dwords operands[] = {step->data, step->data2};

    set_memory(step->places, trial->bytes, old);
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const uint64_t values[] = {atomic_operand(trial, is_float), atomic_operand(trial, is_float),
                                   old, old || has_comparand(trial) ? old ^ top : 0};
        set_operand(operands[i], trial->bytes, values[trial_pick(trial, COUNT_OF(values))]);
    }
}

static void choose_operands(struct trial *trial)
{
    bool is_float = name_matches(trial->name, "*_atomic_f*|*_f32|*_f64");

    for (struct step *step = trial->steps; step < trial->steps + trial->step_count; step++) {
        if (trial->conversion.components)
            conversion_choose_operands(trial, step);
        else if (trial->effect == UPDATES)
            choose_atomic_operands(trial, is_float, step);
    }
}

static void predict(struct trial *trial)
{
    const struct model *atomic = find_model(atomics, COUNT_OF(atomics), trial->name);

    REQUIRE(trial->effect != UPDATES || atomic, "%s has no model", trial->name);
    for (struct step *step = trial->steps; step < trial->steps + trial->step_count; step++) {
        if (trial->conversion.components)
            conversion_apply(trial, step);
        else if (trial->effect == UPDATES)
            update(trial, atomic->line, step);
        else if (trial->effect == LOADS)
            load(trial, step);
        else
            store(trial, step);
    }
}

static bool compare(const struct trial *trial, const char *code, const char *what,
                    const void *actual, const void *wanted, size_t size)
{
    const uint8_t *ours = actual, *theirs = wanted;
    size_t at = 0;

    if (!memcmp(actual, wanted, size))
        return true;
    while (ours[at] == theirs[at])
        at++;
    return CHECK(false, "%s: %s: byte %zu of %s is %#x, not %#x", trial->chip->name, code, at, what,
                 ours[at], theirs[at]);
}

bool trial_check(struct trial *trial, const char *format, ...)
{
    struct rig *rig = trial->chip->rig;
    uint8_t *memory = memory_bytes(&rig->gpu->memory, trial->address, TRIAL_BYTES);
    struct text text = {.arena = test_arena()};
    va_list args;

    va_start(args, format);
    text_vprintf(&text, format, args);
    va_end(args);
    choose_operands(trial);
    memcpy(memory, trial->memory, sizeof trial->memory);
    memcpy(rig->lds, trial->lds, sizeof trial->lds);
    memcpy(rig->gpu->gds, trial->gds, sizeof trial->gds);
    memcpy(rig->sgpr, trial->sgpr, sizeof trial->sgpr);
    memcpy(rig->vgpr, trial->vgpr, sizeof trial->vgpr);
    bool finished = rig_try(rig, "%s; s_waitcnt 0", text_string(&text));
    predict(trial);

    text_printf(&text, " (round %u)", trial->round);
    const char *code = text_string(&text);
    return CHECK(finished, "%s: %s: %s", trial->chip->name, code, rig->error.message) &&
           check_vgprs(trial->chip, code, trial->vgpr, TRIAL_VGPRS) &&
           compare(trial, code, "the SGPRs", rig->sgpr, trial->sgpr, sizeof trial->sgpr) &&
           compare(trial, code, "memory", memory, trial->memory, sizeof trial->memory) &&
           compare(trial, code, "LDS", rig->lds, trial->lds, sizeof trial->lds) &&
           compare(trial, code, "GDS", rig->gpu->gds, trial->gds, sizeof trial->gds);
}
