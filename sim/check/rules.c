/* Finds code that breaks a row of isa/quirks.def, other than those for waits and resources. */
#include <inttypes.h>

#include "isa/codec.h"
#include "isa/descriptor.h"
#include "sim/check/shadow.h"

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
    {RULE_ADDR64_OPERANDS, FINDING_ILLEGAL_INSTRUCTION, indexes_addr64},
    {RULE_FLAT_OFFSET, FINDING_ILLEGAL_INSTRUCTION, has_forbidden_flat_offset},
    {RULE_SMEM_STORE_OFFSET, FINDING_ILLEGAL_INSTRUCTION, stores_at_sgpr_offset},
    {RULE_SMEM_NEGATIVE_OFFSET, FINDING_ILLEGAL_INSTRUCTION, has_negative_scalar_offset,
     register_leaves_sum_negative},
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
