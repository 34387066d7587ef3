#include "sim/engine/jit/translator/host_code.h"

#include <gelf.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "sim/engine/jit/translator/emitter.h"

/* The steps are optimised already, so it is enough to inline them and fold their constants. */
#define PASSES \
    "always-inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce"

/* An object's sections, one after another. */
struct image {
    Elf *elf;
    uint64_t *starts; /* by section */
    uint8_t *bytes;
    uint64_t size;
};

static GElf_Shdr header_of(Elf_Scn *section)
{
    GElf_Shdr header;
    return *gelf_getshdr(section, &header);
}

static void lay_out(struct arena *arena, struct image *image)
{
    size_t count = 0;

    elf_getshdrnum(image->elf, &count);
    image->starts = arena_array(arena, uint64_t, count);
    image->size = sizeof(struct jit_runtime);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (header_of(section).sh_flags & SHF_ALLOC) {
            image->starts[elf_ndxscn(section)] = align_up(image->size, HOST_CODE_ALIGNMENT);
            image->size = image->starts[elf_ndxscn(section)] + header_of(section).sh_size;
        }
    }
    image->bytes = arena_alloc(arena, image->size);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        const Elf_Data *data = elf_getdata(section, NULL);
        if (header_of(section).sh_flags & SHF_ALLOC && data && data->d_buf)
            memcpy(image->bytes + image->starts[elf_ndxscn(section)], data->d_buf, data->d_size);
    }
}

struct placed_symbol {
    const char *name;
    uint64_t offset;
    bool is_defined;
};

static struct placed_symbol symbol_at(const struct image *image, Elf_Scn *table, uint64_t index)
{
    GElf_Sym entry;

    gelf_getsym(elf_getdata(table, NULL), (int)index, &entry);
    const char *name = elf_strptr(image->elf, header_of(table).sh_link, entry.st_name);
    if (entry.st_shndx == SHN_UNDEF || entry.st_shndx >= SHN_LORESERVE)
        return (struct placed_symbol){name, 0, strcmp(name, RUNTIME_SYMBOL) == 0};
    return (struct placed_symbol){name, image->starts[entry.st_shndx] + entry.st_value, true};
}

static bool relocate(const struct image *image, Elf_Scn *section, struct error *error)
{
    const GElf_Shdr header = header_of(section);

    for (uint64_t i = 0; i < header.sh_size / header.sh_entsize; i++) {
        GElf_Rela entry;
        gelf_getrela(elf_getdata(section, NULL), (int)i, &entry);
        const uint64_t type = GELF_R_TYPE(entry.r_info);
        const uint64_t place = image->starts[header.sh_info] + entry.r_offset;
        const struct placed_symbol symbol =
            symbol_at(image, elf_getscn(image->elf, header.sh_link), GELF_R_SYM(entry.r_info));

        if (!symbol.is_defined || (type != R_X86_64_PC32 && type != R_X86_64_PLT32))
            return fail(error, STATUS_UNSUPPORTED, "the host code needs the address of '%s'",
                        symbol.name);
        const uint32_t distance = (uint32_t)(symbol.offset + (uint64_t)entry.r_addend - place);
        memcpy(image->bytes + place, &distance, sizeof distance);
    }
    return true;
}

/* 0 if there is none. */
static uint32_t find_function(const struct image *image, Elf_Scn *table, const char *name)
{
    const GElf_Shdr header = header_of(table);

    for (uint64_t index = 0; index < header.sh_size / header.sh_entsize; index++) {
        if (strcmp(symbol_at(image, table, index).name, name) == 0)
            return (uint32_t)symbol_at(image, table, index).offset;
    }
    return 0;
}

static bool link_object(struct arena *arena, LLVMMemoryBufferRef object, struct host_code *code,
                        struct error *error)
{
    const size_t size = LLVMGetBufferSize(object);
    bool linked = true;

    elf_version(EV_CURRENT);
    struct image image = {elf_memory(arena_copy(arena, LLVMGetBufferStart(object), size), size)};
    lay_out(arena, &image);
    for (Elf_Scn *section = NULL; linked && (section = elf_nextscn(image.elf, section));) {
        if (header_of(section).sh_type == SHT_RELA)
            linked = relocate(&image, section, error);
        if (header_of(section).sh_type != SHT_SYMTAB)
            continue;
        code->function = find_function(&image, section, FUNCTION_SYMBOL);
        code->group_function = find_function(&image, section, GROUP_FUNCTION_SYMBOL);
    }
    code->bytes = (struct bytes){image.bytes, image.size};
    elf_end(image.elf);
    return linked;
}

/* The functions' attributes name the CPU's features. */
static LLVMTargetMachineRef create_machine(const char *triple)
{
    /* IPRA makes calls of steps cheap. The passes that are left out took a third of the time, and
     * made nothing faster. */
    static const char *const options[] = {"gcnsim-jit",   "-enable-ipra", "-enable-misched=false",
                                          "-disable-cgp", "-disable-lsr", "-disable-machine-sink"};
    LLVMTargetRef target = NULL;

    LLVMParseCommandLineOptions(COUNT_OF(options), options, "");
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmParser();
    LLVMInitializeX86AsmPrinter();
    LLVMGetTargetFromTriple(triple, &target, NULL);
    return LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelLess, LLVMRelocPIC,
                                   LLVMCodeModelSmall);
}

bool host_code_generate(struct arena *arena, LLVMModuleRef module, struct host_code *code,
                        struct error *error)
{
    LLVMTargetMachineRef machine = create_machine(LLVMGetTarget(module));
    LLVMMemoryBufferRef object = NULL;
    char *message = NULL;

    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        return fail(error, STATUS_UNSUPPORTED, "%s", message);
    LLVMErrorRef failure = LLVMRunPasses(module, PASSES, machine, LLVMCreatePassBuilderOptions());
    if (failure)
        return fail(error, STATUS_UNSUPPORTED, "%s", LLVMGetErrorMessage(failure));
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
        return fail(error, STATUS_UNSUPPORTED, "%s", message);
    return link_object(arena, object, code, error);
}
