/* Asking clang and ldd which files a build uses takes far longer than a cache hit. So their answer
 * is cached too, under all that decides where they look. */
#include "driver/kernel/toolchain.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/disk_cache.h"
#include "util/process.h"

/* The change time moves even if the file is copied with its old modification time. */
static void stamp_file(struct text *text, const char *path)
{
    struct stat status = {0};

    stat(path, &status);
    text_printf(text, "%ju %jd %jd.%ld\n", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

static void stamp_list(struct text *text, const char *list, const char *separators)
{
    for (char *rest = arena_strdup(text->arena, list), *path; (path = strsep(&rest, separators));) {
        if (*path)
            stamp_file(text, path);
    }
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* A folder's stamp changes when a file appears in it, which may hide one further on. */
static const char *search_key(struct arena *arena, const char *program)
{
    static const char *const searched[] = {"PATH", "COMPILER_PATH", "LD_LIBRARY_PATH",
                                           "LD_PRELOAD"};
    struct text key = {.arena = arena};
    char real[PATH_MAX] = "";

    text_printf(&key, "the files of %s\n", program);
    stamp_file(&key, program);
    stamp_file(&key, "/etc/ld.so.cache");
    if (realpath(program, real))
        stamp_file(&key, path_beside(arena, real, "."));
    for (size_t i = 0; i < COUNT_OF(searched); i++) {
        text_printf(&key, "%s=%s\n", searched[i], variable(searched[i]));
        stamp_list(&key, variable(searched[i]), ":");
    }
    return key.chars;
}

/* Adds a line for what follows each `before` in the text, up to a character of `ends`. */
static void add_matches(struct text *files, const char *text, const char *before, const char *ends,
                        const char *suffix)
{
    for (const char *at = text; (at = strstr(at, before));) {
        at += strlen(before);
        text_printf(files, "%.*s%s\n", (int)strcspn(at, ends), at, suffix);
    }
}

/* ldd fails on a script. */
static bool add_program(struct text *files, const char *path)
{
    struct process_result listed;
    struct error ignored;

    if (!process_run(files->arena, (const char *[]){"ldd", path, NULL}, (struct bytes){0}, &listed,
                     &ignored) ||
        !strstr((const char *)listed.output.data, " => "))
        return false;
    text_printf(files, "%s\n", path);
    for (char *rest = (char *)listed.output.data, *line; (line = strsep(&rest, "\n"));) {
        const char *first = strchr(line, '/'), *address = strrchr(line, '(');
        if (first && address > first)
            text_printf(files, "%.*s\n", (int)(address - 1 - first), first);
    }
    return true;
}

static bool have_same_stamp(struct arena *arena, const char *a, const char *b)
{
    struct text first = {.arena = arena}, second = {.arena = arena};

    stamp_file(&first, a);
    stamp_file(&second, b);
    return strcmp(first.chars, second.chars) == 0;
}

/* A path on each line, or nothing if the program is not clang itself. `clang -###` prints each
 * command that it would run, quoted, and the first is its own. */
static const char *list_files(struct arena *arena, const char *program)
{
    const char *const argv[] = {program,        "-###",      "-xcl", "--target=amdgcn-amd-amdhsa",
                                "-mcpu=gfx803", "-nogpulib", "-",    NULL};
    struct text files = {.arena = arena}, commands = {.arena = arena};
    struct process_result plan;
    struct error ignored;

    if (!process_run(arena, argv, (struct bytes){0}, &plan, &ignored))
        return "";
    const char *log = (const char *)plan.log.data;
    add_matches(&commands, log, "\n \"", "\"", "");
    for (char *rest = commands.chars, *path; (path = strsep(&rest, "\n")) && *path;) {
        if ((!files.length && !have_same_stamp(arena, path, program)) || !add_program(&files, path))
            return "";
    }
    add_matches(&files, log, "Configuration file: ", "\n", "");
    add_matches(&files, log, "\"-resource-dir\" \"", "\"", "/include/opencl-c-base.h");
    return text_string(&files);
}

static void stamp_bitcode(struct text *text, const char *folder)
{
    struct text pattern = {.arena = text->arena};
    glob_t found = {0};

    for (const char *c = folder; *c; c++)
        text_printf(&pattern, *c == '/' ? "%c" : "\\%c", *c);
    text_append(&pattern, "/*.bc");
    glob(pattern.chars, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        stamp_file(text, found.gl_pathv[i]);
    globfree(&found);
}

bool toolchain_describe(const char *compiler, const char *device_libraries, struct text *text)
{
    static const char *const obeyed[] = {"CCC_OVERRIDE_OPTIONS", "CPATH", "C_INCLUDE_PATH"};
    struct arena *arena = text->arena;
    const char *program = process_find_program(arena, compiler);
    struct cached files = {0};

    for (size_t i = 0; i < COUNT_OF(obeyed); i++) {
        if (*variable(obeyed[i]))
            return false;
    }
    if (!program)
        return false;
    const char *key = search_key(arena, program);
    if (!disk_cache_find(arena, key, &files)) {
        files.log = list_files(arena, program);
        disk_cache_store(arena, key, files);
    }
    stamp_list(text, files.log, "\n");
    stamp_bitcode(text, device_libraries);
    return *files.log;
}
