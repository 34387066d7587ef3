/* Beside a lane's instructions: where the versions part, the pixel's trail, and the source. */
#include "viewer/ui/widgets.h"

enum { SIDE_WIDTH = 68, LONG_VALUE = 20 /* characters */ };

/* Two values that print alike are told apart by their bits. */
static const char *parting_value(struct view *view, const struct step *step,
                                 const struct step *other)
{
    const char *text = view_step_value(view, step);

    if (!other || strcmp(text, view_step_value(view, other)) != 0)
        return text;
    for (uint32_t i = 0; i < step->value.count; i++) {
        if (step->value.words[i] != other->value.words[i])
            return view_printf(view, "0x%08x", step->value.words[i]);
    }
    return text;
}

static void put_parting_side(struct view *view, struct box row, enum side side,
                             const struct step *step, const struct step *other, bool is_narrow)
{
    const uint32_t color = side == SIDE_ACTUAL ? COLOR_BAD : COLOR_GOOD;

    canvas_fill(&view->canvas, row, side == SIDE_ACTUAL ? COLOR_BAD_WASH : COLOR_GOOD_WASH);
    row = box_inset(row, PADDING, 1);
    struct box heading = is_narrow ? cut_top(&row, row.height / 2) : row;
    canvas_text(&view->canvas, cut_left(&heading, SIDE_WIDTH), FONT_SMALL, color, ALIGN_LEFT,
                side == SIDE_ACTUAL ? "Actual" : "Reference");
    if (!step) {
        canvas_text(&view->canvas, heading, FONT_SMALL, COLOR_MUTED, ALIGN_LEFT,
                    "has no such instruction");
        return;
    }
    cut_right(&heading, canvas_text(&view->canvas, heading, FONT_CODE, color, ALIGN_RIGHT,
                                    parting_value(view, step, other)) +
                            GAP);
    put_changed_code(view, is_narrow ? row : heading, step->instruction->text,
                     other ? other->instruction->text : NULL, color);
}

static float parting_width(struct view *view, const struct step *step)
{
    return step ? canvas_measure(&view->canvas, FONT_CODE,
                                 view_printf(view, "%s %s", step->instruction->text,
                                             view_step_value(view, step)))
                : 0;
}

static void put_parting(struct view *view, struct box *box, const struct touch *touch)
{
    const struct lane_trace *trace = touch->trace;
    const struct box title = box_inset(cut_top(box, TITLE_HEIGHT), PADDING, 0);

    if (!touch_parts(touch)) {
        canvas_text(&view->canvas, title, FONT_SMALL, COLOR_GOOD, ALIGN_LEFT,
                    trace->is_rounding ? "This lane's outputs differ only by rounding."
                    : trace->is_cut    ? "No export or store differs this far."
                                       : "No export or store of this lane differs.");
        return;
    }
    const struct step *step = &trace->steps.items[trace->parting],
                      *partner = step_partner(trace, step);
    const bool is_narrow =
        partner && strcmp(step->instruction->text, partner->instruction->text) != 0 &&
        SIDE_WIDTH + MAX(parting_width(view, step), parting_width(view, partner)) > title.width;
    struct box rows = cut_top(box, 2 * ((is_narrow ? 2 : 1) * ROW_HEIGHT + 4));
    canvas_text(
        &view->canvas, title, FONT_BOLD, COLOR_TEXT, ALIGN_LEFT,
        trail_height(view) > 0
            ? view_printf(view, "The two versions part here, in launch %u", touch->name.launch)
            : "The two versions part here");
    if (is_clicked(view, rows))
        view_select_step(view, trace->parting);
    put_parting_side(view, cut_top(&rows, rows.height / 2), SIDE_REFERENCE, partner, step,
                     is_narrow);
    put_parting_side(view, rows, SIDE_ACTUAL, step, partner, is_narrow);
}

