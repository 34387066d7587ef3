/* Looks up a program's line table. */
#ifndef ISA_SOURCE_LINE_H
#define ISA_SOURCE_LINE_H

#include "isa/program.h"

/* The source line of the code at this offset of the image; 0 if there is none, or no program. */
static inline uint32_t program_line_at(const struct program *program, uint64_t offset)
{
    uint32_t line = 0;
    for (uint32_t i = 0; program && i < program->lines.count; i++) {
        if (program->lines.items[i].offset <= offset)
            line = program->lines.items[i].line;
    }
    return line;
}

#endif
