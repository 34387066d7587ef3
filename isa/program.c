#include "isa/program.h"

#include <string.h>

#include "util/bits.h"

const char *stage_name(enum stage stage)
{
    static const char *const names[] = {
        [STAGE_COMPUTE] = "compute", [STAGE_VERTEX] = "vertex", [STAGE_FRAGMENT] = "fragment"};
    return names[stage];
}

void program_from_code(struct arena *arena, const struct target *target, struct bytes code,
                       struct program *program)
{
    *program = (struct program){.target = *target, .image_size = code.size};
    program->image = arena_copy(arena, code.data, code.size);
    array_push(arena, &program->sections, (struct section){".text", 0, code.size, true});
}

const struct symbol *program_find_symbol(const struct program *program, const char *name)
{
    array_foreach (symbol, &program->symbols) {
        if (!strcmp(symbol->name, name))
            return symbol;
    }
    return NULL;
}

struct kernel *program_find_kernel(const struct program *program, const char *name)
{
    array_foreach (kernel, &program->kernels) {
        if (!strcmp(kernel->name, name))
            return kernel;
    }
    return NULL;
}

uint64_t program_next_offset(const struct program *program, uint64_t alignment)
{
    const bool needs_gap = program->abi != ABI_HSA && program->sections.count &&
                           array_last(&program->sections)->executable;
    return align_up(program->image_size + (needs_gap ? sizeof(uint32_t) : 0), alignment);
}

uint64_t program_add_section(struct arena *arena, struct program *program, struct section section,
                             uint64_t alignment)
{
    section.offset = program_next_offset(program, alignment);
    uint8_t *image = arena_alloc(arena, section.offset + section.size);
    program->image = memcpy(image, program->image, program->image_size);
    program->image_size = section.offset + section.size;
    /* The program may be a shallow copy, whose array is not its own to push to. */
    program->sections.capacity = program->sections.count;
    array_push(arena, &program->sections, section);
    return section.offset;
}

bool kernel_has_varying(const struct kernel *kernel, uint32_t location)
{
    array_foreach (varying, &kernel->varyings) {
        if (varying->location == location)
            return true;
    }
    return false;
}
