/* The mnemonic of an instruction, the order of its operands, and the choice of its form. */
#include "isa/asm/parse.h"

#include <ctype.h>

#include "isa/codec.h"
#include "isa/fields.h"

enum { MAX_ATTRIBUTE = 63 };

/* SMRD's immediate is written in dwords, as it is stored. */
static bool parse_scalar_offset(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct memory_fields *memory = &parser->inst->memory;
    if (starts_with_register(*scanner))
        return parse_operand(parser, FIELD_SRC1);
    memory->has_offset = true;
    if (!scan_peek(scanner))
        return true;
    if (!scan_integer(scanner, "the offset", INT32_MIN, UINT32_MAX, &memory->offset))
        return false;
    memory->offset *= scanner->target->gfx < GFX8 ? 4 : 1;
    return true;
}

static bool parse_attribute(struct scanner *scanner, struct interp_fields *interp)
{
    static const char *const channels[] = {".x", ".y", ".z", ".w"};
    struct word word = scan_word(scanner), stem;
    uint32_t number;
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        struct word rest = word;
        if (strip_suffix(&rest, channels[i]) && split_number(rest, &stem, &number) &&
            word_is(stem, "attr") && number <= MAX_ATTRIBUTE) {
            interp->attribute = (uint8_t)number;
            interp->channel = (uint8_t)i;
            return true;
        }
    }
    scanner->at = word.chars;
    return scan_complain(scanner, "an attribute from attr0.x to attr63.w");
}

static bool parse_item(struct parser *parser, uint32_t item)
{
    uint32_t parameter;
    switch (item) {
    case ITEM_SIMM:
        return parse_simm(parser->scanner, parser->inst);
    case ITEM_SCALAR_OFFSET:
        return parse_scalar_offset(parser);
    case ITEM_ATTRIBUTE:
        return parse_attribute(parser->scanner, &parser->inst->interp);
    case ITEM_PARAMETER:
        if (!scan_name(parser->scanner, syntax_parameters, &parameter))
            return scan_complain(parser->scanner, "p0, p10 or p20");
        parser->inst->interp.parameter = (uint8_t)parameter;
        return true;
    default:
        return parse_operand(parser, item);
    }
}

static bool parse_export_target(struct scanner *scanner, struct export_fields *export)
{
    struct word word = scan_word(scanner), stem;
    uint32_t number;
    bool is_numbered = split_number(word, &stem, &number);
    for (const struct export_name *name = syntax_exports; name->name; name++) {
        if (word_is(stem, name->name) && is_numbered == (name->count > 1) && number < name->count) {
            export->target = (uint8_t)(name->first + (is_numbered ? number : 0));
            return true;
        }
    }
    scanner->at = word.chars;
    return scan_complain(scanner, "mrt0-7, mrtz, null, pos0-3 or param0-31");
}

/* With compr, the first and third operands count, each for two channels. */
static bool parse_export(struct parser *parser)
{
    struct inst *inst = parser->inst;
    if (!parse_export_target(parser->scanner, &inst->export))
        return false;
    for (uint32_t i = 0; i < 4; i++) {
        scan_take(parser->scanner, ",");
        if (!parse_operand(parser, FIELD_SRC0 + i))
            return false;
        inst->export.enable |= (inst->src[i].kind != OPERAND_NONE) << i;
    }
    if (inst->export.compr) {
        inst->export.enable = (inst->export.enable & 5) * 3;
        inst->src[1] = inst->src[2];
        inst->src[2] = inst->src[3] = (struct operand){0};
    }
    return true;
}

/* Which operands there are can depend on a flag that comes after them. A flag follows a whole
 * operand or modifier; after a colon or an operator, its name is a symbol's. */
static bool has_flag(struct scanner scanner, const char *name)
{
    for (bool after_value = false; scan_peek(&scanner);) {
        struct word word = scan_word(&scanner);
        if (after_value && word_is(word, name))
            return true;
        after_value = word.length || is_word_char(*scanner.at) || strchr("]),", *scanner.at);
        scanner.at += !word.length;
    }
    return false;
}

static uint32_t count_operands(const char *text)
{
    uint32_t count = 1;
    for (int32_t depth = 0; *text; text++) {
        depth += (*text == '[' || *text == '(') - (*text == ']' || *text == ')');
        count += *text == ',' && depth == 0;
    }
    return count;
}

/* The older way to write MTBUF's format: "dfmt:4, nfmt:7," before soffset. */
static bool parse_early_format(struct parser *parser)
{
    for (;;) {
        struct scanner ahead = *parser->scanner;
        if (!scan_keyword(&ahead, "dfmt") && !scan_keyword(&ahead, "nfmt") &&
            !scan_keyword(&ahead, "format"))
            return true;
        if (!parse_modifier(parser->scanner, parser->inst))
            return false;
        scan_take(parser->scanner, ",");
    }
}

/* A compare, v_cndmask or a carry out that has no carry in may leave its VCC unwritten. */
static bool omits_vcc(const struct parser *parser, const struct item_list *list)
{
    const struct opcode_info *info = opcode_info(parser->inst->opcode);
    bool has_one_mask = (info->sdst == TYPE_MASK) != (info->src[2] == TYPE_MASK);
    return has_one_mask && (info->format == FORMAT_VOPC || info->format == FORMAT_VOP2) &&
           count_operands(parser->scanner->at) == list->count - 1;
}

