#include "tools/record/record_file.h"

#include <fcntl.h>
#include <zlib.h>

#include "tools/record/timeline.h"
#include "tools/record/trace.h"
#include "util/output.h"

struct record_file {
    enum record_kind kind;
    struct output output;
    gzFile stream;
};

static const struct {
    const char *header, *footer;
    const char *mode; /* zlib's, in which T means no compression */
} layouts[RECORD_KINDS] = {
    [RECORD_TRACE] = {TRACE_HEADER, "", "wb1"},
    [RECORD_TIMELINE] = {TIMELINE_HEADER, TIMELINE_FOOTER, "wT"},
};

static struct record_file *open_file(struct arena *arena, enum record_kind kind, const char *path,
                                     struct error *error)
{
    struct record_file *file = arena_new(arena, struct record_file);

    if (!output_open(&file->output, path, error))
        return NULL;
    file->kind = kind;
    file->stream =
        gzdopen(fcntl(fileno(file->output.file), F_DUPFD_CLOEXEC, 0), layouts[kind].mode);
    if (!file->stream) {
        output_close(&file->output, false, error);
        return NULL;
    }
    gzputs(file->stream, layouts[kind].header);
    return file;
}

void record_file_write(struct record_file *file, const char *events, size_t length)
{
    gzfwrite(events, 1, length, file->stream);
}

static bool close_file(struct record_file *file, bool complete, struct error *error)
{
    int status;

    gzputs(file->stream, layouts[file->kind].footer);
    gzerror(file->stream, &status);
    complete &= gzclose(file->stream) == Z_OK && status == Z_OK;
    return output_close(&file->output, complete, error);
}

bool record_files_open(struct arena *arena, const char *const paths[RECORD_KINDS],
                       struct record_file *files[RECORD_KINDS], struct error *error)
{
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        if (paths[kind] && !(files[kind] = open_file(arena, kind, paths[kind], error))) {
            record_files_close(files, false, &(struct error){0});
            return false;
        }
    }
    return true;
}

bool record_files_close(struct record_file *files[RECORD_KINDS], bool complete, struct error *error)
{
    bool written = true;

    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
        written &= !files[kind] || close_file(files[kind], complete, error);
    return written;
}
