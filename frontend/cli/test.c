/* gcnsim test: visual regression over folders of shaders and scenes. */
#include "frontend/cli/jobs.h"
#include "frontend/cli/results.h"
#include "tools/regress/golden.h"
#include "util/parallel.h"

struct suite {
    struct golden_options options;
    ARRAY(const char *) paths;
    json_t **results;
    bool keeps_pictures;
};

static void run_one(void *context, uint64_t index)
{
    const struct suite *suite = context;
    struct arena arena = {0};
    struct test_result result = golden_test(&arena, suite->paths.items[index], suite->options);

    if (!suite->keeps_pictures)
        result.golden = result.actual = result.difference = (struct image){0};
    suite->results[index] = result_json(&result);
    cli_print_result(suite->results[index]);
    arena_free(&arena);
}

static bool read_options(const struct invocation *invocation, struct golden_options *options,
                         struct error *error)
{
    uint64_t tolerance = 0;

    options->settings = invocation->settings;
    options->update = cli_value(invocation, OPTION_UPDATE);
    if (options->update && options->settings.injected_bug)
        return fail(error, STATUS_BAD_INPUT, "--update with --inject would make the bug golden");
    if (!cli_number(invocation, OPTION_TOLERANCE, 0, UINT8_MAX, &tolerance, error))
        return false;
    options->tolerance = (uint32_t)tolerance;
    return cli_number(invocation, OPTION_MAX_CYCLES, 1, INT64_MAX, &options->max_cycles, error) &&
           cli_job_options(invocation, &options->job, error);
}

static bool choose_tests(const struct invocation *invocation, struct suite *suite,
                         struct error *error)
{
    struct test_paths found = {0};
    struct shard shard;

    if (!shard_parse(cli_value(invocation, OPTION_SHARD), &shard, error))
        return false;
    for (char **path = invocation->operands; *path; path++) {
        uint32_t before = found.paths.count;
        if (!golden_find_tests(invocation->arena, *path, &found, error))
            return false;
        if (found.paths.count == before)
            return fail(error, STATUS_BAD_INPUT, "%s has no .frag, .amber or shader .bin file",
                        *path);
    }
    for (uint32_t i = 0; i < found.paths.count; i++) {
        if (shard_takes(shard, i))
            array_push(invocation->arena, &suite->paths, found.paths.items[i]);
    }
    return true;
}

static bool run_tests(const struct invocation *invocation, json_t *results, struct error *error)
{
    struct suite suite = {.keeps_pictures = cli_value(invocation, OPTION_HTML) ||
                                            cli_value(invocation, OPTION_JSON)};

    if (!read_options(invocation, &suite.options, error) ||
        !choose_tests(invocation, &suite, error))
        return false;
    suite.results = arena_array(invocation->arena, json_t *, suite.paths.count);
    parallel_for(invocation->settings.gpu.threads, suite.paths.count, run_one, &suite);
    for (uint32_t i = 0; i < suite.paths.count; i++)
        json_array_append_new(results, suite.results[i]);
    return true;
}

static bool merge_shards(const struct invocation *invocation, json_t *results, struct error *error)
{
    for (char **path = invocation->operands; *path; path++) {
        if (!results_merge(results, *path, error))
            return false;
    }
    for (size_t i = 0; i < json_array_size(results); i++)
        cli_print_result(json_array_get(results, i));
    return true;
}

static bool test(struct invocation *invocation, struct error *error)
{
    json_t *results = json_array();

    if ((cli_value(invocation, OPTION_MERGE) ? merge_shards : run_tests)(invocation, results,
                                                                         error))
        return cli_finish_results(invocation, results, error);
    json_decref(results);
    return false;
}

const struct command test_command = {
    .name = "test",
    .usage = "PATH... [OPTION]...",
    .summary = "Compare shaders and scenes with their golden images",
    .details =
        "A folder stands for every .frag, .amber and shader .bin below it. FILE's golden image\n"
        "is FILE.png, and FILE.json may give its size, time, tolerance and max_cycles.\n"
        "Failed expectations and checker findings fail a test too.\n",
    .examples = "gcnsim test shaders --html report\n"
                "gcnsim test my-shaders --update\n"
                "gcnsim test shaders --inject lost-clamp --junit results.xml\n"
                "gcnsim test shaders --shard 1/2 --json part1.json\n"
                "gcnsim test --merge part1.json part2.json --html report",
    .options = {OPTION_UPDATE, OPTION_TOLERANCE, OPTION_MAX_CYCLES, RESULT_OPTIONS, OPTION_MERGE,
                OPTION_SIZE, OPTION_TIME, CHIP_OPTIONS, COMPILER_OPTIONS, OPTION_THREADS,
                OPTION_MAX_STEPS},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = test,
};
