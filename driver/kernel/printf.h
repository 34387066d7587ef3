/* OpenCL's printf. A kernel appends records to a buffer, and the host formats them afterwards. */
#ifndef DRIVER_KERNEL_PRINTF_H
#define DRIVER_KERNEL_PRINTF_H

#include "isa/program.h"
#include "util/text.h"

enum { PRINTF_BUFFER_BYTES = 1 << 20 };

/* Each record is its format's number and then the arguments, in dwords. */
struct printf_buffer {
    uint32_t used; /* bytes of `records` */
    uint32_t size; /* of the whole buffer */
    uint8_t records[PRINTF_BUFFER_BYTES - 2 * sizeof(uint32_t)];
};

void printf_buffer_reset(struct printf_buffer *buffer);

/* Stops at a record that makes no sense, since the kernel can write anything there. */
void printf_format_records(const struct program *program, const struct printf_buffer *buffer,
                           struct text *text);

#endif
