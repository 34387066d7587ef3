/* The pass manager, and the order of the passes. */
#include "compiler/compilation.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/spirv/spirv.h"

/* Rounds of the optimisation loop. Few shaders need over four; the limit keeps time linear. */
enum { MAX_ROUNDS = 12 };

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

bool compilation_validate(const struct compilation *c, struct error *error)
{
    return c->machine.code ? c->machine.validate(c, error) : ir_validate(c->shader, error);
}

static void finish_pass(struct compilation *c, const char *name, bool progress)
{
    const struct compile_options *options = c->options;
    arena_free(c->scratch);
    if (c->error->status)
        return;
    if (options->observer.after_pass)
        options->observer.after_pass(options->observer.context, name, progress, c);
    if (options->validate && progress && !compilation_validate(c, c->error))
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

/* A pass's number, for pass_at(). */
static uint32_t index_of(bool (*function)(struct compilation *))
{
    const struct pass *passes = pass_at(0);
    uint32_t index = 0;
    while (passes[index].run != function)
        index++;
    return index;
}

/* A pass that found nothing to do is not run again until another has. */
static bool run(struct compilation *c, bool (*function)(struct compilation *))
{
    uint32_t index = index_of(function);
    if (get_bit(c->idle_passes, index))
        return false;
    bool progress = run_pass(c, pass_at(index));
    c->idle_passes = progress ? 0 : c->idle_passes | UINT64_C(1) << index;
    return progress;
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

/* Each round takes one matrix off a chain. Other rules would hide the shape, so this comes first.
 */
static void reassociate(struct compilation *c)
{
    run(c, pass_promote_vars);
    run(c, pass_dead_code);
    for (uint32_t round = 0; round < MAX_ROUNDS && run(c, pass_reassociate_matrices); round++) {
        run(c, pass_dead_code);
        run(c, pass_number_values);
    }
}

/* Each round takes one shared factor out of a chain. */
static void regroup(struct compilation *c)
{
    enum { REGROUP_ROUNDS = 3 };
    bool progress = run(c, pass_factor_dots);
    for (uint32_t round = 0; round < REGROUP_ROUNDS && run(c, pass_regroup); round++) {
        run(c, pass_number_values);
        progress = true;
    }
    if (progress)
        clean_up(c);
}

static void run_pipeline(struct compilation *c)
{
    run(c, pass_inline);
    run(c, pass_lower_io);
    reassociate(c);
    optimize(c);
    /* A table that is copied from another is found once the loads of that one have folded. */
    for (uint32_t round = 0; round < MAX_ROUNDS && run(c, pass_hoist_tables); round++)
        optimize(c);
    if (run(c, pass_lower_indirect))
        optimize(c);

    run(c, pass_lower_vars_to_explicit_types);
    if (run(c, pass_lower_explicit_io))
        optimize(c);

    run(c, pass_read_image_sizes);
    run(c, pass_combine_atomics);
    run(c, pass_lower_subgroups);
    run(c, pass_lower_narrow);
    run(c, pass_lower_division);
    run(c, pass_lower_float);
    run(c, pass_lower_wide);
    run(c, pass_unroll_partly);
    settle(c);
    regroup(c);

    if (run(c, pass_merge_narrow))
        settle(c);
    run(c, pass_hoist_scalar_loads);
    run(c, pass_merge_memory);
    if (run(c, pass_scalarize))
        run(c, pass_number_values);
    run(c, pass_hoist_invariants);
    run(c, pass_chain_sums);
    run(c, pass_dead_code);
    run(c, pass_sink_into_arms);
    if (run(c, pass_guard_selects))
        run(c, pass_hoist_scalar_loads);
    if (run(c, pass_lower_non_uniform))
        run(c, pass_dead_code);
    run(c, pass_analyze_divergence);
    for (uint32_t i = index_of(gcn_select); pass_at(i); i++)
        run_pass(c, pass_at(i));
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

/* The caller gives the arenas that last, the options and the steps. */
static bool compile_module(struct compilation *c, const struct shader_source *source,
                           struct spirv_module module, struct error *error)
{
    struct arena scratch = {0};
    struct error failure = {0};
    c->path = source->path;
    c->bug = c->options->injected_bug ? bug_find(c->options->injected_bug) : BUG_NONE;
    c->scratch = &scratch;
    c->error = &failure;
    create_program(c);
    if (compile_check_options(c->options, c->error) && spirv_read(c, source, module)) {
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
    *c = (struct compilation){
        .arena = arena, .output = arena, .options = options, .steps_left = steps};
    return compile_module(c, source, *module, error) ? c : NULL;
}

struct program *compile_shader(struct arena *arena, const struct shader_source *source,
                               const struct compile_options *options, struct compile_stats *stats,
                               struct error *error)
{
    struct arena own = {0};
    struct compilation c = {
        .arena = &own, .output = arena, .options = options, .steps_left = UINT32_MAX};
    struct spirv_module module;
    bool compiled = spirv_from_source(&own, source, &module, error) &&
                    compile_module(&c, source, module, error);
    arena_free(&own);
    if (compiled && stats)
        *stats = c.stats;
    return compiled ? c.program : NULL;
}
