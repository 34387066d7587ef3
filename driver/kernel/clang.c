/* Runs clang. Only headers and objects to link need a temporary folder. */
#include "driver/kernel/clang.h"

#include <ctype.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver/kernel/toolchain.h"
#include "util/disk_cache.h"
#include "util/process.h"
#include "util/shell.h"

enum { OPEN_FOLDER_LIMIT = 8 };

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

/* Only clang 16 and later take it as one word. */
static void add_front_end_flag(struct command_line *line, const char *flag)
{
    add_word(line, "-Xclang");
    add_word(line, flag);
}

/* All but the temporary files. */
static struct command_line start_command(struct arena *arena, const struct clang_build *build)
{
    const char *const words[] = {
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
    const char *rest = from_environment("GCNSIM_CLANG", GCNSIM_CLANG);

    /* It is a path, which may have spaces, or else a command whose flags win over ours. */
    const bool is_path = process_find_program(arena, rest);
    const char *program = is_path ? NULL : shell_next_word(arena, &rest);
    add_word(&line, program ? program : rest);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        add_word(&line, words[i]);
    for (const char *flag; program && (flag = shell_next_word(arena, &rest));)
        add_word(&line, flag);
    array_foreach (option, &build->options)
        add_word(&line, *option);
    if (build->to_bitcode) /* the passes run when it is linked */
        add_front_end_flag(&line, "-disable-llvm-passes");
    return line;
}

/* The options, and the source with its continued lines joined, so that no word is in pieces. */
static const char *searchable_text(struct arena *arena, const struct clang_build *build)
{
    struct text text = {.arena = arena};

    array_foreach (option, &build->options) {
        if (strncmp(*option, "-I", 2) != 0)
            text_printf(&text, "%s\n", *option);
    }
    for (const char *at = build->source; *at;) {
        const size_t backslash = *at == '\\' ? 1 : strncmp(at, "?\?/", 3) == 0 ? 3 : 0;
        const char *line_end = backslash ? at + backslash + strspn(at + backslash, " \t\f\v") : "";
        if (*line_end == '\r' || *line_end == '\n')
            at = line_end + strspn(line_end, "\r\n");
        else
            text_append_bytes(&text, at++, 1);
    }
    return text_string(&text);
}

/* A directive has many spellings (digraphs, comments), but its name has one, which no macro can
 * make. So any word that is such a name counts. */
static bool may_read_files(const char *text)
{
    static const char *const names[] = {"include", "import", "embed"};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (const char *at = text; (at = strstr(at, names[i])); at++) {
            if (!isalpha((unsigned char)at[strlen(names[i])]))
                return true;
        }
    }
    return strstr(text, "__has_");
}

/* NULL if the result may depend on more than the source, the options and the compiler. */
static const char *cache_key(const struct command_line *line, const struct clang_build *build)
{
    const char *text = searchable_text(line->arena, build);
    struct text key = {.arena = line->arena};

    if (!disk_cache_is_on(line->arena) || build->objects.count || build->headers.count ||
        may_read_files(text) || strstr(text, "__DATE__") || strstr(text, "__TIME") ||
        !toolchain_describe(line->words.items[0], device_libraries(), &key))
        return NULL;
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
        add_front_end_flag(line, "-mlink-bitcode-file");
        add_front_end_flag(line, path);
    }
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

/* The command's output becomes the result's binary, and its messages are added to the log. */
static bool run_stage(struct command_line line, struct bytes input, struct clang_result *result,
                      struct error *error)
{
    struct process_result ran;

    line = extend(&line, (const char *[]){"-", "-o", "-", NULL});
    add_word(&line, NULL);
    if (!process_run(line.arena, line.words.items, input, &ran, error))
        return error->status == STATUS_UNSUPPORTED &&
               fail_in(error, "OpenCL C needs clang-19, lld-19 and rocm-device-libs");
    result->binary = ran.output;
    if (ran.log.size)
        result->log = arena_printf(line.arena, "%s%s", result->log, (const char *)ran.log.data);
    return (!ran.exit_status && !ran.signal && ran.output.size) ||
           fail(error, STATUS_BAD_INPUT, "%s", *result->log ? result->log : "clang was stopped");
}

/* LLVM lowers printf only while it is undefined, and rocm-device-libs 5 defines it as a stub. So
 * code that might call it gets that library in a second run of clang. */
static bool needs_two_stages(struct arena *arena, const struct clang_build *build)
{
    const char *text = searchable_text(arena, build);
    return build->objects.count || strstr(text, "printf") || may_read_files(text);
}

/* `folder` is NULL if the build has no headers and no objects. */
static bool run_stages(const struct command_line *line, const struct clang_build *build,
                       const char *folder, struct clang_result *result, struct error *error)
{
    const struct bytes source = {(const uint8_t *)build->source, strlen(build->source)};

    if (!build->to_bitcode && !needs_two_stages(line->arena, build))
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

/* Libraries that are older than clang lack its default code object version, and still have a switch
 * for denormals, which clang 22 no longer links. */
static struct command_line for_older_libraries(const struct command_line *line)
{
    struct command_line older = extend(line, (const char *[]){"-mcode-object-version=5", NULL});
    bool flushes = false;

    array_foreach (word, &line->words)
        flushes |= !strcmp(*word, "-cl-denorms-are-zero");
    add_front_end_flag(&older, "-mlink-builtin-bitcode");
    add_front_end_flag(&older, arena_printf(line->arena, "%s/oclc_daz_opt_%s.bc",
                                            device_libraries(), flushes ? "on" : "off"));
    return older;
}

static bool run_build(const struct command_line *line, const struct clang_build *build,
                      struct clang_result *result, struct error *error)
{
    return build->headers.count || build->objects.count
               ? run_in_folder(line, build, result, error)
               : run_stages(line, build, NULL, result, error);
}

bool clang_run(struct arena *arena, const struct clang_build *build, struct clang_result *result,
               struct error *error)
{
    struct command_line line = start_command(arena, build);
    const char *key = cache_key(&line, build);
    struct cached cached;

    *result = (struct clang_result){.log = ""};
    if (key && disk_cache_find(arena, key, &cached)) {
        *result = (struct clang_result){cached.binary, cached.log};
        return true;
    }
    bool built = run_build(&line, build, result, error);
    if (!built && strstr(result->log, "device library for ABI version")) {
        const struct command_line older = for_older_libraries(&line);
        *result = (struct clang_result){.log = ""};
        built = run_build(&older, build, result, error);
    }
    /* The key is made again, since the compiler may have been replaced meanwhile. */
    const char *later_key = built && key ? cache_key(&line, build) : NULL;
    if (later_key && strcmp(key, later_key) == 0)
        disk_cache_store(arena, key, (struct cached){result->binary, result->log});
    return built;
}
