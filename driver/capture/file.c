#include "driver/capture/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "util/trap.h"

#define MAGIC "\x89GCNCAP\n"

/* The window lets a frame's uploads refer to those of the frames before. */
enum { MAGIC_BYTES = sizeof MAGIC - 1, LEVEL = 1, WINDOW_LOG = 23 };

struct file_header {
    char magic[MAGIC_BYTES];
    uint32_t version;
};

/* The last block is empty. */
struct block_header {
    uint32_t packed_size, size;
    uint32_t data_crc;
    uint32_t header_crc; /* of the above, so that damage is not taken for a cut */
};

static uint32_t header_crc(const struct block_header *header)
{
    return crc32_z(0, (const Bytef *)header, offsetof(struct block_header, header_crc));
}

struct capture_file {
    const char *path;
    FILE *stream;
    ZSTD_CCtx *compressor; /* NULL until the first block */
    int cause;             /* the errno of the first failure */
    uint8_t packed[ZSTD_COMPRESSBOUND(MAX_BLOCK_BYTES)];
};

struct capture_file *capture_file_create(struct arena *arena, const char *path)
{
    struct capture_file *file = arena_new(arena, struct capture_file);

    file->path = path;
    return file;
}

static void put(struct capture_file *file, const void *data, size_t size)
{
    if (!file->cause && (fwrite(data, 1, size, file->stream) != size || fflush(file->stream) != 0))
        file->cause = errno;
}

static void put_block(struct capture_file *file, size_t packed_size, size_t size)
{
    struct block_header header = {packed_size, size, crc32_z(0, file->packed, packed_size)};

    header.header_crc = header_crc(&header);
    put(file, &header, sizeof header);
    put(file, file->packed, packed_size);
}

