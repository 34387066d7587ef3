/* The sliders: through time and the compiler's passes, or through a capture's launches. */
#include <math.h>

#include "viewer/ui/widgets.h"

enum { TIME_LABEL_WIDTH = 70, STAGE_LABEL_WIDTH = 250, TIMELINE_SECONDS = 20 };
enum { EVENT_LABEL_WIDTH = 110 };

#define VERDICT_LABEL "Find the first bad launch"

static void put_play_button(struct view *view, struct box box)
{
    const bool is_moving = session_is_moving(&view->session);

    if (button(view, box, is_moving ? "" : "▶"))
        view_toggle_play(view);
    if (is_moving) {
        struct box bars = box_centered(box, 8, 10);
        canvas_fill(&view->canvas, cut_left(&bars, 3), COLOR_TEXT);
        canvas_fill(&view->canvas, cut_right(&bars, 3), COLOR_TEXT);
    }
}

/* The slider spans one page of time, and play turns the pages. */
static void put_time(struct view *view, struct box box)
{
    const float time = view->session.request.options.time;
    const float page = MAX(ceilf(time / TIMELINE_SECONDS) - 1, 0) * TIMELINE_SECONDS;
    float share = CLAMP((time - page) / TIMELINE_SECONDS, 0, 1);

    put_play_button(view, cut_left(&box, CONTROL_HEIGHT + GAP));
    cut_left(&box, GAP);
    canvas_text(&view->canvas, cut_right(&box, TIME_LABEL_WIDTH), FONT_CODE, COLOR_TEXT, ALIGN_LEFT,
                view_printf(view, "%.2f s", (double)time));
    cut_right(&box, GAP);
    if (!slider(view, box, DRAG_TIME, 0, &share))
        return;
    const float wanted = page + MAX(share * TIMELINE_SECONDS, page > 0 ? 0.01F : 0);
    if (wanted != time) {
        session_seek(&view->session, wanted);
        view->is_dirty = true;
    }
}

static void put_stage_label(struct view *view, struct box box, const struct rendering *shown)
{
    if (!shown || !shown->pass) {
        put_text(view, &box, FONT_TEXT, COLOR_TEXT, "finished code");
    } else {
        put_text(view, &box, FONT_TEXT, COLOR_WARNING, shown->pass);
        put_text(view, &box, FONT_SMALL, COLOR_MUTED,
                 view_printf(view, "%u of %u", shown->stage + 1, shown->stage_count));
    }
}

static void put_stages(struct view *view, struct box box)
{
    const struct rendering *shown = view->session.shown;
    const uint32_t count = shown ? shown->stage_count : 0;
    const float last = (float)MAX(count, 2) - 1;
    float share = 1 - MIN((float)view->session.request.stages_back / last, 1);

    put_text(view, &box, FONT_TEXT, COLOR_MUTED, "After pass");
    put_stage_label(view, cut_right(&box, STAGE_LABEL_WIDTH), shown);
    cut_right(&box, GAP);
    if (slider(view, box, DRAG_STAGE, count, &share))
        session_choose_stage(&view->session, count ? lroundf((1 - share) * last) : 0);
}

static void put_timeline(struct view *view, struct box box)
{
    const struct outline *outline = session_outline(&view->session);
    const char *const *paths = view->session.request.recipe.paths;
    const char *name = view_event_name(view, view->session.request.selection.event);
    const uint32_t count = outline ? outline->events.count : 0;
    const float last = (float)MAX(count, 2) - 1;
    float share = MIN((float)view_listed(view) / last, 1);

    for (uint32_t forward = 0; forward < 2; forward++) {
        if (button(view, cut_left(&box, CONTROL_HEIGHT), forward ? "▸" : "◂"))
            view_press(view, forward ? '>' : '<');
        cut_left(&box, RADIUS);
    }
    if (paths[SIDE_REFERENCE] != paths[SIDE_ACTUAL] &&
        button(view, cut_right(&box, choice_width(view, VERDICT_LABEL)), VERDICT_LABEL))
        view_ask_verdict(view);
    canvas_text(&view->canvas, cut_right(&box, EVENT_LABEL_WIDTH), FONT_TEXT, COLOR_TEXT,
                ALIGN_LEFT, name ? name : "");
    if (slider(view, box_inset(box, GAP, 0), DRAG_TIME, count, &share))
        view_select_listed(view, lroundf(share * last));
}

void draw_transport(struct view *view, struct box box)
{
    box = box_centered(box, box.width, CONTROL_HEIGHT - 4);
    if (session_is_capture(&view->session)) {
        put_timeline(view, box);
        return;
    }
    put_time(view, cut_left(&box, box_column(box, 1, 3).x - box.x + PADDING));
    put_stages(view, box);
}
