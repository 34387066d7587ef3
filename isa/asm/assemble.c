/* The assembler's passes: statements, symbols and sections. */
#include <search.h>

#include "isa/asm/assembly.h"
#include "isa/asm/parse.h"
#include "isa/assembler.h"
#include "isa/codec.h"
#include "isa/fields.h"

enum { MAX_PASSES = 8, MAX_NESTING = 64, MAX_SECTIONS = 4096 };

static int compare_names(const void *left, const void *right)
{
    struct word a = ((const struct asm_symbol *)left)->name;
    struct word b = ((const struct asm_symbol *)right)->name;
    if (a.length != b.length)
        return a.length < b.length ? -1 : 1;
    return memcmp(a.chars, b.chars, a.length);
}

static struct asm_symbol *find_symbol(const struct assembly *assembly, struct word name)
{
    struct asm_symbol key = {.name = name};
    struct asm_symbol **found = tfind(&key, &assembly->symbol_tree, compare_names);
    return found ? *found : NULL;
}

struct asm_symbol *asm_symbol(struct assembly *assembly, struct word name)
{
    struct asm_symbol *symbol = find_symbol(assembly, name);
    if (symbol)
        return symbol;
    symbol = arena_new(assembly->scratch, struct asm_symbol);
    symbol->name =
        (struct word){arena_strndup(assembly->arena, name.chars, name.length), name.length};
    tsearch(symbol, &assembly->symbol_tree, compare_names);
    array_push(assembly->scratch, &assembly->symbols, symbol);
    return symbol;
}

static bool resolve(void *context, struct word name, struct value *value)
{
    const struct assembly *assembly = context;
    const struct asm_symbol *symbol = find_symbol(assembly, name);
    if (!symbol || !symbol->pass) {
        *value = (struct value){.is_late = true, .is_unknown = true};
        return assembly->pass == 1;
    }
    *value = symbol->value;
    value->number += symbol->section ? (int64_t)symbol->section->offset : 0;
    value->is_late |= symbol->pass < assembly->pass;
    return true;
}

static void add_to_digest(struct assembly *assembly, uint64_t number)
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
    add_to_digest(assembly, value.is_unknown ? assembly->pass : (uint64_t)value.number);
    return true;
}

bool asm_define_label(struct assembly *assembly, struct word name)
{
    struct value place = {(int64_t)assembly->section->bytes.length, .labels = 1, .is_late = true};
    return define(assembly, name, assembly->section, place);
}

bool asm_assign(struct assembly *assembly, struct word name)
{
    struct value value;
    return scan_expression(&assembly->scanner, &value) && define(assembly, name, NULL, value);
}

struct asm_section *asm_section(struct assembly *assembly, struct word name)
{
    array_foreach (section, &assembly->sections)
        if (word_is(name, (*section)->name))
            return *section;
    struct asm_section *section = arena_new(assembly->scratch, struct asm_section);
    section->name = arena_strndup(assembly->arena, name.chars, name.length);
    section->is_executable = word_starts_with(name, ".text");
    section->is_loaded = section->is_executable || word_starts_with(name, ".rodata") ||
                         word_starts_with(name, ".data") || word_starts_with(name, ".bss");
    section->alignment = 4;
    section->bytes.arena = assembly->scratch;
    array_push(assembly->scratch, &assembly->sections, section);
    return section;
}

bool asm_emit(struct assembly *assembly, const void *bytes, size_t size, uint64_t count)
{
    assembly->total_bytes += size * count;
    if (assembly->total_bytes > IMAGE_SIZE_LIMIT / 4)
        return fail(assembly->scanner.error, STATUS_BAD_INPUT, "the program is over 256 MiB");
    for (uint64_t i = 0; size && i < count; i++)
        text_append_bytes(&assembly->section->bytes, bytes, size);
    return true;
}

static uint64_t current_offset(const struct assembly *assembly)
{
    return assembly->section->offset + assembly->section->bytes.length;
}

void asm_add_fixup(struct assembly *assembly, const struct value *value, uint32_t skip,
                   uint32_t size)
{
    if (!assembly->section->is_loaded || (value->labels != 1 && !value->variant))
        return;
    enum fixup_type absolute = size == 8 ? FIXUP_ABS64 : FIXUP_ABS32;
    struct fixup fixup = {.type = value->variant ? value->variant : absolute,
                          .place = current_offset(assembly) + skip,
                          .symbol = (uint64_t)value->symbol,
                          .addend = (uint64_t)value->number - (uint64_t)value->symbol,
                          .is_constant = value->labels != 1};
    array_push(assembly->scratch, &assembly->object.fixups, fixup);
}

