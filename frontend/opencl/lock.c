/* The one lock, and the callbacks that wait for it to be released. */
#include <pthread.h>
#include <stdlib.h>

#include "frontend/opencl/icd.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct callback *due, **due_end = &due;
static _Thread_local struct icd_entry *innermost;

struct callback *callback_create(const struct callback *model, const char *message)
{
    size_t size = strlen(message) + 1;
    struct callback *callback = icd_allocate(sizeof *callback + size);

    *callback = *model;
    memcpy(callback->message, message, size);
    return callback;
}

void callback_schedule(struct callback *callback)
{
    if (!callback->on_buffer)
        object_retain(callback->subject);
    callback->next = NULL;
    *due_end = callback;
    due_end = &callback->next;
}

static void call(const struct callback *callback)
{
    if (callback->on_event)
        callback->on_event(callback->subject, callback->status, callback->data);
    else if (callback->on_buffer)
        callback->on_buffer(callback->subject, callback->data);
    else if (callback->on_program)
        callback->on_program(callback->subject, callback->data);
    else
        callback->on_error(callback->message, NULL, 0, callback->data);
}

/* Each is called without the lock, since it may call OpenCL, and with the caller's host state. */
static void run_due_callbacks(void)
{
    while (due) {
        struct callback *callback = due;
        due = callback->next;
        if (!due)
            due_end = &due;
        pthread_mutex_unlock(&lock);
        host_state_restore(&innermost->callers);
        call(callback);
        innermost->callers = host_state_reset();
        pthread_mutex_lock(&lock);
        if (!callback->on_buffer)
            object_release(callback->subject);
        free(callback);
    }
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

void icd_hold_lock_over_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

void icd_enter(struct icd_entry *entry)
{
    *entry = (struct icd_entry){host_state_reset(), innermost};
    innermost = entry;
    take_lock();
}

/* Those that a callback makes due wait for it to return, or a long chain would use up the stack. */
void icd_leave(const struct icd_entry *entry)
{
    if (!entry->outer)
        run_due_callbacks();
    release_lock();
    innermost = entry->outer;
    host_state_restore(&entry->callers);
}

void icd_sleep(void)
{
    if (due)
        run_due_callbacks(); /* one of them may be what the caller waits for */
    else
        pthread_cond_wait(&changed, &lock);
}

void icd_wake(void)
{
    pthread_cond_broadcast(&changed);
}
