/* The mnemonic and operands of an instruction, and the choice of its form. */
#include "isa/asm/parse.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "isa/codec.h"
#include "isa/fields.h"
#include "util/half.h"

enum { MAX_REGISTER_NUMBER = 1 << 24, MAX_RANGE = 16, MAX_ATTRIBUTE = 63 };

struct parser {
    struct scanner *scanner;
    struct inst *inst;
    struct value *literal;
    bool has_suffix;
};

/* Splits "ttmp12" into "ttmp" and 12. False if the word does not end in a modest number. */
static bool split_number(struct word word, struct word *stem, uint32_t *number)
{
    *stem = word;
    while (stem->length && isdigit((unsigned char)word.chars[stem->length - 1]))
        stem->length--;
    *number = (uint32_t)MIN(strtoull(word.chars + stem->length, NULL, 10), MAX_REGISTER_NUMBER);
    return stem->length < word.length && *number < MAX_REGISTER_NUMBER;
}

static bool strip_suffix(struct word *word, const char *suffix)
{
    size_t length = strlen(suffix);
    if (word->length <= length || memcmp(word->chars + word->length - length, suffix, length) != 0)
        return false;
    word->length -= length;
    return true;
}

/* vcc, vcc_lo, m0 and the like. */
static struct operand named_register(struct word word, enum gfx_level gfx)
{
    bool is_high = strip_suffix(&word, "_hi"), is_half = is_high || strip_suffix(&word, "_lo");
    const struct scalar_file *file = scalar_file_named(word.chars, word.length, gfx);
    if (!file || file->numbered || (is_half && file->count != 2))
        return (struct operand){0};
    return sgpr_operand(file->first + is_high, is_half ? 1 : file->count);
}

static bool parse_range(struct scanner *scanner, uint32_t *first, uint32_t *count)
{
    if (!scan_unsigned(scanner, "a register's number", MAX_REGISTER_NUMBER, first))
        return false;
    int64_t last = *first;
    if (scan_take(scanner, ":") &&
        !scan_integer(scanner, "the last register", last, last + MAX_RANGE - 1, &last))
        return false;
    *count = (uint32_t)last - *first + 1;
    return scan_expect(scanner, "]");
}

/* Leaves the operand absent, and the scanner where it was, if no register is next. */
static bool parse_register(struct scanner *scanner, struct operand *operand)
{
    enum gfx_level gfx = scanner->target->gfx;
    struct word word = scan_word(scanner), stem;
    uint32_t first, count = 1;
    *operand = named_register(word, gfx);
    if (operand->kind)
        return true;
    bool is_numbered = split_number(word, &stem, &first);
    const struct scalar_file *file = scalar_file_named(stem.chars, stem.length, gfx);
    if (!(word_is(stem, "v") || (file && file->numbered)) ||
        !(is_numbered || scan_take(scanner, "["))) {
        scanner->at = word.chars;
        return true;
    }
    if (!is_numbered && !parse_range(scanner, &first, &count))
        return false;
    *operand = file ? sgpr_operand(file->first + first, count) : vgpr_operand(first, count);
    if (file && first + count > file->count && !(file->first == 0 && operand_is_virtual(*operand)))
        return fail(scanner->error, STATUS_BAD_INPUT, "%s has %s0 to %s%u only",
                    scanner->target->gfx_name, file->name, file->name, file->count - 1);
    return true;
}

/* A register, a list of them such as [s2, s3], or a named constant. */
static bool parse_named(struct scanner *scanner, struct operand *operand)
{
    *operand = (struct operand){.kind = OPERAND_INLINE};
    if (scan_name(scanner, syntax_inlines, &operand->value))
        return true;
    bool is_list = scan_take(scanner, "[");
    if (!parse_register(scanner, operand))
        return false;
    while (is_list && scan_take(scanner, ",")) {
        struct operand next;
        if (!parse_register(scanner, &next))
            return false;
        if (!next.kind || next.kind != operand->kind || operand->dwords >= MAX_RANGE ||
            next.value != operand->value + operand->dwords)
            return fail(scanner->error, STATUS_BAD_INPUT, "listed registers must be consecutive");
        operand->dwords += next.dwords;
    }
    return !is_list || scan_expect(scanner, "]");
}

