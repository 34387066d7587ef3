/* struct inst as text, letter for letter as LLVM's disassembler writes it. */
#include <inttypes.h>

#include "isa/asm/syntax.h"
#include "isa/codec.h"
#include "isa/codec/registers.h"
#include "isa/fields.h"
#include "util/array.h"

struct printer {
    const struct target *target;
    const struct inst *inst;
    struct text *text;
};

static void print_range(struct text *text, const char *file, uint32_t first, uint32_t dwords)
{
    if (dwords > 1)
        text_printf(text, "%s[%u:%u]", file, first, first + dwords - 1);
    else
        text_printf(text, "%s%u", file, first);
}

static void print_sgprs(struct text *text, struct operand operand, enum gfx_level gfx)
{
    const struct scalar_file *file = scalar_file_at(operand.value, gfx);
    uint32_t number = operand.value - (file ? file->first : 0);
    if (file && file->numbered)
        print_range(text, file->name, number, operand.dwords);
    else if (file && number == 0 && operand.dwords == file->count)
        text_append(text, file->name);
    else if (file && operand.dwords == 1)
        text_printf(text, "%s_%s", file->name, number ? "hi" : "lo");
    else
        print_range(text, "s", operand.value, operand.dwords);
}

static void print_inline(struct text *text, uint32_t code, enum operand_type type)
{
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0",
                                         "2.0", "-2.0", "4.0", "-4.0"};
    const char *name = syntax_name(syntax_inlines, code, GFX9);
    if (name)
        text_append(text, name);
    else if (code == INLINE_INVERSE_2PI)
        text_append(text, type_dwords(type) > 1 ? "0.15915494309189532" : "0.15915494");
    else if (code - INLINE_HALF < COUNT_OF(floats))
        text_append(text, floats[code - INLINE_HALF]);
    else
        text_printf(text, "%d", (int32_t)inline_value(code, TYPE_I32));
}

void isa_print_operand(const struct target *target, struct operand operand, enum operand_type type,
                       struct text *text)
{
    if (operand.kind == OPERAND_SGPR)
        print_sgprs(text, operand, target->gfx);
    else if (operand.kind == OPERAND_VGPR)
        print_range(text, "v", operand.value, operand.dwords);
    else if (operand.kind == OPERAND_INLINE)
        print_inline(text, operand.value, type);
    else if (operand.kind == OPERAND_LITERAL)
        text_printf(text, "0x%x", operand.value);
    else
        text_append(text, "off");
}

static bool is_packed_math(enum opcode op)
{
    return opcode_info(op)->format == FORMAT_VOP3P && !opcode_has(op, OPCODE_MIX);
}

static void print_operand(const struct printer *printer, enum field index)
{
    const struct inst *inst = printer->inst;
    struct operand operand = inst_operand(inst, index);
    bool neg = operand.neg && !is_packed_math(inst->opcode);
    bool spells_neg =
        neg && operand_is_number(operand) && !operand.abs; /* -1 is another constant */
    enum operand_type type = inst_operand_type(inst, index);
    bool is_k = index != FIELD_SRC0 && opcode_has(inst->opcode, OPCODE_K_SRC1 | OPCODE_K_SRC2);
    uint32_t code;
    if (operand.kind == OPERAND_LITERAL && !is_k &&
        inline_find(literal_value(operand.value, type), type, printer->target->gfx, &code))
        operand = (struct operand){.kind = OPERAND_INLINE, .value = code};

    text_append(printer->text, operand.sext ? "sext(" : "");
    text_append(printer->text, spells_neg ? "neg(" : neg ? "-" : "");
    text_append(printer->text, operand.abs ? "|" : "");
    isa_print_operand(printer->target, operand, type, printer->text);
    text_append(printer->text, operand.abs ? "|" : "");
    text_append(printer->text, spells_neg ? ")" : "");
    text_append(printer->text, operand.sext ? ")" : "");
}

