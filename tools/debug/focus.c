/* The waves in which the debugger stops, and the lane that it shows. */
#include <string.h>

#include "sim/core/dispatch.h"
#include "sim/graphics/lane_pixel.h"
#include "tools/debug/state.h"
#include "util/number.h"

static bool lane_in_focus(const struct debugger *debugger, const struct wave *wave, uint32_t lane)
{
    const struct focus *focus = &debugger->focus;
    struct lane_pixel pixel;
    uint32_t id[3];

    if (focus->launch && focus->launch != launch_number(wave->group->gpu))
        return false;
    if (focus->kind == FOCUS_PIXEL)
        return draw_lane_pixel(wave, lane, &pixel) && !pixel.helper && pixel.x == focus->id[0] &&
               pixel.y == focus->id[1];
    if (focus->kind == FOCUS_ITEM)
        return dispatch_lane_item(debugger->workload, wave, lane, id) &&
               memcmp(id, focus->id, sizeof id) == 0;
    return focus->kind == FOCUS_ALL || wave->number == focus->id[0];
}

/* The answer is kept until the wave ends or the focus moves. */
int32_t debug_focus_lane(struct debugger *debugger, const struct wave *wave)
{
    struct wave_note *note = &debugger->notes[wave->slot];

    if (note->focus_serial != debugger->focus.serial) {
        note->focus_serial = debugger->focus.serial;
        note->lane = 0;
        while (note->lane < WAVE_LANES && !lane_in_focus(debugger, wave, (uint32_t)note->lane))
            note->lane++;
    }
    return note->lane < WAVE_LANES ? note->lane : NO_LANE;
}

static bool set_focus(struct debugger *debugger, struct focus focus)
{
    focus.serial = debugger->focus.serial + 1;
    focus.stops_at_start = !focus_is_everywhere(&focus);
    debugger->focus = focus;
    text_append(&debugger->output, focus.stops_at_start ? "The run stops when it meets that wave.\n"
                                                        : "Breakpoints fire in every wave.\n");
    return true;
}

static bool move_focus(struct debugger *debugger, enum focus_kind kind, const char *const *numbers,
                       struct error *error)
{
    struct focus focus = {kind, .launch = debugger->focus.launch};

    for (uint32_t i = 0; numbers[i]; i++) {
        if (!number_parse_u32(numbers[i], 0, UINT32_MAX, &focus.id[i], error))
            return false;
    }
    return set_focus(debugger, focus);
}

bool debug_launch(struct debugger *debugger, const char *const *words, struct error *error)
{
    struct focus focus = debugger->focus;

    focus.launch = 0;
    return (strcmp(words[1], "all") == 0 ||
            number_parse_u32(words[1], 1, UINT32_MAX, &focus.launch, error)) &&
           set_focus(debugger, focus);
}

bool debug_pixel(struct debugger *debugger, const char *const *words, struct error *error)
{
    return move_focus(debugger, FOCUS_PIXEL, words + 1, error);
}

bool debug_item(struct debugger *debugger, const char *const *words, struct error *error)
{
    return move_focus(debugger, FOCUS_ITEM, words + 1, error);
}

bool debug_wave(struct debugger *debugger, const char *const *words, struct error *error)
{
    if (strcmp(words[1], "all") == 0)
        return move_focus(debugger, FOCUS_ALL, words + 2, error);
    return move_focus(debugger, FOCUS_WAVE, words + 1, error);
}

bool debug_lane(struct debugger *debugger, const char *const *words, struct error *error)
{
    return number_parse_u32(words[1], 0, WAVE_LANES - 1, &debugger->lane, error) &&
           debug_where(debugger, words, error);
}
