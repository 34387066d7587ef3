/* Lines, and the directives that work on runs of them: .rept, .if and .macro. */
#include <ctype.h>

#include "isa/asm/assembly.h"
#include "util/bits.h"

enum { MAX_MACRO_PARAMETERS = 32, MAX_LINE_BYTES = 1 << 16 };

static struct word first_word(const char *text)
{
    struct scanner scanner = {.at = text};
    return scan_word(&scanner);
}

/* Blanks the comments of one line. Returns whether it ends inside a block comment. */
static bool blank_comments(char *line, bool in_comment)
{
    bool in_string = false;
    if (!in_comment && line[strspn(line, " \t")] == '#')
        *line = '\0';
    for (char *at = line; *at; at++) {
        if (in_string) {
            in_string = *at != '"';
            at += at[0] == '\\' && at[1];
        } else if (!strncmp(at, in_comment ? "*/" : "/*", 2)) {
            in_comment = !in_comment;
            *at++ = ' ';
            *at = ' ';
        } else if (in_comment) {
            *at = ' ';
        } else if (*at == ';' || !strncmp(at, "//", 2)) {
            *at = '\0';
            break;
        } else {
            in_string = *at == '"';
        }
    }
    return in_comment;
}

struct lines asm_split_lines(struct arena *arena, const char *source)
{
    ARRAY(struct line) lines = {0};
    bool in_comment = false, in_metadata = false;
    for (char *rest = arena_strdup(arena, source), *text; (text = strsep(&rest, "\n"));) {
        struct word word = first_word(text);
        in_metadata = in_metadata && !word_starts_with(word, ".end_");
        if (!in_metadata)
            in_comment = blank_comments(text, in_comment);
        in_metadata |= word_is(word, ".amdgpu_metadata") || word_is(word, ".amdgpu_pal_metadata") ||
                       word_is(word, ".amd_amdgpu_hsa_metadata");
        array_push(arena, &lines, (struct line){text, lines.count + 1});
    }
    return (struct lines){lines.items, lines.items + lines.count};
}

/* The first line outside nested blocks whose directive starts with `wanted`, or lines.end. */
static const struct line *find_line(struct lines lines, const char *open, const char *close,
                                    const char *wanted)
{
    uint32_t depth = 0;
    for (; lines.next < lines.end; lines.next++) {
        struct word word = first_word(lines.next->text);
        if (depth == 0 && word_starts_with(word, wanted))
            break;
        depth += (open && word_starts_with(word, open)) - word_starts_with(word, close);
    }
    return lines.next;
}

bool asm_take_block(struct assembly *assembly, const char *open, const char *close,
                    struct lines *block)
{
    struct lines *rest = assembly->lines;
    *block = (struct lines){rest->next, find_line(*rest, open, close, close)};
    if (block->end == rest->end)
        return fail(assembly->scanner.error, STATUS_BAD_INPUT, "this block has no %s", close);
    rest->next = block->end + 1;
    return true;
}

static bool repeat(struct assembly *assembly, uint32_t variant)
{
    struct lines body;
    uint32_t count;
    (void)variant;
    bool ok = scan_unsigned(&assembly->scanner, "the count", MAX_STATEMENTS, &count) &&
              asm_expect_end(assembly) && asm_take_block(assembly, ".rept", ".endr", &body);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = asm_run(assembly, body);
    return ok;
}

enum test { IF_NONZERO, IF_DEFINED, IF_UNDEFINED };

static bool scan_condition(struct assembly *assembly, enum test test, bool *holds)
{
    int64_t number = 0;
    if (test != IF_NONZERO)
        number = asm_symbol(assembly, scan_symbol(&assembly->scanner))->pass == assembly->pass;
    else if (!scan_integer(&assembly->scanner, "the condition", INT64_MIN, INT64_MAX, &number))
        return false;
    *holds = (number != 0) != (test == IF_UNDEFINED);
    return asm_expect_end(assembly);
}

static bool conditional(struct assembly *assembly, uint32_t test)
{
    struct lines rest;
    bool holds;
    if (!scan_condition(assembly, test, &holds) ||
        !asm_take_block(assembly, ".if", ".endif", &rest))
        return false;
    for (;;) {
        const struct line *other = find_line(rest, ".if", ".endif", ".else");
        if (holds)
            return asm_run(assembly, (struct lines){rest.next, other});
        if (other == rest.end)
            return true;
        rest.next = other + 1;
        asm_start_line(assembly, other);
        holds = !word_is(scan_word(&assembly->scanner), ".elseif");
        if (!holds && !scan_condition(assembly, IF_NONZERO, &holds))
            return false;
    }
}

