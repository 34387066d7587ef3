#include "sim/core/wave.h"

#include <inttypes.h>

#include "isa/codec.h"
#include "isa/fields.h"
#include "sim/core/code_cache.h"

uint32_t wave_scratch_offset(const struct wave *wave)
{
    return wave->slot * wave->group->shader->scratch.wave_bytes;
}

/* FLAT_SCRATCH is an address on gfx9. Before, its high half is an offset into the scratch ring. */
uint64_t wave_flat_scratch(const struct wave *wave)
{
    enum { SCRATCH_UNIT = 256, SCRATCH_OFFSET_BITS = 24 };
    const enum gfx_level gfx = wave_target(wave)->gfx;
    const uint64_t value = wave_sgpr64(wave, flat_scratch_sgpr(gfx));

    if (target_has(wave_target(wave), FEATURE_FLAT_SCRATCH_IS_POINTER))
        return value;
    return wave->group->shader->scratch.flat_base +
           (value >> 32 & low_mask(SCRATCH_OFFSET_BITS)) * SCRATCH_UNIT;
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
    text_printf(&message, " at PC 0x%" PRIx64, op_pc(op));
    if (op->valid) {
        text_append(&message, " (");
        isa_print(wave_target(wave), &op->inst, &message);
        text_append(&message, ")");
    }
    text_printf(&message, ", wave %" PRIu64, wave->number);
    if (lane != NO_LANE)
        text_printf(&message, ", lane %d", lane);
    const char *source = code_source_at(&arena, wave->group->gpu, op->address);
    if (source)
        text_printf(&message, ", at %s", source);

    fail(wave->group->error, status, "%s", text_string(&message));
    arena_free(&arena);
    wave->state = WAVE_FAULTED;
    wave->op = op;
    return NULL;
}

void wave_grow_vgprs(struct wave *wave, struct arena *arena, uint32_t count)
{
    enum { SPARE_VGPRS = 4 };
    uint32_t(*file)[WAVE_LANES] =
        arena_alloc(arena, (size_t)(HIDDEN_VGPRS + count + SPARE_VGPRS) * VGPR_BYTES);

    if (wave->vgpr_count)
        memcpy(file + HIDDEN_VGPRS, wave->vgpr, (size_t)wave->vgpr_count * VGPR_BYTES);
    wave->vgpr = file + HIDDEN_VGPRS;
    wave->vgpr_count = count;
}

static const struct op *fetch(const struct wave *wave, uint64_t address, struct error *error)
{
    const struct code *first = wave->group->code;
    const struct op *op = code_fetch(wave->group->gpu, address, error);
    if (!op)
        return NULL;

    const bool exports_fit = !op->code->export_targets ||
                             (wave->exports && op->code->export_targets <= wave->exports->count);
    if (exports_fit && op->code->sgpr_count <= first->sgpr_count &&
        op->code->vgpr_count <= first->vgpr_count)
        return op;
    fail(error, STATUS_FAULT, "jump to 0x%" PRIx64 ", whose code %s,", address,
         exports_fit ? "has virtual registers" : "exports from a wave that cannot");
    return NULL;
}

/* Apart from wave_jump, which then needs no room for an error. */
__attribute__((noinline)) static const struct op *find_target(struct wave *wave,
                                                              const struct op *op, uint64_t address)
{
    const struct op *target = op->code->is_outdated ? NULL : code_op_at(op->code, address);
    struct error error;

    if (!target)
        target = fetch(wave, address, &error);
    return target ? target : wave_fault(wave, op, error.status, NO_LANE, "%s", error.message);
}

const struct op *wave_jump(struct wave *wave, const struct op *op, uint64_t address)
{
    address = canonical_address(address) & ~(uint64_t)(CODE_WORD_BYTES - 1);
    const uint64_t hash = address / CODE_WORD_BYTES ^ address >> 8;
    const struct op *_Atomic *slot = &wave->group->jumps->targets[hash % JUMP_CACHE_SLOTS];
    const struct op *target = *slot;

    if (!target || target->address != address || target->code->is_outdated) {
        target = find_target(wave, op, address);
        if (!target)
            return NULL;
        atomic_store_explicit(slot, target, memory_order_release);
    }
    if (target->code->own_vgprs > wave->vgpr_count)
        wave_grow_vgprs(wave, wave->group->arena, wave->group->code->vgpr_count);
    return target;
}

void wave_leave_outdated_code(struct wave *wave)
{
    if (!wave->op->code->is_outdated)
        return;
    const struct op *fresh = wave_jump(wave, wave->op, wave->op->address);
    if (fresh)
        wave->op = fresh;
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
