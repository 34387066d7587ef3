/* Links an object, and checks that its kernels can be launched. */
#include "isa/object/object.h"

#include "isa/fields.h"

enum { MAX_TABLE_BYTES = 1 << 24 };

static bool uses_got(enum fixup_type type)
{
    return type >= FIXUP_GOTPCREL && type <= FIXUP_GOTPCREL32_HI;
}

/* Adds a section with an entry for each fixup that goes through the global offset table, and
 * turns that fixup into a relative one. */
static void make_got(struct object *object)
{
    struct program *program = object->program;
    struct section got = {".got.entries", align_up(program->image_size, 8)};
    for (uint32_t i = 0, count = object->fixups.count; i < count; i++) {
        struct fixup *fixup = &object->fixups.items[i];
        if (!uses_got(fixup->type))
            continue;
        struct fixup entry = {FIXUP_ABS64, got.offset + got.size, fixup->symbol, 0,
                              fixup->is_constant};
        fixup->type = fixup->type == FIXUP_GOTPCREL32_HI ? FIXUP_REL32_HI : FIXUP_REL32_LO;
        fixup->symbol = entry.place;
        got.size += sizeof(uint64_t);
        array_push(object->arena, &object->fixups, entry);
    }
    if (!got.size)
        return;
    uint8_t *image = arena_alloc(object->arena, got.offset + got.size);
    program->image = memcpy(image, program->image, program->image_size);
    program->image_size = got.offset + got.size;
    array_push(object->arena, &program->sections, got);
}

static bool apply_fixup(struct object *object, const struct fixup *fixup, struct error *error)
{
    static const struct {
        uint8_t bytes, shift;
        bool is_relative;
    } kinds[] = {
        [FIXUP_ABS32_LO] = {4, 0, false},   [FIXUP_ABS32_HI] = {4, 32, false},
        [FIXUP_ABS64] = {8, 0, false},      [FIXUP_REL32] = {4, 0, true},
        [FIXUP_REL64] = {8, 0, true},       [FIXUP_ABS32] = {4, 0, false},
        [FIXUP_REL32_LO] = {4, 0, true},    [FIXUP_REL32_HI] = {4, 32, true},
        [FIXUP_RELATIVE64] = {8, 0, false}, [FIXUP_REL16] = {2, 2, true},
    };
    struct program *program = object->program;
    if (fixup->type >= COUNT_OF(kinds) || !kinds[fixup->type].bytes)
        return fail(error, STATUS_UNSUPPORTED, "relocation type %u is not supported", fixup->type);
    uint32_t bytes = kinds[fixup->type].bytes, shift = kinds[fixup->type].shift;
    if (fixup->place > program->image_size || bytes > program->image_size - fixup->place)
        return fail(error, STATUS_BAD_INPUT, "a relocation lies outside the loaded sections");

    uint64_t value = fixup->symbol + fixup->addend;
    if (kinds[fixup->type].is_relative) {
        value -= fixup->place + (fixup->type == FIXUP_REL16 ? 4 : 0);
    } else if (!fixup->is_constant) {
        struct relocation relocation = {.offset = fixup->place, .addend = (int64_t)value};
        relocation.kind = bytes == 8 ? RELOCATE_64 : shift ? RELOCATE_HIGH32 : RELOCATE_LOW32;
        array_push(object->arena, &program->relocations, relocation);
    }
    value >>= shift;
    memcpy(program->image + fixup->place, &value, bytes);
    return true;
}

static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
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
    if (kernel->entry >= program->image_size || kernel->entry % 4 ||
        kernel->code_size > program->image_size - kernel->entry)
        return "its code lies outside the loaded sections, or is misaligned";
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
    make_got(object);
    array_foreach (fixup, &object->fixups)
        if (!apply_fixup(object, fixup, error))
            return false;
    program_sort_symbols(program);
    if (!program->kernels.count && !object_add_hsa_kernels(object, error))
        return false;
    if (!program->kernels.count && !object_add_graphics_kernels(object, error))
        return false;
    program_sort_symbols(program);
    return check_program(program, error);
}
