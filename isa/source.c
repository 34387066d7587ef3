#include "isa/source.h"

const struct source_function *program_function_at(const struct program *program, uint64_t offset)
{
    const struct source_function *innermost = NULL;

    array_foreach (function, &program->functions) {
        if (function->start <= offset && offset < function->end)
            innermost = function;
    }
    return innermost;
}

const struct source_line *program_row_at(const struct program *program, uint64_t offset)
{
    uint32_t low = 0, high = program ? program->lines.count : 0;

    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (program->lines.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &program->lines.items[low - 1] : NULL;
}

uint32_t program_line_at(const struct program *program, uint64_t offset)
{
    const struct source_line *row = program_row_at(program, offset);

    if (!row || !row->path)
        return row ? row->line : 0;
    const struct source_function *function = program_function_at(program, offset);
    return function ? function->call_line : 0;
}

const char *program_place_at(struct arena *arena, const struct program *program, uint64_t offset)
{
    const struct source_function *function = program_function_at(program, offset);
    const struct source_line *row = program_row_at(program, offset);

    if (!function)
        return NULL;
    if (!row || !row->line)
        return function->name;
    return arena_printf(arena, "%s:%u in %s", source_line_path(program, row), row->line,
                        function->name);
}

struct program program_copy_source(struct arena *arena, const struct program *program)
{
    struct program copy = {
        .source_path = program->source_path ? arena_strdup(arena, program->source_path) : NULL};

    array_foreach (row, &program->lines)
        array_push(arena, &copy.lines,
                   (struct source_line){row->offset, row->line,
                                        row->path ? arena_strdup(arena, row->path) : NULL});
    array_foreach (function, &program->functions) {
        array_push(arena, &copy.functions, *function);
        array_last(&copy.functions)->name = arena_strdup(arena, function->name);
    }
    return copy;
}
