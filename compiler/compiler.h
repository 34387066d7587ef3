/* The shader compiler: GLSL, HLSL or SPIR-V in, a GCN program out. */
#ifndef COMPILER_COMPILER_H
#define COMPILER_COMPILER_H

#include <string.h>

#include "isa/program.h"
#include "util/file.h"
#include "util/transcendental.h"

struct compilation;

enum language { LANGUAGE_GLSL, LANGUAGE_HLSL, LANGUAGE_SPIRV_TEXT, LANGUAGE_SPIRV };

static inline bool language_is_spirv(enum language language)
{
    return language >= LANGUAGE_SPIRV_TEXT;
}

enum { MAX_OPTION_USES = 128, SHADERTOY_CHANNELS = 4 };

/* OpenGL's plain uniforms are a uniform buffer in this set, whose binding is the stage. */
enum { PLAIN_UNIFORM_SET = 1000 };

/* The values of an option that may be repeated. */
struct option_values {
    const char *items[MAX_OPTION_USES];
    uint32_t count;
};

/* Each is NAME=VALUE, but a macro may lack its value. A constant's name may be its id. */
struct source_options {
    struct option_values macros, uniforms, constants;
};

/* Whether it is NAME=..., or sets a part of NAME. */
static inline bool option_sets_variable(const char *setting, const char *name)
{
    return strcspn(setting, "=.[") == strlen(name) && strncmp(setting, name, strlen(name)) == 0;
}

enum source_use { SOURCE_IN_SCENE, SOURCE_ALONE, SOURCE_BUFFER /* of Shadertoy */ };

struct shader_source {
    enum language language;
    struct bytes code;    /* text has a NUL after it */
    const char *path;     /* for messages */
    uint32_t line_offset; /* lines of that file before the code */
    enum stage stage;
    bool any_stage;          /* SPIR-V: take the stage from the entry point */
    const char *entry_point; /* NULL for the only one, or else "main" */
    uint32_t spirv_version;  /* as in a module's header; 0 for the default */
    enum source_use use;
    uint32_t volume_channels;             /* a bit for each of Shadertoy's that is 3D */
    const struct source_options *options; /* may be NULL */
};

struct specialization {
    uint32_t id;
    uint64_t bits;
};

/* What the shader must know of the pipeline around it. Zeros suit a lone shader. */
struct pipeline_key {
    uint32_t instanced_inputs; /* vertex input locations that advance per instance */
    bool exports_primitive_id; /* the vertex shader must, for a fragment shader that reads it */
    enum export_format color_formats[MAX_COLOR_TARGETS]; /* NONE means 32_ABGR */
    const struct specialization *specializations;
    uint32_t specialization_count;
};

/* Called with the shader as read ("read-spirv"), and then after every pass that ran. */
struct pass_observer {
    void (*after_pass)(void *context, const char *pass, bool progress,
                       const struct compilation *compilation);
    void *context;
};

struct compile_options {
    struct target target;
    enum environment environment;
    enum approximation approximation; /* of the GPU that will run it, for folding constants */
    bool unoptimized;                 /* -O0: the required passes only */
    bool validate;                    /* check the IR after every pass */
    uint32_t max_vgprs;               /* 0 for no limit */
    const char *const *disabled_passes;
    uint32_t disabled_count;
    const char *injected_bug; /* may be NULL */
    struct pipeline_key key;
    struct pass_observer observer;
};

struct compile_stats {
    uint32_t instructions, vgprs, sgprs, spills;
};

/* Whether the disabled passes and the injected bug exist. compile_shader checks this too. */
bool compile_check_options(const struct compile_options *options, struct error *error);

/* The program has one kernel and lives in the arena. `stats` may be NULL. */
struct program *compile_shader(struct arena *arena, const struct shader_source *source,
                               const struct compile_options *options, struct compile_stats *stats,
                               struct error *error);

#endif
