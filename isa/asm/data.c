/* The directives for data and padding. */
#include <math.h>

#include "isa/asm/assembly.h"
#include "util/bits.h"

#define S_NOP_WORD UINT32_C(0xbf800000)

static bool scan_special_real(struct scanner *scanner, struct value *value)
{
    struct scanner ahead = *scanner;
    double sign = scan_take(&ahead, "-") ? -1 : 1;
    bool is_nan = scan_keyword(&ahead, "nan");
    if (!is_nan && !scan_keyword(&ahead, "inf") && !scan_keyword(&ahead, "infinity"))
        return false;
    double size = is_nan ? f64_from_bits(INT64_MAX) : INFINITY; /* LLVM's NaN is all ones */
    *value = (struct value){.real = copysign(size, sign), .is_real = true};
    *scanner = ahead;
    return true;
}

static bool emit_value(struct assembly *assembly, uint32_t size, bool is_float)
{
    struct scanner *scanner = &assembly->scanner;
    struct value value;
    scanner->here = asm_offset(assembly);
    if (!(is_float && scan_special_real(scanner, &value)) && !scan_expression(scanner, &value))
        return false;
    double real = value.is_real ? value.real : (double)value.number;
    uint64_t bits = value.is_unknown ? 0 : (uint64_t)value.number;
    if (is_float || (value.is_real && size >= 4))
        bits = size == 8 ? f64_bits(real) : f32_bits((float)real);
    else if (value.is_real || !number_fits((int64_t)bits, 8 * size) ||
             (size < 4 && !value.is_unknown && (value.labels || value.variant)))
        return fail(scanner->error, STATUS_BAD_INPUT, "the value does not fit %u bits", 8 * size);
    asm_add_fixup(assembly, &value, 0, size);
    return asm_emit(assembly, &bits, size, 1);
}

static bool emit_values(struct assembly *assembly, uint32_t size, bool is_float)
{
    if (asm_in_debug_section(assembly))
        return asm_ignore(assembly, 0);
    while (scan_peek(&assembly->scanner)) {
        if (!emit_value(assembly, size, is_float))
            return false;
        if (!scan_take(&assembly->scanner, ","))
            break;
    }
    return true;
}

static bool integers(struct assembly *assembly, uint32_t size)
{
    return emit_values(assembly, size, false);
}

static bool floats(struct assembly *assembly, uint32_t size)
{
    return emit_values(assembly, size, true);
}

static bool strings(struct assembly *assembly, uint32_t terminators)
{
    struct scanner *scanner = &assembly->scanner;
    do {
        if (!scan_expect(scanner, "\""))
            return false;
        while (*scanner->at && *scanner->at != '"') {
            char byte = *scanner->at++;
            if (byte == '\\' && *scanner->at)
                byte = scan_escape(scanner);
            if (!asm_emit(assembly, &byte, 1, 1))
                return false;
        }
        if (!scan_expect(scanner, "\"") || !asm_emit(assembly, "", 1, terminators))
            return false;
    } while (scan_take(scanner, ","));
    return true;
}

/* Leaves the filler as it is if the line gives none. */
static bool scan_filler(struct scanner *scanner, int64_t *filler)
{
    return !scan_take(scanner, ",") || scan_peek(scanner) == ',' ||
           scan_integer(scanner, "the filler", INT64_MIN, INT64_MAX, filler);
}

/* ".zero COUNT[, BYTE]", or with has_size ".fill COUNT[, SIZE[, VALUE]]". Only the value's low
 * dword counts. */
static bool fill(struct assembly *assembly, uint32_t has_size)
{
    struct scanner *scanner = &assembly->scanner;
    uint32_t count, size = 1;
    int64_t filler = 0;
    if (!scan_unsigned(scanner, "the count", IMAGE_SIZE_LIMIT, &count) ||
        (has_size && scan_take(scanner, ",") &&
         !scan_unsigned(scanner, "the size", sizeof filler, &size)) ||
        !scan_filler(scanner, &filler))
        return false;
    filler &= UINT32_MAX;
    return asm_emit(assembly, &filler, size, count);
}

