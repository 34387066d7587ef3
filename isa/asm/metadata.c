/* The directives that name the chip, and those that describe kernels without emitting bytes. */
#include "isa/asm/assembly.h"
#include "isa/object/note.h"

/* Takes a block of YAML. Only the first pass reads it; the others leave `root` as it is. */
static bool take_yaml(struct assembly *assembly, const char *close, const msgpack_object **root)
{
    struct text yaml = {assembly->scratch};
    struct lines block;
    if (!asm_take_block(assembly, (struct block_marks){close}, &block))
        return false;
    if (assembly->pass > 1)
        return true;
    for (; block.next < block.end; block.next++)
        text_printf(&yaml, "%s\n", block.next->text);
    struct bytes bytes = {(const uint8_t *)text_string(&yaml), yaml.length};
    *root = metadata_from_yaml(assembly->arena, bytes, assembly->scanner.error);
    return *root;
}

enum { HSA_METADATA, V2_METADATA, PAL_METADATA };

static bool metadata(struct assembly *assembly, uint32_t kind)
{
    static const char *const closers[] = {".end_amdgpu_metadata", ".end_amd_amdgpu_hsa_metadata",
                                          ".end_amdgpu_pal_metadata"};
    return take_yaml(assembly, closers[kind], &assembly->object.metadata);
}

/* PAL's older form is one line of register addresses and values. */
static bool pal_registers(struct assembly *assembly, uint32_t variant)
{
    struct scanner *scanner = &assembly->scanner;
    (void)variant;
    do {
        struct register_value pair;
        if (!scan_unsigned(scanner, "the register", UINT32_MAX, &pair.address) ||
            !scan_expect(scanner, ",") ||
            !scan_unsigned(scanner, "the value", UINT32_MAX, &pair.value))
            return false;
        if (assembly->pass == 1)
            array_push(assembly->arena, &assembly->object.pal_registers, pair);
    } while (scan_take(scanner, ","));
    return true;
}

/* Our own description of the kernel at a label, as a shader.bin's note has it. */
static bool own_kernel(struct assembly *assembly, uint32_t variant)
{
    struct word name = scan_symbol(&assembly->scanner);
    const msgpack_object *root = NULL;
    struct kernel kernel;
    (void)variant;
    if (!take_yaml(assembly, ".end_gcnsim_kernel", &root))
        return false;
    if (!root)
        return true;
    if (!note_unpack_kernel(assembly->arena, root, &kernel, assembly->scanner.error))
        return false;
    kernel.name = asm_symbol(assembly, name)->name.chars;
    array_push(assembly->arena, &assembly->object.program->kernels, kernel);
    return true;
}

bool asm_locate_kernels(struct assembly *assembly, struct error *error)
{
    struct program *program = assembly->object.program;
    program_sort_symbols(program);
    array_foreach (kernel, &program->kernels) {
        const struct asm_symbol *label = asm_symbol(assembly, word_of(kernel->name));
        if (!label->section)
            return fail(error, STATUS_BAD_INPUT, "kernel %s: no label has its name", kernel->name);
        kernel->entry = label->section->offset + label->value.number;
        kernel->code_size = program_code_size_at(program, kernel->entry);
    }
    return true;
}

/* Reads a triple such as "amdgcn-amd-amdhsa--gfx906:xnack-", or the name of one of our chips. */
static bool scan_target(struct assembly *assembly, struct target *target, const char **name)
{
    struct word quoted = scan_symbol(&assembly->scanner);
    char *triple = arena_strndup(assembly->scratch, quoted.chars, quoted.length);
    char *processor = strstr(triple, "gfx");
    if (strstr(triple, "mesa3d"))
        assembly->object.program->abi = ABI_MESA;
    triple[strcspn(triple, ":+,")] = '\0';
    *name = processor ? processor : triple;
    if (target_parse(*name, target, assembly->scanner.error))
        return true;
    return processor
               ? fail(assembly->scanner.error, STATUS_UNSUPPORTED,
                      "the code is for %s, which is none of gfx6 to gfx906", processor)
               : fail(assembly->scanner.error, STATUS_BAD_INPUT, "the target has no gfx name");
}

static bool name_target(struct assembly *assembly, uint32_t variant)
{
    struct target named, *current = &assembly->object.program->target;
    const char *name;
    (void)variant;
    if (!scan_target(assembly, &named, &name))
        return false;
    if (!assembly->has_target)
        *current = named;
    assembly->has_target = true;
    bool runs = isa_version(current) == isa_version(&named) ||
                (isa_version(current) == ISA_GFX906 && named.gfx == GFX9);
    return runs || fail(assembly->scanner.error, STATUS_BAD_INPUT,
                        "this code is for %s, but the chip is %s (%s)", name, current->name,
                        current->gfx_name);
}

const struct directive asm_metadata_directives[] = {
    {".amdgcn_target", name_target},
    {".amd_amdgpu_isa", name_target},
    {".amdgpu_metadata", metadata, HSA_METADATA},
    {".amd_amdgpu_hsa_metadata", metadata, V2_METADATA},
    {".amdgpu_pal_metadata", metadata, PAL_METADATA},
    {".amd_amdgpu_pal_metadata", pal_registers},
    {".gcnsim_kernel", own_kernel},
    {".amdhsa_code_object_version", asm_ignore},
    {".hsa_code_object_version", asm_ignore},
    {".hsa_code_object_isa", asm_ignore},
    {0},
};
