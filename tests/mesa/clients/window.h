/* An X window, and the picture that the clients put in it. */
#ifndef TESTS_MESA_CLIENTS_WINDOW_H
#define TESTS_MESA_CLIENTS_WINDOW_H

#include <X11/Xlib.h>
#include <stdint.h>

/* Large enough for a driver to tile it in two dimensions, and no multiple of a tile. */
enum { WINDOW_WIDTH = 301, WINDOW_HEIGHT = 203 };

/* 0xRRGGBB, from the top left. No two pixels are alike. */
static inline uint32_t window_color(uint32_t x, uint32_t y)
{
    return x % 256 << 16 | y << 8 | x / 256 * 255;
}

Window window_open(Display *display, Visual *visual, int depth);

/* Waits for the server to show the picture, and fails if it does not. */
void window_expect_picture(Display *display, Drawable window);

#endif
