/* Symbols that a program uses and does not define. Until something supplies one, it stands for an
 * address at which nothing is mapped, so it faults only if the code reaches it. */
#ifndef ISA_LINK_H
#define ISA_LINK_H

#include "isa/program.h"

/* Appends the other program, and lets each define the other's imports. */
bool program_link(struct arena *arena, struct program *program, const struct program *other,
                  struct error *error);

/* Both change a copy of the image that is loaded at `base`. The second supplies one import, and
 * returns false if there is none of that name. */
void program_relocate(const struct program *program, uint8_t *image, uint64_t base);
bool program_supply(const struct program *program, uint8_t *image, uint64_t base, const char *name,
                    uint64_t address);

/* NULL if the program has none of that name. */
const struct import *program_first_import(const struct program *program, const char *name);

/* The name of the import that an address falls in, or NULL. */
const char *program_import_at(const struct program *program, uint64_t address);

#endif
