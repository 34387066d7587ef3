/* The list of launches, at the left of the window. */
#include "viewer/ui/widgets.h"

enum { MARK_SIZE = 6, DETAIL_ROWS = 2 };

bool view_has_sidebar(const struct view *view)
{
    const struct outline *outline = session_outline(&view->session);

    return view->toggles_sidebar !=
           (session_is_capture(&view->session) || (outline && outline->launch_count > 1));
}

/* The launch at which the versions part, by the history or else the verdict; or 0. */
static uint32_t blamed_launch(const struct session *session)
{
    const struct history *history = session->history;

    if (history && history->touch < history->touches.count &&
        touch_parts(history->touches.items[history->touch]))
        return history->touches.items[history->touch]->name.launch;
    return session->verdict ? session->verdict->result.first_bad_launch : 0;
}

static void put_event(struct view *view, struct box row, const struct outline *outline,
                      const struct listed_event *listed, bool is_selected)
{
    struct canvas *canvas = &view->canvas;
    const bool is_launch = event_is_launch(listed->event);
    const bool is_blamed = is_launch && listed->event.launch == blamed_launch(&view->session);
    const float number_width =
        canvas_measure(canvas, FONT_CODE, view_printf(view, "%02u", outline->launch_count));

    if (is_selected || is_blamed || is_hovered(view, row))
        canvas_fill(canvas, row,
                    is_selected ? COLOR_SELECTED
                    : is_blamed ? COLOR_BAD_WASH
                                : COLOR_RAISED);
    const struct box mark = box_centered(cut_left(&row, PADDING), MARK_SIZE, MARK_SIZE);
    if (listed->totals.findings)
        canvas_round(canvas, mark, MARK_SIZE, COLOR_WARNING);
    if (!is_launch) {
        canvas_text(canvas, row, FONT_BOLD, COLOR_TEXT, ALIGN_LEFT, listed->label);
        return;
    }
    canvas_text(canvas, cut_left(&row, number_width), FONT_CODE,
                is_selected ? COLOR_TEXT : COLOR_FAINT, ALIGN_RIGHT,
                view_printf(view, "%u", listed->event.launch));
    cut_left(&row, GAP);
    if (outline->is_checked)
        cut_right(&row, canvas_text(canvas, row, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT,
                                    view_count(view, listed->totals.cycles)) +
                            RADIUS);
    canvas_text(canvas, row, FONT_SMALL,
                is_blamed            ? COLOR_BAD
                : listed->is_drivers ? COLOR_MUTED
                                     : COLOR_TEXT,
                ALIGN_LEFT, listed->label);
}

static void put_note(struct view *view, struct box *box, uint32_t color, const char *text)
{
    struct box note = {.width = box->width - 2 * PADDING};
    const float height = canvas_paragraph(&view->canvas, note, FONT_SMALL, color, text);

    note = cut_bottom(box, MAX(height, DETAIL_ROWS * ROW_HEIGHT) + RADIUS);
    canvas_fill(&view->canvas, cut_top(&note, 1), COLOR_BORDER);
    canvas_paragraph(&view->canvas, box_inset(note, PADDING, 1), FONT_SMALL, color, text);
}

static void draw_events(struct view *view, struct box box, const struct outline *outline)
{
    const uint32_t selected = view_listed(view);

    if (selected < outline->events.count)
        put_note(view, &box, COLOR_MUTED, outline->events.items[selected].text);
    if (outline->answer.error.status)
        put_note(view, &box, COLOR_BAD,
                 view_printf(view, "It stops at %s", outline->answer.error.message));
    const struct rows rows =
        scroll_rows(view, box, &view->event_scroll, outline->events.count, selected);
    for (uint32_t i = rows.first; i < rows.end; i++) {
        put_event(view, row_box(&rows, i), outline, &outline->events.items[i], i == selected);
        if (is_clicked(view, row_box(&rows, i)))
            view_select_listed(view, i);
    }
}

void draw_sidebar(struct view *view, struct box box)
{
    const struct outline *outline = session_outline(&view->session);

    draw_resources(view, &box);
    canvas_round(&view->canvas, box, RADIUS, COLOR_PANEL);
    struct box title = box_inset(cut_top(&box, HEADER_HEIGHT), PADDING, 0);
    put_text(view, &title, FONT_BOLD, COLOR_TEXT, "Launches");
    if (!outline) {
        put_hint(view, box, session_is_busy(&view->session) ? "Listing…" : "");
        return;
    }
    put_text(view, &title, FONT_SMALL, COLOR_MUTED, view_count(view, outline->launch_count));
    canvas_text(&view->canvas, title, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT,
                outline->is_checked ? "cycles" : "");
    draw_events(view, box, outline);
}
