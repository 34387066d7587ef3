/* The debugger's command table and its prompt. */
#include <string.h>

#include "tools/debug/state.h"
#include "tools/report.h"

enum { MAX_WORDS = 8 };

enum { NEEDS_STOP = 1, REPEATS = 2, TAKES_FORMAT = 4 };

struct command_row {
    const char *name, *alias, *operands, *help;
    debug_handler *run;
    uint32_t least, most, flags;
};

static debug_handler help, info;

/* clang-format off */
static const struct command_row commands[] = {
    {"run", "r", "", "run from the beginning", debug_run},
    {"start", "starti", "", "the same, and stop at the first instruction", debug_start},
    {"continue", "c", "", "run on to the next stop", debug_continue, 0, 0, REPEATS},
    {"stepi", "si", "[N]", "run N instructions of this wave", debug_step_instruction, 0, 1, REPEATS},
    {"nexti", "ni", "[N]", "the same", debug_step_instruction, 0, 1, REPEATS},
    {"step", "s", "[N]", "run this wave to its Nth next source line", debug_step_line, 0, 1, REPEATS},
    {"next", "n", "[N]", "the same", debug_step_line, 0, 1, REPEATS},
    {"break", "b", "*PC [STAGE] | LINE | FUNCTION | finding [KIND]", "stop there", debug_break, 1, 2},
    {"watch", NULL, "REGISTER | *ADDRESS", "stop when it changes", debug_watch, 1, 1},
    {"delete", "d", "[N]", "remove a breakpoint, or all", debug_delete, 0, 1},
    {"launch", NULL, "N | all", "stop only in the Nth draw or dispatch, or in any", debug_launch, 1, 1},
    {"pixel", NULL, "X Y", "stop only in the waves that shade this pixel", debug_pixel, 2, 2},
    {"item", NULL, "X [Y [Z]]", "stop only in this work-item's wave", debug_item, 1, 3},
    {"wave", NULL, "N | all", "stop only in wave N of each launch, or in any", debug_wave, 1, 1},
    {"lane", NULL, "N", "choose the lane that other commands show", debug_lane, 1, 1, NEEDS_STOP},
    {"print", "p", "[/x|/d|/u|/f|/h] REGISTER | VARIABLE | waits", "show it across the lanes", debug_print,
     1, 1, NEEDS_STOP | TAKES_FORMAT},
    {"descriptor", "desc", "s[A:B]", "decode a buffer (4 SGPRs) or an image (8)", debug_descriptor,
     1, 1, NEEDS_STOP},
    {"sampler", NULL, "s[A:B]", "decode a sampler", debug_sampler, 1, 1, NEEDS_STOP},
    {"x", NULL, "[/N] ADDRESS | lds+OFFSET", "show N dwords in memory, L2 and each L1", debug_examine,
     1, 1, NEEDS_STOP | TAKES_FORMAT},
    {"where", "bt", "", "show the wave and its instruction", debug_where, 0, 0, NEEDS_STOP},
    {"list", "l", "[LINE]", "show the source", debug_list, 0, 1, NEEDS_STOP},
    {"disassemble", "disas", "[all]", "show the code near the PC", debug_disassemble, 0, 1, NEEDS_STOP},
    {"info", "i", "breakpoints | registers | locals | buffers | findings", "list them", info, 1, 1},
    {"help", "h", "", "show this", help, 0, 1},
    {"quit", "q", "", "leave", debug_quit},
};
/* clang-format on */

static bool help(struct debugger *debugger, const char *const *words, struct error *error)
{
    (void)words, (void)error;
    for (const struct command_row *row = commands; row < commands + COUNT_OF(commands); row++) {
        const char *usage =
            arena_printf(&debugger->scratch, "%s%s%s %s", row->name, row->alias ? ", " : "",
                         row->alias ? row->alias : "", row->operands);
        text_printf(&debugger->output, "  %-52s %s\n", usage, row->help);
    }
    text_append(&debugger->output,
                "An ADDRESS is a number, a buffer's name or a pair of registers, "
                "with an optional +OFFSET.\n");
    return true;
}

static bool require_stop(const struct debugger *debugger, struct error *error)
{
    return debugger->event || fail(error, STATUS_BAD_INPUT, "no wave is stopped; try 'start'");
}

