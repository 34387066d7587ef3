/* One run of the compiler, as its passes and its observers see it. */
#ifndef COMPILER_COMPILATION_H
#define COMPILER_COMPILATION_H

#include "compiler/compiler.h"
#include "util/text.h"

struct ir_shader;
struct spirv_module;

enum bug {
    BUG_NONE,
#define BUG(NAME, name, pass, story, source) BUG_##NAME,
#include "compiler/bugs.def"
#undef BUG
};

/* Instruction selection sets this, and from then on it stands for the shader. */
struct machine_stage {
    void *code;
    void (*print)(const struct compilation *compilation, struct text *text);
    bool (*validate)(const struct compilation *compilation, struct error *error);
};

struct compilation {
    struct arena *arena;   /* until the compilation ends */
    struct arena *scratch; /* until the pass ends */
    struct arena *output;  /* the caller's: for all that the program points to */
    const struct compile_options *options;
    const char *path;
    ARRAY(const char *) files; /* NULL for the shader's own, and then those that it includes */
    enum bug bug;
    struct error *error;  /* a pass gives up by filling this in */
    uint32_t steps_left;  /* passes that may yet run */
    uint64_t idle_passes; /* by number: those of the IR that have run since it last changed */

    struct ir_shader *shader;
    struct rule_set *rules; /* the algebraic rules that have been parsed */
    struct machine_stage machine;
    struct program *program; /* has its target, source path and one kernel from the start */
    struct kernel *kernel;
    struct compile_stats stats;
};

enum { LINE_BITS = 22, MAX_INCLUDED_FILES = UINT32_MAX >> LINE_BITS };

/* An instruction's line is that of the source, with its file's number above LINE_BITS. */
static inline struct source_line compilation_line(const struct compilation *compilation,
                                                  uint32_t line)
{
    const uint32_t file = line >> LINE_BITS;

    return (struct source_line){.line = line - (file << LINE_BITS),
                                .path = file ? compilation->files.items[file] : NULL};
}

/* The museum's one mechanism: a pass asks this where it once went wrong. */
static inline bool bug_injected(const struct compilation *compilation, enum bug bug)
{
    return compilation->bug == bug;
}

/* Compiles a module from spirv_from_source until `steps` passes have run, and leaves the
 * compilation as it then stands in the arena. The options must last as long. */
struct compilation *compile_steps(struct arena *arena, const struct shader_source *source,
                                  const struct spirv_module *module,
                                  const struct compile_options *options, uint32_t steps,
                                  struct error *error);

/* Appends the shader as it now stands, in either IR. */
void compilation_print(const struct compilation *compilation, struct text *text);

bool compilation_validate(const struct compilation *c, struct error *error);

enum pass_flag {
    PASS_OPTIONAL = 0,
    PASS_REQUIRED = 1 << 0, /* runs at -O0, and cannot be disabled */
    PASS_EXACT = 0,
    PASS_INEXACT = 1 << 1, /* may change how floats round */
};

struct pass {
    const char *name, *summary;
    uint32_t flags;
    bool (*run)(struct compilation *compilation); /* returns whether it changed anything */
};

#define PASS(function, name, flags, summary) bool function(struct compilation *compilation);
#include "compiler/gcn/passes.def"
#include "compiler/passes.def"
#undef PASS

struct bug_info {
    const char *name, *pass, *story, *source;
};

/* For listing; NULL past the last. */
const struct pass *pass_at(uint32_t index);
const struct bug_info *bug_at(uint32_t index);

/* NULL if there is none of that name. */
const struct pass *pass_find(const char *name);

/* BUG_NONE if there is none of that name. */
enum bug bug_find(const char *name);

#endif
