/* The top of the window: the file, the modes, and the buttons of the menus. */
#include "viewer/ui/widgets.h"

enum { ARROW_WIDTH = 14, NAME_WIDTH = 170 };

static void put_menu_button(struct view *view, struct box *bar, enum popup popup, const char *label,
                            const char *value, uint32_t color)
{
    struct canvas *canvas = &view->canvas;
    const float text_width =
        canvas_measure(canvas, FONT_TEXT, label) + GAP + canvas_measure(canvas, FONT_TEXT, value);

    cut_right(bar, GAP);
    view->anchors[popup] = cut_right(bar, text_width + ARROW_WIDTH + 2 * (GAP + 2));
    if (button(view, view->anchors[popup], ""))
        popup_toggle(view, popup);
    struct box inside = box_inset(view->anchors[popup], GAP + 2, 0);
    canvas_text(canvas, inside, FONT_TEXT, COLOR_MUTED, ALIGN_RIGHT, "▾");
    put_text(view, &inside, FONT_TEXT, COLOR_MUTED, label);
    put_text(view, &inside, FONT_TEXT, color, value);
}

static void put_menu_buttons(struct view *view, struct box *bar)
{
    const struct description unknown = {"…"}, *known = session_description(&view->session);
    const struct description *now = known ? known : &unknown;
    const uint32_t off = count_bits(now->disabled_passes);

    if (button(view, cut_right(bar, CONTROL_HEIGHT), "?"))
        popup_toggle(view, POPUP_HELP);
    if (now->is_capture) {
        canvas_text(&view->canvas, box_inset(*bar, PADDING, 0), FONT_TEXT, COLOR_MUTED, ALIGN_RIGHT,
                    view_printf(view, "captured on %s", now->chip));
        return;
    }
    put_menu_button(view, bar, POPUP_PASSES, "Passes",
                    off ? view_printf(view, "%u off", off) : "all",
                    off ? COLOR_WARNING : COLOR_TEXT);
    put_menu_button(view, bar, POPUP_BUG, "Bug", now->bug ? now->bug : "none",
                    now->bug ? COLOR_BAD : COLOR_TEXT);
    put_menu_button(view, bar, POPUP_CHIP, "Chip", now->chip, COLOR_TEXT);
    cut_right(bar, GAP);
}

static float modes_width(struct view *view, enum mode first, enum mode end)
{
    float width = 4;

    for (enum mode mode = first; mode < end; mode++)
        width += choice_width(view, mode_infos[mode].label);
    return width;
}

static void put_modes(struct view *view, struct box *bar, enum mode first, enum mode end)
{
    struct box group = cut_left(bar, modes_width(view, first, end));

    cut_left(bar, GAP);
    canvas_round(&view->canvas, group, RADIUS, COLOR_PANEL);
    group = box_inset(group, 2, 2);
    for (enum mode mode = first; mode < end; mode++) {
        const char *label = mode_infos[mode].label;
        if (choice(view, cut_left(&group, choice_width(view, label)), label, mode == view->mode))
            view_choose_mode(view, mode);
    }
}

void draw_toolbar(struct view *view, struct box box)
{
    const char *name = basename(view->session.request.recipe.paths[SIDE_ACTUAL]);
    struct box bar = box_centered(box, box.width, CONTROL_HEIGHT);

    put_menu_buttons(view, &bar);
    const float spare = bar.width - modes_width(view, 0, VIEW_MODE_COUNT) - 2 * GAP;
    const float wanted =
        MAX(canvas_measure(&view->canvas, FONT_BOLD, name) + 2 * PADDING, NAME_WIDTH);
    canvas_text(&view->canvas, box_inset(cut_left(&bar, CLAMP(spare, 0, wanted)), PADDING, 0),
                FONT_BOLD, COLOR_WHITE, ALIGN_LEFT, name);
    put_modes(view, &bar, 0, MODE_FIRST_HEAT);
    put_modes(view, &bar, MODE_FIRST_HEAT, VIEW_MODE_COUNT);
}