static void start_file(struct capture_file *file)
{
    struct file_header header = {.version = CAPTURE_VERSION};

    if (!(file->compressor = ZSTD_createCCtx()))
        out_of_memory();
    ZSTD_CCtx_setParameter(file->compressor, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(file->compressor, ZSTD_c_windowLog, WINDOW_LOG);
    if (!(file->stream = fopen(file->path, "wbe")))
        file->cause = errno;
    memcpy(header.magic, MAGIC, MAGIC_BYTES);
    put(file, &header, sizeof header);
}

void capture_file_append(struct capture_file *file, struct bytes records)
{
    ZSTD_inBuffer in = {records.data, records.size};
    ZSTD_outBuffer out = {file->packed, sizeof file->packed};

    if (!file->compressor)
        start_file(file);
    if (file->cause || !records.size)
        return;
    if (ZSTD_compressStream2(file->compressor, &out, &in, ZSTD_e_flush) != 0)
        file->cause = ENOMEM;
    put_block(file, out.pos, records.size);
}

bool capture_file_close(struct capture_file *file, struct error *error)
{
    if (!file->compressor)
        return fail(error, STATUS_BAD_INPUT,
                    "%s was not written: the program gave the GPU no work to capture", file->path);
    put_block(file, 0, 0);
    ZSTD_freeCCtx(file->compressor);
    if (file->stream && fclose(file->stream) != 0 && !file->cause)
        file->cause = errno;
    return !file->cause ||
           fail(error, STATUS_BAD_INPUT, "cannot write %s: %s%s", file->path, strerror(file->cause),
                file->stream ? "; it is readable up to there" : "");
}

bool is_capture(struct bytes contents)
{
    return contents.size >= MAGIC_BYTES && memcmp(contents.data, MAGIC, MAGIC_BYTES) == 0;
}

bool capture_fail_damaged(const struct capture *capture, const char *what, struct error *error)
{
    return fail(error, STATUS_BAD_INPUT, "%s is damaged: %s", capture->path, what);
}

static bool refuse_block(const struct capture *capture, size_t offset, struct error *error)
{
    char what[64];

    snprintf(what, sizeof what, "the block at byte %zu fails its check",
             sizeof(struct file_header) + offset);
    return capture_fail_damaged(capture, what, error);
}

/* Trims capture->blocks to the whole ones that hold records. */
static bool check_blocks(struct capture *capture, struct error *error)
{
    const struct bytes all = capture->blocks;
    struct block_header header;

    capture->is_cut_short = true;
    for (size_t at = 0;; at += sizeof header + header.packed_size) {
        capture->blocks.size = at;
        if (all.size - at < sizeof header)
            return true;
        memcpy(&header, all.data + at, sizeof header);
        const size_t left = all.size - at - sizeof header;
        if (header.header_crc != header_crc(&header) || header.size > MAX_BLOCK_BYTES)
            return refuse_block(capture, at, error);
        if (header.packed_size > left)
            return true;
        if (header.data_crc != crc32_z(0, all.data + at + sizeof header, header.packed_size))
            return refuse_block(capture, at, error);
        if (!header.size) {
            capture->is_cut_short = false;
            return !left || capture_fail_damaged(capture, "bytes follow its end", error);
        }
    }
}

static bool read_chip(struct capture *capture, struct error *error)
{
    struct capture_reader *reader = capture_reader_create(capture);
    enum capture_record kind;
    struct bytes body;
    char spec[256];

    bool read = capture_reader_next(reader, &kind, &body, error) &&
                ((kind == CAPTURE_CHIP && body.size < sizeof spec) ||
                 capture_fail_damaged(capture, "it ends before it names its chip", error));
    if (read) {
        snprintf(spec, sizeof spec, "%.*s", (int)body.size, (const char *)body.data);
        read = target_parse(spec, &capture->target, error) || fail_in(error, "%s", capture->path);
    }
    capture_reader_destroy(reader);
    return read;
}

bool capture_open(const char *path, struct bytes contents, struct capture *capture,
                  struct error *error)
{
    struct file_header header;

    *capture = (struct capture){path};
    if (!is_capture(contents) || contents.size < sizeof header)
        return fail(error, STATUS_BAD_INPUT, "%s is damaged, or is not a capture", path);
    memcpy(&header, contents.data, sizeof header);
    if (header.version != CAPTURE_VERSION)
        return fail(error, STATUS_UNSUPPORTED,
                    "%s is a capture of version %u; this gcnsim reads %d", path, header.version,
                    CAPTURE_VERSION);
    capture->blocks = (struct bytes){contents.data + sizeof header, contents.size - sizeof header};
    return check_blocks(capture, error) && read_chip(capture, error);
}

struct capture_reader {
    const struct capture *capture;
    ZSTD_DCtx *decompressor;
    size_t next_block;
    struct bytes unread; /* of `records` */
    struct arena arena;
    uint8_t records[MAX_BLOCK_BYTES + 1];
};

struct capture_reader *capture_reader_create(const struct capture *capture)
{
    struct capture_reader *reader = arena_new_owner(struct capture_reader, arena);

    reader->capture = capture;
    if (!(reader->decompressor = ZSTD_createDCtx()))
        out_of_memory();
    ZSTD_DCtx_setParameter(reader->decompressor, ZSTD_d_windowLogMax, WINDOW_LOG);
    return reader;
}

void capture_reader_destroy(struct capture_reader *reader)
{
    ZSTD_freeDCtx(reader->decompressor);
    arena_free(&reader->arena);
}

static bool unpack_block(struct capture_reader *reader, struct error *error)
{
    const uint8_t *start = reader->capture->blocks.data + reader->next_block;
    struct block_header header;

    memcpy(&header, start, sizeof header);
    ZSTD_inBuffer in = {start + sizeof header, header.packed_size};
    ZSTD_outBuffer out = {reader->records, header.size + 1};
    if (ZSTD_isError(ZSTD_decompressStream(reader->decompressor, &out, &in)) || in.pos != in.size ||
        out.pos != header.size)
        return refuse_block(reader->capture, reader->next_block, error);
    reader->next_block += sizeof header + header.packed_size;
    reader->unread = (struct bytes){reader->records, header.size};
    return true;
}

bool capture_reader_next(struct capture_reader *reader, enum capture_record *kind,
                         struct bytes *body, struct error *error)
{
    struct bytes *unread = &reader->unread;
    struct record_header header = {CAPTURE_END};

    *kind = CAPTURE_END;
    *body = (struct bytes){reader->records};
    if (!unread->size && reader->next_block == reader->capture->blocks.size)
        return true;
    if (!unread->size && !unpack_block(reader, error))
        return false;
    memcpy(&header, unread->data, MIN(sizeof header, unread->size));
    if (sizeof header + header.size > unread->size || header.kind >= CAPTURE_END)
        return capture_fail_damaged(reader->capture, "a record is malformed", error);
    *kind = header.kind;
    *body = (struct bytes){unread->data + sizeof header, header.size};
    *unread = (struct bytes){body->data + body->size, unread->size - sizeof header - body->size};
    return true;
}
