/* How to compile and simulate: what flags, or a scene's "# gcnsim:" line, can choose.
 * A zeroed struct settings has every default. */
#ifndef DRIVER_SETTINGS_H
#define DRIVER_SETTINGS_H

#include "compiler/compiler.h"
#include "sim/gpu.h"

enum { MAX_DISABLED_PASSES = 64, MAX_LINKED_FILES = 16, MAX_FRAMES = 100000 };

struct settings {
    struct gpu_options gpu; /* its target has no name until a chip is chosen */
    bool has_environment, has_approximation;
    enum environment environment;

    bool unoptimized, validate;
    uint32_t max_vgprs;
    const char *disabled_passes[MAX_DISABLED_PASSES];
    uint32_t disabled_count;
    const char *injected_bug;

    const char *llc; /* a command with its flags; NULL for the newest that is installed */
    const char *linked_files[MAX_LINKED_FILES];
    uint32_t linked_count;

    struct source_options source;
    struct option_values include_folders, channels;
    const char *common_path;
    uint32_t frames;
    bool has_stage;
    enum stage stage;
};

/* Applies the option with this long name ("gpu", "fast"). `value` is NULL for a switch, and must
 * outlive the settings. */
bool settings_set(struct settings *settings, const char *name, const char *value,
                  struct error *error);

/* Takes a line of options such as "--gpu tonga --env=hsa -O0", without overriding anything that
 * has been chosen already. */
bool settings_read_line(struct arena *arena, struct settings *settings, const char *line,
                        struct error *error);

static inline bool settings_has_target(const struct settings *settings)
{
    return settings->gpu.target.name;
}

/* The chosen chip, or else the default one. */
const struct target *settings_target(const struct settings *settings);

/* Chooses the program's own chip if none is chosen; fails if the chosen one cannot run it. */
bool settings_adopt_target(struct settings *settings, const struct program *program,
                           struct error *error);

/* Takes "compute", "vertex" or "fragment". */
bool stage_parse(const char *name, enum stage *stage, struct error *error);

/* The result points into the settings. */
struct compile_options settings_compile_options(const struct settings *settings);

#endif
