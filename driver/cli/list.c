/* gcnsim list: the chips, the compiler's passes, and the bugs that can be injected. */
#include <stdio.h>
#include <string.h>

#include "driver/cli/cli.h"

static void list_gpus(void)
{
    const struct target *target;

    printf("%-10s %-7s %4s %5s %9s %7s %9s\n", "name", "gfx", "cus", "mhz", "mem-gbps", "L2 KiB",
           "f64 rate");
    for (uint32_t i = 0; (target = target_at(i)); i++) {
        printf("%-10s %-7s %4u %5u %9u %7u %6s%-3u%s\n", target->name, target->gfx_name,
               target->cus, target->mhz, target->mem_gbps,
               target->l2_slices * target->l2_slice_bytes / 1024, "1/", target->f64_rate,
               target == target_default() ? " (default)" : "");
    }
}

static bool list(struct invocation *invocation, struct error *error)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } topics[] = {{"gpus", list_gpus}};

    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (strcmp(invocation->operands[0], topics[i].name) == 0) {
            topics[i].print();
            return true;
        }
    }
    return fail(error, STATUS_BAD_INPUT, "'%s' is not gpus, passes or bugs",
                invocation->operands[0]);
}

const struct command list_command = {
    .name = "list",
    .usage = "gpus|passes|bugs",
    .summary = "List the chips, the compiler's passes or the bugs that can be injected",
    .examples = "gcnsim list gpus\n"
                "gcnsim list bugs",
    .min_operands = 1,
    .max_operands = 1,
    .run = list,
};
