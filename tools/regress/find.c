/* Finds the tests in a folder. */
#include <errno.h>
#include <fts.h>
#include <string.h>

#include "isa/elf.h"
#include "tools/regress/golden.h"

/* A .bin may as well be a scene's data. */
static bool is_test(const char *path)
{
    if (!path_has_extension(path, ".bin"))
        return path_has_extension(path, ".frag") || path_has_extension(path, ".amber");

    struct arena arena = {0};
    struct bytes contents;
    struct error error;
    bool is_object = file_read(&arena, path, &contents, &error) && is_elf(contents);
    arena_free(&arena);
    return is_object;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

bool golden_find_tests(struct arena *arena, const char *path, struct test_paths *found,
                       struct error *error)
{
    FTS *tree = fts_open((char *[]){arena_strdup(arena, path), NULL}, FTS_LOGICAL, by_name);
    bool readable =
        tree || fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));

    for (FTSENT *entry; readable && (entry = fts_read(tree));) {
        const bool was_named = entry->fts_level == FTS_ROOTLEVEL;
        if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            readable = fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", entry->fts_path,
                            strerror(entry->fts_errno));
        else if (!was_named && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && (was_named || is_test(entry->fts_path)))
            array_push(arena, &found->paths, arena_strdup(arena, entry->fts_path));
    }
    if (tree)
        fts_close(tree);
    return readable;
}
