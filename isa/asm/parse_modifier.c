/* The modifiers that follow an instruction's operands. They may come in any order; the encoder
 * refuses those that the instruction cannot hold. */
#include "isa/asm/parse.h"
#include "isa/fields.h"

enum { ALL_ROWS = 0xf, DPP_CONTROL_UNSET = UINT16_MAX };

/* MTBUF's two formats, where they are written as one number. */
enum { JOINT_DFMT = 0xf, JOINT_NFMT = 7 << 4 };

void parse_default_modifiers(struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    if (info->format == FORMAT_MTBUF)
        inst->memory.dfmt = DEFAULT_DFMT;
    if (info->format == FORMAT_VOP3P && !(info->flags & OPCODE_MIX))
        inst->valu.op_sel_hi = 7;
    if (inst->opcode == OP_buffer_store_lds_dword)
        inst->memory.lds = true;
    inst->valu.row_mask = inst->valu.bank_mask = ALL_ROWS;
    inst->valu.dpp_control = DPP_CONTROL_UNSET;
    inst->valu.dst_unused = UNUSED_PRESERVE;
}

void parse_drop_unused_defaults(struct inst *inst)
{
    if (inst->form != FORM_DPP) {
        inst->valu.row_mask = inst->valu.bank_mask = 0;
        inst->valu.dpp_control = 0;
    }
    if (inst->form != FORM_SDWA || !inst->dst.kind)
        inst->valu.dst_unused = UNUSED_PAD;
}

static bool require_form(struct scanner *scanner, struct inst *inst, enum form form)
{
    if (inst->form != FORM_NATIVE && inst->form != form)
        return fail(scanner->error, STATUS_BAD_INPUT, "%s modifiers do not go with this encoding",
                    form == FORM_DPP ? "DPP" : "SDWA");
    inst->form = form;
    return true;
}

/* "[a,b,...]": up to four numbers of `width` bits, the first in the lowest bits. */
static bool parse_list(struct scanner *scanner, uint32_t width, uint32_t *packed)
{
    uint32_t count = 0, element;
    *packed = 0;
    if (!scan_expect(scanner, "["))
        return false;
    do {
        if (!scan_unsigned(scanner, "each element", (uint32_t)low_mask(width), &element))
            return false;
        *packed |= element << width * count++;
    } while (count < 4 && scan_take(scanner, ","));
    return scan_expect(scanner, "]");
}

/* Reads what follows the control's name, as what it adds to `kind`. */
static bool parse_dpp_amount(struct scanner *scanner, uint32_t kind, uint32_t *amount)
{
    int64_t number;
    *amount = 0;
    if (kind == DPP_ROW_MIRROR || kind == DPP_ROW_HALF_MIRROR)
        return true;
    if (!scan_expect(scanner, ":"))
        return false;
    if (kind == DPP_QUAD_PERM)
        return parse_list(scanner, 2, amount);
    if (kind != DPP_ROW_BCAST15) {
        bool is_row = kind < DPP_WAVE_SHL;
        bool ok = scan_integer(scanner, "the distance", 1, is_row ? 15 : 1, &number);
        *amount = ok && is_row ? (uint32_t)number : 0;
        return ok;
    }
    if (!scan_integer(scanner, "the lane", 15, 31, &number))
        return false;
    *amount = number == 31;
    return number == 15 || number == 31 ||
           fail(scanner->error, STATUS_BAD_INPUT, "the choices are row_bcast:15 and row_bcast:31");
}

static bool parse_dpp_control(struct scanner *scanner, struct inst *inst, uint32_t kind)
{
    uint32_t amount;
    if (!require_form(scanner, inst, FORM_DPP) || !parse_dpp_amount(scanner, kind, &amount))
        return false;
    inst->valu.dpp_control = (uint16_t)(kind + amount);
    return true;
}

