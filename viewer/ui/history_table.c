/* A lane's history: its instructions and values, beside the source and the first difference. */
#include <inttypes.h>

#include "viewer/ui/widgets.h"

enum { PC_WIDTH = 42, LINE_WIDTH = 32, VALUE_WIDTH = 172, TITLE_HEIGHT = 24, SIDE_WIDTH = 76 };

enum { BITS_WIDTH = 64, LEAST_ROW_WIDTH_FOR_BITS = 720 };

#define SOURCE_SHARE 0.39F

struct columns {
    struct box pc, line, code, values[SIDE_COUNT];
};

static struct columns split_row(const struct lane_trace *trace, struct box row)
{
    const float value_width =
        row.width < LEAST_ROW_WIDTH_FOR_BITS ? VALUE_WIDTH - BITS_WIDTH : VALUE_WIDTH;
    struct columns columns = {0};

    cut_left(&row, PADDING);
    columns.pc = cut_left(&row, PC_WIDTH);
    columns.line = cut_left(&row, LINE_WIDTH);
    cut_left(&row, PADDING);
    columns.values[SIDE_ACTUAL] = cut_right(&row, value_width);
    if (trace->reference)
        columns.values[SIDE_REFERENCE] = cut_right(&row, value_width);
    cut_right(&row, PADDING);
    columns.code = row;
    return columns;
}

static const char *value_text(struct view *view, const struct step *step)
{
    struct text text = {.arena = &view->scratch};

    value_print(&step->value, &text);
    return step->is_idle ? "lane off" : text_string(&text);
}

static void put_value(struct view *view, struct box box, const struct step *step, uint32_t color)
{
    const struct value *value = &step->value;
    const bool has_room_for_bits = box.width >= VALUE_WIDTH;

    cut_right(&box, GAP);
    if (has_room_for_bits && value->count == 1 && value->kind != VALUE_MASK)
        put_text(view, &box, FONT_CODE, COLOR_FAINT, view_printf(view, "%08x", value->words[0]));
    canvas_text(&view->canvas, box, FONT_CODE, step->is_idle ? COLOR_FAINT : color, ALIGN_LEFT,
                value_text(view, step));
}

static const struct step *partner_of(const struct lane_trace *trace, const struct step *step)
{
    return step->partner == NO_STEP ? NULL : &trace->reference->steps.items[step->partner];
}

static void put_step(struct view *view, struct box row, const struct lane_trace *trace,
                     uint32_t index)
{
    struct canvas *canvas = &view->canvas;
    const struct step *step = &trace->steps.items[index];
    const struct instruction *instruction = step->instruction;
    const struct columns columns = split_row(trace, row);
    const bool differs = step_differs(trace, step);

    if (index == trace->parting || index == view->step)
        canvas_fill(canvas, row, index == trace->parting ? COLOR_BAD_WASH : COLOR_SELECTED);
    else if (is_hovered(view, row))
        canvas_fill(canvas, row, COLOR_RAISED);
    if (index == view->step)
        canvas_fill(canvas, (struct box){row.x, row.y, 3, row.height},
                    index == trace->parting ? COLOR_BAD : COLOR_ACCENT);
    canvas_text(canvas, columns.pc, FONT_CODE, COLOR_FAINT, ALIGN_LEFT,
                view_printf(view, "%04" PRIx64, instruction->pc));
    if (instruction->line)
        canvas_text(canvas, columns.line, FONT_CODE, COLOR_MUTED, ALIGN_RIGHT,
                    view_printf(view, "%u", instruction->line));
    if (step->is_idle)
        canvas_text(canvas, columns.code, FONT_CODE, COLOR_FAINT, ALIGN_LEFT, instruction->text);
    else
        put_code(view, columns.code, instruction->text);
    if (partner_of(trace, step))
        put_value(view, columns.values[SIDE_REFERENCE], partner_of(trace, step),
                  differs ? COLOR_GOOD : COLOR_MUTED);
    put_value(view, columns.values[SIDE_ACTUAL], step, differs ? COLOR_BAD : COLOR_TEXT);
    if (is_clicked(view, row)) {
        view->step = index;
        view->source_scroll.seeks = true;
    }
}

static void put_table(struct view *view, struct box box, const struct lane_trace *trace)
{
    struct canvas *canvas = &view->canvas;
    struct box title = cut_top(&box, TITLE_HEIGHT);
    const struct rows rows =
        scroll_rows(view, box, &view->step_scroll, trace->steps.count, view->step);

    title.width = rows.box.width;
    const struct columns columns = split_row(trace, title);
    canvas_text(canvas, columns.pc, FONT_SMALL, COLOR_MUTED, ALIGN_LEFT, "PC");
    canvas_text(canvas, columns.line, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT, "Line");
    canvas_text(canvas, columns.code, FONT_SMALL, COLOR_MUTED, ALIGN_LEFT, "Instruction");
    canvas_text(canvas, columns.values[SIDE_REFERENCE], FONT_SMALL, COLOR_MUTED, ALIGN_LEFT,
                "Reference");
    canvas_text(canvas, columns.values[SIDE_ACTUAL], FONT_SMALL, COLOR_MUTED, ALIGN_LEFT,
                trace->reference ? "Actual" : "Value");
    for (uint32_t i = rows.first; i < rows.end; i++)
        put_step(view, row_box(&rows, i), trace, i);
}

