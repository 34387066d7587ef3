/* The library that `gcnsim exec` preloads. It stands in front of libc, libdrm and xcb, and passes
 * on every call that does not concern the render node. */
#ifndef FRONTEND_DRM_PRELOAD_PRELOAD_H
#define FRONTEND_DRM_PRELOAD_PRELOAD_H

#include "frontend/drm/entry.h"

/* Loads the node on the first call. NULL if it cannot start. */
const struct node_entry *preload_start_node(void);

/* NULL unless the node is loaded. */
const struct node_entry *preload_node(void);

/* Keeps errno. */
enum descriptor_kind preload_kind(int fd);

/* The definition that ours hides, in a library that is loaded, or for NULL the next one in the
 * search order. Drivers are loaded with RTLD_LOCAL, so their libraries must be named. */
void *preload_find(void *_Atomic *cache, const char *library, const char *name);

#define REAL_IN(library, function)                                       \
    __extension__({                                                      \
        static void *_Atomic cache;                                      \
        (__typeof__(&function))preload_find(&cache, library, #function); \
    })
#define REAL(function) REAL_IN(NULL, function)

#endif
