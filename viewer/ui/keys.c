/* What the keys do. The same table makes the help. */
#include "viewer/ui/view.h"

enum { MAX_BOUND_KEYS = VIEW_MODE_COUNT, PAGE_ROWS = 10 };

#define ZOOM_STEP 2.0F
#define TIME_STEP (1.0F / 60)

/* `which` is the key's place in its binding. */
typedef void key_action(struct view *view, uint32_t which);

static int32_t direction(uint32_t which)
{
    return which % 2 ? 1 : -1;
}

static void choose_mode(struct view *view, uint32_t which)
{
    view_choose_mode(view, which);
}

static void zoom(struct view *view, uint32_t which)
{
    view_zoom(view, which ? ZOOM_STEP : 1 / ZOOM_STEP);
    view_center_on_pick(view);
}

static void fit(struct view *view, uint32_t which)
{
    (void)which;
    view->zoom = 0;
}

static void pick_and_center(struct view *view, uint32_t x, uint32_t y)
{
    view_pick(view, x, y);
    view_center_on_pick(view);
}

static void pick_worst(struct view *view, uint32_t which)
{
    const struct rendering *shown = view->session.shown;

    (void)which;
    if (shown && shown->comparison.pixels)
        pick_and_center(view, shown->comparison.worst_x, shown->comparison.worst_y);
    else
        view_notify(view, "No pixel differs");
}

static void move_pick(struct view *view, uint32_t which)
{
    const struct rendering *shown = view->session.shown;
    const struct focus *focus = &view->session.request.focus;

    if (!shown || !shown->width)
        return;
    int64_t place[2] = {shown->width / 2, shown->height / 2};
    if (focus->kind == FOCUS_PIXEL) {
        place[0] = focus->x;
        place[1] = focus->y;
        place[which / 2] += direction(which);
    }
    pick_and_center(view, CLAMP(place[0], 0, shown->width - 1),
                    CLAMP(place[1], 0, shown->height - 1));
}

static void play(struct view *view, uint32_t which)
{
    (void)which;
    view_toggle_play(view);
}

/* A capture's frames are those that its program presented. */
static void step_time(struct view *view, uint32_t which)
{
    const struct outline *outline = session_outline(&view->session);
    int64_t index = (int64_t)view_listed(view) + direction(which);

    if (!session_is_capture(&view->session)) {
        session_seek(&view->session,
                     view->session.request.options.time + (float)direction(which) * TIME_STEP);
        return;
    }
    while (outline && index >= 0 && index < outline->events.count &&
           !outline->events.items[index].event.frame)
        index += direction(which);
    view_select_listed(view, index);
}

static void rewind_time(struct view *view, uint32_t which)
{
    (void)which;
    if (session_is_capture(&view->session))
        view_select_listed(view, 0);
    else
        session_seek(&view->session, 0);
}

static void step_event(struct view *view, uint32_t which)
{
    view_select_listed(view,
                       which == 2 ? UINT32_MAX : (int64_t)view_listed(view) + direction(which));
}

static void toggle_sidebar(struct view *view, uint32_t which)
{
    (void)which;
    view->toggles_sidebar = !view->toggles_sidebar;
    view->event_scroll.seeks = true;
}

static void next_resource(struct view *view, uint32_t which)
{
    const struct inspection *inspection = session_inspection(&view->session);
    const struct image_resource *now =
        inspection ? inspection_resource(inspection, view->session.request.selection.slot) : NULL;
    uint32_t index = 0;

    (void)which;
    if (!now)
        return;
    while (inspection->resources.items[index] != now)
        index++;
    view_select_slot(view,
                     inspection->resources.items[(index + 1) % inspection->resources.count]->slot);
}

static void next_part(struct view *view, uint32_t which)
{
    struct selection selection = view->session.request.selection;

    ++*(which ? &selection.layer : &selection.level);
    session_select(&view->session, selection);
}

static void change_display(struct view *view, uint32_t which)
{
    struct selection selection = view->session.request.selection;

    if (which)
        selection.toggles_range = !selection.toggles_range;
    else
        selection.channels = (selection.channels + 1) % SHOW_COUNT;
    session_select(&view->session, selection);
}

static void open_popup(struct view *view, uint32_t which)
{
    if (session_is_capture(&view->session))
        view_notify(view, "A capture has its own chip, and only finished code");
    else
        popup_toggle(view, POPUP_CHIP + which);
}

static void ask_verdict(struct view *view, uint32_t which)
{
    (void)which;
    view_ask_verdict(view);
}

static void step_stage(struct view *view, uint32_t which)
{
    const struct rendering *shown = view->session.shown;
    const int64_t last = shown && shown->stage_count ? shown->stage_count - 1 : 1;
    const int64_t back = (int64_t)view->session.request.stages_back - direction(which);

    session_choose_stage(&view->session, CLAMP(back, 0, last));
}

static void reload(struct view *view, uint32_t which)
{
    (void)which;
    session_reload(&view->session);
}

static void next_tab(struct view *view, uint32_t which)
{
    (void)which;
    view_choose_tab(view, (view->tab + 1) % TAB_COUNT);
}

static void move_step(struct view *view, uint32_t which)
{
    const int64_t rows = (int64_t)direction(which) * (which < 2 ? 1 : PAGE_ROWS);

    if (view->tab > TAB_HISTORY)
        view->tab_scrolls[view->tab].first += rows;
    else
        view_select_step(view, view->step + rows);
}

