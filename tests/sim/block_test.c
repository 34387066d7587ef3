/* A FLAT or GLOBAL instruction moves a whole wave's consecutive dwords as one block, but only from
 * the second time that it runs, when it knows its allocation. */
#include "tests/sim/rig.h"
#include "util/array.h"

enum { BUFFER_BYTES = 1024, IMMEDIATE = 8, ODD_LANE = 37, DATA = 4 };

/* v0 is an offset from s[0:1], and v[2:3] an address. */
static const struct {
    const char *text;
    bool has_base;
} instructions[] = {
    {"flat_load_dword v4, v[2:3]", false},        {"flat_store_dword v[2:3], v4", false},
    {"global_load_dword v4, v[2:3], off", false}, {"global_store_dword v[2:3], v4, off", false},
    {"global_load_dword v4, v0, s[0:1]", true},   {"global_store_dword v0, v4, s[0:1]", true},
};

/* What happens between the two runs, which moves the block from the buffer's start to `start`. */
static const struct change {
    const char *text;
    uint32_t start;
    bool faults_by_address, faults_with_base;
} changes[] = {
    {"s_nop 0", 64},
    {"s_nop 0", 3},
    {"s_nop 0", BUFFER_BYTES - VGPR_BYTES},
    {"s_nop 0", BUFFER_BYTES - VGPR_BYTES + 4, true, true},
    {"s_bitset0_b32 exec_hi, 5", 64},
    {"s_setvskip 1, 0", 64},
    {"v_add_u32 v0, v0, v1; v_add_u32 v2, v2, v1", 64},
    {"v_add_u32 v3, v3, v1", 64, true, false},
    /* The first lanes stay where they are, and the offsets of the others wrap. */
    {"v_add_u32 v0, -128, v0; s_add_u32 s0, s0, 128; s_addc_u32 s1, s1, -1", 64, false, true},
};

/* v1 is 4 in one lane, and 0 in the others. Returns the buffer. */
static const void *run_twice(struct rig *rig, const char *text, const struct change *change,
                             bool faults)
{
    uint64_t address;

    rig_memory(rig, 1, &address); /* so that the buffer does not start at a multiple of 4 GiB */
    uint32_t *memory = rig_memory(rig, BUFFER_BYTES, &address);
    for (uint32_t i = 0; i < BUFFER_BYTES / 4; i++)
        memory[i] = 0x01010101 * i;
    address -= IMMEDIATE;
    rig_set_sgpr64(rig, 0, address);
    rig_ramp(rig, 0, 0, 4);
    rig->vgpr[1][ODD_LANE] = 4;
    rig_ramp(rig, 2, (uint32_t)address, 4);
    rig_ramp(rig, 3, (uint32_t)(address >> 32), 0);
    rig_ramp(rig, DATA, 1000, 1);
    const bool finished = rig_try(rig,
                                  "again: %s offset:%d; s_waitcnt 0\n"
                                  "s_xor_b32 s2, s2, 1; s_cbranch_scc0 done\n"
                                  "v_add_u32 v0, %u, v0; v_add_u32 v2, %u, v2; v_not_b32 v4, v4\n"
                                  "%s; s_nop 4; s_branch again\n"
                                  "done:",
                                  text, IMMEDIATE, change->start, change->start, change->text);
    CHECK(finished != faults, "%s after %s: %s", text, change->text,
          finished ? "no fault" : rig->error.message);
    return memory;
}

TEST(blocks_match_the_long_way)
{
    for (uint32_t i = 0; i < COUNT_OF(instructions) * COUNT_OF(changes); i++) {
        const char *text = instructions[i / COUNT_OF(changes)].text;
        const struct change *change = &changes[i % COUNT_OF(changes)];
        const bool faults = instructions[i / COUNT_OF(changes)].has_base
                                ? change->faults_with_base
                                : change->faults_by_address;
        struct rig *fast = rig_create("vega10", RIG_FAST),
                   *accurate = rig_create("vega10", RIG_ACCURATE);
        const void *got = run_twice(fast, text, change, faults);
        const void *wanted = run_twice(accurate, text, change, faults);

        CHECK(faults || (!memcmp(got, wanted, BUFFER_BYTES) &&
                         !memcmp(fast->vgpr[DATA], accurate->vgpr[DATA], VGPR_BYTES)),
              "%s differs at %u after %s", text, change->start, change->text);
        rig_destroy(fast);
        rig_destroy(accurate);
    }
}
