/* The menus of chips, bugs and passes. */
#include "viewer/ui/widgets.h"

enum {
    ITEM_HEIGHT = 22,
    COLUMN_WIDTH = 200,
    LEAST_WIDTH = 300,
    COLUMN_ITEMS = 12,
    MARK_WIDTH = 24,
};

struct item {
    const char *label, *story;
    bool is_on;
};

struct menu {
    /* False past the last item. */
    bool (*describe)(struct view *view, const struct description *now, uint32_t index,
                     struct item *item);
    void (*choose)(struct session *session, uint32_t index);
    bool stays_open;
};

static bool describe_chip(struct view *view, const struct description *now, uint32_t index,
                          struct item *item)
{
    const struct target *chip = target_at(index);

    if (chip)
        *item = (struct item){chip->name,
                              view_printf(view, "%s: %u CUs at %u MHz, %u GB/s", chip->gfx_name,
                                          chip->cus, chip->mhz, chip->mem_gbps),
                              now->chip && strcmp(now->chip, chip->name) == 0};
    return chip;
}

static void choose_chip(struct session *session, uint32_t index)
{
    session_choose_chip(session, target_at(index));
}

static bool describe_bug(struct view *view, const struct description *now, uint32_t index,
                         struct item *item)
{
    const struct bug_info *bug = index ? bug_at(index - 1) : NULL;

    *item = (struct item){"none", "The compiler as it should be.", !now->bug};
    if (bug)
        *item = (struct item){bug->name, view_printf(view, "In %s. %s", bug->pass, bug->story),
                              now->bug && strcmp(now->bug, bug->name) == 0};
    return bug || !index;
}

static void choose_bug(struct session *session, uint32_t index)
{
    session_choose_bug(session, index ? bug_at(index - 1)->name : NULL);
}

static bool describe_pass(struct view *view, const struct description *now, uint32_t index,
                          struct item *item)
{
    const struct pass *pass = optional_pass_at(index);

    if (pass)
        *item = (struct item){pass->name, view_printf(view, "It %s.", pass->summary),
                              !get_bit(now->disabled_passes, index)};
    return pass;
}

static const struct menu menus[POPUP_COUNT] = {
    [POPUP_CHIP] = {describe_chip, choose_chip},
    [POPUP_BUG] = {describe_bug, choose_bug},
    [POPUP_PASSES] = {describe_pass, session_toggle_pass, true},
};

static bool describe_item(struct view *view, uint32_t index, struct item *item)
{
    const struct description *now = session_description(&view->session), unknown = {0};
    return menus[view->popup].describe(view, now ? now : &unknown, index, item);
}

static uint32_t count_items(struct view *view)
{
    uint32_t count = 0;

    for (struct item item; describe_item(view, count, &item);)
        count++;
    return count;
}

static void choose_item(struct view *view, uint32_t index)
{
    menus[view->popup].choose(&view->session, index);
    if (!menus[view->popup].stays_open)
        view->popup = POPUP_NONE;
}

void popup_toggle(struct view *view, enum popup popup)
{
    struct item item;

    view->popup = view->popup == popup ? POPUP_NONE : popup;
    view->menu_item = 0;
    for (uint32_t i = 0; menus[view->popup].describe && describe_item(view, i, &item); i++) {
        if (item.is_on && !menus[view->popup].stays_open)
            view->menu_item = i;
    }
}

bool menu_press(struct view *view, uint32_t key)
{
    if (!menus[view->popup].describe)
        return false;
    const uint32_t count = count_items(view);
    if (key == KEY_DOWN || key == 'j')
        view->menu_item = (view->menu_item + 1) % count;
    else if (key == KEY_UP || key == 'k')
        view->menu_item = (view->menu_item + count - 1) % count;
    else if (key == KEY_ENTER || key == ' ')
        choose_item(view, view->menu_item);
    else
        return key == KEY_LEFT || key == KEY_RIGHT;
    return true;
}

static bool put_item(struct view *view, struct box box, uint32_t index)
{
    const bool was_clicked = is_clicked(view, box);
    struct item item;

    describe_item(view, index, &item);
    if (is_hovered(view, box) && (view->pointer.moved.x != 0 || view->pointer.moved.y != 0)) {
        view->is_dirty |= view->menu_item != index;
        view->menu_item = index;
    }
    if (index == view->menu_item)
        canvas_round(&view->canvas, box, RADIUS - 1, COLOR_SELECTED);
    canvas_text(&view->canvas, cut_left(&box, MARK_WIDTH), FONT_TEXT, COLOR_ACCENT, ALIGN_CENTER,
                item.is_on ? "✓" : "");
    canvas_text(&view->canvas, box, FONT_TEXT, item.is_on ? COLOR_WHITE : COLOR_MUTED, ALIGN_LEFT,
                item.label);
    return was_clicked;
}

/* The items fill columns, and the story of the marked one stands below them. */
static void draw_menu(struct view *view)
{
    struct canvas *canvas = &view->canvas;
    const struct box anchor = view->anchors[view->popup];
    const uint32_t count = count_items(view), columns = divide_up(count, COLUMN_ITEMS),
                   rows = divide_up(count, columns);
    const float width = (float)MAX(columns * COLUMN_WIDTH, LEAST_WIDTH),
                list_height = (float)rows * ITEM_HEIGHT;
    struct item marked;

    describe_item(view, view->menu_item, &marked);
    const float story_height = canvas_paragraph(canvas, (struct box){.width = width - 2 * PADDING},
                                                FONT_SMALL, 0, marked.story);
    const struct box whole = {anchor.x + anchor.width - width, anchor.y + anchor.height + RADIUS,
                              width, list_height + story_height + 4 * GAP};
    struct box box = whole;
    put_card(view, whole, COLOR_HOVER);
    const struct box list = box_inset(cut_top(&box, list_height + 2 * GAP), GAP, GAP);
    canvas_fill(canvas, (struct box){box.x, box.y, box.width, 1}, COLOR_BORDER);
    canvas_paragraph(canvas, box_inset(box, PADDING, GAP - 1), FONT_SMALL, COLOR_MUTED,
                     marked.story);

    for (uint32_t i = 0; i < count && view->popup; i++) {
        struct box column = box_column(list, i / rows, columns);
        cut_top(&column, (float)(i % rows) * ITEM_HEIGHT);
        if (put_item(view, cut_top(&column, ITEM_HEIGHT), i))
            choose_item(view, i);
    }
    if (!is_clicked(view, whole) && is_clicked(view, canvas_box(canvas)))
        view->popup = POPUP_NONE;
}

void draw_popup(struct view *view)
{
    if (view->popup == POPUP_HELP)
        draw_help(view);
    else if (view->popup)
        draw_menu(view);
}
