/* Keeps the checkers' shadows, calls each checker in turn, and has the three that need no memory.
 */
#include "isa/fields.h"
#include "sim/check/shadow.h"

void check_attach(struct arena *arena, struct group *group, uint32_t waves_per_group)
{
    const struct code *code = group->shader->code;

    group->check = arena_new(arena, struct group_check);
    group->check->most_waves = waves_per_group;
    if (waves_per_group > 1)
        group->check->lds = arena_array(arena, struct lds_shadow, group->lds_bytes / 4 + 1);
    for (uint32_t i = 0; i < waves_per_group; i++) {
        struct wave_check *check = arena_new(arena, struct wave_check);
        check->waits.vgprs = arena_array(arena, struct register_claims, code->vgpr_count);
        check->waits.sgprs = arena_array(arena, struct register_claims, code->sgpr_count);
        check->undefined.vgprs = arena_array(arena, uint64_t, code->vgpr_count);
        check->undefined.sgprs = arena_array(arena, uint32_t, code->sgpr_count);
        if (waves_per_group > 1 && group->lds_bytes)
            check->lds_log = arena_array(arena, struct lds_read, LDS_LOG_READS);
        check->allocated_vgprs = shader_allocated_vgprs(group->shader);
        group->waves[i].check = check;
    }
}

static void start_wave(struct wave_check *check, const struct group *group)
{
    const struct code *code = group->shader->code;

    memcpy(check->waits.completed, check->waits.issued, sizeof check->waits.issued);
    check->settled = (struct register_bits){0};
    check->waits.busy_queues = 0;
    check->waits.vccz_unreliable = false;
    check->hazards.clock += MAX_HAZARD_WAIT_STATES;
    publish_lds(check);

    for (uint32_t i = 0; i < code->vgpr_count; i++)
        check->undefined.vgprs[i] = i < group->defined_vgprs ? 0 : UINT64_MAX;
    for (uint32_t i = 0; i < code->sgpr_count; i++)
        check->undefined.sgprs[i] = i < group->defined_sgprs ? 0 : UINT32_MAX;
    check->undefined.sgprs[SGPR_EXEC] = check->undefined.sgprs[SGPR_EXEC + 1] = 0;
    check->undefined.scc = group->defined_sgprs < SGPR_HARDWARE_COUNT;
}

void check_group_start(struct group *group)
{
    for (uint32_t i = 0; i < group->check->most_waves; i++)
        start_wave(group->waves[i].check, group);
}

void check_barrier(struct group *group)
{
    for (struct wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        struct wait_shadow *waits = &wave->check->waits;
        if (wave->state == WAVE_ENDED || !(group->shader->code->rules & RULE_WAITS))
            waits->completed[QUEUE_LDS] = waits->issued[QUEUE_LDS];
        publish_lds(wave->check);
    }
}

static void check_allocation(struct wave *wave, const struct op *op)
{
    if (op->vgpr_end > wave->check->allocated_vgprs)
        check_report(wave, op, FINDING_UNALLOCATED_REGISTER, NO_LANE,
                     "v%u is beyond the wave's %u VGPRs", op->vgpr_end - 1,
                     wave->check->allocated_vgprs);
}

static void check_final_export(struct wave *wave, const struct op *op)
{
    const enum stage stage = wave->group->shader->stage;
    if (stage != STAGE_COMPUTE && !(wave->exports && wave->exports->done))
        check_report(wave, op, FINDING_MISSING_EXPORT, NO_LANE,
                     "the %s wave ends without an export that has `done`",
                     stage == STAGE_VERTEX ? "vertex" : "pixel");
}

static uint32_t low_dword(const struct wave *wave, struct operand operand, uint32_t lane)
{
    return operand.kind == OPERAND_VGPR ? wave->vgpr[operand.value][lane]
                                        : (uint32_t)wave_scalar(wave, operand);
}

static void check_buffer_atomic(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct operand voffset = vgpr_operand(inst->src[0].value + inst->memory.idxen, 1);
    const uint32_t immediate = (uint32_t)inst->memory.offset;
    const uint32_t soffset = low_dword(wave, inst->src[3], 0);

    foreach_lane (lane, wave_exec(wave)) {
        uint32_t offset =
            inst->memory.offen || inst->memory.addr64 ? low_dword(wave, voffset, lane) : 0;
        if ((offset | immediate | soffset) % 4) {
            check_report(wave, op, FINDING_MISALIGNED_ATOMIC, (int32_t)lane,
                         "the address parts are voffset %u, soffset %u and immediate %u", offset,
                         soffset, immediate);
            return;
        }
    }
}

static void check_addressed_atomic(struct wave *wave, const struct op *op, uint32_t bytes)
{
    const struct inst *inst = &op->inst;
    const uint32_t base = (uint32_t)inst->memory.offset +
                          (inst->src[2].kind == OPERAND_SGPR ? wave->sgpr[inst->src[2].value] : 0);

    foreach_lane (lane, wave_exec(wave)) {
        uint32_t address = base + low_dword(wave, inst->src[0], lane);
        if (address % bytes) {
            check_report(wave, op, FINDING_MISALIGNED_ATOMIC, (int32_t)lane,
                         "the address ends in 0x%x, which is not a multiple of %u", address, bytes);
            return;
        }
    }
}

static void check_atomic(struct wave *wave, const struct op *op, const struct opcode_info *info)
{
    if (info->format == FORMAT_MUBUF)
        check_buffer_atomic(wave, op);
    else if (format_is_flat(info->format) ||
             (info->format == FORMAT_DS && !(info->access & (ACCESS_PAIR | ACCESS_SRC2))))
        check_addressed_atomic(wave, op, info->bytes);
}

void check_op(struct wave *wave, const struct op *op)
{
    if (!op->valid)
        return;
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const bool settled = is_settled(wave->check, op) && !(wave->mode & MODE_GPR_IDX_EN);

    check_allocation(wave, op);
    if (!settled)
        check_waits(wave, op);
    if (wave->group->shader->code->rules & RULE_WAIT_STATES)
        check_wait_states(wave, op);
    if (settled)
        return;
    check_undefined(wave, op);
    settle_registers(wave->check, op);
    if (info->flags & OPCODE_ATOMIC)
        check_atomic(wave, op, info);
    if (op->inst.opcode == OP_s_endpgm)
        check_final_export(wave, op);
}

void check_shared_access(struct wave *wave, const struct op *op, const struct access *access)
{
    if (access->path != PATH_LDS)
        return;
    if (opcode_info(op->inst.opcode)->format == FORMAT_FLAT)
        check_flat_reaches_lds(wave, op);
    if (wave->group->wave_count > 1)
        check_lds_race(wave, op, access);
}
