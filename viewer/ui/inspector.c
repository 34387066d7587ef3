/* The panel under the pictures: its tabs, the list of findings, and the IR of a stage. */
#include <inttypes.h>

#include "isa/program.h"
#include "viewer/ui/widgets.h"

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
    const struct survey *survey = session_survey(&view->session);

    if (!survey || !survey->findings.count) {
        put_hint(view, box,
                 survey
                     ? "The checkers found nothing wrong."
                     : "The checkers have not seen this frame; they look at finished code only.");
        return;
    }
    const struct rows rows = scroll_rows(view, box_inset(box, 0, GAP), &view->finding_scroll,
                                         survey->findings.count, view->finding);
    for (uint32_t i = rows.first; i < rows.end; i++) {
        const struct box row = row_box(&rows, i);
        if (is_hovered(view, row))
            canvas_fill(&view->canvas, row, COLOR_RAISED);
        put_finding(view, row, &survey->findings.items[i].finding);
        if (is_clicked(view, row))
            view_follow_finding(view, i);
    }
}

static void draw_stage(struct view *view, struct box box)
{
    const struct rendering *shown = view->session.shown;

    if (shown && shown->stage_text)
        put_listing(view, box_inset(box, 0, RADIUS), &view->stage_scroll, shown->stage_text, 0);
    else
        put_hint(view, box,
                 "Move the pass slider, or press [, to see the shader as a pass left it.");
}

static const struct {
    const char *label;
    void (*draw)(struct view *view, struct box box);
} tabs[TAB_COUNT] = {
    [TAB_HISTORY] = {"History", draw_history},
    [TAB_FINDINGS] = {"Findings", draw_findings},
    [TAB_STAGE] = {"IR", draw_stage},
};

/* A long selected instruction stands here whole, since the table may cut it short. */
static void put_wave_title(struct view *view, struct box bar, const struct lane_trace *trace)
{
    const uint32_t count = view->session.history->traces.count;

    if (count > 1) {
        const char *label = view_printf(view, "wave %u of %u  ▸", view->trace + 1, count);
        if (button(view, cut_right(&bar, choice_width(view, label)), label))
            view_select_trace(view, view->trace + 1);
    }
    const char *title = view_printf(
        view, "shader '%s', lane %u: %s%s instructions", trace->shader_name, trace->lane,
        trace->is_cut ? "the first " : "", view_count(view, trace->steps.count));
    const char *selected = trace->steps.items[view->step].instruction->text;
    bar = box_inset(bar, GAP, 0);
    cut_right(&bar, canvas_text(&view->canvas, bar, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT, title));
    if (strlen(selected) > SHORT_INSTRUCTION)
        put_code(view, box_inset(bar, PADDING, 0), selected);
}

void draw_inspector(struct view *view, struct box box)
{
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
        put_wave_title(view, bar, view_trace(view));
    tabs[shown].draw(view, box);
}
