/* Finds registers that are used while a memory or export instruction still owns them. Only
 * s_waitcnt ends that ownership: time does not. */
#include <inttypes.h>

#include "sim/check/shadow.h"

static bool claim_stands(const struct wait_shadow *waits, struct claim claim, uint64_t lanes)
{
    return claim.lanes & lanes && claim.ticket > waits->queues[claim.queue].completed;
}

/* The lanes in which the op reads or writes the operand. A sample reads the addresses of whole
 * quads, and v_readfirstlane reads lane 0 if none is active. */
static uint64_t lanes_used(const struct wave *wave, const struct op *op, struct operand operand)
{
    const struct inst *inst = &op->inst;
    const uint64_t exec = wave_exec(wave), pairs = (exec | exec >> 1) & 0x5555555555555555;

    if (operand.kind != OPERAND_VGPR || opcode_has(inst->opcode, OPCODE_IGNORES_EXEC))
        return UINT64_MAX;
    if (opcode_info(inst->opcode)->format == FORMAT_MIMG && inst->src[3].kind &&
        operands_overlap(operand, inst->src[0]))
        return 0xf * ((pairs | pairs >> 2) & 0x1111111111111111);
    return inst->opcode == OP_v_readfirstlane_b32 && !exec ? 1 : exec;
}

static struct register_claims *claims_of(const struct wait_shadow *waits, struct operand operand)
{
    return &(operand.kind == OPERAND_VGPR ? waits->vgprs : waits->sgprs)[operand.value];
}

static uint32_t register_count(struct operand operand)
{
    return operand_is_register(operand) ? operand.dwords : 0;
}

static void report(struct wave *wave, const struct op *op, struct operand operand, uint32_t dword,
                   const char *use, struct claim claim)
{
    static const char *const counters[] = {"vmcnt", "lgkmcnt", "expcnt"};
    const uint32_t newer = wave->check->waits.queues[claim.queue].issued - claim.ticket;
    char name[REGISTER_NAME_BYTES];

    check_report(wave, op, FINDING_MISSING_WAITCNT, NO_LANE,
                 "%s is %s while %s at PC 0x%" PRIx64
                 " may be in flight; it needs s_waitcnt %s(%u)",
                 register_name(wave, operand, dword, name), use,
                 opcode_name(claim.op->inst.opcode, wave_target(wave)), op_pc(claim.op),
                 counters[counter_of(claim.queue)], claim.queue == QUEUE_UNORDERED ? 0 : newer);
}

/* A result from `queue` may follow one that it cannot overtake. */
static void check_claims(struct wave *wave, const struct op *op, struct operand operand,
                         uint32_t dword, const struct claim *claims, enum queue queue,
                         const char *use)
{
    for (uint32_t n = 0; n < CLAIMS_PER_REGISTER; n++) {
        if (claim_stands(&wave->check->waits, claims[n], lanes_used(wave, op, operand)) &&
            !(results_keep_order(claims[n].queue, queue) &&
              takes_same_path(&claims[n].op->inst, &op->inst))) {
            report(wave, op, operand, dword, use, claims[n]);
            return;
        }
    }
}

static void check_read(struct wave *wave, const struct op *op, struct operand operand)
{
    for (uint32_t i = 0; i < register_count(operand); i++)
        check_claims(wave, op, operand, i, claims_of(&wave->check->waits, operand)[i].writers,
                     QUEUE_NONE, "read");
}

static void check_write(struct wave *wave, const struct op *op, struct operand operand,
                        enum queue queue)
{
    for (uint32_t i = 0; i < register_count(operand); i++) {
        const struct register_claims *claims = &claims_of(&wave->check->waits, operand)[i];
        check_claims(wave, op, operand, i, claims->writers, queue, "written");
        check_claims(wave, op, operand, i, claims->readers, QUEUE_NONE, "overwritten");
    }
}

static void check_registers(struct wave *wave, const struct op *op, enum queue queue)
{
    const struct effects effects = inst_effects(wave_target(wave), &op->inst);

    foreach_register (item, &effects.reads)
        check_read(wave, op, *item);
    foreach_register (item, &effects.writes)
        check_write(wave, op, *item, queue);
}

/* The newest comes first, and takes its lanes from the others. If there is no room, the oldest
 * passes its lanes to the next, which lasts at least as long if they share a queue. */
