/* Tells what kind of file a command was given, and reads it. */
#include "driver/input.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/glsl/glsl.h"
#include "driver/capture/file.h"
#include "driver/entry_point.h"
#include "driver/include.h"
#include "driver/kernel/clang.h"
#include "driver/sniff.h"
#include "isa/assembler.h"
#include "isa/elf.h"
#include "isa/link.h"
#include "util/shell.h"
#include "util/text.h"

#define SPIRV_MAGIC "\x03\x02\x23\x07"

struct reading {
    struct arena *arena;
    struct settings *settings;
    struct input *input;
    struct bytes contents; /* of a text file, without BOM and CR */
};

static bool read_elf(const struct reading *reading, struct error *error)
{
    struct input *input = reading->input;

    return (program_read_elf(reading->arena, reading->contents, input->program, error) &&
            settings_adopt_target(reading->settings, input->program, error)) ||
           fail_in(error, "%s", input->path);
}

static bool read_assembly(const struct reading *reading, struct error *error)
{
    struct settings *settings = reading->settings;
    struct input *input = reading->input;

    return isa_assemble(reading->arena,
                        settings_has_target(settings) ? &settings->gpu.target : NULL, input->path,
                        (const char *)reading->contents.data, input->program, error) &&
           settings_adopt_target(settings, input->program, error);
}

/* The text with a #line before it, by which clang names the file in its messages. */
static const char *name_source(struct arena *arena, const char *path, const char *source)
{
    struct text text = {.arena = arena};

    text_append(&text, "#line 1 \"");
    for (const char *c = path; *c; c++)
        text_printf(&text, strchr("\"\\\n", *c) ? "\\%03o" : "%c", *c);
    text_printf(&text, "\"\n%s", source);
    return text.chars;
}

/* Later errors mostly follow from the first. Returns false. */
static bool keep_first_error(const char *log, struct error *error)
{
    const char *line = strstr(log, "error: ");

    if (!line)
        return false;
    while (line > log && line[-1] != '\n')
        line--;
    return fail(error, error->status, "%.*s", (int)strcspn(line, "\n"), line);
}

static bool read_opencl(const struct reading *reading, struct error *error)
{
    struct arena *arena = reading->arena;
    const char *path = reading->input->path;
    struct clang_result result;
    struct clang_build build = {
        .target = settings_target(reading->settings),
        .source = name_source(arena, path, (const char *)reading->contents.data),
    };

    /* clang reads the source from a stream, and so looks for headers in its working folder. */
    char folder[PATH_MAX];
    include_expand(arena, path, (const char *)reading->contents.data, (struct include_options){0},
                   &reading->input->other_files);
    if (strchr(build.source + 1, '#') && realpath(path_beside(arena, path, "."), folder)) {
        array_push(arena, &build.options, arena_printf(arena, "-I%s", folder));
        array_push(arena, &build.options, arena_printf(arena, "-working-directory=%s", folder));
    }
    array_push(arena, &build.options, "-fdebug-compilation-dir=.");
    array_push(arena, &build.options, "-fno-caret-diagnostics");
    array_push(arena, &build.options, "-g");
    bool is_built = clang_run(arena, &build, &result, error);
    if (!is_built && strstr(result.log, "error in backend")) { /* as GlobalISel has at DBG_VALUE */
        build.options.count--;
        is_built = clang_run(arena, &build, &result, error);
    }
    if (!is_built)
        return keep_first_error(result.log, error);
    struct reading built = *reading;
    built.contents = result.binary;
    return read_elf(&built, error);
}

static bool read_llvm(const struct reading *reading, struct error *error)
{
    struct input *input = reading->input;
    struct llvm_module *module = arena_new(reading->arena, struct llvm_module);
    const char *text = (const char *)reading->contents.data;

    module->source =
        (struct llvm_source){input->path, text, path_has_extension(input->path, ".mir")};
    input->module = module;
    return llc_open(reading->arena, reading->settings->llc, &module->llc, error) &&
           llvm_module_open(reading->arena, module, settings_target(reading->settings),
                            input->program, error) &&
           (settings_adopt_target(reading->settings, input->program, error) ||
            fail_in(error, "%s", input->path));
}

