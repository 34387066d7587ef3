/* A file is written with no name, and gets one when it is complete. Where that cannot be done, as
 * on NFS, it has a hidden name meanwhile. */
#include "util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd/"

enum { MAX_LINKS = 40, NO_DESCRIPTOR = -1 };

static bool fail_to_write(const char *path, struct error *error)
{
    return fail(error, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

/* Sets errno, as a system call would have. Returns false. */
static bool refuse(int cause)
{
    errno = cause;
    return false;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static int descriptor_named(const char *path)
{
    if (fnmatch("/dev/fd/+([0-9])", path, FNM_EXTMATCH) != 0 &&
        fnmatch(DESCRIPTORS "+([0-9])", path, FNM_EXTMATCH) != 0)
        return NO_DESCRIPTOR;
    return (int)strtol(path + folder_length(path), NULL, 10);
}

/* The file behind a link is replaced, or made, and the link stays. */
static bool follow_links(struct output *output)
{
    char *final = output->final, target[PATH_MAX];
    const char *path = path_is_stream(output->path) ? "/dev/fd/1" : output->path;

    if (snprintf(final, PATH_MAX, "%s", path) >= PATH_MAX)
        return refuse(ENAMETOOLONG);
    for (int links = 0; links < MAX_LINKS; links++) {
        const int length = (int)readlink(final, target, sizeof target);
        if (length <= 0 || descriptor_named(final) != NO_DESCRIPTOR)
            return true;
        const int kept = *target == '/' ? 0 : folder_length(final);
        if (snprintf(final + kept, PATH_MAX - kept, "%.*s", length, target) >= PATH_MAX - kept)
            return refuse(ENAMETOOLONG);
    }
    return refuse(ELOOP);
}

bool output_is_standard(const char *path)
{
    struct output output = {.path = path};

    return follow_links(&output) && descriptor_named(output.final) == STDOUT_FILENO;
}

const char *output_identity(struct arena *arena, const char *path)
{
    struct output output = {.path = path};
    struct stat status;
    const char *name = "";

    if (!follow_links(&output))
        return NULL;
    if (stat(output.final, &status) != 0) {
        const int length = folder_length(output.final);
        name = output.final + length;
        if (stat(arena_printf(arena, "%.*s.", length, output.final), &status) != 0)
            return NULL;
    } else if (!S_ISREG(status.st_mode)) {
        return NULL;
    }
    return arena_printf(arena, "%ju:%ju/%s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                        name);
}

/* Settles where the bytes go, and refuses what may not be written. */
static bool choose_place(struct output *output, const char *path)
{
    struct stat old;

    *output = (struct output){.path = path};
    if (!follow_links(output))
        return false;
    const char *final = output->final;
    if (descriptor_named(final) != NO_DESCRIPTOR)
        return fcntl(descriptor_named(final), F_GETFD) >= 0;
    const bool exists = stat(final, &old) == 0;
    if (!exists && (errno != ENOENT || !final[folder_length(final)]))
        return false;
    if (exists && S_ISDIR(old.st_mode))
        return refuse(EISDIR);
    if (!exists || S_ISREG(old.st_mode))
        snprintf(output->partial, sizeof output->partial, "%.*s.gcnsim-%d-%p.part",
                 folder_length(final), final, (int)getpid(), (void *)output);
    return !exists || access(final, W_OK) == 0;
}

/* A copy of a descriptor shares its position, so what else goes there is not overwritten. */
static int open_directly(const char *path)
{
    const int descriptor = descriptor_named(path);

    if (descriptor == NO_DESCRIPTOR)
        return open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor == STDOUT_FILENO)
        fflush(stdout);
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

static int open_replacement(struct output *output)
{
    char folder[PATH_MAX];
    struct stat old;
    int descriptor = NO_DESCRIPTOR;

    memcpy(folder, output->final, sizeof folder);
    if (access(DESCRIPTORS, X_OK) == 0)
        descriptor = open(dirname(folder), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    output->is_nameless = descriptor >= 0;
    if (!output->is_nameless)
        descriptor = open(output->partial, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (descriptor >= 0 && stat(output->final, &old) == 0)
        fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return descriptor;
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    if (!choose_place(output, path))
        return fail_to_write(path, error);
    const int descriptor =
        *output->partial ? open_replacement(output) : open_directly(output->final);
    if (descriptor < 0)
        return fail_to_write(path, error);
    output->file = fdopen(descriptor, "wb");
    if (output->file)
        return true;
    fail_to_write(path, error);
    close(descriptor);
    unlink(output->partial);
    return false;
}

/* A link cannot replace a file, so it makes the partial name, which is then renamed. */
static bool give_name(const struct output *output)
{
    char self[sizeof DESCRIPTORS "2147483647"];

    snprintf(self, sizeof self, DESCRIPTORS "%d", fileno(output->file));
    return linkat(AT_FDCWD, self, AT_FDCWD, output->partial, AT_SYMLINK_FOLLOW) == 0;
}

bool output_close(struct output *output, bool complete, struct error *error)
{
    complete = fflush(output->file) == 0 && !ferror(output->file) && complete &&
               (!output->is_nameless || give_name(output));
    complete = fclose(output->file) == 0 && complete;
    if (complete && (!*output->partial || rename(output->partial, output->final) == 0))
        return true;
    fail_to_write(output->path, error);
    if (*output->partial)
        unlink(output->partial);
    return false;
}

/* A pipe is not tried, for its reader would take that for the whole output. */
bool output_check(const char *path, struct error *error)
{
    struct output output;

    if (!choose_place(&output, path))
        return fail_to_write(path, error);
    if (!*output.partial)
        return true;
    const int descriptor = open_replacement(&output);
    if (descriptor < 0)
        return fail_to_write(path, error);
    close(descriptor);
    unlink(output.partial);
    return true;
}

static bool takes_files(const char *folder)
{
    struct stat status;

    if (stat(folder, &status) != 0)
        return false;
    return S_ISDIR(status.st_mode) ? access(folder, W_OK | X_OK) == 0 : refuse(ENOTDIR);
}

bool output_make_folder(const char *path, struct error *error)
{
    return ((mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST) && takes_files(path)) ||
           fail_to_write(path, error);
}
