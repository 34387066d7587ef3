/* What the window says of itself: in the bar at its foot, and in its title. */
#include <inttypes.h>

#include "viewer/ui/widgets.h"

enum { PROGRESS_WIDTH = 90, DOT_SIZE = 8 };

const char *view_count(struct view *view, uint64_t number)
{
    const char *tail = "";

    for (; number >= 1000; number /= 1000)
        tail = view_printf(view, ",%03" PRIu64 "%s", number % 1000, tail);
    return view_printf(view, "%" PRIu64 "%s", number, tail);
}

const char *view_event_name(struct view *view, struct event_id event)
{
    const struct outline *outline = session_outline(&view->session);

    if (!event.frame)
        return event.launch ? view_printf(view, "launch %u", event.launch) : NULL;
    return view_printf(view, "frame %" PRIu64,
                       (outline ? outline->first_frame : 1) + event.frame - 1);
}

/* NULL while nothing is being compared. */
static const char *difference(struct view *view)
{
    const struct rendering *shown = view->session.shown;

    if (!shown || shown->are_same || shown->lacks_reference || !shown->width)
        return NULL;
    if (shown->comparison.pixels < 2)
        return shown->comparison.pixels ? "1 pixel differs" : "no pixel differs";
    return view_printf(view, "%s pixels differ", view_count(view, shown->comparison.pixels));
}

static const char *findings(struct view *view)
{
    const struct outline *outline = session_checked(&view->session);
    const uint32_t count = outline ? outline->findings.count : 0;

    return count ? view_printf(view, "%u finding%s", count, count > 1 ? "s" : "") : NULL;
}

static const char *activity(struct view *view)
{
    const struct session *session = &view->session;

    if (session_is_moving(session))
        return session->frame_rate > 0 ? view_printf(view, "%.1f fps", session->frame_rate)
                                       : "playing";
    if (session_is_busy(session))
        return session->shown && !events_equal(session->shown->selection.event,
                                               session->request.selection.event)
                   ? "replaying"
                   : "working";
    return session->was_cancelled ? "cancelled" : "ready";
}

static const char *picked_pixel(struct view *view)
{
    const struct focus *focus = &view->session.request.focus;
    const struct rendering *shown = view->session.shown;

    if (focus->kind != FOCUS_PIXEL || !shown || focus->x >= shown->width ||
        focus->y >= shown->height || !shown->pictures[SIDE_ACTUAL].texels)
        return NULL;
    return view_printf(
        view, "pixel %u,%u is #%06x", focus->x, focus->y,
        pixel_color(image_pixel(&shown->pictures[SIDE_ACTUAL].image, focus->x, focus->y)));
}

static const char *selected_step(struct view *view)
{
    const struct lane_trace *trace = view_trace(view);

    if (!trace)
        return NULL;
    const struct step *step = &trace->steps.items[view->step];
    if (view->step == trace->parting && trace->is_rounding)
        return view_printf(view, "only rounds differently, from %s", step->instruction->text);
    if (view->step != trace->parting)
        return view_printf(view, "at %s", step->instruction->text);
    if (step->partner == NO_STEP)
        return view_printf(view, "parts at %s", step->instruction->text);
    return view_printf(view, "parts at %s, for %s", step->instruction->text,
                       step_partner(trace, step)->instruction->text);
}

static const char *selected_source(struct view *view)
{
    const struct lane_trace *trace = view_trace(view);
    const struct instruction *instruction =
        trace ? trace->steps.items[view->step].instruction : NULL;

    if (!instruction || instruction->origin.line == instruction->line)
        return NULL;
    return view_printf(view, "from %s:%u", basename(instruction->origin.path),
                       instruction->origin.line);
}

const char *view_summary(struct view *view)
{
    const struct session *session = &view->session;
    const struct description *description = session_description(session);
    const struct rendering *shown = session->shown;
    const struct error *error = session_error(session);
    const struct image_resource *image = shown ? shown->resources[SIDE_ACTUAL] : NULL;
    const char *const parts[] = {
        mode_infos[view->mode].name,
        description ? description->chip : NULL,
        description ? description->bug : NULL,
        shown && shown->pass ? view_printf(view, "after %s", shown->pass) : NULL,
        view_event_name(view, session->request.selection.event),
        image && !shown->selection.event.frame ? image->name : NULL,
        session->verdict ? session->verdict->headline : NULL,
        error ? view_printf(view, "error: %.*s", (int)strcspn(error->message, "\n"), error->message)
              : NULL,
        difference(view),
        findings(view),
        picked_pixel(view),
        view_touch(view) && trail_height(view) > 0
            ? view_printf(view, "in launch %u", view_touch(view)->name.launch)
            : NULL,
        selected_step(view),
        selected_source(view),
        activity(view),
    };
    struct text text = {.arena = &view->scratch};

    text_append(&text, basename(session->request.recipe.paths[SIDE_ACTUAL]));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i])
            text_printf(&text, " | %s", parts[i]);
    }
    return text_string(&text);
}

