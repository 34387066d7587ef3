/* A capture's file: blocks of records, compressed as one zstd stream. Each block can be checked,
 * and is whole or absent, so a file that was cut short is readable up to there. */
#ifndef DRIVER_CAPTURE_FILE_H
#define DRIVER_CAPTURE_FILE_H

#include "driver/capture/format.h"
#include "util/file.h"

#define CAPTURE_EXTENSION ".gcncap"

/* Writing. Each block reaches the file at once, and the first one replaces what was there. */

struct capture_file *capture_file_create(struct arena *arena, const char *path);

/* Takes whole records, up to MAX_BLOCK_BYTES. A failure is told on closing. */
void capture_file_append(struct capture_file *file, struct bytes records);

/* Fails if nothing was appended. */
bool capture_file_close(struct capture_file *file, struct error *error);

/* Reading. */

struct capture {
    const char *path;
    struct bytes blocks; /* the whole ones */
    struct target target;
    bool is_cut_short;
};

bool is_capture(struct bytes contents);

/* Checks every block. The contents must outlast the capture. */
bool capture_open(const char *path, struct bytes contents, struct capture *capture,
                  struct error *error);

struct capture_reader *capture_reader_create(const struct capture *capture);
void capture_reader_destroy(struct capture_reader *reader);

/* The body lasts until the next call, and is not aligned. After the last record comes CAPTURE_END.
 */
bool capture_reader_next(struct capture_reader *reader, enum capture_record *kind,
                         struct bytes *body, struct error *error);

/* Returns false. */
bool capture_fail_damaged(const struct capture *capture, const char *what, struct error *error);

#endif
