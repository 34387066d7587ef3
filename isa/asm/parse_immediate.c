/* Immediates that have a syntax of their own: branch targets, wait counts, hardware registers,
 * messages, index modes and swizzle patterns. */
#include "isa/asm/parse.h"
#include "isa/fields.h"

static bool parse_plain(struct scanner *scanner, int32_t *simm)
{
    int64_t number = 0;
    bool ok = scan_integer(scanner, "the immediate", INT16_MIN, UINT16_MAX, &number);
    *simm = (int16_t)number;
    return ok;
}

static bool parse_branch(struct scanner *scanner, int32_t *simm)
{
    const char *start = scanner->at;
    struct value value;
    if (!scan_expression(scanner, &value))
        return false;
    if (value.labels != 1 || value.is_unknown) {
        scanner->at = start;
        return parse_plain(scanner, simm);
    }
    int64_t distance = (int64_t)((uint64_t)value.number - scanner->here - 4);
    *simm = (int32_t)CLAMP(distance / 4, INT32_MIN, INT32_MAX);
    return distance % 4 == 0 ||
           fail(scanner->error, STATUS_BAD_INPUT, "the branch's target is not aligned to a dword");
}

/* With _sat, a count beyond the counter's limit means the limit. */
static bool parse_waitcnt(struct scanner *scanner, int32_t *simm)
{
    enum { VM, EXP, LGKM, COUNTERS };
    static const struct name names[] = {{"vmcnt", VM},
                                        {"expcnt", EXP},
                                        {"lgkmcnt", LGKM},
                                        {"vmcnt_sat", COUNTERS + VM},
                                        {"expcnt_sat", COUNTERS + EXP},
                                        {"lgkmcnt_sat", COUNTERS + LGKM},
                                        {0}};
    struct waitcnt none = waitcnt_limits(scanner->target->gfx);
    const uint32_t limits[COUNTERS] = {none.vm, none.exp, none.lgkm};
    uint32_t counts[COUNTERS] = {none.vm, none.exp, none.lgkm}, index;
    if (!scan_name(scanner, names, &index))
        return parse_plain(scanner, simm);
    do {
        if (!scan_expect(scanner, "(") ||
            !scan_unsigned(scanner, names[index].name,
                           index < COUNTERS ? limits[index] : UINT32_MAX,
                           &counts[index % COUNTERS]) ||
            !scan_expect(scanner, ")"))
            return false;
        if (!scan_take(scanner, "&"))
            scan_take(scanner, ",");
    } while (scan_name(scanner, names, &index));
    *simm =
        waitcnt_pack((struct waitcnt){counts[VM], counts[EXP], counts[LGKM]}, scanner->target->gfx);
    return true;
}

static bool parse_name_or_number(struct scanner *scanner, const struct name *names,
                                 const char *what, uint32_t high, uint32_t *value)
{
    return scan_name(scanner, names, value) || scan_unsigned(scanner, what, high, value);
}

static bool parse_hwreg(struct scanner *scanner, int32_t *simm)
{
    struct hwreg hwreg = {0};
    int64_t width = 32;
    if (!parse_name_or_number(scanner, syntax_hwregs, "the register", 63, &hwreg.id))
        return false;
    if (scan_take(scanner, ",") &&
        !(scan_unsigned(scanner, "the first bit", 31, &hwreg.offset) && scan_expect(scanner, ",") &&
          scan_integer(scanner, "the width", 1, 32, &width)))
        return false;
    hwreg.width = (uint32_t)width;
    *simm = hwreg_pack(hwreg);
    return true;
}

static bool parse_message(struct scanner *scanner, int32_t *simm)
{
    uint32_t id, operation = 0, stream = 0;
    if (!parse_name_or_number(scanner, syntax_messages, "the message", 15, &id))
        return false;
    if (scan_take(scanner, ",") &&
        !parse_name_or_number(scanner, syntax_operations(id), "the operation", 7, &operation))
        return false;
    if (scan_take(scanner, ",") && !scan_unsigned(scanner, "the stream", 3, &stream))
        return false;
    *simm = (int32_t)(field_put(id, MESSAGE_ID) | field_put(operation, MESSAGE_OPERATION) |
                      field_put(stream, MESSAGE_STREAM));
    return true;
}

