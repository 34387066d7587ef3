#include "frontend/cli/crash.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/trap.h"

static int exit_status = STATUS_BAD_INPUT;

/* Other threads are still at work, so no exit handlers run. Unfinished outputs have no name. */
void untrapped_out_of_memory(void)
{
    struct error error;

    fail_out_of_memory(&error);
    fflush(stdout);
    fprintf(stderr, "gcnsim: %s\n", error.message);
    _exit(exit_status);
}

/* jansson would leave out the values that it had no room for. */
static void *allocate_for_json(size_t size)
{
    void *memory = malloc(size);

    if (!memory)
        out_of_memory();
    return memory;
}

void exit_when_out_of_memory(int status)
{
    exit_status = status;
    json_set_alloc_funcs(allocate_for_json, free);
}
