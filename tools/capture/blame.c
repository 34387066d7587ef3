#include "tools/capture/blame.h"

#include "tools/capture/worst_vertex.h"

static void rerun(void *launches, uint32_t side, const struct observer *observer)
{
    watched_rerun((struct watched *)launches + side, observer);
}

static struct diff_instruction *locate(struct arena *arena, struct watched launches[2],
                                       struct locator locator, enum hardware_stage stage)
{
    locator.run = rerun;
    locator.context = launches;
    locator.has_reference = locator.has_own_addresses = true;

    struct diff_instruction *found = locate_instruction(arena, &locator);
    if (found && found->pc >= launches[1].entries[stage])
        found->pc -= launches[1].entries[stage];
    return found;
}

static bool are_one_instruction(const struct diff_instruction *found)
{
    return found->texts[0] && strcmp(found->texts[0], found->texts[1]) == 0;
}

/* The pixel shader is to blame unless it was given other inputs. */
static void blame_pixel(struct arena *arena, struct watched launches[2],
                        const struct output_site *site, struct diff_result *result)
{
    const struct locator at_pixel = {.choice = LANE_AT_PIXEL, .x = site->x, .y = site->y};
    const struct diff_instruction *found = locate(arena, launches, at_pixel, HW_PS);
    struct locator at_vertex = {rerun, launches};

    result->instruction = found;
    result->stage_name = found ? hardware_stage_name(HW_PS) : NULL;
    if (found && get_bit(stages_that_differ(launches), HW_PS) && !are_one_instruction(found) &&
        !strstr(found->mnemonic, "interp"))
        return;
    if (locate_worst_vertex(&at_vertex)) {
        result->stage_name = hardware_stage_name(HW_VS);
        result->instruction = locate(arena, launches, at_vertex, HW_VS);
    }
}

static void blame_store(struct arena *arena, struct watched launches[2],
                        const struct output_site *site, struct diff_result *result)
{
    const struct wrong_word wrong = wrong_word_of(site_word(site, 0), site_word(site, 1), 32);
    struct store_origin origin = {0};

    for (uint32_t side = 2; side-- > 0 && !origin.is_found;) {
        launches[side].sought = site->outputs->sides[side]->bytes + site->offsets[side];
        watched_rerun(&launches[side], NULL);
        origin = launches[side].origin;
    }
    result->stage_name = origin.is_found ? hardware_stage_name(origin.stage) : NULL;
    const struct locator locator = {.wrong = wrong,
                                    .choice = origin.is_found ? LANE_GIVEN : LANE_UNKNOWN,
                                    .launch = origin.run,
                                    .lane = origin.lane,
                                    .wave = origin.wave};
    result->instruction = locate(arena, launches, locator, origin.stage);
}

void blame_site(struct arena *arena, struct watched launches[2], const struct output_site *site,
                struct diff_result *result)
{
    const char *note = NULL;

    (site->outputs->sides[0]->kind == OUTPUT_TARGET ? blame_pixel : blame_store)(arena, launches,
                                                                                 site, result);
    if (!stages_that_differ(launches))
        note = "both run the same code, so its data or state differs: a program that follows the "
               "clock draws other frames in each run";
    else if (!result->instruction)
        note = "no instruction was found: the state, or what the target held, may differ";
    else if (strstr(result->instruction->mnemonic, "load") ||
             strstr(result->instruction->mnemonic, "image_"))
        note = "it reads memory, so the data may differ: a program that follows the clock draws "
               "other frames in each run";
    if (note)
        array_push(arena, &result->notes, note);
}
