/* gcnsim test: visual regression over folders of shaders and scenes. */
#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

#include "frontend/cli/results.h"
#include "tools/regress/golden.h"
#include "util/parallel.h"

struct suite {
    struct golden_options options;
    struct found_tests all;
    ARRAY(struct found_test) chosen; /* for this shard */
    struct shard shard;
    uint64_t digest; /* of the names of all tests */
    json_t **results;
    bool keeps_pictures;
};

static void run_one(void *context, uint64_t index)
{
    const struct suite *suite = context;
    struct arena arena = {0};
    struct test_result result = golden_test(&arena, suite->chosen.items[index], suite->options);

    if (!suite->keeps_pictures)
        result.golden = result.actual = result.difference = (struct image){0};
    suite->results[index] = result_json(&result);
    cli_print_result(suite->results[index]);
    arena_free(&arena);
}

static bool read_options(const struct invocation *invocation, struct golden_options *options,
                         struct error *error)
{
    static const enum option_id remembered[] = {OPTION_TIME,    CHIP_OPTIONS,     OPTION_OPTIMIZE,
                                                OPTION_DISABLE, OPTION_MAX_VGPRS, OPTION_NONE};
    uint64_t tolerance = 0;

    options->flags = cli_flags(invocation, remembered);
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

/* Shards may run where the folders have other names. */
static void add_to_digest(struct suite *suite, const char *path)
{
    const char *name = suite->shard.count > 1 ? basename(path) : path;

    suite->digest = crc32(suite->digest, (const Bytef *)name, strlen(name) + 1);
}

static bool choose_tests(const struct invocation *invocation, struct suite *suite,
                         struct error *error)
{
    if (!shard_parse(cli_value(invocation, OPTION_SHARD), &suite->shard, error))
        return false;
    for (char **path = invocation->operands; *path; path++) {
        if (!golden_find_tests(invocation->arena, *path, &suite->all, error))
            return false;
    }
    for (uint32_t i = 0; i < suite->all.tests.count; i++) {
        add_to_digest(suite, suite->all.tests.items[i].path);
        if (shard_takes(suite->shard, i))
            array_push(invocation->arena, &suite->chosen, suite->all.tests.items[i]);
    }
    return true;
}

/* Those of other shards too, which may share the folder. */
static bool claim_tests(const struct invocation *invocation, const struct suite *suite,
                        struct error *error)
{
    struct arena *arena = invocation->arena;

    if (!suite->options.update && !suite->keeps_pictures && !cli_value(invocation, OPTION_JUNIT))
        return true;
    array_foreach (test, &suite->all.tests) {
        const char *path = test->path;
        if (!cli_claim_input(invocation, path, error) ||
            !cli_claim_input(invocation, golden_settings_path(arena, path), error) ||
            !cli_claim_golden(invocation, golden_path(arena, path), error) ||
            (!path_has_extension(path, ".cl") && !cli_claim_files_of(invocation, path, error)))
            return false;
    }
    return true;
}

static bool run_tests(const struct invocation *invocation, struct results results,
                      struct error *error)
{
    struct arena *arena = invocation->arena;
    struct suite suite = {.keeps_pictures = cli_value(invocation, OPTION_HTML) ||
                                            cli_value(invocation, OPTION_JSON)};
    const bool ready = read_options(invocation, &suite.options, error) &&
                       choose_tests(invocation, &suite, error) &&
                       claim_tests(invocation, &suite, error);

    if (ready) {
        suite.results = arena_array(arena, json_t *, suite.chosen.count);
        parallel_for(invocation->settings.gpu.threads, suite.chosen.count, run_one, &suite);
        for (uint32_t i = 0; i < suite.chosen.count; i++)
            json_array_append_new(results.tests, suite.results[i]);
        const char *name = arena_printf(arena, "test of %u files (%08" PRIx64 ")",
                                        suite.all.tests.count, suite.digest);
        json_array_append_new(results.parts, cli_part(invocation, name, suite.shard));
    }
    json_decref(suite.options.flags);
    return ready;
}

static bool merge_shards(const struct invocation *invocation, struct results results,
                         struct error *error)
{
    struct path_list unchecked = {0};

    if (!results_merge(invocation->arena, results, invocation->operands, &unchecked, error))
        return false;
    array_foreach (path, &unchecked)
        fprintf(stderr,
                "gcnsim: warning: %s does not say which shard it is, so a missing one would not "
                "be noticed\n",
                *path);
    for (size_t i = 0; i < json_array_size(results.tests); i++)
        cli_print_result(json_array_get(results.tests, i));
    return true;
}

static bool test(struct invocation *invocation, struct error *error)
{
    const struct results results = {json_array(), json_array()};

    if ((cli_value(invocation, OPTION_MERGE) ? merge_shards : run_tests)(invocation, results,
                                                                         error))
        return cli_finish_results(invocation, results, error);
    results_free(results);
    return false;
}

const struct command test_command = {
    .name = "test",
    .usage = "PATH... [OPTION]...",
    .summary = "Compare shaders and scenes with their golden images",
    .details =
        "A folder stands for every shader and scene below it. FILE's golden image is FILE.png,\n"
        "which remembers the options that it was made with. FILE.json may give its size, time,\n"
        "tolerance and max_cycles.\n"
        "Failed expectations and checker findings fail a test too.\n",
    .examples = "gcnsim test shaders --html report\n"
                "gcnsim test my-shaders --update\n"
                "gcnsim test shaders --inject lost-clamp --junit results.xml\n"
                "gcnsim test shaders --shard 1/2 --json part1.json\n"
                "gcnsim test --merge part1.json part2.json --html report",
    .options = {OPTION_UPDATE, OPTION_TOLERANCE, OPTION_MAX_CYCLES, RESULT_OPTIONS, OPTION_MERGE,
                OPTION_SIZE, OPTION_TIME, OPTION_DEFINE, OPTION_INCLUDE, CHIP_OPTIONS,
                COMPILER_OPTIONS, OPTION_THREADS, MODEL_OPTIONS},
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = test,
};
