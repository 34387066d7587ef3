/* What the parts of the drawing service share. */
#ifndef VIEWER_MODEL_RENDERER_H
#define VIEWER_MODEL_RENDERER_H

#include "viewer/model/render.h"

#define SECONDS_BETWEEN_ANSWERS 0.15

struct renderer {
    struct worker *worker;
    const struct request *request;
    struct versions *versions;
    struct rendering *rendering; /* the final answer, as it grows */
    struct survey *surveys[SIDE_COUNT];
    struct error *error;
    bool is_staged; /* the actual picture is that of an earlier stage */
    double last_answer_time;
};

/* render.c */
void renderer_describe(const struct renderer *renderer, struct rendering *rendering);
bool renderer_is_moving(const struct renderer *renderer);
struct playback renderer_playback(const struct renderer *renderer, enum side side,
                                  bool is_accurate);

/* Publishes how far the work has come, and a copy of the pictures if they are news. */
void renderer_publish(struct renderer *renderer, float progress, bool with_pictures);
bool renderer_answer_is_due(const struct renderer *renderer);
void renderer_report_progress(void *renderer, float fraction);

/* Takes over the survey, which may be NULL, and its outline. Returns false if its run failed. */
bool renderer_keep_survey(struct renderer *renderer, enum side side, struct survey *survey);

/* The job's result, whose pictures grow in the rendering. */
bool render_result(struct renderer *renderer);

/* A launch or a frame. Its pictures are made from the surveys, for each answer. */
bool render_event(struct renderer *renderer);
void take_event_pictures(struct rendering *rendering);

#endif