static void print_waitcnt(struct text *text, int32_t simm, enum gfx_level gfx)
{
    struct waitcnt wait = waitcnt_unpack(simm, gfx), none = waitcnt_limits(gfx);
    bool all = wait.vm == none.vm && wait.exp == none.exp && wait.lgkm == none.lgkm;
    size_t start = text->length;
    if (all || wait.vm != none.vm)
        text_printf(text, "vmcnt(%u)", wait.vm);
    if (all || wait.exp != none.exp)
        text_printf(text, "%sexpcnt(%u)", text->length > start ? " " : "", wait.exp);
    if (all || wait.lgkm != none.lgkm)
        text_printf(text, "%slgkmcnt(%u)", text->length > start ? " " : "", wait.lgkm);
}

static void print_hwreg(struct text *text, int32_t simm, enum gfx_level gfx)
{
    struct hwreg hwreg = hwreg_unpack(simm);
    const char *name = syntax_name(syntax_hwregs, hwreg.id, gfx);
    if (name)
        text_printf(text, "hwreg(%s", name);
    else
        text_printf(text, "hwreg(%u", hwreg.id);
    if (hwreg.offset != 0 || hwreg.width != 32)
        text_printf(text, ", %u, %u", hwreg.offset, hwreg.width);
    text_append(text, ")");
}

static void print_message(struct text *text, uint32_t bits, enum gfx_level gfx)
{
    uint32_t id = field_get(bits, MESSAGE_ID), stream = field_get(bits, MESSAGE_STREAM);
    uint32_t operation = field_get(bits, MESSAGE_OPERATION);
    const char *name = syntax_name(syntax_messages, id, gfx);
    const struct name *operations = syntax_operations(id);
    const char *operation_name = operations ? syntax_name(operations, operation, gfx) : NULL;
    if (bits & ~(MESSAGE_ID | MESSAGE_OPERATION | MESSAGE_STREAM))
        text_printf(text, "%u", bits);
    else if (name && !operations && !operation && !stream)
        text_printf(text, "sendmsg(%s)", name);
    else if (operation_name && id != MESSAGE_SYSTEM && operation)
        text_printf(text, "sendmsg(%s, %s, %u)", name, operation_name, stream);
    else if (operation_name && id != MESSAGE_GS && !stream)
        text_printf(text, "sendmsg(%s, %s)", name, operation_name);
    else
        text_printf(text, "sendmsg(%u, %u, %u)", id, operation, stream);
}

static void print_index_mode(struct text *text, uint32_t bits)
{
    const char *separator = "";
    if (bits > 15) {
        text_printf(text, "0x%x", bits);
        return;
    }
    text_append(text, "gpr_idx(");
    foreach_bit (bit, bits) {
        text_printf(text, "%s%s", separator, syntax_index_modes[bit].name);
        separator = ",";
    }
    text_append(text, ")");
}

static void print_simm(const struct printer *printer)
{
    const struct inst *inst = printer->inst;
    enum gfx_level gfx = printer->target->gfx;
    uint32_t bits = (uint16_t)inst->simm;
    switch (simm_syntax(inst->opcode)) {
    case SIMM_WAITCNT:
        print_waitcnt(printer->text, inst->simm, gfx);
        break;
    case SIMM_HWREG:
        print_hwreg(printer->text, inst->simm, gfx);
        break;
    case SIMM_MESSAGE:
        print_message(printer->text, bits, gfx);
        break;
    case SIMM_INDEX_MODE:
        print_index_mode(printer->text, bits);
        break;
    case SIMM_BRANCH:
        text_printf(printer->text, "%u", bits);
        break;
    case SIMM_NUMBER:
        if (opcode_info(inst->opcode)->format == FORMAT_SOPK ||
            (bits > 64 && inst->opcode != OP_s_endpgm))
            text_printf(printer->text, "0x%x", bits);
        else
            text_printf(printer->text, "%u", bits);
    }
}

