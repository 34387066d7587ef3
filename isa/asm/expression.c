/* Numbers, and expressions with the GNU assembler's operators and precedence. */
#include <errno.h>
#include <inttypes.h>
#include <locale.h>

#include "isa/asm/scan.h"
#include "isa/object/hsa.h"
#include "util/bits.h"

enum { MAX_EXPRESSION_DEPTH = 200 };

/* A host program may have chosen a locale that writes 0,5. */
static double read_real(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double real = strtod_l(text, end, plain);
    freelocale(plain);
    return real;
}

static bool scan_number(struct scanner *scanner, struct value *value)
{
    const char *start = scanner->at;
    bool is_binary = start[0] == '0' && (start[1] == 'b' || start[1] == 'B');
    char *end;
    errno = 0;
    value->number = (int64_t)strtoull(is_binary ? start + 2 : start, &end, is_binary ? 2 : 0);
    bool overflows = errno;
    if (*end && strchr(".eEpP", *end)) {
        *value = (struct value){.real = read_real(start, &end), .is_real = true};
        overflows = false;
    } else {
        end += strspn(end, "UL"); /* C's suffixes mean nothing */
    }
    if (overflows || is_word_char(*end))
        return scan_complain(scanner, overflows ? "a number of at most 64 bits" : "a number");
    scanner->at = end;
    return true;
}

static bool scan_character(struct scanner *scanner, struct value *value)
{
    char character = *scanner->at;
    scanner->at += character != '\0';
    value->number = character == '\\' && *scanner->at ? scan_escape(scanner) : character;
    return scan_expect(scanner, "'");
}

static bool scan_variant(struct scanner *scanner, struct value *value)
{
    static const struct name variants[] = {
        {"@rel32@lo", FIXUP_REL32_LO},
        {"@rel32@hi", FIXUP_REL32_HI},
        {"@abs32@lo", FIXUP_ABS32_LO},
        {"@abs32@hi", FIXUP_ABS32_HI},
        {"@gotpcrel32@lo", FIXUP_GOTPCREL32_LO},
        {"@gotpcrel32@hi", FIXUP_GOTPCREL32_HI},
        {"@gotpcrel", FIXUP_GOTPCREL},
        {"@rel64", FIXUP_REL64},
        {"@abs64", FIXUP_ABS64},
    };
    if (*scanner->at != '@')
        return true;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        if (scan_take(scanner, variants[i].name)) {
            value->variant = variants[i].value;
            value->symbol = value->number;
            value->is_late = true;
            return true;
        }
    }
    return scan_complain(scanner, "a relocation such as @rel32@lo");
}

/* Takes "1b" or "1f", which name the nearest label "1:" backwards or forwards. */
static struct word take_numeric_reference(struct scanner *scanner)
{
    size_t digits = strspn(scanner->at, "0123456789");
    const char *letter = scanner->at + digits;
    bool is_reference = digits && (*letter == 'b' || *letter == 'f') && !is_word_char(letter[1]);
    struct word name = {scanner->at, is_reference ? digits + 1 : 0};
    scanner->at += name.length;
    return name;
}

static bool scan_reference(struct scanner *scanner, struct word name, struct value *value)
{
    if (!name.length)
        return scan_complain(scanner, "an operand");
    if (word_is(name, "."))
        *value = (struct value){.number = (int64_t)scanner->here, .labels = 1, .is_late = true};
    else if (!scanner->resolve || !scanner->resolve(scanner->context, name, value))
        return fail(scanner->error, STATUS_BAD_INPUT, "'%.*s' is neither a symbol nor a name on %s",
                    (int)name.length, name.chars, scanner->target->gfx_name);
    return scan_variant(scanner, value);
}