static void put_message(struct view *view, struct box *box, enum font font, uint32_t color,
                        const char *text)
{
    cut_top(box, RADIUS);
    cut_top(box, canvas_paragraph(&view->canvas, box_inset(*box, PADDING, 0), font, color, text));
}

static bool are_one_line(const struct source_line *a, const struct source_line *b)
{
    return a->line == b->line && a->path && strcmp(a->path, b->path) == 0;
}

/* Selects the line's next instruction after the selected one, going round. */
static void select_line(struct view *view, const struct lane_trace *trace, struct source_line line)
{
    for (uint32_t i = 1; i <= trace->steps.count; i++) {
        const uint32_t index = (view->step + i) % trace->steps.count;
        if (are_one_line(&trace->steps.items[index].instruction->origin, &line)) {
            view_select_step(view, index);
            return;
        }
    }
}

/* Instructions that belong to no line, such as waits, go with the next that does. */
static const struct source_line *selected_line(const struct view *view,
                                               const struct lane_trace *trace)
{
    for (uint32_t i = 0; i < trace->steps.count; i++) {
        const struct step *step = &trace->steps.items[(view->step + i) % trace->steps.count];
        if (step->instruction->origin.path)
            return &step->instruction->origin;
    }
    return NULL;
}

static const char *source_text(const struct history *history, const struct source_line *line)
{
    array_foreach (source, &history->sources) {
        if (line && strcmp(source->path, line->path) == 0)
            return source->text;
    }
    return NULL;
}

static void put_source(struct view *view, struct box box, const struct source_line *line,
                       const char *text)
{
    canvas_text(&view->canvas, box_inset(cut_top(&box, TITLE_HEIGHT), PADDING, 0), FONT_SMALL,
                COLOR_MUTED, ALIGN_LEFT, basename(line->path));
    const uint32_t clicked = put_listing(view, box, &view->source_scroll, text, line->line);
    if (clicked)
        select_line(view, view_trace(view), (struct source_line){.line = clicked, line->path});
}

static void put_remarks(struct view *view, struct box *box)
{
    const struct session *session = &view->session;
    const struct outline *outline = session_checked(session);
    const struct lane_trace *trace = view_trace(view);

    if (session->request.focus.kind == FOCUS_FINDING && outline &&
        view->finding < outline->findings.count) {
        const struct finding *finding = &outline->findings.items[view->finding].finding;
        const struct finding_info *info = finding_info(finding->kind);
        put_message(view, box, FONT_SMALL, COLOR_WARNING,
                    view_printf(view, "%s: %s", info->name, finding->message));
        put_message(view, box, FONT_SMALL, COLOR_MUTED, info->fix);
    } else if (trace && trace->reference) {
        put_parting(view, box, view_touch(view));
    }
    if (session->history->fault)
        put_message(view, box, FONT_SMALL, COLOR_BAD, session->history->fault);
    if (session->request.stages_back)
        put_message(view, box, FONT_SMALL, COLOR_WARNING,
                    "This is the finished code, not the stage that the picture shows.");
    /* The table may cut it short. */
    if (trace && view->step != trace->parting &&
        strlen(view_step_value(view, &trace->steps.items[view->step])) > LONG_VALUE)
        put_message(view, box, FONT_CODE, COLOR_TEXT,
                    view_step_value(view, &trace->steps.items[view->step]));
}

void draw_explanation(struct view *view, struct box box)
{
    const struct source_line *line =
        view_trace(view) ? selected_line(view, view_trace(view)) : NULL;
    const char *source = source_text(view->session.history, line);
    const float trail = trail_height(view);

    put_remarks(view, &box);
    if (trail > 0) {
        cut_top(&box, RADIUS);
        draw_trail(view, cut_top(&box, source ? MIN(trail, box.height / 2) : box.height));
    }
    if (source && view_trace(view) && line == selected_line(view, view_trace(view)))
        put_source(view, box, line, source);
    else if (!source && trail == 0)
        put_hint(view, box, "This code has no source lines.");
}
