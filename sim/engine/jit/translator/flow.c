#include "sim/engine/jit/translator/flow.h"

#include "isa/descriptor.h"
#include "isa/fields.h"

enum { ALTERING_MODES = MODE_VSKIP | MODE_GPR_IDX_EN };

void add_registers(struct register_bits *set, uint32_t first, uint32_t count)
{
    for (uint32_t n = first; n < MIN(first + count, VGPR_HARDWARE_COUNT); n++)
        set->words[n / 64] |= UINT64_C(1) << n % 64;
}

void remove_registers(struct register_bits *set, struct operand registers)
{
    struct register_bits removed = {0};

    add_registers(&removed, registers.value, registers.dwords);
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] &= ~removed.words[i];
}

void unite_registers(struct register_bits *set, const struct register_bits *other)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= other->words[i];
}

/* The handler itself tells, on a wave of zeros. A value from an SGPR is taken to change nothing. */
uint32_t flow_mode_after(const struct op *op, uint32_t mode)
{
    uint32_t sgprs[SGPR_HARDWARE_COUNT] = {0};
    struct wave wave = {.sgpr = sgprs, .mode = mode};
    const enum opcode opcode = op->inst.opcode;

    if (opcode == OP_s_setreg_imm32_b32 || opcode == OP_s_set_gpr_idx_off)
        op->run(&wave, op);
    return opcode == OP_s_set_gpr_idx_on ? mode | MODE_GPR_IDX_EN : wave.mode;
}

/* Compilers take the descriptor from s[0:3], or make it from constants. */
static struct register_bits scratch_words_after(const struct inst *inst, struct register_bits words)
{
    const struct operand from = inst->src[0];
    const uint32_t constant[] = {0, 0, 0, from.value};
    const bool moves = inst->opcode == OP_s_mov_b32 || inst->opcode == OP_s_mov_b64;
    const bool is_scratch =
        from.kind == OPERAND_SGPR
            ? has_register(&words, from.value + from.dwords - 1)
            : from.kind == OPERAND_LITERAL && buffer_descriptor_unpack(GFX9, constant).add_tid;

    if (inst->dst.kind == OPERAND_SGPR && (moves || opcode_has(inst->opcode, OPCODE_LOAD)))
        remove_registers(&words, inst->dst);
    if (moves && is_scratch)
        add_registers(&words, inst->dst.value + inst->dst.dwords - 1, 1);
    return words;
}

/* Where paths meet with different predictions, the first to come decides. */
static void predict(const struct code *code, struct op_facts *facts, uint32_t *worklist,
                    uint32_t root, struct op_facts first)
{
    uint32_t count = 0;

    facts[root] = first;
    for (worklist[count++] = root; count;) {
        const struct op *op = &code->ops[worklist[--count]];
        const struct cfg_edges edges = cfg_successors(op);
        const struct op *successors[] = {edges.branch, edges.next};

        for (size_t i = 0; i < COUNT_OF(successors); i++) {
            if (!successors[i] || facts[successors[i] - code->ops].is_reached)
                continue;
            const uint32_t index = worklist[count++] = (uint32_t)(successors[i] - code->ops);
            facts[index].is_reached = true;
            facts[index].mode = flow_mode_after(op, facts[op - code->ops].mode);
            facts[index].scratch_words =
                scratch_words_after(&op->inst, facts[op - code->ops].scratch_words);
        }
    }
}

/* A turn may end at a loop's head, a barrier or a call. */
static void mark_blocks(const struct code *code, struct op_facts *facts, uint32_t index)
{
    const struct op *op = &code->ops[index];
    const struct cfg_edges edges = cfg_successors(op);
    const enum opcode opcode = op->inst.opcode;

    if (edges.branch) {
        struct op_facts *target = &facts[edges.branch - code->ops];
        target->starts_block = true;
        target->is_entry |= edges.branch <= op || opcode == OP_s_call_b64;
    }
    facts[index + 1].is_entry |=
        facts[index + 1].is_reached &&
        (opcode == OP_s_barrier || opcode == OP_s_swappc_b64 || opcode == OP_s_call_b64);
    facts[index + 1].starts_block |= facts[index + 1].is_entry || inst_flow(&op->inst) != FLOW_NEXT;
}

static struct live_registers everything(void)
{
    struct live_registers live;
    return *(struct live_registers *)memset(&live, UINT8_MAX, sizeof live);
}

bool flow_widens_exec(const struct inst *inst)
{
    const bool from_exec = inst->src[0].kind == OPERAND_SGPR && inst->src[0].value == SGPR_EXEC;
    const bool ands = inst->opcode == OP_s_and_b64 || inst->opcode == OP_s_andn2_b64;
    /* A vector instruction's mask has only active lanes. */
    const bool is_whole_mask = inst->sdst.kind == OPERAND_SGPR && inst->sdst.value % 2 == 0;

    return inst_writes_exec(inst) && !is_whole_mask && inst->opcode != OP_s_and_saveexec_b64 &&
           !(ands && from_exec);
}

/* Whether the op reads and writes VGPRs in its active lanes only, and all of those that it names.
 */
static bool keeps_to_active_lanes(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    return info->format != FORMAT_MIMG && !(info->access & ACCESS_GDS) &&
           !(info->flags & (OPCODE_IGNORES_EXEC | OPCODE_SCALAR_DST));
}

