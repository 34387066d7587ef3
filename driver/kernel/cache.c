/* An entry is a file named by its key's hash. It holds a version line, the whole key, the log and
 * the binary; each of the two texts ends in a NUL. */
#include "driver/kernel/cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "util/text.h"

#define VERSION_LINE "gcnsim build cache 1\n"

/* NULL if there is no cache: GCNSIM_CACHE is empty, or the user has no home. */
static const char *cache_folder(struct arena *arena)
{
    const char *own = getenv("GCNSIM_CACHE"), *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");

    if (own)
        return *own ? own : NULL;
    if (shared && *shared)
        return arena_printf(arena, "%s/gcnsim", shared);
    return home ? arena_printf(arena, "%s/.cache/gcnsim", home) : NULL;
}

static const char *entry_path(struct arena *arena, const char *key)
{
    const char *folder = cache_folder(arena);
    size_t length = strlen(key);

    if (!folder)
        return NULL;
    return arena_printf(arena, "%s/%08lx%08lx", folder, crc32_z(0, (const Bytef *)key, length),
                        adler32_z(1, (const Bytef *)key, length));
}

bool cache_find(struct arena *arena, const char *key, struct clang_result *result)
{
    const char *path = entry_path(arena, key);
    const char *head = arena_printf(arena, VERSION_LINE "%s", key);
    struct bytes entry;
    struct error ignored;

    if (!path || !file_read(arena, path, &entry, &ignored))
        return false;
    const char *start = (const char *)entry.data;
    size_t log = strlen(head) + 1;
    if (log >= entry.size || strcmp(start, head) != 0)
        return false;
    size_t binary = log + strlen(start + log) + 1;
    if (binary >= entry.size)
        return false;
    result->log = start + log;
    result->binary.size = entry.size - binary;
    result->binary.data = arena_copy(arena, start + binary, result->binary.size);
    return true;
}

void cache_store(struct arena *arena, const char *key, const struct clang_result *result)
{
    const char *path = entry_path(arena, key);
    struct text entry = {.arena = arena};
    struct error ignored;

    if (!path)
        return;
    text_append(&entry, VERSION_LINE);
    text_append_bytes(&entry, key, strlen(key) + 1);
    text_append_bytes(&entry, result->log, strlen(result->log) + 1);
    text_append_bytes(&entry, (const char *)result->binary.data, result->binary.size);
    make_parent_folders(arena, path);
    file_write(path, entry.chars, entry.length, &ignored);
}

void make_parent_folders(struct arena *arena, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(arena_strndup(arena, path, (size_t)(slash - path)), S_IRWXU);
}
