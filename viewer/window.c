/* SDL's events go to the view, and its canvas goes to the screen. */
#include "viewer/window.h"

#include <SDL.h>
#include <unistd.h>

static const struct {
    SDL_Keycode code;
    uint32_t key;
} special_keys[] = {
    {SDLK_TAB, KEY_TAB},
    {SDLK_RETURN, KEY_ENTER},
    {SDLK_KP_ENTER, KEY_ENTER},
    {SDLK_ESCAPE, KEY_ESCAPE},
    {SDLK_LEFT, KEY_LEFT},
    {SDLK_RIGHT, KEY_RIGHT},
    {SDLK_UP, KEY_UP},
    {SDLK_DOWN, KEY_DOWN},
    {SDLK_HOME, KEY_HOME},
    {SDLK_END, KEY_END},
    {SDLK_BACKSPACE, KEY_BACKSPACE},
    {SDLK_PAGEUP, KEY_PAGE_UP},
    {SDLK_PAGEDOWN, KEY_PAGE_DOWN},
    {SDLK_F1, '?'},
    {SDLK_F5, 'r'},
    {SDLK_F12, 's'},
};

bool display_open(struct error *error)
{
    /* Without a display, SDL would go on to drivers that show nothing. */
    SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, "x11,wayland", SDL_HINT_DEFAULT);
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if ((!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY")) || SDL_Init(SDL_INIT_VIDEO) != 0)
        return fail(
            error, STATUS_BAD_INPUT,
            "there is no display to open a window on; --screenshot OUT.png draws it into a file");
    /* X takes the pixels as they are, which is quicker than by way of OpenGL. */
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0)
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return true;
}

void window_wake(void *context)
{
    (void)context;
    SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

static void move_pointer(struct view *view, int x, int y)
{
    struct pointer *pointer = &view->pointer;
    const struct point at = {(float)x / view->canvas.scale, (float)y / view->canvas.scale};

    pointer->moved.x += at.x - pointer->at.x;
    pointer->moved.y += at.y - pointer->at.y;
    pointer->at = at;
}

static void take_button(struct view *view, const SDL_MouseButtonEvent *event)
{
    struct pointer *pointer = &view->pointer;

    move_pointer(view, event->x, event->y);
    if (event->button == SDL_BUTTON_RIGHT) {
        pointer->is_steering = event->state == SDL_PRESSED;
        pointer->pressed_at = pointer->at;
        return;
    }
    pointer->is_down = pointer->was_pressed = event->state == SDL_PRESSED;
    pointer->was_released = !pointer->is_down;
    if (pointer->is_down)
        pointer->pressed_at = pointer->at;
}

/* With Ctrl, the arrows go through the launches. */
static uint32_t with_control(uint32_t key)
{
    return key == KEY_LEFT || key == KEY_UP ? '<' : key == KEY_RIGHT || key == KEY_DOWN ? '>' : key;
}

static void take_special_key(struct view *view, const SDL_Keysym *symbol)
{
    for (size_t i = 0; i < COUNT_OF(special_keys); i++) {
        const uint32_t key = special_keys[i].key;
        if (special_keys[i].code == symbol->sym)
            view_press(view, symbol->mod & KMOD_CTRL ? with_control(key) : key);
    }
}

static void take_drop(struct view *view, char *path)
{
    session_open(&view->session, path, NULL);
    view->zoom = 0;
    SDL_free(path);
}

/* Returns whether the view must be drawn before the next event, as it must to feel a click. */
static bool take_event(struct view *view, const SDL_Event *event)
{
    switch (event->type) {
    case SDL_QUIT:
        view->quits = true;
        break;
    case SDL_KEYDOWN:
        take_special_key(view, &event->key.keysym);
        return false;
    case SDL_TEXTINPUT:
        view_press(view, SDL_tolower((uint8_t)event->text.text[0]));
        break;
    case SDL_MOUSEMOTION:
        move_pointer(view, event->motion.x, event->motion.y);
        break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (event->button.button != SDL_BUTTON_LEFT && event->button.button != SDL_BUTTON_RIGHT)
            return false;
        take_button(view, &event->button);
        view->is_dirty = true;
        return true;
    case SDL_MOUSEWHEEL:
        view->pointer.wheel += event->wheel.preciseY;
        break;
    case SDL_DROPFILE:
        take_drop(view, event->drop.file);
        break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE && !view->pointer.is_down)
            move_pointer(view, -1, -1);
        break;
    default:
        return false;
    }
    view->is_dirty = true;
    return false;
}

/* It goes in the current folder, under the first free name. */
static void save_screenshot(struct view *view)
{
    const char *path;
    struct error error;
    uint32_t number = 0;

    do
        path = view_printf(view, "gcnsim-%u.png", ++number);
    while (access(path, F_OK) == 0);
    view->wants_screenshot = false;
    if (canvas_write(&view->canvas, path, &error))
        view_notify(view, "Saved %s", path);
    else
        view_notify(view, "%s", error.message);
}

static bool fail_in_sdl(struct error *error)
{
    return fail(error, STATUS_UNSUPPORTED, "cannot show the window: %s", SDL_GetError());
}

static bool present(SDL_Window *window, struct view *view, struct error *error)
{
    SDL_Surface *surface = SDL_GetWindowSurface(window);
    struct canvas *canvas = &view->canvas;

    if (!surface)
        return fail_in_sdl(error);
    if (!canvas_resize(canvas, surface->w, surface->h, error))
        return false;
    view_draw(view);
    SDL_ConvertPixels(canvas->width, canvas->height, SDL_PIXELFORMAT_XRGB8888, canvas->pixels,
                      canvas->width * (int)sizeof *canvas->pixels, surface->format->format,
                      surface->pixels, surface->pitch);
    SDL_UpdateWindowSurface(window); /* it fails only during a resize, and then an event follows */

    const char *title = view_printf(view, "%s | gcnsim", view_summary(view));
    if (strcmp(title, SDL_GetWindowTitle(window)) != 0)
        SDL_SetWindowTitle(window, title);
    if (view->wants_screenshot)
        save_screenshot(view);
    return true;
}

bool window_run(struct view *view, struct error *error)
{
    SDL_Window *window =
        SDL_CreateWindow("gcnsim", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                         view->canvas.width, view->canvas.height, SDL_WINDOW_RESIZABLE);
    bool is_sound = true;

    if (!window)
        return fail_in_sdl(error);
    SDL_SetWindowMinimumSize(window, LEAST_WINDOW_WIDTH, LEAST_WINDOW_HEIGHT);
    view->is_dirty = true;
    while (is_sound && !view->quits) {
        SDL_Event event;
        bool has_event = SDL_WaitEventTimeout(&event, (int)SDL_ceil(view_patience(view) * 1000));
        while (has_event && !take_event(view, &event))
            has_event = SDL_PollEvent(&event);
        view_update(view);
        if (view->is_dirty)
            is_sound = present(window, view, error);
    }
    /* The window and SDL end with the process. SDL sends window_wake over a second X connection,
     * and Xlib exits with an error if the server gets to it after the window is destroyed. */
    SDL_HideWindow(window);
    return is_sound;
}
