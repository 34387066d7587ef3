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
    static worker_service *const services[ERRAND_COUNT] = {render_serve, history_serve,
                                                           outline_serve, verdict_serve};

    *session = (struct session){.request = {.recipe.settings = *settings, .options = *options}};
    for (enum errand_kind kind = 0; kind < ERRAND_COUNT; kind++) {
        if (!(session->errands[kind].worker = worker_start(services[kind], listener, error)))
            return false;
    }
    return true;
}

/* Lets go of the answer that the session held there. */
#define REPLACE(place, answer) (answer_free(place), (place) = (answer))

void session_end(struct session *session)
{
    for (enum errand_kind kind = 0; kind < ERRAND_COUNT; kind++)
        worker_stop(session->errands[kind].worker);
    answer_free(session->latest);
    answer_free(session->shown);
    answer_free(session->history);
    answer_free(session->listing);
    answer_free(session->verdict);
    watch_clear(&session->watch);
    arena_free(&session->arena);
}

static void abandon(struct session *session, enum errand_kind kind)
{
    struct errand *errand = &session->errands[kind];

    worker_cancel(errand->worker);
    *errand = (struct errand){errand->worker};
}

static void outdate_picture(struct session *session)
{
    session->errands[ERRAND_DRAWING].is_stale = true;
}

static void outdate_history(struct session *session)
{
    session->errands[ERRAND_TRACING].is_stale = session->request.focus.kind != FOCUS_NONE;
}

/* For whatever changes the job's results. */
static void outdate_all(struct session *session)
{
    if (session->request.focus.kind == FOCUS_MEMORY)
        session_focus(session, (struct focus){FOCUS_NONE});
    abandon(session, ERRAND_JUDGING);
    REPLACE(session->verdict, NULL);
    outdate_picture(session);
    outdate_history(session);
}

/* Another compilation moves the instruction of a finding. */
void session_reload(struct session *session)
{
    if (session->request.focus.kind == FOCUS_FINDING)
        session_focus(session, (struct focus){FOCUS_NONE});
    session->request.recipe.revision++;
    session->request.partners = (struct partners){0};
    abandon(session, ERRAND_LISTING);
    outdate_all(session);
}

void session_open(struct session *session, const char *path, const char *other)
{
    const char **paths = session->request.recipe.paths;

    paths[SIDE_REFERENCE] = arena_strdup(&session->arena, path);
    paths[SIDE_ACTUAL] = other ? arena_strdup(&session->arena, other) : paths[SIDE_REFERENCE];
    watch_clear(&session->watch);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        watch_add(&session->watch, paths[side]);
    if (session->request.options.state_path)
        watch_add(&session->watch, session->request.options.state_path);
    abandon(session, ERRAND_DRAWING);
    REPLACE(session->latest, NULL);
    REPLACE(session->shown, NULL);
    REPLACE(session->listing, NULL);
    session->request.stages_back = 0;
    session->request.selection = (struct selection){0};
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
    struct selection selection = session->request.selection;

    session_play(session, false);
    if (session->request.stages_back == stages_back || session_is_capture(session))
        return;
    selection.event = (struct event_id){0};
    session_select(session, selection);
    session->request.stages_back = stages_back;
}

/* The pixel's history waits for its place in the new picture. */
void session_select(struct session *session, struct selection selection)
{
    struct request *request = &session->request;

    if (!event_is_result(selection.event))
        request->stages_back = 0;
    request->selection = selection;
    outdate_picture(session);
}

void session_play(struct session *session, bool plays)
{
    if (session->request.is_playing == plays)
        return;
    if (session_is_moving(session))
        session->request.options.time = session->shown->time;
    session->request.is_playing = plays;
    if (!session->shown || session->shown->description.is_animated)
        outdate_all(session);
    session->frame_rate = session->frames_since = 0;
    session->rate_start_time = clock_seconds();
}

void session_seek(struct session *session, float time)
{
    session_play(session, false);
    session->request.options.time = MAX(time, 0);
    outdate_all(session);
}

void session_move_mouse(struct session *session, const float mouse[4])
{
    memcpy(session->request.options.mouse, mouse, sizeof session->request.options.mouse);
    outdate_all(session);
}

