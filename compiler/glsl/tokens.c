#include "compiler/glsl/tokens.h"

#include <ctype.h>

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static const char *end_of_line(const char *at)
{
    for (at = strchrnul(at, '\n'); *at && at[-1] == '\\';)
        at = strchrnul(at + 1, '\n');
    return at;
}

static const char *skip_space(const char *at, bool skips_directives, bool *starts_line)
{
    for (;;) {
        if (strncmp(at, "//", 2) == 0 || (*at == '#' && *starts_line && skips_directives)) {
            at = end_of_line(at);
        } else if (strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else if (strncmp(at, "\\\n", 2) == 0) {
            at += 2;
        } else if (isspace((unsigned char)*at)) {
            *starts_line |= *at++ == '\n';
        } else {
            return at;
        }
    }
}

static const char *end_of_token(const char *start)
{
    const char *end = start + (*start != '\0');

    if (*start == '"' && end[strcspn(end, "\"\n")] == '"')
        return strchr(end, '"') + 1;
    while (is_name_character(*start) && is_name_character(*end))
        end++;
    return end;
}

struct tokens tokens_read(struct arena *arena, const char *text, bool skips_directives)
{
    struct tokens tokens = {0};

    array_push(arena, &tokens, (struct token){"", ""});
    for (bool starts_line = true;; starts_line = false) {
        const char *start = skip_space(text, skips_directives, &starts_line);
        const char *end = end_of_token(start);
        array_push(arena, &tokens,
                   (struct token){arena_strndup(arena, text, start - text),
                                  arena_strndup(arena, start, end - start),
                                  starts_line || !*start});
        if (!*start)
            return tokens;
        text = end;
    }
}

const char *tokens_print(struct arena *arena, const struct token *first, const struct token *end)
{
    struct text text = {.arena = arena};

    for (; first < end; first++) {
        text_append(&text, first->space);
        text_append(&text, first->text);
    }
    return text_string(&text);
}

const char *tokens_join(struct arena *arena, const struct token *first, const struct token *end)
{
    struct text text = {.arena = arena};

    for (; first < end; first++)
        text_printf(&text, "%s%s", *first->space ? " " : "", first->text);
    return text_string(&text);
}

void tokens_erase(struct token *first, const struct token *end)
{
    for (; first < end; first++)
        first->text = "";
}

struct token *tokens_find(const struct tokens *tokens, const char *text)
{
    array_foreach (token, tokens) {
        if (token_is(token, text))
            return token;
    }
    return NULL;
}

struct token *token_skip(const struct tokens *tokens, struct token *token)
{
    for (int depth = 0; token < array_last(tokens);) {
        depth += word_is_among(token->text, "( [ {") - word_is_among(token->text, ") ] }");
        token++;
        if (depth <= 0)
            break;
    }
    return token;
}

bool token_is_name(const struct token *token)
{
    return is_name_character(*token->text) && !isdigit((unsigned char)*token->text);
}

bool token_is_opaque_type(const struct token *token)
{
    static const char *const kinds[] = {"sampler", "isampler", "usampler",
                                        "image",   "iimage",   "uimage"};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncmp(token->text, kinds[i], strlen(kinds[i])) == 0)
            return strspn(token->text + strlen(kinds[i]), "123BC");
    }
    return false;
}

bool word_is_among(const char *word, const char *words)
{
    const size_t length = strlen(word);

    for (const char *at = words; length && (at = strstr(at, word)); at++) {
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    }
    return false;
}

static struct token *read_qualifiers(const struct tokens *tokens, struct declaration *declaration)
{
    struct token *at = declaration->first;

    for (;; at = token_skip(tokens, at)) {
        if (token_is(at, "layout"))
            at++;
        else if (word_is_among(at->text, "uniform buffer in out attribute varying"))
            declaration->storage = at;
        else if (!word_is_among(at->text,
                                "const struct shared flat smooth noperspective centroid sample "
                                "patch invariant precise coherent volatile restrict readonly "
                                "writeonly lowp mediump highp"))
            return at;
    }
}

/* Returns the statement's end. */
static struct token *read_declarators(struct arena *arena, const struct tokens *tokens,
                                      struct token *at, struct declaration *declaration)
{
    for (;; at++) {
        struct declarator variable = {at};
        for (; at < array_last(tokens) && !word_is_among(at->text, ", ;");
             at = token_skip(tokens, at)) {
            if (token_is(at, "=") && !variable.initializer)
                variable.initializer = at;
        }
        variable.end = at;
        if (token_is_name(variable.name) && !token_is(variable.name + 1, "("))
            array_push(arena, &declaration->variables, variable);
        if (!token_is(at, ","))
            return at;
    }
}

static struct declaration read_declaration(struct arena *arena, const struct tokens *tokens,
                                           struct token *first)
{
    struct declaration declaration = {first};
    struct token *at = declaration.type = read_qualifiers(tokens, &declaration);

    at += token_is_name(at);
    if (token_is(at, "{"))
        declaration.body = at;
    while (word_is_among(at->text, "{ ["))
        at = token_skip(tokens, at);
    if (token_is_name(at) && token_is(at + 1, "(") && token_is(token_skip(tokens, at + 1), "{")) {
        declaration.function = at;
        declaration.end = token_skip(tokens, token_skip(tokens, at + 1)) - 1;
    } else {
        declaration.end = read_declarators(arena, tokens, at, &declaration);
    }
    return declaration;
}

struct declarations declarations_read(struct arena *arena, const struct tokens *tokens,
                                      struct token *first)
{
    struct declarations declarations = {0};

    while (first < array_last(tokens) && !token_is(first, "}")) {
        array_push(arena, &declarations, read_declaration(arena, tokens, first));
        first = array_last(&declarations)->end + 1;
    }
    return declarations;
}

struct token *declaration_layout(const struct declaration *declaration, const char *name)
{
    for (struct token *at = declaration->first; at < declaration->type; at++) {
        if (token_is(at, name) && word_is_among(at[-1].text, "( ,"))
            return at;
    }
    return NULL;
}
