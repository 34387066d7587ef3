/* Operand classes, register alignment, the constant bus, and which modifiers mean something.
 * Where the manuals are silent on a modifier, we refuse what LLVM's assembler refuses. */
#include "isa/codec/rules.h"

#include <inttypes.h>

#include "isa/codec.h"
#include "isa/codec/registers.h"
#include "isa/effects.h"
#include "isa/fields.h"

struct check {
    const struct target *target;
    const struct inst *inst;
    const struct opcode_info *info;
    const struct slot *slots;
    struct error *error;
};

static bool require(const struct check *check, bool holds, const char *complaint)
{
    return holds || fail(check->error, STATUS_BAD_INPUT, "%s", complaint);
}

static bool require_of(const struct check *check, enum field index, bool holds,
                       const char *complaint)
{
    const char *role = check->slots[index].role;
    return holds || fail(check->error, STATUS_BAD_INPUT, "%s %s", role ? role : field_name(index),
                         complaint);
}

static bool check_form(const struct check *check)
{
    static const char *const names[] = {"native", "VOP3", "SDWA", "DPP", "literal-offset"};
    const struct target *target = check->target;
    const struct inst *inst = check->inst;
    if (!opcode_exists(inst->opcode, target))
        return fail(check->error, STATUS_BAD_INPUT, "%s has no %s", target->gfx_name,
                    check->info->name);
    if (!inst_form_exists(target, inst->opcode, inst->form))
        return fail(check->error, STATUS_BAD_INPUT, "%s has no %s form on %s",
                    opcode_name(inst->opcode, target), names[inst->form], target->gfx_name);
    return true;
}

static const char *kind_complaint(const struct slot *slot, struct operand operand)
{
    if (!slot->storage)
        return "is not an operand of this instruction";
    if (!operand.kind)
        return "is missing";
    if (slot->accepts == ACCEPT_VGPR)
        return "must be a VGPR";
    if (slot->accepts == ACCEPT_SGPR)
        return "must be an SGPR";
    if (slot->accepts == ACCEPT_LITERAL)
        return "must be a literal";
    if (operand.kind == OPERAND_LITERAL)
        return "cannot be a literal in this encoding, only an inline constant";
    return operand.kind == OPERAND_VGPR ? "cannot be a VGPR" : "cannot be lds_direct";
}

static bool check_range(const struct check *check, enum field index, struct operand operand)
{
    uint32_t end = operand.value + operand.dwords;
    if (operand_is_virtual(operand))
        return true;
    if (operand.kind == OPERAND_VGPR)
        return require_of(check, index, end <= VGPR_HARDWARE_COUNT, "runs past v255");
    const struct scalar_file *file = scalar_file_at(operand.value, check->target->gfx);
    uint32_t alignment = sgpr_alignment(operand.dwords);
    return require_of(check, index, file && end <= file->first + file->count,
                      "names scalar registers that this generation lacks") &&
           require_of(check, index, operand.value % alignment == 0,
                      alignment == 2 ? "must start at an even SGPR"
                                     : "must start at an SGPR that is a multiple of 4");
}

static bool check_operand(const struct check *check, enum field index)
{
    const struct slot *slot = &check->slots[index];
    struct operand operand = inst_operand(check->inst, index);
    if (!slot->storage && !operand.kind)
        return true;
    if (!slot_accepts(check->inst->opcode, index, slot, operand))
        return require_of(check, index, false, kind_complaint(slot, operand));
    if (operand.kind == OPERAND_INLINE)
        return require_of(check, index, inline_exists(operand.value, check->target->gfx),
                          "is a constant that this generation lacks");
    if (operand.kind == OPERAND_LITERAL)
        return true;
    if (slot->storage == IMPLIED_SAME) {
        bool same = operand.value == inst_operand(check->inst, slot->field).value;
        return same || operand_is_virtual(operand) ||
               fail(check->error, STATUS_BAD_INPUT, "%s must be the same register as %s",
                    slot->role, check->slots[slot->field].role);
    }
    if (operand.dwords != slot->dwords)
        return fail(check->error, STATUS_BAD_INPUT, "%s must be %u register%s, not %u", slot->role,
                    slot->dwords, slot->dwords == 1 ? "" : "s", operand.dwords);
    if (slot->storage == IMPLIED_VCC)
        return require_of(check, index, operand.value == SGPR_VCC || operand_is_virtual(operand),
                          "must be vcc in this encoding");
    return check_range(check, index, operand);
}

static bool uses_constant_bus(struct operand operand)
{
    if (operand.kind == OPERAND_INLINE)
        return !inline_is_number(operand.value) && operand.value != INLINE_LDS_DIRECT;
    return operand.kind == OPERAND_SGPR || operand.kind == OPERAND_LITERAL;
}

