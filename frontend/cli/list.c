/* gcnsim list: the chips, their errata and timing, the compiler's passes, and the bugs that can be
 * injected. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "compiler/compilation.h"
#include "frontend/cli/cli.h"
#include "isa/timing.h"

enum { PARAGRAPH_WIDTH = 76 };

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

static void list_timing(void)
{
    printf("%-18s %5s %-8s %5s  %s\n", "name", "value", "origin", "guess", "meaning");
    for (enum timing_constant constant = 0; constant < TIMING_CONSTANT_COUNT; constant++) {
        const struct timing_info *info = timing_info(constant);
        printf("%-18s %5u %-8s %5u  %s\n", info->name, info->value,
               info->is_fitted ? "fitted" : "assumed",
               info->is_fitted ? info->first_guess : info->value, info->text);
    }
}

static void list_passes(void)
{
    const struct pass *pass;

    for (uint32_t i = 0; (pass = pass_at(i)); i++) {
        bool listed = false;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            listed |= strcmp(pass_at(earlier)->name, pass->name) == 0;
        if (!listed)
            printf("%-29s %-8s %-7s %s\n", pass->name,
                   pass->flags & PASS_REQUIRED ? "required" : "optional",
                   pass->flags & PASS_INEXACT ? "inexact" : "exact", pass->summary);
    }
}

/* Prints the text indented, broken into lines at spaces. */
static void print_paragraph(const char *text)
{
    while (*text) {
        const char *space =
            strlen(text) > PARAGRAPH_WIDTH ? memrchr(text, ' ', PARAGRAPH_WIDTH) : NULL;
        int length = space ? (int)(space - text) : (int)strlen(text);
        printf("    %.*s\n", length, text);
        text += length + (space != NULL);
    }
}

static void list_bugs(void)
{
    const struct bug_info *bug;

    for (uint32_t i = 0; (bug = bug_at(i)); i++) {
        printf("%s (in %s)\n", bug->name, bug->pass);
        print_paragraph(bug->story);
        printf("    Source: %s\n", bug->source);
    }
}

/* A whole generation goes by its own name. */
static void print_chips_with(enum quirk quirk)
{
    bool lacks[GFX_LEVEL_COUNT] = {0};
    const char *separator = "";
    const struct target *target;

    for (uint32_t i = 0; (target = target_at(i)); i++)
        lacks[target->gfx] |= !target_has(target, quirk);
    for (uint32_t i = 0; (target = target_at(i)); i++) {
        bool is_first = !i || target_at(i - 1)->gfx != target->gfx;
        if (lacks[target->gfx] ? !target_has(target, quirk) : !is_first)
            continue;
        printf("%s%.*s", separator, lacks[target->gfx] ? INT_MAX : (int)strlen("gfx6"),
               lacks[target->gfx] ? target->name : target->gfx_name);
        separator = ", ";
    }
}

static void list_errata(void)
{
    static const char *const treatments[] = {[MODELLED] = "modelled",
                                             [REPORTED] = "reported",
                                             [AVOIDED] = "disputed, but our compiler heeds it",
                                             [LISTED] = "not simulated"};

    for (enum quirk quirk = 0; quirk < QUIRK_COUNT; quirk++) {
        const struct quirk_info *info = quirk_info(quirk);
        printf("%s (", info->name);
        print_chips_with(quirk);
        printf("): %s\n", treatments[info->treatment]);
        print_paragraph(info->text);
        if (info->wait_states)
            printf("    Wait states: %u\n", info->wait_states);
        printf("    Source: %s\n", info->source);
    }
}

static bool list(struct invocation *invocation, struct error *error)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } topics[] = {{"gpus", list_gpus},
                  {"errata", list_errata},
                  {"timing", list_timing},
                  {"passes", list_passes},
                  {"bugs", list_bugs}};

    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (strcmp(invocation->operands[0], topics[i].name) == 0) {
            topics[i].print();
            return true;
        }
    }
    return fail(error, STATUS_BAD_INPUT, "'%s' is not gpus, errata, timing, passes or bugs",
                invocation->operands[0]);
}

const struct command list_command = {
    .name = "list",
    .usage = "gpus|errata|timing|passes|bugs",
    .summary = "List the chips, their errata and timing, the compiler's passes or its bugs",
    .examples = "gcnsim list gpus\n"
                "gcnsim list bugs",
    .min_operands = 1,
    .max_operands = 1,
    .run = list,
};