/* ".org OFFSET[, BYTE]" pads up to an offset in the section. */
static bool origin(struct assembly *assembly, uint32_t variant)
{
    int64_t here = (int64_t)assembly->section.current->bytes.length, offset, filler = 0;
    (void)variant;
    return scan_integer(&assembly->scanner, "the offset", here, IMAGE_SIZE_LIMIT, &offset) &&
           scan_filler(&assembly->scanner, &filler) &&
           asm_emit(assembly, &filler, 1, offset - here);
}

struct padding {
    uint32_t alignment, longest;
    int64_t filler;
    uint32_t filler_bytes;
};

/* Pads with zeros to a multiple of the filler's size, and then with the filler. */
static bool pad(struct assembly *assembly, struct padding padding)
{
    struct asm_section *section = assembly->section.current;
    uint64_t gap = align_up(section->bytes.length, padding.alignment) - section->bytes.length;
    section->alignment = MAX(section->alignment, padding.alignment);
    if (padding.longest && gap > padding.longest)
        return true;
    return asm_emit(assembly, "", 1, gap % padding.filler_bytes) &&
           asm_emit(assembly, &padding.filler, padding.filler_bytes, gap / padding.filler_bytes);
}

static bool scan_alignment(struct scanner *scanner, bool is_power, uint32_t *alignment)
{
    uint32_t limit = is_power ? lowest_bit(SECTION_ALIGNMENT_LIMIT) : SECTION_ALIGNMENT_LIMIT;
    if (!scan_unsigned(scanner, is_power ? "the power" : "the alignment", limit, alignment))
        return false;
    *alignment = is_power ? 1U << *alignment : MAX(*alignment, 1);
    return is_power_of_two(*alignment) ||
           fail(scanner->error, STATUS_BAD_INPUT, "the alignment must be a power of two");
}

/* An alignment's variant is the size of its filler, and this if a power of two gives it. */
enum { AS_POWER = 8 };

/* "AMOUNT[, FILLER[, LONGEST]]". Code is padded with s_nop. */
static bool align(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    struct padding padding = {.filler_bytes = variant & ~AS_POWER};
    if (!scan_alignment(scanner, variant & AS_POWER, &padding.alignment) ||
        !scan_filler(scanner, &padding.filler) ||
        (scan_take(scanner, ",") &&
         !scan_unsigned(scanner, "the longest padding", UINT32_MAX, &padding.longest)))
        return false;
    if (assembly->section.current->is_executable && !padding.filler && padding.filler_bytes == 1) {
        padding.filler = S_NOP_WORD;
        padding.filler_bytes = sizeof S_NOP_WORD;
    }
    return pad(assembly, padding);
}

/* ".comm NAME, SIZE[, ALIGNMENT]" makes a zeroed variable. */
static bool common_symbol(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    struct section_choice before = assembly->section;
    struct padding padding = {.alignment = 1, .filler_bytes = 1};
    struct word name;
    uint32_t size;
    (void)variant;
    assembly->section.current = asm_section(assembly, word_of(".bss"));
    bool ok = scan_defined_name(scanner, &name) &&
              scan_unsigned(scanner, "the size", IMAGE_SIZE_LIMIT, &size) &&
              (!scan_take(scanner, ",") || scan_alignment(scanner, false, &padding.alignment)) &&
              pad(assembly, padding) && asm_define_label(assembly, name) &&
              asm_emit(assembly, "", 1, size);
    assembly->section = before;
    return ok;
}

const struct directive asm_data_directives[] = {
    {".byte", integers, 1},
    {".short", integers, 2},
    {".2byte", integers, 2},
    {".value", integers, 2},
    {".long", integers, 4},
    {".4byte", integers, 4},
    {".int", integers, 4},
    {".quad", integers, 8},
    {".8byte", integers, 8},
    {".float", floats, 4},
    {".single", floats, 4},
    {".double", floats, 8},
    {".ascii", strings, 0},
    {".asciz", strings, 1},
    {".string", strings, 1},
    {".zero", fill, false},
    {".space", fill, false},
    {".skip", fill, false},
    {".fill", fill, true},
    {".org", origin},
    {".align", align, 1},
    {".balign", align, 1},
    {".balignw", align, 2},
    {".balignl", align, 4},
    {".p2align", align, 1 | AS_POWER},
    {".p2alignw", align, 2 | AS_POWER},
    {".p2alignl", align, 4 | AS_POWER},
    {".comm", common_symbol},
    {".lcomm", common_symbol},
    {".ident", asm_ignore},
    {0},
};