static void print_scalar_offset(const struct printer *printer)
{
    const struct inst *inst = printer->inst;
    int64_t offset = printer->target->gfx < GFX8 ? inst->memory.offset / 4 : inst->memory.offset;
    if (inst->src[1].kind) {
        print_operand(printer, FIELD_SRC1);
        if (!inst->memory.has_offset && !offset)
            return;
        text_append(printer->text, " offset:");
    }
    text_printf(printer->text, "%s0x%" PRIx64, offset < 0 ? "-" : "", (uint64_t)imaxabs(offset));
}

static void print_name(const struct printer *printer, const struct name *names, uint32_t value)
{
    const char *name = syntax_name(names, value, printer->target->gfx);
    if (name)
        text_append(printer->text, name);
    else
        text_printf(printer->text, "%u", value);
}

static void print_item(const struct printer *printer, uint32_t item)
{
    const struct interp_fields *interp = &printer->inst->interp;
    if (item == ITEM_SIMM)
        print_simm(printer);
    else if (item == ITEM_SCALAR_OFFSET)
        print_scalar_offset(printer);
    else if (item == ITEM_ATTRIBUTE)
        text_printf(printer->text, "attr%u.%c", interp->attribute, "xyzw"[interp->channel % 4]);
    else if (item == ITEM_PARAMETER)
        print_name(printer, syntax_parameters, interp->parameter);
    else
        print_operand(printer, item);
}

static void print_flags(const struct printer *printer, const enum field *flags, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (inst_field(printer->inst, flags[i]))
            text_printf(printer->text, " %s", field_name(flags[i]));
}

static void print_bit_list(struct text *text, const char *name, uint32_t bits, uint32_t count,
                           uint32_t usual)
{
    if (!((bits ^ usual) & low_mask(count)))
        return;
    text_printf(text, " %s:", name);
    for (uint32_t i = 0; i < count; i++)
        text_printf(text, "%c%u", i ? ',' : '[', get_bit(bits, i));
    text_append(text, "]");
}

static void print_half_selections(const struct printer *printer)
{
    const struct inst *inst = printer->inst;
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint32_t sources = info->src[2] ? 3 : 2, op_sel = inst->valu.op_sel;
    if (info->format != FORMAT_VOP3P) {
        uint32_t listed = (op_sel & low_mask(sources)) | get_bit(op_sel, 3) << sources;
        print_bit_list(printer->text, "op_sel", listed, sources + 1, 0);
        return;
    }
    bool packed = is_packed_math(inst->opcode);
    uint32_t neg_lo = inst->src[0].neg | inst->src[1].neg << 1 | inst->src[2].neg << 2;
    print_bit_list(printer->text, "op_sel", op_sel, sources, 0);
    print_bit_list(printer->text, "op_sel_hi", inst->valu.op_sel_hi, sources, packed ? 7 : 0);
    print_bit_list(printer->text, "neg_lo", packed ? neg_lo : 0, sources, 0);
    print_bit_list(printer->text, "neg_hi", inst->valu.neg_hi, sources, 0);
}

static void print_sdwa(const struct printer *printer)
{
    const struct inst *inst = printer->inst;
    if (inst->dst.kind) {
        text_append(printer->text, " dst_sel:");
        print_name(printer, syntax_parts, inst->dst.part);
        text_append(printer->text, " dst_unused:");
        print_name(printer, syntax_unused_bits, inst->valu.dst_unused);
    }
    for (uint32_t i = 0; i < 2 && inst->src[i].kind; i++) {
        text_printf(printer->text, " src%u_sel:", i);
        print_name(printer, syntax_parts, inst->src[i].part);
    }
}

