/* The file of a trace or a timeline: its header, its events as they come, and its end. */
#ifndef TOOLS_RECORD_RECORD_FILE_H
#define TOOLS_RECORD_RECORD_FILE_H

#include "util/arena.h"

enum record_kind { RECORD_TRACE, RECORD_TIMELINE, RECORD_KINDS };

struct record_file;

/* Opens a file for each path that is not NULL. The paths must last until the files are closed. */
bool record_files_open(struct arena *arena, const char *const paths[RECORD_KINDS],
                       struct record_file *files[RECORD_KINDS], struct error *error);
void record_file_write(struct record_file *file, const char *events, size_t length);

/* Keeps the old files unless the new ones are `complete`. */
bool record_files_close(struct record_file *files[RECORD_KINDS], bool complete,
                        struct error *error);

#endif
