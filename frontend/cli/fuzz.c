/* gcnsim fuzz: random shaders through diff. */
#include "tools/fuzz/fuzz.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "frontend/cli/results.h"
#include "util/parallel.h"
#include "util/shell.h"

enum { DEFAULT_COUNT = 1000 };

#define SETTINGS CHIP_OPTIONS, COMPILER_OPTIONS

struct campaign {
    const struct invocation *invocation;
    uint64_t first_seed, count;
    struct shard shard;
    json_t *results; /* guarded by the lock of stdout */
    atomic_uint_fast64_t passed;
};

/* By a failure or by Ctrl-C. Programs that have started still finish, and reports are written. */
static atomic_bool stopped;

static void stop(int signal_number)
{
    stopped = true;
    signal(signal_number, SIG_DFL);
}

static void append_diff_command(struct text *text, const struct invocation *invocation,
                                const char *path)
{
    static const enum option_id settings[] = {SETTINGS};

    text_append(text, "gcnsim diff");
    shell_append_word(text, path);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct option_info *option = cli_option_info(settings[i]);
        array_foreach (value, &invocation->values[settings[i]]) {
            text_printf(text, " --%s", option->name);
            if (option->value_name)
                shell_append_word(text, *value);
        }
    }
}

/* The path, or NULL. */
static const char *save_scene(struct arena *arena, const struct campaign *campaign,
                              const char *name, const char *scene, struct error *error)
{
    const char *folder = cli_value(campaign->invocation, OPTION_FOLDER);
    const char *path = arena_printf(arena, "%s/%s.amber", folder ? folder : ".", name);

    return file_write(path, scene, strlen(scene), error) ? path : NULL;
}

/* The message holds the scene too, so that a report from another machine is complete. */
static const char *describe(struct arena *arena, const struct campaign *campaign, const char *name,
                            const struct fuzz_failure *failure)
{
    struct text message = {.arena = arena};
    struct error error;
    const char *path = save_scene(arena, campaign, name, failure->scene, &error);

    text_printf(&message, "%s\n%s\n", failure->message, failure->scene);
    if (path) {
        text_append(&message, "To see it again: ");
        append_diff_command(&message, campaign->invocation, path);
    } else {
        text_append(&message, error.message);
    }
    return text_string(&message);
}

static void add_failure(struct campaign *campaign, const struct test_result *result)
{
    json_t *json = result_json(result);

    if (!cli_value(campaign->invocation, OPTION_KEEP_GOING))
        stopped = true;
    flockfile(stdout);
    cli_print_result(json);
    json_array_append_new(campaign->results, json);
    funlockfile(stdout);
}

static void try_seed(struct arena *arena, struct campaign *campaign, uint64_t seed)
{
    const char *name = arena_printf(arena, "fuzz-%" PRIu64, seed);
    struct error error;

    if (cli_value(campaign->invocation, OPTION_SAVE_ALL) &&
        !save_scene(arena, campaign, name, fuzz_seed_scene(arena, seed), &error)) {
        add_failure(campaign, &(struct test_result){name, error.status, .message = error.message});
        return;
    }
    const struct fuzz_failure *failure = fuzz_seed(arena, seed, &campaign->invocation->settings);
    if (failure)
        add_failure(campaign,
                    &(struct test_result){name, failure->status,
                                          .message = describe(arena, campaign, name, failure)});
    else
        campaign->passed++;
}

static void run_one(void *context, uint64_t index)
{
    struct campaign *campaign = context;
    struct arena arena = {0};

    if (!stopped && shard_takes(campaign->shard, index))
        try_seed(&arena, campaign, campaign->first_seed + index);
    arena_free(&arena);
}

/* All that passed share one result, which keeps the reports small. */
static json_t *passes_json(const struct campaign *campaign)
{
    struct arena *arena = campaign->invocation->arena;
    const uint64_t passed = campaign->passed;
    json_t *json = result_json(&(struct test_result){
        .name = arena_printf(arena, "fuzz --seed %" PRIu64 " --count %" PRIu64 " --shard %u/%u",
                             campaign->first_seed, campaign->count, campaign->shard.index + 1,
                             campaign->shard.count),
        .message = arena_printf(arena, "programs that passed: %" PRIu64, passed),
    });

    json_object_set_new(json, "count", json_integer((json_int_t)passed));
    return json;
}

static bool fuzz(struct invocation *invocation, struct error *error)
{
    struct campaign campaign = {invocation, .first_seed = 1, .count = DEFAULT_COUNT};

    if (!cli_number(invocation, OPTION_SEED, 0, INT64_MAX, &campaign.first_seed, error) ||
        !cli_number(invocation, OPTION_PROGRAMS, 1, INT32_MAX, &campaign.count, error) ||
        !shard_parse(cli_value(invocation, OPTION_SHARD), &campaign.shard, error) ||
        !fuzz_check_settings(&invocation->settings, error))
        return false;

    campaign.results = json_array();
    signal(SIGINT, stop);
    parallel_for(invocation->settings.gpu.threads, campaign.count, run_one, &campaign);
    json_array_append_new(campaign.results, passes_json(&campaign));
    return cli_finish_results(invocation, campaign.results, error);
}

const struct command fuzz_command = {
    .name = "fuzz",
    .usage = "[OPTION]...",
    .summary = "Look for miscompiles in random shaders",
    .details = "Each seed gives one program, with its own chip and options, which goes through\n"
               "'gcnsim diff'. One that fails is reduced, and saved as fuzz-SEED.amber.\n",
    .examples = "gcnsim fuzz --inject lost-clamp\n"
                "gcnsim fuzz\n"
                "gcnsim fuzz --seed 5000 --count 200 --gpu tahiti --keep-going --folder found\n"
                "gcnsim fuzz --count 20000 --shard 1/4 --json part1.json",
    .options = {OPTION_SEED, OPTION_PROGRAMS, OPTION_KEEP_GOING, OPTION_FOLDER, OPTION_SAVE_ALL,
                RESULT_OPTIONS, SETTINGS, OPTION_THREADS},
    .run = fuzz,
};
