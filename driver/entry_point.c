/* Lists a module's entry points, and picks one. */
#include "driver/entry_point.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "compiler/spirv/spirv.h"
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
static struct entry_points list_entry_points(struct arena *arena, struct spirv_module module)
{
    struct entry_points entries = {0};

    for (const uint32_t *words = module.words + SPIRV_HEADER_WORDS;
         words < module.words + module.count; words += *words >> SpvWordCountShift) {
        if ((*words & SpvOpCodeMask) == SpvOpEntryPoint)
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

bool entry_point_choose(struct arena *arena, struct shader_source *source, const char *name,
                        struct error *error)
{
    struct spirv_module module;

    if (!spirv_from_source(arena, source, &module, error))
        return false;
    struct entry_points entries = list_entry_points(arena, module);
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
