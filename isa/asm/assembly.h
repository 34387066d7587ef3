/* The assembler's state. It reads the text again and again until no label moves. */
#ifndef ISA_ASM_ASSEMBLY_H
#define ISA_ASM_ASSEMBLY_H

#include "isa/asm/scan.h"
#include "util/text.h"

enum { MAX_STATEMENTS = 1 << 23 }; /* once blocks and macros are expanded */

/* A line without its comment. */
struct line {
    const char *text;
    uint32_t number;
};

struct lines {
    const struct line *next, *end;
};

struct asm_section {
    const char *name;
    bool is_loaded, is_executable;
    uint64_t alignment, offset; /* in the image, as the previous pass had it */
    struct text bytes;
};

struct asm_symbol {
    struct word name;
    uint32_t pass;               /* the last that defined it */
    struct asm_section *section; /* of a label, whose value.number is relative to it */
    struct value value;
    uint64_t size;
    bool is_function, is_code_header;

    uint32_t macro_pass; /* the last that defined a macro of this name */
    const char *parameters;
    struct lines body;
};

struct assembly {
    struct arena *arena;   /* the program's */
    struct arena *scratch; /* freed at the end */
    struct object object;
    bool has_target;
    struct scanner scanner; /* on the current statement */
    struct lines *lines;    /* those after it */
    uint32_t line_number;

    uint32_t pass;
    uint64_t digest; /* of this pass's symbol values */
    uint64_t statements, total_bytes, expanded_bytes;
    uint32_t depth, expansions;
    void *symbol_tree;
    ARRAY(struct asm_symbol *) symbols;
    ARRAY(struct asm_section *) sections;
    struct asm_section *section;
};

/* Splits the text, dropping comments; metadata blocks are left as they are. */
struct lines asm_split_lines(struct arena *arena, const char *source);

bool asm_run(struct assembly *assembly, struct lines lines);

/* Finds or makes it. */
struct asm_symbol *asm_symbol(struct assembly *assembly, struct word name);
struct asm_section *asm_section(struct assembly *assembly, struct word name);

bool asm_define_label(struct assembly *assembly, struct word name);

/* Gives the symbol the value of the expression that comes next. */
bool asm_assign(struct assembly *assembly, struct word name);

/* Appends `count` copies of the bytes to the current section. */
bool asm_emit(struct assembly *assembly, const void *bytes, size_t size, uint64_t count);

/* Has the linker fill the `size` bytes that lie `skip` bytes ahead, if the value calls for it. */
void asm_add_fixup(struct assembly *assembly, const struct value *value, uint32_t skip,
                   uint32_t size);

/* Takes the lines up to the matching `close`, which is dropped. `open` may be NULL. */
bool asm_take_block(struct assembly *assembly, const char *open, const char *close,
                    struct lines *block);

/* Moves the scanner, and the place that errors name, to this line. */
void asm_start_line(struct assembly *assembly, const struct line *line);
bool asm_expect_end(struct assembly *assembly);

/* A directive reads its arguments from assembly->scanner. `variant` is from its table row. */
struct directive {
    const char *name; /* NULL ends a table */
    bool (*run)(struct assembly *assembly, uint32_t variant);
    uint32_t variant;
};

extern const struct directive asm_data_directives[], asm_kernel_directives[],
    asm_block_directives[];

bool asm_expand_macro(struct assembly *assembly, const struct asm_symbol *macro);

#endif
