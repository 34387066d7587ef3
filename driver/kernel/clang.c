/* Runs clang, with no shell. Its standard streams are files in memory, which leave nothing behind
 * however the process ends; only headers and objects to link need a temporary folder. */
#include "driver/kernel/clang.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/kernel/cache.h"
#include "util/text.h"

enum { OPEN_FOLDER_LIMIT = 8, STREAM_COUNT = STDERR_FILENO + 1 };

struct command_line {
    struct arena *arena;
    ARRAY(const char *) words;
};

static const char *from_environment(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static const char *device_libraries(void)
{
    return from_environment("GCNSIM_DEVICE_LIBS", GCNSIM_DEVICE_LIBS);
}

static void add_word(struct command_line *line, const char *word)
{
    array_push(line->arena, &line->words, word);
}

/* All but the temporary files. */
static struct command_line start_command(struct arena *arena, const struct clang_build *build)
{
    const char *const words[] = {
        from_environment("GCNSIM_CLANG", GCNSIM_CLANG),
        "-xcl",
        "-cl-std=CL1.2",
        "--target=amdgcn-amd-amdhsa",
        arena_printf(arena, "-mcpu=%s", build->target->gfx_name),
        arena_printf(arena, "--rocm-device-lib-path=%s", device_libraries()),
        "-O2",
        "-cl-kernel-arg-info",
        "-D__OPENCL_VERSION__=120",
        "-fno-crash-diagnostics",
    };
    struct command_line line = {arena};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        add_word(&line, words[i]);
    array_foreach (option, &build->options)
        add_word(&line, *option);
    if (build->to_bitcode) /* the passes run when it is linked */
        add_word(&line, "-Xclang=-disable-llvm-passes");
    return line;
}

static void describe_file(struct text *key, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    text_printf(key, "%jd %jd\n", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
}

static bool includes_files(const char *source)
{
    for (const char *hash = source; (hash = strchr(hash, '#')); hash++) {
        if (strncmp(hash + 1 + strspn(hash + 1, " \t"), "include", strlen("include")) == 0)
            return true;
    }
    return false;
}

/* NULL if the result may depend on other files than the source and the compiler's own. */
static const char *cache_key(const struct command_line *line, const struct clang_build *build)
{
    struct text key = {.arena = line->arena};

    if (build->objects.count || includes_files(build->source))
        return NULL;
    describe_file(&key, line->words.items[0]);
    describe_file(&key, arena_printf(line->arena, "%s/opencl.bc", device_libraries()));
    array_foreach (word, &line->words)
        text_printf(&key, "%zu:%s\n", strlen(*word), *word);
    text_append(&key, build->source);
    return key.chars;
}

static bool add_inputs(struct command_line *line, const struct clang_build *build,
                       const char *folder, struct error *error)
{
    struct arena *arena = line->arena;

    array_foreach (header, &build->headers) {
        const char *path = arena_printf(arena, "%s/include/%s", folder, header->name);
        if (strstr(path + strlen(folder), "/../"))
            return fail(error, STATUS_BAD_INPUT, "a header cannot be named '%s'", header->name);
        make_parent_folders(arena, path);
        if (!file_write(path, header->text, strlen(header->text), error))
            return false;
    }
    add_word(line, arena_printf(arena, "-I%s/include", folder));
    for (uint32_t i = 0; i < build->objects.count; i++) {
        const char *path = arena_printf(arena, "%s/%u.bc", folder, i);
        if (!file_write(path, build->objects.items[i].data, build->objects.items[i].size, error))
            return false;
        add_word(line, "-Xclang=-mlink-bitcode-file");
        add_word(line, arena_printf(arena, "-Xclang=%s", path));
    }
    return true;
}

/* A host that ignores SIGCHLD never gets the exit status, and then `succeeded` is true. */
static bool spawn(const struct command_line *line, const int streams[STREAM_COUNT], bool *succeeded,
                  struct error *error)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;

    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    char *const *argv = (char *const *)line->words.items;
    int code = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (code)
        return fail(error, STATUS_UNSUPPORTED,
                    "OpenCL C needs clang-19, lld-19 and rocm-device-libs: cannot run %s: %s",
                    argv[0], strerror(code));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    *succeeded = status == 0;
    return true;
}

/* A copy of the command, with more words. */
static struct command_line extend(const struct command_line *line, const char *const *words)
{
    struct command_line longer = {line->arena};

    array_foreach (word, &line->words)
        add_word(&longer, *word);
    while (*words)
        add_word(&longer, *words++);
    return longer;
}

static bool open_streams(int streams[STREAM_COUNT], struct bytes input, struct error *error)
{
    bool opened = true;

    for (int i = 0; i < STREAM_COUNT; i++) {
        streams[i] = memfd_create("clang", MFD_CLOEXEC);
        opened &= streams[i] >= 0;
    }
    return (opened &&
            pwrite(streams[STDIN_FILENO], input.data, input.size, 0) == (ssize_t)input.size) ||
           fail(error, STATUS_BAD_INPUT, "cannot make a file in memory: %s", strerror(errno));
}

static bool read_stream(struct arena *arena, int stream, struct bytes *contents,
                        struct error *error)
{
    return file_read(arena, arena_printf(arena, "/proc/self/fd/%d", stream), contents, error);
}

/* The command's output becomes the result's binary, and its messages are added to the log. */
static bool run_stage(struct command_line line, struct bytes input, struct clang_result *result,
                      struct error *error)
{
    struct arena *arena = line.arena;
    int streams[STREAM_COUNT];
    struct bytes log = {0};
    bool succeeded = false;

    line = extend(&line, (const char *[]){"-", "-o", "-", NULL});
    add_word(&line, NULL);
    bool ran = open_streams(streams, input, error) && spawn(&line, streams, &succeeded, error) &&
               read_stream(arena, streams[STDOUT_FILENO], &result->binary, error) &&
               read_stream(arena, streams[STDERR_FILENO], &log, error);
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (streams[i] >= 0)
            close(streams[i]);
    }
    if (!ran)
        return false;
    if (log.size)
        result->log = arena_printf(arena, "%s%s", result->log, (const char *)log.data);
    return (succeeded && result->binary.size) ||
           fail(error, STATUS_BAD_INPUT, "%s", *result->log ? result->log : "clang was stopped");
}

