#include "sim/check/write_log.h"

#include <string.h>

enum { PAGE_LINES = GPU_PAGE_BYTES / CACHE_LINE_BYTES };

struct logged_page {
    uint64_t number;
    struct logged_page *next;
    struct logged_write lines[PAGE_LINES][WRITES_PER_LINE];
};

void write_log_clear(struct write_log *log)
{
    arena_free(&log->arena);
    *log = (struct write_log){0};
}

static struct logged_write *find_line(struct write_log *log, uint64_t address)
{
    const uint64_t number = address / GPU_PAGE_BYTES;

    if (log->recent_number != number + 1) {
        struct logged_page *page = log->buckets ? log->buckets[number % WRITE_LOG_BUCKETS] : NULL;
        while (page && page->number != number)
            page = page->next;
        log->recent_number = number + 1;
        log->recent = page;
    }
    return log->recent ? log->recent->lines[address / CACHE_LINE_BYTES % PAGE_LINES] : NULL;
}

const struct logged_write *write_log_find(struct write_log *log, uint64_t address)
{
    return find_line(log, address);
}

static struct logged_write *add_page(struct write_log *log, uint64_t address)
{
    struct logged_page *page = arena_new(&log->arena, struct logged_page);

    if (!log->buckets)
        log->buckets = arena_array(&log->arena, struct logged_page *, WRITE_LOG_BUCKETS);
    page->number = address / GPU_PAGE_BYTES;
    page->next = log->buckets[page->number % WRITE_LOG_BUCKETS];
    log->buckets[page->number % WRITE_LOG_BUCKETS] = log->recent = page;
    return find_line(log, address);
}

void write_log_forget(struct write_log *log, uint64_t address, uint64_t bytes)
{
    struct logged_write *line = find_line(log, address);

    for (uint32_t n = 0; line && n < WRITES_PER_LINE; n++)
        line[n].bytes &= ~bytes;
}

void write_log_decode(struct write_log *log, uint64_t address, uint64_t bytes)
{
    struct logged_write *line = find_line(log, address);

    for (uint32_t n = 0; line && n < WRITES_PER_LINE; n++) {
        if (line[n].bytes & bytes)
            line[n].encoding = 0;
    }
}

void write_log_add(struct write_log *log, uint64_t address, struct logged_write write)
{
    struct logged_write *line = find_line(log, address);

    if (!line)
        line = add_page(log, address);
    write_log_forget(log, address, write.bytes);
    if (line->launch == write.launch && line->block == write.block &&
        line->is_atomic == write.is_atomic && line->encoding == write.encoding)
        write.bytes |= line->bytes;
    else if (line->bytes)
        memmove(line + 1, line, (WRITES_PER_LINE - 1) * sizeof *line);
    *line = write;
}
