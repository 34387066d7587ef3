/* Our own description of a program: all that its sections and symbols do not tell. */
#ifndef ISA_OBJECT_NOTE_H
#define ISA_OBJECT_NOTE_H

#include "isa/object/metadata.h"
#include "isa/program.h"
#include "util/text.h"

#define NOTE_OWNER "gcnsim"
enum { NOTE_PROGRAM = 1 };

/* As MessagePack, in the ELF note of that owner and type. */
struct bytes note_pack(struct arena *arena, const struct program *program);
bool note_unpack(struct arena *arena, struct bytes note, struct program *program,
                 struct error *error);

/* One kernel as YAML, for assembly text. Its name and the place of its code are left out. */
void note_print_kernel(const struct kernel *kernel, struct text *text);
bool note_unpack_kernel(struct arena *arena, const msgpack_object *root, struct kernel *kernel,
                        struct error *error);

#endif
