/* libFuzzer's entry points. GCNSIM_FUZZ_TARGET chooses the target, and GCNSIM_FUZZ_SECONDS ends the
 * run. All time here is CPU time, so that a busy host neither shortens a run nor looks like a hang.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "tests/hostile/libfuzzer/mutate.h"
#include "tests/hostile/targets.h"

enum { HANG_SECONDS = 30 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *child, size_t capacity, unsigned seed);

static unsigned long runs, accepted;

static const struct hostile_target *chosen_target(void)
{
    const char *name = getenv("GCNSIM_FUZZ_TARGET");

    for (uint32_t i = 0; name && hostile_target_at(i); i++) {
        if (strcmp(hostile_target_at(i)->name, name) == 0)
            return hostile_target_at(i);
    }
    fputs("GCNSIM_FUZZ_TARGET names no target of tests/hostile/targets.c\n", stderr);
    exit(EXIT_FAILURE);
}

static void leave_if_time_is_up(void)
{
    const char *limit = getenv("GCNSIM_FUZZ_SECONDS");
    const long seconds = clock() / CLOCKS_PER_SEC;

    if (!limit || seconds < strtol(limit, NULL, 10))
        return;
    fprintf(stderr, "Done: %lu inputs in %ld CPU seconds, %lu%% accepted\n", runs, seconds,
            100 * accepted / runs);
    exit(EXIT_SUCCESS);
}

static void abort_as_hung(int signal_number)
{
    (void)signal_number;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    signal(SIGPROF, abort_as_hung);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
    accepted += hostile_run(chosen_target(), data, size);
    runs++;
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const struct {
        void (*mutate)(struct mutant *mutant);
        uint32_t percent; /* the rest is left to libFuzzer */
    } mutators[] = {
        [SHAPE_BYTES] = {NULL, 0},
        [SHAPE_TEXT] = {mutate_text, 50},
        [SHAPE_CODE] = {mutate_code, 85},
        [SHAPE_SPIRV] = {mutate_spirv, 95},
    };
    const enum input_shape shape = chosen_target()->shape;
    struct mutant mutant = {data, size, capacity, {seed}};

    leave_if_time_is_up();
    if (random_below(&mutant.random, 100) < mutators[shape].percent) {
        mutators[shape].mutate(&mutant);
        return mutant.size;
    }
    /* An ELF is full of offsets, which an insertion would spoil. */
    return LLVMFuzzerMutate(data, size, shape == SHAPE_BYTES && size ? size : capacity);
}

/* libFuzzer takes a size of zero as a request to mutate instead. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *child, size_t capacity, unsigned seed)
{
    struct mutant mutant = {child, size, capacity, {seed}};

    if (chosen_target()->shape != SHAPE_TEXT || size > capacity || random_below(&mutant.random, 2))
        return 0;
    memcpy(child, data, size);
    cross_text(&mutant, (struct bytes){other, other_size});
    return mutant.size;
}
