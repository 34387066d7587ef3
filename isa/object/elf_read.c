/* Loads an AMDGPU ELF file, linked or relocatable, through libelf. The file is untrusted. */
#include <gelf.h>
#include <stdio.h>

#include "isa/elf.h"
#include "isa/object/note.h"
#include "isa/object/object.h"
#include "util/bits.h"

enum { EF_MACHINE = 0xff, STT_HSA_KERNEL = 10, SHN_LDS = 0xff00 };
enum { OS_HSA = 64, OS_PAL = 65, OS_MESA = 66 };
enum { NOTE_V2_ISA = 3, NOTE_V2_METADATA = 10, NOTE_PAL_REGISTERS = 12, NOTE_METADATA = 32 };

#define NOT_LOADED UINT64_MAX

struct elf_section {
    GElf_Shdr header;
    const char *name;
    Elf_Data *data;
    uint64_t offset; /* in the image, or NOT_LOADED */
};

struct elf_reader {
    Elf *elf;
    GElf_Ehdr header;
    struct elf_section *sections;
    size_t section_count;
    struct object object;
    struct error *error;
};

bool is_elf(struct bytes file)
{
    return file.size >= SELFMAG && !memcmp(file.data, ELFMAG, SELFMAG);
}

static bool damaged(const struct elf_reader *reader, const char *part)
{
    return fail(reader->error, STATUS_BAD_INPUT, "the ELF file is cut short or damaged (%s)", part);
}

static bool read_header(struct elf_reader *reader)
{
    GElf_Ehdr *header = &reader->header;
    if (!gelf_getehdr(reader->elf, header))
        return damaged(reader, "header");
    if (header->e_machine != EM_AMDGPU)
        return fail(reader->error, STATUS_BAD_INPUT,
                    "this ELF file is for machine type %u, not for an AMD GPU", header->e_machine);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return fail(reader->error, STATUS_UNSUPPORTED, "only GCN's 64-bit ELF files are supported");
    const uint8_t os = header->e_ident[EI_OSABI];
    reader->object.program->abi = os == OS_HSA    ? ABI_HSA
                                  : os == OS_PAL  ? ABI_PAL
                                  : os == OS_MESA ? ABI_MESA
                                                  : ABI_NONE;
    uint32_t machine = header->e_flags & EF_MACHINE;
    const struct target *target = target_for_elf_machine(machine);
    if (target)
        reader->object.program->target = *target;
    return true;
}

static bool read_sections(struct elf_reader *reader)
{
    size_t names;
    if (elf_getshdrnum(reader->elf, &reader->section_count) || !reader->section_count ||
        elf_getshdrstrndx(reader->elf, &names))
        return damaged(reader, "section table");
    reader->sections = arena_array(reader->object.arena, struct elf_section, reader->section_count);
    for (size_t i = 0; i < reader->section_count; i++) {
        struct elf_section *section = &reader->sections[i];
        Elf_Scn *handle = elf_getscn(reader->elf, i);
        if (!gelf_getshdr(handle, &section->header))
            return damaged(reader, "section table");
        section->name = elf_strptr(reader->elf, names, section->header.sh_name);
        section->data = elf_getdata(handle, NULL);
        section->offset = NOT_LOADED;
        if (!section->name || (i > 0 && !section->data))
            return damaged(reader, "section contents");
    }
    return true;
}

