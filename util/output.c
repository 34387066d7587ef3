#include "util/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const struct output *output, struct error *error)
{
    return fail(error, STATUS_BAD_INPUT, "cannot write %s: %s", output->path, strerror(errno));
}

/* A symbolic link is followed, so that the file behind it is replaced and the link stays. Standard
 * output is appended to, for it may be a file that is being written already. */
bool output_open(struct output *output, const char *path, struct error *error)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;

    *output = (struct output){.path = path};
    if (exists && (!S_ISREG(old.st_mode) || strncmp(path, "/dev/std", strlen("/dev/std")) == 0)) {
        output->file = fopen(path, "ab");
    } else {
        if (!exists || !realpath(path, output->final))
            snprintf(output->final, sizeof output->final, "%s", path);
        snprintf(output->partial, sizeof output->partial, "%s.%d.part", output->final,
                 (int)gettid());
        output->file = fopen(output->partial, "wb");
    }
    return output->file || fail_to_write(output, error);
}

bool output_close(struct output *output, bool complete, struct error *error)
{
    complete = complete && !ferror(output->file);
    complete = fclose(output->file) == 0 && complete;
    if (complete && (!*output->partial || rename(output->partial, output->final) == 0))
        return true;
    fail_to_write(output, error);
    if (*output->partial)
        unlink(output->partial);
    return false;
}
