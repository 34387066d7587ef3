/* Finds registers that are used while a memory or export instruction still owns them. Only
 * s_waitcnt ends that ownership: time does not. */
#include <inttypes.h>

#include "isa/fields.h"
#include "sim/check/shadow.h"

enum counter { COUNTER_VM, COUNTER_EXP, COUNTER_LGKM };

static enum counter counter_of(enum queue queue)
{
    if (queue == QUEUE_VMEM)
        return COUNTER_VM;
    return queue >= QUEUE_COLOR_EXPORT ? COUNTER_EXP : COUNTER_LGKM;
}

static uint32_t count_for(struct waitcnt counts, enum queue queue)
{
    const uint32_t by_counter[] = {counts.vm, counts.exp, counts.lgkm};
    return by_counter[counter_of(queue)];
}

static struct register_claims *claims_of(const struct wait_shadow *waits, struct operand operand)
{
    return &(operand.kind == OPERAND_VGPR ? waits->vgprs : waits->sgprs)[operand.value];
}

static uint32_t register_count(struct operand operand)
{
    return operand.kind == OPERAND_VGPR || operand.kind == OPERAND_SGPR ? operand.dwords : 0;
}

static void report(struct wave *wave, const struct op *op, struct operand operand, uint32_t dword,
                   const char *use, struct claim claim)
{
    static const char *const counters[] = {"vmcnt", "expcnt", "lgkmcnt"};
    const uint32_t newer = wave->check->waits.issued[claim.queue] - claim.ticket;
    char name[REGISTER_NAME_BYTES];

    check_report(wave, op, FINDING_MISSING_WAITCNT, NO_LANE,
                 "%s is %s while %s at PC 0x%" PRIx64
                 " may be in flight; it needs s_waitcnt %s(%u)",
                 register_name(wave, operand, dword, name), use,
                 opcode_name(claim.op->inst.opcode, wave_target(wave)), wave_pc(wave, claim.op),
                 counters[counter_of(claim.queue)], claim.queue == QUEUE_UNORDERED ? 0 : newer);
}

static void check_read(struct wave *wave, const struct op *op, struct operand operand)
{
    const struct wait_shadow *waits = &wave->check->waits;
    for (uint32_t i = 0; i < register_count(operand); i++) {
        struct claim writer = claims_of(waits, operand)[i].writer;
        if (claim_stands(waits, writer))
            report(wave, op, operand, i, "read", writer);
    }
}

/* A result may follow another into the same register if both come from one ordered queue. */
static void check_write(struct wave *wave, const struct op *op, struct operand operand,
                        enum queue queue)
{
    const struct wait_shadow *waits = &wave->check->waits;
    for (uint32_t i = 0; i < register_count(operand); i++) {
        const struct register_claims *claims = &claims_of(waits, operand)[i];
        bool follows = claims->writer.queue == queue && queue != QUEUE_UNORDERED;
        if (claim_stands(waits, claims->writer) && !follows)
            report(wave, op, operand, i, "written", claims->writer);
        if (claim_stands(waits, claims->reader))
            report(wave, op, operand, i, "overwritten", claims->reader);
    }
}

static void check_registers(struct wave *wave, const struct op *op, enum queue queue)
{
    const struct inst *inst = &op->inst;
    const uint32_t flags = opcode_info(inst->opcode)->flags;

    for (uint32_t i = 0; i < COUNT_OF(inst->src); i++)
        check_read(wave, op, inst->src[i]);
    if (flags & OPCODE_READS_VCC)
        check_read(wave, op, sgpr_operand(SGPR_VCC, 2));
    check_write(wave, op, inst->dst, queue);
    check_write(wave, op, inst->sdst, queue);
    if (flags & OPCODE_WRITES_EXEC)
        check_write(wave, op, sgpr_operand(SGPR_EXEC, 2), queue);
}

static void complete_all_but(struct wait_shadow *waits, enum queue queue, uint32_t left)
{
    if (waits->issued[queue] - waits->completed[queue] > left)
        waits->completed[queue] = waits->issued[queue] - left;
    if (waits->completed[queue] == waits->issued[queue])
        waits->busy_queues &= ~(1u << queue);
}

static void apply_wait(struct wave *wave, const struct inst *inst)
{
    struct wait_shadow *waits = &wave->check->waits;
    const struct waitcnt counts = waitcnt_unpack(inst->simm, wave_target(wave)->gfx);

    foreach_bit (queue, waits->busy_queues) {
        if (queue != QUEUE_UNORDERED || counts.lgkm == 0)
            complete_all_but(waits, queue, count_for(counts, queue));
    }
}

/* A wave stalls while a counter is full, so no more than that many are ever in flight. */
static struct claim enqueue(struct wave *wave, const struct op *op, enum queue queue)
{
    struct wait_shadow *waits = &wave->check->waits;