static struct bytes contents(const struct elf_section *section)
{
    const Elf_Data *data = section->data;
    return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

/* A linked file says where its sections go; those of a relocatable one follow each other. */
static bool place_sections(struct elf_reader *reader)
{
    struct program *program = reader->object.program;
    for (size_t i = 1; i < reader->section_count; i++) {
        struct elf_section *section = &reader->sections[i];
        const GElf_Shdr *header = &section->header;
        bool holds_bytes = header->sh_type == SHT_PROGBITS || header->sh_type == SHT_NOBITS ||
                           header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY;
        if (!(header->sh_flags & SHF_ALLOC) || !holds_bytes)
            continue;
        uint64_t alignment = CLAMP(header->sh_addralign, 4, SECTION_ALIGNMENT_LIMIT);
        section->offset = reader->header.e_type == ET_REL ? program_next_offset(program, alignment)
                                                          : header->sh_addr;
        if (section->offset > IMAGE_SIZE_LIMIT ||
            header->sh_size > IMAGE_SIZE_LIMIT - section->offset)
            return fail(reader->error, STATUS_BAD_INPUT, "section %s ends past the limit of 1 GiB",
                        section->name);
        program->image_size = MAX(program->image_size, section->offset + header->sh_size);
        struct section placed = {arena_strdup(reader->object.arena, section->name), section->offset,
                                 header->sh_size, header->sh_flags & SHF_EXECINSTR};
        array_push(reader->object.arena, &program->sections, placed);
    }
    program->image = arena_alloc(reader->object.arena, program->image_size);
    return true;
}

/* Where the symbol is in the image, or NOT_LOADED. */
static uint64_t symbol_offset(const struct elf_reader *reader, const GElf_Sym *symbol)
{
    if (symbol->st_shndx >= reader->section_count)
        return NOT_LOADED;
    uint64_t start = reader->sections[symbol->st_shndx].offset;
    if (start == NOT_LOADED)
        return NOT_LOADED;
    return symbol->st_value + (reader->header.e_type == ET_REL ? start : 0);
}

static const struct elf_section *find_section(const struct elf_reader *reader, uint32_t type)
{
    for (size_t i = 1; i < reader->section_count; i++)
        if (reader->sections[i].header.sh_type == type)
            return &reader->sections[i];
    return NULL;
}

static bool read_symbols(struct elf_reader *reader)
{
    struct object *object = &reader->object;
    const struct elf_section *table = find_section(reader, SHT_SYMTAB);
    table = table ? table : find_section(reader, SHT_DYNSYM);
    GElf_Sym entry;
    for (int i = 1; table && gelf_getsym(table->data, i, &entry); i++) {
        const char *name = elf_strptr(reader->elf, table->header.sh_link, entry.st_name);
        uint32_t type = GELF_ST_TYPE(entry.st_info);
        if (!name)
            return damaged(reader, "symbol table");
        struct symbol symbol = {arena_strdup(object->arena, name), symbol_offset(reader, &entry),
                                entry.st_size, type == STT_FUNC,
                                GELF_ST_BIND(entry.st_info) == STB_LOCAL};
        if (entry.st_shndx == SHN_LDS) {
            struct lds_variable variable = {symbol.name, MIN(entry.st_size, UINT32_MAX),
                                            CLAMP(entry.st_value, 1, MAX_LDS_BYTES)};
            array_push(object->arena, &object->lds_variables, variable);
        }
        if (!*name || symbol.offset > object->program->image_size)
            continue;
        if (type == STT_HSA_KERNEL)
            array_push(object->arena, &object->code_headers, symbol);
        else
            array_push(object->arena, &object->program->symbols, symbol);
    }
    return true;
}

static bool resolve(struct elf_reader *reader, uint32_t table_index, uint32_t index,
                    struct fixup *fixup)
{
    GElf_Sym symbol;
    if (!index)
        return true;
    if (table_index >= reader->section_count ||
        !gelf_getsym(reader->sections[table_index].data, (int)index, &symbol))
        return damaged(reader, "relocations");
    fixup->is_constant = symbol.st_shndx == SHN_ABS;
    fixup->symbol = fixup->is_constant ? symbol.st_value : symbol_offset(reader, &symbol);
    if (fixup->is_constant || fixup->symbol != NOT_LOADED)
        return true;
    const char *name =
        elf_strptr(reader->elf, reader->sections[table_index].header.sh_link, symbol.st_name);
    if (!name)
        return damaged(reader, "symbol table");
    fixup->undefined = arena_strdup(reader->object.arena, name);
    fixup->is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK;
    return true;
}

/* A REL entry's addend is what its place holds. */
static uint64_t implicit_addend(const struct program *program, const struct fixup *fixup)
{
    bool is_long =
        fixup->type == FIXUP_ABS64 || fixup->type == FIXUP_REL64 || fixup->type == FIXUP_RELATIVE64;
    uint64_t bytes = is_long ? 8 : fixup->type == FIXUP_REL16 ? 0 : 4, addend = 0;
    if (fixup->place < program->image_size)
        memcpy(&addend, program->image + fixup->place,
               MIN(bytes, program->image_size - fixup->place));
    return is_long ? addend : (uint64_t)sign_extend(addend, 32);
}

static bool next_relocation(const struct elf_section *section, int index, GElf_Rela *entry)
{
    GElf_Rel plain;
    if (section->header.sh_type == SHT_RELA)
        return gelf_getrela(section->data, index, entry);
    if (!gelf_getrel(section->data, index, &plain))
        return false;
    *entry = (GElf_Rela){plain.r_offset, plain.r_info};
    return true;
}

static bool read_relocations(struct elf_reader *reader, const struct elf_section *section)
{
    const GElf_Shdr *header = &section->header;
    uint64_t base = header->sh_flags & SHF_ALLOC ? 0 : NOT_LOADED;
    if (reader->header.e_type == ET_REL && header->sh_info < reader->section_count)
        base = reader->sections[header->sh_info].offset;
    GElf_Rela entry;
    for (int i = 0; base != NOT_LOADED && next_relocation(section, i, &entry); i++) {
        struct fixup fixup = {.type = GELF_R_TYPE(entry.r_info),
                              .place = base + entry.r_offset,
                              .addend = (uint64_t)entry.r_addend};
        if (header->sh_type == SHT_REL)
            fixup.addend = implicit_addend(reader->object.program, &fixup);
        if (!resolve(reader, header->sh_link, GELF_R_SYM(entry.r_info), &fixup))
            return false;
        if (fixup.type != FIXUP_NONE)
            array_push(reader->object.arena, &reader->object.fixups, fixup);
    }
    return true;
}

/* Early v2 files name their chip only here. */
static bool read_isa_note(struct elf_reader *reader, struct bytes note)
{
    struct {
        uint32_t name_sizes, major, minor, stepping;
    } isa;
    char name[40];
    if (note.size < sizeof isa)
        return damaged(reader, "ISA note");
    memcpy(&isa, note.data, sizeof isa);
    snprintf(name, sizeof name, "gfx%u%u%x", isa.major, isa.minor, isa.stepping);
    struct target *target = &reader->object.program->target;
    return target->name || target_parse(name, target, reader->error);
}

static bool read_note(struct elf_reader *reader, const char *owner, uint32_t type,
                      struct bytes note)
{
    struct object *object = &reader->object;
    bool is_old = !strcmp(owner, "AMD");
    if (!strcmp(owner, NOTE_OWNER) && type == NOTE_PROGRAM)
        return note_unpack(object->arena, note, object->program, reader->error);
    if (!strcmp(owner, "AMDGPU") && type == NOTE_METADATA)
        return (object->metadata = metadata_from_msgpack(object->arena, note, reader->error));
    if (is_old && type == NOTE_V2_METADATA)
        return (object->metadata = metadata_from_yaml(object->arena, note, reader->error));
    if (is_old && type == NOTE_V2_ISA)
        return read_isa_note(reader, note);
    if (is_old && type == NOTE_PAL_REGISTERS) {
        object->pal_registers.items = arena_copy(object->arena, note.data, note.size);
        object->pal_registers.count = note.size / sizeof(struct register_value);
        object->pal_registers.capacity = object->pal_registers.count;
    }
    return true;
}

static bool read_notes(struct elf_reader *reader, const struct elf_section *section)
{
    struct bytes all = contents(section);
    for (size_t at = 0; at < all.size;) {
        GElf_Nhdr note;
        size_t owner_at, data_at;
        at = gelf_getnote(section->data, at, &note, &owner_at, &data_at);
        if (!at)
            return damaged(reader, "notes");
        const char *owner =
            arena_strndup(reader->object.arena, (const char *)all.data + owner_at, note.n_namesz);
        if (!read_note(reader, owner, note.n_type,
                       (struct bytes){all.data + data_at, note.n_descsz}))
            return false;
    }
    return true;
}

static bool read_contents(struct elf_reader *reader)
{
    const struct elf_section *end = reader->sections + reader->section_count;
    for (const struct elf_section *section = reader->sections + 1; section < end; section++) {
        struct bytes bytes = contents(section);
        if (section->offset != NOT_LOADED && bytes.size)
            memcpy(reader->object.program->image + section->offset, bytes.data,
                   MIN(bytes.size, section->header.sh_size));
        if (!strcmp(section->name, MESA_CONFIG_SECTION))
            reader->object.mesa_config = bytes;
    }
    for (const struct elf_section *section = reader->sections + 1; section < end; section++) {
        uint32_t type = section->header.sh_type;
        if (type == SHT_NOTE && !read_notes(reader, section))
            return false;
        if ((type == SHT_RELA || type == SHT_REL) && !read_relocations(reader, section))
            return false;
    }
    return true;
}

/* libdw leaves this to its caller. The sections' bytes are our own copy. */
static void relocate_debug_section(const struct elf_reader *reader,
                                   const struct elf_section *section)
{
    const GElf_Shdr *header = &section->header;
    if (header->sh_info >= reader->section_count || header->sh_link >= reader->section_count)
        return;
    const struct elf_section *target = &reader->sections[header->sh_info];
    const struct bytes bytes = contents(target);
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int i = 0;
         !strncmp(target->name, ".debug", strlen(".debug")) && next_relocation(section, i, &entry);
         i++) {
        const size_t size = GELF_R_TYPE(entry.r_info) == FIXUP_ABS64 ? 8 : 4;
        uint64_t value = (uint64_t)entry.r_addend;
        if (size > bytes.size || entry.r_offset > bytes.size - size ||
            !gelf_getsym(reader->sections[header->sh_link].data, (int)GELF_R_SYM(entry.r_info),
                         &symbol))
            return;
        if (header->sh_type == SHT_REL)
            memcpy(&value, bytes.data + entry.r_offset, size);
        value += symbol_offset(reader, &symbol) == NOT_LOADED ? symbol.st_value
                                                              : symbol_offset(reader, &symbol);
        memcpy((uint8_t *)bytes.data + entry.r_offset, &value, size);
    }
}

