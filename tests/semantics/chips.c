/* Runs a test on every generation and engine, and records which opcodes the simulator executed. */
#include "tests/semantics/chips.h"

#include <fnmatch.h>

#include "sim/engine/accurate/observer.h"

static const char *const chip_names[ISA_VERSION_COUNT] = {
    "tahiti,cus=2", "hawaii,cus=2", "fiji,cus=2", "vega10,cus=2", "vega20,cus=2"};

static bool tested[OP_COUNT][ISA_VERSION_COUNT];

static void record(void *context, const struct wave_event *event, const struct op *op)
{
    (void)context;
    if (event->wave->state != WAVE_FAULTED)
        tested[op->inst.opcode][isa_version(wave_target(event->wave))] = true;
}

bool opcode_was_tested(enum opcode op, enum isa_version version)
{
    return tested[op][version];
}

struct chip chip_create(uint32_t index)
{
    static const struct observer recorder = {.after_op = record};
    const char *name = chip_names[index / 2];
    bool fast = index % 2;
    struct rig *rig = rig_create_with(
        name, (struct gpu_options){
                  .fast = fast, .no_checkers = true, .threads = 1, .observer = &recorder});
    const struct target *target = &rig->gpu->options.target;

    return (struct chip){
        .rig = rig,
        .target = target,
        .gfx = target->gfx,
        .name = arena_printf(test_arena(), "%s (%s)", target->name, fast ? "fast" : "accurate"),
        .random = {index}};
}

void on_every_chip(void (*body)(struct chip *chip))
{
    for (uint32_t index = 0; index < CHIP_COUNT; index++) {
        struct chip chip = chip_create(index);
        body(&chip);
        rig_destroy(chip.rig);
    }
}

void on_every_opcode(const char *patterns, void (*body)(struct chip *chip, enum opcode op))
{
    uint32_t matches = 0;

    for (uint32_t index = 0; index < CHIP_COUNT; index++) {
        struct chip chip = chip_create(index);
        for (enum opcode op = 0; op < OP_COUNT; op++) {
            if (opcode_exists(op, chip.target) && opcode_matches(op, patterns)) {
                body(&chip, op);
                matches++;
            }
        }
        rig_destroy(chip.rig);
    }
    CHECK(matches, "no opcode matches %s", patterns);
}

bool name_matches(const char *name, const char *patterns)
{
    for (const char *start = patterns;; start++) {
        char pattern[64] = {0};
        size_t length = strcspn(start, "|");

        memcpy(pattern, start, MIN(length, sizeof pattern - 1));
        if (!fnmatch(pattern, name, 0))
            return true;
        start += length;
        if (!*start)
            return false;
    }
}

bool opcode_matches(enum opcode op, const char *patterns)
{
    return name_matches(opcode_info(op)->name, patterns);
}

void check_refusal(struct chip *chip, enum opcode op, enum status status, const char *code)
{
    struct rig *rig = chip->rig;

    rig->error = (struct error){0};
    if (CHECK(!rig_try(rig, "%s", code), "%s ran %s", chip->name, code) &&
        CHECK_EQUAL(rig->error.status, status) &&
        CHECK_CONTAINS(rig->error.message, opcode_name(op, chip->target)))
        tested[op][isa_version(chip->target)] = true;
}

bool repeats_another(const struct chip *chip, enum opcode op)
{
    enum isa_version version = isa_version(chip->target);
    bool only_adds = version == ISA_GFX7 || version == ISA_GFX906;

    return !chip->rig->gpu->options.fast || (only_adds && opcode_info(op)->codes[version - 1] >= 0);
}

uint64_t chip_sgpr64(const struct chip *chip, uint32_t sgpr)
{
    return chip->rig->sgpr[sgpr] | (uint64_t)chip->rig->sgpr[sgpr + 1] << 32;
}

void scramble_bytes(struct chip *chip, void *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = random_next(&chip->random);
        memcpy((uint8_t *)bytes + done, &bits, MIN(sizeof bits, size - done));
    }
}

void scramble_vgprs(struct chip *chip, uint32_t count)
{
    scramble_bytes(chip, chip->rig->vgpr, count * sizeof *chip->rig->vgpr);
}

uint64_t choose_exec(struct chip *chip, uint32_t round)
{
    uint64_t exec = UINT64_MAX;

    if (round % 2)
        exec = random_next(&chip->random);
    if (round % 8 == 7) /* whole runs of idle lanes, which the simulator may skip */
        exec &= low_mask(24) << random_below(&chip->random, WAVE_LANES);
    rig_set_sgpr64(chip->rig, SGPR_EXEC, exec);
    return exec;
}

bool check_vgprs(const struct chip *chip, const char *code, const void *wanted, uint32_t count)
{
    const uint32_t(*rows)[WAVE_LANES] = wanted;

    for (uint32_t vgpr = 0; vgpr < count; vgpr++) {
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
            uint32_t actual = chip->rig->vgpr[vgpr][lane];
            if (actual != rows[vgpr][lane])
                return CHECK(false, "%s: %s: lane %u of v%u is %#x, not %#x", chip->name, code,
                             lane, vgpr, actual, rows[vgpr][lane]);
        }
    }
    return true;
}
