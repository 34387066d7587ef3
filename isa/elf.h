/* Programs as AMDGPU ELF files. docs/assembly.md describes the kinds. */
#ifndef ISA_ELF_H
#define ISA_ELF_H

#include "isa/program.h"

bool is_elf(struct bytes file);

/* Reads a shader.bin, an HSA code object, or a PAL or Mesa object. program->target becomes the
 * file's own. The program lives in the arena. Errors do not name the file. */
bool program_read_elf(struct arena *arena, struct bytes file, struct program *program,
                      struct error *error);

/* Clang's offload bundles, which hold a code object for each of several chips. */
bool is_bundle(struct bytes file);

/* Finds the entry that runs on the target or, if that is NULL, the first that we can run. */
bool bundle_find(struct arena *arena, struct bytes file, const struct target *target,
                 struct bytes *entry, struct error *error);

/* Makes a shader.bin. A program without sections is written as one .text, and each kernel gets a
 * symbol if it has none. */
bool program_write_elf(struct arena *arena, const struct program *program, struct bytes *file,
                       struct error *error);

#endif
