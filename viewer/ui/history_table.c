/* A lane's instructions, with their values. */
#include <inttypes.h>

#include "viewer/ui/widgets.h"

enum { PC_WIDTH = 42, LINE_WIDTH = 32, VALUE_WIDTH = 172 };

enum { BITS_WIDTH = 64, LEAST_ROW_WIDTH_FOR_BITS = 720 };

#define SOURCE_SHARE 0.39F
#define LONE_VALUE_SHARE 0.36F

struct columns {
    struct box pc, line, code, values[SIDE_COUNT];
};

static struct columns split_row(const struct view *view, const struct lane_trace *trace,
                                struct box row)
{
    const float value_width = !trace->reference                      ? row.width * LONE_VALUE_SHARE
                              : row.width < LEAST_ROW_WIDTH_FOR_BITS ? VALUE_WIDTH - BITS_WIDTH
                                                                     : VALUE_WIDTH;
    struct columns columns = {0};

    cut_left(&row, PADDING);
    columns.pc = cut_left(&row, PC_WIDTH);
    columns.line = cut_left(&row, view->session.history->sources.count ? LINE_WIDTH : 0);
    cut_left(&row, PADDING);
    columns.values[SIDE_ACTUAL] = cut_right(&row, value_width);
    if (trace->reference)
        columns.values[SIDE_REFERENCE] = cut_right(&row, value_width);
    cut_right(&row, PADDING);
    columns.code = row;
    return columns;
}

const char *view_step_value(struct view *view, const struct step *step)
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
    if (has_room_for_bits && value->count == 1 && value->kind != VALUE_MASK && !value->is_address)
        put_text(view, &box, FONT_CODE, COLOR_FAINT, view_printf(view, "%08x", value->words[0]));
    canvas_text(&view->canvas, box, FONT_CODE, step->is_idle ? COLOR_FAINT : color, ALIGN_LEFT,
                view_step_value(view, step));
}

static void put_step(struct view *view, struct box row, const struct lane_trace *trace,
                     uint32_t index)
{
    struct canvas *canvas = &view->canvas;
    const struct step *step = &trace->steps.items[index];
    const struct instruction *instruction = step->instruction;
    const struct columns columns = split_row(view, trace, row);
    const bool differs =
        step_differs(trace, step) && !(step->value.is_address && trace->has_own_addresses);
    const bool is_parting = index == trace->parting && !trace->is_rounding;

    if (is_parting || index == view->step)
        canvas_fill(canvas, row, is_parting ? COLOR_BAD_WASH : COLOR_SELECTED);
    else if (is_hovered(view, row))
        canvas_fill(canvas, row, COLOR_RAISED);
    if (index == view->step)
        canvas_fill(canvas, (struct box){row.x, row.y, 3, row.height},
                    is_parting ? COLOR_BAD : COLOR_ACCENT);
    canvas_text(canvas, columns.pc, FONT_CODE, COLOR_FAINT, ALIGN_LEFT,
                view_printf(view, "%04" PRIx64, instruction->pc - view_touch(view)->first_pc));
    if (instruction->origin.line) /* a line of an included file stands out */
        canvas_text(canvas, columns.line, FONT_CODE,
                    instruction->origin.line == instruction->line ? COLOR_MUTED : COLOR_KEYWORD,
                    ALIGN_RIGHT, view_printf(view, "%u", instruction->origin.line));
    if (step->is_idle)
        canvas_text(canvas, columns.code, FONT_CODE, COLOR_FAINT, ALIGN_LEFT, instruction->text);
    else
        put_code(view, columns.code, instruction->text);
    if (step_partner(trace, step))
        put_value(view, columns.values[SIDE_REFERENCE], step_partner(trace, step),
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
    const struct columns columns = split_row(view, trace, title);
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

static const char *why_no_history(const struct session *session)
{
    if (session->request.focus.kind == FOCUS_NONE)
        return "Click a pixel, or a finding, to see what its lane computed.";
    if (!session->history || session_awaits(session, ERRAND_TRACING))
        return session->was_cancelled ? "Cancelled." : "Tracing…";
    if (session->history->answer.error.status)
        return session->history->answer.error.message;
    if (session->history->fault)
        return session->history->fault;
    if (session->request.focus.kind == FOCUS_FINDING)
        return "No wave made this finding; the Findings tab has all that is known of it.";
    return session->request.focus.kind == FOCUS_MEMORY ? "Nothing wrote that. Backspace goes back."
                                                       : "No wave shaded this pixel.";
}

static const char *why_no_trace(const struct touch *touch)
{
    switch (touch->kind) {
    case TOUCH_UNSHADED:
        return "The draw changed it with no pixel shader.";
    case TOUCH_OUTSIDE:
        return "A clear, a copy or the host wrote it, between launches.";
    case TOUCH_MISSED:
        return "Only the reference's launch writes here.";
    default:
        return "Only the last lanes are traced. G goes to this one's launch.";
    }
}

void draw_history(struct view *view, struct box box)
{
    if (!view_touch(view)) {
        put_hint(view, box_inset(box, PADDING, 0), why_no_history(&view->session));
        return;
    }
    struct box side = cut_right(&box, box.width * SOURCE_SHARE);
    canvas_fill(&view->canvas, cut_left(&side, 1), COLOR_BORDER);
    if (view_trace(view))
        put_table(view, box, view_trace(view));
    else
        put_hint(view, box, why_no_trace(view_touch(view)));
    draw_explanation(view, side);
}
