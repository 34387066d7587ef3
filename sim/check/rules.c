/* Finds code that breaks a row of isa/quirks.def, other than those for waits and resources. */
#include <inttypes.h>
#include <stdio.h>

#include "isa/codec.h"
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/check/shadow.h"
#include "sim/exec/salu/operand.h"

enum { MAX_MESSAGE_BYTES = 256 };
enum { MAX_VISITS = 256, FLAT_OFFSET_BITS = 0x1fff, FLAT_OFFSET_SIGN = 0x1000 };

static enum format format_of(const struct op *op)
{
    return opcode_info(op->inst.opcode)->format;
}

static bool overloads_bus(const struct op *op)
{
    return inst_overloads_constant_bus(&op->inst);
}

static bool is_misaligned(struct operand operand)
{
    return operand.kind == OPERAND_SGPR && operand.dwords > 1 &&
           operand.value % sgpr_alignment(operand.dwords);
}

static bool misaligns_sgprs(const struct op *op)
{
    bool found = is_misaligned(op->inst.dst) || is_misaligned(op->inst.sdst);

    for (size_t i = 0; i < COUNT_OF(op->inst.src); i++)
        found |= is_misaligned(op->inst.src[i]);
    return found;
}

static bool overwrites_qsad_source(const struct op *op)
{
    const struct inst *inst = &op->inst;

    return (inst->opcode == OP_v_qsad_pk_u16_u8 || inst->opcode == OP_v_mqsad_pk_u16_u8 ||
            inst->opcode == OP_v_mqsad_u32_u8) &&
           (operands_overlap(inst->dst, inst->src[0]) ||
            operands_overlap(inst->dst, inst->src[1]) || operands_overlap(inst->dst, inst->src[2]));
}

