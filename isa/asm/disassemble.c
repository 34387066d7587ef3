/* A program's code as a listing that assembles back to the same bytes. */
#include <inttypes.h>

#include "isa/asm/scan.h"
#include "isa/assembler.h"
#include "isa/codec.h"
#include "util/bits.h"

enum { COMMENT_COLUMN = 60 };

struct listing {
    const struct program *program;
    struct text *text;
    uint32_t next_symbol;
};

static bool assembles_to(const struct target *target, const char *line, const uint8_t *bytes,
                         uint32_t size)
{
    struct inst inst;
    struct error ignored;
    uint32_t words[MAX_INST_WORDS];
    return isa_parse(target, line, &inst, &ignored) && llvm_can_write(target, &inst) &&
           4 * isa_encode(target, &inst, words, &ignored) == size && !memcmp(words, bytes, size);
}

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static void print_data(struct text *text, const uint8_t *bytes, uint32_t size)
{
    for (uint32_t i = 0; size < 4 && i < size; i++)
        text_printf(text, "%s0x%02x", i ? ", " : ".byte ", bytes[i]);
    for (uint32_t i = 0; i + 4 <= size; i += 4)
        text_printf(text, "%s0x%08x", i ? ", " : ".long ", word_at(bytes + i));
}

/* Lists what starts at `offset` and ends by `end`. Returns its size. */
static uint32_t print_line(const struct listing *listing, uint64_t offset, uint64_t end)
{
    const struct target *target = &listing->program->target;
    const uint8_t *bytes = listing->program->image + offset;
    struct text *text = listing->text;
    struct arena scratch = {0};
    struct text line = {&scratch};
    struct inst inst;
    bool is_known = isa_decode(target, bytes, end - offset, &inst);
    uint32_t size = is_known ? inst.size : (uint32_t)MIN(end - offset, 4);
    if (is_known)
        isa_print(target, &inst, &line);
    bool is_exact = is_known && assembles_to(target, line.chars, bytes, size);

    text_append(text, "\t");
    size_t start = text->length;
    if (is_exact)
        text_append(text, line.chars);
    else
        print_data(text, bytes, size);
    int padding = MAX(COMMENT_COLUMN - (int)(text->length - start), 1);
    text_printf(text, "%*s// %06" PRIx64 ":", padding, "", offset);
    for (uint32_t i = 0; is_exact && i < size; i += 4)
        text_printf(text, " %08x", word_at(bytes + i));
    if (!is_exact)
        text_printf(text, " %s", is_known ? line.chars : "not an instruction");
    if (is_known && opcode_has(inst.opcode, OPCODE_BRANCH))
        text_printf(text, " -> %06" PRIx64, offset + 4 + 4 * (uint64_t)inst.simm);
    text_append(text, "\n");
    arena_free(&scratch);
    return size;
}

/* A name that is no identifier goes in a comment, less any control characters. */
static void print_label(struct text *text, const char *name)
{
    struct scanner scanner = {.at = name};
    if (scan_word(&scanner).length == strlen(name)) {
        text_printf(text, "\n%s:\n", name);
        return;
    }
    text_append(text, "\n// ");
    for (; *name; name++)
        text_append_bytes(text, (unsigned char)*name < ' ' ? "?" : name, 1);
    text_append(text, ":\n");
}

/* Prints the labels at `offset`. Returns where the next one is: no instruction may span it. */
static uint64_t print_labels(struct listing *listing, uint64_t offset)
{
    const struct program *program = listing->program;
    for (; listing->next_symbol < program->symbols.count; listing->next_symbol++) {
        const struct symbol *symbol = &program->symbols.items[listing->next_symbol];
        if (symbol->offset > offset)
            return symbol->offset;
        if (symbol->offset == offset)
            print_label(listing->text, symbol->name);
    }
    return UINT64_MAX;
}

static void print_code(const struct program *program, uint64_t start, uint64_t end,
                       struct text *text)
{
    struct listing listing = {program, text};
    while (start < end) {
        uint64_t next_label = print_labels(&listing, start);
        start += print_line(&listing, start, MIN(end, next_label));
    }
}

void program_disassemble(const struct program *program, uint64_t offset, uint64_t length,
                         struct text *text)
{
    uint64_t end = offset + MIN(length, UINT64_MAX - offset);
    text_printf(text, "// %s (%s)\n", program->target.gfx_name, program->target.name);
    if (!program->sections.count)
        print_code(program, offset, MIN(end, program->image_size), text);
    array_foreach (section, &program->sections)
        if (section->executable)
            print_code(program, MAX(offset, section->offset),
                       MIN(end, section->offset + section->size), text);
}
