#include "util/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const struct output *output, struct error *error)
{
    return fail(error, STATUS_BAD_INPUT, "cannot write %s: %s", output->path, strerror(errno));
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    struct stat old;
    bool direct = lstat(path, &old) == 0 && !S_ISREG(old.st_mode);

    *output = (struct output){.path = path};
    if (!direct)
        snprintf(output->partial, sizeof output->partial, "%s.%d.part", path, (int)gettid());
    output->file = fopen(direct ? path : output->partial, "wb");
    return output->file || fail_to_write(output, error);
}

bool output_close(struct output *output, bool complete, struct error *error)
{
    complete = complete && !ferror(output->file);
    complete = fclose(output->file) == 0 && complete;
    if (complete && (!*output->partial || rename(output->partial, output->path) == 0))
        return true;
    fail_to_write(output, error);
    if (*output->partial)
        unlink(output->partial);
    return false;
}
