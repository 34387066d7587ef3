/* A program's code as a listing that assembles back to the same bytes. */
#include <inttypes.h>

#include "isa/asm/scan.h"
#include "isa/assembler.h"
#include "isa/codec.h"
#include "isa/object/note.h"
#include "util/bits.h"
#include "util/dwords.h"

enum { COMMENT_COLUMN = 60 };

struct listing {
    const struct program *program;
    struct text *text;
    const bool *has_label; /* for each dword; NULL if branches give distances */
    bool shows_lines;
    uint32_t next_symbol, line;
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

static uint64_t branch_target(const struct inst *inst, uint64_t offset)
{
    return offset + inst->size + 4 * (uint64_t)inst->simm;
}

static bool is_labelled(const struct listing *listing, uint64_t offset)
{
    return listing->has_label && offset < listing->program->image_size &&
           listing->has_label[offset / 4];
}

/* The distance is a branch's last operand. */
static void print_instruction(const struct listing *listing, const char *line, uint64_t target)
{
    if (is_labelled(listing, target))
        text_printf(listing->text, "%.*s .L%" PRIx64, (int)(strrchr(line, ' ') - line), line,
                    target);
    else
        text_append(listing->text, line);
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
    bool is_branch = is_known && opcode_has(inst.opcode, OPCODE_BRANCH);
    uint32_t size = is_known ? inst.size : (uint32_t)MIN(end - offset, 4);
    if (is_known)
        isa_print(target, &inst, &line);
    bool is_exact = is_known && assembles_to(target, line.chars, bytes, size);

    text_append(text, "\t");
    size_t start = text->length;
    if (is_exact)
        print_instruction(listing, line.chars,
                          is_branch ? branch_target(&inst, offset) : UINT64_MAX);
    else if (is_known && inst.opcode == OP_s_waitcnt) /* ACO sets the bits that no counter uses */
        text_printf(text, "s_waitcnt 0x%04x", (uint16_t)inst.simm);
    else
        print_data(text, bytes, size);
    int padding = MAX(COMMENT_COLUMN - (int)(text->length - start), 1);
    text_printf(text, "%*s// %06" PRIx64 ":", padding, "", offset);
    for (uint32_t i = 0; is_exact && i < size; i += 4)
        text_printf(text, " %08x", word_at(bytes + i));
    if (!is_exact)
        text_printf(text, " %s", is_known ? line.chars : "not an instruction");
    if (is_branch)
        text_printf(text, " -> %06" PRIx64, branch_target(&inst, offset));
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
    if (is_labelled(listing, offset))
        text_printf(listing->text, ".L%" PRIx64 ":\n", offset);
    for (; listing->next_symbol < program->symbols.count; listing->next_symbol++) {
        const struct symbol *symbol = &program->symbols.items[listing->next_symbol];
        if (symbol->offset > offset)
            return symbol->offset;
        if (symbol->offset == offset)
            print_label(listing->text, symbol->name);
    }
    return UINT64_MAX;
}

static void print_source_line(struct listing *listing, uint64_t offset)
{
    uint32_t line = listing->shows_lines ? program_line_at(listing->program, offset) : 0;
    if (line != listing->line)
        text_printf(listing->text, "// line %u\n", line);
    listing->line = line;
}

static void print_code(struct listing listing, uint64_t start, uint64_t end)
{
    while (start < end) {
        uint64_t next_label = print_labels(&listing, start);
        print_source_line(&listing, start);
        start += print_line(&listing, start, MIN(end, next_label));
    }
}

static void print_listing(struct listing listing, uint64_t start, uint64_t end)
{
    const struct program *program = listing.program;
    text_printf(listing.text, "// %s (%s)\n", program->target.gfx_name, program->target.name);
    if (!program->sections.count)
        print_code(listing, start, MIN(end, program->image_size));
    array_foreach (section, &program->sections)
        if (section->executable)
            print_code(listing, MAX(start, section->offset),
                       MIN(end, section->offset + section->size));
}

void program_disassemble(const struct program *program, uint64_t offset, uint64_t length,
                         struct text *text)
{
    print_listing((struct listing){program, text}, offset,
                  offset + MIN(length, UINT64_MAX - offset));
}

static const bool *find_branch_targets(struct arena *arena, const struct program *program)
{
    uint64_t size = program->image_size;
    bool *is_target = arena_array(arena, bool, size / 4 + 1);
    struct inst inst;
    for (uint64_t at = 0; isa_decode(&program->target, program->image + at, size - at, &inst);
         at += inst.size)
        if (opcode_has(inst.opcode, OPCODE_BRANCH) && branch_target(&inst, at) < size)
            is_target[branch_target(&inst, at) / 4] = true;
    return is_target;
}

static void print_data_sections(const struct program *program, struct text *text)
{
    enum { MAX_ALIGNMENT_BITS = 6 };
    array_foreach (section, &program->sections) {
        if (section->executable)
            continue;
        text_printf(text, "\n.section %s\n.p2align %u\n", section->name,
                    lowest_bit(section->offset | 1 << MAX_ALIGNMENT_BITS));
        text_print_dwords(text, "\t.long ", ", ",
                          (struct bytes){program->image + section->offset, section->size});
    }
}

/* Other assemblers skip the description, for they do not define .gcnsim. */
void program_print_shader(const struct program *program, struct text *text)
{
    struct arena scratch = {0};
    print_listing((struct listing){program, text, find_branch_targets(&scratch, program), true}, 0,
                  UINT64_MAX);
    print_data_sections(program, text);
    text_printf(text, "\n.ifdef .gcnsim\n.amdgcn_target \"%s\"\n", program->target.name);
    array_foreach (kernel, &program->kernels) {
        text_printf(text, ".gcnsim_kernel %s\n", kernel->name);
        note_print_kernel(kernel, text);
        text_append(text, ".end_gcnsim_kernel\n");
    }
    text_append(text, ".endif\n");
    arena_free(&scratch);
}
