/* The pass manager, and the order of the passes. */
#include "compiler/compilation.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/spirv/spirv.h"

/* Rounds of the optimisation loop. Few shaders need over four; the limit keeps time linear. */
enum { MAX_ROUNDS = 12 };

#define PASS(function, name, flags, summary) {name, summary, flags, function},
static const struct pass ir_passes[] = {
#include "compiler/passes.def"
};
static const struct pass machine_passes[] = {
#include "compiler/gcn/passes.def"
};
#undef PASS

static const struct bug_info bugs[] = {
#define BUG(NAME, name, pass, story, source) {name, pass, story, source},
#include "compiler/bugs.def"
#undef BUG
};

const struct pass *pass_at(uint32_t index)
{
    if (index < COUNT_OF(ir_passes))
        return &ir_passes[index];
    index -= COUNT_OF(ir_passes);
    return index < COUNT_OF(machine_passes) ? &machine_passes[index] : NULL;
}

const struct pass *pass_find(const char *name)
{
    const struct pass *pass;
    for (uint32_t i = 0; (pass = pass_at(i)) && strcmp(pass->name, name) != 0; i++)
        continue;
    return pass;
}

const struct bug_info *bug_at(uint32_t index)
{
    return index < COUNT_OF(bugs) ? &bugs[index] : NULL;
}

void compilation_print(const struct compilation *compilation, struct text *text)
{
    if (compilation->machine.code)
        compilation->machine.print(compilation, text);
    else
        ir_print(compilation->shader, text);
}

static bool is_enabled(const struct compile_options *options, const struct pass *pass)
{
    for (uint32_t i = 0; i < options->disabled_count; i++) {
        if (!strcmp(options->disabled_passes[i], pass->name))
            return false;
    }
    return !options->unoptimized || pass->flags & PASS_REQUIRED;
}

static void finish_pass(struct compilation *c, const char *name, bool progress)
{
    const struct compile_options *options = c->options;
    arena_free(c->scratch);
    if (c->error->status)
        return;
    if (options->observer.after_pass)
        options->observer.after_pass(options->observer.context, name, progress, c);
    if (options->validate && progress &&
        !(c->machine.code ? c->machine.validate(c, c->error) : ir_validate(c->shader, c->error)))
        fail_in(c->error, "%s: after %s", c->path, name);
}

/* Does nothing once a pass has failed. */
static bool run_pass(struct compilation *c, const struct pass *pass)
{
    if (c->error->status || !c->steps_left || !is_enabled(c->options, pass))
        return false;
    bool progress = pass->run(c);
    c->steps_left--;
    finish_pass(c, pass->name, progress);
    return progress;
}

static bool run(struct compilation *c, bool (*function)(struct compilation *))
{
    const struct pass *pass = ir_passes;
    while (pass->run != function)
        pass++;
    return run_pass(c, pass);
}

/* These keep to the operations and sizes that they find, so they may follow any lowering. */
static bool clean_up(struct compilation *c)
{
    bool progress = run(c, pass_fold_constants);
    progress |= run(c, pass_number_values);
    progress |= run(c, pass_simplify_control_flow);
    progress |= run(c, pass_dead_code);
    progress |= run(c, pass_algebraic);
    progress |= run(c, pass_fast_math);
    return progress;
}

static void optimize(struct compilation *c)
{
    bool progress = true;
    for (uint32_t round = 0; progress && round < MAX_ROUNDS; round++) {
        progress = run(c, pass_promote_vars);
        progress |= clean_up(c);
        progress |= run(c, pass_convert_ifs);
        progress |= run(c, pass_unroll);
    }
}

static void settle(struct compilation *c)
{
    for (uint32_t round = 0; round < MAX_ROUNDS && clean_up(c); round++)
        continue;
}

static void run_pipeline(struct compilation *c)
{
    run(c, pass_inline);
    run(c, pass_lower_io);
    optimize(c);
    if (run(c, pass_lower_indirect))
        optimize(c);

    run(c, pass_hoist_tables);
    run(c, pass_lower_vars_to_explicit_types);
    if (run(c, pass_lower_explicit_io))
        optimize(c);

    run(c, pass_lower_subgroups);
    run(c, pass_lower_narrow);
    run(c, pass_lower_division);
    run(c, pass_lower_float);
    run(c, pass_lower_wide);
    settle(c);

    run(c, pass_merge_memory);
    run(c, pass_hoist_invariants);
    run(c, pass_lower_non_uniform);
    run(c, pass_dead_code);
    run(c, pass_analyze_divergence);
    for (uint32_t i = 0; i < COUNT_OF(machine_passes); i++)
        run_pass(c, &machine_passes[i]);
}

static bool apply_options(struct compilation *c)
{
    const struct compile_options *options = c->options;
    for (uint32_t i = 0; i < options->disabled_count; i++) {
        const char *name = options->disabled_passes[i];
        const struct pass *pass = pass_find(name);
        if (!pass)
            return fail(c->error, STATUS_BAD_INPUT,
                        "there is no pass `%s`; see `gcnsim list passes`", name);
        if (pass->flags & PASS_REQUIRED)
            return fail(c->error, STATUS_BAD_INPUT, "the pass `%s` cannot be disabled", name);
    }
    for (uint32_t i = 0; options->injected_bug && i < COUNT_OF(bugs); i++) {
        if (!strcmp(bugs[i].name, options->injected_bug))
            c->bug = BUG_NONE + 1 + i;
    }
    if (options->injected_bug && !c->bug)
        return fail(c->error, STATUS_BAD_INPUT, "there is no bug `%s`; see `gcnsim list bugs`",
                    options->injected_bug);
    return true;
}

static void create_program(struct compilation *c)
{
    c->program = arena_new(c->output, struct program);
    c->program->target = c->options->target;
    c->program->source_path = arena_strdup(c->output, c->path);
    array_push(c->output, &c->program->kernels,
               (struct kernel){.environment = c->options->environment});
    c->kernel = c->program->kernels.items;
}

/* The caller gives the arenas that last, the options, the path and the steps. */
static bool compile_module(struct compilation *c, const struct shader_source *source,
                           struct spirv_module module, struct error *error)
{
    struct arena scratch = {0};
    struct error failure = {0};
    c->scratch = &scratch;
    c->error = &failure;
    create_program(c);
    if (apply_options(c) && spirv_read(c, source, module)) {
        finish_pass(c, "read-spirv", true);
        run_pipeline(c);
    }
    arena_free(&scratch);
    c->scratch = NULL;
    c->error = NULL;
    if (failure.status)
        *error = failure;
    return !failure.status;
}

struct compilation *compile_steps(struct arena *arena, const struct shader_source *source,
                                  const struct spirv_module *module,
                                  const struct compile_options *options, uint32_t steps,
                                  struct error *error)
{
    struct compilation *c = arena_new(arena, struct compilation);
    *c = (struct compilation){arena, NULL, arena, options, source->path, .steps_left = steps};
    return compile_module(c, source, *module, error) ? c : NULL;
}

struct program *compile_shader(struct arena *arena, const struct shader_source *source,
                               const struct compile_options *options, struct compile_stats *stats,
                               struct error *error)
{
    struct arena own = {0};
    struct compilation c = {&own, NULL, arena, options, source->path, .steps_left = UINT32_MAX};
    struct spirv_module module;
    bool compiled = spirv_from_source(&own, source, &module, error) &&
                    compile_module(&c, source, module, error);
    arena_free(&own);
    if (compiled && stats)
        *stats = c.stats;
    return compiled ? c.program : NULL;
}
