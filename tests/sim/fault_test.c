/* Simulated code is untrusted: whatever it does ends in a report, in both engines. */
#include "tests/sim/rig.h"

/* v[0:1] points to each lane's dword of a 256-byte buffer, and s[0:1] to its start. */
static void expect_fault(const char *code, enum status status, const char *cause, const char *place)
{
    for (uint32_t fast = 0; fast < 2; fast++) {
        struct rig *rig =
            rig_create_with("fiji", (struct gpu_options){.fast = fast, .step_limit = 1000});
        uint64_t address;
        rig_memory(rig, 256, &address);
        rig_set_sgpr64(rig, 0, address);
        rig_ramp(rig, 0, (uint32_t)address, 4);
        rig_ramp(rig, 1, (uint32_t)(address >> 32), 0);

        CHECK(!rig_try(rig, "%s", code), "no fault in: %s", code);
        CHECK_EQUAL(rig->error.status, status);
        CHECK_CONTAINS(rig->error.message, cause);
        CHECK_CONTAINS(rig->error.message, place);
        rig_destroy(rig);
    }
}

TEST(wild_addresses)
{
    expect_fault("v_mov_b32 v1, 0; flat_load_dword v2, v[0:1]", STATUS_FAULT, "load from unmapped",
                 "PC 0x4 (flat_load_dword v2, v[0:1]), wave 0, lane 0");
    expect_fault("v_add_u32 v0, vcc, 4, v0; flat_store_dword v[0:1], v2", STATUS_FAULT,
                 "byte 256 of the 256 in test buffer", "lane 63");
    expect_fault("v_mov_b32 v0, -4; v_mov_b32 v1, -1; flat_store_dwordx4 v[0:1], v[2:5]",
                 STATUS_FAULT, "0xfffffffffffffffc", "PC 0x8");
    expect_fault("s_load_dwordx4 s[4:7], s[0:1], 0x1000", STATUS_FAULT, "memory fault", "PC 0x0");
}

TEST(endless_loop)
{
    expect_fault("s_nop 0\nagain: s_branch again", STATUS_FAULT, "hung", "PC 0x4");
}

TEST(unknown_opcode)
{
    expect_fault("s_nop 0\n.long 0xffffffff", STATUS_FAULT, "unknown opcode", "PC 0x4");
}

TEST(jumps_out_of_the_code)
{
    expect_fault("s_branch 1", STATUS_FAULT, "past the end", "PC 0x8");
    expect_fault("s_branch 100", STATUS_FAULT, "", "PC 0x0");
    expect_fault("s_setpc_b64 s[2:3]", STATUS_FAULT, "jump to 0x0,", "PC 0x0");
    expect_fault("s_setpc_b64 s[0:1]", STATUS_FAULT, "past the end", "PC 0x100000100");
}

TEST(unsupported_instructions_are_named)
{
    expect_fault("ds_ordered_count v2, v3 gds", STATUS_UNSUPPORTED, "ds_ordered_count is not",
                 "PC 0x0");
}

TEST(allocations_do_not_overlap)
{
    struct memory memory = {0};
    struct error error;

    CU_ASSERT_TRUE(memory_map(&memory, 0x100000010, 0x20, "first", &error));
    CU_ASSERT_FALSE(memory_map(&memory, 0x100000038, 8, "second", &error));
    CHECK_CONTAINS(error.message, "overlaps first");
    CU_ASSERT_FALSE(memory_map(&memory, 0x1000, 0x200000000, "around", &error));
    CU_ASSERT(memory_allocate(&memory, 4, "elsewhere", &error) > 0x100000040);
    CU_ASSERT_PTR_NOT_NULL(memory_bytes(&memory, 0x10000002c, 4));
    CU_ASSERT_PTR_NULL(memory_bytes(&memory, 0x10000002d, 4));
    CU_ASSERT_PTR_NULL(memory_bytes(&memory, 0x10000000c, 4));
    CU_ASSERT_PTR_NOT_NULL(memory_line_bytes(&memory, 0x100000000, 64));
    memory_release(&memory, 0x100000010);
    CU_ASSERT_PTR_NULL(memory_bytes(&memory, 0x100000010, 1));
    memory_free(&memory);
}
