/* Controls that several parts of the window use. */
#ifndef VIEWER_UI_WIDGETS_H
#define VIEWER_UI_WIDGETS_H

#include "viewer/ui/view.h"

bool is_hovered(const struct view *view, struct box box);
bool is_clicked(struct view *view, struct box box);

/* Whether this drag is under way. A press in the box starts it. */
bool is_dragged(struct view *view, struct box box, enum drag drag);

/* Draws text at the left of the box, and cuts it off with a gap. */
void put_text(struct view *view, struct box *box, enum font font, uint32_t color, const char *text);

/* A quiet line in the middle of a box that has nothing else to show. */
void put_hint(struct view *view, struct box box, const char *text);

/* A panel that floats over the rest. */
void put_card(struct view *view, struct box box, uint32_t border);

/* Each returns whether it was clicked. A choice is as wide as choice_width says. */
bool button(struct view *view, struct box box, const char *label);
bool choice(struct view *view, struct box box, const char *label, bool is_chosen);
float choice_width(struct view *view, const char *label);

/* `share` is from 0 to 1. Returns whether it is being dragged. */
bool slider(struct view *view, struct box box, enum drag drag, uint32_t ticks, float *share);

struct rows {
    struct box box;
    uint32_t first, end;
};

/* Scrolls `count` rows by wheel and bar, and returns those in sight. */
struct rows scroll_rows(struct view *view, struct box box, struct scroll *scroll, uint32_t count,
                        uint32_t marked);
struct box row_box(const struct rows *rows, uint32_t row);

/* code.c: one line of GLSL, IR or assembly, in colours. Words that are not in `other` are marked in
 * `mark`, unless that is NULL. */
void put_code(struct view *view, struct box box, const char *line);
void put_changed_code(struct view *view, struct box box, const char *line, const char *other,
                      uint32_t mark);

/* Folded lines. Those that start with "# " are headings, and with "- " or "+ " changes. */
void put_page(struct view *view, struct box box, struct scroll *scroll, const char *text);

/* Numbered lines. `marked` counts from 1. Returns the line that was clicked, or 0. */
uint32_t put_listing(struct view *view, struct box box, struct scroll *scroll, const char *text,
                     uint32_t marked);

#endif
