/* An entry is a file named by its key's hash. It holds a version line, the whole key, the log, the
 * binary and a CRC of all that; each of the two texts ends in a NUL. */
#include "util/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/text.h"

#define MAGIC "gcnsim build cache "
#define VERSION_LINE MAGIC "2\n"

/* The entries whose names start with one digit are a shard, which has its part of the size limit.
 * So a store looks at only a few of them. */
enum { DEFAULT_LIMIT_KIB = 256 * 1024, NAME_DIGITS = 16, SHARDS = 16 };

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

bool disk_cache_is_on(struct arena *arena)
{
    return cache_folder(arena);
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

/* Takes the CRC off the entry's end. */
static bool is_intact(struct bytes *entry)
{
    uint32_t crc;

    if (entry->size < sizeof crc)
        return false;
    entry->size -= sizeof crc;
    memcpy(&crc, entry->data + entry->size, sizeof crc);
    return crc == crc32_z(0, entry->data, entry->size);
}

bool disk_cache_find(struct arena *arena, const char *key, struct cached *result)
{
    const char *path = entry_path(arena, key);
    const char *head = arena_printf(arena, VERSION_LINE "%s", key);
    struct bytes entry;
    struct stat status;
    struct error ignored;

    if (!path || !file_read(arena, path, &entry, &ignored) || !is_intact(&entry))
        return false;
    const char *start = (const char *)entry.data;
    size_t log = strlen(head) + 1;
    if (log >= entry.size || strcmp(start, head) != 0)
        return false;
    size_t binary = log + strlen(start + log) + 1;
    if (binary > entry.size)
        return false;
    result->is_own = stat(path, &status) == 0 && status.st_uid == geteuid();
    result->log = start + log;
    result->binary.size = entry.size - binary;
    result->binary.data = arena_copy(arena, start + binary, result->binary.size);
    utimensat(AT_FDCWD, path, NULL, 0); /* the least recently used are evicted */
    return true;
}

struct stored_entry {
    const char *path;
    uint64_t size;
    int64_t used; /* in nanoseconds */
};

static int newest_first(const void *a, const void *b)
{
    const struct stored_entry *first = a, *second = b;
    return (first->used < second->used) - (first->used > second->used);
}

static uint64_t shard_limit(void)
{
    const char *setting = getenv("GCNSIM_CACHE_KIB");
    const uint64_t kib = setting && *setting ? strtoull(setting, NULL, 10) : DEFAULT_LIMIT_KIB;
    return kib * (1024 / SHARDS);
}

/* The folder may hold the user's own files too. */
static void remove_if_ours(struct arena *arena, const char *path)
{
    struct bytes contents;
    struct error ignored;

    if (file_read(arena, path, &contents, &ignored) &&
        strncmp((const char *)contents.data, MAGIC, strlen(MAGIC)) == 0)
        unlink(path);
}

static void trim_shard(struct arena *arena, const char *member)
{
    DIR *folder = opendir(path_beside(arena, member, "."));
    ARRAY(struct stored_entry) entries = {0};
    struct stat status;
    uint64_t total = 0;

    if (!folder)
        return;
    for (const struct dirent *file; (file = readdir(folder));) {
        const char *name = file->d_name;
        if (*name == *basename(member) && strspn(name, "0123456789abcdef") == NAME_DIGITS &&
            !name[NAME_DIGITS] && fstatat(dirfd(folder), name, &status, 0) == 0)
            array_push(arena, &entries,
                       (struct stored_entry){path_beside(arena, member, name), status.st_size,
                                             status.st_mtim.tv_sec * INT64_C(1000000000) +
                                                 status.st_mtim.tv_nsec});
    }
    closedir(folder);
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, newest_first);
    array_foreach (entry, &entries) {
        total += entry->size;
        if (total > shard_limit())
            remove_if_ours(arena, entry->path);
    }
}

void disk_cache_store(struct arena *arena, const char *key, struct cached result)
{
    const char *path = entry_path(arena, key);
    struct text entry = {.arena = arena};
    struct error ignored;

    if (!path)
        return;
    text_append(&entry, VERSION_LINE);
    text_append_bytes(&entry, key, strlen(key) + 1);
    text_append_bytes(&entry, result.log, strlen(result.log) + 1);
    if (result.binary.size)
        text_append_bytes(&entry, (const char *)result.binary.data, result.binary.size);
    const uint32_t crc = (uint32_t)crc32_z(0, (const Bytef *)entry.chars, entry.length);
    text_append_bytes(&entry, (const char *)&crc, sizeof crc);
    make_parent_folders(arena, path);
    if (entry.length <= shard_limit() && file_write(path, entry.chars, entry.length, &ignored))
        trim_shard(arena, path);
}

void make_parent_folders(struct arena *arena, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(arena_strndup(arena, path, (size_t)(slash - path)), S_IRWXU);
}
