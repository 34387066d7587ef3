/* Finds the render node and the functions that this library hides. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/drm/preload/preload.h"
#include "util/array.h"

static const struct node_entry *_Atomic node;
static bool is_x_server;

/* An X server that the program starts, as xvfb-run does, offers GLX only if it may load a software
 * driver, which `exec` forbids through GALLIUM_DRIVER. It gets no simulated GPU. */
__attribute__((constructor)) static void spare_x_servers(void)
{
    static const char *const servers[] = {"X",    "Xorg",      "Xvfb",  "Xephyr", "Xwayland",
                                          "Xvnc", "Xtigervnc", "Xnest", "Xdummy"};

    for (size_t i = 0; i < COUNT_OF(servers); i++)
        is_x_server |= strcmp(program_invocation_short_name, servers[i]) == 0;
    if (is_x_server)
        unsetenv("GALLIUM_DRIVER");
}

static void load_node(void)
{
    Dl_info self;
    char path[PATH_MAX];

    if (is_x_server || !dladdr(&is_x_server, &self))
        return;
    const char *slash = strrchr(self.dli_fname, '/');
    snprintf(path, sizeof path, "%.*s" NODE_LIBRARY, slash ? (int)(slash + 1 - self.dli_fname) : 0,
             self.dli_fname);

    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    __typeof__(&gcnsim_node_start) start = library ? dlsym(library, "gcnsim_node_start") : NULL;
    if (start)
        node = start();
    else
        fprintf(stderr, "gcnsim: cannot load the render node: %s\n", dlerror());
}

const struct node_entry *preload_start_node(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_node);
    return node;
}

const struct node_entry *preload_node(void)
{
    return node;
}

enum descriptor_kind preload_kind(int fd)
{
    if (!node || fd < 0)
        return DESCRIPTOR_FOREIGN;
    const int saved = errno;
    const enum descriptor_kind kind = node->kind(fd);
    errno = saved;
    return kind;
}

/* The library's handle is never closed, so the cached address stays good. */
void *preload_find(void *_Atomic *cache, const char *library, const char *name)
{
    if (!*cache)
        *cache = dlsym(library ? dlopen(library, RTLD_LAZY) : RTLD_NEXT, name);
    return *cache;
}