static const char *const register_counters[] = {
    [OPERAND_SGPR] = ".amdgcn.next_free_sgpr", [OPERAND_VGPR] = ".amdgcn.next_free_vgpr"};

static void count_registers(struct assembly *assembly, const struct inst *inst)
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

static bool run_instruction(struct assembly *assembly)
{
    struct scanner *scanner = &assembly->scanner;
    struct inst inst;
    struct value literal;
    uint32_t words[MAX_INST_WORDS];
    if (!parse_inst(scanner, &inst, &literal))
        return false;
    uint32_t count = isa_encode(scanner->target, &inst, words, scanner->error);
    if (!count)
        return fail_in(scanner->error, "%s", opcode_name(inst.opcode, scanner->target));
    struct source_line line = {current_offset(assembly), assembly->line_number};
    array_push(assembly->arena, &assembly->object.program->lines, line);

    count_registers(assembly, &inst);
    asm_add_fixup(assembly, &literal, 4, 4);
    return asm_emit(assembly, words, 4 * count, 1);
}

static bool run_directive(struct assembly *assembly, struct word name)
{
    const struct directive *tables[] = {asm_data_directives, asm_kernel_directives,
                                        asm_block_directives};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct directive *directive = tables[i]; directive->name; directive++)
            if (word_is(name, directive->name))
                return directive->run(assembly, directive->variant) && asm_expect_end(assembly);
    bool is_for_debuggers = word_starts_with(name, ".cfi_");
    return is_for_debuggers ||
           fail(assembly->scanner.error, STATUS_BAD_INPUT,
                "'%.*s' is not a directive that can stand here", (int)name.length, name.chars);
}

static bool run_statement(struct assembly *assembly)
{
    struct scanner *scanner = &assembly->scanner;
    while (scan_peek(scanner)) {
        const char *start = scanner->at;
        struct word name = scan_symbol(scanner);
        if (name.length && scan_take(scanner, ":")) {
            if (!asm_define_label(assembly, name))
                return false;
            continue;
        }
        if (name.length && scan_take(scanner, "="))
            return asm_assign(assembly, name) && asm_expect_end(assembly);
        const struct asm_symbol *macro = find_symbol(assembly, name);
        if (macro && macro->macro_pass == assembly->pass)
            return asm_expand_macro(assembly, macro);
        if (*start == '.')
            return run_directive(assembly, name);
        scanner->at = start;
        return run_instruction(assembly);
    }
    return true;
}

void asm_start_line(struct assembly *assembly, const struct line *line)
{
    assembly->scanner.at = line->text;
    assembly->scanner.here = current_offset(assembly);
    assembly->line_number = line->number;
}

bool asm_expect_end(struct assembly *assembly)
{
    return !scan_peek(&assembly->scanner) || scan_complain(&assembly->scanner, "nothing more");
}

static bool within_limits(struct assembly *assembly)
{
    const char *excess = ++assembly->statements > MAX_STATEMENTS   ? "8 million statements"
                         : assembly->depth > MAX_NESTING           ? "64 nested blocks and macros"
                         : assembly->sections.count > MAX_SECTIONS ? "4096 sections"
                                                                   : NULL;
    return !excess || fail(assembly->scanner.error, STATUS_BAD_INPUT, "there are over %s", excess);
}

bool asm_run(struct assembly *assembly, struct lines lines)
{
    struct lines *outer = assembly->lines;
    assembly->lines = &lines;
    assembly->depth++;
    bool ok = within_limits(assembly);
    while (ok && lines.next < lines.end) {
        asm_start_line(assembly, lines.next++);
        ok = within_limits(assembly) && run_statement(assembly);
    }
    assembly->depth--;
    assembly->lines = outer;
    assembly->scanner.at = "";
    return ok;
}

