/* A thread that serves the newest request, and abandons any older one. */
#ifndef VIEWER_MODEL_WORKER_H
#define VIEWER_MODEL_WORKER_H

#include "viewer/model/request.h"

struct worker;

enum { MAX_ANSWER_PARTS = 3 };

/* The start of whatever a worker publishes, which lives in this arena. */
struct answer {
    struct arena arena;
    atomic_uint holders;
    struct answer *parts[MAX_ANSWER_PARTS]; /* that it holds */
    uint64_t serial;                        /* of the request */
    bool is_final;
    struct error error; /* with a status, it is all that is known */
};

/* Whom the worker's thread calls when there is an answer. */
struct listener {
    void (*notify)(void *context);
    void *context;
};

/* Runs on the worker's thread, and ends by publishing a final answer. */
typedef void worker_service(struct worker *worker, const struct request *request);

struct worker *worker_start(worker_service *serve, struct listener listener, struct error *error);
void worker_stop(struct worker *worker);

/* These three never wait for the service. */
void worker_submit(struct worker *worker, const struct request *request);
void worker_cancel(struct worker *worker);
/* The newest answer that has not been taken, or NULL. The caller frees it. */
void *worker_take(struct worker *worker);

/* For services: what is kept from one request to the next, and the flag that ends a run. */
struct versions *worker_versions(struct worker *worker);
const atomic_bool *worker_cancel_flag(const struct worker *worker);

/* Hands the answer over, or frees it if its request has been cancelled. */
void worker_publish(struct worker *worker, struct answer *answer);

/* `size` zeroed bytes that start with a struct answer. */
void *answer_create(size_t size, const struct request *request);

/* An answer that no longer changes may have more holders, on any thread. The last to let go of it
 * frees it. All three take NULL, and the first two return what they share. */
void *answer_share(void *answer);
void *answer_hold(struct answer *holder, void *part);
void answer_free(void *answer);

#endif
