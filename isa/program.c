#include "isa/program.h"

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

uint32_t program_line_at(const struct program *program, uint64_t offset)
{
    uint32_t low = 0, high = program ? program->lines.count : 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (program->lines.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? program->lines.items[low - 1].line : 0;
}

bool kernel_has_varying(const struct kernel *kernel, uint32_t location)
{
    array_foreach (varying, &kernel->varyings) {
        if (varying->location == location)
            return true;
    }
    return false;
}
