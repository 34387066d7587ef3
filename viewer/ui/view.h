/* The contents of the window. It is drawn afresh after every input, and each control answers the
 * pointer while it is being drawn. Nothing here knows of SDL's windows or events. */
#ifndef VIEWER_UI_VIEW_H
#define VIEWER_UI_VIEW_H

#include "viewer/model/session.h"
#include "viewer/ui/canvas.h"

enum mode {
    MODE_PICTURE,
    MODE_SIDE_BY_SIDE,
    MODE_WIPE,
    MODE_FLICKER,
    MODE_DIFFERENCE,
    MODE_FIRST_HEAT, /* then one for each enum heat_kind */
    VIEW_MODE_COUNT = MODE_FIRST_HEAT + HEAT_KIND_COUNT,
};

struct mode_info {
    const char *name, *label;
    const char *title, *unit; /* of a heat map */
};

extern const struct mode_info mode_infos[VIEW_MODE_COUNT];

enum tab {
    TAB_NONE,
    TAB_HISTORY,
    TAB_FINDINGS,
    TAB_STAGE,
    TAB_FIRST_PAGE, /* then one for each enum page */
    TAB_COUNT = TAB_FIRST_PAGE + PAGE_COUNT,
};

enum { MAX_FOLLOWED_LOADS = 16 };

enum popup { POPUP_NONE, POPUP_CHIP, POPUP_BUG, POPUP_PASSES, POPUP_HELP, POPUP_COUNT };
enum drag { DRAG_NONE, DRAG_PICTURE, DRAG_WIPE, DRAG_TIME, DRAG_STAGE, DRAG_DIVIDER, DRAG_SCROLL };

/* A key that types a character is that character. */
enum key {
    KEY_BACKSPACE = '\b',
    KEY_TAB = '\t',
    KEY_ENTER = '\r',
    KEY_ESCAPE = 0x1b,
    KEY_LEFT = 0x100,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_HOME,
    KEY_END,
};

struct pointer {
    struct point at, pressed_at;
    bool is_down;
    bool is_steering; /* the right button is down */
    /* Since the last drawing. */
    bool was_pressed, was_released;
    struct point moved;
    float wheel; /* notches away from the user */
};

/* Which rows of a table are shown. */
struct scroll {
    int64_t first;
    bool seeks; /* the marked row is to be brought into sight */
};

struct view {
    struct session session;
    struct canvas canvas;
    struct arena scratch; /* lasts for one drawing */
    bool is_dirty, quits, wants_screenshot;

    struct pointer pointer;
    enum drag drag;
    const void *dragged; /* the scroll of DRAG_SCROLL */
    bool is_covered;     /* what is being drawn lies under a popup */

    enum mode mode;
    bool mode_is_chosen; /* until then, it suits what there is to compare */
    bool flicker_shows_reference;
    float wipe;                /* the share of the pane that shows the reference */
    float zoom, magnification; /* units to a pixel: as chosen, or 0 to fit; and as last drawn */
    struct point center;       /* the place in the picture that is in the middle of each pane */
    bool is_panning, is_hovering, is_steering;
    bool pointer_rests; /* since a pixel was picked, under which the picture may have moved */
    uint32_t hover_x, hover_y;

    bool toggles_sidebar; /* it is shown for several launches unless this is set, and else if it is
                           */
    struct scroll event_scroll, resource_scroll;
    uint32_t shown_slot;  /* as last drawn */
    bool goes_to_verdict; /* once that has come */

    enum tab tab;
    float inspector_share; /* of the window's height; 0 until the divider is dragged */
    uint32_t touch, step, finding;
    struct scroll touch_scroll, step_scroll, source_scroll;
    struct scroll tab_scrolls[TAB_COUNT];
    struct focus followed[MAX_FOLLOWED_LOADS]; /* what Backspace goes back to */
    uint32_t followed_count;

    enum popup popup;
    struct box anchors[POPUP_COUNT]; /* the button that opens each */
    uint32_t menu_item;

    char notice[256];
    double notice_end_time;
};

/* view.c */
void view_update(struct view *view); /* takes in the session's news */
double view_patience(const struct view *view);
void view_draw(struct view *view);
void view_choose_mode(struct view *view, enum mode mode);
void view_choose_tab(struct view *view, enum tab tab);
void view_center_on_pick(struct view *view);
void view_toggle_play(struct view *view);
void view_notify(struct view *view, const char *format, ...) PRINTF_LIKE(2);
const char *view_printf(struct view *view, const char *format, ...) PRINTF_LIKE(2);

/* navigate.c: through the launches, their images and a history */
void view_select_event(struct view *view, struct event_id event);
void view_select_listed(struct view *view, int64_t index);
uint32_t view_listed(const struct view *view); /* the selected event's place in the outline */
void view_select_slot(struct view *view, uint32_t slot);
void view_pick(struct view *view, uint32_t x, uint32_t y);
void view_select_step(struct view *view, int64_t step);
void view_select_touch(struct view *view, uint32_t touch);
void view_go_to_touch(struct view *view);
void view_follow_load(struct view *view);
void view_go_back(struct view *view);
void view_follow_finding(struct view *view, uint32_t finding);
void view_ask_verdict(struct view *view);
void view_go_to_verdict(struct view *view);
const struct touch *view_touch(const struct view *view);      /* or NULL */
const struct lane_trace *view_trace(const struct view *view); /* its trace, or NULL */

/* keys.c */
struct binding_help {
    const char *group; /* if it starts one */
    const char *keys, *effect;
};
void view_press(struct view *view, uint32_t key);
const struct binding_help *binding_help_at(uint32_t index); /* NULL past the last */

/* status.c. The summary is one line that says what is shown. */
const char *view_summary(struct view *view);
const char *view_count(struct view *view, uint64_t number); /* with commas */
const char *view_event_name(struct view *view, struct event_id event);
void draw_status(struct view *view, struct box box);

/* popups.c. menu_press returns whether it had a use for the key. */
void popup_toggle(struct view *view, enum popup popup);
bool menu_press(struct view *view, uint32_t key);
void draw_popup(struct view *view);

/* camera.c. A well is the part of a pane that shows the picture. */
void view_zoom(struct view *view, float factor);
void camera_settle(struct view *view, struct box well, const struct rendering *shown);
void camera_answer_pointer(struct view *view, struct box well);
/* Where some of the picture's pixels, or all, are in the window. */
struct box place_pixels(const struct view *view, struct box well, struct box pixels);
struct box place_picture(const struct view *view, struct box well);

/* sidebar.c */
bool view_has_sidebar(const struct view *view);
void draw_sidebar(struct view *view, struct box box);

/* history_trail.c. Returns the height that its rows would fill; 0 if it is not worth showing. */
float trail_height(const struct view *view);
void draw_trail(struct view *view, struct box box);

/* history_table.c */
const char *view_step_value(struct view *view, const struct step *step);
void draw_history(struct view *view, struct box box);

/* One file each. */
void draw_panes(struct view *view, struct box box);
void draw_toolbar(struct view *view, struct box box);
void draw_readouts(struct view *view, struct box box);
void draw_transport(struct view *view, struct box box);
void draw_inspector(struct view *view, struct box box);
void draw_explanation(struct view *view, struct box box);
void draw_resources(struct view *view, struct box *box); /* cuts what it needs off the bottom */
void draw_help(struct view *view);

#endif
