/* Notices when files are saved, by polling: editors replace files, which would lose an inotify
 * watch. Zeros watch nothing. */
#ifndef VIEWER_MODEL_WATCH_H
#define VIEWER_MODEL_WATCH_H

#include <sys/stat.h>

#include "util/array.h"

struct watched_file {
    const char *path;
    struct stat status; /* zeros while it is missing */
};

struct watch {
    ARRAY(struct watched_file) files;
    struct arena arena;
};

/* Does nothing for a path that is watched already. */
void watch_add(struct watch *watch, const char *path);

/* Whether any file has changed since the last call. */
bool watch_poll(struct watch *watch);

void watch_clear(struct watch *watch);

#endif
