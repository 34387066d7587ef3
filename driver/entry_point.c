/* Lists a module's entry points, and picks one. */
#include "driver/entry_point.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "compiler/glsl/tokens.h"
#include "compiler/spirv/spirv.h"
#include "driver/sniff.h"
#include "util/bits.h"
#include "util/text.h"

/* The words of OpEntryPoint. */
enum { MODEL_WORD = 1, NAME_WORD = 3 };

struct entry_point {
    const char *name;
    SpvExecutionModel model;
};

struct entry_points {
    struct entry_point *items;
    uint32_t count, capacity;
};

/* The module has been validated. */
static struct entry_points list_entry_points(struct arena *arena, struct spirv_module module,
                                             const struct shader_source *source)
{
    static const SpvExecutionModel models[] = {[STAGE_COMPUTE] = SpvExecutionModelGLCompute,
                                               [STAGE_VERTEX] = SpvExecutionModelVertex,
                                               [STAGE_FRAGMENT] = SpvExecutionModelFragment};
    struct entry_points entries = {0};

    for (const uint32_t *words = module.words + SPIRV_HEADER_WORDS;
         words < module.words + module.count; words += *words >> SpvWordCountShift) {
        if ((*words & SpvOpCodeMask) == SpvOpEntryPoint &&
            (source->any_stage || words[MODEL_WORD] == models[source->stage]))
            array_push(arena, &entries,
                       (struct entry_point){(const char *)&words[NAME_WORD], words[MODEL_WORD]});
    }
    return entries;
}

/* Higher is better, and 0 rules it out. */
static uint32_t rank(const struct entry_point *entry, const char *name)
{
    bool is_named = strcmp(entry->name, name ? name : "main") == 0;
    bool runs_alone =
        entry->model == SpvExecutionModelFragment || entry->model == SpvExecutionModelGLCompute;

    return name && !is_named ? 0 : 1 + is_named + 2 * runs_alone;
}

/* NULL if none fits, or if two fit equally well. */
static const struct entry_point *find_best(const struct entry_points *entries, const char *name)
{
    const struct entry_point *best = NULL;
    uint32_t best_rank = 0;

    array_foreach (entry, entries) {
        if (rank(entry, name) >= best_rank)
            best = rank(entry, name) > best_rank ? entry : NULL;
        best_rank = MAX(best_rank, rank(entry, name));
    }
    return best;
}

static bool ask_for_one(struct arena *arena, const char *path, const struct entry_points *entries,
                        struct error *error)
{
    struct text names = {.arena = arena};

    if (!entries->count)
        return fail(error, STATUS_BAD_INPUT, "%s has no entry point", path);
    array_foreach (entry, entries)
        text_printf(&names, "%s%s", names.length ? ", " : "", entry->name);
    return fail(error, STATUS_BAD_INPUT, "%s: choose an entry point with --kernel: %s", path,
                text_string(&names));
}

static const char *find_hlsl_entry(struct arena *arena, const struct shader_source *source)
{
    const struct tokens tokens = tokens_read(arena, (const char *)source->code.data, true);
    const char *name = NULL;
    enum stage stage;

    for (struct token *at = tokens.items + 1; at < array_last(&tokens);
         at = token_skip(&tokens, at)) {
        if (!token_is_name(at - 1) || !token_is_name(at) || !token_is(at + 1, "("))
            continue;
        if (token_is(at, "main"))
            return NULL;
        if (!name && sniff_stage_of_function(at->text, &stage) && stage == source->stage)
            name = at->text;
    }
    return name;
}

void entry_point_name(struct arena *arena, struct shader_source *source, const char *name)
{
    source->entry_point = name;
    if (source->language != LANGUAGE_HLSL)
        return;
    if (!name)
        source->entry_point = find_hlsl_entry(arena, source);
    else if (source->any_stage)
        sniff_stage_of_function(name, &source->stage);
}

bool entry_point_choose(struct arena *arena, struct shader_source *source, const char *name,
                        struct error *error)
{
    struct spirv_module module;

    if (!language_is_spirv(source->language)) {
        entry_point_name(arena, source, name);
        return true;
    }
    if (!spirv_from_source(arena, source, &module, error))
        return false;
    struct entry_points entries = list_entry_points(arena, module, source);
    const struct entry_point *entry = find_best(&entries, name);
    if (!entry)
        return ask_for_one(arena, source->path, &entries, error);

    source->entry_point = entry->name;
    if (entry->model == SpvExecutionModelVertex)
        source->stage = STAGE_VERTEX;
    else if (entry->model == SpvExecutionModelFragment)
        source->stage = STAGE_FRAGMENT;
    else if (entry->model == SpvExecutionModelGLCompute)
        source->stage = STAGE_COMPUTE;
    else
        return fail(error, STATUS_UNSUPPORTED,
                    "%s: only vertex, fragment and compute shaders are supported", source->path);
    return true;
}
