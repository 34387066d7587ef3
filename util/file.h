/* Whole files. Errors name the path and the cause. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "util/array.h"
#include "util/error.h"

#define FILE_SIZE_LIMIT (UINT64_C(1) << 31)

struct bytes {
    const uint8_t *data;
    size_t size;
};

/* An ARRAY of paths. */
struct path_list {
    const char **items;
    uint32_t count, capacity;
};

/* "-" is standard input or standard output, wherever a file is read or written. */
bool path_is_stream(const char *path);

/* The data is aligned for any type, and a NUL follows it. */
bool file_read(struct arena *arena, const char *path, struct bytes *contents, struct error *error);

/* The one way to read text: drops a byte-order mark and turns CRLF and CR into LF. */
char *file_read_text(struct arena *arena, const char *path, struct error *error);

/* The same for contents that are in memory already, with a NUL after them. */
char *file_decode_text(struct arena *arena, const char *path, struct bytes contents,
                       struct error *error);

/* Replaces the file whole or leaves it as it was. Devices and pipes are written directly. */
bool file_write(const char *path, const void *data, size_t size, struct error *error);

/* Whether the path ends in `extension`, which includes its dot, in either case. */
bool path_has_extension(const char *path, const char *extension);

/* `relative`, as seen from the folder that holds the file `neighbour`. */
char *path_beside(struct arena *arena, const char *neighbour, const char *relative);

#endif
