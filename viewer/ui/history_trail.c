/* The launches that wrote a pixel, and below them those that wrote what it read. */
#include "viewer/ui/widgets.h"

enum { LAUNCH_WIDTH = 44, SWATCH_SIZE = 12 };

/* Each hop has a row for its title, and one that says so if it has no touch. */
struct trail_row {
    uint32_t hop;
    const struct touch *touch; /* or NULL */
    uint32_t index;
    bool is_title;
};

float trail_height(const struct view *view)
{
    const struct history *history = view->session.history;
    const struct outline *outline = session_outline(&view->session);

    if (history->touches.count < 2 && history->hops.count < 2 && view_trace(view) &&
        (!outline || outline->launch_count < 2))
        return 0;
    uint32_t rows = history->touches.count + 2 * history->hops.count;
    for (uint32_t i = 0; i < history->touches.count; i++)
        rows -= !i || history->touches.items[i]->hop != history->touches.items[i - 1]->hop;
    return (float)rows * ROW_HEIGHT + 1;
}

static const char *value_text(struct view *view, const struct spot *spot, const uint8_t *bytes)
{
    struct text text = {.arena = &view->scratch};
    double numbers[TEXEL_CHANNELS];
    const uint32_t count = spot_numbers(spot, bytes, numbers);

    for (uint32_t i = 0; i < count; i++) {
        if (spot_has_channels(spot))
            text_printf(&text, count > 1 ? "%s%.3g" : "%s%.7g", i ? " " : "", numbers[i]);
        else
            text_printf(&text, "%s0x%08x", i ? " " : "", (uint32_t)numbers[i]);
    }
    return text_string(&text);
}

static void put_swatch(struct view *view, struct box box, const struct spot *spot,
                       const uint8_t *bytes)
{
    double numbers[TEXEL_CHANNELS] = {0};
    const uint32_t count = spot_numbers(spot, bytes, numbers);
    uint32_t color = 0;

    for (uint32_t c = 0; c < IMAGE_ALPHA; c++) {
        const double level =
            numbers[count == 1 ? 0 : c] * (format_is_integer(spot->format) ? 1 : UINT8_MAX);
        color = color << 8 | (level > 0 ? (uint32_t)MIN(level + 0.5, UINT8_MAX) : 0);
    }
    box = box_centered(box, SWATCH_SIZE, SWATCH_SIZE);
    canvas_round(&view->canvas, box_inset(box, -1, -1), 3, COLOR_HOVER);
    canvas_round(&view->canvas, box, 2, color);
}

static const char *deed(struct view *view, const struct touch *touch)
{
    static const char *const deeds[] = {[TOUCH_UNSHADED] = "no shader",
                                        [TOUCH_OUTSIDE] = "clear or upload",
                                        [TOUCH_MISSED] = "only the reference writes here"};
    const struct outline *outline = session_outline(&view->session);
    const uint32_t index =
        outline ? outline_find(outline, (struct event_id){touch->name.launch}) : 0;

    if (touch->trace && outline && index < outline->events.count &&
        outline->events.items[index].is_drivers)
        return outline->events.items[index].label;
    if (touch->source.address)
        return "copy";
    if (touch->kind == TOUCH_SHADED)
        return view_printf(view, "primitive %u", touch->primitive);
    if (touch->kind == TOUCH_LANE)
        return touch->has_values ? "store" : hardware_stage_name(touch->name.stage);
    return deeds[touch->kind];
}

static void put_touch(struct view *view, struct box row, const struct touch *touch)
{
    struct canvas *canvas = &view->canvas;
    const bool is_wrong = touch->kind == TOUCH_MISSED || touch_differs(touch) || touch_parts(touch);

    canvas_text(canvas, cut_left(&row, LAUNCH_WIDTH), FONT_CODE, COLOR_MUTED, ALIGN_RIGHT,
                touch->kind == TOUCH_OUTSIDE ? "" : view_printf(view, "%u", touch->name.launch));
    cut_left(&row, GAP);
    put_text(view, &row, FONT_SMALL, is_wrong ? COLOR_BAD : COLOR_TEXT, deed(view, touch));
    if (!touch->has_values)
        return;
    if (spot_has_channels(&touch->spot))
        put_swatch(view, cut_right(&row, SWATCH_SIZE + PADDING), &touch->spot, touch->after);
    canvas_text(canvas, row, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT,
                memcmp(touch->before, touch->after, sizeof touch->after) == 0
                    ? "unchanged"
                    : value_text(view, &touch->spot, touch->after));
}

static void put_row(struct view *view, struct box box, const struct trail_row *row)
{
    const struct history *history = view->session.history;

    if (!row->touch) {
        canvas_text(&view->canvas, box_inset(box, PADDING, 0), FONT_SMALL,
                    row->is_title ? COLOR_ACCENT : COLOR_MUTED, ALIGN_LEFT,
                    row->is_title ? view_printf(view, "%s%s", row->hop ? "↳ " : "",
                                                history->hops.items[row->hop])
                                  : "     nothing wrote it");
        return;
    }
    if (row->index == view->touch || is_hovered(view, box))
        canvas_fill(&view->canvas, box, row->index == view->touch ? COLOR_SELECTED : COLOR_RAISED);
    put_touch(view, box, row->touch);
    if (is_clicked(view, box))
        view_select_touch(view, row->index);
}

void draw_trail(struct view *view, struct box box)
{
    const struct history *history = view->session.history;
    ARRAY(struct trail_row) listed = {0};
    uint32_t marked = 0;

    for (uint32_t hop = 0, next = 0; hop < history->hops.count; hop++) {
        array_push(&view->scratch, &listed, (struct trail_row){hop, .is_title = true});
        if (next == history->touches.count || history->touches.items[next]->hop != hop)
            array_push(&view->scratch, &listed, (struct trail_row){hop});
        for (; next < history->touches.count && history->touches.items[next]->hop == hop; next++) {
            marked = next == view->touch ? listed.count : marked;
            array_push(&view->scratch, &listed,
                       (struct trail_row){hop, history->touches.items[next], next});
        }
    }
    const struct rows rows = scroll_rows(view, box, &view->touch_scroll, listed.count, marked);
    for (uint32_t i = rows.first; i < rows.end; i++)
        put_row(view, row_box(&rows, i), &listed.items[i]);
}
