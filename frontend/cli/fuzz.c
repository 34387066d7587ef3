/* gcnsim fuzz: random shaders through diff. */
#include "tools/fuzz/fuzz.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "frontend/cli/results.h"
#include "util/parallel.h"

enum { DEFAULT_COUNT = 1000 };

#define SETTINGS CHIP_OPTIONS, OPTION_APPROX, OPTION_JIT, COMPILER_OPTIONS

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
    static const enum option_id settings[] = {SETTINGS, OPTION_NONE};
    json_t *flags = cli_flags(invocation, settings);

    job_append_command(text, path, &(struct job_options){.command = "diff"});
    flags_append(text, flags);
    job_end_command(text, path);
    json_decref(flags);
}

/* A file is replaced only if nothing is lost: it holds this scene, or what the seed gives. */
static bool may_replace(struct arena *arena, const char *path, uint64_t seed, const char *scene)
{
    struct error error;

    if (access(path, F_OK) != 0)
        return true;
    const char *old = file_read_text(arena, path, &error);
    return old && (strcmp(old, scene) == 0 || strcmp(old, fuzz_seed_scene(arena, seed)) == 0);
}

/* The path, or NULL. */
static const char *save_scene(struct arena *arena, const struct campaign *campaign, uint64_t seed,
                              const char *scene, struct error *error)
{
    const char *folder = cli_value(campaign->invocation, OPTION_FOLDER);
    const char *stem = arena_printf(arena, "%s/fuzz-%" PRIu64, folder ? folder : ".", seed);
    const char *path = arena_printf(arena, "%s.amber", stem);

    for (uint32_t copy = 2;
         cli_is_claimed(campaign->invocation, path) || !may_replace(arena, path, seed, scene);
         copy++)
        path = arena_printf(arena, "%s-%u.amber", stem, copy);
    return file_write(path, scene, strlen(scene), error) ? path : NULL;
}

/* The message holds the scene too, so that a report from another machine is complete. */
static const char *describe(struct arena *arena, const struct campaign *campaign, uint64_t seed,
                            const struct fuzz_failure *failure)
{
    struct text message = {.arena = arena};
    struct error error;
    const char *path = save_scene(arena, campaign, seed, failure->scene, &error);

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
        !save_scene(arena, campaign, seed, fuzz_seed_scene(arena, seed), &error)) {
        add_failure(campaign, &(struct test_result){name, error.status, .message = error.message});
        return;
    }
    const struct fuzz_failure *failure = fuzz_seed(arena, seed, &campaign->invocation->settings);
    if (failure)
        add_failure(campaign,
                    &(struct test_result){name, failure->status,
                                          .message = describe(arena, campaign, seed, failure)});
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
    const bool is_cut_short = stopped && !json_array_size(campaign.results);
    json_array_append_new(campaign.results, passes_json(&campaign));

    const char *suite = arena_printf(invocation->arena, "fuzz --seed %" PRIu64 " --count %" PRIu64,
                                     campaign.first_seed, campaign.count);
    json_t *part = cli_part(invocation, suite, campaign.shard);
    if (is_cut_short)
        json_object_set_new(part, "interrupted", json_true());
    return cli_finish_results(invocation,
                              (struct results){campaign.results, json_pack("[o]", part)}, error);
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
