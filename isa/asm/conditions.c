/* The directives that choose which lines are assembled, and those that give up. */
#include <ctype.h>

#include "isa/asm/assembly.h"

/* A test is a subject, and the enum relation bits for which it holds. */
enum subject {
    NUMBER = 0 << 4,  /* compared with zero */
    DEFINED = 1 << 4, /* equal if the symbol is */
    BLANK = 2 << 4,   /* equal if the line ends here */
    TEXTS = 3 << 4,   /* those before and after a comma */
    SUBJECT = 3 << 4,
};

enum { LESS = RELATION_LESS, EQUAL = RELATION_EQUAL, GREATER = RELATION_GREATER };

/* Takes the text up to one of `stops`, less the blanks around it. */
static struct word take_text(struct scanner *scanner, const char *stops)
{
    scan_peek(scanner);
    struct word text = {scanner->at, strcspn(scanner->at, stops)};
    scanner->at += text.length;
    while (text.length && isspace((unsigned char)text.chars[text.length - 1]))
        text.length--;
    return text;
}

/* Gives a number that is zero if the subject counts as equal. */
static bool scan_subject(struct assembly *assembly, enum subject subject, int64_t *number)
{
    struct scanner *scanner = &assembly->scanner;
    if (subject == NUMBER)
        return scan_integer(scanner, "the condition", INT64_MIN, INT64_MAX, number);
    if (subject == TEXTS) {
        struct word first = take_text(scanner, ",");
        if (!scan_expect(scanner, ","))
            return false;
        *number = !words_equal(first, take_text(scanner, ""));
    } else if (subject == BLANK) {
        *number = take_text(scanner, "").length != 0;
    } else {
        *number = asm_symbol(assembly, scan_symbol(scanner))->pass != assembly->pass;
    }
    return true;
}

static bool scan_condition(struct assembly *assembly, uint32_t test, bool *holds)
{
    int64_t number;
    if (!scan_subject(assembly, test & SUBJECT, &number))
        return false;
    *holds = test & (number < 0 ? LESS : number > 0 ? GREATER : EQUAL);
    return asm_expect_end(assembly);
}

static bool conditional(struct assembly *assembly, uint32_t test)
{
    const struct block_marks marks = {".endif", ".if"};
    struct lines rest;
    bool holds;
    if (!scan_condition(assembly, test, &holds) || !asm_take_block(assembly, marks, &rest))
        return false;
    for (;;) {
        const struct line *other = lines_find(rest, marks, ".else");
        if (holds)
            return asm_run(assembly, (struct lines){rest.next, other});
        if (other == rest.end)
            return true;
        rest.next = other + 1;
        asm_start_line(assembly, other);
        holds = !word_is(scan_past_labels(&assembly->scanner), ".elseif");
        if (!holds && !scan_condition(assembly, NUMBER | LESS | GREATER, &holds))
            return false;
    }
}

/* The first pass takes what is defined further down as zero, so its conditions may be wrong. */
static bool user_error(struct assembly *assembly, uint32_t variant)
{
    struct word message = scan_symbol(&assembly->scanner);
    if (assembly->pass == 1)
        return asm_ignore(assembly, variant);
    return fail(assembly->scanner.error, STATUS_BAD_INPUT, "the text stops with an error: %.*s",
                (int)message.length, message.chars);
}

static bool end(struct assembly *assembly, uint32_t variant)
{
    assembly->progress = ENDED;
    return asm_ignore(assembly, variant);
}

const struct directive asm_condition_directives[] = {
    {".if", conditional, NUMBER | LESS | GREATER},
    {".ifne", conditional, NUMBER | LESS | GREATER},
    {".ifeq", conditional, NUMBER | EQUAL},
    {".iflt", conditional, NUMBER | LESS},
    {".ifle", conditional, NUMBER | LESS | EQUAL},
    {".ifgt", conditional, NUMBER | GREATER},
    {".ifge", conditional, NUMBER | GREATER | EQUAL},
    {".ifdef", conditional, DEFINED | EQUAL},
    {".ifndef", conditional, DEFINED | GREATER},
    {".ifnotdef", conditional, DEFINED | GREATER},
    {".ifb", conditional, BLANK | EQUAL},
    {".ifnb", conditional, BLANK | GREATER},
    {".ifc", conditional, TEXTS | EQUAL},
    {".ifnc", conditional, TEXTS | GREATER},
    {".error", user_error},
    {".err", user_error},
    {".warning", asm_ignore},
    {".print", asm_ignore},
    {".end", end},
    {0},
};