static bool read_bundle(const struct reading *reading, struct error *error)
{
    const struct settings *settings = reading->settings;
    struct reading entry = *reading;

    if (!bundle_find(reading->arena, reading->contents,
                     settings_has_target(settings) ? &settings->gpu.target : NULL, &entry.contents,
                     error))
        return fail_in(error, "%s", reading->input->path);
    return read_elf(&entry, error);
}

static bool read_raw(const struct reading *reading, struct error *error)
{
    const char *path = reading->input->path;

    if (!settings_has_target(reading->settings))
        return fail(
            error, STATUS_BAD_INPUT,
            "%s is not an AMDGPU ELF or a .vert, .frag, .comp, .spv, .spvasm, .s, .cl, .ll, .mir or "
            ".amber file; raw code needs --gpu",
            path);
    program_from_code(reading->arena, &reading->settings->gpu.target, reading->contents,
                      reading->input->program);
    return true;
}

static bool refuse_text(const struct reading *reading, struct error *error)
{
    return fail(
        error, STATUS_BAD_INPUT,
        "%s is text, not machine code; name it .vert, .frag, .comp, .hlsl, .spvasm, .s, .cl, .ll, .mir or "
        ".amber to give its language",
        reading->input->path);
}

struct file_type {
    const char *extension;
    enum input_kind kind;
    bool is_text;
    bool (*read)(const struct reading *reading, struct error *error); /* of a program */
    enum language language;                                           /* of source */
    enum stage stage;                                                 /* of GLSL */
};

static const struct file_type elf_type = {NULL, INPUT_PROGRAM, false, read_elf};
static const struct file_type bundle_type = {NULL, INPUT_PROGRAM, false, read_bundle};
static const struct file_type raw_type = {NULL, INPUT_PROGRAM, false, read_raw};
static const struct file_type text_type = {NULL, INPUT_PROGRAM, true, refuse_text};
static const struct file_type spirv_type = {NULL, INPUT_SOURCE, false, .language = LANGUAGE_SPIRV};
static const struct file_type named_types[] = {
    {CAPTURE_EXTENSION, INPUT_CAPTURE},
    {".vert", INPUT_SOURCE, true, .language = LANGUAGE_GLSL, .stage = STAGE_VERTEX},
    {".frag", INPUT_SOURCE, true, .language = LANGUAGE_GLSL, .stage = STAGE_FRAGMENT},
    {".comp", INPUT_SOURCE, true, .language = LANGUAGE_GLSL, .stage = STAGE_COMPUTE},
    {".spvasm", INPUT_SOURCE, true, .language = LANGUAGE_SPIRV_TEXT},
    {".spv", INPUT_SOURCE, false, .language = LANGUAGE_SPIRV},
    {".s", INPUT_PROGRAM, true, read_assembly},
    {".cl", INPUT_PROGRAM, true, read_opencl},
    {".ll", INPUT_PROGRAM, true, read_llvm},
    {".mir", INPUT_PROGRAM, true, read_llvm},
    {".amber", INPUT_SCENE, true},
};

static const struct file_type *type_named(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(named_types); i++) {
        if (path_has_extension(path, named_types[i].extension))
            return &named_types[i];
    }
    return NULL;
}

static bool names_other_stage(const char *path)
{
    static const char *const extensions[] = {".geom",  ".tesc", ".tese",  ".mesh",
                                             ".task",  ".rgen", ".rchit", ".rahit",
                                             ".rmiss", ".rint", ".rcall"};

    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (path_has_extension(path, extensions[i]))
            return true;
    }
    return false;
}

