/* The pictures, with their titles. */
#include <math.h>

#include "viewer/ui/widgets.h"

enum {
    GRID_ZOOM = 16, /* from here on, lines part the pixels */
    MARKER_SIZE = 11,
    GRIP_SIZE = 22,
    LEGEND_WIDTH = 160,
    ERROR_WIDTH = 860,
};

enum content {
    CONTENT_REFERENCE = SIDE_REFERENCE,
    CONTENT_ACTUAL = SIDE_ACTUAL,
    CONTENT_DIFFERENCE,
    CONTENT_WIPE,
    CONTENT_HEAT
};

static const struct heat_map *shown_heat(const struct view *view)
{
    return rendering_heat(view->session.shown, view->mode - MODE_FIRST_HEAT);
}

static void print_image(struct view *view, enum side side, struct text *note)
{
    const struct rendering *shown = view->session.shown;
    const struct image_resource *resource = shown->resources[side];
    const struct subresource part = resource_part(resource, &shown->selection);

    if (shown->selection.event.frame)
        text_printf(note, ", %s", view_event_name(view, shown->selection.event));
    else
        text_printf(note, ", %s after launch %u", resource->name,
                    shown->surveys[side]->last_launch);
    if (resource->levels > 1)
        text_printf(note, ", level %u", resource->image.surface.view_level + part.level);
    if (part.layers > 1)
        text_printf(note, ", layer %u", resource->image.surface.view_layer + part.layer);
}

static const char *side_note(struct view *view, enum side side)
{
    const struct rendering *shown = view->session.shown;
    const struct description *description = &shown->description;
    const char *const *paths = view->session.request.recipe.paths;
    const uint32_t off = count_bits(description->disabled_passes);
    struct text note = {.arena = &view->scratch};

    if (paths[SIDE_REFERENCE] != paths[SIDE_ACTUAL])
        text_printf(&note, ", %s",
                    strcmp(basename(paths[0]), basename(paths[1])) ? basename(paths[side])
                                                                   : paths[side]);
    if (shown->resources[side])
        print_image(view, side, &note);
    if (shown->selection.channels)
        text_printf(&note, ", %c alone", "RGBA"[shown->selection.channels - SHOW_RED]);
    if (shown->range.is_fitted)
        text_printf(&note, ", %.4g to %.4g", shown->range.low, shown->range.high);
    if (side == SIDE_ACTUAL && description->bug)
        text_printf(&note, ", with %s", description->bug);
    if (side == SIDE_ACTUAL && off)
        text_printf(&note, ", %u pass%s off", off, off > 1 ? "es" : "");
    if (side == SIDE_ACTUAL && shown->pass)
        text_printf(&note, ", %s after %s", basename(shown->shader_name), shown->pass);
    return note.length ? text_string(&note) + strlen(", ") : "all passes, no bug";
}

static void put_side_title(struct view *view, struct box box, enum side side,
                           enum alignment alignment)
{
    const char *title = side == SIDE_ACTUAL ? "Actual" : "Reference", *note = side_note(view, side);

    if (alignment == ALIGN_RIGHT)
        box = cut_right(&box, canvas_measure(&view->canvas, FONT_BOLD, title) + GAP +
                                  canvas_measure(&view->canvas, FONT_SMALL, note));
    put_text(view, &box, FONT_BOLD, COLOR_TEXT, title);
    put_text(view, &box, FONT_SMALL, COLOR_MUTED, note);
}

static void put_legend(struct view *view, struct box box, const struct heat_map *map)
{
    const char *top = view_printf(view, "%s%s", view_count(view, lroundf(map->largest)),
                                  mode_infos[view->mode].unit);

    cut_right(&box,
              canvas_text(&view->canvas, box, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT, top) + GAP);
    struct box scale = box_centered(cut_right(&box, LEGEND_WIDTH), LEGEND_WIDTH, GAP);
    for (uint32_t i = 0; i < LEGEND_WIDTH; i++)
        canvas_fill(&view->canvas, cut_left(&scale, 1), heat_color((float)i / (LEGEND_WIDTH - 1)));
    canvas_text(&view->canvas, box_inset(box, GAP, 0), FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT, "0");
}

