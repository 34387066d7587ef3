#include "frontend/drm/handles.h"

#include "util/bits.h"

uint32_t handles_add(struct handles *handles, void *object)
{
    uint32_t index = handles->first_free;

    while (index < handles->objects.count && handles->objects.items[index])
        index++;
    if (index == handles->objects.count)
        array_push(&handles->arena, &handles->objects, NULL);
    handles->objects.items[index] = object;
    handles->first_free = index + 1;
    return index + 1;
}

void *handles_get(const struct handles *handles, uint32_t handle)
{
    return handle - 1 < handles->objects.count ? handles->objects.items[handle - 1] : NULL;
}

void *handles_replace(struct handles *handles, uint32_t handle, void *object)
{
    void *old = handles->objects.items[handle - 1];

    handles->objects.items[handle - 1] = object;
    return old;
}

void *handles_remove(struct handles *handles, uint32_t handle)
{
    if (!handles_get(handles, handle))
        return NULL;
    handles->first_free = MIN(handles->first_free, handle - 1);
    return handles_replace(handles, handle, NULL);
}

uint32_t handles_find(const struct handles *handles, const void *object)
{
    for (uint32_t i = 0; i < handles->objects.count; i++)
        if (handles->objects.items[i] == object)
            return i + 1;
    return 0;
}

void handles_free(struct handles *handles, void (*release)(void *object))
{
    array_foreach (object, &handles->objects)
        if (*object)
            release(*object);
    arena_free(&handles->arena);
}
