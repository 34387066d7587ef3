/* Buttons, sliders and scrolling. */
#include "viewer/ui/widgets.h"

#include <math.h>

enum { KNOB_SIZE = 12, TRACK_HEIGHT = 4, BAR_WIDTH = 10, LEAST_THUMB = 20, ROWS_PER_NOTCH = 3 };

bool is_hovered(const struct view *view, struct box box)
{
    return !view->is_covered && !view->drag && box_holds(box, view->pointer.at);
}

bool is_clicked(struct view *view, struct box box)
{
    if (!view->pointer.was_pressed || !is_hovered(view, box))
        return false;
    view->pointer.was_pressed = false;
    view->is_dirty = true; /* what has been drawn already may depend on it */
    return true;
}

bool is_dragged(struct view *view, struct box box, enum drag drag)
{
    if (is_clicked(view, box))
        view->drag = drag;
    return view->drag == drag;
}

void put_text(struct view *view, struct box *box, enum font font, uint32_t color, const char *text)
{
    cut_left(box, canvas_text(&view->canvas, *box, font, color, ALIGN_LEFT, text) + GAP);
}

void put_hint(struct view *view, struct box box, const char *text)
{
    canvas_text(&view->canvas, box, FONT_TEXT, COLOR_MUTED, ALIGN_CENTER, text);
}

void put_card(struct view *view, struct box box, uint32_t border)
{
    canvas_round(&view->canvas, box_inset(box, -1, -1), RADIUS + 1, border);
    canvas_round(&view->canvas, box, RADIUS, COLOR_PANEL);
}

bool button(struct view *view, struct box box, const char *label)
{
    canvas_round(&view->canvas, box, RADIUS, is_hovered(view, box) ? COLOR_HOVER : COLOR_RAISED);
    canvas_text(&view->canvas, box, FONT_TEXT, COLOR_TEXT, ALIGN_CENTER, label);
    return is_clicked(view, box);
}

float choice_width(struct view *view, const char *label)
{
    return canvas_measure(&view->canvas, FONT_TEXT, label) + 2 * GAP + 2;
}

bool choice(struct view *view, struct box box, const char *label, bool is_chosen)
{
    if (is_chosen || is_hovered(view, box))
        canvas_round(&view->canvas, box, RADIUS - 1, is_chosen ? COLOR_SELECTED : COLOR_HOVER);
    canvas_text(&view->canvas, box, FONT_TEXT, is_chosen ? COLOR_WHITE : COLOR_MUTED, ALIGN_CENTER,
                label);
    return is_clicked(view, box);
}

bool slider(struct view *view, struct box box, enum drag drag, uint32_t ticks, float *share)
{
    struct canvas *canvas = &view->canvas;
    const struct box track = box_centered(box, box.width - KNOB_SIZE, TRACK_HEIGHT);
    const bool is_held = is_dragged(view, box, drag);

    if (is_held)
        *share = CLAMP((view->pointer.at.x - track.x) / track.width, 0, 1);
    for (uint32_t i = 0; ticks > 1 && (float)ticks * 3 < track.width && i < ticks; i++) {
        const float x = floorf(track.x + track.width * (float)i / (float)(ticks - 1));
        canvas_fill(canvas, (struct box){x, track.y + TRACK_HEIGHT + 3, 1, 3}, COLOR_HOVER);
    }
    const struct box done = {track.x, track.y, track.width * *share, track.height};
    const struct box end = {done.x + done.width, done.y, 0, done.height};
    canvas_round(canvas, track, RADIUS, COLOR_HOVER);
    canvas_round(canvas, done, RADIUS, COLOR_ACCENT);
    canvas_round(canvas, box_centered(end, KNOB_SIZE, KNOB_SIZE), KNOB_SIZE,
                 is_held || is_hovered(view, box) ? COLOR_WHITE : COLOR_TEXT);
    return is_held;
}

struct rows scroll_rows(struct view *view, struct box box, struct scroll *scroll, uint32_t count,
                        uint32_t marked)
{
    const int64_t room = (int64_t)(box.height / ROW_HEIGHT), last_first = MAX(count - room, 0);

    if (is_hovered(view, box))
        scroll->first -= lroundf(view->pointer.wheel * ROWS_PER_NOTCH);
    const struct box bar = cut_right(&box, BAR_WIDTH);
    if (is_clicked(view, bar)) {
        view->drag = DRAG_SCROLL;
        view->dragged = scroll;
    }
    if (view->drag == DRAG_SCROLL && view->dragged == scroll)
        scroll->first =
            lroundf((view->pointer.at.y - bar.y) / bar.height * (float)count) - room / 2;
    if (scroll->seeks && (marked <= scroll->first || marked >= scroll->first + room - 1))
        scroll->first = marked - room / 2;
    scroll->seeks = false;
    scroll->first = CLAMP(scroll->first, 0, last_first);

    if (last_first) {
        struct box thumb = box_inset(bar, 3, 2);
        const float height = MAX(thumb.height * (float)room / (float)count, LEAST_THUMB);
        thumb.y += (thumb.height - height) * (float)scroll->first / (float)last_first;
        thumb.height = height;
        canvas_round(&view->canvas, thumb, RADIUS,
                     is_hovered(view, bar) ? COLOR_FAINT : COLOR_HOVER);
    }
    return (struct rows){box, scroll->first, MIN(scroll->first + room, count)};
}

struct box row_box(const struct rows *rows, uint32_t row)
{
    const struct box *box = &rows->box;
    return (struct box){box->x, box->y + (float)(row - rows->first) * ROW_HEIGHT, box->width,
                        ROW_HEIGHT};
}