void session_want_survey(struct session *session, bool wanted)
{
    const struct survey *survey = session->shown ? session->shown->surveys[SIDE_ACTUAL] : NULL;

    if (wanted && !session->request.wants_survey && !session->request.stages_back &&
        (!survey || !survey->has_heat || session->errands[ERRAND_DRAWING].is_busy))
        outdate_picture(session);
    session->request.wants_survey = wanted;
}

/* Returns whether the picked pixel has moved in memory, or in time. */
static bool locate_pixel(struct session *session)
{
    struct focus *focus = &session->request.focus;
    struct spot spots[SIDE_COUNT];
    bool has_moved = false;

    if (focus->kind != FOCUS_PIXEL || !session->shown)
        return false;
    rendering_spots(session->shown, focus->x, focus->y, spots);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        has_moved |= spots[side].address != focus->spots[side].address ||
                     spots[side].last_launch != focus->spots[side].last_launch ||
                     spots[side].frame != focus->spots[side].frame;
        focus->spots[side] = spots[side];
    }
    return has_moved;
}

void session_focus(struct session *session, struct focus focus)
{
    if (focus.kind != FOCUS_NONE)
        session_play(session, false);
    session->request.focus = focus;
    locate_pixel(session);
    abandon(session, ERRAND_TRACING);
    if (focus.kind == FOCUS_NONE)
        REPLACE(session->history, NULL);
    outdate_history(session);
}

void session_judge(struct session *session)
{
    session_play(session, false);
    session->errands[ERRAND_JUDGING].is_stale = !session->errands[ERRAND_JUDGING].is_busy;
}

