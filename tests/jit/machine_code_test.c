/* Translated code leaves the registers, the memory, the count of instructions and the faults that
 * the interpreter does. */
#include "isa/descriptor.h"
#include "tests/jit/pair.h"
#include "tests/jit/random_program.h"
#include "tests/jit/rounds.h"

/* Each round gives each opcode to one chip. */
TEST(every_valu_opcode)
{
    for (uint32_t seed = 0; seed < test_rounds() * PAIR_CHIPS; seed++) {
        struct pair pair = pair_create(seed);
        struct random random = {seed};

        for (enum opcode opcode = (seed + seed / PAIR_CHIPS) % PAIR_CHIPS; opcode < OP_COUNT;) {
            pair_set_mode(&pair, random_mode(&random), CODE_DUMPED);
            pair_compare(&pair, &random,
                         observed_opcodes(pair.target, &random, &opcode, PAIR_CHIPS));
        }
        pair_destroy(&pair);
    }
}

/* LLVM would fold these as if the host kept denormals and rounded to nearest. */
TEST(arithmetic_obeys_mode_although_its_operands_are_known)
{
    static const char program[] =
        "v_mov_b32 v0, 1; v_cmp_eq_f32 s[0:1], 0, v0; v_floor_f32 v16, -v0; v_cvt_f64_f32 v[18:19], v0\n"
        "v_mov_b32 v1, 0x1000001; v_cvt_f32_i32 v20, v1; v_cvt_f32_u32 v21, v1\n"
        "v_cmp_lt_f32 vcc, v2, v3; v_cndmask_b32 v22, v3, v2, vcc; v_fract_f32 v23, v2\n"
        "v_cvt_f64_f32 v[24:25], v4; v_cvt_f32_f64 v26, v[24:25]; v_mul_f32 v27, 1.0, v4\n"
        "v_mul_f32 v28, s2, v0; s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 6), 0x31\n"
        "v_mul_f32 v29, s2, v0; v_cvt_f32_i32 v30, v1; v_cmp_eq_f32 s[4:5], 0, v0";
    static const uint32_t modes[] = {0, 0xf0, 0x15, 0x2a};

    for (uint32_t seed = 0; seed < 2 * COUNT_OF(modes); seed++) {
        struct pair pair = pair_create(seed + 1);
        pair_set_mode(&pair, modes[seed % COUNT_OF(modes)], CODE_DUMPED);
        pair_compare(&pair, &(struct random){seed}, program);
        pair_destroy(&pair);
    }
}

TEST(random_programs)
{
    for (uint32_t seed = 0; seed < test_rounds() * 2 * PAIR_CHIPS; seed++) {
        struct pair pair = pair_create_on(seed % 4 == 3 ? RIG_ACCURATE : RIG_FAST, seed);
        struct random random = {seed};

        pair.has_local_ids = true;
        pair_set_mode(&pair, random_mode(&random), seed % 2 ? CODE_LAUNCHED : CODE_DUMPED);
        pair_compare(&pair, &random, random_program(pair.target, &random));
        pair_destroy(&pair);
    }
}

/* The first slice meets the second load's fault before the last slice meets the first one's. */
TEST(a_wild_address_is_reported_with_its_pc_and_lane)
{
    struct pair pair = pair_create(2);
    struct rig *rig = pair.rigs[1];

    for (uint32_t n = 0; n < 4; n += 2) {
        rig_ramp(rig, n, (uint32_t)pair.address, 4);
        rig_ramp(rig, n + 1, (uint32_t)(pair.address >> 32), 0);
    }
    rig->vgpr[1][60] = rig->vgpr[3][1] = 77;
    CHECK(!rig_try(rig, "s_nop 0; flat_load_dword v4, v[0:1]; flat_load_dword v5, v[2:3]"),
          "no fault");
    CHECK_CONTAINS(rig->error.message, "at PC 0x4 (flat_load_dword v4, v[0:1]), wave 0, lane 60");
    pair_destroy(&pair);
}

/* Lane 40's first dword is beyond the buffer, and so is lane 2's second. */
TEST(a_fault_in_pieces_names_the_first_lane)
{
    struct pair pair = pair_create(3);

    for (uint32_t side = 0; side < 2; side++) {
        struct rig *rig = pair.rigs[side];
        buffer_descriptor_pack(GFX9,
                               &(struct buffer_descriptor){.address = pair.address,
                                                           .num_records = UINT32_MAX,
                                                           .swizzle = true,
                                                           .add_tid = true,
                                                           .element_bytes = 4,
                                                           .index_stride = WAVE_LANES},
                               rig->sgpr);
        rig->vgpr[0][2] = PAIR_BUFFER_BYTES / WAVE_LANES - 4;
        rig->vgpr[0][40] = PAIR_BUFFER_BYTES / WAVE_LANES;
        CHECK(!rig_try(rig, "buffer_load_dwordx2 v[2:3], v0, s[0:3], 0 offen"), "no fault");
        CHECK_CONTAINS(rig->error.message, "wave 0, lane 2");
    }
    pair_destroy(&pair);
}

TEST(an_endless_loop_is_reported_with_its_pc)
{
    struct pair pair = pair_create(2);

    CHECK(!rig_try(pair.rigs[1], "s_nop 0; again: v_add_f32 v0, 1.0, v0; s_branch again"),
          "it ended");
    CHECK_CONTAINS(pair.rigs[1]->error.message, "the GPU hung");
    CHECK_CONTAINS(pair.rigs[1]->error.message, "at PC 0x4 ");
    pair_destroy(&pair);
}
