/* The options that settings take, by name. */
#include "driver/settings.h"

#include <ctype.h>
#include <string.h>

#include "sim/check/check.h"
#include "util/number.h"
#include "util/parallel.h"
#include "util/shell.h"

enum { MIN_VGPRS = 4, MAX_VGPRS = 256 };

static bool set_gpu(struct settings *settings, const char *value, struct error *error)
{
    return target_parse(value, &settings->gpu.target, error);
}

static bool set_env(struct settings *settings, const char *value, struct error *error)
{
    bool hsa = strcmp(value, "hsa") == 0;
    if (!hsa && strcmp(value, "graphics") != 0)
        return fail(error, STATUS_BAD_INPUT, "'%s' is neither graphics nor hsa", value);
    settings->environment = hsa ? ENV_HSA : ENV_GRAPHICS;
    settings->has_environment = true;
    return true;
}

static bool set_threads(struct settings *settings, const char *value, struct error *error)
{
    return number_parse_u32(value, 1, MAX_THREADS, &settings->gpu.threads, error);
}

static bool set_max_steps(struct settings *settings, const char *value, struct error *error)
{
    return number_parse_u64(value, 1, UINT64_MAX, &settings->gpu.step_limit, error);
}

static bool set_host(struct settings *settings, const char *value, struct error *error)
{
    static const char *const names[HOST_PATH_COUNT] = {"best", "portable", "avx2", "avx512"};

    for (enum host_path path = HOST_BEST; path < HOST_PATH_COUNT; path++) {
        if (strcmp(value, names[path]) == 0) {
            settings->gpu.host_path = path;
            return true;
        }
    }
    return fail(error, STATUS_BAD_INPUT, "'%s' is not portable, avx2 or avx512", value);
}

static bool set_jit(struct settings *settings, const char *value, struct error *error)
{
    static const char *const names[JIT_USE_COUNT] = {"auto", "always", "never"};

    for (enum jit_use use = JIT_AUTO; use < JIT_USE_COUNT; use++) {
        if (strcmp(value, names[use]) == 0) {
            settings->gpu.jit = use;
            return true;
        }
    }
    return fail(error, STATUS_BAD_INPUT, "'%s' is not auto, always or never", value);
}

static bool set_no_checker(struct settings *settings, const char *value, struct error *error)
{
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (strcmp(value, finding_info(kind)->name) == 0) {
            settings->gpu.silenced |= 1u << kind;
            return true;
        }
    }
    fail(error, STATUS_BAD_INPUT, "'%s' is none of %s", value, finding_info(0)->name);
    for (enum finding_kind kind = 1; kind < FINDING_KIND_COUNT; kind++)
        fail(error, STATUS_BAD_INPUT, "%s, %s", error->message, finding_info(kind)->name);
    return false;
}

static bool set_approx(struct settings *settings, const char *value, struct error *error)
{
    for (enum approximation way = 0; way < APPROX_COUNT; way++) {
        if (strcmp(value, approximation_name(way)) == 0) {
            settings->gpu.approximation = way;
            settings->has_approximation = true;
            return true;
        }
    }
    return fail(error, STATUS_BAD_INPUT, "'%s' is not nearest, down or up", value);
}

static bool set_optimize(struct settings *settings, const char *value, struct error *error)
{
    uint32_t level = 0;
    if (!number_parse_u32(value, 0, 3, &level, error))
        return false;
    settings->unoptimized = level == 0;
    return true;
}

static bool set_max_vgprs(struct settings *settings, const char *value, struct error *error)
{
    return number_parse_u32(value, MIN_VGPRS, MAX_VGPRS, &settings->max_vgprs, error);
}

static bool check_compiler_names(const struct settings *settings, struct error *error)
{
    const struct compile_options options = settings_compile_options(settings);
    return compile_check_options(&options, error);
}

static bool set_disable(struct settings *settings, const char *value, struct error *error)
{
    if (settings->disabled_count == MAX_DISABLED_PASSES)
        return fail(error, STATUS_BAD_INPUT, "more than %d passes", MAX_DISABLED_PASSES);
    settings->disabled_passes[settings->disabled_count++] = value;
    return check_compiler_names(settings, error);
}

static bool set_inject(struct settings *settings, const char *value, struct error *error)
{
    settings->injected_bug = value;
    return check_compiler_names(settings, error);
}

static bool set_llc(struct settings *settings, const char *value, struct error *error)
{
    (void)error;
    settings->llc = value;
    return true;
}

static bool set_link(struct settings *settings, const char *value, struct error *error)
{
    if (settings->linked_count == MAX_LINKED_FILES)
        return fail(error, STATUS_BAD_INPUT, "more than %d files", MAX_LINKED_FILES);
    settings->linked_files[settings->linked_count++] = value;
    return true;
}