void session_cancel(struct session *session)
{
    session_play(session, false);
    for (enum errand_kind kind = 0; kind < ERRAND_COUNT; kind++)
        abandon(session, kind);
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

static void check_selection(struct session *session, const struct outline *outline)
{
    struct selection selection = session->request.selection;
    const uint32_t index = outline_find(outline, selection.event);

    selection.event =
        index < outline->events.count ? outline->events.items[index].event : outline->end;
    if (index == outline->events.count ||
        selection.event.launch != session->request.selection.event.launch)
        session_select(session, selection);
}

static void show(struct session *session, struct rendering *rendering)
{
    for (enum side side = 0; side < SIDE_COUNT && session->shown; side++)
        borrow_rows(&rendering->pictures[side].image, &session->shown->pictures[side].image,
                    rendering->rows_drawn);
    REPLACE(session->shown, answer_share(rendering));
    session->errands[ERRAND_DRAWING].has_shown = rendering->rows_drawn == rendering->height;
    if (locate_pixel(session))
        outdate_history(session);
}

static void accept_rendering(struct session *session, struct rendering *rendering, double now)
{
    REPLACE(session->latest, rendering);
    if (rendering->has_pictures)
        show(session, rendering);
    array_foreach (path, &rendering->description.sources)
        watch_add(&session->watch, *path);
    if (rendering->description.is_capture && !session->request.partners.launches &&
        !session_awaits(session, ERRAND_LISTING))
        session->errands[ERRAND_LISTING].is_stale = true;
    if (rendering->answer.is_final && rendering->outline && !rendering->answer.error.status)
        check_selection(session, rendering->outline);
    if (rendering->answer.is_final && session_is_moving(session))
        count_frame(session, now);
}

/* Workers may go on reading the partners, so those are kept for good. */
static void accept_listing(struct session *session, struct outline *listing)
{
    const struct partners *partners = &listing->partners;

    REPLACE(session->listing, listing);
    if (session->request.partners.launches || !partners->launches)
        return;
    session->request.partners =
        (struct partners){arena_copy(&session->arena, partners->launches,
                                     partners->count * sizeof *partners->launches),
                          partners->count};
    check_selection(session, listing);
    outdate_picture(session);
    outdate_history(session);
}

static uint32_t take_answers(struct session *session, double now)
{
    uint32_t news = 0;

    for (enum errand_kind kind = 0; kind < ERRAND_COUNT; kind++) {
        void *answer = take_answer(&session->errands[kind]);
        if (!answer)
            continue;
        news |= 1u << kind;
        if (kind == ERRAND_DRAWING)
            accept_rendering(session, answer, now);
        else if (kind == ERRAND_LISTING)
            accept_listing(session, answer);
        else if (kind == ERRAND_TRACING)
            REPLACE(session->history, answer);
        else
            REPLACE(session->verdict, answer);
    }
    return news;
}

static void submit_if_due(struct session *session, struct errand *errand, double now)
{
    if (!errand->is_stale ||
        (errand->is_busy && !errand->has_shown && now - errand->start_time < GRACE_SECONDS))
        return;
    *errand = (struct errand){errand->worker, .is_busy = true, .serial = ++session->request.serial,
                              .start_time = now};
    session->was_cancelled = false;
    worker_submit(errand->worker, &session->request);
}

static bool awaits_next_frame(const struct session *session)
{
    return session_is_moving(session) && !session_awaits(session, ERRAND_DRAWING);
}

uint32_t session_update(struct session *session)
{
    const double now = clock_seconds(),
                 frame_age = now - session->errands[ERRAND_DRAWING].start_time;
    const uint32_t news = take_answers(session, now);

    if (now - session->watch_time >= WATCH_SECONDS) {
        session->watch_time = now;
        if (watch_poll(&session->watch))
            session_reload(session);
    }
    if (awaits_next_frame(session) && frame_age >= FRAME_SECONDS) {
        session->request.options.time += (float)frame_age;
        outdate_picture(session);
    }
    for (enum errand_kind kind = 0; kind < ERRAND_COUNT; kind++) {
        if (kind != ERRAND_TRACING || !session_is_moving(session))
            submit_if_due(session, &session->errands[kind], now);
    }
    return news;
}

double session_patience(const struct session *session)
{
    if (awaits_next_frame(session))
        return MAX(session->errands[ERRAND_DRAWING].start_time + FRAME_SECONDS - clock_seconds(),
                   0);
    for (enum errand_kind kind = 0; kind < ERRAND_COUNT; kind++) {
        if (session->errands[kind].is_stale)
            return FRAME_SECONDS;
    }
    return WATCH_SECONDS;
}

bool session_is_busy(const struct session *session)
{
    for (enum errand_kind kind = 0; kind < ERRAND_COUNT; kind++) {
        if (session_awaits(session, kind))
            return true;
    }
    return false;
}

bool session_is_moving(const struct session *session)
{
    return session->request.is_playing && session->shown &&
           session->shown->description.is_animated && !session_error(session);
}

bool session_is_capture(const struct session *session)
{
    return session_description(session) && session_description(session)->is_capture;
}

const struct description *session_description(const struct session *session)
{
    if (session->latest && session->latest->description.chip)
        return &session->latest->description;
    return session->shown ? &session->shown->description : NULL;
}

const struct outline *session_outline(const struct session *session)
{
    if (session_is_capture(session))
        return session->listing;
    if (session->latest && session->latest->outline)
        return session->latest->outline;
    return session->shown ? session->shown->outline : NULL;
}

/* A run that faulted still has its findings. */
const struct outline *session_checked(const struct session *session)
{
    const struct rendering *rendering = session_error(session) ? session->latest : session->shown;
    const struct survey *survey = rendering ? rendering->surveys[SIDE_ACTUAL] : NULL;
    const struct outline *outline = session_is_capture(session) ? session->listing
                                    : survey                    ? survey->outline
                                                                : NULL;

    return outline && outline->is_checked ? outline : NULL;
}

const struct inspection *session_inspection(const struct session *session)
{
    const struct survey *survey = session->shown ? session->shown->surveys[SIDE_ACTUAL] : NULL;

    return survey && survey->was_reached ? &survey->inspection : NULL;
}

/* A capture that stops at a fault is shown up to there, unless nothing came before. */
const struct error *session_error(const struct session *session)
{
    if (session->latest && session->latest->answer.error.status)
        return &session->latest->answer.error;
    return session->listing && !session->listing->events.count &&
                   session->listing->answer.error.status
               ? &session->listing->answer.error
               : NULL;
}
