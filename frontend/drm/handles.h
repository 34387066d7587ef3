/* Small numbers for objects, from 1, as the kernel gives to a client. Zeroed, a table is empty. */
#ifndef FRONTEND_DRM_HANDLES_H
#define FRONTEND_DRM_HANDLES_H

#include "util/array.h"

struct handles {
    ARRAY(void *) objects; /* NULL where a handle is free */
    uint32_t first_free;   /* no index below this is free */
    struct arena arena;
};

/* The lowest free handle: libdrm indexes arrays with them. */
uint32_t handles_add(struct handles *handles, void *object);

/* These return NULL for a handle that is not in use. */
void *handles_get(const struct handles *handles, uint32_t handle);
void *handles_remove(struct handles *handles, uint32_t handle);

/* The handle must be in use. Returns the object that had it. */
void *handles_replace(struct handles *handles, uint32_t handle, void *object);

/* 0 if the object has no handle. */
uint32_t handles_find(const struct handles *handles, const void *object);

void handles_free(struct handles *handles, void (*release)(void *object));

#endif