static bool needs_32_banks(const struct op *op)
{
    const struct inst *inst = &op->inst;

    return inst->opcode == OP_v_interp_p1ll_f16 ||
           (inst->opcode == OP_v_interp_p1_f32 && operands_overlap(inst->dst, inst->src[0]));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a cfg_visitor */
static enum cfg_step find_use_of_mask(const void *context, const struct op *op, uint32_t *distance)
{
    const struct op *scale = context;
    const struct effects effects = inst_effects(&op->code->target, &op->inst);

    *distance = 0; /* it does not matter */
    if (registers_overlap(&effects.reads, scale->inst.sdst))
        return CFG_MATCH;
    return registers_overlap(&effects.writes, scale->inst.sdst) ? CFG_PRUNE : CFG_CONTINUE;
}

static bool uses_div_scale_mask(const struct op *op)
{
    return op->inst.opcode == OP_v_div_scale_f64 &&
           cfg_search(op, MAX_VISITS, find_use_of_mask, op) == CFG_REACHABLE;
}

static bool is_same_operand(struct operand a, struct operand b)
{
    return a.kind == b.kind && a.value == b.value;
}

static bool scales_another_operand(const struct op *op)
{
    const struct inst *inst = &op->inst;

    return (inst->opcode == OP_v_div_scale_f32 || inst->opcode == OP_v_div_scale_f64) &&
           !is_same_operand(inst->src[0], inst->src[1]) &&
           !is_same_operand(inst->src[0], inst->src[2]);
}

static uint64_t source_bits(const struct wave *wave, const struct inst *inst, uint32_t index,
                            uint64_t lane)
{
    const struct operand source = inst->src[index];
    const enum operand_type type = opcode_info(inst->opcode)->src[index];

    if (source.kind != OPERAND_VGPR)
        return alu_read_scalar(wave, source, type) & low_mask(32 * type_dwords(type));
    return wave->vgpr[source.value][lane] |
           (type_is_pair(type) ? (uint64_t)wave->vgpr[source.value + 1][lane] << 32 : 0);
}

static bool scales_another_value(const struct wave *wave, const struct inst *inst)
{
    foreach_lane (lane, wave_exec(wave)) {
        const uint64_t scaled = source_bits(wave, inst, 0, lane);
        if (scaled != source_bits(wave, inst, 1, lane) &&
            scaled != source_bits(wave, inst, 2, lane))
            return true;
    }
    return false;
}

static bool writes_whole_vcc(const struct inst *inst)
{
    return inst_writes(inst, sgpr_operand(SGPR_VCC, 1)) &&
           inst_writes(inst, sgpr_operand(SGPR_VCC + 1, 1));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a cfg_visitor */
static enum cfg_step find_use_of_vccz(const void *context, const struct op *op, uint32_t *distance)
{
    const struct inst *inst = &op->inst;

    (void)context, (void)distance;
    if (inst->opcode == OP_s_cbranch_vccz || inst->opcode == OP_s_cbranch_vccnz ||
        inst_reads_inline(inst, INLINE_VCCZ))
        return CFG_MATCH;
    return writes_whole_vcc(inst) ? CFG_PRUNE : CFG_CONTINUE;
}

static bool leaves_vccz_stale(const struct op *op)
{
    return inst_writes(&op->inst, VCC_OPERAND) && !writes_whole_vcc(&op->inst) &&
           cfg_search(op, MAX_VISITS, find_use_of_vccz, NULL) == CFG_REACHABLE;
}

static bool has_forbidden_dmask(const struct op *op)
{
    const uint32_t dmask = op->inst.memory.dmask;

    if (format_of(op) != FORMAT_MIMG)
        return false;
    if (opcode_info(op->inst.opcode)->access & ACCESS_GATHER)
        return count_bits(dmask) != 1;
    return opcode_has(op->inst.opcode, OPCODE_ATOMIC) && dmask != 1 && dmask != 3 && dmask != 15;
}

static bool cannot_be_replayed(const struct op *op)
{
    const struct op *then = op;

    for (uint32_t i = 0; i < MAX_VISITS && then && format_of(then) == FORMAT_SMEM; i++) {
        if (then != op && hazard_spoils_replay(&op->inst, &then->inst))
            return true;
        then = cfg_successors(then).next;
    }
    return false;
}

static bool syncs_without_wait(const struct op *op)
{
    if (op->inst.opcode < OP_ds_gws_sema_release_all || op->inst.opcode > OP_ds_gws_barrier)
        return false;
    const struct op *next = cfg_successors(op).next;
    return next && (next->inst.opcode != OP_s_waitcnt ||
                    waitcnt_unpack(next->inst.simm, op->code->target.gfx).lgkm);
}

static bool indexes_addr64(const struct op *op)
{
    return op->inst.memory.addr64 && (op->inst.memory.offen || op->inst.memory.idxen);
}

/* The decoder drops the bits that the chip has no field for. */
static bool has_forbidden_flat_offset(const struct op *op)
{
    const bool has_field = offset_fits(op->inst.opcode, 1, op->code->target.gfx);

    return format_of(op) == FORMAT_FLAT &&
           op_encoding(op) & (has_field ? FLAT_OFFSET_SIGN : FLAT_OFFSET_BITS);
}

static bool has_negative_scratch_offset(const struct op *op)
{
    return format_of(op) == FORMAT_SCRATCH && op->inst.src[2].kind == OPERAND_SGPR &&
           op->inst.memory.offset < 0;
}

static bool has_negative_scalar_offset(const struct op *op)
{
    return format_of(op) == FORMAT_SMEM && op->inst.memory.offset < 0;
}

static bool register_leaves_sum_negative(const struct wave *wave, const struct inst *inst)
{
    return opcode_info(inst->opcode)->access & ACCESS_BUFFER || inst->src[1].kind != OPERAND_SGPR ||
           wave->sgpr[inst->src[1].value] + inst->memory.offset < 0;
}

static bool stores_at_sgpr_offset(const struct op *op)
{
    const struct inst *inst = &op->inst;

    return format_of(op) == FORMAT_SMEM && opcode_has(inst->opcode, OPCODE_STORE) &&
           !inst->memory.has_offset && inst->src[1].value != SGPR_M0;
}

static bool exports_depth_without_x(const struct op *op)
{
    return op->inst.export.enable && export_is_dropped(&op->code->target, &op->inst);
}

static const struct rule {
    enum quirk quirk;
    enum finding_kind kind;
    bool (*may_break)(const struct op *op);
    bool (*breaks)(const struct wave *wave, const struct inst *inst); /* NULL if it always does */
} rules[] = {
    {RULE_CONSTANT_BUS, FINDING_ILLEGAL_INSTRUCTION, overloads_bus},
    {RULE_SGPR_ALIGNMENT, FINDING_ILLEGAL_INSTRUCTION, misaligns_sgprs},
    {RULE_QSAD_DESTINATION, FINDING_ILLEGAL_INSTRUCTION, overwrites_qsad_source},
    {RULE_DIV_SCALE_SOURCE, FINDING_ILLEGAL_INSTRUCTION, scales_another_operand,
     scales_another_value},
    {RULE_IMAGE_DMASK, FINDING_ILLEGAL_INSTRUCTION, has_forbidden_dmask},
    {RULE_ADDR64_OPERANDS, FINDING_ILLEGAL_INSTRUCTION, indexes_addr64},
    {RULE_FLAT_OFFSET, FINDING_ILLEGAL_INSTRUCTION, has_forbidden_flat_offset},
    {RULE_SMEM_STORE_OFFSET, FINDING_ILLEGAL_INSTRUCTION, stores_at_sgpr_offset},
    {RULE_SMEM_NEGATIVE_OFFSET, FINDING_ILLEGAL_INSTRUCTION, has_negative_scalar_offset,
     register_leaves_sum_negative},
    {RULE_XNACK_SCALAR_CLAUSES, FINDING_ERRATUM, cannot_be_replayed},
    {RULE_GWS_WAIT, FINDING_ERRATUM, syncs_without_wait},
    {QUIRK_HALF_VCC_WRITE, FINDING_ERRATUM, leaves_vccz_stale},
    {QUIRK_16_LDS_BANKS, FINDING_ERRATUM, needs_32_banks},
    {QUIRK_DIV_SCALE_F64_MASK, FINDING_ERRATUM, uses_div_scale_mask},
    {QUIRK_NEGATIVE_SCRATCH_OFFSET, FINDING_ERRATUM, has_negative_scratch_offset},
    {QUIRK_MRTZ_HEEDS_ONLY_X, FINDING_ERRATUM, exports_depth_without_x},
};

/* Machine IR is the compiler's validator's to judge. */
static bool applies(const struct op *op, enum quirk quirk)
{
    return op->code->bytes && target_has(&op->code->target, quirk);
}

void report_quirk(struct wave *wave, const struct op *op, enum finding_kind kind, int32_t lane,
                  enum quirk quirk)
{
    check_report(wave, op, kind, lane, "on %s, %s (%s)", wave_target(wave)->name,
                 quirk_info(quirk)->text, quirk_info(quirk)->name);
}

uint8_t rule_at_risk(const struct op *op)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (applies(op, rules[i].quirk) && rules[i].may_break(op))
            return (uint8_t)(i + 1);
    }
    return 0;
}

