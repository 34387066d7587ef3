/* Each descriptor is one end of a socket pair. Its inode names it however it is duplicated, and
 * the other end tells when the last copy is closed, and makes it readable for poll(). */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontend/drm/node.h"

struct descriptor {
    ino_t inode, peer_inode;
    int peer;
    enum descriptor_kind kind;
    void *object;
    bool is_readable;
    uint32_t users;
};

/* A change takes both this and the node's lock, so either is enough to read. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(struct descriptor) table;
static struct arena arena;

/* 0 unless it is a socket. The preloaded library leaves fstatat alone. */
static ino_t socket_inode(int fd)
{
    struct stat status;

    if (fstatat(fd, "", &status, AT_EMPTY_PATH) < 0 || !S_ISSOCK(status.st_mode))
        return 0;
    return status.st_ino;
}

static struct descriptor *find(ino_t inode)
{
    array_foreach (descriptor, &table)
        if (descriptor->inode == inode)
            return descriptor;
    return NULL;
}

static void lock_table(void)
{
    pthread_mutex_lock(&table_lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&table_lock);
}

void descriptors_hold_lock_over_forks(void)
{
    pthread_atfork(lock_table, unlock_table, unlock_table);
}

enum descriptor_kind descriptor_kind(int fd)
{
    const ino_t inode = socket_inode(fd);

    if (!inode)
        return DESCRIPTOR_FOREIGN;
    lock_table();
    const struct descriptor *descriptor = find(inode);
    const enum descriptor_kind kind = descriptor ? descriptor->kind : DESCRIPTOR_FOREIGN;
    unlock_table();
    return kind;
}

void *descriptor_object(int fd, enum descriptor_kind kind)
{
    const struct descriptor *descriptor = find(socket_inode(fd));

    return descriptor && descriptor->kind == kind ? descriptor->object : NULL;
}

int descriptor_use(int fd, int (*serve)(enum descriptor_kind, void *, uint32_t, void *),
                   uint32_t request, void *argument)
{
    const ino_t inode = socket_inode(fd);
    struct descriptor *descriptor = find(inode);

    if (!descriptor)
        return -EBADF;
    descriptor->users++;
    const int result = serve(descriptor->kind, descriptor->object, request, argument);
    find(inode)->users--; /* the table may have changed */
    return result;
}

static void release_object(enum descriptor_kind kind, void *object)
{
    if (kind == DESCRIPTOR_NODE) {
        client_close(object);
    } else if (kind == DESCRIPTOR_DMA_BUF) {
        buffer_release(object);
    } else if (kind == DESCRIPTOR_SYNCOBJ) {
        syncobj_release(object);
    } else {
        fence_clear(object);
        free(object);
    }
}

/* The program may have closed descriptors that are not its own, and reused their numbers. */
static bool has_peer(const struct descriptor *descriptor)
{
    return socket_inode(descriptor->peer) == descriptor->peer_inode;
}

void descriptors_release_closed(void)
{
    const uint32_t count = table.count;
    struct pollfd *peers = node_allocate(count * sizeof *peers);

    for (uint32_t i = 0; i < count; i++)
        peers[i].fd = table.items[i].peer;
    const bool any = poll(peers, count, 0) > 0;
    for (uint32_t i = count; any && i-- > 0;) {
        const struct descriptor closed = table.items[i];
        if (!(peers[i].revents & POLLHUP) || closed.users || !has_peer(&closed))
            continue;
        lock_table();
        table.items[i] = *array_last(&table);
        table.count--;
        unlock_table();
        close(closed.peer);
        release_object(closed.kind, closed.object);
    }
    free(peers);
}

static void make_readable(struct descriptor *descriptor)
{
    if (has_peer(descriptor))
        send(descriptor->peer, "", 1, MSG_NOSIGNAL);
    descriptor->is_readable = true;
}

/* Takes over the reference, even if it fails. */
int descriptor_create(enum descriptor_kind kind, void *object, bool closes_on_exec)
{
    int ends[2];

    descriptors_release_closed();
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        const int cause = errno;
        release_object(kind, object);
        return -cause;
    }
    if (!closes_on_exec)
        fcntl(ends[0], F_SETFD, 0);
    struct descriptor descriptor = {socket_inode(ends[0]), socket_inode(ends[1]), ends[1], kind,
                                    object};
    if (kind == DESCRIPTOR_DMA_BUF || (kind == DESCRIPTOR_SYNC_FILE && fence_is_signaled(object)))
        make_readable(&descriptor);
    lock_table();
    array_push(&arena, &table, descriptor);
    unlock_table();
    return ends[0];
}

int descriptor_create_sync_file(const struct fence *fence)
{
    struct fence *copy = node_allocate(sizeof *copy);

    fence_merge(copy, fence);
    return descriptor_create(DESCRIPTOR_SYNC_FILE, copy, true);
}

void descriptors_signal_sync_files(void)
{
    array_foreach (descriptor, &table)
        if (descriptor->kind == DESCRIPTOR_SYNC_FILE && !descriptor->is_readable &&
            fence_is_signaled(descriptor->object))
            make_readable(descriptor);
}
