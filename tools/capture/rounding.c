/* Both launches are rerun with the result of each inexact float instruction moved by a few units in
 * its last place. That gives each differing number a range on either side, however the shader
 * amplifies the error, and the number is wrong only if the two stay apart. */
#include "tools/capture/rounding.h"

#include <math.h>

#include "util/random.h"

enum {
    MARGIN = 2, /* a few samples understate a range: allow this many widths more */
    PIXEL_ROUNDS = 4,
    MOST_ROUNDS = 40,
    /* Rare events, such as a vertex that snaps to the next subpixel, explain only a few numbers. */
    FEW_NUMBERS = 512,
    FRUITLESS_ROUNDS = 6,
    EXACT_BITS = 0xff, /* a result with none of these is taken to have needed no rounding */
};

struct nudger {
    uint64_t seed;
    uint32_t reach; /* in units in the last place */
    bool takes_every_stage;
    bool is_inexact[OP_COUNT];
    uint32_t addends[WAVE_LANES];
};

static void list_inexact(struct nudger *nudger)
{
    static const char *const stems[] = {"add", "sub", "mul",  "mad", "mac", "fma", "interp_p",
                                        "rcp", "rsq", "sqrt", "exp", "log", "sin", "cos"};

    for (enum opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        const struct opcode_info *info = opcode_info(opcode);
        for (size_t i = 0; i < COUNT_OF(stems) && (info->dst == TYPE_F32 || info->dst == TYPE_F64);
             i++)
            nudger->is_inexact[opcode] |=
                strncmp(info->name + strlen("v_"), stems[i], strlen(stems[i])) == 0;
    }
}

static bool is_nudged(const struct nudger *nudger, const struct wave *wave, const struct op *op)
{
    return op->valid && nudger->is_inexact[op->inst.opcode] && op->inst.dst.kind == OPERAND_VGPR &&
           (nudger->takes_every_stage || wave->group->shader->stage == HW_PS);
}

/* Fusing a product or not moves a sum by the last place of its terms, however small it is itself.
 */
static void note_addends(void *context, const struct wave_event *event, const struct op *op)
{
    struct nudger *nudger = context;
    const struct wave *wave = event->wave;
    const struct operand addend = op->inst.src[2];

    for (uint32_t lane = 0; is_nudged(nudger, wave, op) && lane < WAVE_LANES; lane++)
        nudger->addends[lane] = addend.kind == OPERAND_VGPR   ? wave->vgpr[addend.value][lane]
                                : addend.kind == OPERAND_SGPR ? wave->sgpr[addend.value]
                                                              : 0;
}

/* Equal results move alike, so that they stay equal. */
static int32_t choose_units(const struct nudger *nudger, uint32_t bits)
{
    struct random random = {nudger->seed << 32 | bits};

    return (int32_t)random_below(&random, 2 * nudger->reach + 1) - (int32_t)nudger->reach;
}

static void nudge(void *context, const struct wave_event *event, const struct op *op)
{
    const struct nudger *nudger = context;

    if (!is_nudged(nudger, event->wave, op))
        return;
    foreach_lane (lane, wave_exec(event->wave)) {
        uint32_t *bits = &event->wave->vgpr[op->inst.dst.value][lane];
        const uint32_t addend = nudger->addends[lane];
        const float result = f32_from_bits(*bits);
        const bool cancels = addend & EXACT_BITS && !op->inst.valu.clamp &&
                             fabsf(f32_from_bits(addend)) > fabsf(result) &&
                             isfinite(f32_from_bits(addend));
        if (opcode_info(op->inst.opcode)->dst == TYPE_F64)
            *bits += *bits & EXACT_BITS ? choose_units(nudger, *bits) : 0;
        else if (cancels)
            *bits = f32_bits(result + ldexpf(f32_from_bits(addend), -24) *
                                          (float)choose_units(nudger, *bits));
        else if (*bits & EXACT_BITS && isnormal(result))
            *bits += choose_units(nudger, *bits);
    }
}

struct suspect {
    const struct output_site *site;
    double plain[2], low[2], high[2];
};

struct suspects {
    struct suspect *items;
    uint32_t count, capacity;
};

static bool is_explained(const struct suspect *suspect)
{
    const double *low = suspect->low, *high = suspect->high;
    const double widths = high[0] - low[0] + high[1] - low[1];
    const double margin = MARGIN * widths + site_step(suspect->site, suspect->plain[0]);

    return widths > 0 && low[0] - margin <= high[1] && low[1] - margin <= high[0];
}

/* A moved vertex fails a depth test for equality everywhere, so a pixel that is not drawn at all
 * says nothing of the values that it may have. */
static void widen(struct suspect *suspect, uint32_t side)
{
    const double number = site_number_now(suspect->site, side);

    if (number == site_number_before(suspect->site, side) &&
        fabs(number - suspect->plain[!side]) > site_step(suspect->site, number))
        return;
    suspect->low[side] = MIN(suspect->low[side], number);
    suspect->high[side] = MAX(suspect->high[side], number);
}

/* Returns whether it has explained any. */
static bool run_round(struct watched launches[2], struct nudger *nudger, struct suspects *suspects)
{
    const struct observer observer = {nudger, .before_op = note_addends, .after_op = nudge};
    const uint32_t count = suspects->count;

    for (uint32_t side = 0; side < 2 && suspects->count; side++) {
        uint32_t kept = 0;
        nudger->seed++;
        if (!watched_rerun(&launches[side], &observer))
            continue;
        array_foreach (suspect, suspects) {
            widen(suspect, side);
            if (!is_explained(suspect))
                suspects->items[kept++] = *suspect;
        }
        suspects->count = kept;
    }
    return suspects->count < count;
}

/* Vertices move only if their code differs, and once the pixel shader alone has failed to explain.
 */
static void run_rounds(struct watched launches[2], struct suspects *suspects)
{
    const bool is_draw = replay_launch(launches[0].replay)->is_draw;
    const bool vertices_differ = stages_that_differ(launches) & ~(1u << HW_PS);
    struct nudger nudger = {0};

    list_inexact(&nudger);
    for (uint32_t round = 0, fruitless = 0; round < MOST_ROUNDS && suspects->count; round++) {
        nudger.reach = 1u << round % 3;
        nudger.takes_every_stage = !is_draw || (vertices_differ && round >= PIXEL_ROUNDS);
        fruitless = run_round(launches, &nudger, suspects) ? 0 : fruitless + 1;
        if (fruitless >= PIXEL_ROUNDS + FRUITLESS_ROUNDS && suspects->count > FEW_NUMBERS)
            break;
    }
    for (uint32_t side = 0; side < 2; side++)
        watched_rerun(&launches[side], NULL);
}

struct output_sites rounding_sift(struct arena *arena, struct watched launches[2],
                                  const struct output_sites *sites)
{
    struct suspects suspects = {0};
    struct output_sites wrong = {0};

    array_foreach (site, sites) {
        if (site->is_negligible)
            continue;
        const double a = site_number_now(site, 0), b = site_number_now(site, 1);
        array_push(arena, &suspects, (struct suspect){site, {a, b}, {a, b}, {a, b}});
    }
    if (suspects.count)
        run_rounds(launches, &suspects);
    array_foreach (suspect, &suspects)
        array_push(arena, &wrong, *suspect->site);
    return wrong;
}