static bool scan_unary(struct scanner *scanner, struct value *value)
{
    char sign = *scanner->at++;
    if (!scan_term(scanner, value))
        return false;
    if (value->is_real && sign != '-' && sign != '+')
        return fail(scanner->error, STATUS_BAD_INPUT, "'%c' needs an integer", sign);
    if (sign == '-') {
        value->real = -value->real;
        value->number = (int64_t)(0 - (uint64_t)value->number);
        value->labels = -value->labels;
    } else if (sign != '+') {
        value->number = sign == '~' ? ~value->number : !value->number;
        value->labels = 0;
    }
    return true;
}

/* Those with which LLVM counts the registers of a kernel and of what it calls. */
enum function { LARGEST, ANY_BITS, TOTAL_VGPRS, EXTRA_SGPRS, ALIGN_TO };
static const char *const function_names[] = {"max", "or", "totalnumvgprs", "extrasgprs", "alignto"};

/* totalnumvgprs takes the larger of its AGPRs and VGPRs. extrasgprs takes whether VCC, FLAT_SCRATCH
 * and XNACK_MASK are used, which become the bits of enum reserved_sgprs. */
static bool scan_function(struct scanner *scanner, enum function function, struct value *value)
{
    uint32_t count = 0;
    do {
        struct value argument;
        if (!scan_expression(scanner, &argument))
            return false;
        value->is_late |= argument.is_late;
        value->is_unknown |= argument.is_unknown;
        if (function == EXTRA_SGPRS)
            value->number |= count < 3 && argument.number ? 1 << count : 0;
        else if (function == ANY_BITS || count == 0)
            value->number |= argument.number;
        else if (function == ALIGN_TO)
            value->number = (int64_t)align_up(value->number, MAX(argument.number, 1));
        else
            value->number = MAX(value->number, argument.number);
        count++;
    } while (scan_take(scanner, ","));
    if (function == EXTRA_SGPRS)
        value->number = reserved_sgpr_count((uint32_t)value->number, scanner->target->gfx);
    return scan_expect(scanner, ")");
}

static bool scan_primary(struct scanner *scanner, struct value *value)
{
    char first = scan_peek(scanner);
    struct word numeric = take_numeric_reference(scanner);
    if (numeric.length)
        return scan_reference(scanner, numeric, value);
    if (scan_at_number(scanner))
        return scan_number(scanner, value);
    if (scan_take(scanner, "("))
        return scan_expression(scanner, value) && scan_expect(scanner, ")");
    if (scan_take(scanner, "'"))
        return scan_character(scanner, value);
    if (first && strchr("-+~!", first))
        return scan_unary(scanner, value);
    for (enum function function = 0; function < COUNT_OF(function_names); function++)
        if (scan_call(scanner, function_names[function]))
            return scan_function(scanner, function, value);
    return scan_reference(scanner, scan_symbol(scanner), value);
}

bool scan_term(struct scanner *scanner, struct value *value)
{
    *value = (struct value){0};
    if (scanner->depth == MAX_EXPRESSION_DEPTH)
        return fail(scanner->error, STATUS_BAD_INPUT, "the expression is nested too deeply");
    scanner->depth++;
    bool ok = scan_primary(scanner, value);
    scanner->depth--;
    return ok;
}

enum operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    BIT_AND,
    BIT_OR,
    BIT_XOR,
    EQUAL,
    UNEQUAL,
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    BOTH,
    EITHER,
};

/* A longer spelling comes before its prefix. */
static const struct binary_operator {
    const char *spelling;
    uint32_t precedence;
    enum operation operation;
} operators[] = {
    {"||", 1, EITHER},   {"&&", 2, BOTH},  {"<<", 6, SHIFT_LEFT}, {">>", 6, SHIFT_RIGHT},
    {"<>", 3, UNEQUAL},  {"==", 3, EQUAL}, {"!=", 3, UNEQUAL},    {"<=", 3, AT_MOST},
    {">=", 3, AT_LEAST}, {"<", 3, LESS},   {">", 3, GREATER},     {"+", 4, ADD},
    {"-", 4, SUBTRACT},  {"|", 5, BIT_OR}, {"^", 5, BIT_XOR},     {"&", 5, BIT_AND},
    {"*", 6, MULTIPLY},  {"/", 6, DIVIDE}, {"%", 6, REMAINDER},
};

