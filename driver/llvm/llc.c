#include "driver/llvm/llc.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "util/process.h"
#include "util/shell.h"

enum { LLC_SECONDS = 120 }; /* and as many again for each MiB of input */

static const char *newest_llc(struct arena *arena)
{
    for (uint32_t version = NEWEST_LLVM; version >= OLDEST_LLVM; version--) {
        const char *name = arena_printf(arena, "llc-%u", version);
        if (process_find_program(arena, name))
            return name;
    }
    return "llc";
}

static bool start(struct arena *arena, struct llc llc, const char *input,
                  struct process_result *result, struct error *error)
{
    const struct bytes text = {(const uint8_t *)input, strlen(input)};
    struct process process;

    llc = llc_with(arena, &llc, (const char *[]){NULL});
    array_push(arena, &llc.words, NULL);
    if (!process_start(&process, llc.words.items, text, error))
        return fail_in(error, "LLVM IR needs an llc, which --llc can name");
    process_limit(&process, LLC_SECONDS * (1 + (uint32_t)(text.size >> 20)));
    return process_finish(arena, &process, result, error);
}

bool llc_open(struct arena *arena, const char *command, struct llc *llc, struct error *error)
{
    static const char before_version[] = "LLVM version ";
    struct process_result result;

    *llc = (struct llc){0};
    const char *rest = command ? command : newest_llc(arena);
    for (const char *word; (word = shell_next_word(arena, &rest));)
        array_push(arena, &llc->words, word);
    if (*rest || !llc->words.count)
        return fail(error, STATUS_BAD_INPUT, "--llc: %s",
                    *rest ? "a quote is not closed" : "there is no command");
    if (!start(arena, llc_with(arena, llc, (const char *[]){"--version", NULL}), "", &result,
               error))
        return false;
    const char *found = strstr((const char *)result.output.data, before_version);
    llc->version = found ? strtoul(found + strlen(before_version), NULL, 10) : NEWEST_LLVM;
    return true;
}

struct llc llc_with(struct arena *arena, const struct llc *llc, const char *const *flags)
{
    struct llc longer = {.version = llc->version};

    array_foreach (word, &llc->words)
        array_push(arena, &longer.words, *word);
    for (; *flags; flags++)
        array_push(arena, &longer.words, *flags);
    return longer;
}

const char *llc_flag(const struct llc *llc, const char *name)
{
    const size_t length = strlen(name);

    for (uint32_t i = llc->words.count; i-- > 1;) {
        const char *word = llc->words.items[i], *flag = word + strspn(word, "-");
        if (flag == word || strncmp(flag, name, length) != 0)
            continue;
        if (flag[length] == '=')
            return flag + length + 1;
        const char *next = i + 1 < llc->words.count ? llc->words.items[i + 1] : "-";
        if (!flag[length])
            return *next == '-' ? "" : next;
    }
    return NULL;
}

/* Appends the line with another value for a string attribute. */
static const char *replace_attribute(struct arena *arena, const char *line, const char *key,
                                     const char *value)
{
    const char *found = strstr(line, key);
    const char *end = found ? strchr(found + strlen(key), '"') : NULL;

    return end ? arena_printf(arena, "%.*s%s%s%s", (int)(found - line), line, key, value, end)
               : line;
}

/* A function's "target-cpu" would win over -mcpu, and its features are those of that CPU. */
static const char *retarget(struct arena *arena, const char *text, const char *cpu)
{
    static const char key[] = "\"target-cpu\"=\"";
    struct text changed = {.arena = arena};

    for (const char *found; (found = strstr(text, key));) {
        const char *start = found, *end = strchrnul(found, '\n');
        while (start > text && start[-1] != '\n')
            start--;
        const char *line = arena_strndup(arena, start, end - start);
        const char *ours = replace_attribute(arena, line, key, cpu);
        if (strcmp(ours, line) != 0)
            ours = replace_attribute(arena, ours, "\"target-features\"=\"", "");
        text_append_bytes(&changed, text, start - text);
        text_append(&changed, ours);
        text = end;
    }
    text_append(&changed, text);
    return text_string(&changed);
}

/* Later errors mostly follow from the first, and a stack dump from a fatal one. */
static bool refuse(struct arena *arena, const struct llc *llc, const char *path,
                   const struct process_result *result, struct error *error)
{
    static const char stream[] = "<stdin>";
    const char *log = (const char *)result->log.data, *line = strcasestr(log, "error:");

    for (const char *pass = log;
         !strcasestr(log, "error:") && (pass = strstr(pass, "Running pass")); pass++)
        line = pass;
    while (line && line > log && line[-1] != '\n')
        line--;
    line = line ? line : log + strspn(log, "\n");
    line = arena_strndup(arena, line, strcspn(line, "\n"));
    line = strstr(line, "Running pass") ? strstr(line, "Running pass") : line;
    const char *place = strstr(line, stream);
    if (place)
        return fail(error, STATUS_BAD_INPUT, "%s%s", path, place + strlen(stream));
    return fail(error, STATUS_BAD_INPUT, "%s: %s %s%s%s", path, llc->words.items[0],
                result->signal == SIGXCPU ? "ran out of time"
                : result->signal          ? "crashed"
                                          : "failed",
                *line ? ": " : "", line);
}

static void add_default(struct arena *arena, struct llc *llc, const char *name, const char *value)
{
    if (value && !llc_flag(llc, name))
        array_push(arena, &llc->words, arena_printf(arena, "-%s=%s", name, value));
}

bool llc_run(struct arena *arena, const struct llc *llc, const struct llvm_source *source,
             const struct target *target, struct bytes *output, const char **log,
             struct error *error)
{
    struct llc whole = llc_with(arena, llc, (const char *[]){NULL});
    struct process_result result;

    add_default(arena, &whole, "mtriple", source->triple);
    add_default(arena, &whole, "mcpu", target->gfx_name);
    add_default(arena, &whole, "filetype", "obj");
    add_default(arena, &whole, "x", source->is_mir ? "mir" : NULL);
    const char *text = retarget(arena, source->text, llc_flag(&whole, "mcpu"));
    if (!start(arena, llc_with(arena, &whole, (const char *[]){"-o", "-", "-", NULL}), text,
               &result, error))
        return false;
    *output = result.output;
    if (log)
        *log = (const char *)result.log.data;
    return (!result.exit_status && !result.signal && output->size) ||
           refuse(arena, llc, source->path, &result, error);
}
