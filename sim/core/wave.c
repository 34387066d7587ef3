#include "sim/core/wave.h"

#include <inttypes.h>

#include "isa/codec.h"
#include "isa/fields.h"

enum { SCRATCH_GRANULE = 1024 };

uint64_t wave_scalar(const struct wave *wave, struct operand operand)
{
    if (operand.kind == OPERAND_SGPR)
        return operand.dwords == 2 ? wave_sgpr64(wave, operand.value) : wave->sgpr[operand.value];
    if (operand.kind == OPERAND_INLINE && inline_is_number(operand.value))
        return inline_value(operand.value, operand.dwords == 2 ? TYPE_B64 : TYPE_B32);
    return operand.kind == OPERAND_LITERAL ? operand.value : 0;
}

uint64_t scratch_bytes_per_wave(uint32_t bytes_per_lane)
{
    return align_up((uint64_t)bytes_per_lane * WAVE_LANES, SCRATCH_GRANULE);
}

uint32_t wave_scratch_offset(const struct wave *wave)
{
    return (uint32_t)(wave->slot * scratch_bytes_per_wave(wave->group->shader->scratch_bytes));
}

const struct op *wave_fault(struct wave *wave, const struct op *op, enum status status,
                            int32_t lane, const char *format, ...)
{
    struct arena arena = {0};
    struct text message = {.arena = &arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    text_printf(&message, " at PC 0x%" PRIx64, wave_pc(wave, op));
    if (op->valid) {
        text_append(&message, " (");
        isa_print(wave_target(wave), &op->inst, &message);
        text_append(&message, ")");
    }
    text_printf(&message, ", wave %" PRIu64, wave->number);
    if (lane != NO_LANE)
        text_printf(&message, ", lane %d", lane);

    fail(wave->group->error, status, "%s", text_string(&message));
    arena_free(&arena);
    wave->state = WAVE_FAULTED;
    wave->op = op;
    return NULL;
}

bool wave_must_stop(struct wave *wave)
{
    const struct gpu_options *options = &wave->group->gpu->options;

    if (options->cancel && *options->cancel)
        wave_fault(wave, wave->op, STATUS_FAULT, NO_LANE, "cancelled");
    else if (wave->executed > options->step_limit)
        wave_fault(wave, wave->op, STATUS_FAULT, NO_LANE,
                   "the GPU hung: a wave passed the step limit of %" PRIu64
                   " instructions with EXEC 0x%016" PRIx64,
                   options->step_limit, wave_exec(wave));
    return wave->state == WAVE_FAULTED;
}
