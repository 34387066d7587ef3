/* The assembler's state. It reads the text again and again until no label moves. */
#ifndef ISA_ASM_ASSEMBLY_H
#define ISA_ASM_ASSEMBLY_H

#include "isa/asm/lines.h"
#include "util/text.h"

struct asm_section {
    const char *name;
    bool is_loaded, is_executable;
    uint64_t alignment, offset; /* in the image, as the previous pass had it */
    struct text bytes;
};

struct asm_macro {
    const char *parameters; /* NULL unless the macro is defined */
    struct lines body;
};

struct asm_symbol {
    struct word name;
    uint32_t pass;               /* the last that defined it */
    struct asm_section *section; /* of a label, whose value.number is relative to it */
    struct value value;
    uint64_t size;
    bool is_function, is_code_header, is_external;
    struct asm_section *namesake; /* the section of this name, or NULL */

    /* Each pass starts these afresh. */
    struct asm_macro macro;
    uint32_t definitions; /* of a numeric label */
};

/* The section that takes what is emitted, and the one before it. */
struct section_choice {
    struct asm_section *current, *previous;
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
    uint32_t depth, open_macros, expansions;
    enum { RUNNING, LEAVING_MACRO, ENDED } progress;
    void *symbol_tree;
    ARRAY(struct asm_symbol *) symbols;
    ARRAY(struct asm_section *) sections;
    struct section_choice section;
    ARRAY(struct section_choice) pushed_sections;
};

enum { MAX_PASSES = 8 };
enum { MAX_STATEMENTS = 1 << 23 }; /* once blocks and macros are expanded */

/* Statements: assemble.c */

bool asm_run(struct assembly *assembly, struct lines lines);

/* Moves the scanner, and the place that errors name, to this line. */
void asm_start_line(struct assembly *assembly, const struct line *line);
bool asm_expect_end(struct assembly *assembly);

/* Takes the lines up to the one that closes the block, which is dropped. */
bool asm_take_block(struct assembly *assembly, struct block_marks marks, struct lines *block);

/* Symbols: symbols.c */

/* asm_symbol makes it if there is none. */
struct asm_symbol *asm_find_symbol(const struct assembly *assembly, struct word name);
struct asm_symbol *asm_symbol(struct assembly *assembly, struct word name);

/* For scanner.resolve. */
bool asm_resolve(void *assembly, struct word name, struct value *value);

bool asm_define_label(struct assembly *assembly, struct word name);

/* Gives the symbol the value of the expression that comes next. */
bool asm_assign(struct assembly *assembly, struct word name);

/* Forgets macros, and defines the symbols that the assembler itself provides. */
void asm_restart_symbols(struct assembly *assembly);
void asm_count_registers(struct assembly *assembly, const struct inst *inst);
void asm_add_to_digest(struct assembly *assembly, uint64_t number);
void asm_export_symbols(struct assembly *assembly);
void asm_free_symbols(struct assembly *assembly);

/* Sections: sections.c */

/* Finds or makes it. */
struct asm_section *asm_section(struct assembly *assembly, struct word name);

/* Where in the image the next byte goes. */
uint64_t asm_offset(const struct assembly *assembly);
bool asm_in_debug_section(const struct assembly *assembly);

/* Appends `count` copies of the bytes to the current section. */
bool asm_emit(struct assembly *assembly, const void *bytes, size_t size, uint64_t count);

/* Has the linker fill the `size` bytes that lie `skip` bytes ahead, if the value calls for it. */
void asm_add_fixup(struct assembly *assembly, const struct value *value, uint32_t skip,
                   uint32_t size);

void asm_restart_sections(struct assembly *assembly);
void asm_place_sections(struct assembly *assembly);
void asm_export_sections(struct assembly *assembly);

/* Directives */

/* A directive reads its arguments from assembly->scanner. `variant` is from its table row. */
struct directive {
    const char *name; /* NULL ends a table */
    bool (*run)(struct assembly *assembly, uint32_t variant);
    uint32_t variant;
};

extern const struct directive asm_section_directives[], asm_symbol_directives[],
    asm_data_directives[], asm_descriptor_directives[], asm_metadata_directives[],
    asm_condition_directives[], asm_macro_directives[];

/* Drops the rest of the line. */
bool asm_ignore(struct assembly *assembly, uint32_t variant);

bool asm_expand_macro(struct assembly *assembly, struct asm_macro macro);

/* Gives each .gcnsim_kernel the code at its label, once symbols and sections are exported. */
bool asm_locate_kernels(struct assembly *assembly, struct error *error);

#endif
