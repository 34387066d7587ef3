#include "isa/asm/lines.h"

struct word scan_past_labels(struct scanner *scanner)
{
    while (scan_label(scanner).length)
        continue;
    return scan_word(scanner);
}

static struct word directive_of(const char *text)
{
    struct scanner scanner = {.at = text};
    return scan_past_labels(&scanner);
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
        } else if (at[0] == '\'' && at[1] && at[2] == '\'') {
            at += 2; /* a character, which may be a semicolon or a quote */
        } else if (*at == ';' || !strncmp(at, "//", 2)) {
            *at = '\0';
            break;
        } else {
            in_string = *at == '"';
        }
    }
    return in_comment;
}

static bool opens_yaml(struct word directive)
{
    return word_is(directive, ".amdgpu_metadata") || word_is(directive, ".amdgpu_pal_metadata") ||
           word_is(directive, ".amd_amdgpu_hsa_metadata") || word_is(directive, ".gcnsim_kernel");
}

struct lines lines_split(struct arena *arena, const char *source)
{
    ARRAY(struct line) lines = {0};
    bool in_comment = false, in_yaml = false;
    for (char *rest = arena_strdup(arena, source), *text; (text = strsep(&rest, "\n"));) {
        if (!in_yaml || word_starts_with(directive_of(text), ".end_")) {
            in_comment = blank_comments(text, in_comment);
            in_yaml = opens_yaml(directive_of(text));
        }
        array_push(arena, &lines, (struct line){text, lines.count + 1});
    }
    return (struct lines){lines.items, lines.items + lines.count};
}

const struct line *lines_find(struct lines lines, struct block_marks marks, const char *wanted)
{
    for (uint32_t depth = 0; lines.next < lines.end; lines.next++) {
        struct word directive = directive_of(lines.next->text);
        if (depth == 0 && word_starts_with(directive, wanted))
            break;
        if (word_starts_with(directive, marks.close))
            depth--;
        else if ((marks.open && word_starts_with(directive, marks.open)) ||
                 (marks.other_open && word_starts_with(directive, marks.other_open)))
            depth++;
    }
    return lines.next;
}
