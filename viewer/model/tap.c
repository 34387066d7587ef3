#include "viewer/model/tap.h"

#include "sim/exec/memory/access.h"

enum { MAX_STEP_TAPS = 32 };

static struct spot spot_read_by(const struct wave *wave, const struct op *op, uint32_t launch)
{
    struct spot spot = {.last_launch = launch - 1, .is_read = true};

    if (opcode_info(op->inst.opcode)->format == FORMAT_MIMG) {
        const struct image_descriptor image =
            image_descriptor_unpack(wave_target(wave)->gfx, &wave->sgpr[op->inst.src[2].value]);
        spot.format = image.format;
        memcpy(spot.select, image.select, sizeof spot.select);
    }
    return spot;
}

/* Each texel is a tap, and so is each word of a buffer. A scalar load's lanes are its words. */
void taps_record(struct arena *arena, struct touch *touch, const struct wave *wave,
                 const struct op *op, const struct access *access)
{
    struct tap tap = {touch->trace->steps.count - 1, spot_read_by(wave, op, touch->name.launch)};
    const uint64_t lanes =
        access->path == PATH_SCALAR ? UINT64_MAX : UINT64_C(1) << touch->name.lane;

    foreach_lane (lane, access->lanes & lanes) {
        for (uint32_t at = 0; at < access->bytes; at += spot_bytes(&tap.spot)) {
            const uint32_t count = touch->taps.count;
            if (count >= MAX_STEP_TAPS && touch->taps.items[count - MAX_STEP_TAPS].step == tap.step)
                return;
            tap.spot.address = canonical_address(access_address(access, lane)) + at;
            memory_load(&wave->group->gpu->memory, tap.spot.address, tap.bytes,
                        spot_bytes(&tap.spot));
            array_push(arena, &touch->taps, tap);
        }
    }
}

const struct tap *first_tap(const struct touch *touch, uint32_t step)
{
    array_foreach (tap, &touch->taps) {
        if (tap->step == step)
            return tap;
    }
    return NULL;
}

static bool is_tap_of(const struct touch *touch, const struct tap *tap, uint32_t step)
{
    return tap && tap < touch->taps.items + touch->taps.count && tap->step == step;
}

static uint32_t shared_operands(const struct step *a, const struct step *b)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < MIN(a->read_count, b->read_count); i++)
        count += !get_bit(a->address_reads, i) && a->reads[i].word == b->reads[i].word;
    return count;
}

/* Its partner, if that is such a load. Between two compilers it may be the most alike instead. */
static const struct tap *reference_tap(const struct touch *touch, uint32_t index)
{
    const struct touch *reference = touch->reference;
    const struct step *step = touch_step(touch, index);
    const struct tap *best = NULL;
    uint32_t best_score = 0;

    if (!reference || !reference->trace)
        return NULL;
    array_foreach (tap, &reference->taps) {
        const struct step *other = touch_step(reference, tap->step);
        const uint32_t score =
            tap->step == step->partner ? UINT32_MAX : 1 + shared_operands(step, other);
        if (step_format(other) == step_format(step) && score > best_score)
            best = tap, best_score = score;
    }
    return best;
}

double taps_choose(const struct touch *touch, uint32_t step, struct spot spots[SIDE_COUNT])
{
    const struct tap *tap = first_tap(touch, step),
                     *other = tap ? reference_tap(touch, step) : NULL;
    const uint32_t other_step = other ? other->step : NO_STEP;
    double largest = 0;

    spots[SIDE_ACTUAL] = tap ? tap->spot : (struct spot){0};
    spots[SIDE_REFERENCE] = other ? other->spot : (struct spot){0};
    for (; is_tap_of(touch, tap, step) && is_tap_of(touch->reference, other, other_step);
         tap++, other++) {
        const struct spot pair[] = {other->spot, tap->spot};
        const double apart = spots_distance(&other->spot, other->bytes, &tap->spot, tap->bytes);
        if (apart > largest) {
            largest = apart;
            memcpy(spots, pair, sizeof pair);
        }
    }
    return largest;
}

const struct tap *tap_of_copy(const struct touch *touch)
{
    const struct tap *load = NULL;

    for (uint32_t i = 0; touch->trace && i < touch->trace->steps.count; i++) {
        const struct step *step = touch_step(touch, i);
        const enum opcode opcode = step->instruction->inst.opcode;
        if (format_is_vmem(step_format(step)) && opcode_has(opcode, OPCODE_LOAD)) {
            if (load || !(load = first_tap(touch, i)))
                return NULL;
        } else if (load && opcode_info(opcode)->dst == TYPE_F32 && opcode != OP_v_mov_b32) {
            return NULL;
        }
    }
    return load;
}
