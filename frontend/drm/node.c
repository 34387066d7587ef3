/* The node's state and lock, its clients, and the calls that come from the preloaded library. */
#include "frontend/drm/node.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define NANOSECONDS INT64_C(1000000000)

struct node node = {.lock = PTHREAD_MUTEX_INITIALIZER};

void *node_allocate(size_t size)
{
    void *block = calloc(1, MAX(size, 1));

    if (!block)
        abort();
    return block;
}

static bool refuse(struct device *device, void *what, struct error *error)
{
    (void)device;
    return fail(error, STATUS_UNSUPPORTED, "%s is not supported", (const char *)what);
}

int node_refuse(const char *format, ...)
{
    static struct arena arena;
    static ARRAY(const char *) refused;
    struct error error;
    char what[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    array_foreach (earlier, &refused)
        if (strcmp(*earlier, what) == 0)
            return -EINVAL;
    array_push(&arena, &refused, arena_strdup(&arena, what));
    session_run(node.session, "render node", refuse, what, &error);
    return -EINVAL;
}

int64_t node_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

void node_init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool node_wait_on(pthread_cond_t *condition, int64_t deadline)
{
    const struct timespec until = {deadline / NANOSECONDS, deadline % NANOSECONDS};

    if (deadline < 0)
        pthread_cond_wait(condition, &node.lock);
    else if (deadline > node_now())
        pthread_cond_timedwait(condition, &node.lock, &until);
    else
        return false;
    return true;
}

bool node_wait(int64_t deadline)
{
    return node_wait_on(&node.changed, deadline);
}

void client_close(struct client *client)
{
    scheduler_cancel_client(client);
    vm_close(client);
    handles_free(&client->buffer_lists, buffer_list_free);
    handles_free(&client->buffers, buffer_release);
    handles_free(&client->contexts, free);
    handles_free(&client->syncobjs, syncobj_release);
    arena_free(&client->arena);
}

/* A system call is not a place where a thread may be cancelled with the lock held. */
static int enter(void)
{
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&node.lock);
    return cancel_state;
}

static void leave(const int *cancel_state)
{
    pthread_mutex_unlock(&node.lock);
    pthread_setcancelstate(*cancel_state, NULL);
}

#define HOLD_LOCK __attribute__((cleanup(leave), unused)) const int cancel_state = enter()

static struct pci_identity enter_identity(void)
{
    return node.card->pci;
}

static int enter_open(int flags)
{
    HOLD_LOCK;
    return descriptor_create(DESCRIPTOR_NODE, arena_new_owner(struct client, arena),
                             flags & O_CLOEXEC);
}

static int enter_ioctl(int fd, unsigned long request, void *argument)
{
    HOLD_LOCK;
    return ioctl_serve(fd, request, argument);
}

static int enter_mmap(void **address, size_t length, int protection, int flags, int fd,
                      uint64_t offset)
{
    HOLD_LOCK;
    return buffer_mmap(fd, address, length, protection, flags, offset);
}

static int64_t enter_size(int fd)
{
    HOLD_LOCK;
    const struct buffer *buffer = descriptor_object(fd, DESCRIPTOR_DMA_BUF);
    return buffer ? (int64_t)buffer->info.bo_size : -EBADF;
}

static int enter_create_image(struct shared_image *image)
{
    HOLD_LOCK;
    return image_create(image);
}

static int enter_copy_image(const struct shared_image *image, uint8_t *rows, size_t row_bytes,
                            bool to_image)
{
    HOLD_LOCK;
    return image_copy(image, rows, row_bytes, to_image);
}

static void enter_present(const struct shared_image *image, const void *rows)
{
    HOLD_LOCK;
    if (rows)
        node_present_rows(image, rows);
    else
        image_present(image);
}

static void lock_for_fork(void)
{
    pthread_mutex_lock(&node.lock);
}

static void unlock_in_parent(void)
{
    pthread_mutex_unlock(&node.lock);
}

/* The child goes on with a copy of the GPU. Buffers stay shared, as they do under the kernel. */
static void unlock_in_child(void)
{
    node_init_condition(&node.changed);
    scheduler_restart_in_child();
    pthread_mutex_unlock(&node.lock);
}

static bool start(struct device *device, void *context, struct error *error)
{
    (void)context;
    node.gpu = device->gpu;
    node.target = &node.gpu->options.target;
    node.card = card_for(node.target);
    node_start_capture();
    return engines_start(error);
}

const struct node_entry *gcnsim_node_start(void)
{
    static struct node_entry entry = {
        .identity = enter_identity,
        .open = enter_open,
        .kind = descriptor_kind,
        .ioctl = enter_ioctl,
        .mmap = enter_mmap,
        .size = enter_size,
        .create_image = enter_create_image,
        .copy_image = enter_copy_image,
        .present = enter_present,
    };
    struct error error;

    node.session = session_open();
    if (!node.session || !session_run(node.session, "render node", start, NULL, &error))
        return NULL;
    entry.is_capturing = node.capture;
    node_init_condition(&node.changed);
    descriptors_hold_lock_over_forks(); /* first, so that it is taken last */
    pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
    return &entry;
}
