/* One operand: registers or a constant, and the modifiers around it. */
#include <inttypes.h>
#include <math.h>

#include "isa/asm/parse.h"
#include "isa/codec/registers.h"
#include "isa/fields.h"
#include "util/half.h"

enum { MAX_RANGE = 16 };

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
    if (!scan_unsigned(scanner, "a register's number", MAX_NUMBER_IN_WORD, first))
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

bool starts_with_register(struct scanner scanner)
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
    if (type_dwords(type) == 1 && !type_is_float(type))
        type = TYPE_F32; /* also for 16-bit integers, as in LLVM */
    if (!real_bits(scanner, real, type, &bits))
        return false;
    if (wants_literal) {
        *operand = (struct operand){.kind = OPERAND_LITERAL, .value = (uint32_t)bits};
        return true;
    }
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
    bool is_marked = scan_call(scanner, "lit"); /* which changes nothing in LLVM 19 */
    if (!(in_bars ? scan_term : scan_expression)(scanner, &value) ||
        (is_marked && !scan_expect(scanner, ")")))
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

/* A minus before a number belongs to the number. */
static bool take_negation(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    if (!scan_take(&ahead, "-"))
        return false;
    const char *after = ahead.at;
    if (scan_peek(&ahead) != '|' && !starts_with_register(ahead) && !scan_call(&ahead, "abs"))
        return false;
    scanner->at = after;
    return true;
}

bool parse_operand(struct parser *parser, enum field index)
{
    struct scanner *scanner = parser->scanner;
    struct operand operand;
    if (scan_keyword(scanner, "off"))
        return true;
    bool sext = scan_call(scanner, "sext"), neg_call = scan_call(scanner, "neg");
    bool minus = !neg_call && take_negation(scanner);
    bool abs_call = scan_call(scanner, "abs"), bars = !abs_call && scan_take(scanner, "|");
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
