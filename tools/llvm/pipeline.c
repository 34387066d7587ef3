#include "tools/llvm/pipeline.h"

#include <stdlib.h>

/* These are printed like passes, but others ask for them, so llc cannot be stopped after them. */
static const char unstoppable[] =
    " livevars slotindexes liveintervals livedebugvars livestacks virtregmap liveregmatrix machine-loops"
    " machinedomtree machinepostdomtree machine-cycles loop-simplify lcssa lcssa-verification verify"
    " machineverifier DummyCGSCCPass unreachable-mbb-elimination mir-printer ";

static const char dump_mark[] = "*** IR Dump After ", bisect_mark[] = "\nBISECT: ";

/* From a line such as "*** IR Dump After Early CSE (early-cse) ***". */
static const char *name_in_header(struct arena *arena, const char *header)
{
    const char *end = memmem(header, strcspn(header, "\n"), ") ***", strlen(") ***"));
    const char *start = end ? memrchr(header, '(', end - header) : NULL;

    return start ? arena_strndup(arena, start + 1, end - start - 1) : "";
}

static void add_pass(struct llc_pipeline *pipeline, const char *name)
{
    struct llc_pass pass = {name};

    array_foreach (earlier, &pipeline->passes)
        pass.instance += !strcmp(earlier->name, name);
    array_push(pipeline->workshop->arena, &pipeline->passes, pass);
}

/* The list of arguments has the order, and the dumps tell passes from analyses. */
static void list_passes(struct arena *scratch, struct llc_pipeline *pipeline, const char *log)
{
    static const char list_mark[] = "Pass Arguments: ";
    struct text dumped = {.arena = scratch};

    for (const char *at = log; (at = strstr(at, dump_mark)); at++) {
        const char *word = arena_printf(scratch, " %s ", name_in_header(scratch, at));
        if (!strstr(text_string(&dumped), word) && !strstr(unstoppable, word))
            text_append(&dumped, word);
    }
    for (const char *at = log; (at = strstr(at, list_mark));) {
        for (at += strlen(list_mark); at[0] == ' ' && at[1] == '-'; at += strcspn(at, " \n")) {
            at += strlen(" -");
            const char *name = arena_strndup(pipeline->workshop->arena, at, strcspn(at, " \n"));
            if (strstr(text_string(&dumped), arena_printf(scratch, " %s ", name)))
                add_pass(pipeline, name);
        }
    }
}

/* A pass announces its number, and its dump comes next. Earlier announcements with the same words,
 * which name the function too, are of earlier instances. */
static void list_numbers(struct arena *scratch, struct llc_pipeline *pipeline, const char *log)
{
    ARRAY(const char *) announced = {0};

    for (const char *at = log; (at = strstr(at, bisect_mark)); at++) {
        const char *number = strchr(at, '('), *words = number ? strchr(number, ')') : NULL,
                   *dump = strstr(at, dump_mark);
        if (!words || strtoul(number + 1, NULL, 10) != pipeline->numbered.count + 1)
            continue;
        const char *name = dump ? name_in_header(scratch, dump) : "";
        uint32_t instance = 0, pass = pipeline->passes.count;
        words = arena_strndup(scratch, words, strcspn(words, "\n"));
        array_foreach (earlier, &announced)
            instance += !strcmp(*earlier, words);
        array_push(scratch, &announced, words);
        for (uint32_t i = 0; i < pipeline->passes.count; i++)
            pass = !strcmp(pipeline->passes.items[i].name, name) &&
                           pipeline->passes.items[i].instance <= instance
                       ? i
                       : pass;
        array_push(pipeline->workshop->arena, &pipeline->numbered, pass);
    }
}

uint32_t pipeline_find(const struct llc_pipeline *pipeline, const char *name)
{
    for (uint32_t i = pipeline->passes.count; i--;) {
        if (!strcmp(pipeline->passes.items[i].name, name))
            return i;
    }
    return pipeline->passes.count;
}

bool pipeline_open(const struct workshop *workshop, const struct llc *llc,
                   const struct llvm_source *source, struct llc_pipeline *pipeline)
{
    const char *limit = llc_flag(llc, "opt-bisect-limit") ? NULL : "-opt-bisect-limit=-1";
    struct arena scratch = {0};
    const struct llc telling = llc_with(
        &scratch, llc, (const char *[]){"-debug-pass=Arguments", "-print-after-all", limit, NULL});
    struct bytes object;
    const char *log;
    struct error rejected;

    *pipeline = (struct llc_pipeline){workshop, *llc, *source};
    if (llc_run(&scratch, &telling, source, &workshop->settings.gpu.target, &object, &log,
                &rejected)) {
        list_passes(&scratch, pipeline, log);
        if (limit)
            list_numbers(&scratch, pipeline, log);
    }
    arena_free(&scratch);
    pipeline->selector =
        MIN(pipeline_find(pipeline, "irtranslator"), pipeline_find(pipeline, "amdgpu-isel"));
    if (pipeline->selector == pipeline->passes.count && source->is_mir)
        pipeline->selector = 0;
    pipeline->texts = arena_array(workshop->arena, const char *, pipeline->passes.count + 1);
    return pipeline->selector < pipeline->passes.count;
}

struct llc_pipeline pipeline_with(const struct llc_pipeline *pipeline, const char *flag)
{
    struct arena *arena = pipeline->workshop->arena;
    struct llc_pipeline changed = *pipeline;

    changed.llc = llc_with(arena, &pipeline->llc, (const char *[]){flag, NULL});
    changed.texts = arena_array(arena, const char *, pipeline->passes.count + 1);
    return changed;
}

static const char *flag_for(const struct llc_pipeline *pipeline, const char *option, uint32_t index)
{
    const struct llc_pass *pass = &pipeline->passes.items[index];
    return arena_printf(pipeline->workshop->arena, pass->instance ? "-%s=%s,%u" : "-%s=%s", option,
                        pass->name, pass->instance);
}

const char *pipeline_text(const struct llc_pipeline *pipeline, uint32_t pass)
{
    struct arena *arena = pipeline->workshop->arena;
    const char **text = &pipeline->texts[pass];
    struct bytes output;
    struct error rejected;

    if (!*text) {
        const struct llc stopping = llc_with(
            arena, &pipeline->llc, (const char *[]){flag_for(pipeline, "stop-after", pass), NULL});
        const bool ran =
            llc_run(arena, &stopping, &pipeline->source, &pipeline->workshop->settings.gpu.target,
                    &output, NULL, &rejected);
        *text = ran && !strncmp((const char *)output.data, "---", strlen("---"))
                    ? (const char *)output.data
                    : "";
        *text = pass < pipeline->selector ? llvm_ir_of_mir(arena, *text) : *text;
    }
    return **text ? *text : NULL;
}

bool pipeline_finish(const struct llc_pipeline *pipeline, uint32_t pass, const char *text,
                     struct build *build)
{
    const struct llc starting =
        llc_without(pipeline->workshop->arena, &pipeline->llc, "start-",
                    (const char *[]){flag_for(pipeline, "start-after", pass), NULL});
    const struct llvm_source source = {pipeline->source.path, text, pass >= pipeline->selector,
                                       pipeline->source.triple};
    struct error rejected;

    return text && build_compile(pipeline->workshop, build, &starting, &source, &rejected);
}
