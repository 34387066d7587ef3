#include "tools/capture/worst_vertex.h"

#include <math.h>
#include <stdlib.h>

/* Of the larger value or of 1. Vertices that differ by less are only rounded differently. */
#define LEAST_VERTEX_ERROR 1e-4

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

bool locate_worst_vertex(struct locator *locator)
{
    struct export_log logs[2] = {0};
    double worst = LEAST_VERTEX_ERROR;

    for (uint32_t side = 0; side < 2; side++)
        locator->run(locator->context, side,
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
        *locator = (struct locator){locator->run,
                                    locator->context,
                                    .wrong = wrong_word_of(right->bits, word->bits, 32),
                                    .choice = LANE_GIVEN,
                                    .launch = word->key.run,
                                    .lane = word->key.lane,
                                    .wave = word->key.wave};
    }
    arena_free(&logs[0].arena);
    arena_free(&logs[1].arena);
    return worst > LEAST_VERTEX_ERROR;
}
