/* Finds the tests in a folder. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/capture/file.h"
#include "isa/elf.h"
#include "tools/regress/golden.h"

#define GOLDEN_EXTENSION ".png"

const char *golden_path(struct arena *arena, const char *test_path)
{
    return arena_printf(arena, "%s" GOLDEN_EXTENSION, test_path);
}

const char *golden_frame_path(struct arena *arena, const char *test_path, uint64_t frame)
{
    return arena_printf(arena, "%s.%" PRIu64 GOLDEN_EXTENSION, test_path, frame);
}

const char *golden_settings_path(struct arena *arena, const char *test_path)
{
    return arena_printf(arena, "%s.json", test_path);
}

/* Such a file may as well be a scene's data. */
static bool has_object_name(const char *path)
{
    static const char *const extensions[] = {".bin", ".o", ".elf", ".hsaco", ".co"};

    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (path_has_extension(path, extensions[i]))
            return true;
    }
    return false;
}

static bool is_shader_file(const char *path)
{
    if (!has_object_name(path))
        return input_has_source_name(path);

    struct arena arena = {0};
    struct bytes contents;
    struct error error;
    const bool is_object = file_read(&arena, path, &contents, &error) && is_elf(contents);
    arena_free(&arena);
    return is_object;
}

/* The test that would have this golden image, or NULL. */
static const char *owner_of(struct arena *arena, const char *path)
{
    if (!path_has_extension(path, GOLDEN_EXTENSION))
        return NULL;
    const char *owner = arena_strndup(arena, path, strlen(path) - strlen(GOLDEN_EXTENSION));
    return has_object_name(owner) || input_has_source_name(owner) ? owner : NULL;
}

/* The capture that would have this golden image for one of its earlier frames, or NULL. */
static const char *owner_of_frame(struct arena *arena, const char *path)
{
    const char *end = path_has_extension(path, GOLDEN_EXTENSION) ? strrchr(path, '.') : path;
    const char *dot = memrchr(path, '.', end - path);

    if (!dot || dot + 1 == end || dot + 1 + strspn(dot + 1, "0123456789") != end)
        return NULL;
    const char *owner = arena_strndup(arena, path, dot - path);
    return path_has_extension(owner, CAPTURE_EXTENSION) ? owner : NULL;
}

static bool has_owner(struct arena *arena, const char *path)
{
    const char *owner = owner_of(arena, path) ? owner_of(arena, path) : owner_of_frame(arena, path);
    return owner && is_shader_file(owner) && access(owner, F_OK) == 0;
}

bool golden_is_at(const char *path)
{
    struct arena arena = {0};
    char real_path[PATH_MAX];
    const bool is_golden =
        realpath(path, real_path) && (has_owner(&arena, path) || has_owner(&arena, real_path));

    arena_free(&arena);
    return is_golden;
}

static void consider(struct arena *arena, const char *path, struct found_tests *found)
{
    const char *owner = owner_of(arena, path);

    if (owner && faccessat(AT_FDCWD, owner, F_OK, AT_SYMLINK_NOFOLLOW) != 0) {
        array_push(arena, &found->tests, (struct found_test){owner, TEST_ORPHAN});
        return;
    }
    if (!has_object_name(path) && !input_has_source_name(path))
        return;
    const bool has_golden = access(golden_path(arena, path), F_OK) == 0;
    const bool is_required = has_golden || path_has_extension(path, ".frag") ||
                             path_has_extension(path, ".amber") || path_has_extension(path, ".bin");
    if (has_golden || is_shader_file(path))
        array_push(arena, &found->tests,
                   (struct found_test){arena_strdup(arena, path),
                                       is_required ? TEST_REQUIRED : TEST_OPTIONAL});
}

/* A folder is never passed by skipping all that it holds. */
static bool require_some(const char *folder, struct found_tests *found, uint32_t first,
                         struct error *error)
{
    for (uint32_t i = first; i < found->tests.count; i++) {
        if (found->tests.items[i].kind != TEST_OPTIONAL)
            return true;
    }
    for (uint32_t i = first; i < found->tests.count; i++)
        found->tests.items[i].kind = TEST_REQUIRED;
    return found->tests.count > first ||
           fail(error, STATUS_BAD_INPUT, "%s has no .frag, .amber or other shader file", folder);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

bool golden_find_tests(struct arena *arena, const char *path, struct found_tests *found,
                       struct error *error)
{
    if (path_is_stream(path))
        return fail(error, STATUS_BAD_INPUT, "standard input has no golden image: name a file");

    const uint32_t first = found->tests.count;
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
        else if (entry->fts_info != FTS_F && entry->fts_info != FTS_SLNONE)
            continue;
        else if (was_named)
            array_push(arena, &found->tests, (struct found_test){arena_strdup(arena, path)});
        else
            consider(arena, entry->fts_path, found);
    }
    if (tree)
        fts_close(tree);
    return readable && require_some(path, found, first, error);
}
