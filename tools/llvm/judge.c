/* Holds what a build left in a trial's areas against what the IR allows. */
#include <math.h>

#include "tools/llvm/trial.h"

struct judge {
    const struct trial *trial;
    const struct observed *observed, *witnesses;
    uint32_t witness_count;
    struct judgement judgement;
};

static uint128 bits_at(const struct observed *observed, const struct mismatch *place)
{
    return bytes_get(observed->areas[place->area] + place->offset, place->scalar);
}

static bool are_alike(struct ll_scalar scalar, uint128 a, uint128 b, uint128 open)
{
    return !((a ^ b) & ~open) || (scalar_is_real(scalar) && isnan(real_from_bits(scalar.kind, a)) &&
                                  isnan(real_from_bits(scalar.kind, b)));
}

/* Where the fault is in the bits of a NaN, not just any NaN is the same fault. */
bool mismatch_recurs(const struct mismatch *mismatch, const struct observed *observed)
{
    if (observed->fault || !observed->areas[mismatch->area])
        return false;
    const uint128 bits = bits_at(observed, mismatch);
    return bits == mismatch->actual || (are_alike(mismatch->scalar, bits, mismatch->actual, 0) &&
                                        !are_alike(mismatch->scalar, bits, mismatch->reference, 0));
}

static void note_wrong(struct judge *judge, struct mismatch place, uint128 reference)
{
    place.reference = reference;
    place.actual = bits_at(judge->observed, &place);
    if (!judge->judgement.wrong_count++)
        judge->judgement.first = place;
}

/* Counts only if `is_result`: memory that may have been left alone is none. */
static void ask_witnesses(struct judge *judge, struct mismatch place, uint128 open, bool is_result)
{
    const uint32_t size = is_result ? place.scalar.bits / 8 : 0;
    bool agree = judge->witness_count;

    judge->judgement.opaque += place.scalar.bits / 8;
    for (uint32_t i = 0; i < judge->witness_count; i++)
        agree = agree && judge->witnesses[i].areas[place.area] &&
                are_alike(place.scalar, bits_at(&judge->witnesses[i], &place),
                          bits_at(judge->witnesses, &place), open);
    *(agree ? &judge->judgement.by_builds : &judge->judgement.unjudged) += size;
    place.is_by_builds = true;
    if (agree && !are_alike(place.scalar, bits_at(judge->observed, &place),
                            bits_at(judge->witnesses, &place), open))
        note_wrong(judge, place, bits_at(judge->witnesses, &place));
}

static void judge_datum(struct judge *judge, struct mismatch place, const struct datum *datum)
{
    const uint128 actual = bits_at(judge->observed, &place), all = wide_mask(place.scalar.bits);
    const bool has_range = datum->range_kind && !datum->is_opaque;

    if (datum->object || (!has_range && (datum->open & all) == all)) {
        judge->judgement.unjudged += place.scalar.bits / 8;
    } else if (datum->is_opaque || judge->trial->machine.is_blind) {
        ask_witnesses(judge, place, datum->open, true);
    } else {
        judge->judgement.by_ir += place.scalar.bits / 8;
        if (has_range ? !real_is_in_range(datum, actual)
                      : ((actual ^ datum->bits) & ~datum->open & all) != 0)
            note_wrong(judge, place, datum->bits);
    }
}

static bool is_whole(const struct shadow *shadow, uint64_t key, const struct stored *stored,
                     uint64_t room)
{
    for (uint32_t i = 0; i < stored->scalar.bits / 8; i++) {
        const struct cell *cell = shadow_find(shadow, key + i);
        if (i >= room || !cell || cell->stored != stored || cell->index != i)
            return false;
    }
    return stored->scalar.bits <= DATUM_BITS;
}

