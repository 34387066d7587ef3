#include "tests/hostile/capture.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver/capture/file.h"
#include "driver/job.h"
#include "tests/hostile/launch.h"

enum { STEP_LIMIT = 500 };

static struct bytes pack_records(struct arena *arena, struct bytes records)
{
    const int descriptor = memfd_create("capture", MFD_CLOEXEC);
    const char *path = arena_printf(arena, "/proc/self/fd/%d", descriptor);
    struct capture_file *file = capture_file_create(arena, path);
    struct bytes contents;
    struct error error;

    capture_file_append(file, (struct bytes){records.data, MIN(records.size, MAX_BLOCK_BYTES)});
    bool packed = capture_file_close(file, &error) && file_read(arena, path, &contents, &error);
    assert(packed);
    close(descriptor);
    return contents;
}

bool hostile_run_capture(struct arena *arena, struct bytes input, struct error *error)
{
    uint32_t workloads = 0;
    struct settings settings = {.gpu = {.fast = input.size % 4,
                                        .threads = 1,
                                        .step_limit = STEP_LIMIT,
                                        .executor = {hostile_run_if_small, &workloads}}};
    struct job_run run = {arena};
    struct input parsed;

    if (!input_parse(arena, "input" CAPTURE_EXTENSION,
                     is_capture(input) ? input : pack_records(arena, input), &settings, &parsed,
                     error) ||
        !(run.job = job_create(arena, &parsed, &run.options, &settings, error)))
        return false;
    run.device = device_create(&settings, error);
    const bool played = job_execute(&run, error);
    device_destroy(run.device);
    return played;
}
