/* Lack of host memory. Allocations do not return it: they jump to the thread's innermost trap,
 * which every way into the library sets:
 *
 *     SET_TRAP;
 *     if (TRAP_SPRUNG)
 *         return fail_out_of_memory(error);
 *
 * The trap lasts to the end of the block. What the abandoned functions had allocated for
 * themselves is lost, and what they were changing may be half changed. */
#ifndef UTIL_TRAP_H
#define UTIL_TRAP_H

#include <setjmp.h>

#include "util/error.h"

/* What a function reads after the jump has not changed since it set the trap. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

struct trap {
    jmp_buf place;
    struct trap *outer;
};

#define SET_TRAP                                            \
    __attribute__((cleanup(trap_remove))) struct trap trap; \
    trap_set(&trap)
#define TRAP_SPRUNG setjmp(trap.place)

void trap_set(struct trap *trap);
void trap_remove(const struct trap *trap);

/* Removes the innermost trap, and jumps to it. */
_Noreturn void out_of_memory(void);

/* Called on a thread that has no trap. It aborts, unless the program has its own definition. */
_Noreturn void untrapped_out_of_memory(void);

/* Returns false. */
bool fail_out_of_memory(struct error *error);

#endif