static bool parse_selection(struct scanner *scanner, struct inst *inst, enum field field)
{
    struct operand *operand =
        field == FIELD_DST_SEL ? &inst->dst : &inst->src[field == FIELD_SRC1_SEL];
    uint32_t value;
    if (field == FIELD_DST_UNUSED) {
        if (!scan_name(scanner, syntax_unused_bits, &value))
            return scan_complain(scanner, "UNUSED_PAD, UNUSED_SEXT or UNUSED_PRESERVE");
        inst->valu.dst_unused = (uint8_t)value;
    } else if (!operand->kind) {
        return fail(scanner->error, STATUS_BAD_INPUT, "%s has no operand here", field_name(field));
    } else if (scan_name(scanner, syntax_parts, &value)) {
        operand->part = (uint8_t)value;
    } else {
        return scan_complain(scanner, "BYTE_0 to BYTE_3, WORD_0, WORD_1 or DWORD");
    }
    return require_form(scanner, inst, FORM_SDWA);
}

static bool parse_bit_list(struct scanner *scanner, struct inst *inst, enum field field)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint32_t bits;
    if (!parse_list(scanner, 1, &bits))
        return false;
    /* In VOP3 the destination's bit comes straight after the sources'. */
    if (field == FIELD_OP_SEL && info->format != FORMAT_VOP3P && !info->src[2])
        bits = (bits & 3) | (bits & ~3U) << 1;
    if (field != FIELD_NEG)
        inst_set_field(inst, field, (uint8_t)bits);
    for (uint32_t i = 0; field == FIELD_NEG && i < 3; i++)
        inst->src[i].neg = get_bit(bits, i);
    return true;
}

static bool parse_omod(struct scanner *scanner, struct inst *inst, bool divides)
{
    uint32_t factor;
    if (!scan_unsigned(scanner, "the factor", UINT32_MAX, &factor))
        return false;
    if (factor != 1 && factor != 2 && (factor != 4 || divides))
        return fail(scanner->error, STATUS_BAD_INPUT, "the choices are mul:2, mul:4 and div:2");
    inst->valu.omod = divides && factor == 2 ? OMOD_DIV2 : lowest_bit(factor);
    return true;
}

static bool parse_buffer_format(struct scanner *scanner, struct memory_fields *memory)
{
    uint32_t value;
    if (!scan_take(scanner, "[")) {
        bool ok = scan_unsigned(scanner, "format", JOINT_DFMT | JOINT_NFMT, &value);
        memory->dfmt = (uint8_t)field_get(value, JOINT_DFMT);
        memory->nfmt = (uint8_t)field_get(value, JOINT_NFMT);
        return ok;
    }
    do {
        if (scan_name(scanner, syntax_data_formats, &value))
            memory->dfmt = (uint8_t)value;
        else if (scan_name(scanner, syntax_number_formats, &value))
            memory->nfmt = (uint8_t)value;
        else
            return scan_complain(scanner, "a BUF_DATA_FORMAT_ or BUF_NUM_FORMAT_ name");
    } while (scan_take(scanner, ","));
    return scan_expect(scanner, "]");
}

static bool parse_offset(struct scanner *scanner, struct inst *inst, struct word name)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    uint32_t pattern = 0;
    if (word_is(name, "offset0") != !!(info->access & ACCESS_PAIR))
        return fail(scanner->error, STATUS_BAD_INPUT, "this instruction takes %s",
                    info->access & ACCESS_PAIR ? "offset0 and offset1" : "no offset0");
    if (inst->memory.has_offset)
        return fail(scanner->error, STATUS_BAD_INPUT, "the offset is given twice");
    inst->memory.has_offset = info->format == FORMAT_SMEM;
    if (inst->opcode != OP_ds_swizzle_b32 || !scan_keyword(scanner, "swizzle"))
        return scan_integer(scanner, "the offset", INT32_MIN, UINT32_MAX, &inst->memory.offset);
    bool ok = parse_swizzle(scanner, &pattern);
    inst->memory.offset = pattern;
    return ok;
}

