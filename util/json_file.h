/* JSON files: those that users write, and our reports. */
#ifndef UTIL_JSON_FILE_H
#define UTIL_JSON_FILE_H

#include <jansson.h>

#include "util/error.h"

/* Returns a new reference, or NULL with the line of the mistake. */
json_t *json_file_read(const char *path, struct error *error);

/* A JSON string of text that need not be UTF-8: if it is not, bytes above 127 become '?'. */
json_t *json_text(const char *text);

/* Writes the value, and gives up the caller's reference to it. */
bool json_file_write(json_t *json, const char *path, struct error *error);

#endif
