/* GLSL as a list of tokens that can be edited and printed again, with every line in its place. */
#ifndef COMPILER_GLSL_TOKENS_H
#define COMPILER_GLSL_TOKENS_H

#include <string.h>

#include "util/array.h"
#include "util/text.h"

/* A name, a run of digits and letters, a string with its quotes, or any other one character. */
struct token {
    const char *space; /* the blanks and comments before it */
    const char *text;
    bool starts_line;
};

/* An ARRAY that starts and ends with an empty token, so that every other has two neighbours. */
struct tokens {
    struct token *items;
    uint32_t count, capacity;
};

/* With `skips_directives`, a line that starts with '#' counts as space. */
struct tokens tokens_read(struct arena *arena, const char *text, bool skips_directives);
const char *tokens_print(struct arena *arena, const struct token *first, const struct token *end);

/* The same on one line. */
const char *tokens_join(struct arena *arena, const struct token *first, const struct token *end);

void tokens_erase(struct token *first, const struct token *end);
struct token *tokens_find(const struct tokens *tokens, const char *text);

/* The next token, or the one after the bracket that this one opens. It stops at the last. */
struct token *token_skip(const struct tokens *tokens, struct token *token);

bool token_is_name(const struct token *token);
bool token_is_opaque_type(const struct token *token); /* a sampler or an image */

/* `words` has one space between each two. */
bool word_is_among(const char *word, const char *words);

static inline bool token_is(const struct token *token, const char *text)
{
    return strcmp(token->text, text) == 0;
}

struct declarator {
    struct token *name, *end;  /* the end is the ',' or ';' after it */
    struct token *initializer; /* its '=', or NULL */
};

/* A statement outside any function, such as "layout(binding = 1) uniform sampler2D a, b[2];". */
struct declaration {
    struct token *first, *end; /* the end is its ';', or the last '}' of a function */
    struct token *storage;     /* uniform, buffer, in, out, attribute or varying; or NULL */
    struct token *type;        /* or the name of a block or struct */
    struct token *body;        /* the '{' of a block or struct, or NULL */
    struct token *function;    /* the name of a function that it defines, or NULL */
    ARRAY(struct declarator) variables;
};

struct declarations {
    struct declaration *items;
    uint32_t count, capacity;
};

/* Those from `first` to the end of the text, or of the braces that it is in. What is malformed is
 * left for glslang to report. */
struct declarations declarations_read(struct arena *arena, const struct tokens *tokens,
                                      struct token *first);

/* The name of that layout qualifier, or NULL. */
struct token *declaration_layout(const struct declaration *declaration, const char *name);

#endif