/* Wraps around; a true comparison is -1. The divisor is not zero. */
static uint64_t calculate(enum operation operation, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    /* clang-format off */
    switch (operation) {
    case ADD:         return x + y;
    case SUBTRACT:    return x - y;
    case MULTIPLY:    return x * y;
    case DIVIDE:      return b == -1 ? 0 - x : (uint64_t)(a / b);
    case REMAINDER:   return b == -1 ? 0 : (uint64_t)(a % b);
    case SHIFT_LEFT:  return x << y % 64;
    case SHIFT_RIGHT: return x >> y % 64;
    case BIT_AND:     return x & y;
    case BIT_OR:      return x | y;
    case BIT_XOR:     return x ^ y;
    case EQUAL:       return -(a == b);
    case UNEQUAL:     return -(a != b);
    case LESS:        return -(a < b);
    case AT_MOST:     return -(a <= b);
    case GREATER:     return -(a > b);
    case AT_LEAST:    return -(a >= b);
    case BOTH:        return a && b;
    default:          return a || b;
    }
    /* clang-format on */
}

static bool combine(struct scanner *scanner, enum operation operation, struct value *left,
                    const struct value *right)
{
    if (left->is_real || right->is_real)
        return fail(scanner->error, STATUS_BAD_INPUT, "expressions work on integers only");
    left->is_late |= right->is_late;
    left->is_unknown |= right->is_unknown;
    if (left->is_unknown)
        return true;
    if ((operation == DIVIDE || operation == REMAINDER) && !right->number)
        return fail(scanner->error, STATUS_BAD_INPUT, "division by zero");
    left->number = (int64_t)calculate(operation, left->number, right->number);
    if (operation == ADD || operation == SUBTRACT)
        left->labels += operation == ADD ? right->labels : -right->labels;
    else
        left->labels = 0;
    if (right->variant) {
        left->variant = right->variant;
        left->symbol = right->symbol;
    }
    return true;
}

static const struct binary_operator *take_operator(struct scanner *scanner, uint32_t least)
{
    const char *start = scanner->at;
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (!scan_take(scanner, operators[i].spelling))
            continue;
        if (operators[i].precedence >= least)
            return &operators[i];
        break;
    }
    scanner->at = start;
    return NULL;
}

static bool scan_binary(struct scanner *scanner, uint32_t least, struct value *value)
{
    const struct binary_operator *binary;
    if (!scan_term(scanner, value))
        return false;
    while ((binary = take_operator(scanner, least))) {
        struct value right;
        if (!scan_binary(scanner, binary->precedence + 1, &right) ||
            !combine(scanner, binary->operation, value, &right))
            return false;
    }
    return true;
}

bool scan_expression(struct scanner *scanner, struct value *value)
{
    return scan_binary(scanner, 0, value);
}

bool scan_integer(struct scanner *scanner, const char *what, int64_t low, int64_t high,
                  int64_t *number)
{
    struct value value;
    if (!scan_expression(scanner, &value))
        return false;
    *number = value.is_unknown ? CLAMP(0, low, high) : value.number;
    if (!value.is_unknown && (value.is_real || value.labels || value.variant))
        return fail(scanner->error, STATUS_BAD_INPUT, "%s must be a plain integer", what);
    return (*number >= low && *number <= high) ||
           fail(scanner->error, STATUS_BAD_INPUT,
                "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, what, low, high,
                *number);
}

bool scan_unsigned(struct scanner *scanner, const char *what, uint32_t high, uint32_t *number)
{
    int64_t wide = 0;
    bool ok = scan_integer(scanner, what, 0, high, &wide);
    *number = (uint32_t)wide;
    return ok;
}

bool number_fits(int64_t number, uint32_t bits)
{
    return sign_extend((uint64_t)number, bits) == number || (uint64_t)number <= low_mask(bits);
}