static bool starts_with_register(struct scanner scanner)
{
    struct operand operand;
    return !parse_named(&scanner, &operand) || operand.kind;
}

/* The bits that a number with a point stands for in an operand of this type. */
static bool real_bits(struct scanner *scanner, double real, enum operand_type type, uint64_t *bits)
{
    bool is_half = type_is_16bit(type) || type_is_packed(type);
    uint16_t half = half_from_double(real, ROUND_NEAREST_EVEN);
    *bits = type_dwords(type) > 1 ? f64_bits(real) : is_half ? half : f32_bits((float)real);
    double rounded = type_dwords(type) > 1 ? real : is_half ? half_to_float(half) : (float)real;
    return (!isinf(rounded) && (rounded != 0 || real == 0)) ||
           fail(scanner->error, STATUS_BAD_INPUT, "%g is out of range for this operand", real);
}

static bool real_operand(struct scanner *scanner, double real, enum operand_type type,
                         bool wants_literal, struct operand *operand)
{
    enum gfx_level gfx = scanner->target->gfx;
    uint64_t bits;
    if (!real_bits(scanner, real, type, &bits))
        return false;
    if (wants_literal) {
        *operand = (struct operand){.kind = OPERAND_LITERAL, .value = (uint32_t)bits};
        return true;
    }
    /* Narrow integer operands get the f32 form of an inline constant. */
    bool is_narrow = (type_is_16bit(type) || type_is_packed(type)) && !type_is_float(type);
    *operand = constant_operand(f32_bits((float)real), TYPE_F32, gfx);
    if (!is_narrow || operand->kind != OPERAND_INLINE)
        *operand = constant_operand(bits, type, gfx);
    return operand->kind ||
           fail(scanner->error, STATUS_BAD_INPUT,
                "%.17g needs more than the 32 bits of a literal: put it in registers", real);
}

static bool integer_operand(struct scanner *scanner, int64_t number, enum operand_type type,
                            bool wants_literal, struct operand *operand)
{
    uint32_t bits = type_is_16bit(type) ? 16 : 32;
    bool fits = number_fits(number, bits);
    *operand = (struct operand){.kind = OPERAND_INLINE};
    if (!wants_literal && (fits || type_dwords(type) > 1) &&
        inline_find((uint64_t)number, type, scanner->target->gfx, &operand->value))
        return true;
    *operand = (struct operand){.kind = OPERAND_LITERAL, .value = get_bits(number, bits - 1, 0)};
    return fits || fail(scanner->error, STATUS_BAD_INPUT,
                        "%" PRId64 " does not fit a literal of %u bits", number, bits);
}

static bool parse_constant(struct parser *parser, enum field index, bool in_bars,
                           struct operand *operand)
{
    struct scanner *scanner = parser->scanner;
    enum operand_type type = inst_operand_type(parser->inst, index);
    struct value value;
    if (!(in_bars ? scan_term : scan_expression)(scanner, &value))
        return false;
    if (value.is_late) {
        *parser->literal = value;
        type = TYPE_B32;
    }
    struct signature signature = inst_signature(scanner->target, parser->inst);
    bool wants_literal = value.is_late || signature.slots[index].storage == STORED_AS_LITERAL;
    if (value.is_real)
        return real_operand(scanner, value.real, type, wants_literal, operand);
    return integer_operand(scanner, value.is_unknown ? 0 : value.number, type, wants_literal,
                           operand);
}

