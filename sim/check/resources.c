/* Finds registers, scratch and LDS beyond what the launch has allotted. */
#include "isa/descriptor.h"
#include "sim/check/shadow.h"
#include "sim/core/cfg.h"

enum { MAX_VISITS = 4096 };

static uint32_t needed_vgprs(const struct op *op)
{
    const struct inst *inst = &op->inst;
    uint32_t end = 0;

    if (inst->opcode != OP_exp)
        return op->vgpr_end;
    for (uint32_t i = 0; i < COUNT_OF(inst->src); i++) {
        if (inst->src[i].kind == OPERAND_VGPR && !is_undefined_channel(inst, i))
            end = MAX(end, inst->src[i].value + 1u);
    }
    return end;
}

/* One past the registers that the chip takes a D16 image instruction's data to fill. */
static uint32_t unpacked_data_end(const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct target *target = &op->code->target;

    if (!inst->memory.d16)
        return 0;
    if (opcode_info(inst->opcode)->access & ACCESS_GATHER &&
        target_has(target, QUIRK_D16_GATHER_REGISTERS))
        return inst->dst.value + 4 + inst->memory.tfe;
    if (opcode_has(inst->opcode, OPCODE_STORE) && target_has(target, QUIRK_D16_STORE_REGISTERS))
        return inst->src[1].value + count_bits(inst->memory.dmask);
    return 0;
}

static uint32_t general_end(const struct op *op, struct operand operand)
{
    return operand.kind == OPERAND_SGPR && operand.value < addressable_sgprs(op->code->target.gfx)
               ? operand.value + operand.dwords
               : 0;
}

/* One past the highest SGPR that it names, other than VCC and the like. */
static uint32_t named_sgprs(const struct op *op)
{
    uint32_t end = MAX(general_end(op, op->inst.dst), general_end(op, op->inst.sdst));

    for (size_t i = 0; i < COUNT_OF(op->inst.src); i++)
        end = MAX(end, general_end(op, op->inst.src[i]));
    return end;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a cfg_visitor */
static enum cfg_step find_special_sgpr(const void *context, const struct op *op, uint32_t *distance)
{
    const struct target *target = &op->code->target;
    const uint32_t first = addressable_sgprs(target->gfx);
    const struct operand specials = sgpr_operand(first, SGPR_VCC + 2 - first);

    (void)context;
    (void)distance;
    return inst_reads(target, &op->inst, specials) || inst_writes(&op->inst, specials)
               ? CFG_MATCH
               : CFG_CONTINUE;
}

/* An SGPR may share its place with one that is used no more, as after radeonsi's prologs. */
static bool uses_special_sgprs_from(const struct op *op, struct check_summary *summary)
{
    if (!summary->knows_special_sgprs)
        summary->uses_special_sgprs =
            find_special_sgpr(NULL, op, NULL) == CFG_MATCH ||
            cfg_search(op, MAX_VISITS, find_special_sgpr, NULL) != CFG_UNREACHABLE;
    summary->knows_special_sgprs = true;
    return summary->uses_special_sgprs;
}

void summarise_registers(struct check_summary *summary, const struct op *op)
{
    const bool is_allocated = op->code->rules & RULE_ALLOCATED;

    summary->vgpr_end = MAX(needed_vgprs(op), is_allocated ? unpacked_data_end(op) : 0);
    summary->sgpr_end = is_allocated ? (uint8_t)(named_sgprs(op) + op->code->special_sgprs) : 0;
}

void check_allocation(struct wave *wave, const struct op *op, struct check_summary *summary)
{
    const uint32_t vgprs = wave->check->allocated_vgprs, sgprs = wave->check->allocated_sgprs;
    struct check_summary own;

    summarise_registers(&own, op);
    if (own.vgpr_end > vgprs)
        check_report(wave, op, FINDING_UNALLOCATED_REGISTER, NO_LANE,
                     "v%u is beyond the wave's %u VGPRs%s", own.vgpr_end - 1, vgprs,
                     own.vgpr_end > op->vgpr_end ? ": the chip counts D16 data as unpacked" : "");
    else if (own.sgpr_end > sgprs && named_sgprs(op) > sgprs)
        check_report(wave, op, FINDING_UNALLOCATED_REGISTER, NO_LANE,
                     "s%u is beyond the wave's %u SGPRs", named_sgprs(op) - 1, sgprs);
    else if (own.sgpr_end > sgprs && uses_special_sgprs_from(op, summary))
        check_report(wave, op, FINDING_UNALLOCATED_REGISTER, NO_LANE,
                     "s%u is among the last %u of the wave's %u SGPRs, which hold %s",
                     named_sgprs(op) - 1, op->code->special_sgprs, sgprs,
                     op->code->special_sgprs > 2 ? "FLAT_SCRATCH or XNACK_MASK, and VCC" : "VCC");
}

/* Rings between stages are swizzled as scratch is, but have a size. */
static bool find_scratch_base(const struct wave *wave, const struct inst *inst, uint32_t *base)
{
    if (format_is_flat(opcode_info(inst->opcode)->format)) {
        *base = (uint32_t)wave_flat_scratch(wave);
        return true;
    }
    const struct buffer_descriptor buffer =
        buffer_descriptor_unpack(wave_target(wave)->gfx, &wave->sgpr[inst->src[2].value]);
    *base = (uint32_t)buffer.address;
    return !buffer.stride && buffer.num_records == UINT32_MAX;
}

/* Code adds the wave's offset either to the base or to each address. */
void check_scratch_bounds(struct wave *wave, const struct op *op, const struct access *access)
{
    const uint32_t size = wave->group->shader->scratch.wave_bytes;
    const uint32_t wave_offset = wave_scratch_offset(wave);
    uint32_t base;

    if (!size || !find_scratch_base(wave, &op->inst, &base))
        return;
    const bool ends_at_lines = (base | size) % CACHE_LINE_BYTES == 0;
    foreach_lane (
        lane, stretch_starts(access->lanes, access->pattern.adjoining |
                                                (ends_at_lines ? access->pattern.same_line : 0))) {
        const uint32_t offset = access->low[lane] - base;
        if (offset >= size && offset - wave_offset >= size) {
            check_report(wave, op, FINDING_UNALLOCATED_SCRATCH, (int32_t)lane,
                         "it reaches beyond the %u bytes of scratch that each lane has",
                         size / WAVE_LANES);
            return;
        }
    }
}

void check_lds_bounds(struct wave *wave, const struct op *op, uint32_t lane, uint32_t address,
                      uint32_t bytes)
{
    if (address >> 31 && target_has(wave_target(wave), QUIRK_DS_NEGATIVE_BASE))
        report_quirk(wave, op, FINDING_UNALLOCATED_LDS, (int32_t)lane, QUIRK_DS_NEGATIVE_BASE);
    else if (!wave->group->lds_bytes)
        check_report(wave, op, FINDING_UNALLOCATED_LDS, NO_LANE, "the workgroup has no LDS");
    else if ((uint64_t)address + bytes > wave->group->lds_bytes)
        check_report(wave, op, FINDING_UNALLOCATED_LDS, (int32_t)lane,
                     "LDS address 0x%x is beyond the workgroup's %u bytes", address,
                     wave->group->lds_bytes);
}