static void read_debug_information(struct elf_reader *reader)
{
    const bool is_relocatable = reader->header.e_type == ET_REL;
    bool has_lines = false;
    for (size_t i = 1; i < reader->section_count; i++) {
        const struct elf_section *section = &reader->sections[i];
        if (is_relocatable && section->header.sh_flags & SHF_COMPRESSED)
            return;
        if (is_relocatable &&
            (section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL))
            relocate_debug_section(reader, section);
        has_lines |= !strcmp(section->name, ".debug_line");
    }
    if (has_lines)
        object_read_dwarf(&reader->object, reader->elf);
}

static bool check_target(const struct elf_reader *reader)
{
    uint32_t machine = reader->header.e_flags & EF_MACHINE;
    if (reader->object.program->target.name)
        return true;
    if (!machine)
        return fail(reader->error, STATUS_BAD_INPUT,
                    "the file names no chip: give llc or clang one with -mcpu");
    return fail(reader->error, STATUS_UNSUPPORTED,
                "the code is for AMDGPU machine 0x%x, which is none of gfx6 to gfx906", machine);
}

bool program_read_elf(struct arena *arena, struct bytes file, struct program *program,
                      struct error *error)
{
    *program = (struct program){0};
    if (!is_elf(file))
        return fail(error, STATUS_BAD_INPUT, "this is not an ELF file");
    elf_version(EV_CURRENT);
    struct elf_reader reader = {.elf =
                                    elf_memory(arena_copy(arena, file.data, file.size), file.size),
                                .object = {arena, program},
                                .error = error};
    bool ok = read_header(&reader) && read_sections(&reader) && place_sections(&reader) &&
              read_symbols(&reader) && read_contents(&reader) && check_target(&reader) &&
              object_finish(&reader.object, error);
    if (ok)
        read_debug_information(&reader);
    elf_end(reader.elf);
    return ok;
}