/* LLVM's assembler counts a pair and one of its halves as two, but its compiler does not. */
static bool fits_constant_bus(const struct inst *inst, bool as_assembled)
{
    struct operand on_bus = {0};
    if (opcode_has(inst->opcode, OPCODE_READS_M0))
        on_bus = sgpr_operand(SGPR_M0, 1);
    for (uint32_t i = 0; i < 4; i++) {
        struct operand src = inst->src[i];
        bool is_lane_in_m0 = inst->opcode == OP_v_writelane_b32 && i == 1 &&
                             src.kind == OPERAND_SGPR && src.value == SGPR_M0;
        if (!uses_constant_bus(src) || is_lane_in_m0)
            continue;
        bool same = src.kind == on_bus.kind && src.value == on_bus.value &&
                    (src.kind != OPERAND_SGPR || src.dwords == on_bus.dwords);
        if (on_bus.kind && !same && (as_assembled || !operands_overlap(src, on_bus)))
            return false;
        on_bus = src;
    }
    return true;
}

bool inst_overloads_constant_bus(const struct inst *inst)
{
    return format_is_valu(opcode_info(inst->opcode)->format) && !fits_constant_bus(inst, false);
}

static bool check_constant_bus(const struct check *check)
{
    return require(check, fits_constant_bus(check->inst, true),
                   "the constant bus carries only one SGPR or literal per instruction, "
                   "counting a VCC or M0 that is read");
}

static bool check_source_modifiers(const struct check *check, uint32_t i)
{
    struct operand src = check->inst->src[i];
    enum field index = FIELD_SRC0 + i;
    bool is_float = source_takes_float_modifiers(check->inst->opcode, i);
    bool negates = src.neg || get_bit(check->inst->valu.neg_hi, i);
    bool is_direct = src.kind == OPERAND_INLINE && src.value == INLINE_LDS_DIRECT;
    bool is_packed = check->info->format == FORMAT_VOP3P && check->info->src[i];
    return require_of(check, index, is_float || !((negates && !is_packed) || src.abs),
                      "takes no neg or abs") &&
           require_of(check, index, !src.sext || !is_float, "is a float and takes no sext") &&
           require_of(check, index, !is_direct || check->inst->form != FORM_SDWA,
                      "cannot be lds_direct with SDWA");
}

static bool check_output_modifiers(const struct check *check)
{
    const struct inst *inst = check->inst;
    const struct opcode_info *info = check->info;
    bool is_float = type_is_float(info->dst);
    bool clamps = is_float || (inst->form == FORM_SDWA && info->src[0]) ||
                  (info->flags & OPCODE_CLAMP && target_has(check->target, FEATURE_INTEGER_CLAMP));
    bool scales = is_float || (info->flags & OPCODE_OMOD && inst->form != FORM_SDWA);
    if (info->flags & OPCODE_INTERP && info->dst == TYPE_F16)
        scales = false;
    uint32_t selectable = info->src[2] ? 7 : 3;
    if (info->format != FORMAT_VOP3P)
        selectable = info->flags & OPCODE_OP_SEL ? selectable | 8 : 0;
    return require(check, clamps || !inst->valu.clamp, "this instruction takes no clamp") &&
           require(check, scales || !inst->valu.omod, "this instruction takes no mul or div") &&
           require(check, !(inst->valu.op_sel & ~selectable), "op_sel does not apply here") &&
           require(check, !inst->interp.high || info->format == FORMAT_VOP3,
                   "only 16-bit interpolation takes high");
}

static bool check_valu(const struct check *check)
{
    const struct inst *inst = check->inst;
    for (uint32_t i = 0; i < 3; i++)
        if (!check_source_modifiers(check, i))
            return false;
    return check_constant_bus(check) && check_output_modifiers(check) &&
           require(check, inst->form != FORM_DPP || dpp_control_exists(inst->valu.dpp_control),
                   "there is no such DPP control") &&
           require(check, inst->valu.dst_unused <= (inst->dst.kind ? UNUSED_PRESERVE : 0),
                   "dst_unused does not apply here") &&
           require(check, inst->interp.parameter <= INTERP_P0, "there is no such parameter");
}

static bool check_salu(const struct check *check)
{
    const struct operand *src = check->inst->src;
    bool two_literals = src[0].kind == OPERAND_LITERAL && src[1].kind == OPERAND_LITERAL &&
                        src[0].value != src[1].value;
    int32_t simm = check->inst->simm;
    if (check->info->flags & OPCODE_BRANCH)
        return require(check, simm == (int16_t)simm,
                       "the branch is too far: its distance is a signed 16-bit count of dwords");
    return require(check, !two_literals, "an instruction has room for one literal only") &&
           require(check, simm >= INT16_MIN && simm <= UINT16_MAX, "the immediate has 16 bits");
}