static void print_dpp(struct text *text, const struct valu_fields *valu)
{
    uint32_t control = valu->dpp_control;
    const struct name *kind = syntax_dpp_controls;
    while (kind[1].name && kind[1].value <= control)
        kind++;
    text_printf(text, " %s", kind->name);
    if (control < DPP_ROW_SHL)
        text_printf(text, ":[%u,%u,%u,%u]", get_bits(control, 1, 0), get_bits(control, 3, 2),
                    get_bits(control, 5, 4), get_bits(control, 7, 6));
    else if (control < DPP_ROW_MIRROR)
        text_printf(text, ":%u", control < DPP_WAVE_SHL ? control - kind->value : 1);
    else if (control >= DPP_ROW_BCAST15)
        text_append(text, control == DPP_ROW_BCAST15 ? ":15" : ":31");
    text_printf(text, " row_mask:0x%x bank_mask:0x%x%s", valu->row_mask, valu->bank_mask,
                valu->bound_ctrl ? " bound_ctrl:1" : "");
}

static void print_valu_modifiers(const struct printer *printer)
{
    static const enum field flags[] = {FIELD_HIGH, FIELD_CLAMP};
    static const char *const omods[] = {"", " mul:2", " mul:4", " div:2"};
    const struct inst *inst = printer->inst;
    print_half_selections(printer);
    print_flags(printer, flags, COUNT_OF(flags));
    text_append(printer->text, omods[inst->valu.omod % 4]);
    if (inst->form == FORM_SDWA)
        print_sdwa(printer);
    else if (inst->form == FORM_DPP)
        print_dpp(printer->text, &inst->valu);
}

/* Other masks have the same effect as these, and so no spelling of their own. */
static bool masks_are_minimal(uint32_t offset)
{
    uint32_t keep = field_get(offset, SWIZZLE_AND);
    return !(field_get(offset, SWIZZLE_OR) & keep) && !(field_get(offset, SWIZZLE_XOR) & ~keep);
}

static void print_swizzle_masks(struct text *text, uint32_t offset)
{
    uint32_t keep = field_get(offset, SWIZZLE_AND), set = field_get(offset, SWIZZLE_OR);
    uint32_t flip = field_get(offset, SWIZZLE_XOR), group = SWIZZLE_AND - keep + 1;
    if (group == 1 && !set && is_power_of_two(flip)) {
        text_printf(text, "swizzle(SWAP,%u)", flip);
    } else if (group == 1 && !set && flip && is_power_of_two(flip + 1)) {
        text_printf(text, "swizzle(REVERSE,%u)", flip + 1);
    } else if (group > 1 && is_power_of_two(group) && set < group && !flip) {
        text_printf(text, "swizzle(BROADCAST,%u,%u)", group, set);
    } else {
        uint32_t from_zero = set ^ flip, from_one = (keep | set) ^ flip;
        text_append(text, "swizzle(BITMASK_PERM,\"");
        for (uint32_t bit = 5; bit-- > 0;)
            text_printf(text, "%c", "0ip1"[get_bit(from_one, bit) << 1 | get_bit(from_zero, bit)]);
        text_append(text, "\")");
    }
}

static void print_offset(struct text *text, const struct inst *inst)
{
    uint32_t bits = (uint32_t)inst->memory.offset;
    bool is_swizzle = inst->opcode == OP_ds_swizzle_b32;
    if (!bits)
        return;
    text_append(text, opcode_info(inst->opcode)->access & ACCESS_PAIR ? " offset0:" : " offset:");
    if (is_swizzle && bits < SWIZZLE_QUAD && masks_are_minimal(bits))
        print_swizzle_masks(text, bits);
    else if (is_swizzle && (bits & ~UINT8_MAX) == SWIZZLE_QUAD)
        text_printf(text, "swizzle(QUAD_PERM,%u,%u,%u,%u)", get_bits(bits, 1, 0),
                    get_bits(bits, 3, 2), get_bits(bits, 5, 4), get_bits(bits, 7, 6));
    else
        text_printf(text, "%" PRId64, inst->memory.offset);
}

