/* Declares what OpenGL and Shadertoy give a shader, as far as it uses them, and brings it their
 * axes: y runs upwards, and clip space has z from -w to w. */
#include <ctype.h>
#include <stdlib.h>

#include "compiler/glsl/glsl.h"
#include "compiler/glsl/tokens.h"
#include "util/bits.h"

enum { VERTEX = 1 << STAGE_VERTEX, FRAGMENT = 1 << STAGE_FRAGMENT, ANY = 7 };
enum { MAX_IMPLICIT_LENGTH = 8 };

static const struct built_in {
    uint32_t stages;
    const char *names, *declaration;
} built_ins[] = {
#define BUILT_IN(...) {__VA_ARGS__},
#include "compiler/glsl/built_ins.def"
#undef BUILT_IN
};

/* It matches the driver's struct frame_constants. */
static const char frame_block[] =
    "layout(push_constant) uniform GcnsimFrame { vec2 resolution; float time; int frame; "
    "vec4 mouse, date; vec3 size; float time_step, frame_rate; } gcnsim_frame;";

static const char channel_sizes[] =
    "vec3[4] gcnsim_channel_sizes() { return vec3[](gcnsim_size(iChannel0), "
    "gcnsim_size(iChannel1), gcnsim_size(iChannel2), gcnsim_size(iChannel3)); }";

/* Shadertoy declares its own names. A plain uniform with any of the names gets the value too. */
static const struct frame_input {
    const char *type, *value, *shadertoy_names, *other_names;
} frame_inputs[] = {
    {"vec3", "gcnsim_frame.size", "iResolution",
     "resolution u_resolution uResolution RENDERSIZE v2Resolution"},
    {"float", "gcnsim_frame.time", "iTime iGlobalTime", "time u_time uTime TIME fGlobalTime"},
    {"float", "gcnsim_frame.time_step", "iTimeDelta iGlobalDelta", "u_delta TIMEDELTA"},
    {"int", "gcnsim_frame.frame", "iFrame iGlobalFrame", "u_frame FRAMEINDEX"},
    {"float", "gcnsim_frame.frame_rate", "iFrameRate", ""},
    {"vec4", "gcnsim_frame.mouse", "iMouse", "u_mouse uMouse"},
    {"vec2", "gcnsim_frame.mouse.xy / gcnsim_frame.resolution", "", "mouse"},
    {"vec4", "gcnsim_frame.date", "iDate", "u_date DATE"},
    {"float", "44100.0", "iSampleRate", ""},
    {"float[4]",
     "float[](gcnsim_frame.time, gcnsim_frame.time, gcnsim_frame.time, "
     "gcnsim_frame.time)",
     "iChannelTime", ""},
    {"vec3[4]", "gcnsim_channel_sizes()", "iChannelResolution", ""},
};

struct editor {
    struct arena *arena;
    const struct shader_source *source;
    struct tokens tokens;
    struct declarations declarations;
    const char *prologue; /* it grows at the front, so that what a part needs comes before it */
    struct text epilogue;
    bool is_shadertoy;
};

static void prepend(struct editor *editor, const char *text)
{
    editor->prologue = arena_printf(editor->arena, "%s %s", text, editor->prologue);
}

/* The name in its global declaration, or NULL. */
static struct token *find_global(const struct editor *editor, const char *name)
{
    array_foreach (declaration, &editor->declarations) {
        if (declaration->function && token_is(declaration->function, name))
            return declaration->function;
        array_foreach (variable, &declaration->variables) {
            if (token_is(variable->name, name))
                return variable->name;
        }
    }
    return NULL;
}

static bool lacks(const struct editor *editor, const char *name)
{
    return tokens_find(&editor->tokens, name) && !find_global(editor, name);
}

static void replace_all(struct editor *editor, const char *name, const char *text)
{
    array_foreach (token, &editor->tokens) {
        if (token_is(token, name))
            token->text = text;
    }
}

/* Of an array whose length comes from its indices. */
static uint32_t implicit_length(const struct editor *editor, const char *name)
{
    unsigned long length = 1;

    array_foreach (token, &editor->tokens) {
        if (!token_is(token, name))
            continue;
        if (!token_is(token + 1, "[") || !isdigit((unsigned char)*token[2].text) ||
            !token_is(token + 3, "]"))
            return MAX_IMPLICIT_LENGTH;
        length = MAX(length, strtoul(token[2].text, NULL, 0) + 1);
    }
    return MIN(length, MAX_IMPLICIT_LENGTH);
}

static const char *fill_in(const struct editor *editor, const char *pattern, const char *name)
{
    struct text text = {.arena = editor->arena};

    for (; *pattern; pattern++) {
        if (*pattern == '$')
            text_append(&text, name);
        else if (*pattern == '@')
            text_printf(&text, "%u", implicit_length(editor, name));
        else
            text_append_bytes(&text, *pattern == '#' ? strchr(name, '\0') - 1 : pattern, 1);
    }
    return text.chars;
}

