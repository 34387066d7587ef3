/* A .ll or .mir file: its entry points with their signatures, and the llc that compiles it.
 *
 * input_read gives one as input.module, with its code as input.program. To run an entry point, be
 * it a kernel, a function or a shader, make a job of the input with job_options.call_name, and give
 * it a struct argument for each parameter. */
#ifndef DRIVER_LLVM_MODULE_H
#define DRIVER_LLVM_MODULE_H

#include "driver/argument.h"
#include "driver/llvm/llc.h"
#include "isa/program.h"

/* From this version, a workgroup id is given unless the id of its cluster is unused too. */
enum { FIRST_WITH_CLUSTERS = 22 };

/* A scalar or a vector, within a type. A vector's elements follow each other bit by bit. */
struct llvm_field {
    enum { FIELD_INTEGER, FIELD_FLOAT, FIELD_BFLOAT, FIELD_POINTER } kind;
    uint32_t offset;        /* in bytes */
    uint32_t bits, count;   /* of an element, and how many there are */
    uint32_t address_space; /* of a pointer: enum address_space */
    bool is_vector;
};

/* Structs and arrays are flattened. A fat pointer is a buffer resource and then integers. */
struct llvm_type {
    const char *name;
    uint32_t size, alignment; /* as in memory; void has no size */
    ARRAY(struct llvm_field) fields;
};

enum extension { EXTEND_ANY, EXTEND_ZERO, EXTEND_SIGN };

/* Also a result. One that is copied (byval, or byref in a kernel) has the type of what is copied,
 * and takes that as its argument. */
struct llvm_parameter {
    const char *name;
    struct llvm_type type;
    enum extension extension;
    bool is_inreg, is_copied, is_sret, is_noalias, is_used;
    uint32_t alignment;     /* of what is pointed to or copied; 0 if it is not given */
    uint64_t pointee_bytes; /* from sret, byref or dereferenceable; 0 if it is not given */
};

/* With LLVM's numbers. */
enum convention {
    CONVENTION_C = 0,
    CONVENTION_FAST = 8,
    CONVENTION_COLD = 9,
    CONVENTION_SPIR_KERNEL = 76,
    CONVENTION_VS = 87,
    CONVENTION_GS = 88,
    CONVENTION_PS = 89,
    CONVENTION_CS = 90,
    CONVENTION_KERNEL = 91,
    CONVENTION_HS = 93,
    CONVENTION_LS = 95,
    CONVENTION_ES = 96,
    CONVENTION_GFX = 100,
};

struct llvm_attribute {
    const char *name, *value;
};

/* A function that the module defines. */
struct llvm_entry {
    const char *name;    /* of its symbol */
    const char *refusal; /* why it cannot be run, or NULL */
    enum convention convention;
    ARRAY(struct llvm_parameter) parameters;
    struct llvm_parameter result;
    ARRAY(struct llvm_attribute) attributes; /* those in quotes */
    uint32_t group_size[3];                  /* zeros unless it requires one */
    uint32_t min_group_size, max_group_size;
};

struct llvm_variable {
    const char *name;
    struct llvm_type type;
    uint32_t address_space;
    bool is_defined, is_constant;
};

struct llvm_module {
    struct llvm_source source; /* its triple is set by the first compilation */
    struct llc llc;
    const char *ir;               /* the text, or that part of MIR */
    const char *unreadable;       /* why it has no entries and variables, or NULL */
    uint32_t code_object_version; /* 4 or 5, which stand for the two layouts of hidden arguments */
    ARRAY(struct llvm_entry) entries;
    ARRAY(struct llvm_variable) variables;
};

/* Compiles the source with module->llc, and then reads its signatures. A source with no AMDGPU
 * triple gets HSA's, or Mesa's if llc refuses that. */
bool llvm_module_open(struct arena *arena, struct llvm_module *module, const struct target *target,
                      struct program *program, struct error *error);

/* For a copy of an open module, with another llc. */
bool llvm_module_compile(struct arena *arena, const struct llvm_module *module,
                         const struct target *target, struct program *program, struct error *error);

/* The last step of that: reads an object, and tells its kernels what only the IR knows. */
bool llvm_module_load(struct arena *arena, const struct llvm_module *module, struct bytes object,
                      struct program *program, struct error *error);

/* MIR starts with its IR as a YAML block, if it has any. Line numbers are kept. */
const char *llvm_ir_of_mir(struct arena *arena, const char *text);

/* Fills in the entries and variables. */
bool llvm_read_signatures(struct arena *arena, struct llvm_module *module, struct error *error);

/* These give NULL if there is none. */
const struct llvm_entry *llvm_find_entry(const struct llvm_module *module, const char *name);
const char *llvm_attribute(const struct llvm_entry *entry, const char *name);
const char *convention_name(enum convention convention); /* as in IR: "amdgpu_ps", "ccc" */

static inline bool convention_is_kernel(enum convention convention)
{
    return convention == CONVENTION_KERNEL || convention == CONVENTION_SPIR_KERNEL;
}

static inline bool convention_is_function(enum convention convention)
{
    return convention <= CONVENTION_COLD || convention == CONVENTION_GFX;
}

static inline bool convention_is_shader(enum convention convention)
{
    return !convention_is_kernel(convention) && !convention_is_function(convention);
}

/* A number in an attribute, or the default. */
uint64_t llvm_attribute_number(const struct llvm_entry *entry, const char *name,
                               uint64_t otherwise);

/* The MODE register that the entry point was compiled for. */
uint32_t llvm_entry_mode(const struct llvm_entry *entry);

/* Which of the PROPERTY_ pointers and ids the entry point's attributes leave it with. */
uint32_t llvm_implicit_inputs(const struct llvm_module *module, const struct llvm_entry *entry);

/* Whether its stack is reached with scratch_ instructions, and not through a descriptor. */
bool llvm_uses_flat_scratch(const struct llvm_module *module, const struct llvm_entry *entry,
                            enum gfx_level gfx);

/* The field of a type that is one pointer, or NULL. */
const struct llvm_field *llvm_type_pointer(const struct llvm_type *type);

/* How to show and compare values. A bfloat is an integer there, and a wide integer is several. */
const struct data_type *llvm_data_type(struct arena *arena, const struct llvm_type *type);

#endif