void check_rule(struct wave *wave, const struct op *op, uint8_t number)
{
    const struct rule *rule = &rules[number - 1];

    if (!rule->breaks || rule->breaks(wave, &op->inst))
        report_quirk(wave, op, rule->kind, NO_LANE, rule->quirk);
}

/* LLVM stores bytes through pointers without GLC, and cards run that code. So only stores to
 * images and to buffers that have a size count, as in Mesa. */
void check_narrow_store(struct wave *wave, const struct op *op, const struct access *access)
{
    const struct inst *inst = &op->inst;

    if (!applies(op, QUIRK_L1_CORRUPTS_NARROW_STORES) || access->policy.glc ||
        access->policy.is_scratch || inst->memory.addr64)
        return;
    if (format_of(op) == FORMAT_MIMG ||
        buffer_descriptor_unpack(op->code->target.gfx, &wave->sgpr[inst->src[2].value])
                .num_records != UINT32_MAX)
        report_quirk(wave, op, FINDING_ERRATUM, (int32_t)lowest_bit(access->lanes),
                     QUIRK_L1_CORRUPTS_NARROW_STORES);
}

/* An access that straddles a dword comes in bytes. */
void check_scratch_shape(struct wave *wave, const struct op *op, const struct access *access)
{
    const uint32_t bytes = opcode_info(op->inst.opcode)->bytes, alignment = MIN(bytes, 4);

    if (!applies(op, RULE_SCRATCH_ALIGNMENT) || !bytes)
        return;
    if (applies(op, RULE_FLAT_SCRATCH_DWORD) && format_of(op) == FORMAT_FLAT && bytes > 4)
        report_quirk(wave, op, FINDING_ERRATUM, (int32_t)lowest_bit(access->lanes),
                     RULE_FLAT_SCRATCH_DWORD);
    if (alignment == 1 || (access->pattern.is_aligned && access->bytes >= alignment))
        return;
    foreach_lane (lane, stretch_starts(access->lanes, access->pattern.adjoining)) {
        if (access->low[lane] & (alignment - 1)) {
            report_quirk(wave, op, FINDING_ERRATUM, (int32_t)lane, RULE_SCRATCH_ALIGNMENT);
            return;
        }
    }
}

