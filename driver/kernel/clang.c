/* Runs clang, with no shell, on files in a temporary folder. */
#include "driver/kernel/clang.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/kernel/cache.h"
#include "util/text.h"

enum { OPEN_FOLDER_LIMIT = 8 };

struct command_line {
    struct arena *arena;
    ARRAY(const char *) words;
};

static const char *const flag_options[] = {
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-opt-disable",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-strict-aliasing",
    "-cl-kernel-arg-info",
    "-cl-uniform-work-group-size",
    "-w",
    "-Werror",
    "-g",
};
static const char *const prefix_options[] = {"-D", "-U", "-I", "-O", "-cl-std="};

/* The next word, in which double quotes protect spaces; NULL at the end. */
static const char *next_word(struct arena *arena, const char **text)
{
    struct text word = {.arena = arena};
    const char *next = *text;

    while (isspace((unsigned char)*next))
        next++;
    if (!*next)
        return NULL;
    for (bool quoted = false; *next && (quoted || !isspace((unsigned char)*next)); next++) {
        if (*next == '\\' && next[1] == '"')
            text_append_bytes(&word, ++next, 1);
        else if (*next == '"')
            quoted = !quoted;
        else
            text_append_bytes(&word, next, 1);
    }
    *text = next;
    return text_string(&word);
}

static bool is_build_option(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(flag_options); i++) {
        if (strcmp(word, flag_options[i]) == 0)
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(prefix_options); i++) {
        size_t length = strlen(prefix_options[i]);
        if (strncmp(word, prefix_options[i], length) == 0 && word[length])
            return true;
    }
    return false;
}

bool clang_add_options(struct arena *arena, struct clang_build *build, const char *options,
                       struct error *error)
{
    for (const char *word; (word = next_word(arena, &options));) {
        bool value_follows = strlen(word) == 2 && word[0] == '-' && strchr("DUI", word[1]);
        const char *value = value_follows ? next_word(arena, &options) : NULL;
        if (value)
            word = arena_printf(arena, "%s%s", word, value);
        if (!is_build_option(word))
            return fail(error, STATUS_BAD_INPUT, "'%s' is not an OpenCL build option", word);
        array_push(arena, &build->options, word);
    }
    return true;
}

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

/* Waits for the end but ignores the exit status, which a host that ignores SIGCHLD never gets. */
static bool spawn(const struct command_line *line, const char *input, const char *log,
                  struct error *error)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_APPEND,
                                     S_IRWXU);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    char *const *argv = (char *const *)line->words.items;
    int code = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (code)
        return fail(error, STATUS_UNSUPPORTED,
                    "OpenCL C needs clang-19, lld-19 and rocm-device-libs: cannot run %s: %s",
                    argv[0], strerror(code));
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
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

/* Runs the command on one file of the folder to make another. */
static bool run_stage(struct command_line line, const char *folder, const char *from,
                      const char *to, struct clang_result *result, struct error *error)
{
    struct arena *arena = line.arena;
    const char *output = arena_printf(arena, "%s/%s", folder, to);
    const char *log_path = arena_printf(arena, "%s/log", folder);
    struct bytes log;

    line = extend(&line, (const char *[]){"-", "-o", output, NULL});
    add_word(&line, NULL);
    if (!spawn(&line, arena_printf(arena, "%s/%s", folder, from), log_path, error) ||
        !file_read(arena, log_path, &log, error))
        return false;
    result->log = log.size ? (const char *)log.data : "";
    return file_read(arena, output, &result->binary, error) ||
           fail(error, STATUS_BAD_INPUT, "%s", log.size ? result->log : "clang was stopped");
}

/* LLVM lowers printf only while it is undefined, and rocm-device-libs 5 defines it as a stub. So
 * code that might call it gets that library in a second run of clang. */
static bool needs_two_stages(const struct clang_build *build)
{
    return build->objects.count || strstr(build->source, "printf") || includes_files(build->source);
}

static bool build_in(const char *folder, const struct command_line *line,
                     const struct clang_build *build, struct clang_result *result,
                     struct error *error)
{
    const char *source = arena_printf(line->arena, "%s/source", folder);

    if (!file_write(source, build->source, strlen(build->source), error))
        return false;
    if (!build->to_bitcode && !needs_two_stages(build))
        return run_stage(*line, folder, "source", "object", result, error);

    struct command_line first =
        extend(line, (const char *[]){"-nogpulib", "-c", "-emit-llvm", NULL});
    struct command_line second = extend(line, (const char *[]){"-xir", "-Qunused-arguments", NULL});
    return add_inputs(&first, build, folder, error) &&
           run_stage(first, folder, "source", "bitcode", result, error) &&
           (build->to_bitcode || run_stage(second, folder, "bitcode", "object", result, error));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

bool clang_run(struct arena *arena, const struct clang_build *build, struct clang_result *result,
               struct error *error)
{
    struct command_line line = start_command(arena, build);
    const char *key = cache_key(&line, build);

    *result = (struct clang_result){.log = ""};
    if (key && cache_find(arena, key, result))
        return true;
    char *folder = arena_printf(arena, "%s/gcnsim-XXXXXX", from_environment("TMPDIR", P_tmpdir));
    if (!mkdtemp(folder))
        return fail(error, STATUS_BAD_INPUT, "cannot make %s: %s", folder, strerror(errno));
    bool built = build_in(folder, &line, build, result, error);
    nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
    if (built && key)
        cache_store(arena, key, result);
    return built;
}
