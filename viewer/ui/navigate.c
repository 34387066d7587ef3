/* Moving through the launches, their images and a pixel's history. */
#include "viewer/ui/view.h"

void view_select_event(struct view *view, struct event_id event)
{
    struct selection selection = view->session.request.selection;

    if (events_equal(selection.event, event))
        return;
    selection.event = event;
    session_select(&view->session, selection);
    view->event_scroll.seeks = view->is_dirty = true;
}

void view_select_listed(struct view *view, int64_t index)
{
    const struct outline *outline = session_outline(&view->session);

    if (outline && outline->events.count)
        view_select_event(view,
                          outline->events.items[CLAMP(index, 0, outline->events.count - 1)].event);
}

uint32_t view_listed(const struct view *view)
{
    const struct outline *outline = session_outline(&view->session);

    return outline ? outline_find(outline, view->session.request.selection.event) : 0;
}

/* Beside a scene's result stand the images of its last launch. */
void view_select_slot(struct view *view, uint32_t slot)
{
    const struct inspection *inspection = session_inspection(&view->session);
    struct selection selection = view->session.request.selection;

    if (inspection && event_is_result(selection.event))
        selection.event.launch = inspection->launch;
    selection.slot = slot;
    selection.level = selection.layer = 0;
    session_select(&view->session, selection);
}

static void focus_on(struct view *view, struct focus focus)
{
    session_focus(&view->session, focus);
    view_choose_tab(view, TAB_HISTORY);
}

void view_pick(struct view *view, uint32_t x, uint32_t y)
{
    view->followed_count = 0;
    view->pointer_rests = true;
    focus_on(view, (struct focus){FOCUS_PIXEL, x, y});
}

const struct touch *view_touch(const struct view *view)
{
    const struct history *history = view->session.history;

    return history && view->touch < history->touches.count ? history->touches.items[view->touch]
                                                           : NULL;
}

const struct lane_trace *view_trace(const struct view *view)
{
    const struct touch *touch = view_touch(view);

    return touch && touch->trace && touch->trace->steps.count ? touch->trace : NULL;
}

void view_select_step(struct view *view, int64_t step)
{
    const struct lane_trace *trace = view_trace(view);

    view->step = trace ? CLAMP(step, 0, trace->steps.count - 1) : 0;
    view->step_scroll.seeks = view->source_scroll.seeks = true;
}

void view_select_touch(struct view *view, uint32_t touch)
{
    const struct history *history = view->session.history;

    view->touch = history && history->touches.count ? touch % history->touches.count : 0;
    view->touch_scroll.seeks = true;
    const struct lane_trace *trace = view_trace(view);
    view_select_step(view, trace && trace->parting != NO_STEP ? trace->parting : 0);
}

static void select_target(struct view *view, uint32_t launch, uint32_t target)
{
    view_select_event(view, (struct event_id){launch});
    view_select_slot(view, target);
}

void view_go_to_touch(struct view *view)
{
    const struct touch *touch = view_touch(view);

    if (!touch)
        return;
    select_target(view, touch->name.launch, touch->has_pixel ? touch->target : 0);
    if (touch->has_pixel) {
        view_pick(view, touch->x, touch->y);
        view_center_on_pick(view);
    }
}

void view_follow_load(struct view *view)
{
    struct focus focus = {FOCUS_MEMORY};

    if (!view_trace(view) || !first_tap(view_touch(view), view->step)) {
        view_notify(view, "Choose a load or a sample in the history, to see what wrote its data");
        return;
    }
    taps_choose(view_touch(view), view->step, focus.spots);
    if (view->followed_count < MAX_FOLLOWED_LOADS)
        view->followed[view->followed_count++] = view->session.request.focus;
    focus_on(view, focus);
}

void view_go_back(struct view *view)
{
    if (view->followed_count)
        focus_on(view, view->followed[--view->followed_count]);
}

void view_follow_finding(struct view *view, uint32_t finding)
{
    const struct outline *outline = session_checked(&view->session);

    if (!outline || !outline->findings.count)
        return;
    view->finding = finding % outline->findings.count;
    view->tab_scrolls[TAB_FINDINGS].seeks = true;
    const struct focus *focus = &outline->findings.items[view->finding].focus;
    if (session_is_capture(&view->session) && focus->launch)
        view_select_event(view, (struct event_id){focus->launch});
    focus_on(view, *focus);
}

void view_ask_verdict(struct view *view)
{
    const struct session *session = &view->session;
    const char *const *paths = session->request.recipe.paths;

    if (session_is_capture(session) && paths[SIDE_REFERENCE] == paths[SIDE_ACTUAL]) {
        view_notify(view, "There is no second capture to compare with");
        return;
    }
    view->goes_to_verdict = true;
    if (!session->verdict)
        session_judge(&view->session);
    session_choose_stage(&view->session, 0);
    view_choose_tab(view, TAB_STAGE);
}

void view_go_to_verdict(struct view *view)
{
    const struct diff_result *result = &view->session.verdict->result;
    uint32_t target = 0;

    view->goes_to_verdict = false;
    view->tab_scrolls[TAB_STAGE].first = 0;
    view->is_dirty = true;
    if (!result->launch_names[SIDE_ACTUAL])
        return;
    while (result->wrong.count && target <= TARGET_STENCIL &&
           strcmp(target_name(target), result->wrong.output) != 0)
        target++;
    select_target(view, result->first_bad_launch, target);
    if (result->wrong.is_pixel) {
        view_pick(view, result->wrong.x, result->wrong.y);
        view_center_on_pick(view);
    }
}
