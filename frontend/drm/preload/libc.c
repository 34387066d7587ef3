/* The system calls that reach the render node: by its name, or by a descriptor that it gave out. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "frontend/drm/preload/preload.h"

/* Programs built with _FORTIFY_SOURCE call these. */
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);

/* On a 64-bit host, glibc's large-file functions are the plain ones under a second name. */
#define ALSO(large, plain) EXPORT __typeof__(large) large __attribute__((alias(#plain)))
_Static_assert(sizeof(struct stat) == sizeof(struct stat64), "the host must be 64-bit");

static int64_t to_libc(int64_t result)
{
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

/* libc promises the compiler that paths are not NULL, but answers EFAULT if one is. */
static bool names_node(const char *volatile path)
{
    return path && strcmp(path, NODE_PATH) == 0 && preload_start_node();
}

static int open_node(int flags)
{
    return (int)to_libc(preload_node()->open(flags));
}

#define READ_MODE(mode, flags)                                     \
    mode_t mode = 0;                                               \
    if ((flags) & O_CREAT || ((flags) & O_TMPFILE) == O_TMPFILE) { \
        va_list rest;                                              \
        va_start(rest, flags);                                     \
        (mode) = va_arg(rest, mode_t);                             \
        va_end(rest);                                              \
    }

EXPORT int open(const char *path, int flags, ...)
{
    READ_MODE(mode, flags)
    return names_node(path) ? open_node(flags) : REAL(open)(path, flags, mode);
}
ALSO(open64, open);

EXPORT int __open_2(const char *path, int flags)
{
    return names_node(path) ? open_node(flags) : REAL(__open_2)(path, flags);
}
ALSO(__open64_2, __open_2);

EXPORT int openat(int folder, const char *path, int flags, ...)
{
    READ_MODE(mode, flags)
    return names_node(path) ? open_node(flags) : REAL(openat)(folder, path, flags, mode);
}
ALSO(openat64, openat);

static int describe_node(struct stat *status)
{
    *status = (struct stat){
        .st_mode = S_IFCHR | 0666, .st_nlink = 1, .st_rdev = makedev(NODE_MAJOR, NODE_MINOR)};
    return 0;
}

EXPORT int stat(const char *path, struct stat *status)
{
    return names_node(path) ? describe_node(status) : REAL(stat)(path, status);
}

EXPORT int stat64(const char *path, struct stat64 *status)
{
    return names_node(path) ? describe_node((struct stat *)status) : REAL(stat64)(path, status);
}

static int correct_status(int result, int fd, struct stat *status)
{
    if (result == 0 && S_ISSOCK(status->st_mode) && preload_kind(fd) == DESCRIPTOR_NODE)
        return describe_node(status);
    return result;
}

EXPORT int fstat(int fd, struct stat *status)
{
    return correct_status(REAL(fstat)(fd, status), fd, status);
}

EXPORT int fstat64(int fd, struct stat64 *status)
{
    return correct_status(REAL(fstat64)(fd, status), fd, (struct stat *)status);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    /* Those of DRM, dma-buf and sync files. */
    const char type = _IOC_TYPE(request);
    const bool may_be_ours = type == 'd' || type == 'b' || type == '>';
    va_list rest;

    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (may_be_ours && preload_kind(fd) != DESCRIPTOR_FOREIGN)
        return (int)to_libc(preload_node()->ioctl(fd, request, argument));
    return REAL(ioctl)(fd, request, argument);
}

EXPORT void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
    if (flags & MAP_ANONYMOUS || preload_kind(fd) == DESCRIPTOR_FOREIGN)
        return REAL(mmap)(address, length, protection, flags, fd, offset);
    const int result = preload_node()->mmap(&address, length, protection, flags, fd, offset);
    return to_libc(result) < 0 ? MAP_FAILED : address;
}
ALSO(mmap64, mmap);

/* Seeking to its end is the way to learn a dma-buf's size. */
EXPORT off_t lseek(int fd, off_t offset, int whence)
{
    const off_t result = REAL(lseek)(fd, offset, whence);

    if (result >= 0 || preload_kind(fd) != DESCRIPTOR_DMA_BUF)
        return result;
    if (offset || (whence != SEEK_SET && whence != SEEK_END))
        return to_libc(-EINVAL);
    return whence == SEEK_SET ? 0 : to_libc(preload_node()->size(fd));
}
ALSO(lseek64, lseek);
