/* Which launch last wrote each byte of memory. */
#ifndef SIM_CHECK_WRITE_LOG_H
#define SIM_CHECK_WRITE_LOG_H

#include "sim/memory.h"

enum { WRITES_PER_LINE = 2, WRITE_LOG_BUCKETS = 4096 };

struct logged_write {
    uint64_t bytes; /* of the cache line */
    uint32_t launch;
    uint8_t block;
    bool is_atomic;
    uint8_t encoding; /* enum encoding_bit */
};

/* A zeroed one is empty. */
struct write_log {
    struct logged_page **buckets;
    uint64_t recent_number; /* plus one, of the page that was last looked for */
    struct logged_page *recent;
    struct arena arena;
};

void write_log_clear(struct write_log *log);

/* The last writes to the line at the address, newest first, which share no byte. May be NULL. */
const struct logged_write *write_log_find(struct write_log *log, uint64_t address);

void write_log_add(struct write_log *log, uint64_t address, struct logged_write write);
/* Takes the encoding from the writes that have any of these bytes. */
void write_log_decode(struct write_log *log, uint64_t address, uint64_t bytes);
void write_log_forget(struct write_log *log, uint64_t address, uint64_t bytes);

#endif