static bool info_findings(struct debugger *debugger, const char *const *words, struct error *error)
{
    const struct gpu *gpu = debugger->run.device->gpu;

    (void)words, (void)error;
    report_findings(gpu, 0, &debugger->output);
    if (!gpu_finding_count(gpu))
        text_append(&debugger->output, "No findings.\n");
    return true;
}

static bool info(struct debugger *debugger, const char *const *words, struct error *error)
{
    static const struct command_row topics[] = {
        {"breakpoints", .run = debug_info_breakpoints},
        {"registers", .run = debug_info_registers, .flags = NEEDS_STOP},
        {"locals", .run = debug_info_locals, .flags = NEEDS_STOP},
        {"buffers", .run = debug_info_buffers, .flags = NEEDS_STOP},
        {"findings", .run = info_findings, .flags = NEEDS_STOP},
    };
    for (const struct command_row *row = topics; row < topics + COUNT_OF(topics); row++) {
        if (strncmp(row->name, words[1], strlen(words[1])) == 0)
            return (!row->flags || require_stop(debugger, error)) &&
                   row->run(debugger, words, error);
    }
    return fail(error, STATUS_BAD_INPUT, "there is no 'info %s'; see 'help'", words[1]);
}

/* A name may be cut short, as long as no other starts alike. */
static const struct command_row *find_command(const char *word, struct error *error)
{
    const size_t length = strcspn(word, "/");
    const struct command_row *found = NULL;
    uint32_t matches = 0;

    for (const struct command_row *row = commands; row < commands + COUNT_OF(commands); row++) {
        bool starts_alike = strncmp(row->name, word, length) == 0;
        if ((starts_alike && !row->name[length]) ||
            (row->alias && strncmp(row->alias, word, length) == 0 && !row->alias[length]))
            return row;
        if (starts_alike) {
            matches++;
            found = row;
        }
    }
    if (matches == 1)
        return found;
    fail(error, STATUS_BAD_INPUT, "%s command '%s'; see 'help'", matches ? "ambiguous" : "unknown",
         word);
    return NULL;
}

/* A format such as /f stays with the command's name in words[0]. */
static uint32_t split_words(struct arena *arena, const char *line, const char *words[MAX_WORDS + 1])
{
    char *rest = arena_strndup(arena, line, strcspn(line, "#"));
    uint32_t count = 0;

    for (char *word; count < MAX_WORDS && (word = strtok_r(rest, " \t\r\n", &rest));) {
        if (count == 1 && *word == '/')
            words[0] = arena_printf(arena, "%s%s", words[0], word);
        else
            words[count++] = word;
    }
    return count;
}

static bool obey(struct debugger *debugger, const char *line, struct error *error)
{
    const char *words[MAX_WORDS + 1] = {0};
    const uint32_t count = split_words(&debugger->scratch, line, words);
    if (!count)
        return true;
    const struct command_row *row = find_command(words[0], error);
    if (!row)
        return false;

    if (line != debugger->repeated)
        debugger->repeated = row->flags & REPEATS ? arena_strdup(&debugger->arena, line) : "";
    if (count - 1 < row->least || count - 1 > row->most ||
        (strchr(words[0], '/') && !(row->flags & TAKES_FORMAT)))
        return fail(error, STATUS_BAD_INPUT, "usage: %s %s", row->name, row->operands);
    return (!(row->flags & NEEDS_STOP) || require_stop(debugger, error)) &&
           row->run(debugger, words, error);
}

static void flush(struct debugger *debugger)
{
    debugger->console->write(debugger->console->context, text_string(&debugger->output));
    text_clear(&debugger->output);
}

void debug_prompt(struct debugger *debugger)
{
    const struct console *console = debugger->console;

    debugger->resumes = false;
    flush(debugger);
    while (!debugger->resumes) {
        const char *line = console->read(console->context);
        struct error error;
        bool obeyed = line && obey(debugger, *line ? line : debugger->repeated, &error);
        flush(debugger);
        if (!obeyed && !(line && console->complain(console->context, &error)))
            debug_quit(debugger, NULL, &error);
        arena_free(&debugger->scratch);
    }
    *console->interrupt = false;
}