    waits->issued[queue]++;
    waits->busy_queues |= 1u << queue;
    if (queue != QUEUE_UNORDERED)
        complete_all_but(waits, queue, count_for(waitcnt_limits(wave_target(wave)->gfx), queue));
    return (struct claim){op, waits->issued[queue], queue};
}

static void claim_result(struct wave *wave, const struct op *op, enum queue queue)
{
    const struct claim claim = enqueue(wave, op, queue);
    for (uint32_t i = 0; i < register_count(op->inst.dst); i++)
        claims_of(&wave->check->waits, op->inst.dst)[i].writer = claim;
}

static void claim_source(struct wave *wave, struct operand operand, struct claim claim)
{
    for (uint32_t i = 0; i < register_count(operand); i++)
        claims_of(&wave->check->waits, operand)[i].reader = claim;
}

/* Exports and GDS read their registers and EXEC late; so do gfx6's stores, their data. */
static void claim_late_reads(struct wave *wave, const struct op *op, enum queue queue)
{
    const struct inst *inst = &op->inst;

    if (queue == QUEUE_VMEM && wave_target(wave)->gfx == GFX6 &&
        inst->src[1].kind == OPERAND_VGPR && !opcode_has(inst->opcode, OPCODE_LOAD)) {
        claim_source(wave, inst->src[1], enqueue(wave, op, QUEUE_STORE_DATA));
    } else if (queue == QUEUE_GDS || queue >= QUEUE_COLOR_EXPORT) {
        struct claim claim = enqueue(wave, op, queue == QUEUE_GDS ? QUEUE_STORE_DATA : queue);
        for (uint32_t i = 0; i < COUNT_OF(inst->src); i++)
            claim_source(wave, inst->src[i], claim);
        claim_source(wave, sgpr_operand(SGPR_EXEC, 2), claim);
    }
}

/* QUEUE_COUNT if the instruction completes at once. */
static enum queue queue_of(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    if (info->format == FORMAT_SMEM)
        return QUEUE_UNORDERED;
    if (info->format < FORMAT_DS)
        return QUEUE_COUNT;
    if (info->format == FORMAT_DS)
        return inst->memory.gds ? QUEUE_GDS : QUEUE_LDS;
    if (info->format != FORMAT_EXP) /* LLVM does not count the invalidates */
        return info->format == FORMAT_MUBUF && !info->bytes ? QUEUE_COUNT : QUEUE_VMEM;
    if (inst->export.target >= EXPORT_PARAM0)
        return QUEUE_PARAMETER_EXPORT;
    return inst->export.target >= EXPORT_POS0 ? QUEUE_POSITION_EXPORT : QUEUE_COLOR_EXPORT;
}

/* VCCZ is sound again once VCC is written with no scalar load in flight. */
static void check_vccz(struct wave *wave, const struct op *op)
{
    struct wait_shadow *waits = &wave->check->waits;
    const struct inst *inst = &op->inst;
    const struct operand vcc = sgpr_operand(SGPR_VCC, 2);

    if (opcode_has(inst->opcode, OPCODE_READS_VCC) && waits->vccz_unreliable)
        check_report(wave, op, FINDING_MISSING_WAITCNT, NO_LANE,
                     "a scalar load may have corrupted VCCZ on %s; it needs s_waitcnt lgkmcnt(0) "
                     "and then s_mov_b64 vcc, vcc",
                     wave_target(wave)->gfx_name);
    if (opcode_info(inst->opcode)->format == FORMAT_SMEM && opcode_has(inst->opcode, OPCODE_LOAD))
        waits->vccz_unreliable = true;
    else if (waits->vccz_unreliable &&
             (operands_overlap(inst->dst, vcc) || operands_overlap(inst->sdst, vcc)))
        waits->vccz_unreliable = get_bit(waits->busy_queues, QUEUE_UNORDERED);
}

void check_waits(struct wave *wave, const struct op *op)
{
    const enum queue queue = queue_of(&op->inst);

    if (wave->group->shader->code->rules & RULE_WAITS) {
        if (wave->check->waits.busy_queues)
            check_registers(wave, op, queue);
        if (target_has(wave_target(wave), QUIRK_SMEM_CORRUPTS_VCCZ))
            check_vccz(wave, op);
    }
    if (op->inst.opcode == OP_s_waitcnt)
        apply_wait(wave, &op->inst);
    if (queue < QUEUE_COLOR_EXPORT)
        claim_result(wave, op, queue);
    if (queue < QUEUE_COUNT)
        claim_late_reads(wave, op, queue);
}

void check_flat_reaches_lds(struct wave *wave, const struct op *op)
{
    claim_result(wave, op, QUEUE_UNORDERED);
}