static void put_parting_side(struct view *view, struct box row, enum side side,
                             const struct step *step, const struct step *other)
{
    const uint32_t color = side == SIDE_ACTUAL ? COLOR_BAD : COLOR_GOOD;

    canvas_fill(&view->canvas, row, side == SIDE_ACTUAL ? COLOR_BAD_WASH : COLOR_GOOD_WASH);
    row = box_inset(row, PADDING, 1);
    canvas_text(&view->canvas, cut_left(&row, SIDE_WIDTH), FONT_SMALL, color, ALIGN_LEFT,
                side == SIDE_ACTUAL ? "Actual" : "Reference");
    if (!step) {
        canvas_text(&view->canvas, row, FONT_SMALL, COLOR_MUTED, ALIGN_LEFT,
                    "has no such instruction");
        return;
    }
    cut_right(&row, canvas_text(&view->canvas, row, FONT_CODE, color, ALIGN_RIGHT,
                                value_text(view, step)) +
                        GAP);
    put_changed_code(view, row, step->instruction->text, other ? other->instruction->text : NULL,
                     color);
}

static void put_parting(struct view *view, struct box *box, const struct lane_trace *trace)
{
    const struct box title = box_inset(cut_top(box, TITLE_HEIGHT), PADDING, 0);

    if (trace->parting == NO_STEP) {
        canvas_text(&view->canvas, title, FONT_SMALL, COLOR_GOOD, ALIGN_LEFT,
                    trace->is_cut ? "No export or store differs this far."
                                  : "No export or store of this lane differs.");
        return;
    }
    const struct step *step = &trace->steps.items[trace->parting],
                      *partner = partner_of(trace, step);
    struct box rows = cut_top(box, 2 * (ROW_HEIGHT + 4));
    canvas_text(&view->canvas, title, FONT_BOLD, COLOR_TEXT, ALIGN_LEFT,
                "The two versions part here");
    if (is_clicked(view, rows))
        view_select_step(view, trace->parting);
    put_parting_side(view, cut_top(&rows, rows.height / 2), SIDE_REFERENCE, partner, step);
    put_parting_side(view, rows, SIDE_ACTUAL, step, partner);
}

static void put_message(struct view *view, struct box *box, uint32_t color, const char *text)
{
    cut_top(box, RADIUS);
    cut_top(box,
            canvas_paragraph(&view->canvas, box_inset(*box, PADDING, 0), FONT_SMALL, color, text));
}

/* Selects the line's next instruction after the selected one, going round. */
static void select_line(struct view *view, const struct lane_trace *trace, uint32_t line)
{
    for (uint32_t i = 1; i <= trace->steps.count; i++) {
        const uint32_t index = (view->step + i) % trace->steps.count;
        if (trace->steps.items[index].instruction->line == line) {
            view_select_step(view, index);
            return;
        }
    }
}

/* Instructions that belong to no line, such as waits, go with the next that does. */
static uint32_t selected_line(const struct view *view, const struct lane_trace *trace)
{
    uint32_t line = 0;

    for (uint32_t i = view->step; i < trace->steps.count && !line; i++)
        line = trace->steps.items[i].instruction->line;
    return line;
}

static void put_explanation(struct view *view, struct box box, const struct lane_trace *trace)
{
    const struct session *session = &view->session;
    const struct survey *survey = session_survey(session);

    if (session->request.focus.kind == FOCUS_FINDING && survey &&
        view->finding < survey->findings.count) {
        const struct finding *finding = &survey->findings.items[view->finding].finding;
        const struct finding_info *info = finding_info(finding->kind);
        put_message(view, &box, COLOR_WARNING,
                    view_printf(view, "%s: %s", info->name, finding->message));
        put_message(view, &box, COLOR_MUTED, info->fix);
    } else if (trace->reference) {
        put_parting(view, &box, trace);
    }
    if (session->history->fault)
        put_message(view, &box, COLOR_BAD, session->history->fault);
    if (session->request.stages_back)
        put_message(view, &box, COLOR_WARNING,
                    "This is the finished code, not the stage that the picture shows.");
    if (!trace->source) {
        put_hint(view, box, "This code has no source lines.");
        return;
    }
    canvas_text(&view->canvas, box_inset(cut_top(&box, TITLE_HEIGHT), PADDING, 0), FONT_SMALL,
                COLOR_MUTED, ALIGN_LEFT, basename(trace->source_path));
    const uint32_t line =
        put_listing(view, box, &view->source_scroll, trace->source, selected_line(view, trace));
    if (line)
        select_line(view, trace, line);
}

static const char *why_no_trace(const struct session *session)
{
    if (session->request.focus.kind == FOCUS_NONE)
        return "Click a pixel, or a finding, to see what its lane computed.";
    if (!session->history || session->tracing.is_busy)
        return session->was_cancelled ? "Cancelled." : "Tracing…";
    if (session->history->answer.error.status)
        return session->history->answer.error.message;
    return session->history->fault ? session->history->fault : "No wave shaded this pixel.";
}

void draw_history(struct view *view, struct box box)
{
    const struct lane_trace *trace = view_trace(view);

    if (!trace) {
        put_hint(view, box_inset(box, PADDING, 0), why_no_trace(&view->session));
        return;
    }
    struct box side = cut_right(&box, box.width * SOURCE_SHARE);
    canvas_fill(&view->canvas, cut_left(&side, 1), COLOR_BORDER);
    put_table(view, box, trace);
    put_explanation(view, side, trace);
}
