/* Turns the user's choices into requests, and keeps the answers. */
#include "viewer/model/session.h"

#include "util/bits.h"
#include "util/clock.h"

#define FRAME_SECONDS (1.0 / 60)
#define WATCH_SECONDS 0.2
/* A request may run this long before a newer one cancels it, so that scrubbing shows frames. */
#define GRACE_SECONDS 0.1

bool session_start(struct session *session, const struct settings *settings,
                   const struct job_options *options, struct listener listener, struct error *error)
{
    *session = (struct session){.request = {.recipe.settings = *settings, .options = *options}};
    return (session->drawing.worker = worker_start(render_serve, listener, error)) &&
           (session->tracing.worker = worker_start(history_serve, listener, error));
}

/* Either may be one that the session holds already. */
static void keep_renderings(struct session *session, struct rendering *latest,
                            struct rendering *shown)
{
    if (session->latest != latest && session->latest != shown && session->latest != session->shown)
        answer_free(session->latest);
    if (session->shown != latest && session->shown != shown)
        answer_free(session->shown);
    session->latest = latest;
    session->shown = shown;
}

static void keep_history(struct session *session, struct history *history)
{
    answer_free(session->history);
    session->history = history;
}

void session_end(struct session *session)
{
    worker_stop(session->drawing.worker);
    worker_stop(session->tracing.worker);
    keep_renderings(session, NULL, NULL);
    keep_history(session, NULL);
    watch_clear(&session->watch);
    arena_free(&session->arena);
}

static void abandon(struct errand *errand)
{
    worker_cancel(errand->worker);
    *errand = (struct errand){errand->worker};
}

static void outdate_history(struct session *session)
{
    session->tracing.is_stale = session->request.focus.kind != FOCUS_NONE;
}

/* Another compilation moves the instruction of a finding. */
void session_reload(struct session *session)
{
    if (session->request.focus.kind == FOCUS_FINDING)
        session_focus(session, (struct focus){FOCUS_NONE});
    session->request.recipe.revision++;
    session->drawing.is_stale = true;
    outdate_history(session);
}

void session_open(struct session *session, const char *path, const char *other)
{
    const char **paths = session->request.recipe.paths;

    paths[SIDE_REFERENCE] = arena_strdup(&session->arena, path);
    paths[SIDE_ACTUAL] = other ? arena_strdup(&session->arena, other) : paths[SIDE_REFERENCE];
    watch_clear(&session->watch);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        watch_add(&session->watch, paths[side]);
    abandon(&session->drawing);
    keep_renderings(session, NULL, NULL);
    session->request.stages_back = 0;
    session_focus(session, (struct focus){FOCUS_NONE});
    session_reload(session);
}

void session_choose_chip(struct session *session, const struct target *chip)
{
    session->request.recipe.settings.gpu.target = *chip;
    session_reload(session);
}

void session_choose_bug(struct session *session, const char *bug)
{
    session->request.recipe.settings.injected_bug = bug;
    session->request.recipe.overrides_bug = true;
    session_reload(session);
}

void session_toggle_pass(struct session *session, uint32_t optional_pass)
{
    session->request.recipe.toggled_passes ^= UINT64_C(1) << optional_pass;
    session_reload(session);
}

void session_choose_stage(struct session *session, uint32_t stages_back)
{
    session_play(session, false);
    session->drawing.is_stale |= session->request.stages_back != stages_back;
    session->request.stages_back = stages_back;
}

void session_play(struct session *session, bool plays)
{
    if (session->request.is_playing == plays)
        return;
    if (session_is_moving(session))
        session->request.options.time = session->shown->time;
    session->request.is_playing = plays;
    session->drawing.is_stale |= !session->shown || session->shown->description.is_animated;
    session->frame_rate = session->frames_since = 0;
    session->rate_start_time = clock_seconds();
    outdate_history(session);
}

void session_seek(struct session *session, float time)
{
    session_play(session, false);
    session->request.options.time = MAX(time, 0);
    session->drawing.is_stale = true;
    outdate_history(session);
}

void session_want_survey(struct session *session, bool wanted)
{
    if (wanted && !session->request.wants_survey && !session->request.stages_back)
        session->drawing.is_stale |= !session_survey(session) || session->drawing.is_busy;
    session->request.wants_survey = wanted;
}

void session_focus(struct session *session, struct focus focus)
{
    session->request.focus = focus;
    abandon(&session->tracing);
    if (focus.kind == FOCUS_NONE)
        keep_history(session, NULL);
    else
        session_play(session, false);
    outdate_history(session);
}