static void add_claim(const struct wait_shadow *waits, struct claim *claims, struct claim newest)
{
    struct claim kept[CLAIMS_PER_REGISTER] = {newest};
    uint32_t count = 1;

    for (uint32_t n = 0; n < CLAIMS_PER_REGISTER; n++) {
        claims[n].lanes &= ~newest.lanes;
        if (!claim_stands(waits, claims[n], UINT64_MAX))
            continue;
        if (count < CLAIMS_PER_REGISTER)
            kept[count++] = claims[n];
        else
            kept[count - 1].lanes |= claims[n].lanes;
    }
    memcpy(claims, kept, sizeof kept);
}

/* For the queue's last operation. */
static void claim(struct wave *wave, const struct op *op, enum queue queue, struct operand operand,
                  bool writes)
{
    struct wait_shadow *waits = &wave->check->waits;
    const struct code *code = wave->group->code;
    const uint64_t lanes = operand.kind == OPERAND_VGPR ? wave_exec(wave) : UINT64_MAX;

    if (!waits->sgprs) {
        struct arena *arena = wave->group->check->arena;
        waits->vgprs = arena_array(arena, struct register_claims, code->vgpr_count);
        waits->sgprs = arena_array(arena, struct register_claims, code->sgpr_count);
    }
    if (!waits->claiming_queues)
        wave->check->claimed = (struct register_set){0};
    set_registers(&wave->check->claimed, operand, true);
    for (uint32_t i = 0; i < register_count(operand); i++) {
        struct register_claims *claims = &claims_of(waits, operand)[i];
        add_claim(waits, writes ? claims->writers : claims->readers,
                  (struct claim){op, lanes, waits->queues[queue].issued, queue});
        waits->claiming_queues |= 1u << queue;
    }
    set_checker_active(wave->check, CHECKER_WAITS, waits->claiming_queues);
}

/* A claim that nothing could break is made only in case it has one to replace. */
static void send(struct wave *wave, const struct op *op, const struct check_summary *summary)
{
    struct wait_shadow *waits = &wave->check->waits;

    enqueue(waits, summary, summary->queue);
    if (summary->result_at_risk || waits->claiming_queues)
        claim(wave, op, summary->queue, op->inst.dst, true);
    if (summary->late_read_queue == QUEUE_STORE_DATA)
        enqueue(waits, summary, QUEUE_STORE_DATA);
    if (summary->sources_at_risk ||
        (waits->claiming_queues && summary->late_read_queue != QUEUE_NONE)) {
        const struct register_list sources = registers_read_late(&op->inst);
        foreach_register (source, &sources)
            claim(wave, op, summary->late_read_queue, *source, false);
    }
}

/* VCCZ is sound again once VCC is written with no scalar load in flight. */
static void check_vccz(struct wave *wave, const struct op *op)
{
    struct wait_shadow *waits = &wave->check->waits;
    const struct inst *inst = &op->inst;

    if (opcode_has(inst->opcode, OPCODE_READS_VCC) && waits->vccz_unreliable)
        check_report(wave, op, FINDING_MISSING_WAITCNT, NO_LANE,
                     "a scalar load may have corrupted VCCZ on %s; it needs s_waitcnt lgkmcnt(0) "
                     "and then s_mov_b64 vcc, vcc",
                     wave_target(wave)->gfx_name);
    if (opcode_info(inst->opcode)->format == FORMAT_SMEM && opcode_has(inst->opcode, OPCODE_LOAD))
        waits->vccz_unreliable = true;
    else if (waits->vccz_unreliable && inst_writes(inst, VCC_OPERAND))
        waits->vccz_unreliable = get_bit(waits->busy_queues, QUEUE_UNORDERED);
}

void check_waits(struct wave *wave, const struct op *op, const struct check_summary *summary)
{
    struct wait_shadow *waits = &wave->check->waits;

    if (waits->claiming_queues && may_touch(summary, &wave->check->claimed))
        check_registers(wave, op, summary->queue);
    if (summary->concerns_vccz)
        check_vccz(wave, op);
    if (summary->queue != QUEUE_NONE)
        send(wave, op, summary);
    if (op->inst.opcode != OP_s_waitcnt)
        return;
    apply_wait(waits, summary->counts);
    waits->claiming_queues &= waits->busy_queues;
    set_checker_active(wave->check, CHECKER_WAITS, waits->claiming_queues);
}

void check_flat_reaches_lds(struct wave *wave, const struct op *op)
{
    issue_ticket(&wave->check->waits, QUEUE_UNORDERED);
    if (wave->group->code->rules & RULE_WAITS)
        claim(wave, op, QUEUE_UNORDERED, op->inst.dst, true);
}
