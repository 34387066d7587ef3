/* With thousands of waves taking turns, an endless loop would take thousands of times as long to
 * reach the step limit as in the fast engine. So a copy of one wave is run ahead on its own. */
#include "sim/engine/accurate/engine.h"

/* Whether the op's outcome depends on nothing outside the wave, and changes nothing there. */
static bool is_private(const struct op *op)
{
    enum format format = opcode_info(op->inst.opcode)->format;
    return op->valid && (format_is_valu(format) || format_is_salu(format)) &&
           op->inst.opcode != OP_s_icache_inv;
}

static struct wave copy_wave(struct arena *arena, const struct wave *wave, struct group *group)
{
    const struct code *code = wave->group->code;
    struct wave copy = *wave;

    wave_grow_vgprs(&copy, arena, code->vgpr_count);
    copy.sgpr = arena_copy(arena, wave->sgpr, code->sgpr_count * sizeof *wave->sgpr);
    copy.group = group;
    copy.port = NULL;
    return copy;
}

bool wave_will_hang(struct launch *launch, struct wave *wave)
{
    enum { STEPS_BETWEEN_CHECKS = 1 << 16 };
    struct arena arena = {0};
    struct error error = {0};
    struct group group = *wave->group;
    struct wave copy = copy_wave(&arena, wave, &group);
    bool hangs = false;

    group.error = &error;
    alu_enter(&copy);
    while (!hangs && is_private(copy.op)) {
        const struct op *next = copy.op->run(&copy, copy.op);
        if (copy.state == WAVE_AT_BARRIER)
            copy.state = WAVE_RUNNING;
        else if (!next)
            break;
        copy.op = next ? next : copy.op;
        hangs = ++copy.executed % STEPS_BETWEEN_CHECKS == 0 && wave_must_stop(&copy);
    }
    alu_restore_host_state(launch->host_state);
    if (hangs)
        *launch->error = error;
    arena_free(&arena);
    return hangs;
}