/* Returns whether it was clicked. */
static bool put_badge(struct view *view, struct box *box, uint32_t color, const char *text)
{
    const struct box whole =
        cut_left(box, canvas_measure(&view->canvas, FONT_TEXT, text) + DOT_SIZE + 2 * GAP);
    struct box inside = whole;

    canvas_round(&view->canvas, box_centered(cut_left(&inside, DOT_SIZE), DOT_SIZE, DOT_SIZE),
                 DOT_SIZE, color);
    canvas_text(&view->canvas, inside, FONT_TEXT, is_hovered(view, whole) ? COLOR_WHITE : color,
                ALIGN_CENTER, text);
    return is_clicked(view, whole);
}

static void put_difference(struct view *view, struct box *box)
{
    const struct rendering *shown = view->session.shown;
    const struct image_difference *comparison = &shown->comparison;

    if (put_badge(view, box, comparison->pixels ? COLOR_BAD : COLOR_GOOD, difference(view)))
        view_press(view, 'w');
    if (comparison->pixels)
        put_text(view, box, FONT_SMALL, COLOR_MUTED,
                 view_printf(view, "%.1f%% of the picture; most at %u, %u, by %u of 255 (W)",
                             100.0 * (double)comparison->pixels / shown->width / shown->height,
                             comparison->worst_x, comparison->worst_y, comparison->largest));
    cut_left(box, GAP);
}

static void put_fact(struct view *view, struct box *box, const char *text)
{
    cut_right(box, canvas_text(&view->canvas, *box, FONT_SMALL, COLOR_MUTED, ALIGN_RIGHT, text) +
                       2 * GAP);
}

static void put_facts(struct view *view, struct box *box)
{
    const struct session *session = &view->session;
    const struct outline *outline = session_checked(session);
    const struct survey *survey = session->shown ? session->shown->surveys[SIDE_ACTUAL] : NULL;

    if (session->shown && session->shown->width)
        put_fact(view, box,
                 view_printf(view, "%u × %u at %.0f%%", session->shown->width,
                             session->shown->height,
                             (double)(100 * view->magnification * view->canvas.scale)));
    if (!survey || !survey->is_accurate)
        put_fact(view, box, "fast engine");
    else
        put_fact(view, box,
                 outline ? view_printf(view, "accurate engine, %s cycles",
                                       view_count(view, outline->cycles))
                         : "accurate engine");
    put_fact(view, box, activity(view));
    if (session->errands[ERRAND_DRAWING].is_busy && session->latest &&
        !session->latest->answer.is_final) {
        struct box bar = box_centered(cut_right(box, PROGRESS_WIDTH), PROGRESS_WIDTH, 4);
        canvas_round(&view->canvas, bar, RADIUS, COLOR_HOVER);
        canvas_round(&view->canvas, cut_left(&bar, session->latest->progress * PROGRESS_WIDTH),
                     RADIUS, COLOR_ACCENT);
    }
}

void draw_status(struct view *view, struct box box)
{
    const struct verdict *verdict = view->session.verdict;

    box = box_inset(box, PADDING, 0);
    if (difference(view))
        put_difference(view, &box);
    if (verdict &&
        put_badge(view, &box, verdict->result.verdict ? COLOR_BAD : COLOR_MUTED, verdict->headline))
        view_ask_verdict(view);
    if (findings(view) && put_badge(view, &box, COLOR_WARNING, findings(view)))
        view_choose_tab(view, TAB_FINDINGS);
    if (*view->notice)
        put_text(view, &box, FONT_TEXT, COLOR_ACCENT, view->notice);
    else if (!difference(view) && !view->tab && view->session.shown)
        put_text(view, &box, FONT_SMALL, COLOR_MUTED,
                 "Click a pixel for its history, or press ? for the keys.");
    put_facts(view, &box);
}
