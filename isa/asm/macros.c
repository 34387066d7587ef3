/* Macros, and the directives that repeat a block. */
#include <ctype.h>

#include "isa/asm/assembly.h"

enum { MAX_PARAMETERS_OF_MACRO = 64, MAX_LINE_BYTES = 1 << 16 };

static const struct block_marks repeat_marks = {".endr", ".rep", ".irp"};

struct parameter {
    struct word name, value;
    bool is_required, takes_rest;
};

struct parameters {
    struct parameter items[MAX_PARAMETERS_OF_MACRO];
    uint32_t count;
};

static struct parameter *find_parameter(struct parameters *parameters, struct word name)
{
    for (uint32_t i = 0; i < parameters->count; i++)
        if (words_equal(parameters->items[i].name, name))
            return &parameters->items[i];
    return NULL;
}

/* Appends what the escape after a backslash stands for. Returns its end. */
static const char *substitute(const struct assembly *assembly, struct parameters *parameters,
                              const char *escape, struct text *text)
{
    if (*escape == '@') {
        text_printf(text, "%u", assembly->expansions);
        return escape + 1;
    }
    if (!strncmp(escape, "()", 2))
        return escape + 2;
    struct word name = scan_word(&(struct scanner){.at = escape});
    const struct parameter *parameter = find_parameter(parameters, name);
    if (!parameter || name.chars != escape) {
        text_append(text, "\\");
        return escape;
    }
    text_append_bytes(text, parameter->value.chars, parameter->value.length);
    return escape + name.length;
}

static bool expand_line(struct assembly *assembly, struct parameters *parameters, struct line *line)
{
    struct text text = {assembly->scratch};
    for (const char *at = line->text; *at && text.length <= MAX_LINE_BYTES;) {
        size_t plain = strcspn(at, "\\");
        text_append_bytes(&text, at, plain);
        at = at[plain] ? substitute(assembly, parameters, at + plain + 1, &text) : at + plain;
    }
    line->text = text_string(&text);
    assembly->expanded_bytes += sizeof *line + text.capacity;
    return (text.length <= MAX_LINE_BYTES && assembly->expanded_bytes <= IMAGE_SIZE_LIMIT) ||
           fail(assembly->scanner.error, STATUS_BAD_INPUT, "macros expand to too much text");
}

/* Makes a copy of the lines, which keep their numbers, with the parameters' values in it. */
static bool expand(struct assembly *assembly, struct parameters *parameters, struct lines *body)
{
    size_t count = body->end - body->next;
    struct line *lines = arena_copy(assembly->scratch, body->next, count * sizeof *lines);
    *body = (struct lines){lines, lines + count};
    for (size_t i = 0; i < count; i++)
        if (!expand_line(assembly, parameters, &lines[i]))
            return false;
    return true;
}

/* Blanks separate arguments as commas do, unless they stand beside an operator. */
static bool ends_argument(struct word so_far, const char *next)
{
    static const char operators[] = "+-*/%|^&!<>=";
    const char *after = next + strspn(next, " \t");
    if (after == next || !*after)
        return *next == ',';
    return !strchr(operators, *after) && !strchr(operators, so_far.chars[so_far.length - 1]);
}

/* Takes an argument and any comma after it. Quotes around it are dropped. */
static struct word take_argument(struct scanner *scanner)
{
    struct word word =
        scan_peek(scanner) == '"' ? scan_symbol(scanner) : (struct word){scanner->at};
    bool is_quoted = word.chars != scanner->at;
    for (int32_t depth = 0; !is_quoted && *scanner->at; scanner->at++) {
        if (depth <= 0 && ends_argument(word, scanner->at))
            break;
        depth += !!strchr("[(", *scanner->at) - !!strchr("])", *scanner->at);
        if (!isspace((unsigned char)*scanner->at))
            word.length = scanner->at + 1 - word.chars;
    }
    scan_take(scanner, ",");
    return word;
}

/* "NAME[:req|:vararg][=DEFAULT]" */
static bool scan_parameter(struct scanner *scanner, struct parameter *parameter)
{
    *parameter = (struct parameter){scan_word(scanner), word_of("")};
    if (!parameter->name.length)
        return scan_complain(scanner, "a parameter's name");
    if (scan_take(scanner, ":")) {
        parameter->is_required = scan_keyword(scanner, "req");
        parameter->takes_rest = scan_keyword(scanner, "vararg");
    }
    if (scan_take(scanner, "="))
        parameter->value = take_argument(scanner);
    scan_take(scanner, ",");
    return true;
}

static bool scan_parameters(struct scanner *scanner, struct parameters *parameters)
{
    scan_take(scanner, ",");
    for (parameters->count = 0; scan_peek(scanner); parameters->count++) {
        if (parameters->count == MAX_PARAMETERS_OF_MACRO)
            return fail(scanner->error, STATUS_BAD_INPUT, "a macro has at most %d parameters",
                        MAX_PARAMETERS_OF_MACRO);
        if (!scan_parameter(scanner, &parameters->items[parameters->count]))
            return false;
    }
    return true;
}

