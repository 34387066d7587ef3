/* Writes a shader.bin through libelf: the program's sections, a symbol table and our note. */
#include <errno.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "isa/elf.h"
#include "isa/object/note.h"
#include "isa/object/object.h"
#include "util/bits.h"
#include "util/text.h"

struct elf_writer {
    struct arena *arena;
    const struct program *program;
    Elf *elf;
    struct text strings; /* of sections and symbols alike */
    ARRAY(Elf64_Sym) symbols;
};

static uint32_t add_string(struct elf_writer *writer, const char *string)
{
    size_t offset = writer->strings.length;
    text_append_bytes(&writer->strings, string, strlen(string) + 1);
    return (uint32_t)offset;
}

/* Returns the section's index. */
static uint32_t add_section(struct elf_writer *writer, Elf64_Shdr header, const void *bytes,
                            size_t size)
{
    Elf_Scn *section = elf_newscn(writer->elf);
    *elf_newdata(section) = (Elf_Data){.d_buf = (void *)bytes,
                                       .d_type = ELF_T_BYTE,
                                       .d_version = EV_CURRENT,
                                       .d_size = size,
                                       .d_align = header.sh_addralign};
    gelf_update_shdr(section, &header);
    return (uint32_t)elf_ndxscn(section);
}

static void add_symbol(struct elf_writer *writer, struct symbol symbol,
                       const struct section *section, uint32_t section_index)
{
    if (symbol.offset - section->offset >= section->size)
        return;
    uint32_t type = symbol.is_function ? STT_FUNC : section->executable ? STT_NOTYPE : STT_OBJECT;
    Elf64_Sym entry = {.st_name = add_string(writer, symbol.name),
                       .st_info = ELF64_ST_INFO(STB_GLOBAL, type),
                       .st_shndx = (uint16_t)section_index,
                       .st_value = symbol.offset,
                       .st_size = symbol.size};
    array_push(writer->arena, &writer->symbols, entry);
}

static bool has_symbol_at(const struct program *program, uint64_t offset)
{
    const uint32_t first = program_first_symbol_from(program, offset);
    return first < program->symbols.count && program->symbols.items[first].offset == offset;
}

static void add_loaded_section(struct elf_writer *writer, const struct section *section)
{
    const struct program *program = writer->program;
    Elf64_Shdr header = {.sh_name = add_string(writer, section->name),
                         .sh_type = SHT_PROGBITS,
                         .sh_flags = SHF_ALLOC | (section->executable ? SHF_EXECINSTR : SHF_WRITE),
                         .sh_addr = section->offset,
                         .sh_addralign = section->offset % 4 ? 1 : 4};
    uint32_t index = add_section(writer, header, program->image + section->offset, section->size);
    const uint32_t end = program_first_symbol_from(program, section->offset + section->size + 1);
    for (uint32_t i = program_first_symbol_from(program, section->offset); i < end; i++)
        add_symbol(writer, program->symbols.items[i], section, index);
    array_foreach (kernel, &program->kernels) {
        struct symbol symbol = {kernel->name, kernel->entry, kernel->code_size, true};
        if (kernel->entry - section->offset < section->size && kernel->name &&
            !has_symbol_at(program, kernel->entry))
            add_symbol(writer, symbol, section, index);
    }
}

static void add_note(struct elf_writer *writer)
{
    struct bytes packed = note_pack(writer->arena, writer->program);
    struct {
        Elf64_Nhdr header;
        char owner[8];
    } start = {{sizeof NOTE_OWNER, packed.size, NOTE_PROGRAM}, NOTE_OWNER};
    size_t size = sizeof start + align_up(packed.size, 4);
    uint8_t *note = memcpy(arena_alloc(writer->arena, size), &start, sizeof start);
    memcpy(note + sizeof start, packed.data, packed.size);
    Elf64_Shdr header = {add_string(writer, ".note.gcnsim"), SHT_NOTE, .sh_addralign = 4};
    add_section(writer, header, note, size);
}

/* Returns the index of the string table. */
static uint32_t add_tables(struct elf_writer *writer)
{
    Elf64_Shdr strings = {add_string(writer, ".strtab"), SHT_STRTAB, .sh_addralign = 1};
    Elf64_Shdr symbols = {add_string(writer, ".symtab"), SHT_SYMTAB, .sh_info = 1,
                          .sh_addralign = 8, .sh_entsize = sizeof(Elf64_Sym)};
    symbols.sh_link = add_section(writer, strings, writer->strings.chars, writer->strings.length);
    add_section(writer, symbols, writer->symbols.items, writer->symbols.count * sizeof(Elf64_Sym));
    return symbols.sh_link;
}

static bool build(struct elf_writer *writer)
{
    const struct program *program = writer->program;
    Elf64_Ehdr *header = elf64_newehdr(writer->elf);
    if (!header)
        return false;
    add_string(writer, "");
    array_push(writer->arena, &writer->symbols, (Elf64_Sym){0});
    if (!program->sections.count)
        add_loaded_section(writer, &(struct section){".text", 0, program->image_size, true});
    array_foreach (section, &program->sections)
        add_loaded_section(writer, section);
    add_note(writer);
    header->e_shstrndx = (uint16_t)add_tables(writer);
    header->e_ident[EI_DATA] = ELFDATA2LSB;
    header->e_type = ET_EXEC;
    header->e_machine = EM_AMDGPU;
    header->e_version = EV_CURRENT;
    header->e_flags = program->target.elf_machine;
    return true;
}

/* libelf writes only to a file descriptor, so it gets one that lives in memory. */
bool program_write_elf(struct arena *arena, const struct program *program, struct bytes *file,
                       struct error *error)
{
    int memory = memfd_create("shader.bin", MFD_CLOEXEC);
    if (memory < 0)
        return fail(error, STATUS_BAD_INPUT, "cannot make an ELF file: %s", strerror(errno));
    elf_version(EV_CURRENT);
    struct elf_writer writer = {arena, program, elf_begin(memory, ELF_C_WRITE, NULL), {arena}};
    int64_t size = build(&writer) ? elf_update(writer.elf, ELF_C_WRITE) : -1;
    uint8_t *bytes = size > 0 ? arena_alloc(arena, size) : NULL;
    bool ok = bytes && pread(memory, bytes, size, 0) == size;
    if (ok)
        *file = (struct bytes){bytes, size};
    else
        fail(error, STATUS_BAD_INPUT, "cannot make an ELF file: %s", elf_errmsg(-1));
    elf_end(writer.elf);
    close(memory);
    return ok;
}