static bool define_macro(struct assembly *assembly, uint32_t variant)
{
    struct word name = scan_word(&assembly->scanner);
    (void)variant;
    if (!name.length)
        return scan_complain(&assembly->scanner, "the macro's name");
    struct asm_symbol *macro = asm_symbol(assembly, name);
    macro->macro_pass = assembly->pass;
    macro->parameters = assembly->scanner.at;
    assembly->scanner.at = "";
    return asm_take_block(assembly, ".macro", ".endm", &macro->body);
}

struct arguments {
    struct word names[MAX_MACRO_PARAMETERS], values[MAX_MACRO_PARAMETERS];
    uint32_t count;
};

/* The text up to the next comma outside brackets, which is dropped. */
static struct word take_argument(struct scanner *scanner)
{
    scan_peek(scanner);
    struct word word = {scanner->at, 0};
    for (int32_t depth = 0; *scanner->at && (*scanner->at != ',' || depth > 0); scanner->at++) {
        depth += !!strchr("[(", *scanner->at) - !!strchr("])", *scanner->at);
        if (!isspace((unsigned char)*scanner->at))
            word.length = scanner->at + 1 - word.chars;
    }
    scan_take(scanner, ",");
    return word;
}

static bool bind_arguments(struct assembly *assembly, const char *parameters,
                           struct arguments *arguments)
{
    struct scanner names = {.at = parameters, .error = assembly->scanner.error};
    for (scan_take(&names, ","); scan_peek(&names); scan_take(&names, ",")) {
        struct word name = scan_word(&names), value = take_argument(&assembly->scanner);
        if (!name.length || arguments->count == MAX_MACRO_PARAMETERS)
            return scan_complain(&names, "one of at most 32 parameters");
        struct word usual = scan_take(&names, "=") ? take_argument(&names) : value;
        arguments->names[arguments->count] = name;
        arguments->values[arguments->count++] = value.length ? value : usual;
    }
    return asm_expect_end(assembly);
}

/* Appends what the escape after a backslash stands for. Returns its end. */
static const char *substitute(const struct assembly *assembly, const struct arguments *arguments,
                              const char *escape, struct text *text)
{
    if (*escape == '@') {
        text_printf(text, "%u", assembly->expansions);
        return escape + 1;
    }
    if (!strncmp(escape, "()", 2))
        return escape + 2;
    struct word name = first_word(escape);
    for (uint32_t i = 0; name.chars == escape && i < arguments->count; i++) {
        struct word known = arguments->names[i];
        if (known.length == name.length && !memcmp(known.chars, name.chars, name.length)) {
            text_append_bytes(text, arguments->values[i].chars, arguments->values[i].length);
            return escape + name.length;
        }
    }
    text_append(text, "\\");
    return escape;
}

/* The expanded lines keep the numbers of the macro's own. */
bool asm_expand_macro(struct assembly *assembly, const struct asm_symbol *macro)
{
    struct arguments arguments = {0};
    if (!bind_arguments(assembly, macro->parameters, &arguments))
        return false;
    size_t count = macro->body.end - macro->body.next;
    struct line *lines = arena_copy(assembly->scratch, macro->body.next, count * sizeof *lines);
    for (struct line *line = lines; line < lines + count; line++) {
        struct text text = {assembly->scratch};
        for (const char *at = line->text; *at && text.length <= MAX_LINE_BYTES;) {
            size_t plain = strcspn(at, "\\");
            text_append_bytes(&text, at, plain);
            at = at[plain] ? substitute(assembly, &arguments, at + plain + 1, &text) : at + plain;
        }
        assembly->expanded_bytes += sizeof *line + text.capacity;
        if (text.length > MAX_LINE_BYTES || assembly->expanded_bytes > IMAGE_SIZE_LIMIT)
            return fail(assembly->scanner.error, STATUS_BAD_INPUT,
                        "macros expand to too much text");
        line->text = text_string(&text);
    }
    assembly->expansions++;
    return asm_run(assembly, (struct lines){lines, lines + count});
}

const struct directive asm_block_directives[] = {
    {".rept", repeat},
    {".if", conditional, IF_NONZERO},
    {".ifdef", conditional, IF_DEFINED},
    {".ifndef", conditional, IF_UNDEFINED},
    {".macro", define_macro},
    {0},
};
