/* The assembler's symbols, and the directives that define and describe them. */
#include <ctype.h>
#include <search.h>
#include <stdio.h>

#include "isa/asm/assembly.h"
#include "isa/fields.h"

static int compare_names(const void *left, const void *right)
{
    struct word a = ((const struct asm_symbol *)left)->name;
    struct word b = ((const struct asm_symbol *)right)->name;
    if (a.length != b.length)
        return a.length < b.length ? -1 : 1;
    return memcmp(a.chars, b.chars, a.length);
}

struct asm_symbol *asm_find_symbol(const struct assembly *assembly, struct word name)
{
    struct asm_symbol key = {.name = name};
    struct asm_symbol **found = tfind(&key, &assembly->symbol_tree, compare_names);
    return found ? *found : NULL;
}

struct asm_symbol *asm_symbol(struct assembly *assembly, struct word name)
{
    struct asm_symbol *symbol = asm_find_symbol(assembly, name);
    if (symbol)
        return symbol;
    symbol = arena_new(assembly->scratch, struct asm_symbol);
    symbol->name =
        (struct word){arena_strndup(assembly->arena, name.chars, name.length), name.length};
    tsearch(symbol, &assembly->symbol_tree, compare_names);
    array_push(assembly->scratch, &assembly->symbols, symbol);
    return symbol;
}

static void keep_node(void *symbol)
{
    (void)symbol; /* it is in the scratch arena */
}

void asm_free_symbols(struct assembly *assembly)
{
    tdestroy(assembly->symbol_tree, keep_node);
}

static bool is_numeric(struct word name)
{
    return name.length && isdigit((unsigned char)name.chars[0]);
}

/* A label such as "1:" may be defined again and again, and each time makes a symbol of its own.
 * Gives the name of the last so far, or with `ahead` of the next. */
static struct word numeric_label(struct assembly *assembly, struct word digits, bool ahead)
{
    char name[64];
    snprintf(name, sizeof name, ".L%.*s:%u", (int)MIN(digits.length, sizeof name / 2), digits.chars,
             asm_symbol(assembly, digits)->definitions + ahead);
    return asm_symbol(assembly, word_of(name))->name;
}

bool asm_resolve(void *context, struct word name, struct value *value)
{
    struct assembly *assembly = context;
    const struct asm_symbol *symbol = asm_find_symbol(assembly, name);
    if (is_numeric(name)) {
        struct word digits = {name.chars, name.length - 1};
        bool ahead = name.chars[digits.length] == 'f';
        symbol = asm_find_symbol(assembly, numeric_label(assembly, digits, ahead));
    }
    if (!symbol || !symbol->pass) {
        *value = (struct value){.is_late = true, .is_unknown = true};
        if (assembly->pass == 1)
            return true;
        /* Any other name is more likely a slip than a symbol for the linker. */
        if (*assembly->scanner.at != '@' && !word_starts_with(name, "SCRATCH_RSRC_DWORD") &&
            !(symbol && symbol->is_external))
            return false;
        *value = (struct value){
            .labels = 1, .is_late = true, .undefined = asm_symbol(assembly, name)->name.chars};
        return true;
    }
    *value = symbol->value;
    value->number += symbol->section ? (int64_t)symbol->section->offset : 0;
    value->is_late |= symbol->pass < assembly->pass;
    return true;
}

void asm_add_to_digest(struct assembly *assembly, uint64_t number)
{
    const uint64_t fnv_prime = 0x100000001b3;
    assembly->digest = (assembly->digest ^ number) * fnv_prime + 1;
}

static bool define(struct assembly *assembly, struct word name, struct asm_section *section,
                   struct value value)
{
    struct asm_symbol *symbol = asm_symbol(assembly, name);
    if (symbol->pass == assembly->pass && (section || symbol->section))
        return fail(assembly->scanner.error, STATUS_BAD_INPUT, "'%s' is already defined",
                    symbol->name.chars);
    if (value.is_unknown && assembly->pass == MAX_PASSES)
        return fail(assembly->scanner.error, STATUS_BAD_INPUT, "'%s' is defined in terms of itself",
                    symbol->name.chars);
    symbol->pass = assembly->pass;
    symbol->section = section;
    symbol->value = value;
    asm_add_to_digest(assembly, value.is_unknown ? assembly->pass : (uint64_t)value.number);
    return true;
}

