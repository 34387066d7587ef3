/* Where a program's code came from: files, functions and variables. */
#ifndef ISA_SOURCE_H
#define ISA_SOURCE_H

#include "isa/program.h"

/* The innermost function whose code is at this offset, or NULL. */
const struct source_function *program_function_at(const struct program *program, uint64_t offset);

/* The entry of the line table that covers the offset, or NULL. */
const struct source_line *program_row_at(const struct program *program, uint64_t offset);

static inline const char *source_line_path(const struct program *program,
                                           const struct source_line *row)
{
    return row->path ? row->path : program->source_path;
}

/* Such as "blur.cl:12 in blur"; NULL unless the program has DWARF for that offset. */
const char *program_place_at(struct arena *arena, const struct program *program, uint64_t offset);

/* A program with nothing but copies of the other's lines and functions. */
struct program program_copy_source(struct arena *arena, const struct program *program);

#endif
