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
    check->undefined.is_filled = false;
    add_first(&check->defined, 0, FIRST_VGPR_NUMBER / 64, group->defined_sgprs);
    add_first(&check->defined, FIRST_VGPR_NUMBER / 64, REGISTER_SET_WORDS,
              MIN(group->defined_vgprs, group->code->vgpr_count));
    set_registers(&check->defined, EXEC_OPERAND, true);
}

static void fill(struct undefined_shadow *shadow, const struct group *group)
{
    const struct code *code = group->code;
    const uint32_t vgprs = MIN(group->defined_vgprs, code->vgpr_count);
    const uint32_t sgprs = MIN(group->defined_sgprs, code->sgpr_count);

    memset(shadow->vgprs, 0, vgprs * sizeof *shadow->vgprs);
    memset(shadow->vgprs + vgprs, 0xff, (code->vgpr_count - vgprs) * sizeof *shadow->vgprs);
    memset(shadow->sgprs, 0, sgprs * sizeof *shadow->sgprs);
    memset(shadow->sgprs + sgprs, 0xff, (code->sgpr_count - sgprs) * sizeof *shadow->sgprs);
    shadow->scc = true;
    shadow->came_from_lds = false;
    shadow->recorded = shadow->partial = (struct register_set){0};
    shadow->is_filled = true;
}

static void record(struct wave_check *check, uint32_t number)
{
    struct undefined_shadow *shadow = &check->undefined;

    if (number == SGPR_SCC) {
        shadow->scc = false;
    } else if (number < FIRST_VGPR_NUMBER) {
        shadow->sgprs[number] = 0;
    } else {
        uint64_t *lanes = &shadow->vgprs[number - FIRST_VGPR_NUMBER];
        *lanes &= ~check->exec;
        set_number(&shadow->partial, number, *lanes);
    }
}

void defined_set_flush(struct wave *wave)
{
    struct wave_check *check = wave->check;
    struct undefined_shadow *shadow = &check->undefined;

    if (!shadow->is_filled)
        fill(shadow, wave->group);
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, check->defined.words[word] & ~shadow->recorded.words[word])
            record(check, 64 * word + (uint32_t)bit);
        shadow->recorded.words[word] = check->defined.words[word];
    }
}

static void forget(struct wave_check *check, uint32_t number)
{
    set_number(&check->defined, number, false);
    set_number(&check->undefined.recorded, number, false);
}

void defined_set_drop_results(struct wave_check *check, const struct inst *inst)
{
    const struct register_list writes = inst_written_registers(inst);

    foreach_register (item, &writes)
        for (uint32_t number = first_number(*item); number < end_number(*item); number++)
            forget(check, number);
}

/* Registers that were defined in the active lanes need not be in those that join them. */
static void follow_exec(struct wave *wave)
{
    struct wave_check *check = wave->check;
    struct undefined_shadow *shadow = &check->undefined;

    defined_set_flush(wave);
    for (uint32_t word = 0; wave_exec(wave) & ~check->exec && word < REGISTER_SET_WORDS; word++)
        shadow->recorded.words[word] = check->defined.words[word] &= ~shadow->partial.words[word];
    check->exec = wave_exec(wave);
}

static bool is_defined(const struct wave_check *check, uint32_t number)
{
    const struct undefined_shadow *shadow = &check->undefined;

    if (number >= FIRST_VGPR_NUMBER)
        return !(shadow->vgprs[number - FIRST_VGPR_NUMBER] & check->exec);
    return number == SGPR_SCC ? !shadow->scc : !shadow->sgprs[number];
}

bool defined_set_extend(struct wave *wave, const struct register_set *wanted)
{
    struct wave_check *check = wave->check;

    if (wave_exec(wave) != check->exec || !check->undefined.is_filled)
        follow_exec(wave);
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, wanted->words[word] & ~check->defined.words[word]) {
            if (!is_defined(check, 64 * word + (uint32_t)bit))
                return false;
            check->defined.words[word] |= UINT64_C(1) << bit;
        }
    }
    return true;
}
