/* Choosing a chip. Machine numbers are from LLVM's AMDGPUUsage. */
#include "isa/target.h"
#include "tests/support/test.h"
#include "util/array.h"

TEST(names_and_overrides_choose_a_chip)
{
    struct target target;
    struct error error;

    REQUIRE(target_parse("gfx803,cus=56,mhz=1050", &target, &error), "%s", error.message);
    CHECK_STRING(target.name, "fiji");
    CHECK_EQUAL(target.cus, 56);
    CHECK_EQUAL(target.mhz, 1050);
    CHECK_EQUAL(target.mem_gbps, 512);
}

TEST(machine_numbers_lead_to_a_chip_of_the_same_generation)
{
    static const uint32_t machines[][2] = {{0x21, GFX6}, {0x3a, GFX6}, {0x24, GFX7}, {0x3b, GFX7},
                                           {0x28, GFX8}, {0x3c, GFX8}, {0x2d, GFX9}, {0x2f, GFX9}};
    for (uint32_t i = 0; i < COUNT_OF(machines); i++)
        CHECK_EQUAL(target_for_elf_machine(machines[i][0])->gfx, machines[i][1]);
    CHECK(!target_for_elf_machine(0x30), "gfx908 is not ours");
}

TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"", "unknown GPU ''"},           {"navi10", "unknown GPU 'navi10'"},
        {"fiji,", "unknown GPU setting"}, {"fiji,cores=4", "'cores'"},
        {"fiji,cus", "from 1 to 128"},    {"fiji,cus=0", "'cus=0'"},
        {"fiji,mhz=-5", "'mhz=-5'"},      {"fiji,mhz=1e3", "'mhz=1e3'"},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        struct target target;
        struct error error = {0};
        CHECK(!target_parse(cases[i][0], &target, &error), "'%s' passed", cases[i][0]);
        CHECK_CONTAINS(error.message, cases[i][1]);
    }
}