void check_launch_state(struct group *group)
{
    const struct shader_state *shader = group->shader;
    const struct op *first = group->code->ops;
    const uint32_t sgprs = group->waves->check->allocated_sgprs;

    if (applies(first, QUIRK_SGPR_INIT) &&
        target_sgprs_to_allot(&group->code->target, sgprs) > sgprs)
        report_quirk(group->waves, first, FINDING_ERRATUM, NO_LANE, QUIRK_SGPR_INIT);
    if (applies(first, QUIRK_PIXEL_SCRATCH_OFFSET) && shader->stage == HW_PS &&
        shader->rsrc2 & RSRC2_SCRATCH && field_get(shader->rsrc2, RSRC2_USER_SGPRS) == 1)
        report_quirk(group->waves, first, FINDING_ERRATUM, NO_LANE, QUIRK_PIXEL_SCRATCH_OFFSET);
}

void check_packet(struct gpu *gpu, enum quirk quirk, bool breaks)
{
    const struct quirk_info *info = quirk_info(quirk);
    char message[MAX_MESSAGE_BYTES];

    if (!breaks || !gpu->checker || !target_has(&gpu->options.target, quirk))
        return;
    snprintf(message, sizeof message, "on %s, %s (%s)", gpu->options.target.name, info->text,
             info->name);
    check_report_block(gpu, FINDING_ERRATUM, "the command processor", gpu->place.launch + 1,
                       message);
}

/* The simulator's own allocations end at a byte, where a driver's would have a page or more. */
static bool is_on_mapped_page(const struct memory *memory, uint64_t address)
{
    const struct allocation *nearest = memory_nearest(memory, address);

    return nearest && address < nearest->end + (nearest->object ? GPU_PAGE_BYTES : 0);
}

void check_scalar_overfetch(struct wave *wave, const struct op *op, uint64_t address)
{
    const uint64_t last = address + opcode_info(op->inst.opcode)->bytes - 1;

    if (applies(op, QUIRK_SMEM_FETCHES_OUT_OF_RANGE) &&
        !is_on_mapped_page(&wave->group->gpu->memory, last))
        check_report(
            wave, op, FINDING_ERRATUM, NO_LANE,
            "it is out of range, but %s still fetches from 0x%" PRIx64 ", which is not mapped (%s)",
            wave_target(wave)->name, address, quirk_info(QUIRK_SMEM_FETCHES_OUT_OF_RANGE)->name);
}
