/* Every way of running a vector ALU instruction gives the same bits: each host path, the stamped
 * handlers and the general one, whatever rounding the host was left in. */
#include <fenv.h>

#include "isa/codec.h"
#include "isa/fields.h"
#include "sim/core/wave.h"
#include "tests/sim/random_inst.h"
#include "tests/support/test.h"
#include "util/array.h"

enum { VGPRS = RANDOM_VGPRS, TRIALS = 24 };

struct registers {
    _Alignas(64) uint32_t vgpr[VGPRS][WAVE_LANES];
    uint32_t sgpr[SGPR_HARDWARE_COUNT];
};

/* Some handlers serve ordinary numbers themselves, and pass on a wave that has any other. */
static void fill_registers(struct random *random, struct registers *registers, bool ordinary)
{
    for (uint32_t vgpr = 0; vgpr < VGPRS; vgpr++)
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            registers->vgpr[vgpr][lane] =
                ordinary ? ordinary_dword(random, lane) : random_dword(random);
    for (uint32_t sgpr = 0; sgpr < SGPR_HARDWARE_COUNT; sgpr++)
        registers->sgpr[sgpr] = ordinary ? ordinary_dword(random, 0) : random_dword(random);
}

static void run(const struct target *target, enum host_path path, const struct inst *inst,
                uint32_t mode, struct registers *registers)
{
    struct code code = {.vgpr_count = VGPRS, .sgpr_count = SGPR_HARDWARE_COUNT};
    struct group group = {.shader = &(struct shader_state){0}, .code = &code};
    _Alignas(64) uint32_t vgprs[HIDDEN_VGPRS + VGPRS][WAVE_LANES] = {0};
    struct wave wave = {.vgpr =
                            memcpy(vgprs + HIDDEN_VGPRS, registers->vgpr, sizeof registers->vgpr),
                        .sgpr = registers->sgpr,
                        .mode = mode,
                        .group = &group};
    struct op op = {.inst = *inst, .code = &code};
    uint64_t host_state = alu_save_host_state();

    REQUIRE(host_bind(path, &op, target), "%s has no handler", opcode_info(inst->opcode)->name);
    fesetround(mode & MODE_GPR_IDX_EN ? FE_DOWNWARD : FE_TONEAREST);
    alu_enter(&wave);
    op.run(&wave, &op);
    alu_restore_host_state(host_state);
    memcpy(registers->vgpr, wave.vgpr, sizeof registers->vgpr);
}

static void report(const struct target *target, const struct inst *inst, const char *way,
                   uint32_t mode, const struct registers *got, const struct registers *wanted)
{
    const uint32_t *a = (const uint32_t *)got, *b = (const uint32_t *)wanted;
    struct text text = {.arena = test_arena()};
    uint32_t at = 0;

    while (a[at] == b[at])
        at++;
    isa_print(target, inst, &text);
    CHECK(false, "%s on %s, %s, MODE 0x%x: row %u lane %u is 0x%08x, not 0x%08x",
          text_string(&text), target->name, way, mode, at / WAVE_LANES, at % WAVE_LANES, a[at],
          b[at]);
}

/* GPR indexing by 0 changes nothing, but takes the general handler. */
static bool all_ways_agree(const struct target *target, const struct inst *inst, uint32_t mode,
                           const struct registers *before)
{
    struct registers wanted = *before;

    run(target, host_path_best(), inst, mode, &wanted);
    for (uint32_t way = 0; way < 2 * HOST_PATH_COUNT; way++) {
        enum host_path path = way / 2;
        uint32_t way_mode = mode | (way % 2 ? MODE_GPR_IDX_EN : 0);
        if (!host_path_usable(path))
            continue;

        struct registers got = *before;
        run(target, path, inst, way_mode, &got);
        if (memcmp(&got, &wanted, sizeof got) != 0) {
            report(target, inst, host_path_name(path), way_mode, &got, &wanted);
            return false;
        }
    }
    return true;
}

static void check_opcode(struct random *random, enum opcode opcode, const struct target *target)
{
    struct registers before;

    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        uint64_t exec = trial % 2 ? UINT64_MAX : random_lanes(random);
        struct inst inst = random_valid_inst(random, opcode, target);

        if (trial % 4 == 0)
            fill_registers(random, &before, trial % 12 == 0);
        memcpy(&before.sgpr[SGPR_EXEC], &exec, sizeof exec);
        before.sgpr[SGPR_M0] = 0;
        if (!all_ways_agree(target, &inst, random_mode(random), &before))
            return;
    }
}

TEST(every_valu_opcode_gives_the_same_bits_every_way)
{
    static const char *const chips[] = {"tahiti", "hawaii", "fiji", "vega10", "vega20"};
    struct random random = {1};

    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        struct target target;
        struct error error;
        REQUIRE(target_parse(chips[i], &target, &error), "%s", error.message);
        for (enum opcode opcode = 0; opcode < OP_COUNT; opcode++)
            if (format_is_valu(opcode_info(opcode)->format) && opcode_exists(opcode, &target) &&
                !opcode_has(opcode, OPCODE_INTERP))
                check_opcode(&random, opcode, &target);
    }
}
