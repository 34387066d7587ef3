/* Sets of the hardware's registers: SGPRs by operand code, and then VGPRs. */
#ifndef SIM_CHECK_REGISTERS_H
#define SIM_CHECK_REGISTERS_H

#include "isa/effects.h"
#include "util/bits.h"

enum {
    FIRST_VGPR_NUMBER = SGPR_HARDWARE_COUNT,
    REGISTER_NUMBERS = FIRST_VGPR_NUMBER + VGPR_HARDWARE_COUNT,
    FIRST_VGPR_WORD = FIRST_VGPR_NUMBER / 64,
    REGISTER_SET_WORDS = REGISTER_NUMBERS / 64,
};

struct register_set {
    uint64_t words[REGISTER_SET_WORDS];
};

/* The operand's registers are numbered from here up to end_number, which leaves out virtual ones.
 */
static inline uint32_t first_number(struct operand operand)
{
    return operand.value + (operand.kind == OPERAND_VGPR ? FIRST_VGPR_NUMBER : 0);
}

static inline uint32_t end_number(struct operand operand)
{
    uint32_t limit = operand.kind == OPERAND_VGPR ? REGISTER_NUMBERS : FIRST_VGPR_NUMBER;
    return operand_is_register(operand) ? MIN(first_number(operand) + operand.dwords, limit) : 0;
}

static inline bool has_number(const struct register_set *set, uint32_t number)
{
    return get_bit(set->words[number / 64], number % 64);
}

static inline bool sets_meet(const struct register_set *a, const struct register_set *b)
{
    uint64_t common = 0;
#pragma GCC unroll 8
    for (uint32_t word = 0; word < REGISTER_SET_WORDS; word++)
        common |= a->words[word] & b->words[word];
    return common;
}

static inline void set_number(struct register_set *set, uint32_t number, bool member)
{
    set->words[number / 64] &= ~(UINT64_C(1) << number % 64);
    set->words[number / 64] |= (uint64_t)member << number % 64;
}

static inline void set_registers(struct register_set *set, struct operand operand, bool member)
{
    for (uint32_t number = first_number(operand); number < end_number(operand); number++)
        set_number(set, number, member);
}

#endif