/* `form` is NULL if any value will do, and else has an '='. */
static bool add_value(struct option_values *values, const char *value, const char *form,
                      struct error *error)
{
    const char *equals = strchr(value, '=');

    if (form && (!equals || equals == value || !equals[1]))
        return fail(error, STATUS_BAD_INPUT, "'%s' is not %s", value, form);
    if (values->count == MAX_OPTION_USES)
        return fail(error, STATUS_BAD_INPUT, "it is given over %d times", MAX_OPTION_USES);
    values->items[values->count++] = value;
    return true;
}

static bool set_define(struct settings *settings, const char *value, struct error *error)
{
    const size_t length =
        strspn(value, "_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789");

    if (!length || isdigit((unsigned char)*value) || !strchr("=(", value[length]) ||
        strchr(value, '\n'))
        return fail(error, STATUS_BAD_INPUT, "'%s' is not NAME or NAME=VALUE", value);
    return add_value(&settings->source.macros, value, NULL, error);
}

static bool set_include(struct settings *settings, const char *value, struct error *error)
{
    return add_value(&settings->include_folders, value, NULL, error);
}

static bool set_spec(struct settings *settings, const char *value, struct error *error)
{
    return add_value(&settings->source.constants, value, "ID=VALUE or NAME=VALUE", error);
}

static bool set_uniform(struct settings *settings, const char *value, struct error *error)
{
    return add_value(&settings->source.uniforms, value, "NAME=VALUE", error);
}

static bool set_channel(struct settings *settings, const char *value, struct error *error)
{
    return add_value(&settings->channels, value, "N=FILE", error);
}

static bool set_common(struct settings *settings, const char *value, struct error *error)
{
    const bool is_first = !settings->common_path;

    settings->common_path = value;
    return is_first || fail(error, STATUS_BAD_INPUT, "there is only one common tab");
}

static bool set_frames(struct settings *settings, const char *value, struct error *error)
{
    return number_parse_u32(value, 1, MAX_FRAMES, &settings->frames, error);
}

static bool set_stage(struct settings *settings, const char *value, struct error *error)
{
    settings->has_stage = true;
    return stage_parse(value, &settings->stage, error);
}

/* An option has a setter for its value, or else is a switch at this offset in the settings. */
static const struct setting {
    const char *name;
    bool (*set)(struct settings *settings, const char *value, struct error *error);
    size_t switch_offset;
} table[] = {
    {"gpu", set_gpu},
    {"env", set_env},
    {"fast", NULL, offsetof(struct settings, gpu.fast)},
    {"no-checkers", NULL, offsetof(struct settings, gpu.no_checkers)},
    {"no-checker", set_no_checker},
    {"approx", set_approx},
    {"threads", set_threads},
    {"max-steps", set_max_steps},
    {"host", set_host},
    {"jit", set_jit},
    {"optimize", set_optimize},
    {"validate", NULL, offsetof(struct settings, validate)},
    {"max-vgprs", set_max_vgprs},
    {"disable", set_disable},
    {"inject", set_inject},
    {"llc", set_llc},
    {"link", set_link},
    {"define", set_define},
    {"include", set_include},
    {"spec", set_spec},
    {"uniform", set_uniform},
    {"channel", set_channel},
    {"common", set_common},
    {"frame-count", set_frames},
    {"stage", set_stage},
};

static const struct setting *find_setting(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (strcmp(name, table[i].name) == 0)
            return &table[i];
    }
    return NULL;
}

bool settings_set(struct settings *settings, const char *name, const char *value,
                  struct error *error)
{
    const struct setting *setting = find_setting(name);
    if (!setting)
        return fail(error, STATUS_BAD_INPUT, "unknown option '--%s'", name);
    if (!setting->set != !value)
        return fail(error, STATUS_BAD_INPUT, "--%s %s value", name, value ? "takes no" : "needs a");
    if (setting->set)
        return setting->set(settings, value, error) || fail_in(error, "--%s", name);
    *(bool *)((char *)settings + setting->switch_offset) = true;
    return true;
}

/* Applies the option that starts with `word`; its value may be the next word in `rest`. */
static bool read_option(struct arena *arena, struct settings *settings, char *word,
                        const char **rest, struct error *error)
{
    if (strncmp(word, "-O", 2) == 0)
        return settings_set(settings, "optimize", word + 2, error);
    if (strncmp(word, "-D", 2) == 0 || strncmp(word, "-I", 2) == 0)
        return settings_set(settings, word[1] == 'D' ? "define" : "include",
                            word[2] ? word + 2 : shell_next_word(arena, rest), error);
    if (strncmp(word, "--", 2) != 0)
        return fail(error, STATUS_BAD_INPUT, "'%s' is not an option", word);
    char *value = word + 2;
    const char *name = strsep(&value, "=");
    const struct setting *setting = find_setting(name);
    if (setting && (setting->set == set_llc || setting->set == set_link)) /* files are untrusted */
        return fail(error, STATUS_BAD_INPUT, "--%s cannot be given here", name);
    return settings_set(settings, name,
                        !value && setting && setting->set ? shell_next_word(arena, rest) : value,
                        error);
}

