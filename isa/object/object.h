/* What an ELF file or assembly text holds, on its way to becoming a program. */
#ifndef ISA_OBJECT_OBJECT_H
#define ISA_OBJECT_OBJECT_H

#include "isa/object/metadata.h"
#include "isa/program.h"

enum { IMAGE_SIZE_LIMIT = 1 << 30, SECTION_ALIGNMENT_LIMIT = 1 << 16 };

#define MESA_CONFIG_SECTION ".AMDGPU.config"

struct fixup {
    enum fixup_type type;
    uint64_t place, symbol, addend;
    bool is_constant;      /* the symbol is a number, not an offset in the image */
    const char *undefined; /* the symbol's name, if it has no value yet */
    bool is_weak;
};

/* A variable that llc leaves to the linker to place. One of no size is dynamic LDS. */
struct lds_variable {
    const char *name;
    uint32_t size, alignment;
};

/* A hardware register's dword address and value, as PAL and Mesa objects list them. */
struct register_value {
    uint32_t address, value;
};

struct object {
    struct arena *arena;
    struct program *program; /* with its target, image, sections and symbols */
    ARRAY(struct fixup) fixups;
    const msgpack_object *metadata;    /* HSA's or PAL's */
    ARRAY(struct symbol) code_headers; /* symbols that name an amd_kernel_code_t */
    ARRAY(struct lds_variable) lds_variables;
    struct bytes mesa_config;
    ARRAY(struct register_value) pal_registers;
};

/* Applies the fixups, sorts the symbols, and finds and checks the kernels. */
bool object_finish(struct object *object, struct error *error);

/* link.c. The first leaves the fixups of undefined symbols as the program's imports. The others
 * resolve those that depend on the kernel. */
bool object_apply_fixups(struct object *object, struct error *error);
void object_take_scratch_imports(struct object *object);
void object_allot_lds(struct object *object);

/* What is wrong with the place or the type of a fixup, or NULL. */
const char *fixup_flaw(const struct program *program, enum fixup_type type, uint64_t place);

/* Gives a shader that has just been added the user SGPRs through which it reaches scratch. */
void object_set_up_scratch(struct object *object, struct kernel *kernel);

/* The debug sections must have been relocated. */
struct Elf;
void object_read_dwarf(struct object *object, struct Elf *elf);

/* Each adds the kernels that its kind of description gives. */
bool object_add_hsa_kernels(struct object *object, struct error *error);
bool object_add_graphics_kernels(struct object *object, struct error *error);

/* Starts a kernel whose code is at `entry`, with the register counts that rsrc1 gives. */
struct kernel *object_add_kernel(struct object *object, const char *name, uint64_t entry,
                                 uint32_t rsrc1, uint32_t rsrc2);

/* By offset, as they are in a finished program. The next two functions need that order. */
void program_sort_symbols(struct program *program);

/* The index of the first symbol at the offset or after it. */
uint32_t program_first_symbol_from(const struct program *program, uint64_t offset);

/* Up to the end of the function that starts there, or failing that of its section. */
uint64_t program_code_size_at(const struct program *program, uint64_t entry);

#endif