static void start_pass(struct assembly *assembly)
{
    assembly->pass++;
    assembly->digest = assembly->statements = assembly->total_bytes = assembly->expansions = 0;
    assembly->object.fixups.count = 0;
    assembly->object.program->lines.count = 0;
    array_foreach (section, &assembly->sections)
        text_clear(&(*section)->bytes);
    assembly->section = asm_section(assembly, word_of(".text"));
    define(assembly, word_of(register_counters[OPERAND_SGPR]), NULL, (struct value){0});
    define(assembly, word_of(register_counters[OPERAND_VGPR]), NULL, (struct value){0});
}

static void place_sections(struct assembly *assembly)
{
    uint64_t end = 0;
    array_foreach (item, &assembly->sections) {
        struct asm_section *section = *item;
        if (!section->is_loaded)
            continue;
        section->offset = align_up(end, section->alignment);
        end = section->offset + section->bytes.length;
        add_to_digest(assembly, end);
    }
    assembly->object.program->image_size = end;
}

/* llc names the chip of a Mesa shader after its code. */
static bool find_target(struct assembly *assembly, struct lines lines)
{
    for (; !assembly->has_target && lines.next < lines.end; lines.next++) {
        assembly->scanner.at = lines.next->text;
        assembly->line_number = lines.next->number;
        struct word name = scan_word(&assembly->scanner);
        if (word_is(name, ".amdgcn_target") || word_is(name, ".amd_amdgpu_isa"))
            return run_directive(assembly, name);
    }
    return true;
}

static bool run_passes(struct assembly *assembly, struct lines lines)
{
    if (!find_target(assembly, lines))
        return false;
    for (uint64_t previous = 0; assembly->pass < MAX_PASSES; previous = assembly->digest) {
        start_pass(assembly);
        if (!asm_run(assembly, lines))
            return false;
        place_sections(assembly);
        if (assembly->pass > 1 && assembly->digest == previous)
            return true;
    }
    return fail(assembly->scanner.error, STATUS_BAD_INPUT,
                "the labels never settle: a size depends on itself");
}

static void export_sections(struct assembly *assembly)
{
    struct program *program = assembly->object.program;
    program->image = arena_alloc(assembly->arena, program->image_size);
    array_foreach (item, &assembly->sections) {
        const struct asm_section *from = *item;
        struct bytes bytes = {(const uint8_t *)from->bytes.chars, from->bytes.length};
        struct section section = {from->name, from->offset, bytes.size, from->is_executable};
        if (!strcmp(from->name, MESA_CONFIG_SECTION))
            assembly->object.mesa_config = bytes;
        if (from->is_loaded && bytes.size) {
            memcpy(program->image + from->offset, bytes.data, bytes.size);
            array_push(assembly->arena, &program->sections, section);
        }
    }
}

static void export_symbols(struct assembly *assembly)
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

static int compare_lines(const void *left, const void *right)
{
    const struct source_line *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool export_program(struct assembly *assembly, struct error *error)
{
    struct program *program = assembly->object.program;
    export_sections(assembly);
    export_symbols(assembly);
    if (program->lines.count)
        qsort(program->lines.items, program->lines.count, sizeof(struct source_line),
              compare_lines);
    return object_finish(&assembly->object, error);
}

static void keep_node(void *symbol)
{
    (void)symbol; /* it is in the scratch arena */
}

bool isa_assemble(struct arena *arena, const struct target *target, const char *path,
                  const char *source, struct program *program, struct error *error)
{
    struct arena scratch = {0};
    struct assembly assembly = {arena, &scratch, {arena, program}, .has_target = target};
    *program = (struct program){.target = target ? *target : *target_default(),
                                .source_path = arena_strdup(arena, path)};
    assembly.scanner = (struct scanner){
        .target = &program->target, .resolve = resolve, .context = &assembly, .error = error};
    bool ok = (run_passes(&assembly, asm_split_lines(&scratch, source)) ||
               fail_in(error, "%s:%u", path, assembly.line_number)) &&
              (export_program(&assembly, error) || fail_in(error, "%s", path));
    tdestroy(assembly.symbol_tree, keep_node);
    arena_free(&scratch);
    return ok;
}

bool isa_assemble_words(struct arena *arena, const struct target *target, const char *source,
                        struct bytes *code, struct error *error)
{
    struct program program;
    char *text = arena_strdup(arena, source);
    for (char *at = text; (at = strchr(at, ';'));)
        *at = '\n';
    if (!isa_assemble(arena, target, "statement", text, &program, error))
        return false;
    *code = (struct bytes){program.image, program.image_size};
    return true;
}