static bool overwrites(const struct inst *inst, struct operand written)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const bool computes = format_is_salu(info->format) || format_is_valu(info->format) ||
                          info->format == FORMAT_VINTRP;
    const bool loads = info->flags & OPCODE_LOAD && !inst->memory.tfe && !inst->memory.lds;

    return (computes || loads) && (written.kind == OPERAND_SGPR || keeps_to_active_lanes(inst));
}

/* An image's address does not encode its width. */
static uint32_t read_dwords(const struct inst *inst, struct operand read)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const uint32_t extras = ACCESS_OFFSET | ACCESS_BIAS | ACCESS_COMPARE;

    if (info->format != FORMAT_MIMG || read.kind != OPERAND_VGPR ||
        read.value != inst->src[0].value)
        return read.dwords;
    return MAX(read.dwords,
               4 + count_bits(info->access & extras) + (info->access & ACCESS_DERIV ? 6 : 0));
}

static void add_reads(struct live_registers *live, const struct inst *inst,
                      const struct register_list *reads)
{
    foreach_register (read, reads)
        add_registers(read->kind == OPERAND_SGPR    ? &live->sgprs
                      : keeps_to_active_lanes(inst) ? &live->in_active_lanes
                                                    : &live->in_any_lane,
                      read->value, read_dwords(inst, *read));
}

static bool may_alter_vector_ops(const struct inst *inst)
{
    const struct hwreg field = hwreg_unpack(inst->simm);

    return (inst->opcode != OP_s_setreg_b32 && inst->opcode != OP_s_setreg_imm32_b32) ||
           low_mask(field.width) << field.offset & ALTERING_MODES;
}

static struct live_registers live_before(const struct code *code, const struct op *op,
                                         const struct op_facts *facts)
{
    const struct effects effects = inst_effects(&code->target, &op->inst);
    struct live_registers live = facts->live_after;

    if (effects.is_indexed || facts->mode & ALTERING_MODES ||
        (effects.changes_mode && may_alter_vector_ops(&op->inst)))
        return everything();
    if (flow_widens_exec(&op->inst))
        unite_registers(&live.in_any_lane, &live.in_active_lanes);
    foreach_register (written, &effects.writes) {
        if (overwrites(&op->inst, *written))
            remove_registers(written->kind == OPERAND_SGPR ? &live.sgprs : &live.in_active_lanes,
                             *written);
    }
    add_reads(&live, &op->inst, &effects.reads);
    add_reads(&live, &op->inst, &effects.may_read);
    return live;
}

/* Reports of a hang show EXEC, and FLAT's apertures read M0. */
static struct live_registers live_after(const struct code *code, const struct op *op,
                                        const struct op_facts *facts)
{
    const struct cfg_edges edges = cfg_successors(op);
    const struct op *successors[] = {edges.branch, edges.next};
    struct live_registers live = {0};

    if (edges.has_unknown_exit || (!inst_flow(&op->inst) && code->use != CODE_LAUNCHED) ||
        op->inst.opcode == OP_s_icache_inv)
        return everything();
    add_registers(&live.sgprs, SGPR_EXEC, 2);
    add_registers(&live.sgprs, SGPR_M0, 1);
    for (size_t i = 0; i < COUNT_OF(successors); i++) {
        if (!successors[i])
            continue;
        const struct live_registers *next = &facts[successors[i] - code->ops].live_before;
        unite_registers(&live.sgprs, &next->sgprs);
        unite_registers(&live.in_active_lanes, &next->in_active_lanes);
        unite_registers(&live.in_any_lane, &next->in_any_lane);
    }
    return live;
}

static void find_liveness(const struct code *code, struct op_facts *facts)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = code->op_count; i-- > 0;) {
            if (!facts[i].is_reached)
                continue;
            facts[i].live_after = live_after(code, &code->ops[i], facts);
            const struct live_registers before = live_before(code, &code->ops[i], &facts[i]);
            changed |= memcmp(&before, &facts[i].live_before, sizeof before) != 0;
            facts[i].live_before = before;
        }
    }
}

struct op_facts *flow_analyse(struct arena *arena, const struct code *code,
                              const struct jit_request *request)
{
    const struct op_facts first = {
        true, true, true, request->mode, {{(uint64_t)request->has_scratch << 3}}};
    struct op_facts *facts = arena_array(arena, struct op_facts, code->op_count);
    uint32_t *worklist = arena_array(arena, uint32_t, code->op_count);

    /* With indirect jumps, what no branch leads to may be a function or follow a call. */
    for (uint32_t i = 0; i < (code->has_exits ? code->op_count : 1); i++) {
        if (code->ops[i].valid && !facts[i].is_reached)
            predict(code, facts, worklist, i, first);
    }
    for (uint32_t i = 0; i < code->op_count; i++) {
        if (facts[i].is_reached)
            mark_blocks(code, facts, i);
    }
    for (uint32_t i = 0; request->keeps_dead_registers && i < code->op_count; i++)
        facts[i].live_before = facts[i].live_after = everything();
    if (!request->keeps_dead_registers)
        find_liveness(code, facts);
    return facts;
}

uint32_t flow_live_vgprs(const struct op_facts *facts)
{
    struct register_bits live = facts->live_before.in_any_lane;
    uint32_t count = VGPR_HARDWARE_COUNT;

    unite_registers(&live, &facts->live_before.in_active_lanes);
    while (count && !has_register(&live, count - 1))
        count--;
    return count == VGPR_HARDWARE_COUNT ? UINT32_MAX : count;
}