/* Of values that name the same thing, the last counts. */
static bool put_first(struct option_values *values, struct option_values weaker,
                      struct error *error)
{
    for (uint32_t i = 0; i < values->count; i++) {
        if (!add_value(&weaker, values->items[i], NULL, error))
            return false;
    }
    *values = weaker;
    return true;
}

static bool fill_in_sources(struct settings *settings, const struct settings *weaker,
                            struct error *error)
{
    if (weaker->channels.count || weaker->frames || weaker->has_stage)
        return fail(error, STATUS_BAD_INPUT,
                    "--channel, --frame-count and --stage are for a lone shader");
    settings->common_path = settings->common_path ? settings->common_path : weaker->common_path;
    for (uint32_t i = 0; i < weaker->include_folders.count; i++) {
        if (!set_include(settings, weaker->include_folders.items[i], error))
            return false;
    }
    return put_first(&settings->source.macros, weaker->source.macros, error) &&
           put_first(&settings->source.uniforms, weaker->source.uniforms, error) &&
           put_first(&settings->source.constants, weaker->source.constants, error);
}

static bool fill_in(struct settings *settings, const struct settings *weaker, struct error *error)
{
    struct gpu_options *gpu = &settings->gpu;

    if (!settings_has_target(settings))
        gpu->target = weaker->gpu.target;
    if (!settings->has_environment)
        settings->environment = weaker->environment;
    if (!settings->injected_bug)
        settings->injected_bug = weaker->injected_bug;
    if (!settings->has_approximation)
        gpu->approximation = weaker->gpu.approximation;
    settings->has_approximation |= weaker->has_approximation;
    settings->has_environment |= weaker->has_environment;
    settings->unoptimized |= weaker->unoptimized;
    settings->validate |= weaker->validate;
    settings->max_vgprs = settings->max_vgprs ? settings->max_vgprs : weaker->max_vgprs;
    gpu->fast |= weaker->gpu.fast;
    gpu->no_checkers |= weaker->gpu.no_checkers;
    gpu->silenced |= weaker->gpu.silenced;
    gpu->threads = gpu->threads ? gpu->threads : weaker->gpu.threads;
    gpu->step_limit = gpu->step_limit ? gpu->step_limit : weaker->gpu.step_limit;
    gpu->host_path = gpu->host_path ? gpu->host_path : weaker->gpu.host_path;
    gpu->jit = gpu->jit ? gpu->jit : weaker->gpu.jit;
    for (uint32_t i = 0; i < weaker->disabled_count; i++) {
        if (!set_disable(settings, weaker->disabled_passes[i], error))
            return false;
    }
    return fill_in_sources(settings, weaker, error);
}

bool settings_read_line(struct arena *arena, struct settings *settings, const char *line,
                        struct error *error)
{
    struct settings from_line = {0};

    for (const char *word; (word = shell_next_word(arena, &line));) {
        if (!read_option(arena, &from_line, arena_strdup(arena, word), &line, error))
            return false;
    }
    if (*line)
        return fail(error, STATUS_BAD_INPUT, "a quote is not closed");
    return fill_in(settings, &from_line, error);
}

const struct target *settings_target(const struct settings *settings)
{
    return settings_has_target(settings) ? &settings->gpu.target : target_default();
}

bool settings_adopt_target(struct settings *settings, const struct program *program,
                           struct error *error)
{
    const struct target *built = &program->target, *chosen = &settings->gpu.target;

    if (!settings_has_target(settings))
        settings->gpu.target = *built;
    if (chosen->gfx != built->gfx)
        return fail(error, STATUS_BAD_INPUT, "code for %s (%s) does not run on %s (%s)",
                    built->name, built->gfx_name, chosen->name, chosen->gfx_name);
    return true;
}

bool stage_parse(const char *name, enum stage *stage, struct error *error)
{
    for (*stage = STAGE_COMPUTE; *stage <= STAGE_FRAGMENT; ++*stage) {
        if (strcmp(name, stage_name(*stage)) == 0)
            return true;
    }
    return fail(error, STATUS_BAD_INPUT, "the stage is not vertex, fragment or compute: '%s'",
                name);
}

struct compile_options settings_compile_options(const struct settings *settings)
{
    return (struct compile_options){
        .target = *settings_target(settings),
        .environment = settings->environment,
        .approximation = settings->gpu.approximation,
        .unoptimized = settings->unoptimized,
        .validate = settings->validate,
        .max_vgprs = settings->max_vgprs,
        .disabled_passes = settings->disabled_passes,
        .disabled_count = settings->disabled_count,
        .injected_bug = settings->injected_bug,
    };
}