static void put_title(struct view *view, struct box box, enum content content)
{
    const struct rendering *shown = view->session.shown;

    if (content == CONTENT_HEAT) {
        put_text(view, &box, FONT_BOLD, COLOR_TEXT, mode_infos[view->mode].label);
        put_text(view, &box, FONT_SMALL, COLOR_MUTED, mode_infos[view->mode].title);
        if (shown_heat(view))
            put_legend(view, box, shown_heat(view));
    } else if (content == CONTENT_DIFFERENCE) {
        put_text(view, &box, FONT_BOLD, COLOR_TEXT, "Difference");
        if (shown->comparison.pixels)
            put_text(view, &box, FONT_SMALL, COLOR_MUTED,
                     view_printf(view, "amplified %u times", shown->gain));
    } else if (content == CONTENT_WIPE) {
        put_side_title(view, box_column(box, 0, 2), SIDE_REFERENCE, ALIGN_LEFT);
        put_side_title(view, box_column(box, 1, 2), SIDE_ACTUAL, ALIGN_RIGHT);
    } else {
        put_side_title(view, box, (enum side)content, ALIGN_LEFT);
    }
}

/* The line of the wipe, which spans the part of the picture that is in sight. */
static struct box wipe_line(struct view *view, struct box well)
{
    const struct box picture = place_picture(view, well);
    const struct box span =
        box_centered(well, MIN(picture.width, well.width), MIN(picture.height, well.height));

    if (view->drag == DRAG_WIPE)
        view->wipe = CLAMP((view->pointer.at.x - span.x) / span.width, 0, 1);
    return (struct box){span.x + span.width * view->wipe - 1, span.y, 2, span.height};
}

static void put_wipe(struct view *view, struct box well)
{
    struct canvas *canvas = &view->canvas;
    const struct box line = wipe_line(view, well), grip = box_centered(line, GRIP_SIZE, GRIP_SIZE);

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct box right = well;
        const struct box left = cut_left(&right, line.x - well.x);
        const struct rectangle clip = canvas_clip(canvas, side == SIDE_REFERENCE ? left : right);
        canvas_image(canvas, &view->session.shown->pictures[side].image, place_picture(view, well));
        canvas->clip = clip;
    }
    canvas_fill(canvas, line, COLOR_WHITE);
    canvas_round(canvas, grip, GRIP_SIZE, COLOR_WHITE);
    canvas_text(canvas, grip, FONT_BOLD, COLOR_WELL, ALIGN_CENTER, "↔");
}

/* NULL if the pane has a picture. */
static const char *why_empty(const struct view *view, enum content content)
{
    const struct rendering *shown = view->session.shown;

    if (content == CONTENT_HEAT && !shown_heat(view))
        return shown->pass                       ? "Heat maps are made of finished code only."
               : session_is_busy(&view->session) ? "The accurate engine has not drawn this yet."
                                                 : "No pixel of this was shaded here.";
    if (shown->lacks_reference && content != CONTENT_ACTUAL && content != CONTENT_HEAT)
        return "The reference has no such launch or image.";
    if (content != CONTENT_DIFFERENCE || shown->comparison.pixels)
        return NULL;
    return !shown->are_same                ? "No pixel differs."
           : shown->description.is_capture ? "Give two captures to compare."
                                           : "Choose a bug (B) or passes (P) to compare.";
}

static void put_content(struct view *view, struct box well, enum content content)
{
    const struct rendering *shown = view->session.shown;
    const struct box place = place_picture(view, well);

    if (content == CONTENT_WIPE)
        put_wipe(view, well);
    else if (content == CONTENT_HEAT)
        canvas_image(&view->canvas, &shown_heat(view)->image, place);
    else if (content == CONTENT_DIFFERENCE)
        canvas_image(&view->canvas, &shown->difference, place);
    else
        canvas_image(&view->canvas, &shown->pictures[content].image, place);
}

static void put_grid(struct view *view, struct box well)
{
    const struct box picture = place_picture(view, well);
    const float size = view->magnification, line = 1 / view->canvas.scale;
    const struct rectangle clip = canvas_clip(&view->canvas, picture);
    const struct point start = {well.x + fmodf(picture.x - well.x, size),
                                well.y + fmodf(picture.y - well.y, size)};

    for (uint32_t i = 0; (float)i * size < MAX(well.width, well.height) + size; i++) {
        canvas_darken(&view->canvas,
                      (struct box){start.x + (float)i * size, well.y, line, well.height});
        canvas_darken(&view->canvas,
                      (struct box){well.x, start.y + (float)i * size, well.width, line});
    }
    view->canvas.clip = clip;
}

