/* The assembler's passes over the statements of a text. */
#include "isa/asm/assembly.h"
#include "isa/asm/parse.h"
#include "isa/assembler.h"
#include "isa/codec.h"

enum { MAX_NESTING = 64, MAX_SECTIONS = 4096 };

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
    struct source_line line = {asm_offset(assembly), assembly->line_number};
    array_push(assembly->arena, &assembly->object.program->lines, line);

    asm_count_registers(assembly, &inst);
    asm_add_fixup(assembly, &literal, 4, 4);
    return asm_emit(assembly, words, 4 * count, 1);
}

bool asm_ignore(struct assembly *assembly, uint32_t variant)
{
    (void)variant;
    assembly->scanner.at = "";
    return true;
}

static bool refuse_directive(struct word name, struct error *error)
{
    static const char *const unsupported[] = {".include", ".incbin",  ".altmacro",
                                              ".reloc",   ".octa",    ".subsection",
                                              ".weakref", ".uleb128", ".sleb128"};
    for (size_t i = 0; i < COUNT_OF(unsupported); i++)
        if (word_is(name, unsupported[i]))
            return fail(error, STATUS_UNSUPPORTED, "%s is not supported", unsupported[i]);
    return fail(error, STATUS_BAD_INPUT, "'%.*s' is not a directive that can stand here",
                (int)name.length, name.chars);
}

/* DWARF is not kept: neither its directives nor the data in its sections. */
static bool is_for_debuggers(const struct assembly *assembly, struct word name)
{
    return word_starts_with(name, ".cfi_") || word_is(name, ".file") || word_is(name, ".loc") ||
           (asm_in_debug_section(assembly) &&
            (word_is(name, ".uleb128") || word_is(name, ".sleb128")));
}

static bool run_directive(struct assembly *assembly, struct word name)
{
    const struct directive *tables[] = {asm_data_directives,     asm_section_directives,
                                        asm_symbol_directives,   asm_descriptor_directives,
                                        asm_metadata_directives, asm_condition_directives,
                                        asm_macro_directives};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct directive *directive = tables[i]; directive->name; directive++)
            if (word_is(name, directive->name))
                return directive->run(assembly, directive->variant) && asm_expect_end(assembly);
    return is_for_debuggers(assembly, name) || refuse_directive(name, assembly->scanner.error);
}

static bool run_statement(struct assembly *assembly)
{
    struct scanner *scanner = &assembly->scanner;
    for (struct word label; (label = scan_label(scanner)).length;)
        if (!asm_define_label(assembly, label))
            return false;
    if (!scan_peek(scanner))
        return true;

    const char *start = scanner->at;
    struct word name = *start == '.' ? scan_directive(scanner) : scan_symbol(scanner);
    if (name.length && scan_take(scanner, "="))
        return asm_assign(assembly, name) && asm_expect_end(assembly);
    const struct asm_symbol *symbol = asm_find_symbol(assembly, name);
    if (symbol && symbol->macro.parameters)
        return asm_expand_macro(assembly, symbol->macro);
    if (*start == '.')
        return run_directive(assembly, name);
    scanner->at = start;
    return run_instruction(assembly);
}

void asm_start_line(struct assembly *assembly, const struct line *line)
{
    assembly->scanner.at = line->text;
    assembly->scanner.here = asm_offset(assembly);
    assembly->line_number = line->number;
}

bool asm_expect_end(struct assembly *assembly)
{
    return !scan_peek(&assembly->scanner) || scan_complain(&assembly->scanner, "nothing more");
}

bool asm_take_block(struct assembly *assembly, struct block_marks marks, struct lines *block)
{
    struct lines *rest = assembly->lines;
    *block = (struct lines){rest->next, lines_find(*rest, marks, marks.close)};
    if (block->end == rest->end)
        return fail(assembly->scanner.error, STATUS_BAD_INPUT, "this block has no %s", marks.close);
    rest->next = block->end + 1;
    return true;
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
    while (ok && lines.next < lines.end && assembly->progress == RUNNING) {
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
    assembly->progress = RUNNING;
    assembly->digest = assembly->statements = assembly->expansions = 0;
    assembly->object.program->lines.count = 0;
    asm_restart_sections(assembly);
    asm_restart_symbols(assembly);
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
        asm_place_sections(assembly);
        if (assembly->pass > 1 && assembly->digest == previous)
            return true;
    }
    return fail(assembly->scanner.error, STATUS_BAD_INPUT,
                "the labels never settle: a size depends on itself");
}

static int compare_lines(const void *left, const void *right)
{
    const struct source_line *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool export_program(struct assembly *assembly, struct error *error)
{
    struct program *program = assembly->object.program;
    asm_export_sections(assembly);
    asm_export_symbols(assembly);
    if (program->lines.count)
        qsort(program->lines.items, program->lines.count, sizeof(struct source_line),
              compare_lines);
    return asm_locate_kernels(assembly, error) && object_finish(&assembly->object, error);
}

bool isa_assemble(struct arena *arena, const struct target *target, const char *path,
                  const char *source, struct program *program, struct error *error)
{
    struct arena scratch = {0};
    struct assembly assembly = {arena, &scratch, {arena, program}, .has_target = target};
    *program = (struct program){.target = target ? *target : *target_default(),
                                .source_path = arena_strdup(arena, path)};
    assembly.scanner = (struct scanner){
        .target = &program->target, .resolve = asm_resolve, .context = &assembly, .error = error};
    bool ok = (run_passes(&assembly, lines_split(&scratch, source)) ||
               fail_in(error, "%s:%u", path, assembly.line_number)) &&
              (export_program(&assembly, error) || fail_in(error, "%s", path));
    asm_free_symbols(&assembly);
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
