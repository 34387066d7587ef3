/* One --arg: a value, a buffer made from a file or saved to one, or a size of LDS. */
#ifndef DRIVER_ARGUMENT_H
#define DRIVER_ARGUMENT_H

#include "driver/scene/data_type.h"
#include "util/file.h"

enum argument_kind { ARGUMENT_VALUE, ARGUMENT_BUFFER, ARGUMENT_LOCAL };

/* With LLVM's numbers. */
enum address_space {
    ADDRESS_SPACE_FLAT,
    ADDRESS_SPACE_GLOBAL,
    ADDRESS_SPACE_GDS,
    ADDRESS_SPACE_LOCAL,
    ADDRESS_SPACE_CONSTANT,
    ADDRESS_SPACE_PRIVATE,
    ADDRESS_SPACE_CONSTANT32,
    ADDRESS_SPACE_FAT_BUFFER,
    ADDRESS_SPACE_BUFFER_RESOURCE,
};

/* The address of the target, a buffer, is added to the number at `offset` of an argument's data.
 * So that can hold an offset into the target, or be the first 64 bits of a buffer descriptor. Any
 * number of pointers in one address space may share a target, which is one output of the run. */
struct argument_pointer {
    uint64_t offset;
    enum address_space space;
    const struct argument *target;
};

static inline uint32_t pointer_bytes(enum address_space space)
{
    const bool is_short = space == ADDRESS_SPACE_GDS || space == ADDRESS_SPACE_LOCAL ||
                          space == ADDRESS_SPACE_PRIVATE || space == ADDRESS_SPACE_CONSTANT32;
    return is_short ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* In a call, a value that holds several of its parameter's type gives one to each lane in turn, and
 * a buffer goes in the address space of its parameter. */
struct argument {
    enum argument_kind kind;
    const char *spec; /* as the user wrote it */
    uint64_t size;
    const uint8_t *data;                  /* NULL for LDS, and for a buffer that starts as zeros */
    const char *output_path;              /* where a buffer is saved after the run, or NULL */
    const char *input_path;               /* where a buffer was read from, or NULL */
    const struct data_type *element_type; /* NULL if none was given */
    ARRAY(struct argument_pointer) pointers;
    const char *name;     /* of a buffer's output; NULL to name it after its parameter */
    const char *variable; /* the device variable that it fills or supplies; NULL for a parameter */
    uint32_t lane_count;  /* in private memory: how many lanes' contents it holds, if not one */
    bool is_inreg;        /* for a call of code that has no signature */
};

/* Takes what docs/commands.md lists, such as "f32=0.5,1", "out:f32=FILE:BYTES", "data:i32=1,0*15",
 * "{i32=7;in=FILE}" or "@counter=i32=5", and reads the input files. */
bool argument_parse(struct arena *arena, const char *spec, struct argument *argument,
                    struct error *error);

/* Several, with those for variables moved to the end. NULL after a failure. */
const struct argument *arguments_parse(struct arena *arena, const char *const *specs,
                                       uint32_t count, struct error *error);

/* Adds the files that a parsed argument reads, and those that it is saved to. */
void argument_list_files(struct arena *arena, const struct argument *argument,
                         struct path_list *inputs, struct path_list *outputs);

/* The type with a name such as "f32", or NULL. */
const struct data_type *argument_type(struct arena *arena, const char *name);

#endif
