/* gcnsim-view: takes the command line of `gcnsim view`, and draws in a window or a file. */
#include <errno.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#include "frontend/cli/jobs.h"
#include "util/number.h"
#include "viewer/window.h"

enum { DEFAULT_WINDOW_WIDTH = 1280, DEFAULT_WINDOW_HEIGHT = 720, LARGEST_WINDOW_SIDE = 8192 };

static bool read_window(const char *value, struct canvas *canvas, struct error *error)
{
    uint32_t size[2] = {DEFAULT_WINDOW_WIDTH, DEFAULT_WINDOW_HEIGHT};

    if (value &&
        (!number_parse_extent(value, 'x', size, 2, error) || size[0] < LEAST_WINDOW_WIDTH ||
         size[1] < LEAST_WINDOW_HEIGHT || MAX(size[0], size[1]) > LARGEST_WINDOW_SIDE))
        return fail(error, STATUS_BAD_INPUT, "--window: '%s' is not WxH from %dx%d to %dx%d", value,
                    LEAST_WINDOW_WIDTH, LEAST_WINDOW_HEIGHT, LARGEST_WINDOW_SIDE,
                    LARGEST_WINDOW_SIDE);
    return canvas_resize(canvas, (int32_t)size[0], (int32_t)size[1], error);
}

static bool read_mode(const char *value, struct view *view, struct error *error)
{
    struct text names = {.arena = &view->scratch};

    for (enum mode mode = 0; value && mode < VIEW_MODE_COUNT; mode++) {
        if (strcmp(value, mode_infos[mode].name) == 0) {
            view_choose_mode(view, mode);
            return true;
        }
        text_printf(&names, "%s%s", mode ? ", " : "", mode_infos[mode].name);
    }
    return !value ||
           fail(error, STATUS_BAD_INPUT, "--mode: '%s' is none of %s", value, text_string(&names));
}

static bool read_pixel(const char *value, struct view *view, struct error *error)
{
    uint32_t x, y;

    if (!value)
        return true;
    char *second = arena_strdup(&view->scratch, value);
    const char *first = strsep(&second, ",");
    if (!second || !number_parse_u32(first, 0, MAX_IMAGE_SIZE, &x, error) ||
        !number_parse_u32(second, 0, MAX_IMAGE_SIZE, &y, error))
        return fail(error, STATUS_BAD_INPUT, "--pixel: '%s' is not X,Y", value);
    view_pick(view, x, y);
    return true;
}

static bool read_launch(const struct invocation *invocation, uint64_t *launch, struct error *error)
{
    *launch = 0;
    return cli_number(invocation, OPTION_LAUNCH, 1, UINT32_MAX, launch, error);
}

/* A file that does not compile may be mended while it is shown, but a missing one is a slip. */
static bool open_view(const struct invocation *invocation, struct listener listener,
                      struct view *view, struct error *error)
{
    struct job_options options;
    uint64_t launch;

    for (char **path = invocation->operands; *path; path++) {
        if (!path_is_stream(*path) && access(*path, R_OK) != 0)
            return fail(error, STATUS_BAD_INPUT, "%s: %s", *path, strerror(errno));
        if (cli_value(invocation, OPTION_SCREENSHOT) &&
            !cli_claim_files_of(invocation, *path, error))
            return false;
    }
    if (!cli_job_options(invocation, &options, error) || !read_launch(invocation, &launch, error))
        return false;
    if (options.state_path && !options.width) { /* or a raw pixel shader would run as one wave */
        options.width = DEFAULT_FRAME_WIDTH;
        options.height = DEFAULT_FRAME_HEIGHT;
    }
    if (!read_window(cli_value(invocation, OPTION_WINDOW), &view->canvas, error) ||
        !session_start(&view->session, &invocation->settings, &options, listener, error))
        return false;
    session_open(&view->session, invocation->operands[0], invocation->operands[1]);
    view_select_event(view, (struct event_id){launch});
    return read_mode(cli_value(invocation, OPTION_MODE), view, error) &&
           read_pixel(cli_value(invocation, OPTION_PIXEL), view, error);
}

static void post_semaphore(void *context)
{
    sem_post(context);
}

/* Draws the view once the workers have nothing more to say. */
static void settle(struct view *view, sem_t *answers)
{
    session_play(&view->session, false);
    for (view_update(view); session_is_busy(&view->session); view_update(view))
        sem_wait(answers);
    view->flicker_shows_reference = false;
    view_draw(view);
}

static bool check_pixel(const struct session *session, struct error *error)
{
    const struct focus *focus = &session->request.focus;
    const struct rendering *shown = session->shown;

    if (focus->kind != FOCUS_PIXEL || !shown || !shown->width ||
        (focus->x < shown->width && focus->y < shown->height))
        return true;
    return fail(error, STATUS_BAD_INPUT, "--pixel: %u,%u is outside the picture, which is %ux%u",
                focus->x, focus->y, shown->width, shown->height);
}

static bool check_launch(const struct invocation *invocation, const struct session *session,
                         struct error *error)
{
    const struct outline *outline = session_outline(session);
    uint64_t launch;

    return read_launch(invocation, &launch, error) &&
           (!outline || session_error(session) || launch <= outline->launch_count ||
            fail(error, STATUS_BAD_INPUT, "--launch: there are only %u", outline->launch_count));
}

/* The picture is written even if it shows an error, which is then the program's too. */
static bool write_screenshot(const struct invocation *invocation, struct view *view, sem_t *answers,
                             struct error *error)
{
    settle(view, answers);
    if (!check_launch(invocation, &view->session, error) || !check_pixel(&view->session, error))
        return false;
    for (const char *key = cli_value(invocation, OPTION_PRESS); key && *key; key++) {
        view_press(view, (uint8_t)*key);
        settle(view, answers);
    }
    if (!canvas_write(&view->canvas, cli_value(invocation, OPTION_SCREENSHOT), error))
        return false;
    if (session_error(&view->session)) {
        *error = *session_error(&view->session);
        return false;
    }
    puts(view_summary(view));
    return true;
}

/* A lone file plays at once. A comparison, or a chosen moment, stands still. */
static bool show_window(const struct invocation *invocation, struct view *view, struct error *error)
{
    if (cli_value(invocation, OPTION_PRESS))
        return fail(error, STATUS_BAD_INPUT, "--press goes with --screenshot");
    session_play(&view->session,
                 invocation->operand_count == 1 && !differs_from_reference(&invocation->settings) &&
                     !cli_value(invocation, OPTION_TIME) && !cli_value(invocation, OPTION_PIXEL) &&
                     !cli_value(invocation, OPTION_LAUNCH));
    return display_open(error) && window_run(view, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const bool has_window = !cli_value(invocation, OPTION_SCREENSHOT);
    struct view view = {.wipe = 0.5F, .pointer.at = {-1, -1}};
    sem_t answers;

    sem_init(&answers, 0, 0);
    const struct listener listener = {has_window ? window_wake : post_semaphore, &answers};
    const bool shown = open_view(invocation, listener, &view, error) &&
                       (has_window ? show_window(invocation, &view, error)
                                   : write_screenshot(invocation, &view, &answers, error));
    session_end(&view.session);
    canvas_free(&view.canvas);
    arena_free(&view.scratch);
    sem_destroy(&answers);
    return shown;
}

int main(int argc, char **argv)
{
    struct command command = view_command;

    command.run = run;
    command.delegates = false;
    return cli_execute(&command, argc, argv);
}
