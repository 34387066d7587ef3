/* gcnsim info: what a file offers to run. */
#include "tools/info.h"

#include <stdio.h>

#include "frontend/cli/claims.h"
#include "tools/capture/summary.h"
#include "util/json_file.h"

static bool describe_capture(const struct invocation *invocation, const struct capture *capture,
                             struct error *error)
{
    const char *json_path = cli_value(invocation, OPTION_JSON);
    struct text text = {.arena = invocation->arena};
    struct capture_summary summary;

    if (!capture_summarize(invocation->arena, capture,
                           (struct gpu_options){capture->target, .fast = true}, &summary, error))
        return false;
    capture_summary_print(&summary, &text);
    fputs(text.chars, stdout);
    return !json_path || json_file_write(capture_summary_json(&summary), json_path, error);
}

static bool describe(struct invocation *invocation, struct error *error)
{
    const char *json_path = cli_value(invocation, OPTION_JSON);
    struct text text = {.arena = invocation->arena};
    struct input input;

    if (!input_read(invocation->arena, invocation->operands[0], &invocation->settings, &input,
                    error) ||
        !cli_claim_inputs(invocation, &input.other_files, error))
        return false;
    if (input.capture)
        return describe_capture(invocation, input.capture, error);
    if (input.module && input.module->unreadable)
        fprintf(stderr, "gcnsim: warning: no signatures: %s\n", input.module->unreadable);
    const struct program *program =
        input_program(invocation->arena, &input, &invocation->settings, error);
    if (!program)
        return false;
    json_t *info = info_json(invocation->arena, program, input.module);
    info_print(info, &text);
    fputs(text.chars, stdout);
    if (json_path)
        return json_file_write(info, json_path, error);
    json_decref(info);
    return true;
}

const struct command info_command = {
    .name = "info",
    .usage = "FILE",
    .summary = "List a file's entry points with their arguments, or a capture's launches",
    .details = "Also lists device variables, and symbols that the file uses and does not define.\n"
               "Only LLVM IR has the signatures of functions and shaders.\n",
    .examples = "gcnsim info scale.hsaco\n"
                "gcnsim info test.ll --gpu gfx900 --llc llc-22 --json info.json",
    .options = {OPTION_JSON, OPTION_GPU, OPTION_LLC, OPTION_LINK},
    .min_operands = 1,
    .max_operands = 1,
    .run = describe,
};
