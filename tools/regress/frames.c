#include "tools/regress/frames.h"

#include <inttypes.h>
#include <unistd.h>

enum { DIFFERENCE_GAIN = 8 };

/* It waits, compressed, until the whole run is known to have gone well. */
struct pending_golden {
    const char *path;
    struct bytes png; /* without data if it could not be made */
};

const char *golden_mismatch(struct arena *arena, const char *path, const struct image *golden,
                            const struct image *actual, uint32_t tolerance,
                            struct image *difference)
{
    if (!golden->pixels)
        return arena_printf(arena, "there is no %s yet; --update writes it", path);
    if (golden->width != actual->width || golden->height != actual->height)
        return arena_printf(arena, "the picture is %ux%u, and the golden image %ux%u",
                            actual->width, actual->height, golden->width, golden->height);

    const struct image_difference found = image_compare(golden, actual, tolerance);
    if (!found.pixels)
        return NULL;
    *difference = image_subtract(arena, golden, actual, DIFFERENCE_GAIN);
    return arena_printf(arena,
                        "%" PRIu64 " of %" PRIu64 " pixels differ, by up to %u/255 at (%u, %u)",
                        found.pixels, (uint64_t)actual->width * actual->height, found.largest,
                        found.worst_x, found.worst_y);
}

static void hold_for_update(struct frame_trial *trial, struct arena *scratch, const char *path,
                            const struct image *actual)
{
    struct pending_golden pending = {arena_strdup(trial->arena, path)};
    struct error told_on_writing;
    struct bytes png;

    if (image_encode_png(scratch, actual, &png, &told_on_writing))
        pending.png = (struct bytes){arena_copy(trial->arena, png.data, png.size), png.size};
    array_push(trial->arena, &trial->pending, pending);
}

void frames_compare(void *context, uint64_t number, const struct texels *frame)
{
    struct frame_trial *trial = context;
    struct arena scratch = {0};
    const char *path = golden_frame_path(&scratch, trial->test_path, number);
    const struct image actual = texels_picture(&scratch, frame);
    struct image golden = {0}, difference = {0};
    struct error error;
    const char *mismatch =
        access(path, F_OK) != 0 || image_read_png(&scratch, path, &golden, &error)
            ? golden_mismatch(&scratch, path, &golden, &actual, trial->options->tolerance,
                              &difference)
            : error.message;

    trial->compared++;
    if (mismatch && trial->options->update)
        hold_for_update(trial, &scratch, path, &actual);
    if (mismatch && !trial->mismatches++) {
        trial->complaint = arena_printf(trial->arena, "frame %" PRIu64 ": %s", number, mismatch);
        trial->golden = image_copy(trial->arena, golden);
        trial->actual = image_copy(trial->arena, actual);
        trial->difference = image_copy(trial->arena, difference);
    }
    arena_free(&scratch);
}

bool frames_update(const struct frame_trial *trial, struct error *error)
{
    array_foreach (pending, &trial->pending) {
        if (!pending->png.data)
            return fail(error, STATUS_BAD_INPUT, "cannot make %s", pending->path);
        if (!file_write(pending->path, pending->png.data, pending->png.size, error))
            return false;
    }
    return true;
}
