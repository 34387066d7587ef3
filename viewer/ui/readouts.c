/* The values of the pixel under the pointer, or else of the picked one. */
#include <inttypes.h>

#include "viewer/ui/widgets.h"

enum { SWATCH_SIZE = 30, CHANNEL_WIDTH = 70, LABEL_WIDTH = 76, READOUT_COUNT = 3 };
enum { ROOMY_WIDTH = 360, NARROW_LABEL_WIDTH = 64 };

struct readout {
    const char *label;
    uint32_t color;
    const char *numbers[TEXEL_CHANNELS], *bits[TEXEL_CHANNELS]; /* NULL for an absent channel */
    bool differs[TEXEL_CHANNELS];
};

static uint32_t color_at(const struct image *image, uint32_t x, uint32_t y)
{
    return pixel_color(image_pixel(image, x, y));
}

static struct readout read_picture(struct view *view, const struct picture *picture, uint32_t x,
                                   uint32_t y, double values[TEXEL_CHANNELS])
{
    const uint8_t *texel = picture_texel(picture, x, y);
    struct readout readout = {.color = color_at(&picture->image, x, y)};

    texel_read(&picture->type, texel, values);
    for (uint32_t c = 0; c < TEXEL_CHANNELS; c++) {
        const struct scalar *channel = &picture->type.channels[c];
        if (!channel->bits)
            continue;
        readout.numbers[c] =
            view_printf(view, scalar_is_integer(channel) ? "%.0f" : "%.4f", values[c]);
        readout.bits[c] =
            view_printf(view, "%s%0*" PRIx64, channel->bits < 32 ? "0x" : "",
                        (int)divide_up(channel->bits, 4), scalar_load(channel, texel));
    }
    return readout;
}

static void put_readout(struct view *view, struct box box, const struct readout *readout,
                        uint32_t x, uint32_t y)
{
    struct canvas *canvas = &view->canvas;

    box = box_centered(box, box.width - 2 * PADDING, 2 * ROW_HEIGHT - 2);
    const bool is_roomy = box.width >= ROOMY_WIDTH;
    if (is_roomy) {
        const struct box swatch =
            box_centered(cut_left(&box, SWATCH_SIZE), SWATCH_SIZE, SWATCH_SIZE);
        canvas_round(canvas, swatch, RADIUS, COLOR_HOVER);
        canvas_round(canvas, box_inset(swatch, 1, 1), RADIUS - 1, readout->color);
        cut_left(&box, GAP + 2);
    }
    struct box label = cut_left(&box, is_roomy ? LABEL_WIDTH : NARROW_LABEL_WIDTH);
    canvas_text(canvas, cut_top(&label, box.height / 2), FONT_SMALL, COLOR_TEXT, ALIGN_LEFT,
                readout->label);
    canvas_text(canvas, label, FONT_SMALL, COLOR_MUTED, ALIGN_LEFT,
                view_printf(view, "%u, %u", x, y));

    const float width = MIN(box.width / TEXEL_CHANNELS, CHANNEL_WIDTH);
    for (uint32_t c = 0; c < TEXEL_CHANNELS && readout->numbers[c]; c++) {
        struct box cell =
            cut_left(&box, c + 1 < TEXEL_CHANNELS && readout->numbers[c + 1] ? width : box.width);
        canvas_text(canvas, cut_top(&cell, readout->bits[c] ? box.height / 2 : box.height),
                    FONT_CODE, readout->differs[c] ? COLOR_BAD : COLOR_TEXT, ALIGN_LEFT,
                    readout->numbers[c]);
        canvas_text(canvas, cell, FONT_CODE, COLOR_MUTED, ALIGN_LEFT,
                    readout->bits[c] ? readout->bits[c] : "");
    }
}

/* Fills in those readouts that the mode has, from the left. */
static void read_pixel(struct view *view, uint32_t x, uint32_t y,
                       struct readout readouts[READOUT_COUNT])
{
    const struct rendering *shown = view->session.shown;
    double values[SIDE_COUNT][TEXEL_CHANNELS];
    struct readout reference =
        read_picture(view, &shown->pictures[SIDE_REFERENCE], x, y, values[SIDE_REFERENCE]);
    struct readout actual =
        read_picture(view, &shown->pictures[SIDE_ACTUAL], x, y, values[SIDE_ACTUAL]);
    struct readout change = {"Change",
                             shown->difference.pixels ? color_at(&shown->difference, x, y) : 0};

    reference.label = "Reference";
    actual.label = "Actual";
    for (uint32_t c = 0; c < TEXEL_CHANNELS && actual.bits[c] && reference.bits[c]; c++) {
        actual.differs[c] = change.differs[c] = strcmp(actual.bits[c], reference.bits[c]) != 0;
        change.numbers[c] =
            view_printf(view, "%+.3f", values[SIDE_ACTUAL][c] - values[SIDE_REFERENCE][c]);
    }
    const struct heat_map *map =
        view->mode >= MODE_FIRST_HEAT ? rendering_heat(shown, view->mode - MODE_FIRST_HEAT) : NULL;
    if (map) {
        const uint64_t value = (uint64_t)(map->values[(size_t)y * shown->width + x] + 0.5);
        readouts[0] = actual;
        readouts[1] = (struct readout){
            mode_infos[view->mode].label,
            color_at(&map->image, x, y),
            {view_printf(view, "%s%s", view_count(view, value), mode_infos[view->mode].unit)}};
    } else if ((view->mode == MODE_PICTURE && shown->are_same) || shown->lacks_reference) {
        readouts[0] = actual;
    } else {
        readouts[0] = reference;
        readouts[1] = actual;
        readouts[2] = change;
    }
}

void draw_readouts(struct view *view, struct box box)
{
    const struct rendering *shown = view->session.shown;
    const struct focus *focus = &view->session.request.focus;
    const bool points = view->is_hovering && !(view->pointer_rests && focus->kind == FOCUS_PIXEL);
    const uint32_t x = points ? view->hover_x : focus->x;
    const uint32_t y = points ? view->hover_y : focus->y;
    struct readout readouts[READOUT_COUNT] = {0};

    if ((!points && focus->kind != FOCUS_PIXEL) || x >= shown->width || y >= shown->rows_drawn) {
        canvas_text(&view->canvas, box_inset(box, PADDING, 0), FONT_SMALL, COLOR_FAINT, ALIGN_LEFT,
                    "Point at a pixel for its values.");
        return;
    }
    read_pixel(view, x, y, readouts);
    for (uint32_t i = 0; i < READOUT_COUNT && readouts[i].label; i++)
        put_readout(view, box_column(box, i, READOUT_COUNT), &readouts[i], x, y);
}
