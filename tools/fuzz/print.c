/* Writes a program as a scene. */
#include <inttypes.h>
#include <string.h>

#include "tools/fuzz/program.h"
#include "util/text.h"

enum { INDENT = 4 };

struct sections {
    struct text directives, globals, first, last, buffers, bindings;
    uint32_t binding_count;
};

static void print_node(struct text *text, const struct fuzz_node *node)
{
    const char *rest = node->rule->text;

    array_foreach (hole, &node->holes) {
        const char *mark = strchr(rest, HOLE_MARK);
        text_append_bytes(text, rest, mark - rest);
        print_node(text, hole);
        rest = mark + 2;
    }
    text_append(text, rest);
}

static void append_optional(struct text *text, const char *string)
{
    text_append(text, string ? string : "");
}

/* The result says for each declaration whether the body needs it, directly or not. */
static const bool *find_needed(struct arena *arena, uint32_t themes, const char *body)
{
    bool *needed = arena_array(arena, bool, fuzz_declaration_count);
    struct text code = {.arena = arena};

    text_append(&code, body);
    for (uint32_t i = fuzz_declaration_count; i--;) {
        const struct fuzz_declaration *declaration = &fuzz_declarations[i];
        needed[i] = themes_allow(themes, declaration->themes) &&
                    strstr(text_string(&code), declaration->name);
        if (needed[i]) {
            append_optional(&code, declaration->first);
            append_optional(&code, declaration->last);
        }
    }
    return needed;
}

static void declare(struct sections *sections, const struct fuzz_declaration *declaration)
{
    const char *name = declaration->name;

    append_optional(&sections->directives, declaration->directives);
    append_optional(&sections->globals, declaration->global);
    append_optional(&sections->first, declaration->first);
    append_optional(&sections->last, declaration->last);
    if (declaration->buffer)
        text_printf(&sections->buffers, "BUFFER %s %s\n", name, declaration->buffer);
    if (declaration->attachment)
        text_printf(&sections->bindings, "  BIND BUFFER %s AS %s\n", name, declaration->attachment);
    if (declaration->block) {
        uint32_t binding = sections->binding_count++;
        text_printf(&sections->globals, "layout(binding = %u) %s\n", binding, declaration->block);
        text_printf(&sections->bindings,
                    "  BIND BUFFER %s AS storage DESCRIPTOR_SET 0 BINDING %u\n", name, binding);
    }
}

/* A block opens at the end of a line, and closes at the start of one. */
static void append_indented(struct text *text, const char *lines)
{
    int depth = 0;

    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        depth -= *lines == '}';
        text_printf(text, "%*s%.*s\n", depth * INDENT, "", (int)(end - lines), lines);
        depth += end[-1] == '{';
    }
}

static void print_shader(struct text *scene, const struct fuzz_launch *launch,
                         const struct sections *sections, const char *body)
{
    struct text glsl = {.arena = scene->arena};

    text_printf(&glsl, "#version 450\n%s", text_string(&sections->directives));
    if (launch->groups)
        text_printf(&glsl, "layout(local_size_x = %u) in;\n", launch->group_size);
    text_printf(&glsl, "%svoid main() {\n%s%s%s}\n", text_string(&sections->globals),
                text_string(&sections->first), body, text_string(&sections->last));

    text_printf(scene, "SHADER %s random GLSL\n", launch->groups ? "compute" : "fragment");
    append_indented(scene, text_string(&glsl));
    text_append(scene, "END\n\n");
}

/* The rectangle's edges cut through quads, which then have helper lanes. */
static void print_pipeline(struct text *scene, const struct fuzz_launch *launch,
                           const char *bindings)
{
    if (launch->groups)
        text_printf(scene, "PIPELINE compute main\n  ATTACH random\n%sEND\n\nRUN main %u 1 1\n",
                    bindings, launch->groups);
    else
        text_printf(scene,
                    "SHADER vertex cover PASSTHROUGH\n"
                    "PIPELINE graphics main\n  ATTACH cover\n  ATTACH random\n"
                    "  FRAMEBUFFER_SIZE 8 8\n%sEND\n\nRUN main DRAW_RECT POS 1 1 SIZE 6 5\n",
                    bindings);
}

const char *fuzz_scene(struct arena *arena, const struct fuzz_program *program)
{
    const struct text empty = {.arena = arena};
    struct sections sections = {empty, empty, empty, empty, empty, empty};
    struct text body = empty, scene = empty;

    print_node(&body, &program->body);
    const bool *needed = find_needed(arena, program->themes, text_string(&body));
    for (uint32_t i = 0; i < fuzz_declaration_count; i++) {
        if (needed[i])
            declare(&sections, &fuzz_declarations[i]);
    }
    text_printf(&scene, "#!amber\n# From gcnsim fuzz --seed %" PRIu64 "\n# gcnsim: %s\n\n",
                program->seed, program->options);
    print_shader(&scene, program->launch, &sections, text_string(&body));
    text_printf(&scene, "%s\n", text_string(&sections.buffers));
    print_pipeline(&scene, program->launch, text_string(&sections.bindings));
    return text_string(&scene);
}
