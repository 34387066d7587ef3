/* Compares each watched file's status with the last that was seen. */
#include "viewer/model/watch.h"

#include <string.h>

static bool refresh(struct watched_file *file)
{
    const struct stat old = file->status, *now = &file->status;

    if (stat(file->path, &file->status) != 0)
        file->status = (struct stat){0};
    return now->st_ino != old.st_ino || now->st_size != old.st_size ||
           now->st_mtim.tv_sec != old.st_mtim.tv_sec || now->st_mtim.tv_nsec != old.st_mtim.tv_nsec;
}

void watch_add(struct watch *watch, const char *path)
{
    array_foreach (file, &watch->files) {
        if (strcmp(file->path, path) == 0)
            return;
    }
    struct watched_file file = {arena_strdup(&watch->arena, path)};
    refresh(&file);
    array_push(&watch->arena, &watch->files, file);
}

bool watch_poll(struct watch *watch)
{
    bool changed = false;

    array_foreach (file, &watch->files)
        changed |= refresh(file);
    return changed;
}

void watch_clear(struct watch *watch)
{
    arena_free(&watch->arena);
    *watch = (struct watch){0};
}