static bool take_call(struct scanner *scanner, const char *function)
{
    const char *start = scanner->at;
    if (scan_keyword(scanner, function) && scan_take(scanner, "("))
        return true;
    scanner->at = start;
    return false;
}

/* A minus before a number belongs to the number. */
static bool take_negation(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    if (!scan_take(&ahead, "-"))
        return false;
    const char *after = ahead.at;
    if (scan_peek(&ahead) != '|' && !starts_with_register(ahead) && !take_call(&ahead, "abs"))
        return false;
    scanner->at = after;
    return true;
}

static bool parse_operand(struct parser *parser, enum field index)
{
    struct scanner *scanner = parser->scanner;
    struct operand operand;
    if (scan_keyword(scanner, "off"))
        return true;
    bool sext = take_call(scanner, "sext"), neg_call = take_call(scanner, "neg");
    bool minus = !neg_call && take_negation(scanner);
    bool abs_call = take_call(scanner, "abs"), bars = !abs_call && scan_take(scanner, "|");
    if (!parse_named(scanner, &operand) ||
        (!operand.kind && !parse_constant(parser, index, bars, &operand)) ||
        (bars && !scan_expect(scanner, "|")))
        return false;
    for (int32_t open = sext + neg_call + abs_call; open > 0; open--)
        if (!scan_expect(scanner, ")"))
            return false;
    if (operand.kind == OPERAND_INLINE || operand.kind == OPERAND_LITERAL)
        operand.dwords = MAX(type_dwords(inst_operand_type(parser->inst, index)), 1);
    operand.neg = minus || neg_call;
    operand.abs = bars || abs_call;
    operand.sext = sext;
    if (index < FIELD_SRC0 && (operand.neg || operand.abs || sext))
        return fail(scanner->error, STATUS_BAD_INPUT, "a destination takes no neg, abs or sext");
    if (sext)
        parser->inst->form = FORM_SDWA;
    inst_set_operand(parser->inst, index, operand);
    return true;
}

/* SMRD's immediate is written in dwords, as it is stored. */
static bool parse_scalar_offset(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct memory_fields *memory = &parser->inst->memory;
    if (starts_with_register(*scanner))
        return parse_operand(parser, FIELD_SRC1);
    memory->has_offset = true;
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

/* Which operands there are can depend on what comes after them. */
static bool has_modifier(struct scanner scanner, const char *name)
{
    while (scan_peek(&scanner)) {
        struct word word = scan_word(&scanner);
        if (word_is(word, name))
            return true;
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

static bool parse_items(struct parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct inst *inst = parser->inst;
    enum format format = opcode_info(inst->opcode)->format;
    if (format_is_vmem(format) || format == FORMAT_EXP) {
        inst->memory.glc = has_modifier(*scanner, "glc");
        inst->memory.lds = has_modifier(*scanner, "lds");
        inst->export.compr = has_modifier(*scanner, "compr");
    }
    if (format == FORMAT_EXP)
        return parse_export(parser);

    struct item_list list = syntax_items(inst);
    bool omits_vcc = (format == FORMAT_VOPC || inst->opcode == OP_v_cndmask_b32) &&
                     count_operands(scanner->at) == list.count - 1;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t item = list.items[i];
        if (omits_vcc && inst_operand_type(inst, item) == TYPE_MASK) {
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

/* Without a suffix the short form is taken if it will do. */
static void choose_form(const struct parser *parser)
{
    const struct target *target = parser->scanner->target;
    struct inst *inst = parser->inst;
    struct error ignored;
    if (opcode_format(inst->opcode, target) == FORMAT_VOP3 && inst->form == FORM_VOP3)
        inst->form = FORM_NATIVE;
    else if (!parser->has_suffix && inst->form == FORM_NATIVE &&
             opcode_format(inst->opcode, target) != FORMAT_VOP3 &&
             inst_form_exists(target, inst->opcode, FORM_VOP3) &&
             !isa_validate(target, inst, &ignored))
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
