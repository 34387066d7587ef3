#include "util/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/output.h"
#include "util/text.h"

static bool fail_reading(struct error *error, const char *path)
{
    return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
}

/* A pipe or device does not tell its size beforehand. */
static bool read_stream(FILE *file, const char *path, struct text *contents, struct error *error)
{
    char block[1 << 16];
    struct stat status = {0};

    fstat(fileno(file), &status);
    while ((uint64_t)status.st_size <= FILE_SIZE_LIMIT && contents->length <= FILE_SIZE_LIMIT) {
        if (feof(file) || ferror(file))
            return !ferror(file) || fail_reading(error, path);
        if (!contents->capacity)
            text_reserve(contents, (size_t)status.st_size);
        text_append_bytes(contents, block, fread(block, 1, sizeof block, file));
    }
    return fail(error, STATUS_BAD_INPUT, "cannot read %s: a file is limited to %d GiB", path,
                (int)(FILE_SIZE_LIMIT >> 30));
}

bool path_is_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* A regular file is opened anew, so that each reader has a position of its own. */
static FILE *open_standard_input(void)
{
    struct stat status;

    if (fstat(STDIN_FILENO, &status) != 0)
        return NULL;
    return S_ISREG(status.st_mode) ? fopen("/dev/stdin", "rb") : fdopen(dup(STDIN_FILENO), "rb");
}

bool file_read(struct arena *arena, const char *path, struct bytes *contents, struct error *error)
{
    FILE *file = path_is_stream(path) ? open_standard_input() : fopen(path, "rb");
    if (!file)
        return fail_reading(error, path);

    struct text text = {.arena = arena};
    bool read = read_stream(file, path, &text, error);
    fclose(file);
    *contents = (struct bytes){(const uint8_t *)text.chars, text.length};
    return read;
}

char *file_decode_text(struct arena *arena, const char *path, struct bytes contents,
                       struct error *error)
{
    if (memchr(contents.data, 0, contents.size)) {
        fail(error, STATUS_BAD_INPUT, "%s is not UTF-8 text (it is binary, or UTF-16)", path);
        return NULL;
    }

    const char *from = (const char *)contents.data;
    char *text = arena_alloc(arena, contents.size + 1), *to = text;
    if (strncmp(from, "\xef\xbb\xbf", 3) == 0)
        from += 3;
    for (; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    return text;
}

char *file_read_text(struct arena *arena, const char *path, struct error *error)
{
    struct bytes contents;
    return file_read(arena, path, &contents, error) ? file_decode_text(arena, path, contents, error)
                                                    : NULL;
}

bool file_write(const char *path, const void *data, size_t size, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    return output_close(&output, size == 0 || fwrite(data, 1, size, output.file) == size, error);
}

bool path_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), wanted = strlen(extension);
    return length >= wanted && strcasecmp(path + length - wanted, extension) == 0;
}

char *path_beside(struct arena *arena, const char *neighbour, const char *relative)
{
    const char *slash = strrchr(neighbour, '/');
    const bool stands_alone = relative[0] == '/' || path_is_stream(relative);
    int folder_length = slash && !stands_alone ? (int)(slash + 1 - neighbour) : 0;
    return arena_printf(arena, "%.*s%s", folder_length, neighbour, relative);
}
