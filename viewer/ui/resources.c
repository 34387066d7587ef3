/* The selected launch's targets and textures, and how the chosen one is shown. */
#include "viewer/ui/widgets.h"

enum { THUMBNAIL_ROW_HEIGHT = 46, THUMBNAIL_WIDTH = 56, VISIBLE_RESOURCES = 3, BAR_HEIGHT = 30 };

static void put_resource(struct view *view, struct box row, const struct image_resource *resource,
                         bool is_shown)
{
    struct canvas *canvas = &view->canvas;
    const struct image *thumbnail = &resource->thumbnail;

    if (is_shown || is_hovered(view, row))
        canvas_fill(canvas, row, is_shown ? COLOR_SELECTED : COLOR_RAISED);
    if (is_clicked(view, row))
        view_select_slot(view, resource->slot);
    row = box_inset(row, GAP, 3);
    const struct box well = cut_left(&row, THUMBNAIL_WIDTH);
    const float scale =
        MIN(well.width / (float)thumbnail->width, well.height / (float)thumbnail->height);
    canvas_fill(canvas, well, COLOR_WELL);
    canvas_image(
        canvas, thumbnail,
        box_centered(well, (float)thumbnail->width * scale, (float)thumbnail->height * scale));
    cut_left(&row, GAP);
    row = box_inset(row, 0, 2);
    canvas_text(canvas, cut_top(&row, row.height / 2), FONT_SMALL, COLOR_TEXT, ALIGN_LEFT,
                resource->name);
    canvas_text(canvas, row, FONT_SMALL, COLOR_MUTED, ALIGN_LEFT, resource->format_name);
}

/* The wheel moves through them if they do not all fit. */
static void put_resources(struct view *view, struct box box, const struct inspection *inspection)
{
    const struct image_resource *shown = view->session.shown->resources[SIDE_ACTUAL];
    const uint32_t count = inspection->resources.count;
    struct scroll *scroll = &view->resource_scroll;

    if (is_hovered(view, box))
        scroll->first -= (int64_t)view->pointer.wheel;
    for (uint32_t i = 0; i < count && shown && shown->slot != view->shown_slot; i++) {
        if (inspection->resources.items[i] == shown)
            scroll->first = CLAMP(scroll->first, (int64_t)i + 1 - VISIBLE_RESOURCES, i);
    }
    view->shown_slot = shown ? shown->slot : 0;
    scroll->first = CLAMP(scroll->first, 0, MAX((int64_t)count - VISIBLE_RESOURCES, 0));
    for (uint32_t i = scroll->first; i < MIN(count, scroll->first + VISIBLE_RESOURCES); i++)
        put_resource(view, cut_top(&box, THUMBNAIL_ROW_HEIGHT), inspection->resources.items[i],
                     inspection->resources.items[i] == shown);
}

static void put_channels(struct view *view, struct box bar)
{
    static const char *const labels[SHOW_COUNT] = {"RGB", "R", "G", "B", "A"};
    const struct rendering *shown = view->session.shown;
    struct selection selection = view->session.request.selection;

    for (enum shown_channels channels = 0; channels < SHOW_COUNT; channels++) {
        if (choice(view, cut_left(&bar, choice_width(view, labels[channels])), labels[channels],
                   channels == selection.channels)) {
            selection.channels = channels;
            session_select(&view->session, selection);
        }
    }
    if (choice(view, cut_right(&bar, choice_width(view, "Fit")), "Fit",
               shown && shown->range.is_fitted))
        view_press(view, 'e');
}

void draw_resources(struct view *view, struct box *box)
{
    const struct inspection *inspection = session_inspection(&view->session);
    struct box panel =
        cut_bottom(box, HEADER_HEIGHT + VISIBLE_RESOURCES * THUMBNAIL_ROW_HEIGHT + BAR_HEIGHT);

    cut_bottom(box, GAP);
    canvas_round(&view->canvas, panel, RADIUS, COLOR_PANEL);
    struct box title = box_inset(cut_top(&panel, HEADER_HEIGHT), PADDING, 0);
    put_text(view, &title, FONT_BOLD, COLOR_TEXT, "Images");
    put_channels(view, box_inset(cut_bottom(&panel, BAR_HEIGHT), RADIUS, 3));
    if (inspection && inspection->launch)
        put_text(view, &title, FONT_SMALL, COLOR_MUTED,
                 view_printf(view, "%u after launch %u", inspection->resources.count,
                             inspection->launch));
    if (inspection)
        put_resources(view, panel, inspection);
}