static bool parse_items(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct inst *inst = parser->inst;
    enum format format = opcode_info(inst->opcode)->format;
    if (format == FORMAT_EXP) {
        inst->export.compr = has_flag(*scanner, "compr");
        return parse_export(parser);
    }

    struct inst shape = *inst;
    shape.memory.glc = format_is_vmem(format) && has_flag(*scanner, "glc");
    shape.memory.lds = format_is_vmem(format) && has_flag(*scanner, "lds");
    shape.simm = scan_peek(scanner) != 0; /* s_endpgm may do without */
    struct item_list list = syntax_items(&shape);
    bool adds_vcc = omits_vcc(parser, &list);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t item = list.items[i];
        if (adds_vcc && inst_operand_type(inst, item) == TYPE_MASK) {
            inst_set_operand(inst, item, sgpr_operand(SGPR_VCC, 2));
            continue;
        }
        if ((format == FORMAT_MTBUF && !parse_early_format(parser)) || !parse_item(parser, item))
            return false;
        scan_take(scanner, ",");
    }
    return true;
}

static bool parse_mnemonic(struct parser *parser)
{
    static const struct name suffixes[] = {
        {"_e32", FORM_NATIVE}, {"_e64", FORM_VOP3}, {"_sdwa", FORM_SDWA}, {"_dpp", FORM_DPP}};
    const struct target *target = parser->scanner->target;
    struct inst *inst = parser->inst;
    struct word word = scan_word(parser->scanner);
    char name[48] = "";
    if (!word.length)
        return scan_complain(parser->scanner, "an instruction");
    for (size_t i = 0; i < MIN(word.length, sizeof name - 1); i++)
        name[i] = (char)tolower((unsigned char)word.chars[i]);
    struct word stem = {name, strlen(name)};
    for (size_t i = 0; i < COUNT_OF(suffixes) && !parser->has_suffix; i++) {
        parser->has_suffix = strip_suffix(&stem, suffixes[i].name);
        inst->form = parser->has_suffix ? suffixes[i].value : FORM_NATIVE;
    }
    name[stem.length] = '\0';

    inst->opcode = opcode_from_name(name, target);
    if (inst->opcode == OP_COUNT)
        return fail(parser->scanner->error, STATUS_BAD_INPUT, "'%.*s' is not an instruction of %s",
                    (int)word.length, word.chars, target->gfx_name);
    if (!opcode_exists(inst->opcode, target))
        return fail(parser->scanner->error, STATUS_BAD_INPUT, "%s has no %s", target->gfx_name,
                    name);
    if (inst->form == FORM_VOP3 && opcode_info(inst->opcode)->format == FORMAT_VOP3P)
        inst->form = FORM_NATIVE;
    return true;
}

static void add_implied_operands(const struct target *target, struct inst *inst)
{
    struct signature signature = inst_signature(target, inst);
    for (enum field index = 0; index < OPERAND_COUNT; index++) {
        const struct slot *slot = &signature.slots[index];
        struct operand same = inst_operand(inst, slot->field);
        if (slot->storage == IMPLIED_SAME)
            inst_set_operand(inst, index, (struct operand){same.value, same.kind, slot->dwords});
        else if (slot->storage == IMPLIED_VCC && index == FIELD_SRC3)
            inst_set_operand(inst, index, sgpr_operand(SGPR_VCC, 2));
    }
}

/* The short forms have no neg and abs, but those of a number can be applied to it beforehand. */
static struct operand with_sign_applied(struct operand number, enum operand_type type,
                                        enum gfx_level gfx)
{
    uint64_t sign = UINT64_C(1) << (type == TYPE_F16 ? 15 : type == TYPE_F64 ? 63 : 31);
    uint64_t bits = number.kind == OPERAND_INLINE ? inline_value(number.value, type)
                                                  : literal_value(number.value, type);
    return constant_operand((bits & ~(number.abs ? sign : 0)) ^ (number.neg ? sign : 0), type, gfx);
}

static bool try_short_form(const struct parser *parser)
{
    const struct target *target = parser->scanner->target;
    struct inst inst = *parser->inst;
    enum operand_type type = opcode_info(inst.opcode)->src[0];
    struct operand *first = &inst.src[0];
    struct error ignored;
    if ((first->neg || first->abs) && operand_is_number(*first) && type_is_float(type) &&
        !parser->literal->is_late)
        *first = with_sign_applied(*first, type, target->gfx);
    if (!isa_validate(target, &inst, &ignored))
        return false;
    *parser->inst = inst;
    return true;
}

/* Without a suffix the short form is taken if it will do. */
static void choose_form(const struct parser *parser)
{
    const struct target *target = parser->scanner->target;
    struct inst *inst = parser->inst;
    bool is_long = opcode_format(inst->opcode, target) == FORMAT_VOP3;
    if (is_long && inst->form == FORM_VOP3)
        inst->form = FORM_NATIVE;
    else if (!is_long && inst->form == FORM_NATIVE &&
             inst_form_exists(target, inst->opcode, FORM_VOP3) && !try_short_form(parser) &&
             !parser->has_suffix)
        inst->form = FORM_VOP3;
}

bool parse_inst(struct scanner *scanner, struct inst *inst, struct value *literal)
{
    struct parser parser = {scanner, inst, literal};
    *inst = (struct inst){0};
    *literal = (struct value){0};
    if (!parse_mnemonic(&parser))
        return false;
    parse_default_modifiers(inst);
    if (!parse_items(&parser))
        return false;
    while (scan_peek(scanner)) {
        if (!parse_modifier(scanner, inst))
            return false;
        scan_take(scanner, ",");
    }
    parse_drop_unused_defaults(inst);
    add_implied_operands(scanner->target, inst);
    choose_form(&parser);
    return true;
}

bool isa_parse(const struct target *target, const char *text, struct inst *inst,
               struct error *error)
{
    struct scanner scanner = {.at = text, .target = target, .error = error};
    struct value literal;
    return parse_inst(&scanner, inst, &literal);
}
