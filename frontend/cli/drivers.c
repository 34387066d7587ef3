#include "frontend/cli/drivers.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cli/cli.h"
#include "util/file.h"
#include "util/text.h"

/* Our libraries are beside this program in the build folder, and in ../lib once installed. */
static const char *find_library(struct arena *arena, const char *name, struct error *error)
{
    const char *const places[] = {name, arena_printf(arena, "../lib/%s", name)};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *path = cli_beside_program(arena, places[i], error);
        if (!path || access(path, R_OK) == 0)
            return path;
    }
    fail(error, STATUS_UNSUPPORTED, "%s is neither beside gcnsim nor in ../lib", name);
    return NULL;
}

/* Puts `first` before whatever the variable holds. */
static void prepend(struct arena *arena, const char *name, const char *first, char separator)
{
    const char *rest = getenv(name);

    setenv(name, rest && *rest ? arena_printf(arena, "%s%c%s", first, separator, rest) : first,
           true);
}

static bool select_opencl(struct arena *arena, struct error *error)
{
    const char *path = find_library(arena, OPENCL_DRIVER, error);

    if (path) {
        setenv("OCL_ICD_VENDORS", path, true);   /* for the ocl-icd loader */
        setenv("OCL_ICD_FILENAMES", path, true); /* for Khronos' */
    }
    return path;
}

static bool preload_node(struct arena *arena, struct error *error)
{
    const char *path = find_library(arena, PRELOAD_LIBRARY, error);

    if (!path || !find_library(arena, NODE_LIBRARY, error))
        return false;
    /* LD_PRELOAD has no quoting, so such a folder is named through a descriptor of ours. */
    if (strpbrk(path, " :$"))
        path = arena_printf(arena, "/proc/%d/fd/%d/" PRELOAD_LIBRARY, getpid(),
                            open(path_beside(arena, path, "."), O_PATH | O_CLOEXEC));
    /* Last, since a sanitizer's runtime that the user preloads must come first. */
    const char *earlier = getenv("LD_PRELOAD");
    setenv("LD_PRELOAD", path, true);
    if (earlier && *earlier)
        prepend(arena, "LD_PRELOAD", earlier, ':');
    prepend(arena, "ASAN_OPTIONS", "verify_asan_link_order=0", ':');
    return true;
}

static void say_ignored(const char *name, const char *value)
{
    fprintf(stderr, "gcnsim: ignoring %s=%s, which leads away from the simulated GPU\n", name,
            value);
}

/* Sets `kept` to those of the variable's manifests that name RADV. */
static void keep_radv_manifests(const char *name, struct text *kept)
{
    char *rest = getenv(name) ? arena_strdup(kept->arena, getenv(name)) : NULL;
    struct error error;

    for (const char *path; (path = strsep(&rest, ":"));) {
        const char *text = *path ? file_read_text(kept->arena, path, &error) : NULL;
        /* What cannot be read is a folder, a name to search for, or the loader's to complain of. */
        if (text ? strstr(text, "radeon") != NULL : *path && !strstr(path, "lvp"))
            text_printf(kept, "%s%s", kept->length ? ":" : "", path);
        else if (*path)
            say_ignored(name, path);
    }
    unsetenv(name);
}

/* Searches the data folders as the loaders do. */
static void find_manifests(const char *pattern, struct text *found)
{
    const char *data = getenv("XDG_DATA_DIRS");
    char *rest =
        arena_printf(found->arena, "/etc:%s:/usr/local/share:/usr/share", data ? data : "");

    for (const char *folder; !found->length && (folder = strsep(&rest, ":"));) {
        glob_t paths;
        if (glob(arena_printf(found->arena, "%s/%s", folder, pattern), 0, NULL, &paths) == 0)
            for (size_t i = 0; i < paths.gl_pathc; i++)
                text_printf(found, "%s%s", i ? ":" : "", paths.gl_pathv[i]);
        globfree(&paths);
    }
}

static void select_vulkan(struct arena *arena)
{
    struct text manifests = {.arena = arena};

    keep_radv_manifests("VK_DRIVER_FILES", &manifests);
    if (!manifests.length)
        keep_radv_manifests("VK_ICD_FILENAMES", &manifests);
    if (!manifests.length)
        find_manifests("vulkan/icd.d/radeon_icd*.json", &manifests);
    /* Without RADV the loader names this as missing, where it would have taken another driver. */
    setenv("VK_ICD_FILENAMES", manifests.length ? manifests.chars : "radeon_icd.json", true);
    /* Frames reach the X server as plain images. */
    prepend(arena, "MESA_VK_WSI_DEBUG", "sw,noshm", ',');
}

static void select_opengl(struct arena *arena)
{
    struct text manifests = {.arena = arena};

    /* Mesa falls back on the software driver of this name, and there is none. */
    setenv("GALLIUM_DRIVER", "radeonsi", true);
    setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", true);
    find_manifests("glvnd/egl_vendor.d/*mesa*.json", &manifests);
    if (manifests.length && !getenv("__EGL_VENDOR_LIBRARY_DIRS"))
        setenv("__EGL_VENDOR_LIBRARY_FILENAMES", manifests.chars, false);
    /* A Wayland compositor would hand out its own GPU. Programs then turn to X. */
    if (getenv("WAYLAND_DISPLAY"))
        setenv("WAYLAND_DISPLAY", "none-under-gcnsim", true);
}

static void drop_diversions(void)
{
    static const struct {
        const char *name, *harmless[2];
    } variables[] = {
        {"LIBGL_ALWAYS_SOFTWARE", {"0", "false"}},
        {"LIBGL_ALWAYS_INDIRECT", {"0", "false"}},
        {"LIBGL_DRI3_DISABLE", {"0", "false"}},
        {"GBM_ALWAYS_SOFTWARE", {"0", "false"}},
        {"GALLIUM_DRIVER", {"radeonsi", ""}},
        {"MESA_LOADER_DRIVER_OVERRIDE", {"radeonsi", "zink"}},
        {"RADV_FORCE_FAMILY", {"", ""}}, /* these two compile for a chip, and run nothing */
        {"AMD_FORCE_FAMILY", {"", ""}},
    };

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i].name);
        if (value && strcmp(value, variables[i].harmless[0]) != 0 &&
            strcmp(value, variables[i].harmless[1]) != 0) {
            say_ignored(variables[i].name, value);
            unsetenv(variables[i].name);
        }
    }
}

bool drivers_select(struct arena *arena, struct error *error)
{
    drop_diversions();
    select_vulkan(arena);
    select_opengl(arena);
    return select_opencl(arena, error) && preload_node(arena, error);
}
