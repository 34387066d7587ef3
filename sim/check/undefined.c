/* Finds undefined values that reach a store, an export, an address or a branch. Computing with one
 * is legal: undefined_salu.c and undefined_valu.c follow it there. */
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "sim/check/shadow.h"

static void require_defined(struct wave *wave, const struct op *op, struct operand operand,
                            const char *role)
{
    const bool is_scalar = opcode_info(op->inst.opcode)->format == FORMAT_SMEM;
    const uint64_t active = is_scalar ? 1 : wave_exec(wave);
    const struct undefined_shadow *shadow = &wave->check->undefined;

    if (!(undefined_lanes(shadow, operand) & active))
        return;
    for (uint32_t i = 0; i < operand.dwords; i++) {
        struct operand dword = {.kind = operand.kind, .value = operand.value + i, .dwords = 1};
        uint64_t lanes = undefined_lanes(shadow, dword) & active;
        char name[REGISTER_NAME_BYTES];
        if (lanes) {
            check_report(wave, op, FINDING_UNDEFINED_VALUE,
                         operand.kind == OPERAND_VGPR ? (int32_t)lowest_bit(lanes) : NO_LANE,
                         "%s holds an undefined value%s, and it reaches %s",
                         register_name(wave, operand, i, name),
                         shadow->came_from_lds ? ", perhaps from LDS that was never written" : "",
                         role);
            return;
        }
    }
}

/* Functions save registers that they never wrote, and spills cover whole waves. */
static bool stores_to_scratch(const struct wave *wave, const struct inst *inst)
{
    const enum format format = opcode_info(inst->opcode)->format;
    if (format == FORMAT_MUBUF)
        return buffer_descriptor_unpack(wave_target(wave)->gfx, &wave->sgpr[inst->src[2].value])
            .add_tid;
    return format == FORMAT_SCRATCH;
}

/* What is stored there is followed until it is loaded and used. */
static bool stores_to_followed_lds(const struct wave *wave, const struct inst *inst)
{
    return queue_of(inst) == QUEUE_LDS && opcode_has(inst->opcode, OPCODE_STORE) &&
           wave->group->check->contents.is_followed;
}

static bool is_data(const struct inst *inst, uint32_t source)
{
    const enum format format = opcode_info(inst->opcode)->format;
    return format == FORMAT_SMEM ? source == 2
                                 : source == 1 || (format == FORMAT_DS && source == 2);
}

/* clang stores a vector of three as one of four, so in a kernel, which alone starts in IEEE mode,
 * the end of a 16-byte store may be padding: one dword, or two of a 64-bit type. */
static struct operand without_padding(const struct wave *wave, const struct inst *inst,
                                      struct operand data)
{
    if (opcode_info(inst->opcode)->format == FORMAT_MIMG)
        data.dwords -= inst->memory.tfe;
    if (data.kind == OPERAND_VGPR && data.dwords == 4 && wave->group->shader->rsrc1 & RSRC1_IEEE)
        data.dwords =
            undefined_lanes(&wave->check->undefined, vgpr_operand(data.value + 3, 1)) ? 2 : 4;
    return data;
}

static void check_memory(struct wave *wave, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    struct undefined_shadow *shadow = &wave->check->undefined;
    const bool is_crossbar =
        info->format == FORMAT_DS && !(info->flags & (OPCODE_LOAD | OPCODE_STORE | OPCODE_ATOMIC));

    for (uint32_t i = 0; i < COUNT_OF(inst->src) && !is_crossbar; i++) {
        if (!is_data(inst, i))
            require_defined(wave, op, inst->src[i], "an address");
        else if (inst->src[i].kind != OPERAND_NONE && !stores_to_scratch(wave, inst) &&
                 !stores_to_followed_lds(wave, inst))
            require_defined(wave, op, without_padding(wave, inst, inst->src[i]), "a store");
    }
    if (info->format == FORMAT_DS && !is_crossbar &&
        target_has(wave_target(wave), QUIRK_M0_LIMITS_LDS))
        require_defined(wave, op, M0_OPERAND, "the bounds check of an address");

    for (uint32_t i = 0; i < inst->dst.dwords; i++) {
        if (inst->dst.kind == OPERAND_VGPR)
            shadow->vgprs[inst->dst.value + i] &= ~wave_exec(wave);
        else if (inst->dst.kind == OPERAND_SGPR)
            shadow->sgprs[inst->dst.value + i] = 0;
    }
}

static void check_export(struct wave *wave, const struct op *op)
{
    const struct export_fields *fields = &op->inst.export;
    for (uint32_t i = 0; i < (fields->compr ? 2u : 4u); i++) {
        if (fields->enable & (fields->compr ? 3u << 2 * i : 1u << i) &&
            !is_undefined_channel(&op->inst, i))
            require_defined(wave, op, op->inst.src[i], "an export");
    }
}

static void check_branch(struct wave *wave, const struct op *op, const struct opcode_info *info)
{
    const struct undefined_shadow *shadow = &wave->check->undefined;
    const uint64_t vcc_bits = undefined_bits(shadow, VCC_OPERAND);
    const char *culprit = NULL;

    if (info->flags & OPCODE_READS_SCC && shadow->scc)
        culprit = "SCC";
    else if (info->flags & OPCODE_READS_VCC && vcc_bits &&
             !(wave_sgpr64(wave, SGPR_VCC) & ~vcc_bits))
        culprit = "VCC";
    else if (undefined_lanes(shadow, op->inst.src[0]))
        culprit = "the target";
    if (culprit)
        check_report(wave, op, FINDING_UNDEFINED_VALUE, NO_LANE,
                     "%s holds an undefined value, and it decides a branch", culprit);
}

void set_undefined_bits(struct wave *wave, const struct op *op, struct operand dst, uint64_t bits)
{
    if (dst.kind != OPERAND_SGPR)
        return;
    if (bits && operands_overlap(dst, EXEC_OPERAND)) {
        check_report(wave, op, FINDING_UNDEFINED_VALUE,
                     (int32_t)(lowest_bit(bits) + 32 * (dst.value - SGPR_EXEC)),
                     "an undefined value reaches EXEC, and so decides a branch");
        bits = 0;
    }
    for (uint32_t i = 0; i < dst.dwords; i++)
        wave->check->undefined.sgprs[dst.value + i] = (uint32_t)(bits >> 32 * i);
}

void check_undefined(struct wave *wave, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    if (format_is_valu(info->format)) {
        propagate_valu(wave, op);
    } else if (format_is_salu(info->format)) {
        if (info->flags & OPCODE_ENDS_BLOCK)
            check_branch(wave, op, info);
        if (info->format != FORMAT_SOPP)
            propagate_salu(wave, op);
    } else if (info->format == FORMAT_EXP) {
        check_export(wave, op);
    } else {
        check_memory(wave, op);
    }
}
