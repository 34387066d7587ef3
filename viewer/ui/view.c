/* The window's layout, and the changes of state that both keys and controls make. */
#include "viewer/ui/view.h"

#include <math.h>
#include <stdio.h>

#include "util/clock.h"
#include "viewer/ui/widgets.h"

enum { TOOLBAR_HEIGHT = 46, TRANSPORT_HEIGHT = 40, STATUS_HEIGHT = 28, LEAST_PART_HEIGHT = 150 };
enum { SIDEBAR_WIDTH = 236 };

#define FLICKER_SECONDS 0.4
#define NOTICE_SECONDS 4.0

const struct mode_info mode_infos[VIEW_MODE_COUNT] = {
    [MODE_PICTURE] = {"picture", "Picture"},
    [MODE_SIDE_BY_SIDE] = {"side-by-side", "Side by side"},
    [MODE_WIPE] = {"wipe", "Wipe"},
    [MODE_FLICKER] = {"flicker", "Flicker"},
    [MODE_DIFFERENCE] = {"difference", "Difference"},
    /* In the order of enum heat_kind. */
    [MODE_FIRST_HEAT] = {"cycles", "Cycles", "issue cycles of the instructions that each pixel ran",
                         " cycles"},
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
    const bool checks = view->tab == TAB_FINDINGS && !session_is_capture(&view->session);

    session_want_survey(&view->session, view->mode >= MODE_FIRST_HEAT || checks);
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

void view_update(struct view *view)
{
    const struct session *session = &view->session;
    uint32_t news = session_update(&view->session);
    const double now = clock_seconds();

    if (view->goes_to_verdict && session->verdict) {
        view_go_to_verdict(view);
        news |= session_update(&view->session); /* which starts what that asks for */
    }
    if (get_bit(news, ERRAND_TRACING) && session->history) {
        view_select_touch(view, session->history->touch);
        view_select_step(view, session->history->step);
    }
    if (get_bit(news, ERRAND_LISTING) && session->listing && !session->listing->is_checked)
        view->event_scroll.seeks = true;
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
    const float picture = box_column(box_inset(canvas_box(&view->canvas), GAP, 0), 0, 3).width *
                          DEFAULT_FRAME_HEIGHT / DEFAULT_FRAME_WIDTH;
    const float room = box.height - TRANSPORT_HEIGHT;
    const float wanted = view->inspector_share > 0
                             ? view->inspector_share * box.height
                             : room - HEADER_HEIGHT - floorf(picture) - READOUT_HEIGHT;

    return MAX(MIN(wanted, room - LEAST_PART_HEIGHT), LEAST_PART_HEIGHT);
}

static void draw_middle(struct view *view, struct box box)
{
    if (view_has_sidebar(view)) {
        draw_sidebar(view, cut_left(&box, SIDEBAR_WIDTH));
        cut_left(&box, GAP);
    }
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
    view->pointer_rests &= pointer->moved.x == 0 && pointer->moved.y == 0;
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
    *pointer =
        (struct pointer){pointer->at, pointer->pressed_at, pointer->is_down, pointer->is_steering};
}
