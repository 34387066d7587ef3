/* A set of the registers that are known to be defined in every active lane. Instructions that read
 * no others only add their results to it, so the detailed shadow is brought up to date just when
 * EXEC changes or an instruction has to be followed in full. */
#include "sim/check/shadow.h"

static void add_first(struct register_set *set, uint32_t word, uint32_t end_word, uint32_t count)
{
    for (; word < end_word; word++, count -= MIN(count, 64))
        set->words[word] = low_mask(count);
}

void defined_set_start(struct wave_check *check, const struct group *group)
{
    check->exec = UINT64_MAX;
    check->has_vgpr_shadow = check->has_sgpr_shadow = false;
    add_first(&check->defined, 0, FIRST_VGPR_WORD, group->defined_sgprs);
    add_first(&check->defined, FIRST_VGPR_WORD, REGISTER_SET_WORDS,
              MIN(group->defined_vgprs, group->code->vgpr_count));
    set_registers(&check->defined, EXEC_OPERAND, true);
}

static void fill_vgprs(struct wave_check *check, const struct group *group)
{
    struct undefined_shadow *shadow = &check->undefined;
    const uint32_t count = group->code->vgpr_count, defined = MIN(group->defined_vgprs, count);

    memset(shadow->vgprs, 0, defined * sizeof *shadow->vgprs);
    memset(shadow->vgprs + defined, 0xff, (count - defined) * sizeof *shadow->vgprs);
    shadow->came_from_lds = false;
    shadow->recorded = shadow->partial = (struct register_set){0};
    check->has_vgpr_shadow = true;
}

static void fill_sgprs(struct wave_check *check, const struct group *group)
{
    struct undefined_shadow *shadow = &check->undefined;
    const uint32_t count = group->code->sgpr_count, defined = MIN(group->defined_sgprs, count);

    memset(shadow->sgprs, 0, defined * sizeof *shadow->sgprs);
    memset(shadow->sgprs + defined, 0xff, (count - defined) * sizeof *shadow->sgprs);
    shadow->scc = true;
    check->has_sgpr_shadow = true;
}

/* Those of the word's registers that the shadow has yet to hear of. */
static inline uint64_t take_unrecorded(struct wave_check *check, uint32_t word)
{
    const uint64_t unrecorded = check->defined.words[word] & ~check->undefined.recorded.words[word];

    check->undefined.recorded.words[word] = check->defined.words[word];
    return unrecorded;
}

INLINE void flush_vgprs(struct wave *wave)
{
    struct wave_check *check = wave->check;
    const uint64_t idle = ~check->exec;

    if (!check->has_vgpr_shadow)
        fill_vgprs(check, wave->group);
#pragma GCC unroll 4
    for (uint32_t word = FIRST_VGPR_WORD; word < REGISTER_SET_WORDS; word++) {
        const uint64_t unrecorded = take_unrecorded(check, word);
        uint64_t *lanes = check->undefined.vgprs, partial = 0;
        if (!unrecorded)
            continue;
        foreach_bit (bit, unrecorded)
            partial |= (uint64_t)((lanes[64 * (word - FIRST_VGPR_WORD) + bit] &= idle) != 0) << bit;
        check->undefined.partial.words[word] =
            (check->undefined.partial.words[word] & ~unrecorded) | partial;
    }
}

void defined_set_flush(struct wave *wave)
{
    struct wave_check *check = wave->check;

    flush_vgprs(wave);
    if (!check->has_sgpr_shadow)
        fill_sgprs(check, wave->group);
    for (uint32_t word = 0; word < FIRST_VGPR_WORD; word++) {
        foreach_bit (bit, take_unrecorded(check, word)) {
            if (64 * word + bit == SGPR_SCC)
                check->undefined.scc = false;
            else
                check->undefined.sgprs[64 * word + bit] = 0;
        }
    }
}

void defined_set_forget(struct wave_check *check, const struct register_set *registers)
{
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        check->defined.words[word] &= ~registers->words[word];
        check->undefined.recorded.words[word] &= ~registers->words[word];
    }
}

/* Registers that were defined in the active lanes need not be in those that join them. */
void defined_set_follow_exec(struct wave *wave)
{
    struct wave_check *check = wave->check;
    struct undefined_shadow *shadow = &check->undefined;
    const uint64_t grows = -(uint64_t)((wave_exec(wave) & ~check->exec) != 0);

    flush_vgprs(wave);
#pragma GCC unroll 4
    for (uint32_t word = FIRST_VGPR_WORD; word < REGISTER_SET_WORDS; word++)
        shadow->recorded.words[word] = check->defined.words[word] &=
            ~(shadow->partial.words[word] & grows);
    check->exec = wave_exec(wave);
}

static bool is_defined(const struct wave_check *check, uint32_t number)
{
    const struct undefined_shadow *shadow = &check->undefined;

    if (number >= FIRST_VGPR_NUMBER)
        return !(shadow->vgprs[number - FIRST_VGPR_NUMBER] & check->exec);
    return number == SGPR_SCC ? !shadow->scc : !shadow->sgprs[number];
}

bool defined_set_extend(struct wave *wave, struct register_set *wanted)
{
    struct wave_check *check = wave->check;
    uint64_t undefined = 0;

    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, wanted->words[word] & ~check->defined.words[word]) {
            if (!(word < FIRST_VGPR_WORD ? check->has_sgpr_shadow : check->has_vgpr_shadow))
                defined_set_flush(wave);
            check->defined.words[word] |= (uint64_t)is_defined(check, 64 * word + (uint32_t)bit)
                                          << bit;
        }
        undefined |= wanted->words[word] &= ~check->defined.words[word];
    }
    return !undefined;
}
