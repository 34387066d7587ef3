/* Layout: boxes are cut from the edges of others. */
#include "util/bits.h"
#include "viewer/ui/canvas.h"

struct box cut_top(struct box *box, float height)
{
    const struct box strip = {box->x, box->y, box->width, MIN(height, box->height)};
    box->y += strip.height;
    box->height -= strip.height;
    return strip;
}

struct box cut_bottom(struct box *box, float height)
{
    height = MIN(height, box->height);
    box->height -= height;
    return (struct box){box->x, box->y + box->height, box->width, height};
}

struct box cut_left(struct box *box, float width)
{
    const struct box strip = {box->x, box->y, MIN(width, box->width), box->height};
    box->x += strip.width;
    box->width -= strip.width;
    return strip;
}

struct box cut_right(struct box *box, float width)
{
    width = MIN(width, box->width);
    box->width -= width;
    return (struct box){box->x + box->width, box->y, width, box->height};
}

struct box box_inset(struct box box, float x, float y)
{
    return box_centered(box, MAX(box.width - 2 * x, 0), MAX(box.height - 2 * y, 0));
}

struct box box_centered(struct box box, float width, float height)
{
    return (struct box){box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width,
                        height};
}

struct box box_column(struct box box, uint32_t index, uint32_t count)
{
    const float pitch = (box.width + GAP) / (float)count;
    return (struct box){box.x + pitch * (float)index, box.y, pitch - GAP, box.height};
}

bool box_holds(struct box box, struct point point)
{
    return point.x >= box.x && point.x < box.x + box.width && point.y >= box.y &&
           point.y < box.y + box.height;
}