bool input_has_source_name(const char *path)
{
    return type_named(path) || names_other_stage(path) || sniff_extension(path, "", NULL);
}

/* NULL for a stage that is not supported. */
static const struct file_type *type_of(struct arena *arena, const char *path, struct bytes contents,
                                       const struct settings *settings)
{
    struct error not_utf8;

    if (names_other_stage(path))
        return NULL;
    if (is_elf(contents))
        return &elf_type;
    if (is_capture(contents))
        return type_named(CAPTURE_EXTENSION);
    if (is_bundle(contents))
        return &bundle_type;
    if (strncmp((const char *)contents.data, SPIRV_MAGIC, strlen(SPIRV_MAGIC)) == 0)
        return &spirv_type;
    if (type_named(path))
        return type_named(path);
    if (!sniff_is_text(path, contents))
        return &raw_type;
    const char *text = file_decode_text(arena, path, contents, &not_utf8);
    const char *extension = sniff_extension(path, text ? text : "", &settings->source.macros);
    if (settings->has_stage) /* which then replaces this one */
        return type_named(extension && type_named(extension) ? extension : ".frag");
    return extension ? type_named(extension) : &text_type;
}

void input_prepare_source(struct arena *arena, struct shader_source *source,
                          const struct settings *settings, struct path_list *files)
{
    const char *text = (const char *)source->code.data;

    source->options = arena_copy(arena, &settings->source, sizeof settings->source);
    if (language_is_spirv(source->language))
        return;
    const bool is_hlsl = source->language == LANGUAGE_HLSL;
    const bool has_common = settings->common_path && source->stage == STAGE_FRAGMENT &&
                            (!strstr(text, "#version") || glsl_is_shadertoy(text));
    text =
        include_expand(arena, source->path, text,
                       (struct include_options){&settings->include_folders,
                                                has_common ? settings->common_path : NULL, is_hlsl},
                       files);
    source->code = (struct bytes){(const uint8_t *)text, strlen(text)};
}

static void take_source(struct arena *arena, const struct file_type *type, struct bytes contents,
                        const struct settings *settings, struct input *input)
{
    struct shader_source *source = &input->source;

    *source = (struct shader_source){type->language,
                                     contents,
                                     input->path,
                                     .stage = settings->has_stage ? settings->stage : type->stage,
                                     .any_stage =
                                         language_is_spirv(type->language) && !settings->has_stage,
                                     .use = SOURCE_ALONE};
    if (type->language == LANGUAGE_GLSL &&
        sniff_is_hlsl(input->path, (const char *)contents.data)) {
        source->language = LANGUAGE_HLSL;
        source->any_stage = !settings->has_stage;
    }
    input_prepare_source(arena, source, settings, &input->other_files);
}

bool input_parse(struct arena *arena, const char *path, struct bytes contents,
                 struct settings *settings, struct input *input, struct error *error)
{
    if (contents.size == 0)
        return fail(error, STATUS_BAD_INPUT, "%s is empty", path);
    const struct file_type *type = type_of(arena, path, contents, settings);
    if (!type)
        return fail(error, STATUS_UNSUPPORTED,
                    "%s: geometry, tessellation, mesh and ray tracing shaders are unsupported",
                    path);
    if (type->is_text) {
        const char *text = file_decode_text(arena, path, contents, error);
        if (!text)
            return false;
        contents = (struct bytes){(const uint8_t *)text, strlen(text)};
    }
    *input = (struct input){.kind = type->kind, .path = path};
    if (type->kind == INPUT_PROGRAM) {
        input->program = arena_new(arena, struct program);
        return type->read(&(struct reading){arena, settings, input, contents}, error) &&
               input_link(arena, input, settings, error);
    }
    if (type->kind == INPUT_CAPTURE) {
        struct capture *capture = arena_new(arena, struct capture);
        input->capture = capture;
        return capture_open(path, contents, capture, error);
    }
    if (type->kind == INPUT_SCENE)
        input->script = (const char *)contents.data;
    else
        take_source(arena, type, contents, settings, input);
    return true;
}

