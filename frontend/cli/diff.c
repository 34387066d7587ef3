/* gcnsim diff: hunts for the pass that changes a job's result, or compares two jobs. */
#include <stdio.h>
#include <string.h>

#include "frontend/cli/jobs.h"
#include "tools/capture/diff.h"
#include "tools/diff/verdict.h"
#include "tools/llvm/hunt.h"

static bool compares_two(const struct invocation *invocation)
{
    return invocation->operand_count == 2 || invocation->values[OPTION_GPU].count > 1;
}

/* With two files, two chips or two llc, each side takes its own. */
static bool open_subject(struct invocation *invocation, uint32_t side, struct diff_subject *subject,
                         struct error *error)
{
    const char *path = invocation->operands[MIN(side, invocation->operand_count - 1)];

    subject->settings = invocation->settings;
    if (!cli_job_options(invocation, &subject->options, error))
        return false;
    if (invocation->values[OPTION_GPU].count == 2 &&
        !settings_set(&subject->settings, "gpu", invocation->values[OPTION_GPU].items[side], error))
        return false;
    if (invocation->values[OPTION_LLC].count == 2)
        subject->settings.llc = invocation->values[OPTION_LLC].items[side];
    if (!subject->options.width && !compares_two(invocation)) {
        subject->options.width = DIFF_FRAME_WIDTH;
        subject->options.height = DIFF_FRAME_HEIGHT;
    }
    subject->job = cli_open_job(invocation, path, &subject->options, &subject->settings, error);
    return subject->job;
}

static bool compare_subjects(const struct invocation *invocation,
                             const struct diff_subject subjects[2], uint64_t tolerance,
                             struct diff_result *result, struct error *error)
{
    if (subjects[0].job->kind != JOB_CAPTURE && subjects[1].job->kind != JOB_CAPTURE)
        return diff_pair(invocation->arena, subjects, tolerance, result, error);
    if (cli_value(invocation, OPTION_ULPS))
        return fail(error, STATUS_BAD_INPUT,
                    "--ulps is not for captures, whose rounding is measured");
    return diff_captures(invocation->arena, subjects, result, error);
}

static bool compare_two(struct invocation *invocation, struct diff_result *result,
                        struct error *error)
{
    struct diff_subject subjects[2];
    uint64_t tolerance = 0;

    if (invocation->values[OPTION_GPU].count > 2)
        return fail(error, STATUS_BAD_INPUT, "--gpu may be given twice at most");
    return cli_number(invocation, OPTION_ULPS, 0, UINT32_MAX, &tolerance, error) &&
           open_subject(invocation, 0, &subjects[0], error) &&
           open_subject(invocation, 1, &subjects[1], error) &&
           compare_subjects(invocation, subjects, tolerance, result, error);
}

static bool hunt_in_llvm(struct invocation *invocation, struct diff_result *result,
                         struct error *error)
{
    const uint32_t llc_count = invocation->values[OPTION_LLC].count;
    struct input input;
    struct llvm_hunt hunt = {&input,
                             invocation->settings,
                             .reference_llc =
                                 llc_count == 2 ? invocation->values[OPTION_LLC].items[0] : NULL,
                             .seed = 1,
                             .is_thorough = cli_value(invocation, OPTION_THOROUGH),
                             .skips_blame = cli_value(invocation, OPTION_NO_BLAME)};

    if (cli_value(invocation, OPTION_STATE))
        return fail(error, STATUS_BAD_INPUT, "--state is for comparing two files or two chips");
    return cli_number(invocation, OPTION_SEED, 0, UINT64_MAX, &hunt.seed, error) &&
           cli_job_options(invocation, &hunt.options, error) &&
           input_read(invocation->arena, invocation->operands[0], &hunt.settings, &input, error) &&
           cli_claim_inputs(invocation, &input.other_files, error) &&
           (input.module ||
            fail(error, STATUS_BAD_INPUT, "%s is not LLVM IR as text", input.path)) &&
           llvm_hunt(invocation->arena, &hunt, result, error);
}

static bool hunt(struct invocation *invocation, struct diff_result *result, struct error *error)
{
    enum diff_effort effort =
        cli_value(invocation, OPTION_THOROUGH) ? EFFORT_THOROUGH : EFFORT_FITTED;
    struct diff_subject subject;

    if (cli_value(invocation, OPTION_ULPS))
        return fail(error, STATUS_BAD_INPUT, "--ulps is for comparing two files or two chips");
    if (path_has_extension(invocation->operands[0], ".ll") ||
        path_has_extension(invocation->operands[0], ".mir"))
        return hunt_in_llvm(invocation, result, error);
    if (!open_subject(invocation, 0, &subject, error) ||
        !diff_hunt(invocation->arena, &subject, effort, result, error))
        return false;
    return result->stage_count ||
           fail(error, STATUS_BAD_INPUT,
                "%s runs no GLSL or SPIR-V, so it has no passes: compare it with a second file",
                invocation->operands[0]);
}

