/* Errors that reach the user. A function that can fail takes a struct error last, and returns
 * false or NULL after filling it in. assert is for our own bugs. */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The values are the command line's exit statuses. */
enum status {
    STATUS_OK = 0,
    STATUS_MISMATCH = 1,    /* a difference, failed expectation or checker finding */
    STATUS_BAD_INPUT = 2,   /* bad usage or input */
    STATUS_UNSUPPORTED = 3, /* valid but unsupported, named in the message */
    STATUS_FAULT = 4,       /* the simulated GPU faulted or hung */
};

struct error {
    enum status status;
    char message[2048];
};

/* Both return false, so that a caller can write `return fail(...)`. */
bool fail(struct error *error, enum status status, const char *format, ...) PRINTF_LIKE(3);
bool fail_at(struct error *error, enum status status, const char *file, uint32_t line,
             const char *format, ...) PRINTF_LIKE(5);

/* Puts "PLACE: " before the message of an error that is being passed up. Returns false. */
bool fail_in(struct error *error, const char *place_format, ...) PRINTF_LIKE(2);

#endif