bool input_read(struct arena *arena, const char *path, struct settings *settings,
                struct input *input, struct error *error)
{
    struct bytes contents;
    return file_read(arena, path, &contents, error) &&
           input_parse(arena, path, contents, settings, input, error);
}

/* Linked IR gets the program's own triple and llc. */
static struct settings settings_for_linked(struct arena *arena, const struct input *input,
                                           const struct settings *settings)
{
    struct settings linked = *settings;
    struct text command = {.arena = arena};

    linked.linked_count = 0;
    if (input->module && input->module->source.triple &&
        !llc_flag(&input->module->llc, "mtriple")) {
        array_foreach (word, &input->module->llc.words)
            shell_append_word(&command, *word);
        text_printf(&command, " -mtriple=%s", input->module->source.triple);
        linked.llc = command.chars;
    }
    return linked;
}

bool input_link(struct arena *arena, struct input *input, const struct settings *settings,
                struct error *error)
{
    for (uint32_t i = 0; i < settings->linked_count; i++) {
        struct settings for_linked = settings_for_linked(arena, input, settings);
        const char *path = settings->linked_files[i];
        struct input other;
        if (!input_read(arena, path, &for_linked, &other, error))
            return false;
        if (!other.program || !other.program->symbols.count)
            return fail(error, STATUS_BAD_INPUT, "--link %s: it defines no symbol", path);
        if (!program_link(arena, input->program, other.program, error))
            return fail_in(error, "--link %s", path);
        array_push(arena, &input->other_files, path);
    }
    return true;
}

struct program *input_program(struct arena *arena, const struct input *input,
                              const struct settings *settings, struct error *error)
{
    if (input->kind == INPUT_SCENE || input->kind == INPUT_CAPTURE)
        fail(error, STATUS_BAD_INPUT, "%s is a %s, not one shader", input->path,
             input->capture ? "capture" : "scene");
    if (input->kind != INPUT_SOURCE)
        return input->program;
    struct compile_options options = settings_compile_options(settings);
    struct shader_source source = input->source;
    entry_point_name(arena, &source, NULL);
    return compile_shader(arena, &source, &options, NULL, error);
}

static void refuse_kernel(const struct program *program, const char *name, struct error *error)
{
    struct arena arena = {0};
    struct text names = {.arena = &arena};

    array_foreach (kernel, &program->kernels)
        text_printf(&names, "%s%s", names.length ? ", " : "", kernel->name);
    struct text functions = {.arena = &arena};
    array_foreach (symbol, &program->symbols) {
        if (symbol->is_function && !program_find_kernel(program, symbol->name))
            text_printf(&functions, "%s%s", functions.length ? ", " : "", symbol->name);
    }
    if (program->kernels.count == 0 && functions.length)
        fail(error, STATUS_BAD_INPUT, "%s%s%schoose a function with --call: %s",
             name ? "nothing is named '" : "", name ? name : "", name ? "'; " : "",
             functions.chars);
    else if (program->kernels.count == 0)
        fail(error, STATUS_BAD_INPUT, "there is no kernel in it; bare code needs --state");
    else if (name)
        fail(error, STATUS_BAD_INPUT, "no kernel is named '%s'; there is %s", name, names.chars);
    else
        fail(error, STATUS_BAD_INPUT, "choose a kernel with --kernel: %s", names.chars);
    arena_free(&arena);
}

const struct kernel *input_find_kernel(const struct program *program, const char *name,
                                       struct error *error)
{
    array_foreach (kernel, &program->kernels) {
        if (name ? strcmp(kernel->name, name) == 0 : program->kernels.count == 1)
            return kernel;
    }
    refuse_kernel(program, name, error);
    return NULL;
}
