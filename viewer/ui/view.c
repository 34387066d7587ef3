/* The window's layout, and the changes of state that both keys and controls make. */
#include "viewer/ui/view.h"

#include <math.h>
#include <stdio.h>

#include "util/clock.h"
#include "viewer/ui/widgets.h"

enum { TOOLBAR_HEIGHT = 46, TRANSPORT_HEIGHT = 40, STATUS_HEIGHT = 28, LEAST_PART_HEIGHT = 150 };

#define FLICKER_SECONDS 0.4
#define NOTICE_SECONDS 4.0

const struct mode_info mode_infos[VIEW_MODE_COUNT] = {
    [MODE_PICTURE] = {"picture", "Picture"},
    [MODE_SIDE_BY_SIDE] = {"side-by-side", "Side by side"},
    [MODE_WIPE] = {"wipe", "Wipe"},
    [MODE_FLICKER] = {"flicker", "Flicker"},
    [MODE_DIFFERENCE] = {"difference", "Difference"},
    /* In the order of enum heat_kind. */
    [MODE_FIRST_HEAT] = {"cycles", "Cycles", "how long each pixel's waves lived", " cycles"},
    {"misses", "Misses", "L1 misses of each pixel's waves", " misses"},
    {"divergence", "Divergence", "vector instructions that each lane sat out", "% idle"},
};

const char *view_printf(struct view *view, const char *format, ...)
{
    struct text text = {.arena = &view->scratch};
    va_list args;

    va_start(args, format);
    text_vprintf(&text, format, args);
    va_end(args);
    return text_string(&text);
}

void view_notify(struct view *view, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(view->notice, sizeof view->notice, format, args);
    va_end(args);
    view->notice_end_time = clock_seconds() + NOTICE_SECONDS;
    view->is_dirty = true;
}

static void ask_for_survey(struct view *view)
{
    session_want_survey(&view->session, view->mode >= MODE_FIRST_HEAT || view->tab == TAB_FINDINGS);
}

void view_choose_mode(struct view *view, enum mode mode)
{
    view->mode = mode;
    view->mode_is_chosen = true;
    if (mode >= MODE_FIRST_HEAT && view->session.request.stages_back)
        session_choose_stage(&view->session, 0);
    ask_for_survey(view);
}

void view_choose_tab(struct view *view, enum tab tab)
{
    view->tab = tab;
    ask_for_survey(view);
}

void view_pick(struct view *view, uint32_t x, uint32_t y)
{
    session_focus(&view->session, (struct focus){FOCUS_PIXEL, x, y});
    view_choose_tab(view, TAB_HISTORY);
}

void view_center_on_pick(struct view *view)
{
    const struct focus *focus = &view->session.request.focus;

    if (focus->kind == FOCUS_PIXEL)
        view->center = (struct point){(float)focus->x + 0.5F, (float)focus->y + 0.5F};
}

void view_toggle_play(struct view *view)
{
    const struct rendering *shown = view->session.shown;

    if (shown && !shown->description.is_animated)
        view_notify(view, "No shader here reads the time");
    else
        session_play(&view->session, !view->session.request.is_playing);
}

void view_follow_finding(struct view *view, uint32_t finding)
{
    const struct survey *survey = session_survey(&view->session);

    if (!survey || !survey->findings.count)
        return;
    view->finding = finding % survey->findings.count;
    view->finding_scroll.seeks = true;
    session_focus(&view->session, survey->findings.items[view->finding].focus);
    view_choose_tab(view, TAB_HISTORY);
}

const struct lane_trace *view_trace(const struct view *view)
{
    const struct history *history = view->session.history;

    if (!history || view->trace >= history->traces.count)
        return NULL;
    const struct lane_trace *trace = history->traces.items[view->trace];
    return trace->steps.count ? trace : NULL;
}

void view_select_step(struct view *view, int64_t step)
{
    const struct lane_trace *trace = view_trace(view);

    view->step = trace ? CLAMP(step, 0, trace->steps.count - 1) : 0;
    view->step_scroll.seeks = view->source_scroll.seeks = true;
}