/* LLVM lowers printf only while it is undefined, and rocm-device-libs 5 defines it as a stub. So
 * code that might call it gets that library in a second run of clang. */
static bool needs_two_stages(const struct clang_build *build)
{
    return build->objects.count || strstr(build->source, "printf") || includes_files(build->source);
}

/* `folder` is NULL if the build has no headers and no objects. */
static bool run_stages(const struct command_line *line, const struct clang_build *build,
                       const char *folder, struct clang_result *result, struct error *error)
{
    const struct bytes source = {(const uint8_t *)build->source, strlen(build->source)};

    if (!build->to_bitcode && !needs_two_stages(build))
        return run_stage(*line, source, result, error);

    struct command_line first =
        extend(line, (const char *[]){"-nogpulib", "-c", "-emit-llvm", NULL});
    struct command_line second = extend(line, (const char *[]){"-xir", "-Qunused-arguments", NULL});
    return (!folder || add_inputs(&first, build, folder, error)) &&
           run_stage(first, source, result, error) &&
           (build->to_bitcode || run_stage(second, result->binary, result, error));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static bool run_in_folder(const struct command_line *line, const struct clang_build *build,
                          struct clang_result *result, struct error *error)
{
    char *folder =
        arena_printf(line->arena, "%s/gcnsim-XXXXXX", from_environment("TMPDIR", P_tmpdir));

    if (!mkdtemp(folder))
        return fail(error, STATUS_BAD_INPUT, "cannot make %s: %s", folder, strerror(errno));
    bool built = run_stages(line, build, folder, result, error);
    nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
    return built;
}

bool clang_run(struct arena *arena, const struct clang_build *build, struct clang_result *result,
               struct error *error)
{
    struct command_line line = start_command(arena, build);
    const char *key = cache_key(&line, build);

    *result = (struct clang_result){.log = ""};
    if (key && cache_find(arena, key, result))
        return true;
    bool built = build->headers.count || build->objects.count
                     ? run_in_folder(&line, build, result, error)
                     : run_stages(&line, build, NULL, result, error);
    if (built && key)
        cache_store(arena, key, result);
    return built;
}