static void print_buffer_format(const struct printer *printer)
{
    const struct memory_fields *memory = &printer->inst->memory;
    bool has_dfmt = memory->dfmt != DEFAULT_DFMT;
    if (!has_dfmt && !memory->nfmt)
        return;
    text_append(printer->text, " format:[");
    if (has_dfmt)
        print_name(printer, syntax_data_formats, memory->dfmt);
    text_append(printer->text, has_dfmt && memory->nfmt ? "," : "");
    if (memory->nfmt)
        print_name(printer, syntax_number_formats, memory->nfmt);
    text_append(printer->text, "]");
}

static void print_memory_modifiers(const struct printer *printer)
{
    static const enum field addressing[] = {FIELD_IDXEN, FIELD_OFFEN, FIELD_ADDR64};
    static const enum field from_lds[] = {FIELD_LDS, FIELD_GLC, FIELD_SLC};
    static const enum field flags[] = {FIELD_UNORM, FIELD_GLC, FIELD_SLC,  FIELD_NV,    FIELD_LDS,
                                       FIELD_R128,  FIELD_A16, FIELD_TFE,  FIELD_LWE,   FIELD_DA,
                                       FIELD_D16,   FIELD_GDS, FIELD_DONE, FIELD_COMPR, FIELD_VM};
    const struct inst *inst = printer->inst;
    enum format format = opcode_info(inst->opcode)->format;
    if (format == FORMAT_MTBUF)
        print_buffer_format(printer);
    print_flags(printer, addressing, COUNT_OF(addressing));
    if (format != FORMAT_SMEM)
        print_offset(printer->text, inst);
    if (inst->memory.offset1)
        text_printf(printer->text, " offset1:%u", inst->memory.offset1);
    if (inst->memory.dmask)
        text_printf(printer->text, " dmask:0x%x", inst->memory.dmask);
    if (inst->opcode == OP_buffer_store_lds_dword)
        print_flags(printer, from_lds, COUNT_OF(from_lds));
    else
        print_flags(printer, flags, COUNT_OF(flags));
}

static void print_export_target(struct text *text, uint32_t target)
{
    const struct export_name *name = syntax_export_name(target);
    if (!name)
        text_printf(text, " invalid_target_%u", target);
    else if (name->count == 1)
        text_printf(text, " %s", name->name);
    else
        text_printf(text, " %s%u", name->name, target - name->first);
}

static const char *form_suffix(const struct target *target, const struct inst *inst)
{
    if (inst->form == FORM_SDWA && target->gfx == GFX8 &&
        opcode_info(inst->opcode)->format == FORMAT_VOPC)
        return "";
    if (inst->form == FORM_SDWA || inst->form == FORM_DPP)
        return inst->form == FORM_SDWA ? "_sdwa" : "_dpp";
    if (opcode_format(inst->opcode, target) == FORMAT_VOP3 ||
        !inst_form_exists(target, inst->opcode, FORM_VOP3))
        return "";
    if (inst->form == FORM_VOP3)
        return "_e64";
    return inst->opcode == OP_v_nop || inst->opcode == OP_v_clrexcp ? "" : "_e32";
}

void isa_print(const struct target *target, const struct inst *inst, struct text *text)
{
    struct printer printer = {target, inst, text};
    enum format format = opcode_info(inst->opcode)->format;
    struct item_list list = syntax_items(inst);
    text_append(text, opcode_name(inst->opcode, target));
    text_append(text, form_suffix(target, inst));
    if (format == FORMAT_EXP)
        print_export_target(text, inst->export.target);
    for (uint32_t i = 0; i < list.count; i++) {
        text_append(text, i ? ", " : " ");
        if (format == FORMAT_EXP && !get_bit(inst->export.enable, i))
            text_append(text, "off");
        else
            print_item(&printer, list.items[i]);
    }
    if (format_is_valu(format))
        print_valu_modifiers(&printer);
    else if (!format_is_salu(format))
        print_memory_modifiers(&printer);
}
