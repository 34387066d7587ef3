/* The overlay that lists the keys. */
#include "viewer/ui/widgets.h"

enum { HELP_WIDTH = 860, HELP_HEIGHT = 520, MARGIN = 28, KEYS_WIDTH = 132, LINE_HEIGHT = 22 };

static void put_binding(struct view *view, struct box *column, const struct binding_help *binding)
{
    struct canvas *canvas = &view->canvas;

    if (binding->group) {
        cut_top(column, PADDING);
        canvas_text(canvas, cut_top(column, LINE_HEIGHT), FONT_BOLD, COLOR_TEXT, ALIGN_LEFT,
                    binding->group);
    }
    struct box line = cut_top(column, LINE_HEIGHT);
    canvas_text(canvas, cut_left(&line, KEYS_WIDTH), FONT_CODE, COLOR_ACCENT, ALIGN_LEFT,
                binding->keys);
    canvas_text(canvas, line, FONT_TEXT, COLOR_MUTED, ALIGN_LEFT, binding->effect);
}

void draw_help(struct view *view)
{
    const struct box window = canvas_box(&view->canvas);
    struct box box = box_centered(window, HELP_WIDTH, HELP_HEIGHT);
    const struct binding_help *binding;

    canvas_darken(&view->canvas, window);
    put_card(view, box, COLOR_BORDER);
    box = box_inset(box, MARGIN, PADDING);
    struct box title = cut_top(&box, HEADER_HEIGHT + GAP);
    canvas_fill(&view->canvas, cut_top(&box, 1), COLOR_BORDER);
    put_text(view, &title, FONT_BOLD, COLOR_WHITE, "Keys and mouse");
    canvas_text(&view->canvas, title, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT,
                "gcnsim " GCNSIM_VERSION);

    struct box column = box_column(box, 0, 2);
    for (uint32_t i = 0; (binding = binding_help_at(i)); i++) {
        if (binding->group && column.x == box.x && column.height < 4 * LINE_HEIGHT)
            column = box_column(box, 1, 2);
        put_binding(view, &column, binding);
    }
    if (is_clicked(view, window))
        view->popup = POPUP_NONE;
}
