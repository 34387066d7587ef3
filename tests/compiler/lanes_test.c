/* The interpreter's vectorised operations against their definition, one lane at a time. */
#include <inttypes.h>

#include "compiler/interpreter/lanes.h"
#include "tests/support/test.h"
#include "util/random.h"

static uint64_t awkward_word(struct random *random)
{
    static const uint32_t words[] = {0,          1,          31,         32,         0x007fffff,
                                     0x00800000, 0x33000000, 0x3f000000, 0x3f800000, 0x4b000001,
                                     0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000};
    uint32_t word = (uint32_t)random_next(random), choice = random_below(random, 4);

    if (choice < 2)
        return words[random_below(random, COUNT_OF(words))] | (word & 0x80000000);
    return choice == 2 ? word : (word & 0x83ffffff) | 0x3e000000;
}

static void check_row(const struct ir_operation *operation, struct random *random)
{
    enum { UNTOUCHED = 77 };
    uint64_t rows[3][WAVE_LANES], results[WAVE_LANES];
    const uint64_t lanes = random_below(random, 2) ? UINT64_MAX : random_next(random);

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        for (uint32_t i = 0; i < 3; i++)
            rows[i][lane] = awkward_word(random);
        rows[0][lane] &= low_mask(operation->src_size);
        results[lane] = UNTOUCHED;
    }
    lanes_evaluate(operation, (const uint64_t *[]){rows[0], rows[1], rows[2]}, lanes, results);
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        const uint64_t srcs[] = {rows[0][lane], rows[1][lane], rows[2][lane]};
        const uint64_t wanted = get_bit(lanes, lane) ? ir_evaluate(operation, srcs) : UNTOUCHED;
        if (results[lane] != wanted)
            REQUIRE(false, "%s of %#" PRIx64 " and %#" PRIx64 " gave %#" PRIx64 ", not %#" PRIx64,
                    ir_ops[operation->op].name, srcs[0], srcs[1], results[lane], wanted);
    }
}

TEST(a_row_is_computed_as_each_of_its_lanes_is)
{
    struct random random = {1};

    for (enum ir_op op = 0; op < IR_OP_COUNT; op++) {
        const struct ir_operation operation = {op, ir_ops[op].size == 1 ? 1 : 32,
                                               op == IR_SELECT ? 1 : 32};
        for (uint32_t i = 0; i < 100 && ir_ops[op].properties & IR_IS_ALU; i++)
            check_row(&operation, &random);
    }
}