static bool parse_index_mode(struct scanner *scanner, int32_t *simm)
{
    for (uint32_t bit; scan_name(scanner, syntax_index_modes, &bit); scan_take(scanner, ","))
        *simm |= (int32_t)bit;
    return true;
}

bool parse_simm(struct scanner *scanner, struct inst *inst)
{
    static const struct {
        const char *function; /* if the operand is written as a call */
        bool (*parse)(struct scanner *scanner, int32_t *simm);
    } syntaxes[] = {
        [SIMM_NUMBER] = {NULL, parse_plain},
        [SIMM_BRANCH] = {NULL, parse_branch},
        [SIMM_WAITCNT] = {NULL, parse_waitcnt},
        [SIMM_HWREG] = {"hwreg", parse_hwreg},
        [SIMM_MESSAGE] = {"sendmsg", parse_message},
        [SIMM_INDEX_MODE] = {"gpr_idx", parse_index_mode},
    };
    enum simm_syntax syntax = simm_syntax(inst->opcode);
    if (!syntaxes[syntax].function)
        return syntaxes[syntax].parse(scanner, &inst->simm);
    if (!scan_keyword(scanner, syntaxes[syntax].function))
        return parse_plain(scanner, &inst->simm);
    return scan_expect(scanner, "(") && syntaxes[syntax].parse(scanner, &inst->simm) &&
           scan_expect(scanner, ")");
}

static bool parse_argument(struct scanner *scanner, uint32_t high, uint32_t *value)
{
    return scan_expect(scanner, ",") && scan_unsigned(scanner, "the argument", high, value);
}

static bool parse_group_size(struct scanner *scanner, uint32_t largest, uint32_t *size)
{
    return parse_argument(scanner, largest, size) &&
           (is_power_of_two(*size) ||
            fail(scanner->error, STATUS_BAD_INPUT, "the group's size must be a power of two"));
}

/* A letter for each bit of the lane's number: 0, 1, p to preserve it or i to invert it. */
static bool parse_swizzle_letters(struct scanner *scanner, uint32_t *offset)
{
    if (!scan_expect(scanner, ","))
        return false;
    struct word letters = scan_symbol(scanner);
    if (letters.length != 5 || strspn(letters.chars, "01pi") != 5)
        return fail(scanner->error, STATUS_BAD_INPUT, "the mask is five of 0, 1, p and i");
    for (uint32_t i = 0; i < 5; i++) {
        char letter = letters.chars[4 - i];
        *offset |= field_put((letter == 'p' || letter == 'i') << i, SWIZZLE_AND) |
                   field_put((letter == '1') << i, SWIZZLE_OR) |
                   field_put((letter == 'i') << i, SWIZZLE_XOR);
    }
    return true;
}

bool parse_swizzle(struct scanner *scanner, uint32_t *offset)
{
    uint32_t size = 1, lane = 0;
    bool ok = scan_expect(scanner, "(");
    *offset = 0;
    if (scan_keyword(scanner, "QUAD_PERM")) {
        for (uint32_t i = 0; ok && i < 4; i++) {
            ok = parse_argument(scanner, 3, &lane);
            *offset |= SWIZZLE_QUAD | lane << 2 * i;
        }
    } else if (scan_keyword(scanner, "BITMASK_PERM")) {
        ok = ok && parse_swizzle_letters(scanner, offset);
    } else if (scan_keyword(scanner, "BROADCAST")) {
        ok = ok && parse_group_size(scanner, 32, &size) && parse_argument(scanner, size - 1, &lane);
        *offset = field_put(32 - size, SWIZZLE_AND) | field_put(lane, SWIZZLE_OR);
    } else if (scan_keyword(scanner, "SWAP")) {
        ok = ok && parse_group_size(scanner, 16, &size);
        *offset = SWIZZLE_AND | field_put(size, SWIZZLE_XOR);
    } else if (scan_keyword(scanner, "REVERSE")) {
        ok = ok && parse_group_size(scanner, 32, &size);
        *offset = SWIZZLE_AND | field_put(size - 1, SWIZZLE_XOR);
    } else {
        return scan_complain(scanner, "QUAD_PERM, BITMASK_PERM, BROADCAST, SWAP or REVERSE");
    }
    return ok && scan_expect(scanner, ")");
}
