/* JSON that a user wrote. */
#ifndef DRIVER_JSON_FILE_H
#define DRIVER_JSON_FILE_H

#include <jansson.h>

#include "util/error.h"

/* Returns a new reference, or NULL with the line of the mistake. */
json_t *json_file_read(const char *path, struct error *error);

#endif