static bool define_macro(struct assembly *assembly, uint32_t variant)
{
    struct word name = scan_word(&assembly->scanner);
    struct parameters checked;
    (void)variant;
    if (!name.length)
        return scan_complain(&assembly->scanner, "the macro's name");
    struct asm_macro *macro = &asm_symbol(assembly, name)->macro;
    macro->parameters = assembly->scanner.at;
    return scan_parameters(&assembly->scanner, &checked) &&
           asm_take_block(assembly, (struct block_marks){".endm", ".macro"}, &macro->body);
}

static bool forget_macro(struct assembly *assembly, uint32_t variant)
{
    (void)variant;
    asm_symbol(assembly, scan_word(&assembly->scanner))->macro.parameters = NULL;
    return true;
}

static bool leave_macro(struct assembly *assembly, uint32_t variant)
{
    (void)variant;
    assembly->progress = LEAVING_MACRO;
    return assembly->open_macros ||
           fail(assembly->scanner.error, STATUS_BAD_INPUT, ".exitm is not in a macro");
}

/* Takes "NAME=" if it names a parameter. */
static struct parameter *take_named(struct scanner *scanner, struct parameters *parameters)
{
    struct scanner ahead = *scanner;
    struct parameter *parameter = find_parameter(parameters, scan_word(&ahead));
    if (!parameter || !scan_take(&ahead, "=") || *ahead.at == '=')
        return NULL;
    *scanner = ahead;
    return parameter;
}

/* An argument that is empty leaves the default. */
static bool bind_arguments(struct scanner *scanner, struct parameters *parameters)
{
    for (uint32_t position = 0; scan_peek(scanner);) {
        struct parameter *parameter = take_named(scanner, parameters);
        if (!parameter && position == parameters->count)
            return scan_complain(scanner, "no more arguments");
        parameter = parameter ? parameter : &parameters->items[position++];
        struct word value = parameter->takes_rest ? word_of(scanner->at) : take_argument(scanner);
        scanner->at += parameter->takes_rest ? value.length : 0;
        if (value.length)
            parameter->value = value;
    }
    for (uint32_t i = 0; i < parameters->count; i++) {
        const struct parameter *parameter = &parameters->items[i];
        if (parameter->is_required && !parameter->value.length)
            return fail(scanner->error, STATUS_BAD_INPUT, "the macro needs a value for '%.*s'",
                        (int)parameter->name.length, parameter->name.chars);
    }
    return true;
}

/* Runs the lines of a macro, or one round of a repeat. */
static bool run_body(struct assembly *assembly, struct lines body)
{
    assembly->open_macros++;
    bool ok = asm_run(assembly, body);
    assembly->open_macros--;
    return ok;
}

/* .exitm leaves the innermost macro or repeat. */
static bool close_body(struct assembly *assembly)
{
    if (assembly->progress == LEAVING_MACRO)
        assembly->progress = RUNNING;
    return true;
}

bool asm_expand_macro(struct assembly *assembly, struct asm_macro macro)
{
    struct scanner names = {.at = macro.parameters, .error = assembly->scanner.error};
    struct parameters parameters;
    if (!scan_parameters(&names, &parameters) || !bind_arguments(&assembly->scanner, &parameters) ||
        !expand(assembly, &parameters, &macro.body))
        return false;
    assembly->expansions++;
    return run_body(assembly, macro.body) && close_body(assembly);
}

static bool repeat(struct assembly *assembly, uint32_t variant)
{
    struct lines body;
    uint32_t count;
    (void)variant;
    bool ok = scan_unsigned(&assembly->scanner, "the count", MAX_STATEMENTS, &count) &&
              asm_expect_end(assembly) && asm_take_block(assembly, repeat_marks, &body);
    for (uint32_t i = 0; ok && i < count && assembly->progress == RUNNING; i++)
        ok = run_body(assembly, body);
    return ok && close_body(assembly);
}

enum { EACH_ARGUMENT, EACH_CHARACTER };

/* ".irp NAME, VALUE..." or ".irpc NAME, CHARACTERS" */
static bool repeat_for(struct assembly *assembly, uint32_t each)
{
    struct scanner values = assembly->scanner;
    struct parameters one = {{{scan_word(&values)}}, 1};
    struct lines body;
    if (!scan_expect(&values, ",") || !asm_take_block(assembly, repeat_marks, &body))
        return false;
    assembly->scanner.at = "";
    while (scan_peek(&values) && assembly->progress == RUNNING) {
        struct lines round = body;
        one.items[0].value =
            each == EACH_ARGUMENT ? take_argument(&values) : (struct word){values.at++, 1};
        if (!expand(assembly, &one, &round) || !run_body(assembly, round))
            return false;
    }
    return close_body(assembly);
}

const struct directive asm_macro_directives[] = {
    {".macro", define_macro},
    {".purgem", forget_macro},
    {".exitm", leave_macro},
    {".rept", repeat},
    {".rep", repeat},
    {".irp", repeat_for, EACH_ARGUMENT},
    {".irpc", repeat_for, EACH_CHARACTER},
    {0},
};
