/* GLSL and HLSL, which glslang compiles. It takes only Vulkan's GLSL, so OpenGL's and Shadertoy's
 * are rewritten first: their directives before the preprocessor, and the rest after it. */
#ifndef COMPILER_GLSL_GLSL_H
#define COMPILER_GLSL_GLSL_H

#include "compiler/spirv/spirv.h"

/* Before the names that we add, and those of the shader's that Vulkan's GLSL would refuse. */
#define GLSL_PREFIX "gcnsim_"

const char *glsl_original_name(const char *name);

enum glsl_dialect { GLSL_VULKAN = 1, GLSL_OPENGL = 2 };

/* dialect.c: the dialects that the text may be in, as bits. */
uint32_t glsl_dialects(const char *text);

/* Whether it has Shadertoy's mainImage, and surely no function main. */
bool glsl_is_shadertoy(const char *text);

/* OpenGL's text, for a preprocessor of GLSL 4.60. */
const char *glsl_update_directives(struct arena *arena, const char *text);

/* Which of Shadertoy's channels are not 2D, as bits. Its source does not say. */
struct channel_shapes {
    uint32_t cubes, volumes;
};

/* These take preprocessed text, in this order: legacy.c, built_ins.c, samplers.c and layout.c. With
 * `hides_built_ins`, the shader's functions replace the built-in ones of their names, rather than
 * overload them. */
const char *glsl_update_words(struct arena *arena, const char *text, enum stage stage,
                              bool hides_built_ins);
const char *glsl_add_built_ins(struct arena *arena, const char *text,
                               const struct shader_source *source, struct channel_shapes shapes);
const char *glsl_extract_samplers(struct arena *arena, const char *text);
const char *glsl_add_layouts(struct arena *arena, const char *text, enum stage stage);

/* glslang.c: has it set up for the source's #version, without showing it the source. */
void glslang_make_built_ins(const struct shader_source *source);

/* The dialect means nothing to HLSL. */
bool glslang_compile(struct arena *arena, const struct shader_source *source,
                     enum glsl_dialect dialect, struct spirv_module *module, struct error *error);

#endif
