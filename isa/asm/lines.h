/* Assembly text as lines without comments, and the blocks that directives mark out among them. */
#ifndef ISA_ASM_LINES_H
#define ISA_ASM_LINES_H

#include "isa/asm/scan.h"

struct line {
    const char *text;
    uint32_t number;
};

struct lines {
    const struct line *next, *end;
};

/* How the directives around a kind of block start. One that cannot nest needs only `close`. */
struct block_marks {
    const char *close, *open, *other_open;
};

/* Metadata blocks keep what looks like a comment. */
struct lines lines_split(struct arena *arena, const char *source);

/* The first line outside nested blocks whose directive starts with `wanted`, or lines.end. */
const struct line *lines_find(struct lines lines, struct block_marks marks, const char *wanted);

/* Takes a statement's labels and the word after them, and returns that word. */
struct word scan_past_labels(struct scanner *scanner);

#endif