void view_select_trace(struct view *view, uint32_t trace)
{
    const struct history *history = view->session.history;

    if (!history || !history->traces.count)
        return;
    view->trace = trace % history->traces.count;
    const uint32_t parting = history->traces.items[view->trace]->parting;
    view_select_step(view, parting == NO_STEP ? 0 : parting);
}

void view_update(struct view *view)
{
    const struct session *session = &view->session;
    const uint32_t news = session_update(&view->session);
    const double now = clock_seconds();

    if (news & NEWS_HISTORY) {
        view->trace = session->history->trace;
        view_select_step(view, session->history->step);
    }
    if (!view->mode_is_chosen && session->shown && !session->request.stages_back)
        view->mode = session->shown->are_same ? MODE_PICTURE : MODE_SIDE_BY_SIDE;

    const bool flickers =
        view->mode == MODE_FLICKER && fmod(now, 2 * FLICKER_SECONDS) < FLICKER_SECONDS;
    const bool notice_ends = *view->notice && now > view->notice_end_time;
    view->is_dirty |= news || notice_ends || flickers != view->flicker_shows_reference;
    view->flicker_shows_reference = flickers;
    if (notice_ends)
        *view->notice = '\0';
}

double view_patience(const struct view *view)
{
    const double patience = view->is_dirty ? 0 : session_patience(&view->session);
    const double until_flicker = FLICKER_SECONDS - fmod(clock_seconds(), FLICKER_SECONDS);

    return view->mode == MODE_FLICKER ? MIN(patience, until_flicker) : patience;
}

/* Until the divider is moved, the panes get what three frames of the default shape fill. */
static float inspector_height(const struct view *view, struct box box)
{
    const float picture = box_column(box, 0, 3).width * DEFAULT_FRAME_HEIGHT / DEFAULT_FRAME_WIDTH;
    const float room = box.height - TRANSPORT_HEIGHT;
    const float wanted = view->inspector_share > 0
                             ? view->inspector_share * box.height
                             : room - HEADER_HEIGHT - floorf(picture) - READOUT_HEIGHT;

    return MAX(MIN(wanted, room - LEAST_PART_HEIGHT), LEAST_PART_HEIGHT);
}

static void draw_middle(struct view *view, struct box box)
{
    if (view->tab) {
        const struct box whole = box, inspector = cut_bottom(&box, inspector_height(view, box));
        const struct box divider = {inspector.x, inspector.y - 4, inspector.width, 7};
        if (is_dragged(view, divider, DRAG_DIVIDER))
            view->inspector_share = MAX(1 - (view->pointer.at.y - whole.y) / whole.height, 0.01F);
        draw_inspector(view, inspector);
        if (view->drag == DRAG_DIVIDER || is_hovered(view, divider))
            canvas_fill(&view->canvas, box_inset(divider, RADIUS, 2.5F), COLOR_ACCENT);
    }
    draw_transport(view, cut_bottom(&box, TRANSPORT_HEIGHT));
    draw_panes(view, box);
}

void view_draw(struct view *view)
{
    struct box box = canvas_box(&view->canvas);
    struct pointer *pointer = &view->pointer;

    arena_free(&view->scratch);
    view->is_dirty = false;
    view->is_covered = view->popup;
    canvas_fill(&view->canvas, box, COLOR_WINDOW);
    box = box_inset(box, GAP, 0);
    draw_toolbar(view, cut_top(&box, TOOLBAR_HEIGHT));
    const struct box status = cut_bottom(&box, STATUS_HEIGHT);
    draw_middle(view, box);
    draw_status(view, status);
    view->is_covered = false;
    draw_popup(view);

    if (!pointer->is_down)
        view->drag = DRAG_NONE;
    *pointer = (struct pointer){pointer->at, pointer->pressed_at, pointer->is_down};
}
