/* Reads and writes, against the manuals' descriptions of the instructions. */
#include "isa/codec.h"
#include "isa/effects.h"
#include "tests/support/test.h"
#include "util/array.h"

static const char *spell(const struct register_list *list)
{
    const char *names = "";

    foreach_register (item, list) {
        const char *name = arena_printf(test_arena(), "%c%u", "?sv"[item->kind], item -> value);
        if (item->kind == OPERAND_SGPR && item->value >= SGPR_M0)
            name = (const char *[]){"m0", "scc", "exec"}[item->value - SGPR_M0];
        else if (operands_overlap(*item, VCC_OPERAND))
            name = "vcc";
        names = arena_printf(test_arena(), "%s%s%s", names, *names ? " " : "", name);
    }
    return names;
}

TEST(implicit_registers_are_listed)
{
    static const struct {
        const char *chip, *text, *reads, *may_read, *writes;
    } cases[] = {
        {"fiji", "s_addc_u32 s0, s1, 5", "s1 scc", "", "s0 scc"},
        {"fiji", "s_cmov_b32 s0, s1", "s1 scc", "s0", "s0"},
        {"fiji", "s_and_saveexec_b64 s[0:1], vcc", "vcc exec", "", "s0 exec scc"},
        {"fiji", "s_cbranch_vccz 1", "vcc", "", ""},
        {"fiji", "s_set_gpr_idx_idx s2", "s2 m0", "", "m0"},
        {"fiji", "s_getreg_b32 s0, hwreg(HW_REG_STATUS)", "", "scc vcc exec", "s0"},
        {"fiji", "v_cmpx_eq_u32 vcc, v0, v1", "v0 v1 exec", "", "vcc exec"},
        {"fiji", "v_readlane_b32 s0, v1, s2", "v1 s2", "", "s0"},
        {"fiji", "v_mov_b32 v0, src_lds_direct", "exec m0", "", "v0"},
        {"fiji", "ds_read_b32 v0, v1", "v1 exec m0", "", "v0"},
        {"vega10", "ds_read_b32 v0, v1", "v1 exec", "", "v0"},
        {"vega10", "ds_read_u16_d16 v0, v1 gds", "v1 exec m0", "v0", "v0"},
        {"fiji", "flat_load_dword v0, v[2:3]", "v2 exec", "s102 m0", "v0"},
        {"vega10", "scratch_load_dword v0, v1, off", "v1 s102 exec", "", "v0"},
        {"vega10", "v_swap_b32 v0, v1", "v1 v0 exec", "v0", "v0 v1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct target target;
        struct error error;
        struct inst inst = {0};

        CHECK(target_parse(cases[i].chip, &target, &error) &&
                  isa_parse(&target, cases[i].text, &inst, &error),
              "%s: %s", cases[i].text, error.message);
        const struct effects got = inst_effects(&target, &inst);
        CHECK(!strcmp(spell(&got.reads), cases[i].reads) &&
                  !strcmp(spell(&got.may_read), cases[i].may_read) &&
                  !strcmp(spell(&got.writes), cases[i].writes),
              "%s reads '%s', may read '%s' and writes '%s'", cases[i].text, spell(&got.reads),
              spell(&got.may_read), spell(&got.writes));
    }
}
