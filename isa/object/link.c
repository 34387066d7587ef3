/* The linker: relocations, undefined symbols, LDS variables, and joining two programs. */
#include "isa/link.h"

#include "isa/fields.h"
#include "isa/object/object.h"

/* An import stands for the middle of an unmapped range of its own. */
#define FIRST_IMPORT (UINT64_C(1) << 46)
enum { IMPORT_RANGE = 1 << 24, ENTRY_ALIGNMENT = 256 };

static const struct fixup_kind {
    uint8_t bytes, shift;
    bool is_relative;
} kinds[] = {
    [FIXUP_ABS32_LO] = {4, 0, false},   [FIXUP_ABS32_HI] = {4, 32, false},
    [FIXUP_ABS64] = {8, 0, false},      [FIXUP_REL32] = {4, 0, true},
    [FIXUP_REL64] = {8, 0, true},       [FIXUP_ABS32] = {4, 0, false},
    [FIXUP_REL32_LO] = {4, 0, true},    [FIXUP_REL32_HI] = {4, 32, true},
    [FIXUP_RELATIVE64] = {8, 0, false}, [FIXUP_REL16] = {2, 2, true},
};

static bool is_supported(enum fixup_type type)
{
    return type < COUNT_OF(kinds) && kinds[type].bytes;
}

const char *fixup_flaw(const struct program *program, enum fixup_type type, uint64_t place)
{
    if (!is_supported(type))
        return "has a type that is not supported";
    if (place > program->image_size || kinds[type].bytes > program->image_size - place)
        return "lies outside the loaded sections";
    return NULL;
}

static void store(uint8_t *image, uint64_t base, enum fixup_type type, uint64_t place,
                  uint64_t value)
{
    if (kinds[type].is_relative)
        value -= base + place + (type == FIXUP_REL16 ? 4 : 0);
    value >>= kinds[type].shift;
    memcpy(image + place, &value, kinds[type].bytes);
}

/* `target` is an offset in the image, so an absolute address waits for the loader. */
static void refer(struct arena *arena, struct program *program, enum fixup_type type,
                  uint64_t place, uint64_t target)
{
    const struct fixup_kind *kind = &kinds[type];
    const struct relocation relocation = {kind->bytes == 8 ? RELOCATE_64
                                          : kind->shift    ? RELOCATE_HIGH32
                                                           : RELOCATE_LOW32,
                                          place, (int64_t)target};

    store(program->image, 0, type, place, target);
    if (!kind->is_relative)
        array_push(arena, &program->relocations, relocation);
}

static bool uses_got(enum fixup_type type)
{
    return type >= FIXUP_GOTPCREL && type <= FIXUP_GOTPCREL32_HI;
}

/* Adds a section with an entry for each fixup that goes through the global offset table, and
 * turns that fixup into a relative one. */
static void make_got(struct object *object)
{
    const uint64_t start = program_next_offset(object->program, sizeof(uint64_t));
    struct section got = {".got.entries"};

    for (uint32_t i = 0, count = object->fixups.count; i < count; i++) {
        struct fixup *fixup = &object->fixups.items[i], entry = *fixup;
        if (!uses_got(fixup->type))
            continue;
        entry.type = FIXUP_ABS64;
        entry.place = start + got.size;
        entry.addend = 0;
        *fixup =
            (struct fixup){fixup->type == FIXUP_GOTPCREL32_HI ? FIXUP_REL32_HI : FIXUP_REL32_LO,
                           fixup->place, entry.place, fixup->addend};
        got.size += sizeof(uint64_t);
        array_push(object->arena, &object->fixups, entry);
    }
    if (got.size)
        program_add_section(object->arena, object->program, got, sizeof(uint64_t));
}

bool object_apply_fixups(struct object *object, struct error *error)
{
    struct program *program = object->program;

    make_got(object);
    array_foreach (fixup, &object->fixups) {
        const uint64_t value = fixup->symbol + fixup->addend;
        const struct import import = {fixup->undefined, fixup->type, fixup->place, fixup->addend,
                                      fixup->is_weak};
        const char *flaw = fixup_flaw(program, fixup->type, fixup->place);
        if (!is_supported(fixup->type))
            return fail(error, STATUS_UNSUPPORTED, "relocation type %u is not supported",
                        fixup->type);
        if (flaw)
            return fail(error, STATUS_BAD_INPUT, "a relocation %s", flaw);
        if (fixup->undefined)
            array_push(object->arena, &program->imports, import);
        else if (fixup->is_constant)
            store(program->image, 0, fixup->type, fixup->place, value);
        else
            refer(object->arena, program, fixup->type, fixup->place, value);
    }
    return true;
}

