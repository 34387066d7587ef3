/* One --arg: a value, a buffer made from a file or saved to one, or a size of LDS. */
#ifndef DRIVER_ARGUMENT_H
#define DRIVER_ARGUMENT_H

#include "driver/scene/data_type.h"
#include "util/file.h"

enum argument_kind { ARGUMENT_VALUE, ARGUMENT_BUFFER, ARGUMENT_LOCAL };

struct argument {
    enum argument_kind kind;
    const char *spec; /* as the user wrote it */
    uint64_t size;
    const uint8_t *data;                  /* NULL for LDS, and for a buffer that starts as zeros */
    const char *output_path;              /* where a buffer is saved after the run, or NULL */
    const char *input_path;               /* where a buffer was read from, or NULL */
    const struct data_type *element_type; /* of a buffer; NULL if none was given */
};

/* Takes "i32=7", "f32=0.5,1,2,4" (a vector or struct), "in=FILE", "out=FILE:BYTES",
 * "inout=FILE:OUTFILE" or "local=BYTES", and reads the input file. A buffer's kind may be followed
 * by the type of its elements, as in "out:f32=FILE:BYTES". */
bool argument_parse(struct arena *arena, const char *spec, struct argument *argument,
                    struct error *error);

/* The type with a name such as "f32", or NULL. */
const struct data_type *argument_type(struct arena *arena, const char *name);

#endif