void session_cancel(struct session *session)
{
    session_play(session, false);
    abandon(&session->drawing);
    abandon(&session->tracing);
    session->was_cancelled = true;
}

/* An answer to the errand's request, or NULL. */
static void *take_answer(struct errand *errand)
{
    struct answer *answer = worker_take(errand->worker);

    if (answer && answer->serial != errand->serial) {
        answer_free(answer);
        return NULL;
    }
    errand->is_busy &= !answer || !answer->is_final;
    return answer;
}

/* Fills the rows that a picture does not have yet from the one before it. */
static void borrow_rows(struct image *image, const struct image *old, uint32_t first_row)
{
    if (image->pixels && old->pixels && image->width == old->width && image->height == old->height)
        memcpy(image_pixel(image, 0, first_row), image_pixel(old, 0, first_row),
               (size_t)(image->height - first_row) * image->width * IMAGE_CHANNELS);
}

static void count_frame(struct session *session, double now)
{
    session->frames_since++;
    if (now - session->rate_start_time < 1)
        return;
    session->frame_rate = session->frames_since / (now - session->rate_start_time);
    session->frames_since = 0;
    session->rate_start_time = now;
}

static void accept_rendering(struct session *session, struct rendering *rendering, double now)
{
    for (enum side side = 0; side < SIDE_COUNT && rendering->has_pictures && session->shown; side++)
        borrow_rows(&rendering->pictures[side].image, &session->shown->pictures[side].image,
                    rendering->rows_drawn);
    keep_renderings(session, rendering, rendering->has_pictures ? rendering : session->shown);
    array_foreach (path, &rendering->description.sources)
        watch_add(&session->watch, *path);
    if (rendering->answer.is_final && session_is_moving(session))
        count_frame(session, now);
}

static void submit_if_due(struct session *session, struct errand *errand, double now)
{
    if (!errand->is_stale || (errand->is_busy && now - errand->start_time < GRACE_SECONDS))
        return;
    *errand = (struct errand){errand->worker, .is_busy = true, .serial = ++session->request.serial,
                              .start_time = now};
    session->was_cancelled = false;
    worker_submit(errand->worker, &session->request);
}

static bool awaits_next_frame(const struct session *session)
{
    return session_is_moving(session) && !session->drawing.is_busy && !session->drawing.is_stale;
}

uint32_t session_update(struct session *session)
{
    const double now = clock_seconds(), frame_age = now - session->drawing.start_time;
    struct rendering *rendering = take_answer(&session->drawing);
    struct history *history = take_answer(&session->tracing);

    if (rendering)
        accept_rendering(session, rendering, now);
    if (history)
        keep_history(session, history);
    if (now - session->watch_time >= WATCH_SECONDS) {
        session->watch_time = now;
        if (watch_poll(&session->watch))
            session_reload(session);
    }
    if (awaits_next_frame(session) && frame_age >= FRAME_SECONDS) {
        session->request.options.time += (float)frame_age;
        session->drawing.is_stale = true;
    }
    submit_if_due(session, &session->drawing, now);
    if (!session_is_moving(session))
        submit_if_due(session, &session->tracing, now);
    /* A reload may have dropped the history that has just come. */
    return (rendering ? NEWS_PICTURE : 0) | (history && session->history ? NEWS_HISTORY : 0);
}

double session_patience(const struct session *session)
{
    if (awaits_next_frame(session))
        return MAX(session->drawing.start_time + FRAME_SECONDS - clock_seconds(), 0);
    return session->drawing.is_stale || session->tracing.is_stale ? FRAME_SECONDS : WATCH_SECONDS;
}

bool session_is_busy(const struct session *session)
{
    const struct errand *drawing = &session->drawing, *tracing = &session->tracing;
    return drawing->is_stale || drawing->is_busy || tracing->is_stale || tracing->is_busy;
}

bool session_is_moving(const struct session *session)
{
    return session->request.is_playing && session->shown &&
           session->shown->description.is_animated && !session_error(session);
}

const struct description *session_description(const struct session *session)
{
    if (session->latest && session->latest->description.chip)
        return &session->latest->description;
    return session->shown ? &session->shown->description : NULL;
}

/* A run that faulted still has its findings. */
const struct survey *session_survey(const struct session *session)
{
    const struct rendering *rendering = session_error(session) ? session->latest : session->shown;
    return rendering && rendering->has_survey ? &rendering->survey : NULL;
}

const struct error *session_error(const struct session *session)
{
    return session->latest && session->latest->answer.error.status ? &session->latest->answer.error
                                                                   : NULL;
}
