/* Our compile time as shaders grow. */
#include "tests/bench/compiler/scaling.h"

#include <stdio.h>
#include <string.h>

#include "tests/bench/compiler/radv.h"

/* Arithmetic, loads, branches and loops over a pool of live values. */
static const char *long_shader(struct arena *arena, uint32_t statements)
{
    enum { VALUES = 24, CONSTANTS = 997, BRANCH_EVERY = 16 };
    static const char *const shapes[] = {
        "v%1$u = v%2$u * v%3$u + sqrt(abs(v%1$u)) - %4$u.5;\n",
        "v%1$u = max(v%1$u, data[i + %4$u]) * clamp(v%2$u - v%3$u, 0, 1);\n",
        "v%1$u = mix(v%2$u, v%3$u, fract(v%1$u * %4$u.25));\n",
    };
    static const char *const branches[] = {
        "if (v%2$u > v%3$u) { data[i * 3 + %4$u] = v%1$u; v%1$u = sin(v%2$u); }\n",
        "while (v%1$u < %4$u) v%1$u += exp2(v%2$u) * v%3$u;\n",
    };
    struct text text = {.arena = arena};
    text_append(&text, "#version 450\nlayout(local_size_x = 64) in;\n"
                       "layout(binding = 0) buffer B { float data[]; };\n"
                       "void main() { uint i = gl_GlobalInvocationID.x;\n");
    for (uint32_t i = 0; i < VALUES; i++)
        text_printf(&text, "float v%1$u = data[i * 32 + %1$u];\n", i);
    for (uint32_t i = 0; i < statements; i++) {
        const char *shape = i % BRANCH_EVERY ? shapes[i % COUNT_OF(shapes)]
                                             : branches[i / BRANCH_EVERY % COUNT_OF(branches)];
        text_printf(&text, shape, i % VALUES, (i + 7) % VALUES, (i + 13) % VALUES, i % CONSTANTS);
    }
    for (uint32_t i = 0; i < VALUES; i++)
        text_printf(&text, "data[i * 32 + %1$u] = v%1$u;\n", i);
    text_append(&text, "}\n");
    return text_string(&text);
}

/* When each phase of a compilation ended. */
struct phases {
    double reading, middle, back;
};

static void note_phase(void *context, const char *pass, bool progress,
                       const struct compilation *compilation)
{
    struct phases *phases = context;
    (void)progress;
    if (!strcmp(pass, "read-spirv"))
        phases->reading = cpu_seconds();
    *(compilation->machine.code ? &phases->back : &phases->middle) = cpu_seconds();
}

static bool time_long_shader(struct compile_options options, uint32_t statements,
                             struct error *error)
{
    struct arena arena = {0};
    const char *glsl = long_shader(&arena, statements);
    struct shader_source source = {LANGUAGE_GLSL, {(const uint8_t *)glsl, strlen(glsl)}, "long"};
    struct phases phases;
    struct spirv_module module;
    options.observer = (struct pass_observer){note_phase, &phases};
    if (!spirv_from_source(&arena, &source, &module, error))
        return false;
    const double start = cpu_seconds();
    const struct compilation *compiled =
        compile_steps(&arena, &source, &module, &options, UINT32_MAX, error);
    const struct compile_stats stats = compiled ? compiled->stats : (struct compile_stats){0};
    arena_free(&arena);
    if (stats.instructions) {
        double scale = 1e6 / stats.instructions;
        printf("%12u %10.1f %10.1f %10.1f\n", stats.instructions, (phases.reading - start) * scale,
               (phases.middle - phases.reading) * scale, (phases.back - phases.middle) * scale);
    }
    return stats.instructions;
}

bool show_scaling(const struct compile_options *options, struct error *error)
{
    enum { FEWEST = 400, MOST = 25600 };
    bool done = true;
    printf("Microseconds of CPU time for each instruction\n%12s %10s %10s %10s\n", "instructions",
           "reading", "IR passes", "back end");
    for (uint32_t statements = FEWEST; done && statements <= MOST; statements *= 4)
        done = time_long_shader(*options, statements, error);
    return done;
}
