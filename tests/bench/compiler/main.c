/* Our compiler beside ACO: instructions, VGPRs, occupancy and compile time.
 *
 *     compiler_bench [--gpu CHIP] [--listing] SHADER...     .vert, .frag, .comp and .spv files
 *     compiler_bench [--gpu CHIP] --scaling                 our time as shaders grow
 *
 * RADV compiles whole pipelines, so a vertex or fragment shader gets a partner that keeps all its
 * varyings alive. Both compilers are timed on both stages, from the same valid SPIR-V to machine
 * code. RADV trusts its input. Our time is given without and with the checks that a user gets, and
 * a fork's time counts. */
#include <math.h>
#include <stdio.h>

#include "compiler/compilation.h"
#include "compiler/gcn/occupancy.h"
#include "tests/bench/compiler/radv.h"
#include "tests/bench/compiler/scaling.h"

enum { REPEATS = 3 }; /* the fastest counts */
enum { INSTRUCTIONS, VGPRS, WAVES, TIME, VALIDATED_TIME, COLUMNS };

struct bench {
    struct compile_options options;
    struct radv radv;
    bool listing;
    double log_ratios[COLUMNS];
    uint32_t shaders, fewer_waves;
    struct error error;
};

static struct shader_source binary_source(const struct pipeline_stage *stage, const char *path)
{
    return (struct shader_source){
        .language = LANGUAGE_SPIRV,
        .code = {(const uint8_t *)stage->module.words, 4 * stage->module.count},
        .path = path,
        .any_stage = true,
    };
}

static bool prepare_stage(struct bench *bench, struct arena *arena, struct shader_source source,
                          struct pipeline_stage *stage)
{
    if (!spirv_from_source(arena, &source, &stage->module, &bench->error))
        return false;
    source = binary_source(stage, source.path);
    const struct compilation *compilation =
        compile_steps(arena, &source, &stage->module, &bench->options, UINT32_MAX, &bench->error);
    if (!compilation)
        return false;
    stage->kernel = compilation->kernel;
    stage->figures = (struct figures){compilation->stats.instructions,
                                      (uint32_t)align_up(compilation->stats.vgprs, 4)};
    return true;
}

/* Both have worked before. */
static void time_stage(struct bench *bench, const struct pipeline_stage *stage, double *compiling,
                       double *validating)
{
    const struct shader_source source = binary_source(stage, "");
    struct arena arena = {0};
    struct spirv_module module;
    const double start = cpu_seconds();
    spirv_from_source(&arena, &source, &module, &bench->error);
    const double validated = cpu_seconds();
    compile_steps(&arena, &source, &module, &bench->options, UINT32_MAX, &bench->error);
    arena_free(&arena);
    *validating += validated - start;
    *compiling += cpu_seconds() - validated;
}

static struct shader_source glsl_source(const char *path, const char *glsl, enum stage kind)
{
    return (struct shader_source){
        LANGUAGE_GLSL, {(const uint8_t *)glsl, strlen(glsl)}, path, .stage = kind};
}

static bool read_source(struct arena *arena, const char *path, struct shader_source *source,
                        struct error *error)
{
    if (path_has_extension(path, ".spv")) {
        *source = (struct shader_source){LANGUAGE_SPIRV, .path = path, .any_stage = true};
        return file_read(arena, path, &source->code, error);
    }
    const char *glsl = file_read_text(arena, path, error);
    if (glsl)
        *source = glsl_source(path, glsl,
                              path_has_extension(path, ".vert")   ? STAGE_VERTEX
                              : path_has_extension(path, ".frag") ? STAGE_FRAGMENT
                                                                  : STAGE_COMPUTE);
    return glsl;
}

static const char *partner_source(struct arena *arena, const struct kernel *kernel)
{
    bool vertex = kernel->stage == STAGE_FRAGMENT;
    struct text head = {.arena = arena}, body = {.arena = arena};
    array_foreach (varying, &kernel->varyings) {
        uint32_t at = varying->location;
        if (at >= MAX_PARAMETERS)
            continue;
        text_printf(&head, "layout(location = %u) %s vec4 v%u;\n", at, vertex ? "out" : "in", at);
        text_printf(&body,
                    vertex ? "v%1$u = vec4(gl_VertexIndex ^ ivec4(1, 2, 3, 4) + 4 * %1$u);\n"
                           : "color += v%1$u;\n",
                    at);
    }
    return arena_printf(arena, "#version 450\n%s%s\n%s}\n", text_string(&head),
                        vertex ? "void main() { gl_Position = vec4(gl_VertexIndex);"
                               : "layout(location = 0) out vec4 color;\n"
                                 "void main() { color = vec4(1);",
                        text_string(&body));
}

static bool prepare_pipeline(struct bench *bench, struct arena *arena, const char *path,
                             struct bench_pipeline *pipeline)
{
    struct shader_source source;
    struct pipeline_stage stage;
    if (!read_source(arena, path, &source, &bench->error) ||
        !prepare_stage(bench, arena, source, &stage))
        return false;
    enum stage kind = stage.kernel->stage;
    pipeline->count = kind == STAGE_COMPUTE ? 1 : 2;
    pipeline->measured = kind == STAGE_FRAGMENT;
    pipeline->stages[pipeline->measured] = stage;
    if (kind == STAGE_COMPUTE)
        return true;
    source = glsl_source("its partner", partner_source(arena, stage.kernel),
                         kind == STAGE_VERTEX ? STAGE_FRAGMENT : STAGE_VERTEX);
    return prepare_stage(bench, arena, source, &pipeline->stages[!pipeline->measured]);
}