bool asm_define_label(struct assembly *assembly, struct word name)
{
    struct asm_section *section = assembly->section.current;
    struct value place = {(int64_t)section->bytes.length, .labels = 1, .is_late = true};
    if (is_numeric(name)) {
        asm_symbol(assembly, name)->definitions++;
        name = numeric_label(assembly, name, false);
    }
    return define(assembly, name, section, place);
}

bool asm_assign(struct assembly *assembly, struct word name)
{
    struct value value;
    if (word_is(name, "."))
        return fail(assembly->scanner.error, STATUS_UNSUPPORTED, "'.' cannot be set: use .org");
    return scan_expression(&assembly->scanner, &value) && define(assembly, name, NULL, value);
}

static const char *const register_counters[] = {
    [OPERAND_SGPR] = ".amdgcn.next_free_sgpr", [OPERAND_VGPR] = ".amdgcn.next_free_vgpr"};

void asm_count_registers(struct assembly *assembly, const struct inst *inst)
{
    uint32_t sgprs = addressable_sgprs(assembly->scanner.target->gfx);
    for (enum field index = 0; index < OPERAND_COUNT; index++) {
        struct operand operand = inst_operand(inst, index);
        if (operand.kind != OPERAND_VGPR &&
            (operand.kind != OPERAND_SGPR || operand.value >= sgprs))
            continue;
        struct value *count =
            &asm_symbol(assembly, word_of(register_counters[operand.kind]))->value;
        count->number = MAX(count->number, operand.value + operand.dwords);
    }
}

static void provide(struct assembly *assembly, const char *name, int64_t number)
{
    define(assembly, word_of(name), NULL, (struct value){number});
}

void asm_restart_symbols(struct assembly *assembly)
{
    const char *version = assembly->scanner.target->gfx_name + strlen("gfx");
    array_foreach (symbol, &assembly->symbols) {
        (*symbol)->macro.parameters = NULL;
        (*symbol)->definitions = 0;
    }
    provide(assembly, register_counters[OPERAND_SGPR], 0);
    provide(assembly, register_counters[OPERAND_VGPR], 0);
    provide(assembly, ".amdgcn.gfx_generation_number", version[0] - '0');
    provide(assembly, ".amdgcn.gfx_generation_minor", version[1] - '0');
    provide(assembly, ".amdgcn.gfx_generation_stepping", version[2] - '0');
    provide(assembly, ".gcnsim", 1);
}

void asm_export_symbols(struct assembly *assembly)
{
    struct object *object = &assembly->object;
    array_foreach (item, &assembly->symbols) {
        const struct asm_symbol *from = *item;
        if (!from->section || !from->section->is_loaded || word_starts_with(from->name, ".L"))
            continue;
        struct symbol symbol = {from->name.chars, from->section->offset + from->value.number,
                                from->size, from->is_function};
        if (from->is_code_header)
            array_push(assembly->arena, &object->code_headers, symbol);
        else
            array_push(assembly->arena, &object->program->symbols, symbol);
    }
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
    return asm_ignore(assembly, variant);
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

static bool external_symbol(struct assembly *assembly, uint32_t variant)
{
    asm_symbol(assembly, scan_symbol(&assembly->scanner))->is_external = true;
    return asm_ignore(assembly, variant);
}

static bool lds_variable(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    struct lds_variable variable = {asm_symbol(assembly, scan_symbol(scanner))->name.chars, 0, 4};
    (void)variant;
    if (!scan_expect(scanner, ",") ||
        !scan_unsigned(scanner, "the size", UINT32_MAX, &variable.size) ||
        (scan_take(scanner, ",") &&
         !scan_unsigned(scanner, "the alignment", MAX_LDS_BYTES, &variable.alignment)))
        return false;
    variable.alignment = MAX(variable.alignment, 1);
    if (assembly->pass == 1)
        array_push(assembly->arena, &assembly->object.lds_variables, variable);
    return true;
}

const struct directive asm_symbol_directives[] = {
    {".set", set_symbol},
    {".equ", set_symbol},
    {".equiv", set_symbol},
    {".type", symbol_type},
    {".size", symbol_size},
    {".extern", external_symbol},
    {".amdgpu_lds", lds_variable},

    /* Every label is visible to --link. */
    {".globl", asm_ignore},
    {".global", asm_ignore},
    {".local", asm_ignore},
    {".weak", asm_ignore},
    {".hidden", asm_ignore},
    {".internal", asm_ignore},
    {".protected", asm_ignore},
    {".addrsig", asm_ignore},
    {".addrsig_sym", asm_ignore},
    {0},
};