static const char *offset_limit(const struct opcode_info *info, enum gfx_level gfx)
{
    switch (info->format) {
    case FORMAT_SMEM:
        if (gfx < GFX8)
            return gfx == GFX6 ? "gfx6 holds 8 bits of dwords" : "gfx7 holds 32 bits of dwords";
        return gfx == GFX8 || info->access & ACCESS_BUFFER ? "the field is 20 bits, unsigned"
                                                           : "the field is 21 bits, signed";
    case FORMAT_DS:
        return info->access & ACCESS_PAIR ? "each of a pair's offsets is 8 bits, 0 to 255"
                                          : "the field is 16 bits, 0 to 65535";
    case FORMAT_MUBUF:
    case FORMAT_MTBUF:
        return "the field is 12 bits, 0 to 4095; put the rest in the offset VGPR or in soffset";
    case FORMAT_FLAT:
        return gfx == GFX9 ? "the field is 12 bits, 0 to 4095" : "FLAT has no offset before gfx9";
    case FORMAT_GLOBAL:
    case FORMAT_SCRATCH:
        return "the field is 13 bits, -4096 to 4095";
    default:
        return "this instruction has none";
    }
}

static bool loads_to_lds(const struct opcode_info *info)
{
    return info->flags & OPCODE_LOAD && info->bytes <= 4 && !(info->access & ACCESS_D16) &&
           info->format != FORMAT_FLAT;
}

static bool check_image(const struct check *check)
{
    const struct memory_fields *memory = &check->inst->memory;
    const struct opcode_info *info = check->info;
    uint32_t narrow = type_dwords(info->src[1]);
    bool atomic_mask = memory->dmask == low_mask(narrow) || memory->dmask == low_mask(2 * narrow);
    return require(check, !info->atomic || atomic_mask,
                   "an atomic's dmask is 0x1 or 0x3, and for a compare-and-swap 0x3 or 0xf") &&
           require(check, !(info->access & ACCESS_GATHER) || is_power_of_two(memory->dmask),
                   "a gather's dmask picks one channel") &&
           require(check,
                   !memory->d16 || (info->flags & (OPCODE_LOAD | OPCODE_STORE) &&
                                    !(info->access & ACCESS_PACKED)),
                   "this instruction takes no d16");
}

static bool check_addressing(const struct check *check)
{
    const struct inst *inst = check->inst;
    const struct memory_fields *memory = &inst->memory;
    bool is_indexed = memory->offen || memory->idxen;
    bool from_lds = inst->opcode == OP_buffer_store_lds_dword;
    bool has_saddr = format_is_flat(check->info->format) && inst->src[2].kind;
    return require(check, !memory->addr64 || !is_indexed, "addr64 excludes offen and idxen") &&
           require(check, !from_lds || (memory->lds && !is_indexed),
                   "this instruction needs lds, and has no address VGPR") &&
           require(check, !has_saddr || inst->src[2].value != SADDR_OFF,
                   "exec_hi cannot be saddr: its code means off");
}

static bool check_data_path(const struct check *check)
{
    enum opcode op = check->inst->opcode;
    const struct memory_fields *memory = &check->inst->memory;
    const struct opcode_info *info = check->info;
    bool is_permute = op == OP_ds_permute_b32 || op == OP_ds_bpermute_b32;
    return require(check, !memory->lds || op == OP_buffer_store_lds_dword || loads_to_lds(info),
                   "only loads of up to a dword can go to lds") &&
           require(check,
                   !memory->tfe || info->format == FORMAT_MIMG ||
                       (info->dst && !info->atomic && !memory->lds),
                   "only images and loads into registers take tfe") &&
           require(check, memory->gds || !(info->access & ACCESS_GDS),
                   "this instruction needs gds") &&
           require(check, !is_permute || !memory->gds, "lanes cannot be permuted through GDS");
}

static bool check_memory(const struct check *check)
{
    const struct memory_fields *memory = &check->inst->memory;
    const struct opcode_info *info = check->info;
    bool moves_data = info->bytes || info->format == FORMAT_MIMG;
    bool has_address = moves_data || info->src[0] || info->access & ACCESS_GDS;
    bool is_addressed =
        memory->offset || memory->offen || memory->idxen || memory->addr64 || memory->gds;
    return require(check, has_address || !is_addressed, "this instruction has no address") &&
           require(check, moves_data || !(memory->glc || memory->slc),
                   "this instruction takes no glc or slc") &&
           check_addressing(check) && check_data_path(check) &&
           (info->format != FORMAT_MIMG || check_image(check));
}

bool inst_check_rules(const struct target *target, const struct inst *inst,
                      const struct signature *signature, struct error *error)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    struct check check = {target, inst, info, signature->slots, error};
    if (!check_form(&check))
        return false;
    if (!offset_fits(inst->opcode, inst->memory.offset, target->gfx))
        return fail(error, STATUS_BAD_INPUT, "an offset of %" PRId64 " does not fit: %s",
                    inst->memory.offset, offset_limit(info, target->gfx));
    for (enum field index = 0; index < OPERAND_COUNT; index++)
        if (!check_operand(&check, index))
            return false;
    if (format_is_salu(info->format))
        return check_salu(&check);
    return format_is_valu(info->format) ? check_valu(&check) : check_memory(&check);
}
