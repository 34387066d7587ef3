/* The machine IR of any stage as code that the simulator can run. */
#ifndef COMPILER_GCN_LISTING_H
#define COMPILER_GCN_LISTING_H

#include "compiler/compilation.h"
#include "isa/inst.h"

struct listing {
    struct inst *insts; /* each counts as 4 bytes in branch offsets */
    uint32_t *lines;    /* in the source, for each instruction; 0 if unknown */
    uint32_t count;
    struct bytes constant_data; /* follows the last instruction */
    struct kernel kernel;       /* launches it, from instruction 0 */
    /* The hardware's rules that hold so far. Whole quad mode always does. */
    bool allocated, has_waits, has_wait_states;
};

/* For an observer, once compilation->machine.code is set. It works on a copy, where it runs the
 * lowering passes that are still to come before allocation, without any injected bug. Strings and
 * arrays in the kernel are those of the compilation's output arena. */
struct listing gcn_listing(struct arena *arena, const struct compilation *compilation);

#endif