static void put_marker(struct view *view, struct box well)
{
    const struct focus *focus = &view->session.request.focus;
    const float size = MAX(view->magnification + 4, MARKER_SIZE);
    const struct box marker = box_centered(
        place_pixels(view, well, (struct box){(float)focus->x, (float)focus->y, 1, 1}), size, size);

    canvas_outline(&view->canvas, box_inset(marker, -1, -1), COLOR_WELL);
    canvas_outline(&view->canvas, marker, COLOR_WHITE);
    canvas_outline(&view->canvas, box_inset(marker, 1, 1), COLOR_WELL);
}

static struct box well_of(struct box pane)
{
    cut_top(&pane, HEADER_HEIGHT);
    cut_bottom(&pane, READOUT_HEIGHT);
    return pane;
}

static void draw_pane(struct view *view, struct box pane, enum content content)
{
    const struct box well = well_of(pane);

    canvas_round(&view->canvas, pane, RADIUS, COLOR_PANEL);
    put_title(view, box_inset(cut_top(&pane, HEADER_HEIGHT), PADDING, 0), content);
    canvas_fill(&view->canvas, well, COLOR_WELL);
    if (why_empty(view, content)) {
        put_hint(view, well, why_empty(view, content));
        return;
    }
    const struct rectangle clip = canvas_clip(&view->canvas, well);
    put_content(view, well, content);
    if (view->magnification >= GRID_ZOOM)
        put_grid(view, well);
    if (view->session.request.focus.kind == FOCUS_PIXEL)
        put_marker(view, well);
    view->canvas.clip = clip;
}

static enum content lone_content(const struct view *view)
{
    switch (view->mode) {
    case MODE_PICTURE:
        return CONTENT_ACTUAL;
    case MODE_WIPE:
        return CONTENT_WIPE;
    case MODE_FLICKER:
        return view->flicker_shows_reference ? CONTENT_REFERENCE : CONTENT_ACTUAL;
    case MODE_DIFFERENCE:
        return CONTENT_DIFFERENCE;
    default:
        return CONTENT_HEAT;
    }
}

static void draw_pictures(struct view *view, struct box box)
{
    const uint32_t count = view->mode == MODE_SIDE_BY_SIDE ? CONTENT_DIFFERENCE + 1 : 1;

    view->is_hovering = false;
    camera_settle(view, well_of(box_column(box, 0, count)), view->session.shown);
    if (view->mode == MODE_WIPE)
        is_dragged(view, box_inset(wipe_line(view, well_of(box)), -GRIP_SIZE / 2.0F, 0), DRAG_WIPE);
    for (uint32_t i = 0; i < count; i++)
        camera_answer_pointer(view, well_of(box_column(box, i, count)));
    for (uint32_t i = 0; i < count; i++)
        draw_pane(view, box_column(box, i, count), count > 1 ? i : lone_content(view));
    draw_readouts(view, cut_bottom(&box, READOUT_HEIGHT));
}

static void draw_error(struct view *view, struct box box, const struct error *error)
{
    const float width = MIN(box.width - 4 * PADDING, ERROR_WIDTH);
    const float text_height = canvas_paragraph(
        &view->canvas, (struct box){.width = width - 2 * PADDING}, FONT_CODE, 0, error->message);

    canvas_darken(&view->canvas, box);
    box = box_centered(box, width, MIN(text_height + HEADER_HEIGHT + 2 * GAP, box.height));
    put_card(view, box, COLOR_BAD);
    box = box_inset(box, PADDING, GAP - 2);
    struct box title = cut_top(&box, HEADER_HEIGHT);
    put_text(view, &title, FONT_BOLD, COLOR_BAD,
             error->status == STATUS_FAULT ? "The GPU stopped" : "This cannot be drawn");
    if (view->session.shown)
        put_text(view, &title, FONT_SMALL, COLOR_MUTED, "behind this is the last good picture");
    canvas_paragraph(&view->canvas, box, FONT_CODE, COLOR_TEXT, error->message);
}

static const char *why_no_picture(const struct session *session)
{
    if (!session->shown)
        return session_is_busy(session) ? "Drawing…" : "Nothing has been drawn.";
    if (session->shown->selection.event.frame)
        return "This frame was not in the GPU's memory.";
    if (session->shown->selection.event.launch)
        return "This launch has no image. Its buffers are under Descriptors.";
    return "This job draws no picture. F lists its findings.";
}

void draw_panes(struct view *view, struct box box)
{
    const struct session *session = &view->session;

    if (session->shown && session->shown->width) {
        draw_pictures(view, box);
    } else {
        canvas_round(&view->canvas, box, RADIUS, COLOR_PANEL);
        put_hint(view, box, why_no_picture(session));
    }
    if (session_error(session))
        draw_error(view, box, session_error(session));
}
