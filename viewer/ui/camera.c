/* Which part of the picture is in sight. All panes share one zoom and one centre. */
#include <math.h>

#include "viewer/ui/widgets.h"

enum { LARGEST_ZOOM = 64 };
enum { CLICK_SLACK = 4 }; /* a press that moves further is a pan */

#define SMALLEST_ZOOM (1.0F / 32)
#define ZOOM_PER_NOTCH 1.25F

void view_zoom(struct view *view, float factor)
{
    view->zoom = view->magnification =
        CLAMP(view->magnification * factor, SMALLEST_ZOOM, LARGEST_ZOOM);
}

void camera_settle(struct view *view, struct box well, const struct rendering *shown)
{
    const float width = (float)shown->width, height = (float)shown->height;

    view->magnification =
        view->zoom > 0 ? view->zoom : MIN(well.width / width, well.height / height);
    const float reach_x = MIN(well.width / view->magnification, width) / 2;
    const float reach_y = MIN(well.height / view->magnification, height) / 2;
    view->center.x = CLAMP(view->center.x, reach_x, width - reach_x);
    view->center.y = CLAMP(view->center.y, reach_y, height - reach_y);
}

struct box place_pixels(const struct view *view, struct box well, struct box pixels)
{
    const float size = view->magnification;
    return (struct box){well.x + well.width / 2 + (pixels.x - view->center.x) * size,
                        well.y + well.height / 2 + (pixels.y - view->center.y) * size,
                        pixels.width * size, pixels.height * size};
}

struct box place_picture(const struct view *view, struct box well)
{
    const struct rendering *shown = view->session.shown;
    return place_pixels(view, well, (struct box){0, 0, (float)shown->width, (float)shown->height});
}

static struct point pixel_at(const struct view *view, struct box well, struct point place)
{
    const struct box picture = place_picture(view, well);
    return (struct point){(place.x - picture.x) / view->magnification,
                          (place.y - picture.y) / view->magnification};
}

static void zoom_at_pointer(struct view *view, struct box well)
{
    const struct point before = pixel_at(view, well, view->pointer.at);

    view_zoom(view, powf(ZOOM_PER_NOTCH, view->pointer.wheel));
    const struct point after = pixel_at(view, well, view->pointer.at);
    view->center.x += before.x - after.x;
    view->center.y += before.y - after.y;
}

static struct point mouse_place(const struct view *view, struct box well, struct point place)
{
    const struct rendering *shown = view->session.shown;
    const struct point pixel = pixel_at(view, well, place);

    return (struct point){
        CLAMP(floorf(pixel.x), 0, (float)shown->width - 1),
        CLAMP((float)shown->height - 1 - floorf(pixel.y), 0, (float)shown->height - 1)};
}

/* As in Shadertoy: y runs upwards, and z and w are where the drag began. z is negative once the
 * button is up, and w after the drag's first moment. */
static void steer_mouse(struct view *view, struct box well, bool is_down)
{
    const float *old = view->session.request.options.mouse;
    const bool was_down = view->is_steering;
    const struct point at = mouse_place(view, well, view->pointer.at);
    const struct point start = mouse_place(view, well, view->pointer.pressed_at);
    const float held[] = {at.x, at.y, start.x, was_down ? -start.y : start.y};
    const float released[] = {old[0], old[1], -fabsf(old[2]), -fabsf(old[3])};

    if (!view->session.shown->description.is_animated ||
        !box_holds(well, view->pointer.pressed_at) ||
        (is_down ? was_down && at.x == old[0] && at.y == old[1] : !was_down))
        return;
    view->is_steering = is_down;
    session_move_mouse(&view->session, is_down ? held : released);
}

void camera_answer_pointer(struct view *view, struct box well)
{
    const struct pointer *pointer = &view->pointer;
    const struct rendering *shown = view->session.shown;

    if (is_hovered(view, well) && pointer->wheel != 0)
        zoom_at_pointer(view, well);
    if (is_clicked(view, well)) {
        view->drag = DRAG_PICTURE;
        view->is_panning = false;
    }
    const bool is_held = view->drag == DRAG_PICTURE && box_holds(well, pointer->pressed_at);
    view->is_panning |= is_held && hypotf(pointer->at.x - pointer->pressed_at.x,
                                          pointer->at.y - pointer->pressed_at.y) > CLICK_SLACK;
    if (is_held && view->is_panning) {
        view->center.x -= pointer->moved.x / view->magnification;
        view->center.y -= pointer->moved.y / view->magnification;
    }
    camera_settle(view, well, shown);
    /* A picture that is all in sight has nowhere to be panned to. */
    const struct box picture = place_picture(view, well);
    const bool fits = picture.width <= well.width + 1 && picture.height <= well.height + 1;
    if (is_held && view->is_panning && fits)
        steer_mouse(view, well, true);
    if (!is_held || !pointer->is_down)
        steer_mouse(view, well, pointer->is_steering);

    if (!(is_held || is_hovered(view, well)) || !box_holds(picture, pointer->at))
        return;
    const struct point pixel = pixel_at(view, well, view->pointer.at);
    view->is_hovering = true;
    view->hover_x = MIN((uint32_t)pixel.x, shown->width - 1);
    view->hover_y = MIN((uint32_t)pixel.y, shown->height - 1);
    if (is_held && pointer->was_released && !view->is_panning) {
        view_pick(view, view->hover_x, view->hover_y);
        view->is_dirty = true;
    }
}
