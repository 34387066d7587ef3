/* The thread behind a worker, and the two mailboxes through which it is reached. */
#include "viewer/model/worker.h"

#include <pthread.h>

#include "viewer/model/version.h"

struct worker {
    struct arena arena;
    worker_service *serve;
    struct listener listener;
    struct versions versions;
    pthread_t thread;
    atomic_bool cancel;

    pthread_mutex_t mutex; /* over the rest */
    pthread_cond_t wake;
    struct request request;
    bool has_request, quits;
    struct answer *answer;
};

void *answer_create(size_t size, const struct request *request)
{
    struct answer *answer = arena_alloc_owner(size, offsetof(struct answer, arena));

    answer->serial = request->serial;
    answer->holders = 1;
    return answer;
}

void *answer_share(void *answer)
{
    if (answer)
        ((struct answer *)answer)->holders++;
    return answer;
}

void *answer_hold(struct answer *holder, void *part)
{
    size_t vacant = 0;

    while (holder->parts[vacant])
        vacant++;
    return holder->parts[vacant] = answer_share(part);
}

void answer_free(void *answer)
{
    struct answer *freed = answer;

    if (!freed || --freed->holders)
        return;
    for (size_t i = 0; i < MAX_ANSWER_PARTS; i++)
        answer_free(freed->parts[i]);
    arena_free(&freed->arena);
}

static bool await_request(struct worker *worker, struct request *request)
{
    pthread_mutex_lock(&worker->mutex);
    while (!worker->has_request && !worker->quits)
        pthread_cond_wait(&worker->wake, &worker->mutex);
    const bool goes_on = !worker->quits;
    *request = worker->request;
    worker->has_request = worker->cancel = false;
    pthread_mutex_unlock(&worker->mutex);
    return goes_on;
}

static void *work(void *context)
{
    struct worker *worker = context;

    for (struct request request; await_request(worker, &request);)
        worker->serve(worker, &request);
    versions_close(&worker->versions);
    return NULL;
}

struct worker *worker_start(worker_service *serve, struct listener listener, struct error *error)
{
    struct worker *worker = arena_new_owner(struct worker, arena);

    *worker = (struct worker){worker->arena, serve, listener, .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .wake = PTHREAD_COND_INITIALIZER};
    const int failure = pthread_create(&worker->thread, NULL, work, worker);
    if (!failure)
        return worker;
    arena_free(&worker->arena);
    fail(error, STATUS_UNSUPPORTED, "cannot start a thread: %s", strerror(failure));
    return NULL;
}

/* Ends the work in hand, and says what comes next: `request` may be NULL. */
static void interrupt(struct worker *worker, const struct request *request, bool quits)
{
    pthread_mutex_lock(&worker->mutex);
    worker->cancel = true;
    worker->quits = quits;
    worker->has_request = request;
    if (request)
        worker->request = *request;
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->mutex);
}

void worker_stop(struct worker *worker)
{
    if (!worker)
        return;
    interrupt(worker, NULL, true);
    pthread_join(worker->thread, NULL);
    answer_free(worker->answer);
    arena_free(&worker->arena);
}

void worker_submit(struct worker *worker, const struct request *request)
{
    interrupt(worker, request, false);
}

void worker_cancel(struct worker *worker)
{
    interrupt(worker, NULL, false);
}

/* Returns the answer that was in the mailbox. */
static struct answer *exchange_answer(struct worker *worker, struct answer *answer)
{
    pthread_mutex_lock(&worker->mutex);
    struct answer *old = worker->answer;
    worker->answer = answer;
    pthread_mutex_unlock(&worker->mutex);
    return old;
}

void *worker_take(struct worker *worker)
{
    return exchange_answer(worker, NULL);
}

void worker_publish(struct worker *worker, struct answer *answer)
{
    if (worker->cancel) {
        answer_free(answer);
        return;
    }
    answer_free(exchange_answer(worker, answer));
    worker->listener.notify(worker->listener.context);
}

struct versions *worker_versions(struct worker *worker)
{
    return &worker->versions;
}

const atomic_bool *worker_cancel_flag(const struct worker *worker)
{
    return &worker->cancel;
}
