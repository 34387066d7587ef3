#include "tests/viewer/sitting.h"

#include <semaphore.h>

struct session session;
static sem_t answers;

static void post(void *context)
{
    sem_post(context);
}

void settle(void)
{
    for (session_update(&session); session_is_busy(&session); session_update(&session))
        sem_wait(&answers);
}

const struct rendering *open_files(const char *path, const char *other, struct settings settings)
{
    const struct job_options options = {.width = 24, .height = 72};
    struct error error;

    sem_init(&answers, 0, 0);
    REQUIRE(session_start(&session, &settings, &options, (struct listener){post, &answers}, &error),
            "%s", error.message);
    session_open(&session, path, other);
    settle();
    return session.shown;
}

const struct rendering *open_shaders(const char *text, const char *other)
{
    const struct rendering *shown = open_files(
        test_file("a.frag", text), other ? test_file("b.frag", other) : NULL, (struct settings){0});
    const struct error *error = session_error(&session);
    REQUIRE(shown, "%s", error ? error->message : "nothing is shown");
    return shown;
}

const struct rendering *choose_image(struct selection selection)
{
    session_select(&session, selection);
    settle();
    return session.shown;
}

const struct touch *follow(struct focus focus)
{
    session_focus(&session, focus);
    settle();
    REQUIRE(session.history && session.history->touches.count, "there is no history");
    return session.history->touches.items[session.history->touch];
}

const struct instruction *parting_at(uint32_t x, uint32_t y)
{
    const struct touch *touch = follow((struct focus){FOCUS_PIXEL, x, y});

    REQUIRE(touch_parts(touch), "the versions do not part at %u, %u", x, y);
    return touch->trace->steps.items[touch->trace->parting].instruction;
}
