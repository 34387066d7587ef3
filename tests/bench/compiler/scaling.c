/* Our compile time as shaders grow. */
#include "tests/bench/compiler/scaling.h"

#include <stdio.h>
#include <string.h>

#include "tests/bench/compiler/radv.h"

/* Each statement has arithmetic or a load, on three of a pool of live values. */
static const struct shape {
    const char *name;
    uint32_t values;
    uint32_t branch_every; /* so many statements, or 0 */
    uint32_t loop_depth;   /* of nests that follow each other */
} shapes[] = {
    {"straight line", 24},         {"mixed", 24, 16},
    {"many blocks", 24, 2},        {"deep loops", 24, 0, 24},
    {"many live values", 600, 16},
};

static void write_statement(struct text *text, const struct shape *shape, uint32_t i)
{
    enum { CONSTANTS = 997 };
    static const char *const plain[] = {
        "v%1$u = v%2$u * v%3$u + sqrt(abs(v%1$u)) - %4$u.5;\n",
        "v%1$u = max(v%1$u, data[i + %4$u]) * clamp(v%2$u - v%3$u, 0, 1);\n",
        "v%1$u = mix(v%2$u, v%3$u, fract(v%1$u * %4$u.25));\n",
    };
    static const char *const branches[] = {
        "if (v%2$u > v%3$u) { data[i * 3 + %4$u] = v%1$u; v%1$u = sin(v%2$u); }\n",
        "while (v%1$u < %4$u) v%1$u += exp2(v%2$u) * v%3$u;\n",
    };
    const uint32_t every = shape->branch_every, values = shape->values;
    text_printf(text,
                every && i % every == 0 ? branches[i / every % COUNT_OF(branches)]
                                        : plain[i % COUNT_OF(plain)],
                i % values, (i + 7) % values, (i + 13) % values, i % CONSTANTS);
}

static const char *long_shader(struct arena *arena, const struct shape *shape, uint32_t statements)
{
    enum { STATEMENTS_PER_LOOP = 8 };
    struct text text = {.arena = arena};
    uint32_t depth = 0;
    text_append(&text, "#version 450\nlayout(local_size_x = 64) in;\n"
                       "layout(binding = 0) buffer B { float data[]; };\n"
                       "void main() { uint i = gl_GlobalInvocationID.x;\n");
    for (uint32_t i = 0; i < shape->values; i++)
        text_printf(&text, "float v%1$u = data[i * %2$u + %1$u];\n", i, shape->values);
    for (uint32_t i = 1; i <= statements; i++) {
        write_statement(&text, shape, i);
        const bool nests = shape->loop_depth && i % STATEMENTS_PER_LOOP == 0;
        if (nests && depth < shape->loop_depth && i < statements)
            text_printf(&text, "while (v%u < %u) {\n", depth++, i);
        else if (nests || i == statements)
            for (; depth; depth--)
                text_append(&text, "}\n");
    }
    for (uint32_t i = 0; i < shape->values; i++)
        text_printf(&text, "data[i * %2$u + %1$u] = v%1$u;\n", i, shape->values);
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

/* From a binary on, with its checks. */
static bool time_long_shader(struct arena *arena, struct compile_options options,
                             const struct shape *shape, uint32_t statements, struct error *error)
{
    const char *glsl = long_shader(arena, shape, statements);
    struct shader_source source = {
        LANGUAGE_GLSL, {(const uint8_t *)glsl, strlen(glsl)}, shape->name};
    struct phases phases;
    struct spirv_module module;
    struct compile_stats stats;
    options.observer = (struct pass_observer){note_phase, &phases};
    if (!spirv_from_source(arena, &source, &module, error))
        return false;
    source.language = LANGUAGE_SPIRV;
    source.code = (struct bytes){(const uint8_t *)module.words, 4 * module.count};
    const double start = cpu_seconds();
    if (!compile_shader(arena, &source, &options, &stats, error))
        return false;
    const double scale = 1e6 / stats.instructions;
    printf("%-18s %12u %10.1f %10.1f %10.1f %10.1f\n", shape->name, stats.instructions,
           (phases.reading - start) * scale, (phases.middle - phases.reading) * scale,
           (phases.back - phases.middle) * scale, (phases.back - start) * scale);
    return true;
}

bool show_scaling(const struct compile_options *options, struct error *error)
{
    enum { FEWEST = 400, MOST = 25600 };
    bool done = true;
    printf("Microseconds of CPU time for each instruction\n%-18s %12s %10s %10s %10s %10s\n",
           "shape", "instructions", "reading", "IR passes", "back end", "all");
    for (uint32_t i = 0; i < COUNT_OF(shapes); i++) {
        for (uint32_t statements = FEWEST; done && statements <= MOST; statements *= 4) {
            struct arena arena = {0};
            done = time_long_shader(&arena, *options, &shapes[i], statements, error);
            arena_free(&arena);
        }
    }
    return done;
}
