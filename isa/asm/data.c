/* The directives for sections, symbols and data. */
#include <ctype.h>
#include <inttypes.h>

#include "isa/asm/assembly.h"
#include "util/bits.h"

#define S_NOP_WORD UINT32_C(0xbf800000)

static bool ignore(struct assembly *assembly, uint32_t variant)
{
    (void)variant;
    assembly->scanner.at = "";
    return true;
}

static bool scan_defined_name(struct scanner *scanner, struct word *name)
{
    *name = scan_symbol(scanner);
    return (name->length || scan_complain(scanner, "a name")) && scan_expect(scanner, ",");
}

enum { TEXT, RODATA, DATA, BSS };

static bool usual_section(struct assembly *assembly, uint32_t which)
{
    static const char *const names[] = {".text", ".rodata", ".data", ".bss"};
    assembly->section = asm_section(assembly, word_of(names[which]));
    return true;
}

static bool named_section(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    bool is_quoted = scan_peek(scanner) == '"';
    struct word name =
        is_quoted ? scan_symbol(scanner) : (struct word){scanner->at, strcspn(scanner->at, ", \t")};
    if (!name.length)
        return scan_complain(scanner, "the section's name");
    scanner->at += is_quoted ? 0 : name.length;
    struct asm_section *section = assembly->section = asm_section(assembly, name);
    if (scan_take(scanner, ",") && scan_peek(scanner) == '"') {
        struct word flags = scan_symbol(scanner);
        section->is_loaded |= memchr(flags.chars, 'a', flags.length) != NULL;
        section->is_executable |= memchr(flags.chars, 'x', flags.length) != NULL;
    }
    return ignore(assembly, variant);
}

static bool set_symbol(struct assembly *assembly, uint32_t variant)
{
    struct word name;
    (void)variant;
    return scan_defined_name(&assembly->scanner, &name) && asm_assign(assembly, name);
}

static bool symbol_type(struct assembly *assembly, uint32_t variant)
{
    struct word name;
    if (!scan_defined_name(&assembly->scanner, &name))
        return false;
    asm_symbol(assembly, name)->is_function = strstr(assembly->scanner.at, "function");
    return ignore(assembly, variant);
}

static bool symbol_size(struct assembly *assembly, uint32_t variant)
{
    struct word name;
    uint32_t size;
    (void)variant;
    if (!scan_defined_name(&assembly->scanner, &name) ||
        !scan_unsigned(&assembly->scanner, "the size", IMAGE_SIZE_LIMIT, &size))
        return false;
    asm_symbol(assembly, name)->size = size;
    return true;
}