static void choose_touch(struct view *view, uint32_t which)
{
    if (view->session.history)
        view_select_touch(view, which ? view->touch + 1 : view->session.history->touch);
}

static void follow(struct view *view, uint32_t which)
{
    (which ? view_go_back : view_follow_load)(view);
}

static void go_to_touch(struct view *view, uint32_t which)
{
    (void)which;
    view_go_to_touch(view);
}

static void next_finding(struct view *view, uint32_t which)
{
    const struct outline *outline = session_checked(&view->session);
    const bool follows_one = view->session.request.focus.kind == FOCUS_FINDING;

    (void)which;
    if (outline && outline->findings.count)
        view_follow_finding(view, follows_one ? view->finding + 1 : 0);
    else
        view_choose_tab(view, TAB_FINDINGS);
}

static void take_screenshot(struct view *view, uint32_t which)
{
    (void)which;
    view->wants_screenshot = true;
}

static void help(struct view *view, uint32_t which)
{
    (void)which;
    popup_toggle(view, POPUP_HELP);
}

static void escape(struct view *view, uint32_t which)
{
    (void)which;
    if (view->popup) {
        view->popup = POPUP_NONE;
    } else if (session_is_busy(&view->session)) {
        session_cancel(&view->session);
    } else {
        session_focus(&view->session, (struct focus){FOCUS_NONE});
        view_choose_tab(view, TAB_NONE);
    }
}

static void quit(struct view *view, uint32_t which)
{
    (void)which;
    view->quits = true;
}

static const struct key_binding {
    struct binding_help help;
    key_action *act; /* NULL for the mouse */
    uint32_t keys[MAX_BOUND_KEYS];
} bindings[] = {
    {{"Picture", "1 – 8", "choose what is shown"},
     choose_mode,
     {'1', '2', '3', '4', '5', '6', '7', '8'}},
    {{NULL, "wheel  -  +", "zoom"}, zoom, {'-', '+', '='}},
    {{NULL, "drag", "pan, or move the wipe or iMouse"}},
    {{NULL, "0", "fit the picture"}, fit, {'0'}},
    {{NULL, "click  ← → ↑ ↓", "pick a pixel"}, move_pick, {KEY_LEFT, KEY_RIGHT, KEY_UP, KEY_DOWN}},
    {{NULL, "W", "pick the pixel that differs most"}, pick_worst, {'w'}},
    {{NULL, "A  E", "one channel; fit the range of values"}, change_display, {'a', 'e'}},
    {{"Launches", "<  >  end", "one back or on (ctrl arrows); the last"},
     step_event,
     {'<', '>', KEY_END}},
    {{NULL, "L", "show or hide their list"}, toggle_sidebar, {'l'}},
    {{NULL, "T", "the next target or texture"}, next_resource, {'t'}},
    {{NULL, "M  Z", "its next mip level; its next layer"}, next_part, {'m', 'z'}},
    {{"Time", "space", "play or pause"}, play, {' '}},
    {{NULL, ",  .", "one frame back or on"}, step_time, {',', '.'}},
    {{NULL, "home", "back to the start"}, rewind_time, {KEY_HOME}},
    {{"Compiler", "C  B  P", "choose the chip, a bug, the passes"}, open_popup, {'c', 'b', 'p'}},
    {{NULL, "[  ]", "one pass back or on"}, step_stage, {'[', ']'}},
    {{NULL, "X", "find the first bad pass, or launch"}, ask_verdict, {'x'}},
    {{NULL, "R", "reload, as saving the file does"}, reload, {'r'}},
    {{"Inspector", "tab", "its next tab, or none"}, next_tab, {KEY_TAB}},
    {{NULL, "K  J  pgup  pgdn", "move through the instructions"},
     move_step,
     {'k', 'j', KEY_PAGE_UP, KEY_PAGE_DOWN}},
    {{NULL, "D  N", "first difference; the pixel's next wave"}, choose_touch, {'d', 'n'}},
    {{NULL, "G", "go to that wave's launch"}, go_to_touch, {'g'}},
    {{NULL, "enter  backspace", "follow a load to its writer; go back"},
     follow,
     {KEY_ENTER, KEY_BACKSPACE}},
    {{NULL, "F", "go to the next finding"}, next_finding, {'f'}},
    {{"Window", "drop a file", "open it"}},
    {{NULL, "S", "save a screenshot"}, take_screenshot, {'s'}},
    {{NULL, "esc", "close, or cancel the drawing"}, escape, {KEY_ESCAPE}},
    {{NULL, "?  H", "this help"}, help, {'?', 'h'}},
    {{NULL, "Q", "quit"}, quit, {'q'}},
};

const struct binding_help *binding_help_at(uint32_t index)
{
    return index < COUNT_OF(bindings) ? &bindings[index].help : NULL;
}

void view_press(struct view *view, uint32_t key)
{
    view->is_dirty = true;
    if (menu_press(view, key))
        return;
    for (const struct key_binding *binding = bindings; binding < bindings + COUNT_OF(bindings);
         binding++) {
        for (uint32_t which = 0; which < MAX_BOUND_KEYS && binding->keys[which]; which++) {
            if (binding->keys[which] == key)
                binding->act(view, which);
        }
    }
}
