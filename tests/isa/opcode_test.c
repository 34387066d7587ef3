/* The columns of the opcode table that no encoding shows, and the values of constants. */
#include "isa/fields.h"
#include "tests/isa/witness.h"

TEST(a_compare_is_true_for_the_relations_in_its_name)
{
    enum { L = RELATION_LESS, E = RELATION_EQUAL, G = RELATION_GREATER, U = RELATION_UNORDERED };
    static const struct {
        const char *name;
        uint32_t relations;
    } conditions[] = {
        {"_f_", 0},           {"_lt_", L},          {"_eq_", E},
        {"_le_", L | E},      {"_gt_", G},          {"_lg_", L | G},
        {"_ne_", L | G},      {"_ge_", G | E},      {"_o_", L | E | G},
        {"_t_", L | E | G},   {"_u_", U},           {"_nge_", L | U},
        {"_nlg_", E | U},     {"_ngt_", L | E | U}, {"_nle_", G | U},
        {"_neq_", L | G | U}, {"_nlt_", G | E | U}, {"_tru_", L | E | G | U},
    };
    for (enum opcode op = 0; op < OP_COUNT; op++)
        for (size_t i = 0; opcode_info(op)->format == FORMAT_VOPC && i < COUNT_OF(conditions); i++)
            if (strstr(opcode_info(op)->name, conditions[i].name))
                CHECK(opcode_relations(op) == conditions[i].relations, "%s", opcode_info(op)->name);
}

TEST(a_memory_row_has_registers_for_its_bytes)
{
    for (enum opcode op = 0; op < OP_COUNT; op++) {
        const struct opcode_info *info = opcode_info(op);
        uint32_t bytes = info->bytes * (info->access & ACCESS_PAIR ? 2 : 1);
        CHECK(!info->atomic == !(info->flags & OPCODE_ATOMIC), "%s", info->name);
        if (bytes && info->dst && !(info->access & ACCESS_D16))
            CHECK(type_dwords(info->dst) == divide_up(bytes, 4), "%s", info->name);
    }
}

TEST(inline_constants_have_the_values_of_the_manual)
{
    CHECK_EQUAL(inline_value(192, TYPE_I32), 64);
    CHECK_EQUAL(inline_value(193, TYPE_F32), UINT32_MAX);
    CHECK_EQUAL(inline_value(208, TYPE_B64), (uint64_t)-16);
    CHECK_EQUAL(inline_value(241, TYPE_F16), 0xb800);
    CHECK_EQUAL(inline_value(244, TYPE_U32), f32_bits(2.0F));
    CHECK_EQUAL(inline_value(247, TYPE_F64), f64_bits(-4.0));
    CHECK_EQUAL(inline_value(248, TYPE_F32), f32_bits(0.15915494F));
}

TEST(a_constant_is_inline_or_a_literal_or_impossible)
{
    CHECK_EQUAL(constant_operand(0x3e22f983, TYPE_F32, GFX8).kind, OPERAND_INLINE);
    CHECK_EQUAL(constant_operand(0x3e22f983, TYPE_F32, GFX7).kind, OPERAND_LITERAL);
    CHECK_EQUAL(constant_operand(f64_bits(1.5), TYPE_F64, GFX8).value, 0x3ff80000);
    CHECK_EQUAL(constant_operand(f64_bits(0.1), TYPE_F64, GFX8).kind, OPERAND_NONE);
    CHECK_EQUAL(constant_operand((uint64_t)-17, TYPE_I64, GFX8).kind, OPERAND_LITERAL);
    CHECK_EQUAL(constant_operand((uint64_t)-17, TYPE_U64, GFX8).kind, OPERAND_NONE);
    CHECK_EQUAL(constant_operand(UINT32_MAX, TYPE_U64, GFX8).kind, OPERAND_LITERAL);
}
