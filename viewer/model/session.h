/* All that the window shows, and the work that keeps it up to date. Only one thread uses a session;
 * none of its functions waits for the GPU. */
#ifndef VIEWER_MODEL_SESSION_H
#define VIEWER_MODEL_SESSION_H

#include "viewer/model/history.h"
#include "viewer/model/render.h"
#include "viewer/model/verdict.h"
#include "viewer/model/watch.h"

enum errand_kind { ERRAND_DRAWING, ERRAND_TRACING, ERRAND_LISTING, ERRAND_JUDGING, ERRAND_COUNT };

/* A worker, and whether it has caught up with the session's request. */
struct errand {
    struct worker *worker;
    bool is_stale, is_busy;
    bool has_shown; /* a whole picture for its request */
    uint64_t serial;
    double start_time;
};

struct session {
    struct request request; /* read it freely, but change it through the functions below */
    struct errand errands[ERRAND_COUNT];
    struct watch watch;

    /* Each may be NULL. */
    struct rendering *latest; /* the newest answer, for its description, progress and error */
    struct rendering *shown;  /* the newest with pictures; may be the same */
    struct history *history;
    struct outline *listing; /* of a capture */
    struct verdict *verdict;
    bool was_cancelled;

    double frame_rate; /* over the last second of play, or 0 */
    double rate_start_time, watch_time;
    uint32_t frames_since;
    struct arena arena;
};

bool session_start(struct session *session, const struct settings *settings,
                   const struct job_options *options, struct listener listener,
                   struct error *error);
void session_end(struct session *session);

/* `other` may be NULL. */
void session_open(struct session *session, const char *path, const char *other);
void session_reload(struct session *session);
void session_choose_chip(struct session *session, const struct target *chip);
void session_choose_bug(struct session *session, const char *bug); /* NULL for none */
void session_toggle_pass(struct session *session, uint32_t optional_pass);
void session_choose_stage(struct session *session, uint32_t stages_back);
/* An event that the version turns out to lack gives way to its last picture. */
void session_select(struct session *session, struct selection selection);
void session_play(struct session *session, bool plays);
void session_seek(struct session *session, float time); /* also pauses */
void session_move_mouse(struct session *session, const float mouse[4]);
void session_want_survey(struct session *session, bool wanted);
void session_focus(struct session *session, struct focus focus);
void session_judge(struct session *session);
void session_cancel(struct session *session);

/* Takes answers, looks at the files and starts what is due. Returns a bit for each enum errand_kind
 * that has brought news. */
uint32_t session_update(struct session *session);

/* How many seconds may pass before the next update, unless the listener is called. */
double session_patience(const struct session *session);

static inline bool session_awaits(const struct session *session, enum errand_kind kind)
{
    return session->errands[kind].is_stale || session->errands[kind].is_busy;
}

bool session_is_busy(const struct session *session);
bool session_is_moving(const struct session *session);
bool session_is_capture(const struct session *session);

/* Each is NULL if there is none. */
const struct description *session_description(const struct session *session);
const struct outline *session_outline(const struct session *session);
const struct outline *session_checked(const struct session *session); /* if it has what is shown */
const struct inspection *session_inspection(const struct session *session);
const struct error *session_error(const struct session *session);

#endif
