/* EXP. Exports gather in the wave, and the pipeline takes them when it ends. */
#include "isa/effects.h"
#include "isa/fields.h"
#include "sim/core/wave.h"
#include "sim/exec/bind.h"
#include "sim/exec/lanes.h"

/* Which of the four source registers an enable mask covers. */
static uint32_t enabled_registers(uint32_t enable, bool compr)
{
    return compr ? (enable & 0x3 ? 1 : 0) | (enable & 0xc ? 2 : 0) : enable;
}

static void export_data(struct wave *wave, const struct inst *inst, uint64_t lanes)
{
    const struct export_fields *fields = &inst->export;
    struct export_slot *slot = &wave->exports->slots[fields->target];

    if (!get_bit(wave->exports->written, fields->target))
        slot->lanes = slot->enable = 0;
    if (export_is_dropped(wave_target(wave), inst))
        return;
    uint32_t filled = enabled_registers(slot->enable, slot->compr);
    foreach_bit (n, enabled_registers(fields->enable, fields->compr)) {
        const uint32_t *source = wave->vgpr[inst->src[n].value];
        if (get_bit(filled, n) || lanes == ALL_LANES)
            row_copy(slot->values[n], source, lanes);
        else
            foreach_vector (first)
                row_store(slot->values[n], first,
                          row_load(source, first) & (vu32)lanes_at(lanes, first));
    }
    slot->lanes |= lanes;
    slot->enable = (slot->compr == fields->compr ? slot->enable : 0) | fields->enable;
    slot->compr = fields->compr;
    wave->exports->written |= UINT64_C(1) << fields->target;
}

static const struct op *run_export(struct wave *wave, const struct op *op)
{
    const struct export_fields *fields = &op->inst.export;
    struct exports *exports = wave->exports;

    if (wave->mode & MODE_VSKIP)
        return op + 1;
    export_data(wave, &op->inst, wave_exec(wave));
    exports->done |= fields->done;
    if (fields->vm) {
        exports->valid_lanes = wave_exec(wave);
        exports->has_valid_mask = true;
    }
    return op + 1;
}

bool HOST(export_bind)(struct op *op, const struct target *target)
{
    (void)target;
    op->run = run_export;
    return true;
}
