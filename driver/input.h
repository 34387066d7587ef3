/* The FILE of a command, whatever its kind. */
#ifndef DRIVER_INPUT_H
#define DRIVER_INPUT_H

#include "driver/llvm/module.h"
#include "driver/settings.h"

struct capture;

enum input_kind {
    INPUT_SOURCE,  /* GLSL, HLSL or SPIR-V */
    INPUT_PROGRAM, /* an ELF, assembly, compiled OpenCL C or LLVM IR, or raw machine words */
    INPUT_SCENE,
    INPUT_CAPTURE,
};

struct input {
    enum input_kind kind;
    const char *path;
    struct shader_source source;      /* of INPUT_SOURCE */
    struct program *program;          /* of INPUT_PROGRAM */
    const struct llvm_module *module; /* of a program that llc made; else NULL */
    struct path_list other_files;     /* that it includes, or that a job's scene names */
    const char *script;               /* of INPUT_SCENE */
    const struct capture *capture;    /* of INPUT_CAPTURE */
};

/* Whether the name is that of source text, SPIR-V or a scene, supported or not. */
bool input_has_source_name(const char *path);

/* Tells the kind by the contents and the extension. A scene is left for its own parser.
 * If no chip is chosen yet, a program chooses its own in `settings`. */
bool input_read(struct arena *arena, const char *path, struct settings *settings,
                struct input *input, struct error *error);

/* The same for contents in memory: aligned, with a NUL after them, and outlasting the input. */
bool input_parse(struct arena *arena, const char *path, struct bytes contents,
                 struct settings *settings, struct input *input, struct error *error);

/* Links the files that the settings name into a program, as input_read has done for its own. */
bool input_link(struct arena *arena, struct input *input, const struct settings *settings,
                struct error *error);

/* Gives a shader its options, and the files that it includes, which are added to `files`. */
void input_prepare_source(struct arena *arena, struct shader_source *source,
                          const struct settings *settings, struct path_list *files);

/* The input's program; source is compiled first. */
struct program *input_program(struct arena *arena, const struct input *input,
                              const struct settings *settings, struct error *error);

/* The kernel of that name or, if `name` is NULL, the only one. */
const struct kernel *input_find_kernel(const struct program *program, const char *name,
                                       struct error *error);

#endif