/* A redeclaration, such as "varying vec4 gl_TexCoord[];", gives way to ours. */
static void erase_redeclaration(const struct editor *editor, const char *name)
{
    array_foreach (declaration, &editor->declarations) {
        if ((declaration->variables.count == 1 &&
             token_is(declaration->variables.items->name, name)))
            tokens_erase(declaration->first, declaration->end + 1);
    }
}

static void add_built_in(struct editor *editor, const char *pattern, const char *name)
{
    const char *new_name = arena_printf(editor->arena, GLSL_PREFIX "%s", name);
    const struct tokens ours = tokens_read(
        editor->arena,
        arena_printf(editor->arena, "%s %s", editor->prologue, text_string(&editor->epilogue)),
        true);

    if (strncmp(name, "gl_", strlen("gl_")) == 0)
        erase_redeclaration(editor, name);
    if (!lacks(editor, name) && !tokens_find(&ours, new_name))
        return;
    replace_all(editor, name, new_name);
    prepend(editor, fill_in(editor, pattern, new_name));
}

static void add_opengl_built_ins(struct editor *editor)
{
    for (const struct built_in *row = built_ins + COUNT_OF(built_ins); row-- > built_ins;) {
        char *names = arena_strdup(editor->arena, row->names);
        while (names && get_bit(row->stages, editor->source->stage))
            add_built_in(editor, row->declaration, strsep(&names, " "));
    }
}

/* 0 for what is no scalar or vector. */
static uint32_t count_components(const char *type)
{
    if (word_is_among(type, "vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4"))
        return strchr(type, '\0')[-1] - '0';
    return word_is_among(type, "float int uint");
}

/* What the frame has for a uniform, or NULL. */
static const char *frame_value(struct arena *arena, const char *type, const struct token *name)
{
    for (const struct frame_input *row = frame_inputs; row < frame_inputs + COUNT_OF(frame_inputs);
         row++) {
        const uint32_t wanted = count_components(type), given = count_components(row->type);
        if (!word_is_among(name->text, row->shadertoy_names) &&
            !word_is_among(name->text, row->other_names))
            continue;
        if (token_is(name + 1, "["))
            return given ? NULL : row->value;
        if (wanted && wanted <= given && (wanted == 1) == (given == 1))
            return arena_printf(arena, "%s(%s)", type, row->value);
    }
    return NULL;
}

static bool is_set_by_option(const struct shader_source *source, const char *name)
{
    for (uint32_t i = 0; source->options && i < source->options->uniforms.count; i++) {
        if (option_sets_variable(source->options->uniforms.items[i], glsl_original_name(name)))
            return true;
    }
    return false;
}

/* A plain uniform that no option sets becomes a global, if it has an initialiser or the frame has
 * a value for it. Each variable gets a statement of its own. */
static void settle_uniforms(struct editor *editor, const struct declaration *declaration)
{
    struct arena *arena = editor->arena;
    const struct token *first_name = declaration->variables.items->name;
    const char *qualifiers = tokens_join(arena, declaration->first, declaration->type);
    const char *type = tokens_join(arena, declaration->type, first_name);

    tokens_erase(declaration->first, first_name);
    array_foreach (variable, &declaration->variables) {
        const bool is_set = is_set_by_option(editor->source, variable->name->text);
        const char *value = is_set || variable->initializer
                                ? NULL
                                : frame_value(arena, type + strspn(type, " "), variable->name);
        if (is_set && variable->initializer)
            tokens_erase(variable->initializer, variable->end);
        variable->name->space =
            arena_printf(arena, "%s %s %s ", variable->name->space,
                         value || (variable->initializer && !is_set) ? "" : qualifiers, type);
        if (*variable->end->text)
            variable->end->text = value ? arena_printf(arena, " = %s;", value) : ";";
    }
}

static void add_shadertoy_inputs(struct editor *editor)
{
    for (const struct frame_input *row = frame_inputs; row < frame_inputs + COUNT_OF(frame_inputs);
         row++) {
        for (char *names = arena_strdup(editor->arena, row->shadertoy_names); names;) {
            const char *name = strsep(&names, " ");
            if (*name && lacks(editor, name))
                prepend(editor,
                        arena_printf(editor->arena, "%s %s = %s;", row->type, name, row->value));
        }
    }
}

