/* The compiler's input: source text to a valid SPIR-V module, and that to the IR. */
#ifndef COMPILER_SPIRV_SPIRV_H
#define COMPILER_SPIRV_SPIRV_H

#include <pthread.h>

#include "compiler/compilation.h"

/* The places of words in a module's header, and its length. */
enum { SPIRV_VERSION_WORD = 1, SPIRV_BOUND_WORD = 3, SPIRV_HEADER_WORDS = 5 };

enum {
    SPIRV_1_0 = 0x10000,
    SPIRV_1_3 = 0x10300,
    SPIRV_1_4 = 0x10400,
    SPIRV_1_5 = 0x10500,
    SPIRV_1_6 = 0x10600
};

struct spirv_module {
    const uint32_t *words;
    size_t count;
};

/* Compiles, assembles or copies the source, and validates the result. A crash in glslang or
 * SPIRV-Tools is an error. */
bool spirv_from_source(struct arena *arena, const struct shader_source *source,
                       struct spirv_module *module, struct error *error);

/* isolate.c's. Hold it to call either library outside a fork. */
extern pthread_mutex_t khronos_lock;

enum { FRONT_END_SECONDS = 120 }; /* of CPU time, for one shader */

/* The part of spirv_from_source that runs in a fork. */
bool spirv_translate(struct arena *arena, const struct shader_source *source,
                     struct spirv_module *module, struct error *error);

/* These take any module that has a header. An instruction's length is 0 if it is damaged or past
 * the end. spirv_strip drops source text, debug information and reflection. */
uint32_t spirv_length_at(struct spirv_module module, size_t at);
struct spirv_module spirv_expand_mixed_dots(struct arena *arena, struct spirv_module module);
struct spirv_module spirv_strip(struct arena *arena, struct spirv_module module);

/* Whether a stripped module is certainly valid, in linear time. If not, SPIRV-Tools must decide. */
bool spirv_precheck(struct spirv_module module);

/* Copies a binary source, and strips and expands it. Nothing is validated. */
bool spirv_from_binary(struct arena *arena, const struct shader_source *source,
                       struct spirv_module *module, struct error *error);

/* One instruction in assembly syntax, or just its opcode's name if it needs its context. */
const char *spirv_describe(struct arena *arena, const uint32_t *instruction);

/* Sets compilation->shader, and the kernel's name, stage and interface. */
bool spirv_read(struct compilation *compilation, const struct shader_source *source,
                struct spirv_module module);

#endif
