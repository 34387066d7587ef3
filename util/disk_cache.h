/* Finished builds and translations on disk, in $GCNSIM_CACHE, or else gcnsim/ in the user's cache
 * folder. A cache that cannot be read or written only costs time, so nothing here reports an error.
 */
#ifndef UTIL_DISK_CACHE_H
#define UTIL_DISK_CACHE_H

#include "util/file.h"

struct cached {
    struct bytes binary;
    const char *log;
    bool is_own; /* when it is found: this user wrote it */
};

bool disk_cache_is_on(struct arena *arena);

/* The key is everything that the result depends on. */
bool disk_cache_find(struct arena *arena, const char *key, struct cached *result);
void disk_cache_store(struct arena *arena, const char *key, struct cached result);

/* Makes each missing folder on the way to the file. */
void make_parent_folders(struct arena *arena, const char *path);

#endif
