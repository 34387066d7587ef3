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
    if (build->to_bitcode) {
        add_word(&line, "-c");
        add_word(&line, "-emit-llvm");
    }
    return line;
}

static void describe_file(struct text *key, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    text_printf(key, "%jd %jd\n", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
}

/* NULL if the result may depend on other files than the source and the compiler's own. */
static const char *cache_key(const struct command_line *line, const struct clang_build *build)
{
    struct text key = {.arena = line->arena};

    if (build->objects.count)
        return NULL;
    for (const char *hash = build->source; (hash = strchr(hash, '#')); hash++) {
        if (strncmp(hash + 1 + strspn(hash + 1, " \t"), "include", strlen("include")) == 0)
            return NULL;
    }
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
static bool spawn(struct command_line *line, const char *input, const char *log,
                  struct error *error)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;

    add_word(line, NULL);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT, S_IRWXU);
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

static bool build_in(const char *folder, struct command_line *line, const struct clang_build *build,
                     struct clang_result *result, struct error *error)
{
    struct arena *arena = line->arena;
    const char *source = arena_printf(arena, "%s/source", folder);
    const char *output = arena_printf(arena, "%s/output", folder);
    const char *log_path = arena_printf(arena, "%s/log", folder);
    struct bytes log;

    add_word(line, "-");
    add_word(line, arena_printf(arena, "-o%s", output));
    if (!add_inputs(line, build, folder, error) ||
        !file_write(source, build->source, strlen(build->source), error) ||
        !spawn(line, source, log_path, error) || !file_read(arena, log_path, &log, error))
        return false;
    result->log = log.size ? (const char *)log.data : "";
    return file_read(arena, output, &result->binary, error) ||
           fail(error, STATUS_BAD_INPUT, "%s", log.size ? result->log : "clang was stopped");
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