static bool parse_byte(struct scanner *scanner, struct inst *inst, enum field field)
{
    bool is_dpp = field >= FIELD_ROW_MASK && field <= FIELD_BOUND_CTRL;
    uint32_t value;
    if (!scan_unsigned(scanner, field_name(field), field == FIELD_BOUND_CTRL ? 1 : UINT8_MAX,
                       &value))
        return false;
    /* bound_ctrl:0 is the old way to write bound_ctrl:1. */
    inst_set_field(inst, field, field == FIELD_BOUND_CTRL ? true : (uint8_t)value);
    return !is_dpp || require_form(scanner, inst, FORM_DPP);
}

enum notation { FLAG, BYTE, BIT_LIST, SELECTION };

static const struct modifier {
    enum field field;
    enum notation notation;
} modifiers[] = {
    {FIELD_CLAMP, FLAG},
    {FIELD_HIGH, FLAG},
    {FIELD_GLC, FLAG},
    {FIELD_SLC, FLAG},
    {FIELD_NV, FLAG},
    {FIELD_TFE, FLAG},
    {FIELD_LDS, FLAG},
    {FIELD_GDS, FLAG},
    {FIELD_OFFEN, FLAG},
    {FIELD_IDXEN, FLAG},
    {FIELD_ADDR64, FLAG},
    {FIELD_UNORM, FLAG},
    {FIELD_DA, FLAG},
    {FIELD_R128, FLAG},
    {FIELD_A16, FLAG},
    {FIELD_LWE, FLAG},
    {FIELD_D16, FLAG},
    {FIELD_COMPR, FLAG},
    {FIELD_DONE, FLAG},
    {FIELD_VM, FLAG},
    {FIELD_OFFSET1, BYTE},
    {FIELD_DFMT, BYTE},
    {FIELD_NFMT, BYTE},
    {FIELD_DMASK, BYTE},
    {FIELD_ROW_MASK, BYTE},
    {FIELD_BANK_MASK, BYTE},
    {FIELD_BOUND_CTRL, BYTE},
    {FIELD_OP_SEL, BIT_LIST},
    {FIELD_OP_SEL_HI, BIT_LIST},
    {FIELD_NEG_HI, BIT_LIST},
    {FIELD_DST_SEL, SELECTION},
    {FIELD_SRC0_SEL, SELECTION},
    {FIELD_SRC1_SEL, SELECTION},
    {FIELD_DST_UNUSED, SELECTION},
};

static bool parse_field(struct scanner *scanner, struct inst *inst, const struct modifier *modifier)
{
    if (modifier->notation == FLAG) {
        inst_set_field(inst, modifier->field, true);
        return true;
    }
    if (!scan_expect(scanner, ":"))
        return false;
    if (modifier->notation == BYTE)
        return parse_byte(scanner, inst, modifier->field);
    if (modifier->notation == BIT_LIST)
        return parse_bit_list(scanner, inst, modifier->field);
    return parse_selection(scanner, inst, modifier->field);
}

bool parse_modifier(struct scanner *scanner, struct inst *inst)
{
    uint32_t control;
    if (scan_name(scanner, syntax_dpp_controls, &control))
        return parse_dpp_control(scanner, inst, control);
    struct word name = scan_word(scanner);
    struct word negated =
        word_starts_with(name, "no") ? (struct word){name.chars + 2, name.length - 2} : word_of("");
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (word_is(name, field_name(modifiers[i].field)))
            return parse_field(scanner, inst, &modifiers[i]);
        if (modifiers[i].notation == FLAG && word_is(negated, field_name(modifiers[i].field)))
            return true; /* noglc and the like say what holds anyway */
    }
    if (scan_take(scanner, ":")) {
        if (word_is(name, "offset") || word_is(name, "offset0"))
            return parse_offset(scanner, inst, name);
        if (word_is(name, "mul") || word_is(name, "div"))
            return parse_omod(scanner, inst, word_is(name, "div"));
        if (word_is(name, "neg_lo"))
            return parse_bit_list(scanner, inst, FIELD_NEG);
        if (word_is(name, "format"))
            return parse_buffer_format(scanner, &inst->memory);
    }
    scanner->at = name.chars;
    return scan_complain(scanner, "a modifier or the end of the instruction");
}