static const char *evidence_path(const struct invocation *invocation, const char *ending)
{
    const char *folder = cli_value(invocation, OPTION_SAVE);
    const char *name = cli_name_after(invocation->arena, invocation->operands[0], ending);
    return folder ? arena_printf(invocation->arena, "%s/%s", folder, name) : name;
}

static bool save_evidence(const struct invocation *invocation, const struct diff_result *result,
                          struct error *error)
{
    const struct {
        const char *ending;
        const struct image *image;
        const char *text;
    } files[] = {
        {"-reference.png", &result->reference},   {"-actual.png", &result->actual},
        {"-difference.png", &result->difference}, {"-before.ir", .text = result->before},
        {"-after.ir", .text = result->after},
    };
    const char *label = "\nsaved           ";

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = evidence_path(invocation, files[i].ending), *text = files[i].text;
        if (!text && !(files[i].image && files[i].image->pixels))
            continue;
        if (!(text || cli_value(invocation, OPTION_SAVE)
                  ? cli_claim_output
                  : cli_claim_default_output)(invocation, path, error))
            return false;
        if (text ? !file_write(path, text, strlen(text), error)
                 : !image_write(files[i].image, path, error))
            return false;
        printf("%-16s %s\n", label, path);
        label = "";
    }
    return true;
}

static bool report(const struct invocation *invocation, const struct diff_result *result,
                   struct error *error)
{
    const char *json_path = cli_value(invocation, OPTION_JSON);
    struct text text = {.arena = invocation->arena};

    verdict_print(result, &text);
    fputs(text_string(&text), stdout);
    if (json_path && !json_file_write(verdict_json(result), json_path, error))
        return false;
    if (result->verdict == DIFF_SAME)
        return true;
    if (result->verdict == DIFF_SKIPPED)
        return fail(error, STATUS_UNSUPPORTED, "%s: no entry point could be judged",
                    invocation->operands[0]);
    if (save_evidence(invocation, result, error))
        *error = (struct error){.status = STATUS_MISMATCH};
    return false;
}

static bool run_diff(struct invocation *invocation, struct error *error)
{
    struct diff_result result;

    if (invocation->values[OPTION_LLC].count > 2)
        return fail(error, STATUS_BAD_INPUT, "--llc may be given twice at most");
    bool judged = compares_two(invocation) ? compare_two(invocation, &result, error)
                                           : hunt(invocation, &result, error);

    return judged && report(invocation, &result, error);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "FILE [OTHER] [OPTION]...",
    .summary = "Find the pass that miscompiles a shader or LLVM IR, or compare two binaries",
    .details =
        "With one FILE, runs its shaders after each pass and names the first that changes the\n"
        "result. A lone fragment shader is then drawn at 160x90 without --size.\n"
        "With a .ll or .mir FILE, runs each entry point on made-up inputs, and names the wrong\n"
        "instruction and llc's pass. Of two --llc, the first is the reference.\n"
        "With OTHER, or with --gpu twice, runs both on the same inputs; the first is the reference.\n"
        "Of two captures, names the first launch whose output differs by more than rounding.\n"
        "A difference gives status 1, and saves the pictures and the IR around the pass.\n",
    .examples = "gcnsim diff shaders/bugs/lost-clamp.amber --inject lost-clamp\n"
                "gcnsim diff k.ll --gpu gfx900 --llc 'llc-22 -global-isel'\n"
                "gcnsim diff good.gcncap new.gcncap\n"
                "gcnsim diff shader.frag --gpu tahiti --gpu vega10\n"
                "gcnsim diff good.hsaco new.hsaco --bisect --grid 1024 --group 64 \\\n"
                "    --arg in=x.bin --arg out=y.bin:4096",
    .options = {OPTION_SAVE, OPTION_JSON, OPTION_THOROUGH, OPTION_ULPS, OPTION_BISECT, OPTION_SEED,
                OPTION_NO_BLAME, JOB_OPTIONS, CHIP_OPTIONS, MODEL_OPTIONS, OPTION_HOST,
                COMPILER_OPTIONS},
    .min_operands = 1,
    .max_operands = 2,
    .run = run_diff,
};
