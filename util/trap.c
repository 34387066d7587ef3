#include "util/trap.h"

#include <stdlib.h>

/* Not in dynamic TLS, which can crash LeakSanitizer in a host that ends with our threads parked. */
static _Thread_local struct trap *innermost __attribute__((tls_model("initial-exec")));

void trap_set(struct trap *trap)
{
    trap->outer = innermost;
    innermost = trap;
}

void trap_remove(const struct trap *trap)
{
    innermost = trap->outer;
}

__attribute__((weak)) void untrapped_out_of_memory(void)
{
    abort();
}

void out_of_memory(void)
{
    struct trap *trap = innermost;

    if (!trap)
        untrapped_out_of_memory();
    trap_remove(trap);
    longjmp(trap->place, 1);
}

bool fail_out_of_memory(struct error *error)
{
    return fail(error, STATUS_BAD_INPUT, "the host is out of memory");
}
