/* Drawing into memory, which gives the same pixels with and without a display. Places are in layout
 * units, which grow with the window. */
#ifndef VIEWER_UI_CANVAS_H
#define VIEWER_UI_CANVAS_H

#include "util/image.h"
#include "util/rectangle.h"
#include "viewer/ui/theme.h"

struct point {
    float x, y;
};

struct box {
    float x, y, width, height;
};

enum font { FONT_TEXT, FONT_BOLD, FONT_SMALL, FONT_CODE, FONT_COUNT };
enum alignment { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

struct canvas {
    uint32_t *pixels; /* 0xRRGGBB, row by row */
    int32_t width, height;
    float scale;           /* pixels in a unit */
    struct rectangle clip; /* in pixels */
    struct fonts *fonts;
    struct arena arena;
};

/* A zeroed canvas gets its first size in the same way. */
bool canvas_resize(struct canvas *canvas, int32_t width, int32_t height, struct error *error);
void canvas_free(struct canvas *canvas);
struct box canvas_box(const struct canvas *canvas);
bool canvas_write(const struct canvas *canvas, const char *path, struct error *error);

/* Narrows the clip, and returns the old one for the caller to put back. */
struct rectangle canvas_clip(struct canvas *canvas, struct box box);

void canvas_fill(struct canvas *canvas, struct box box, uint32_t color);
void canvas_darken(struct canvas *canvas, struct box box);
void canvas_round(struct canvas *canvas, struct box box, float radius, uint32_t color);
void canvas_outline(struct canvas *canvas, struct box box, uint32_t color);
void canvas_image(struct canvas *canvas, const struct image *image, struct box box);

/* `cover` is from 0 to 255. Does nothing outside the clip. */
void canvas_blend(struct canvas *canvas, int32_t x, int32_t y, uint32_t color, uint32_t cover);

/* font.c. Text is UTF-8. */
struct fonts *fonts_open(float scale, struct error *error);
void fonts_close(struct fonts *fonts);
float canvas_measure(struct canvas *canvas, enum font font, const char *text);

/* Draws one line in the middle of the box's height, and ends it in an ellipsis if it is too wide.
 * Returns its width. */
float canvas_text(struct canvas *canvas, struct box box, enum font font, uint32_t color,
                  enum alignment alignment, const char *text);

/* Breaks the text at spaces and newlines, and returns its height. A box with no height only
 * measures it. */
float canvas_paragraph(struct canvas *canvas, struct box box, enum font font, uint32_t color,
                       const char *text);

/* Each of these cuts a strip off the box, and returns the strip. */
struct box cut_top(struct box *box, float height);
struct box cut_bottom(struct box *box, float height);
struct box cut_left(struct box *box, float width);
struct box cut_right(struct box *box, float width);

struct box box_inset(struct box box, float x, float y);
struct box box_centered(struct box box, float width, float height);
/* One of `count` equal columns, with a gap between them. */
struct box box_column(struct box box, uint32_t index, uint32_t count);
bool box_holds(struct box box, struct point point);

#endif
