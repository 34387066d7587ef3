/* A set of the registers that are known to be defined in every active lane. Instructions that read
 * no others only add their results to it, so the detailed shadow is brought up to date just when
 * EXEC changes or an instruction has to be followed in full. */
#include "sim/check/shadow.h"

static void add_first(struct register_set *set, uint32_t word, uint32_t end_word, uint32_t count)
{
    for (; word < end_word; word++, count -= MIN(count, 64))
        set->words[word] = low_mask(count);
}

void known_start(struct wave_check *check, const struct group *group)
{
    check->exec = UINT64_MAX;
    check->undefined.is_filled = false;
    add_first(&check->known, 0, FIRST_VGPR_NUMBER / 64, group->defined_sgprs);
    add_first(&check->known, FIRST_VGPR_NUMBER / 64, REGISTER_SET_WORDS,
              MIN(group->defined_vgprs, group->shader->code->vgpr_count));
    set_registers(&check->known, sgpr_operand(SGPR_EXEC, 2), true);
}

static void fill(struct undefined_shadow *shadow, const struct group *group)
{
    const struct code *code = group->shader->code;
    const uint32_t vgprs = MIN(group->defined_vgprs, code->vgpr_count);
    const uint32_t sgprs = MIN(group->defined_sgprs, code->sgpr_count);

    memset(shadow->vgprs, 0, vgprs * sizeof *shadow->vgprs);
    memset(shadow->vgprs + vgprs, 0xff, (code->vgpr_count - vgprs) * sizeof *shadow->vgprs);
    memset(shadow->sgprs, 0, sgprs * sizeof *shadow->sgprs);
    memset(shadow->sgprs + sgprs, 0xff, (code->sgpr_count - sgprs) * sizeof *shadow->sgprs);
    shadow->scc = true;
    shadow->recorded = shadow->partial = (struct register_set){0};
    shadow->is_filled = true;
}

static void record(struct wave_check *check, uint32_t number)
{
    struct undefined_shadow *shadow = &check->undefined;

    if (number == SCC_NUMBER) {
        shadow->scc = false;
    } else if (number < FIRST_VGPR_NUMBER) {
        shadow->sgprs[number] = 0;
    } else {
        uint64_t *lanes = &shadow->vgprs[number - FIRST_VGPR_NUMBER];
        *lanes &= ~check->exec;
        set_number(&shadow->partial, number, *lanes);
    }
}

void known_record(struct wave *wave)
{
    struct wave_check *check = wave->check;
    struct undefined_shadow *shadow = &check->undefined;

    if (!shadow->is_filled)
        fill(shadow, wave->group);
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, check->known.words[word] & ~shadow->recorded.words[word])
            record(check, 64 * word + (uint32_t)bit);
    }
    shadow->recorded = check->known;
}

static void forget(struct wave_check *check, const struct register_set *registers)
{
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++)
        check->known.words[word] &= ~registers->words[word];
    check->undefined.recorded = check->known;
}

void known_forget_results(struct wave_check *check, const struct inst *inst)
{
    struct register_set results = {0};

    set_registers(&results, inst->dst, true);
    set_registers(&results, inst->sdst, true);
    if (inst->opcode == OP_v_swap_b32)
        set_registers(&results, inst->src[0], true);
    set_number(&results, SCC_NUMBER, opcode_has(inst->opcode, OPCODE_WRITES_SCC));
    forget(check, &results);
}

static bool is_defined(const struct wave_check *check, uint32_t number)
{
    const struct undefined_shadow *shadow = &check->undefined;

    if (number >= FIRST_VGPR_NUMBER)
        return !(shadow->vgprs[number - FIRST_VGPR_NUMBER] & check->exec);
    return number == SCC_NUMBER ? !shadow->scc : !shadow->sgprs[number];
}

bool known_learn(struct wave *wave, const struct register_set *wanted)
{
    struct wave_check *check = wave->check;
    const bool exec_grows = wave_exec(wave) & ~check->exec;

    known_record(wave);
    if (exec_grows)
        forget(check, &check->undefined.partial);
    check->exec = wave_exec(wave);

    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, wanted->words[word] & ~check->known.words[word]) {
            if (!is_defined(check, 64 * word + (uint32_t)bit))
                return false;
            check->known.words[word] |= UINT64_C(1) << bit;
        }
    }
    return true;
}