static bool measure(struct bench *bench, const struct bench_pipeline *pipeline,
                    struct figures *ours, struct figures *theirs)
{
    double their_best = INFINITY;
    *ours = pipeline->stages[pipeline->measured].figures;
    ours->seconds = ours->validator_seconds = INFINITY;
    for (uint32_t i = 0; i < REPEATS; i++) {
        double compiling = 0, validating = 0;
        for (uint32_t stage = 0; stage < pipeline->count; stage++)
            time_stage(bench, &pipeline->stages[stage], &compiling, &validating);
        if (!radv_compile(&bench->radv, pipeline, theirs, NULL, &bench->error))
            return false;
        ours->seconds = fmin(ours->seconds, compiling);
        ours->validator_seconds = fmin(ours->validator_seconds, validating);
        their_best = fmin(their_best, theirs->seconds);
    }
    theirs->seconds = their_best;
    return true;
}

/* RADV reports more SGPRs than it uses, so only ours are counted against occupancy. */
static void report(struct bench *bench, const char *path, const struct kernel *kernel,
                   struct figures ours, struct figures theirs)
{
    const struct target *target = &bench->options.target;
    uint32_t waves = MIN(waves_with(target, BANK_VGPR, ours.vgprs),
                         waves_with(target, BANK_SGPR, kernel->sgprs - VCC_OPERAND.dwords));
    double pairs[COLUMNS][2] = {
        [INSTRUCTIONS] = {ours.instructions, theirs.instructions},
        [VGPRS] = {ours.vgprs, theirs.vgprs},
        [WAVES] = {waves, waves_with(target, BANK_VGPR, theirs.vgprs)},
        [TIME] = {ours.seconds * 1e3, theirs.seconds * 1e3},
        [VALIDATED_TIME] = {(ours.seconds + ours.validator_seconds) * 1e3, theirs.seconds * 1e3},
    };
    printf("%-24s", basename(path));
    for (uint32_t i = 0; i < COLUMNS; i++) {
        int decimals = i >= TIME ? 2 : 0;
        printf(" %7.*f %6.*f", decimals, pairs[i][0], decimals, pairs[i][1]);
        bench->log_ratios[i] += log(pairs[i][0] / pairs[i][1]);
    }
    printf("\n");
    bench->shaders++;
    bench->fewer_waves += pairs[WAVES][0] < pairs[WAVES][1];
}

static bool compare(struct bench *bench, const char *path)
{
    struct arena arena = {0};
    struct bench_pipeline pipeline = {0};
    struct figures ours, theirs;
    struct text listing = {.arena = &arena};
    bool done = prepare_pipeline(bench, &arena, path, &pipeline) &&
                measure(bench, &pipeline, &ours, &theirs);
    if (done)
        report(bench, path, pipeline.stages[pipeline.measured].kernel, ours, theirs);
    if (done && bench->listing)
        done = radv_compile(&bench->radv, &pipeline, &theirs, &listing, &bench->error);
    fputs(text_string(&listing), stdout);
    arena_free(&arena);
    return done;
}

static bool compare_all(struct bench *bench, char **paths, int count)
{
    if (!radv_open(&bench->radv, &bench->options.target, &bench->error))
        return false;
    printf("%-24s %14s %14s %14s %14s %14s\n", bench->options.target.name, "instructions", "VGPRs",
           "waves", "milliseconds", "with validator");
    printf("%-24s%s\n", "",
           "    ours    ACO    ours    ACO    ours    ACO    ours   RADV    ours   RADV");
    for (int i = 0; i < count; i++) {
        if (!compare(bench, paths[i]))
            printf("%-24s left out: %s\n", basename(paths[i]), bench->error.message);
        bench->error = (struct error){0};
    }
    radv_close(&bench->radv);
    if (!bench->shaders)
        return fail(&bench->error, STATUS_BAD_INPUT, "no shader could be measured");
    printf("%-24s", "ours / theirs, geomean");
    for (uint32_t i = 0; i < COLUMNS; i++)
        printf(" %14.3f", exp(bench->log_ratios[i] / bench->shaders));
    printf("\n%u shaders, %u of them at lower occupancy than ACO\n", bench->shaders,
           bench->fewer_waves);
    return true;
}

static bool run(struct bench *bench, int argc, char **argv)
{
    int next = 1;
    for (; next < argc && argv[next][0] == '-'; next++) {
        if (!strcmp(argv[next], "--scaling"))
            return show_scaling(&bench->options, &bench->error);
        if (!strcmp(argv[next], "--listing"))
            bench->listing = true;
        else if (strcmp(argv[next], "--gpu") != 0 || next + 1 == argc)
            break;
        else if (!target_parse(argv[++next], &bench->options.target, &bench->error))
            return false;
    }
    if (next == argc || argv[next][0] == '-')
        return fail(&bench->error, STATUS_BAD_INPUT,
                    "usage: compiler_bench [--gpu CHIP] (--scaling | [--listing] SHADER...)");
    return compare_all(bench, argv + next, argc - next);
}

int main(int argc, char **argv)
{
    struct bench bench = {.options.target = *target_default()};
    setlinebuf(stdout);
    if (!run(&bench, argc, argv))
        fprintf(stderr, "compiler_bench: %s\n", bench.error.message);
    return bench.error.status;
}
