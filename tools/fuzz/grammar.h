/* What random shaders are made of: patterns of GLSL with holes, and the names that they use. */
#ifndef TOOLS_FUZZ_GRAMMAR_H
#define TOOLS_FUZZ_GRAMMAR_H

#include <stdbool.h>
#include <stdint.h>

/* A program uses only the rules of its few themes, so that related code meets often. */
enum theme {
    ANY = 0,

    /* These come with the way in which the shader is launched. */
    COMPUTE = 1 << 0,
    FRAGMENT = 1 << 1,
    SHARED = 1 << 2,
    HANDOVER = 1 << 3,
    ONE_WAVE = 1 << 4,

    FLOATS = 1 << 5,
    ROUGH = 1 << 6,
    INTEGERS = 1 << 7,
    WIDE = 1 << 8,
    FLOW = 1 << 9,
    OFFSETS = 1 << 10,
    MATRICES = 1 << 11,
    SUBGROUPS = 1 << 12,
    PRESSURE = 1 << 13,

    FIRST_FREE_THEME = FLOATS,
    FREE_THEME_COUNT = 9,
};

/* The kinds of hole, which grammar.c explains. A rule is recursive unless all its holes come later
 * here than its own symbol. */
#define STATEMENT_SYMBOLS "AETJS"
#define SYMBOLS STATEMENT_SYMBOLS "RPMXVBWUHGIZfuCKOD"

enum { PROGRAM_SYMBOL = 'A', HOLE_MARK = '$' };

struct fuzz_rule {
    char symbol;
    uint8_t weight;
    uint16_t themes;  /* it needs all of them */
    const char *text; /* "$U" is a hole for the symbol U */
};

/* What a scene needs if its shader mentions `name`. Any of the texts may be NULL. */
struct fuzz_declaration {
    const char *name;
    uint16_t themes;
    const char *directives, *global;
    const char *first, *last; /* lines of main */
    const char *block;        /* follows "layout(binding = N) " */
    const char *buffer;       /* follows "BUFFER name " */
    const char *attachment;   /* follows "BIND BUFFER name AS ", if there is no block */
};

/* A symbol's first rule is its simplest, and has no holes. */
extern const struct fuzz_rule fuzz_rules[];
extern const uint32_t fuzz_rule_count;

/* Each may mention those before it. */
extern const struct fuzz_declaration fuzz_declarations[];
extern const uint32_t fuzz_declaration_count;

static inline bool themes_allow(uint32_t chosen, uint32_t needed)
{
    return (chosen & needed) == needed;
}

#endif
