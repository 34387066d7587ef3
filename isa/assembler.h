/* Assembly text in LLVM's syntax, to and from programs. docs/assembly.md describes it. */
#ifndef ISA_ASSEMBLER_H
#define ISA_ASSEMBLER_H

#include "isa/program.h"
#include "util/text.h"

/* Assembles a file's text; `path` is for errors and the line table. With a NULL target, the
 * text's .amdgcn_target or else the default chip is used. */
bool isa_assemble(struct arena *arena, const struct target *target, const char *path,
                  const char *source, struct program *program, struct error *error);

/* Assembles instructions and labels that newlines or semicolons separate. */
bool isa_assemble_words(struct arena *arena, const struct target *target, const char *source,
                        struct bytes *code, struct error *error);

/* Appends a listing of the code that lies in `length` bytes from `offset` of the image; pass 0 and
 * UINT64_MAX for all. Assembling the listing gives the same bytes. */
void program_disassemble(const struct program *program, uint64_t offset, uint64_t length,
                         struct text *text);

/* Appends a compiled shader as text that assembles to the same shader, and can be edited first:
 * branches go to labels, and a block at the end describes the kernel. */
void program_print_shader(const struct program *program, struct text *text);

#endif
