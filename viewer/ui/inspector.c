/* The panel under the pictures: its tabs, the findings, the IR and a launch's pages. */
#include <inttypes.h>

#include "isa/program.h"
#include "viewer/ui/widgets.h"

enum { LAUNCH_WIDTH = 80 };
enum { SHORT_INSTRUCTION = 40 }; /* in characters */
enum { TABS_HEIGHT = 34, KIND_WIDTH = 140, PLACE_WIDTH = 110, CODE_WIDTH = 300, COUNT_WIDTH = 70 };

static void put_finding(struct view *view, struct box row, const struct finding *finding)
{
    struct canvas *canvas = &view->canvas;

    row = box_inset(row, PADDING, 0);
    canvas_text(canvas, cut_left(&row, KIND_WIDTH), FONT_TEXT, COLOR_WARNING, ALIGN_LEFT,
                finding_info(finding->kind)->name);
    canvas_text(
        canvas, cut_left(&row, PLACE_WIDTH), FONT_CODE, COLOR_MUTED, ALIGN_LEFT,
        view_printf(view, "%-8s %04" PRIx64, hardware_stage_name(finding->stage), finding->pc));
    put_code(view, cut_left(&row, CODE_WIDTH), finding->disassembly);
    cut_left(&row, PADDING);
    canvas_text(canvas, cut_right(&row, COUNT_WIDTH), FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT,
                view_printf(view, "× %s", view_count(view, finding->count)));
    canvas_text(canvas, row, FONT_TEXT, COLOR_TEXT, ALIGN_LEFT, finding->message);
}

static void draw_findings(struct view *view, struct box box)
{
    const struct outline *outline = session_checked(&view->session);

    if (!outline || !outline->findings.count) {
        put_hint(view, box,
                 outline ? "The checkers found nothing wrong."
                 : session_is_busy(&view->session)
                     ? "Checking…"
                     : "The checkers have not seen this frame; they look at finished code only.");
        return;
    }
    const struct rows rows =
        scroll_rows(view, box_inset(box, 0, GAP), &view->tab_scrolls[TAB_FINDINGS],
                    outline->findings.count, view->finding);
    for (uint32_t i = rows.first; i < rows.end; i++) {
        struct box row = row_box(&rows, i);
        const struct located_finding *located = &outline->findings.items[i];
        if (is_hovered(view, row))
            canvas_fill(&view->canvas, row, COLOR_RAISED);
        if (outline->launch_count > 1)
            canvas_text(&view->canvas, cut_left(&row, LAUNCH_WIDTH), FONT_SMALL, COLOR_MUTED,
                        ALIGN_RIGHT, view_printf(view, "launch %u", located->focus.launch));
        put_finding(view, row, &located->finding);
        if (is_clicked(view, row_box(&rows, i)))
            view_follow_finding(view, i);
    }
}

static void draw_stage(struct view *view, struct box box)
{
    const struct session *session = &view->session;
    struct scroll *scroll = &view->tab_scrolls[TAB_STAGE];

    if (session->shown && session->shown->stage_text)
        put_listing(view, box_inset(box, 0, RADIUS), scroll, session->shown->stage_text, 0);
    else if (session->verdict)
        put_page(view, box_inset(box, 0, RADIUS), scroll, session->verdict->text);
    else if (session_awaits(session, ERRAND_JUDGING))
        put_hint(view, box, "Comparing…");
    else
        put_hint(
            view, box,
            session_is_capture(session)
                ? "A capture has only finished code. Of two, X finds the first bad launch."
                : "Press X for the first bad pass and its change, or [ to see the shader as a pass left it.");
}

static void draw_page(struct view *view, struct box box)
{
    const struct inspection *inspection = session_inspection(&view->session);
    const char *page = inspection ? inspection->pages[view->tab - TAB_FIRST_PAGE] : NULL;

    if (page)
        put_page(view, box_inset(box, 0, RADIUS), &view->tab_scrolls[view->tab], page);
    else if (session_is_moving(&view->session))
        put_hint(view, box, "Pause to see this.");
    else
        put_hint(view, box,
                 session_awaits(&view->session, ERRAND_DRAWING) ? "Running…" : "Choose a launch.");
}

static const struct {
    const char *label;
    void (*draw)(struct view *view, struct box box);
} tabs[TAB_COUNT] = {
    [TAB_HISTORY] = {"History", draw_history},
    [TAB_FINDINGS] = {"Findings", draw_findings},
    [TAB_STAGE] = {"IR", draw_stage},
    [TAB_FIRST_PAGE + PAGE_SHADERS] = {"Shaders", draw_page},
    [TAB_FIRST_PAGE + PAGE_DESCRIPTORS] = {"Descriptors", draw_page},
    [TAB_FIRST_PAGE + PAGE_REGISTERS] = {"Registers", draw_page},
};

static void put_action(struct view *view, struct box *bar, const char *label,
                       void (*act)(struct view *view))
{
    if (button(view, cut_right(bar, choice_width(view, label)), label))
        act(view);
    cut_right(bar, GAP);
}

/* A long selected instruction stands here whole, since the table may cut it short. */
static void put_wave_title(struct view *view, struct box bar, const struct touch *touch)
{
    const struct lane_trace *trace = touch->trace;
    const char *selected = trace->steps.items[view->step].instruction->text;

    if (view->followed_count)
        put_action(view, &bar, "Back", view_go_back);
    if (view_has_sidebar(view) &&
        !events_equal(view->session.request.selection.event, (struct event_id){touch->name.launch}))
        put_action(view, &bar, view_printf(view, "Go to launch %u", touch->name.launch),
                   view_go_to_touch);
    if (view_has_sidebar(view) && first_tap(touch, view->step))
        put_action(view, &bar, "Follow", view_follow_load);
    const char *title =
        view_printf(view, "%s, lane %u: %s%s instructions", touch->shader_name, trace->lane,
                    trace->is_cut ? "the first " : "", view_count(view, trace->steps.count));
    bar = box_inset(bar, GAP, 0);
    cut_right(&bar, canvas_text(&view->canvas, bar, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT, title));
    if (strlen(selected) > SHORT_INSTRUCTION && !view_has_sidebar(view))
        put_code(view, box_inset(bar, PADDING, 0), selected);
}

void draw_inspector(struct view *view, struct box box)
{
    const struct inspection *inspection = session_inspection(&view->session);
    const enum tab shown = view->tab;

    canvas_round(&view->canvas, box, RADIUS, COLOR_PANEL);
    struct box bar = box_inset(cut_top(&box, TABS_HEIGHT), RADIUS, RADIUS);
    canvas_fill(&view->canvas, cut_top(&box, 1), COLOR_BORDER);
    for (enum tab tab = TAB_HISTORY; tab < TAB_COUNT; tab++) {
        if (choice(view, cut_left(&bar, choice_width(view, tabs[tab].label)), tabs[tab].label,
                   tab == shown))
            view_choose_tab(view, tab);
    }
    if (choice(view, cut_right(&bar, bar.height), "✕", false))
        view_choose_tab(view, TAB_NONE);
    if (shown == TAB_HISTORY && view_trace(view))
        put_wave_title(view, bar, view_touch(view));
    if (shown >= TAB_FIRST_PAGE && inspection && inspection->launch)
        canvas_text(&view->canvas, box_inset(bar, GAP, 0), FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT,
                    view_printf(view, "of launch %u", inspection->launch));
    if (view->tab)
        tabs[view->tab].draw(view, box);
}