/* Memory that the interpreter did not write. Returns how many bytes that has judged. */
static uint32_t judge_unwritten(struct judge *judge, const struct area *area, struct mismatch place)
{
    const struct machine *machine = &judge->trial->machine;
    const bool is_resource =
        area->key - RESOURCES_ADDRESS < (uint64_t)RESOURCE_COUNT * RESOURCE_BYTES;
    const uint8_t *actual = judge->observed->areas[place.area];

    if (!area->initial || (is_resource && machine->resources == RESOURCES_OPEN))
        return 1;
    if (is_resource && machine->resources) {
        place.scalar = (struct ll_scalar){LL_FLOAT, .bits = 32};
        ask_witnesses(judge, place, 0,
                      memcmp(actual + place.offset, area->initial + place.offset, sizeof(float)) !=
                          0);
        return sizeof(float);
    }
    if (machine->is_blind)
        ask_witnesses(judge, place, 0, actual[place.offset] != area->initial[place.offset]);
    else if (actual[place.offset] != area->initial[place.offset])
        note_wrong(judge, place, area->initial[place.offset]);
    return 1;
}

/* Whether a line that the interpreter never touched is as it was, in every run. */
static bool is_untouched(const struct judge *judge, uint32_t index, uint64_t offset)
{
    const struct area *area = &judge->trial->inputs.areas.items[index];
    const size_t size = MIN(area->size - offset, SHADOW_LINE_BYTES);

    if (offset % SHADOW_LINE_BYTES ||
        shadow_find(&judge->trial->machine.shadow, area->key + offset))
        return false;
    for (uint32_t i = 0; area->initial && i <= judge->witness_count; i++) {
        const uint8_t *bytes = (i ? &judge->witnesses[i - 1] : judge->observed)->areas[index];
        if (bytes && memcmp(bytes + offset, area->initial + offset, size) != 0)
            return false;
    }
    return true;
}

static void judge_area(struct judge *judge, uint32_t index)
{
    const struct area *area = &judge->trial->inputs.areas.items[index];
    const struct shadow *shadow = &judge->trial->machine.shadow;

    for (uint64_t offset = 0; offset < area->size;) {
        const struct cell *cell = shadow_find(shadow, area->key + offset);
        struct mismatch place = {index, offset, {.bits = 8}};
        if (is_untouched(judge, index, offset)) {
            offset += SHADOW_LINE_BYTES;
        } else if (!cell || !cell->stored || (!cell->write.item && !cell->stored->datum.open)) {
            offset += judge_unwritten(judge, area, place);
        } else if (!cell->write.item) {
            offset++; /* padding, or never initialised */
        } else if (is_whole(shadow, area->key + offset, place.stored = cell->stored,
                            area->size - offset)) {
            place.scalar =
                (struct ll_scalar){cell->stored->scalar.kind, .bits = cell->stored->scalar.bits};
            judge_datum(judge, place, &cell->stored->datum);
            offset += place.scalar.bits / 8;
        } else {
            const struct datum byte = cell_byte(cell);
            judge_datum(judge, place, &byte);
            offset++;
        }
    }
}

struct judgement trial_judge(const struct trial *trial, const struct observed *observed,
                             const struct observed *witnesses, uint32_t witness_count)
{
    struct judge judge = {trial, observed, witnesses, witness_count};

    for (uint32_t i = 0; i < trial->inputs.areas.count; i++) {
        if (observed->areas[i])
            judge_area(&judge, i);
    }
    judge.judgement.opaque +=
        trial->machine.is_blind || trial->machine.resources == RESOURCES_OPAQUE;
    return judge.judgement;
}

struct observed trial_likeliest(struct arena *arena, const struct trial *trial,
                                const struct trial *replayed)
{
    struct observed observed = {arena_array(arena, const uint8_t *, trial->inputs.areas.count + 1)};

    array_foreach (area, &trial->inputs.areas) {
        uint8_t *bytes = area->initial ? arena_copy(arena, area->initial, area->size)
                                       : arena_alloc(arena, area->size);
        for (uint64_t i = 0; i < area->size; i++) {
            const struct cell *cell = shadow_find(&replayed->machine.shadow, area->key + i);
            bytes[i] = cell && cell->write.item ? cell_byte(cell).bits : bytes[i];
        }
        observed.areas[area - trial->inputs.areas.items] = bytes;
    }
    return observed;
}