static void add_channels(struct editor *editor, struct channel_shapes shapes)
{
    const bool needs_sizes = tokens_find(&editor->tokens, "iChannelResolution");

    if (needs_sizes) {
        prepend(editor, "vec3[4] gcnsim_channel_sizes(); "
                        "vec3 gcnsim_size(sampler2D s) { return vec3(textureSize(s, 0), 1); } "
                        "vec3 gcnsim_size(samplerCube s) { return vec3(textureSize(s, 0), 1); } "
                        "vec3 gcnsim_size(sampler3D s) { return vec3(textureSize(s, 0)); }");
        text_append(&editor->epilogue, channel_sizes);
    }
    for (uint32_t n = 0; n < SHADERTOY_CHANNELS; n++) {
        const char *name = arena_printf(editor->arena, "iChannel%u", n);
        const char *shape = get_bit(shapes.volumes, n) ? "3D"
                            : get_bit(shapes.cubes, n) ? "Cube"
                                                       : "2D";
        if (needs_sizes ? !find_global(editor, name) : lacks(editor, name))
            prepend(editor,
                    arena_printf(editor->arena, "layout(binding = %u) uniform sampler%s %s;", n,
                                 shape, name));
    }
}

static void add_shadertoy_main(struct editor *editor)
{
    text_printf(&editor->epilogue,
                "void main() { vec4 color = vec4(0); mainImage(color, " GLSL_PREFIX
                "FragCoord.xy); " GLSL_PREFIX "gl_FragColor = %s; }",
                editor->source->use == SOURCE_ALONE ? "vec4(color.rgb, 1)" : "color");
}

/* The rows of a frame run downwards, but those of a buffer or of a scene's target are OpenGL's. */
static void turn_fragments(struct editor *editor)
{
    const enum source_use use = editor->source->use;
    const bool turns = use == SOURCE_ALONE || (use == SOURCE_IN_SCENE && editor->is_shadertoy);
    const bool from_top = tokens_find(&editor->tokens, "origin_upper_left");
    const bool is_integer = tokens_find(&editor->tokens, "pixel_center_integer");

    erase_redeclaration(editor, "gl_FragCoord");
    if (editor->is_shadertoy || tokens_find(&editor->tokens, "gl_FragCoord"))
        prepend(editor, arena_printf(editor->arena,
                                     "vec4 " GLSL_PREFIX "FragCoord = vec4(gl_FragCoord.x, "
                                     "%sgl_FragCoord.y, gl_FragCoord.zw)%s;",
                                     turns != from_top ? "gcnsim_frame.resolution.y - " : "",
                                     is_integer ? " - vec4(0.5, 0.5, 0, 0)" : ""));
    replace_all(editor, "gl_FragCoord", GLSL_PREFIX "FragCoord");
    array_foreach (token, &editor->tokens) {
        if (turns && word_is_among(token->text, "dFdy dFdyFine dFdyCoarse") &&
            !find_global(editor, token->text))
            token->text = arena_printf(editor->arena, " -%s", token->text);
    }
}

static void map_depth(struct editor *editor)
{
    if (!find_global(editor, "main") || !tokens_find(&editor->tokens, "gl_Position"))
        return;
    find_global(editor, "main")->text = GLSL_PREFIX "main";
    text_append(&editor->epilogue, "void main() { " GLSL_PREFIX "main(); "
                                   "gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5; }");
}

const char *glsl_original_name(const char *name)
{
    return name + (strncmp(name, GLSL_PREFIX, strlen(GLSL_PREFIX)) ? 0 : strlen(GLSL_PREFIX));
}

const char *glsl_add_built_ins(struct arena *arena, const char *text,
                               const struct shader_source *source, struct channel_shapes shapes)
{
    struct editor editor = {arena, source, tokens_read(arena, text, true), .prologue = "",
                            .epilogue = {arena}};

    editor.declarations = declarations_read(arena, &editor.tokens, editor.tokens.items + 1);
    editor.is_shadertoy = source->stage == STAGE_FRAGMENT && find_global(&editor, "mainImage") &&
                          !find_global(&editor, "main");
    if (editor.is_shadertoy)
        add_shadertoy_main(&editor);
    if (source->stage == STAGE_FRAGMENT) {
        add_shadertoy_inputs(&editor);
        add_channels(&editor, shapes);
        turn_fragments(&editor);
    } else if (source->stage == STAGE_VERTEX) {
        map_depth(&editor);
    }
    add_opengl_built_ins(&editor);
    array_foreach (declaration, &editor.declarations) {
        if (declaration->storage && token_is(declaration->storage, "uniform") &&
            !declaration->body && declaration->variables.count)
            settle_uniforms(&editor, declaration);
    }
    if (!editor.is_shadertoy) /* the block of plain uniforms marks a shader as OpenGL's */
        prepend(&editor, "uniform float " GLSL_PREFIX ";");

    text = tokens_print(arena, editor.tokens.items, editor.tokens.items + editor.tokens.count);
    const bool needs_frame =
        strstr(text, "gcnsim_frame.") || strstr(editor.prologue, "gcnsim_frame.");
    return arena_printf(arena, "%s %s\n#line 1\n%s\n%s\n", needs_frame ? frame_block : "",
                        editor.prologue, text, text_string(&editor.epilogue));
}
