/* The old values of registers that loads are on their way to. */
#include "sim/accurate/late.h"

static bool is_register(struct operand operand)
{
    return operand.kind == OPERAND_SGPR || operand.kind == OPERAND_VGPR;
}

/* The operand's registers are numbered from here up to end_of. */
static uint32_t first_of(struct operand operand)
{
    return operand.value + (operand.kind == OPERAND_VGPR ? SGPR_HARDWARE_COUNT : 0);
}

static uint32_t end_of(struct operand operand)
{
    uint32_t limit = SGPR_HARDWARE_COUNT + (operand.kind == OPERAND_VGPR ? VGPR_HARDWARE_COUNT : 0);
    return is_register(operand) ? MIN(first_of(operand) + operand.dwords, limit) : 0;
}

void register_set_add(struct register_set *set, struct operand operand)
{
    for (uint32_t number = first_of(operand); number < end_of(operand); number++)
        set->words[number / 64] |= UINT64_C(1) << number % 64;
}

void late_init(struct late_results *late, struct arena *arena, const struct code *code)
{
    uint32_t vgprs = code->vgpr_count;
    *late = (struct late_results){
        .registers = arena_array(arena, struct late_register, SGPR_HARDWARE_COUNT + vgprs),
        .old_sgpr = arena_array(arena, uint32_t, SGPR_HARDWARE_COUNT),
        .old_vgpr = arena_alloc(arena, vgprs * sizeof *late->old_vgpr),
    };
}

void late_save(struct late_results *late, const struct wave *wave, struct operand dst, uint64_t now)
{
    for (uint32_t number = first_of(dst); number < end_of(dst); number++) {
        struct late_register *state = &late->registers[number];
        bool pending =
            get_bit(late->pending.words[number / 64], number % 64) && state->arrival > now;
        uint32_t vgpr = number - SGPR_HARDWARE_COUNT;

        if (dst.kind == OPERAND_SGPR) {
            if (!pending)
                late->old_sgpr[number] = wave->sgpr[number];
        } else if (!pending) {
            memcpy(late->old_vgpr[vgpr], wave->vgpr[vgpr], sizeof *wave->vgpr);
            state->lanes = wave_exec(wave);
        } else {
            foreach_lane (lane, wave_exec(wave) & ~state->lanes)
                late->old_vgpr[vgpr][lane] = wave->vgpr[vgpr][lane];
            state->lanes |= wave_exec(wave);
        }
    }
}

void late_schedule(struct late_results *late, struct operand dst, uint64_t arrival)
{
    for (uint32_t number = first_of(dst); number < end_of(dst); number++)
        late->registers[number].arrival = arrival;
    register_set_add(&late->pending, dst);
    late->any = true;
}

void late_settle(struct late_results *late, uint64_t now)
{
    late->any = false;
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, late->pending.words[word]) {
            if (late->registers[word * 64 + bit].arrival <= now)
                late->pending.words[word] &= ~(UINT64_C(1) << bit);
        }
        late->any |= late->pending.words[word] != 0;
    }
}

static void exchange(uint32_t *a, uint32_t *b)
{
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

void late_exchange(struct late_results *late, struct wave *wave,
                   const struct register_set *registers)
{
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++) {
        foreach_bit (bit, late->pending.words[word] & registers->words[word]) {
            uint64_t number = word * 64 + bit, vgpr = number - SGPR_HARDWARE_COUNT;
            if (number < SGPR_HARDWARE_COUNT) {
                exchange(&wave->sgpr[number], &late->old_sgpr[number]);
                continue;
            }
            foreach_lane (lane, late->registers[number].lanes)
                exchange(&wave->vgpr[vgpr][lane], &late->old_vgpr[vgpr][lane]);
        }
    }
}
