/* Launches a kernel as an HSA runtime does. */
#ifndef DRIVER_KERNEL_LAUNCH_H
#define DRIVER_KERNEL_LAUNCH_H

#include "driver/device.h"
#include "util/text.h"

/* In the message of a fault at a symbol that the program does not define, after its name. */
#define UNDEFINED_SYMBOL_FAULT "is reached but not defined (--link supplies it)"

/* The bytes of one explicit argument, which for a buffer are its address. */
struct launch_argument {
    const void *bytes; /* NULL to ask for `size` bytes of LDS */
    uint64_t size;
};

struct launch {
    const struct program *program;
    uint64_t code;
    const struct kernel *kernel;
    uint32_t dimensions;
    uint32_t grid[3], group[3]; /* in work-items; 1 on the axes that are not used */
    uint64_t global_offset[3];

    /* They must match the kernel's metadata. Without any, they are laid out as in a C struct. */
    const struct launch_argument *arguments;
    uint32_t argument_count;
    uint32_t dynamic_lds_bytes; /* after the kernel's own */
    bool keeps_caches;          /* as in struct dispatch_call */

    /* For a call, which has no explicit arguments: runs in place of the dispatch. */
    bool (*call)(void *context, struct shader_state *shader, struct error *error);
    void *context;
    uint32_t code_object_version; /* where no metadata lists the hidden arguments; 0 for 5 */
};

/* With no OS in the triple, the grid's sizes come before the arguments. */
static inline uint32_t kernarg_start(enum abi abi)
{
    return abi == ABI_NONE ? 9 * sizeof(uint32_t) : 0;
}

enum parameter_kind { PARAMETER_VALUE, PARAMETER_BUFFER, PARAMETER_LOCAL, PARAMETER_OPAQUE };

/* The kernel's explicit arguments are the first this many of kernel->args. */
uint32_t kernel_parameter_count(const struct kernel *kernel);
enum parameter_kind kernel_parameter_kind(const struct kernel_arg *arg);

/* The most work-items that the kernel takes in one group. */
uint32_t kernel_group_limit(const struct kernel *kernel);

/* The shape that the kernel requires, or else a large one that divides the grid. */
void kernel_choose_group(const struct kernel *kernel, const uint32_t grid[3], uint32_t group[3]);

/* Whether the group's shape is one that the kernel was built for. */
bool kernel_check_group(const struct kernel *kernel, const uint32_t group[3], struct error *error);

/* The kernel's own LDS, the dynamic LDS and that of its arguments. */
uint64_t launch_lds_bytes(const struct launch *launch);

/* Appends to `printed` what the kernel prints, even if it then faults. */
bool launch_run(struct device *device, const struct launch *launch, struct text *printed,
                struct error *error);

#endif