/* Drops those whose type has been cleared. */
static void drop_resolved(struct program *program)
{
    uint32_t kept = 0;

    array_foreach (import, &program->imports) {
        if (import->type != FIXUP_NONE)
            program->imports.items[kept++] = *import;
    }
    program->imports.count = kept;
}

static struct kernel *kernel_holding(const struct program *program, uint64_t offset)
{
    array_foreach (kernel, &program->kernels) {
        const struct symbol *code = program_find_symbol(program, kernel->name);
        if (offset - kernel->entry < kernel->code_size ||
            (code && offset - code->offset < code->size))
            return kernel;
    }
    return NULL;
}

void object_take_scratch_imports(struct object *object)
{
    static const char *const names[] = {"SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1"};

    array_foreach (import, &object->program->imports) {
        for (uint32_t dword = 0; dword < COUNT_OF(names); dword++) {
            struct kernel *kernel = strcmp(import->name, names[dword])
                                        ? NULL
                                        : kernel_holding(object->program, import->place);
            if (!kernel)
                continue;
            array_push(object->arena, &kernel->scratch_patches,
                       (struct scratch_patch){import->place, dword, 1});
            import->type = FIXUP_NONE;
        }
    }
    drop_resolved(object->program);
}

/* Whether the import is an unresolved use of the variable in the kernel, or with NULL in none. */
static bool is_use(const struct program *program, const struct import *import,
                   const struct lds_variable *variable, const struct kernel *kernel)
{
    return is_supported(import->type) && !strcmp(import->name, variable->name) &&
           kernel_holding(program, import->place) == kernel;
}

/* Places after `*used` the variables that the kernel uses. Those that functions use (NULL) have one
 * place for all kernels. Dynamic LDS comes last, and all of it at one address. */
static void allot(struct object *object, const struct kernel *kernel, bool dynamic, uint32_t *used)
{
    struct program *program = object->program;

    array_foreach (variable, &object->lds_variables) {
        bool is_used = false;
        array_foreach (import, &program->imports)
            is_used |= is_use(program, import, variable, kernel);
        if (!is_used || dynamic != !variable->size)
            continue;
        const uint64_t address = align_up(*used, variable->alignment);
        *used = MIN(address + variable->size, MAX_LDS_BYTES + 1);
        array_foreach (import, &program->imports) {
            if (is_supported(import->type) && !strcmp(import->name, variable->name) &&
                (!kernel || is_use(program, import, variable, kernel))) {
                store(program->image, 0, import->type, import->place, address + import->addend);
                import->type = FIXUP_NONE;
            }
        }
    }
}

void object_allot_lds(struct object *object)
{
    struct program *program = object->program;
    uint32_t start = 0;

    if (!object->lds_variables.count)
        return;
    array_foreach (kernel, &program->kernels)
        start = MAX(start, kernel->lds_bytes);
    uint32_t shared_end = start;
    allot(object, NULL, false, &shared_end);
    uint32_t end = shared_end;
    array_foreach (kernel, &program->kernels) {
        if (shared_end > start)
            kernel->lds_bytes = shared_end;
        allot(object, kernel, false, &kernel->lds_bytes);
        end = MAX(end, kernel->lds_bytes);
    }
    const uint32_t before = (drop_resolved(program), program->imports.count);
    allot(object, NULL, true, &end);
    drop_resolved(program);
    const bool functions_use_dynamic = program->imports.count < before;
    array_foreach (kernel, &program->kernels) {
        if (functions_use_dynamic)
            kernel->lds_bytes = end;
        allot(object, kernel, true, &kernel->lds_bytes);
    }
    drop_resolved(program);
}

const struct import *program_first_import(const struct program *program, const char *name)
{
    array_foreach (import, &program->imports) {
        if (!strcmp(import->name, name))
            return import;
    }
    return NULL;
}

/* Every use of one name must give one address, so the name's first use numbers it. */
static uint64_t stand_in(const struct program *program, const struct import *import)
{
    const struct import *first = program_first_import(program, import->name);

    return FIRST_IMPORT + (uint64_t)(first - program->imports.items) * IMPORT_RANGE +
           IMPORT_RANGE / 2;
}

void program_relocate(const struct program *program, uint8_t *image, uint64_t base)
{
    static const enum fixup_type types[] = {[RELOCATE_LOW32] = FIXUP_ABS32_LO,
                                            [RELOCATE_HIGH32] = FIXUP_ABS32_HI,
                                            [RELOCATE_64] = FIXUP_ABS64};

    array_foreach (relocation, &program->relocations)
        store(image, base, types[relocation->kind], relocation->offset,
              base + (uint64_t)relocation->addend);
    array_foreach (import, &program->imports)
        store(image, base, import->type, import->place,
              (import->is_weak ? 0 : stand_in(program, import)) + import->addend);
}

