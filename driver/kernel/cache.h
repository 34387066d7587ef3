/* Finished builds on disk, in $GCNSIM_CACHE, or else gcnsim/ in the user's cache folder. A cache
 * that cannot be read or written only makes builds slower, so nothing here reports an error. */
#ifndef DRIVER_KERNEL_CACHE_H
#define DRIVER_KERNEL_CACHE_H

#include "driver/kernel/clang.h"

bool cache_is_on(struct arena *arena);

/* The key is everything that the result depends on. */
bool cache_find(struct arena *arena, const char *key, struct clang_result *result);
void cache_store(struct arena *arena, const char *key, const struct clang_result *result);

/* Makes each missing folder on the way to the file. */
void make_parent_folders(struct arena *arena, const char *path);

#endif
