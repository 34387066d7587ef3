/* Fails if a row of the opcode table has no test. It runs last, in the process that ran the others,
 * and looks at what the simulator executed for them. */
#include "sim/core/code_cache.h"
#include "tests/semantics/chips.h"
#include "util/text.h"

/* The image, interpolation and export suites of tests/graphics are linked in. They make their own
 * GPUs, so the linker sends their launches through here. */
bool __real_gpu_run(struct gpu *gpu, const struct workload *workload, struct error *error);
bool __wrap_gpu_run(struct gpu *gpu, const struct workload *workload, struct error *error);

static bool launched[OP_COUNT];

/* A wave is sure to have executed whatever comes before its first branch. Those suites run an
 * opcode on one generation or a few, so any will do. */
bool __wrap_gpu_run(struct gpu *gpu, const struct workload *workload, struct error *error)
{
    uint64_t waves = gpu->counts.waves;

    if (!__real_gpu_run(gpu, workload, error))
        return false;
    for (const struct op *op = code_next_in_launch(gpu, NULL)->ops;
         gpu->counts.waves > waves && !opcode_has(op->inst.opcode, OPCODE_ENDS_BLOCK); op++)
        launched[op->inst.opcode] = true;
    return true;
}

static void check_chip(struct chip *chip)
{
    struct text missing = {.arena = test_arena()};

    for (enum opcode op = 0; op < OP_COUNT; op++) {
        bool tested = opcode_was_tested(op, isa_version(chip->target)) ||
                      (launched[op] && opcode_matches(op, "image_*|v_interp_*|exp"));
        if (opcode_exists(op, chip->target) && !tested)
            text_printf(&missing, " %s", opcode_info(op)->name);
    }
    CHECK(!missing.length, "%s: no test of this process ran:%s", chip->name, text_string(&missing));
}

TEST(every_row_has_a_test)
{
    on_every_chip(check_chip);
}