bool program_supply(const struct program *program, uint8_t *image, uint64_t base, const char *name,
                    uint64_t address)
{
    bool found = false;

    array_foreach (import, &program->imports) {
        if (!strcmp(import->name, name)) {
            store(image, base, import->type, import->place, address + import->addend);
            found = true;
        }
    }
    return found;
}

const char *program_import_at(const struct program *program, uint64_t address)
{
    const uint64_t index = (address - FIRST_IMPORT) / IMPORT_RANGE;
    return index < program->imports.count ? program->imports.items[index].name : NULL;
}

static void append_kernel(struct arena *arena, struct program *program, const struct kernel *from,
                          uint64_t shift)
{
    struct kernel kernel = *from;

    kernel.entry += shift;
    memset(&kernel.user_data, 0, sizeof kernel.user_data);
    memset(&kernel.scratch_patches, 0, sizeof kernel.scratch_patches);
    array_foreach (data, &from->user_data) {
        array_push(arena, &kernel.user_data, *data);
        array_last(&kernel.user_data)->index += data->kind == USER_IMAGE_ADDRESS ? shift : 0;
    }
    array_foreach (patch, &from->scratch_patches) {
        array_push(arena, &kernel.scratch_patches, *patch);
        array_last(&kernel.scratch_patches)->offset += shift;
    }
    array_push(arena, &program->kernels, kernel);
}

static void append(struct arena *arena, struct program *program, const struct program *other)
{
    const uint64_t shift = program_add_section(
        arena, program, (struct section){.size = other->image_size}, ENTRY_ALIGNMENT);

    memcpy(program->image + shift, other->image, other->image_size);
    program->sections.count--;
    array_foreach (section, &other->sections) {
        array_push(arena, &program->sections, *section);
        array_last(&program->sections)->offset += shift;
    }
    array_foreach (symbol, &other->symbols) {
        array_push(arena, &program->symbols, *symbol);
        array_last(&program->symbols)->offset += shift;
    }
    array_foreach (from, &other->relocations)
        array_push(arena, &program->relocations,
                   (struct relocation){from->kind, from->offset + shift,
                                       (int64_t)((uint64_t)from->addend + shift)});
    array_foreach (import, &other->imports) {
        array_push(arena, &program->imports, *import);
        array_last(&program->imports)->place += shift;
    }
    array_foreach (kernel, &other->kernels) {
        if (!program_find_kernel(program, kernel->name))
            append_kernel(arena, program, kernel, shift);
    }
}

static const struct symbol *find_export(const struct program *program, const char *name)
{
    array_foreach (symbol, &program->symbols) {
        if (!symbol->is_local && !strcmp(symbol->name, name))
            return symbol;
    }
    return NULL;
}

/* The compiler could not count the registers and the stack of a function that it did not see. */
static void allow_for_callees(struct kernel *kernel, enum gfx_level gfx)
{
    const uint32_t counts = RSRC1_VGPRS | RSRC1_SGPRS;

    kernel->vgprs = VGPR_HARDWARE_COUNT;
    kernel->sgprs = addressable_sgprs(gfx);
    kernel->rsrc1 =
        (kernel->rsrc1 & ~counts) | (rsrc1_pack(VGPR_HARDWARE_COUNT, SGPR_VCC + 2, 0) & counts);
    kernel->dynamic_stack |= kernel->rsrc2 & RSRC2_SCRATCH;
}

bool program_link(struct arena *arena, struct program *program, const struct program *other,
                  struct error *error)
{
    bool links_code = false;

    if (other->target.gfx != program->target.gfx)
        return fail(error, STATUS_BAD_INPUT, "code for %s cannot be linked with code for %s",
                    other->target.gfx_name, program->target.gfx_name);
    if (other->printf_formats.count)
        return fail(error, STATUS_UNSUPPORTED, "linked code cannot use printf");
    if (program->image_size + other->image_size > IMAGE_SIZE_LIMIT)
        return fail(error, STATUS_BAD_INPUT, "the linked program is over the limit of 1 GiB");
    append(arena, program, other);
    array_foreach (import, &program->imports) {
        const struct symbol *symbol = find_export(program, import->name);
        if (!symbol)
            continue;
        refer(arena, program, import->type, import->place, symbol->offset + import->addend);
        import->type = FIXUP_NONE;
        links_code |= symbol->is_function;
    }
    drop_resolved(program);
    for (uint32_t i = 0; links_code && i < program->kernels.count; i++)
        allow_for_callees(&program->kernels.items[i], program->target.gfx);
    return true;
}
