/* The view in a real window. */
#ifndef VIEWER_WINDOW_H
#define VIEWER_WINDOW_H

#include "viewer/ui/view.h"

enum { LEAST_WINDOW_WIDTH = 1024, LEAST_WINDOW_HEIGHT = 576 };

/* Without a display, the error says what to use instead. */
bool display_open(struct error *error);

/* A listener that ends the wait of window_run, from any thread. */
void window_wake(void *context);

/* Shows the view at the size of its canvas, until the user quits. */
bool window_run(struct view *view, struct error *error);

#endif
