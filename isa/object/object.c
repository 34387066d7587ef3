/* Makes a program of an object, and checks that its kernels can be launched. */
#include "isa/object/object.h"

#include "isa/descriptor.h"
#include "isa/fields.h"

enum { MAX_TABLE_BYTES = 1 << 24 };

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    const bool a_is_empty = a->is_function && !a->size, b_is_empty = b->is_function && !b->size;
    if (a_is_empty != b_is_empty) /* it comes before the function whose address it shares */
        return a_is_empty ? -1 : 1;
    return strcmp(a->name, b->name);
}

void program_sort_symbols(struct program *program)
{
    if (program->symbols.count)
        qsort(program->symbols.items, program->symbols.count, sizeof(struct symbol),
              compare_symbols);
}

uint32_t program_first_symbol_from(const struct program *program, uint64_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = program->symbols.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (program->symbols.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t program_code_size_at(const struct program *program, uint64_t entry)
{
    const struct symbol *symbols = program->symbols.items;
    for (uint32_t i = program_first_symbol_from(program, entry);
         i < program->symbols.count && symbols[i].offset == entry; i++)
        if (symbols[i].is_function && symbols[i].size)
            return symbols[i].size;
    array_foreach (section, &program->sections)
        if (entry - section->offset < section->size)
            return section->offset + section->size - entry;
    return 0;
}

struct kernel *object_add_kernel(struct object *object, const char *name, uint64_t entry,
                                 uint32_t rsrc1, uint32_t rsrc2)
{
    struct kernel kernel = {.name = name,
                            .entry = entry,
                            .code_size = program_code_size_at(object->program, entry),
                            .rsrc1 = rsrc1,
                            .rsrc2 = rsrc2,
                            .vgprs = 4 * (field_get(rsrc1, RSRC1_VGPRS) + 1),
                            .sgprs = 8 * (field_get(rsrc1, RSRC1_SGPRS) + 1),
                            .scratch_element_bytes = 4,
                            .max_group_size = MAX_GROUP_SIZE};
    array_push(object->arena, &object->program->kernels, kernel);
    return array_last(&object->program->kernels);
}

/* What is wrong with the tables that a launcher will fill, or NULL. */
static const char *interface_flaw(const struct kernel *kernel)
{
    if (kernel->kernarg_bytes > MAX_TABLE_BYTES || kernel->push_constant_bytes > MAX_TABLE_BYTES)
        return "its arguments take more than 16 MiB";
    array_foreach (arg, &kernel->args)
        if ((uint64_t)arg->offset + arg->size > kernel->kernarg_bytes)
            return "an argument lies outside the argument segment";
    array_foreach (data, &kernel->user_data)
        if ((uint64_t)data->sgpr + data->dwords > MAX_USER_SGPRS)
            return "it has more than 16 user SGPRs";
    array_foreach (binding, &kernel->bindings) {
        uint64_t bytes = (uint64_t)binding->count * binding_element_bytes(binding->kind);
        if (binding->table_offset + bytes > MAX_TABLE_BYTES)
            return "its resource table takes more than 16 MiB";
    }
    return kernel->varyings.count > MAX_PARAMETERS ? "it has more than 32 varyings" : NULL;
}

static const char *kernel_flaw(const struct program *program, const struct kernel *kernel)
{
    if (kernel->entry > program->image_size || kernel->entry % 4 ||
        kernel->code_size > program->image_size - kernel->entry)
        return "its code lies outside the loaded sections, or is misaligned";
    array_foreach (patch, &kernel->scratch_patches)
        if ((uint64_t)patch->first_dword + patch->dwords > BUFFER_DESCRIPTOR_DWORDS ||
            patch->offset > program->image_size ||
            patch->dwords * sizeof(uint32_t) > program->image_size - patch->offset)
            return "its scratch descriptor lies outside the loaded sections";
    if (kernel->vgprs > VGPR_HARDWARE_COUNT || kernel->sgprs > SGPR_HARDWARE_COUNT)
        return "it has more registers than the hardware";
    if (kernel->lds_bytes > MAX_LDS_BYTES)
        return "it needs more than 64 KiB of LDS";
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (kernel->group_size[axis] > MAX_GROUP_SIZE)
            return "its workgroup has more than 1024 work-items";
        if (kernel->group_size[0] && !kernel->group_size[axis])
            return "its workgroup has a side of no length";
    }
    return interface_flaw(kernel);
}

static bool check_program(const struct program *program, struct error *error)
{
    array_foreach (relocation, &program->relocations) {
        uint64_t bytes = relocation->kind == RELOCATE_64 ? 8 : 4;
        if (relocation->offset > program->image_size ||
            bytes > program->image_size - relocation->offset)
            return fail(error, STATUS_BAD_INPUT, "a relocation lies outside the loaded sections");
    }
    array_foreach (import, &program->imports) {
        const char *flaw = fixup_flaw(program, import->type, import->place);
        if (flaw)
            return fail(error, STATUS_BAD_INPUT, "a relocation for %s %s", import->name, flaw);
    }
    array_foreach (kernel, &program->kernels) {
        const char *flaw = kernel_flaw(program, kernel);
        if (flaw)
            return fail(error, STATUS_BAD_INPUT, "kernel %s: %s", kernel->name, flaw);
    }
    return true;
}

bool object_finish(struct object *object, struct error *error)
{
    struct program *program = object->program;
    const bool is_described = program->kernels.count;
    if (!object_apply_fixups(object, error))
        return false;
    program_sort_symbols(program);
    if (!is_described && !object_add_hsa_kernels(object, error))
        return false;
    program_sort_symbols(program);
    if (!is_described && !object_add_graphics_kernels(object, error))
        return false;
    object_take_scratch_imports(object);
    object_allot_lds(object);
    return check_program(program, error);
}
