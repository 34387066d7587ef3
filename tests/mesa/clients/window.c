#include "tests/mesa/clients/window.h"

#include <X11/Xutil.h>
#include <unistd.h>

#include "tests/mesa/clients/client.h"

enum { ATTEMPTS = 1000, PAUSE_MICROSECONDS = 20000 };

Window window_open(Display *display, Visual *visual, int depth)
{
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap =
                                           XCreateColormap(display, root, visual, AllocNone)};
    const Window window =
        XCreateWindow(display, root, 0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, 0, depth, InputOutput,
                      visual, CWColormap | CWBorderPixel, &attributes);

    XMapWindow(display, window);
    XSync(display, False);
    return window;
}

static uint32_t count_wrong_pixels(Display *display, Drawable window)
{
    XImage *image =
        XGetImage(display, window, 0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, AllPlanes, ZPixmap);
    uint32_t wrong = 0;

    EXPECT(image);
    for (int y = 0; y < WINDOW_HEIGHT; y++)
        for (int x = 0; x < WINDOW_WIDTH; x++)
            wrong += (XGetPixel(image, x, y) & 0xffffff) != window_color(x, y);
    XDestroyImage(image);
    return wrong;
}

void window_expect_picture(Display *display, Drawable window)
{
    for (int i = 0; i < ATTEMPTS && count_wrong_pixels(display, window); i++)
        usleep(PAUSE_MICROSECONDS);
    EXPECT_EQUAL(count_wrong_pixels(display, window), 0);
}
