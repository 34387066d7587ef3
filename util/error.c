#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_formatted(struct error *error, const char *format, va_list args)
{
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, args);
}

static PRINTF_LIKE(2) void append(struct error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    append_formatted(error, format, args);
    va_end(args);
}

bool fail(struct error *error, enum status status, const char *format, ...)
{
    struct error fresh = {.status = status}; /* an argument may be the old message */
    va_list args;
    va_start(args, format);
    append_formatted(&fresh, format, args);
    va_end(args);
    *error = fresh;
    return false;
}

bool fail_at(struct error *error, enum status status, const char *file, uint32_t line,
             const char *format, ...)
{
    struct error fresh = {.status = status};
    append(&fresh, "%s:%u: ", file, line);
    va_list args;
    va_start(args, format);
    append_formatted(&fresh, format, args);
    va_end(args);
    *error = fresh;
    return false;
}

bool fail_in(struct error *error, const char *place_format, ...)
{
    struct error fresh = {.status = error->status};
    va_list args;
    va_start(args, place_format);
    append_formatted(&fresh, place_format, args);
    va_end(args);
    append(&fresh, ": %s", error->message);
    *error = fresh;
    return false;
}
