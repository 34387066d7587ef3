#include "tools/capture/blame.h"

#include <math.h>
#include <stdlib.h>

#include "tools/diff/locate.h"

/* Of the larger value or of 1. Vertices that differ by less are only rounded differently. */
#define LEAST_VERTEX_ERROR 1e-4

static void rerun(void *launches, uint32_t side, const struct observer *observer)
{
    watched_rerun((struct watched *)launches + side, observer);
}

static struct diff_instruction *locate(struct arena *arena, struct watched launches[2],
                                       struct locator locator, enum hardware_stage stage)
{
    locator.run = rerun;
    locator.context = launches;
    locator.has_reference = true;

    struct diff_instruction *found = locate_instruction(arena, &locator);
    if (found && found->pc >= launches[1].entries[stage])
        found->pc -= launches[1].entries[stage];
    return found;
}

/* One word that a vertex shader exported. Both sides put the same vertices in the same lanes. */
struct exported {
    struct vertex_word {
        uint32_t run, wave, lane, slot;
    } key;
    uint32_t bits;
};

struct export_log {
    ARRAY(struct exported) words;
    uint32_t runs;
    struct arena arena;
};

static void count_run(void *context, const struct workload *workload, uint64_t cycle)
{
    (void)workload, (void)cycle;
    ((struct export_log *)context)->runs++;
}

static void log_export(void *context, const struct wave_event *event, const struct op *op)
{
    struct export_log *log = context;
    const struct wave *wave = event->wave;
    const struct inst *inst = &op->inst;

    if (!op->valid || inst->opcode != OP_exp || inst->export.target < EXPORT_POS0)
        return;
    foreach_lane (lane, wave_exec(wave)) {
        foreach_bit (channel, inst->export.compr ? 0 : inst->export.enable) {
            const struct exported word = {
                {log->runs - 1, wave->number, lane, 4 * inst->export.target + channel},
                wave->vgpr[inst->src[channel].value][lane]};
            array_push(&log->arena, &log->words, word);
        }
    }
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct vertex_word));
}

static double error_between(uint32_t a, uint32_t b)
{
    const double x = f32_from_bits(a), y = f32_from_bits(b);
    const double error = fabs(x - y) / fmax(fmax(fabs(x), fabs(y)), 1);

    return a == b ? 0 : isnan(error) ? 1 : error;
}

/* Chooses the lane whose export differs most. Returns false if none does by more than rounding. */
static bool find_worst_vertex(struct watched launches[2], struct locator *locator)
{
    struct export_log logs[2] = {0};
    double worst = LEAST_VERTEX_ERROR;

    for (uint32_t side = 0; side < 2; side++)
        watched_rerun(&launches[side],
                      &(struct observer){&logs[side], count_run, .before_op = log_export});
    if (logs[0].words.count)
        qsort(logs[0].words.items, logs[0].words.count, sizeof(struct exported), compare_keys);
    for (uint32_t i = 0; logs[0].words.count && i < logs[1].words.count; i++) {
        const struct exported *word = &logs[1].words.items[i];
        const struct exported *right =
            bsearch(word, logs[0].words.items, logs[0].words.count, sizeof *word, compare_keys);
        if (!right || error_between(right->bits, word->bits) <= worst)
            continue;
        worst = error_between(right->bits, word->bits);
        *locator = (struct locator){.wrong = wrong_word_of(right->bits, word->bits, 32),
                                    .choice = LANE_GIVEN,
                                    .launch = word->key.run,
                                    .lane = word->key.lane,
                                    .wave = word->key.wave};
    }
    arena_free(&logs[0].arena);
    arena_free(&logs[1].arena);
    return worst > LEAST_VERTEX_ERROR;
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
    struct locator at_vertex;

    result->instruction = found;
    result->stage_name = found ? hardware_stage_name(HW_PS) : NULL;
    if (found && get_bit(stages_that_differ(launches), HW_PS) && !are_one_instruction(found) &&
        !strstr(found->mnemonic, "interp"))
        return;
    if (find_worst_vertex(launches, &at_vertex)) {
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