static bool emit_value(struct assembly *assembly, uint32_t size, bool is_float)
{
    struct scanner *scanner = &assembly->scanner;
    struct value value;
    scanner->here = assembly->section->offset + assembly->section->bytes.length;
    if (!scan_expression(scanner, &value))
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

static bool is_debug_information(const struct assembly *assembly)
{
    return word_starts_with(word_of(assembly->section->name), ".debug");
}

static bool debug_number(struct assembly *assembly, uint32_t variant)
{
    return is_debug_information(assembly)
               ? ignore(assembly, variant)
               : fail(assembly->scanner.error, STATUS_UNSUPPORTED, "LEB128 data is not supported");
}

static bool emit_values(struct assembly *assembly, uint32_t size, bool is_float)
{
    if (is_debug_information(assembly))
        return ignore(assembly, 0);
    do {
        if (!emit_value(assembly, size, is_float))
            return false;
    } while (scan_take(&assembly->scanner, ","));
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

/* Reads what follows a backslash. */
static char scan_escape(struct scanner *scanner)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    const char *letter = strchr(letters, *scanner->at);
    bool is_hex = *scanner->at == 'x';
    char digits[4] = "";
    size_t length = strspn(scanner->at + is_hex, is_hex ? "0123456789abcdefABCDEF" : "01234567");
    length = MIN(length, is_hex ? 2U : 3U);
    if (!length) {
        scanner->at++;
        return letter ? meanings[letter - letters] : scanner->at[-1];
    }
    memcpy(digits, scanner->at + is_hex, length);
    scanner->at += is_hex + length;
    return (char)strtoul(digits, NULL, is_hex ? 16 : 8);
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

static bool scan_filler(struct scanner *scanner, int64_t *filler)
{
    return !scan_take(scanner, ",") ||
           scan_integer(scanner, "the filler", INT64_MIN, INT64_MAX, filler);
}

/* ".zero COUNT[, BYTE]", or with has_size ".fill COUNT[, SIZE[, VALUE]]". */
static bool fill(struct assembly *assembly, uint32_t has_size)
{
    struct scanner *scanner = &assembly->scanner;
    uint32_t count, size = 1;
    int64_t filler = 0;
    return scan_unsigned(scanner, "the count", IMAGE_SIZE_LIMIT, &count) &&
           (!has_size || !scan_take(scanner, ",") ||
            scan_unsigned(scanner, "the size", 8, &size)) &&
           scan_filler(scanner, &filler) && asm_emit(assembly, &filler, size, count);
}

/* Pads with zeros to a multiple of `size`, and then with the filler. */
static bool pad(struct assembly *assembly, uint32_t alignment, int64_t filler, uint32_t size)
{
    struct asm_section *section = assembly->section;
    uint64_t gap = align_up(section->bytes.length, alignment) - section->bytes.length;
    section->alignment = MAX(section->alignment, alignment);
    return asm_emit(assembly, "", 1, gap % size) && asm_emit(assembly, &filler, size, gap / size);
}

enum { ALIGN_BYTES, ALIGN_POWER, ALIGN_POWER_WITH_WORDS };

static bool scan_alignment(struct scanner *scanner, uint32_t *alignment)
{
    return scan_unsigned(scanner, "the alignment", SECTION_ALIGNMENT_LIMIT, alignment) &&
           (is_power_of_two(*alignment) ||
            fail(scanner->error, STATUS_BAD_INPUT, "the alignment must be a power of two"));
}

/* Code is padded with s_nop. */
static bool align(struct assembly *assembly, uint32_t kind)
{
    struct scanner *scanner = &assembly->scanner;
    uint32_t amount;
    int64_t filler = 0;
    if (kind == ALIGN_BYTES
            ? !scan_alignment(scanner, &amount)
            : !scan_unsigned(scanner, "the power", lowest_bit(SECTION_ALIGNMENT_LIMIT), &amount))
        return false;
    if (!scan_filler(scanner, &filler))
        return false;
    uint32_t alignment = kind == ALIGN_BYTES ? amount : 1U << amount;
    if (assembly->section->is_executable && !filler && kind != ALIGN_POWER_WITH_WORDS)
        return pad(assembly, alignment, S_NOP_WORD, 4);
    return pad(assembly, alignment, filler, kind == ALIGN_POWER_WITH_WORDS ? 4 : 1);
}

/* ".comm NAME, SIZE[, ALIGNMENT]" makes a zeroed variable. */
static bool common_symbol(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    struct asm_section *current = assembly->section;
    struct word name;
    uint32_t size, alignment = 1;
    (void)variant;
    bool ok = scan_defined_name(scanner, &name) &&
              scan_unsigned(scanner, "the size", IMAGE_SIZE_LIMIT, &size) &&
              (!scan_take(scanner, ",") || scan_alignment(scanner, &alignment)) &&
              usual_section(assembly, BSS) && pad(assembly, alignment, 0, 1) &&
              asm_define_label(assembly, name) && asm_emit(assembly, "", 1, size);
    assembly->section = current;
    return ok;
}

const struct directive asm_data_directives[] = {
    {".text", usual_section, TEXT},
    {".rodata", usual_section, RODATA},
    {".data", usual_section, DATA},
    {".bss", usual_section, BSS},
    {".section", named_section},
    {".set", set_symbol},
    {".equ", set_symbol},
    {".type", symbol_type},
    {".size", symbol_size},
    {".comm", common_symbol},
    {".byte", integers, 1},
    {".short", integers, 2},
    {".long", integers, 4},
    {".int", integers, 4},
    {".quad", integers, 8},
    {".float", floats, 4},
    {".double", floats, 8},
    {".ascii", strings, 0},
    {".asciz", strings, 1},
    {".string", strings, 1},
    {".zero", fill, false},
    {".space", fill, false},
    {".skip", fill, false},
    {".fill", fill, true},
    {".align", align, ALIGN_BYTES},
    {".balign", align, ALIGN_BYTES},
    {".p2align", align, ALIGN_POWER},
    {".p2alignl", align, ALIGN_POWER_WITH_WORDS},

    /* One file is the whole program, so linkage means nothing; nor is DWARF kept. */
    {".globl", ignore},
    {".global", ignore},
    {".local", ignore},
    {".weak", ignore},
    {".hidden", ignore},
    {".protected", ignore},
    {".addrsig", ignore},
    {".addrsig_sym", ignore},
    {".ident", ignore},
    {".file", ignore},
    {".loc", ignore},
    {".uleb128", debug_number},
    {".sleb128", debug_number},
    {".amdhsa_code_object_version", ignore},
    {".hsa_code_object_version", ignore},
    {".hsa_code_object_isa", ignore},
    {0},
};
