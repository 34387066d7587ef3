/* The assembler's sections, and the directives that choose among them. */
#include "isa/asm/assembly.h"
#include "util/bits.h"

enum { MAX_OUTPUT_BYTES = 256 << 20 };

struct asm_section *asm_section(struct assembly *assembly, struct word name)
{
    struct asm_symbol *symbol = asm_symbol(assembly, name);
    if (symbol->namesake)
        return symbol->namesake;
    struct asm_section *section = symbol->namesake =
        arena_new(assembly->scratch, struct asm_section);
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
    if (assembly->total_bytes > MAX_OUTPUT_BYTES)
        return fail(assembly->scanner.error, STATUS_BAD_INPUT, "the program is over 256 MiB");
    for (uint64_t i = 0; size && i < count; i++)
        text_append_bytes(&assembly->section.current->bytes, bytes, size);
    return true;
}

uint64_t asm_offset(const struct assembly *assembly)
{
    return assembly->section.current->offset + assembly->section.current->bytes.length;
}

bool asm_in_debug_section(const struct assembly *assembly)
{
    return word_starts_with(word_of(assembly->section.current->name), ".debug");
}

void asm_add_fixup(struct assembly *assembly, const struct value *value, uint32_t skip,
                   uint32_t size)
{
    if (!assembly->section.current->is_loaded || (value->labels != 1 && !value->variant))
        return;
    enum fixup_type absolute = size == 8 ? FIXUP_ABS64 : FIXUP_ABS32;
    struct fixup fixup = {.type = value->variant ? value->variant : absolute,
                          .place = asm_offset(assembly) + skip,
                          .symbol = (uint64_t)value->symbol,
                          .addend = (uint64_t)value->number - (uint64_t)value->symbol,
                          .is_constant = value->labels != 1,
                          .undefined = value->undefined};
    array_push(assembly->scratch, &assembly->object.fixups, fixup);
}

void asm_restart_sections(struct assembly *assembly)
{
    array_foreach (section, &assembly->sections)
        text_clear(&(*section)->bytes);
    assembly->section.current = assembly->section.previous =
        asm_section(assembly, word_of(".text"));
    assembly->pushed_sections.count = 0;
    assembly->total_bytes = 0;
    assembly->object.fixups.count = 0;
}

void asm_place_sections(struct assembly *assembly)
{
    uint64_t end = 0;
    array_foreach (item, &assembly->sections) {
        struct asm_section *section = *item;
        if (!section->is_loaded)
            continue;
        section->offset = align_up(end, section->alignment);
        end = section->offset + section->bytes.length;
        asm_add_to_digest(assembly, end);
    }
    assembly->object.program->image_size = end;
}

void asm_export_sections(struct assembly *assembly)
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

static void choose_section(struct assembly *assembly, struct asm_section *section)
{
    assembly->section = (struct section_choice){section, assembly->section.current};
}

enum { TEXT, RODATA, DATA, BSS };

static bool usual_section(struct assembly *assembly, uint32_t which)
{
    static const char *const names[] = {".text", ".rodata", ".data", ".bss"};
    choose_section(assembly, asm_section(assembly, word_of(names[which])));
    return true;
}

static struct word scan_section_name(struct scanner *scanner)
{
    if (scan_peek(scanner) == '"')
        return scan_symbol(scanner);
    struct word name = {scanner->at, strcspn(scanner->at, ", \t")};
    scanner->at += name.length;
    return name;
}

static bool named_section(struct assembly *assembly, uint32_t pushes)
{
    struct scanner *scanner = &assembly->scanner;
    struct word name = scan_section_name(scanner);
    if (!name.length)
        return scan_complain(scanner, "the section's name");
    struct asm_section *section = asm_section(assembly, name);
    if (pushes)
        array_push(assembly->scratch, &assembly->pushed_sections, assembly->section);
    choose_section(assembly, section);
    if (scan_take(scanner, ",") && scan_peek(scanner) == '"') {
        struct word flags = scan_symbol(scanner);
        section->is_loaded |= memchr(flags.chars, 'a', flags.length) != NULL;
        section->is_executable |= memchr(flags.chars, 'x', flags.length) != NULL;
    }
    return asm_ignore(assembly, 0);
}

static bool earlier_section(struct assembly *assembly, uint32_t pops)
{
    if (!pops)
        choose_section(assembly, assembly->section.previous);
    else if (assembly->pushed_sections.count)
        assembly->section = array_pop(&assembly->pushed_sections);
    else
        return fail(assembly->scanner.error, STATUS_BAD_INPUT, "no section has been pushed");
    return true;
}

const struct directive asm_section_directives[] = {
    {".text", usual_section, TEXT},
    {".rodata", usual_section, RODATA},
    {".data", usual_section, DATA},
    {".bss", usual_section, BSS},
    {".section", named_section, false},
    {".pushsection", named_section, true},
    {".previous", earlier_section, false},
    {".popsection", earlier_section, true},
    {0},
};
