/* What an ELF file or assembly text holds, on its way to becoming a program. */
#ifndef ISA_OBJECT_OBJECT_H
#define ISA_OBJECT_OBJECT_H

#include "isa/object/metadata.h"
#include "isa/program.h"

enum { IMAGE_SIZE_LIMIT = 1 << 30, SECTION_ALIGNMENT_LIMIT = 1 << 16 };

#define MESA_CONFIG_SECTION ".AMDGPU.config"

/* R_AMDGPU_ relocation types (LLVM's AMDGPUUsage). */
enum fixup_type {
    FIXUP_NONE = 0,
    FIXUP_ABS32_LO = 1,
    FIXUP_ABS32_HI = 2,
    FIXUP_ABS64 = 3,
    FIXUP_REL32 = 4,
    FIXUP_REL64 = 5,
    FIXUP_ABS32 = 6,
    FIXUP_GOTPCREL = 7,
    FIXUP_GOTPCREL32_LO = 8,
    FIXUP_GOTPCREL32_HI = 9,
    FIXUP_REL32_LO = 10,
    FIXUP_REL32_HI = 11,
    FIXUP_RELATIVE64 = 13,
    FIXUP_REL16 = 14,
};

struct fixup {
    enum fixup_type type;
    uint64_t place, symbol, addend;
    bool is_constant; /* the symbol is a number, not an offset in the image */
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
    struct bytes mesa_config;
    ARRAY(struct register_value) pal_registers;
};

/* Applies the fixups, sorts the symbols, and finds and checks the kernels. */
bool object_finish(struct object *object, struct error *error);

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
