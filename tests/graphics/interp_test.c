/* v_interp, by the Vega manual's section 10.3.2 and CLRX's description of the layout in LDS. */
#include "tests/graphics/canvas.h"

/* Three primitives, from quads 0, 1 and 15, with their parameters at byte 64. */
static struct rig *create_rig(const char *chip)
{
    struct rig *rig = rig_create(chip, RIG_FAST);

    rig->sgpr[SGPR_M0] = 1 << 30 | 1 << 16 | 64;
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        rig->vgpr[0][lane] = f32_bits((float)lane / 4);
        rig->vgpr[1][lane] = f32_bits(0.5f);
    }
    return rig;
}

static void set_dword(struct rig *rig, uint32_t dword, uint32_t bits)
{
    memcpy(&rig->lds[64 + 4 * dword], &bits, sizeof bits);
}

TEST(each_quad_reads_its_own_primitive)
{
    static const char *const chips[] = {"tahiti", "hawaii", "fiji", "vega10"};

    for (uint32_t n = 0; n < COUNT_OF(chips); n++) {
        struct rig *rig = create_rig(chips[n]);
        for (uint32_t dword = 0; dword < 72; dword++)
            set_dword(rig, dword, f32_bits((float)dword));
        rig_set_sgpr64(rig, SGPR_EXEC, ~UINT64_C(0x20));
        rig_run(rig, "v_interp_p1_f32 v2, v0, attr1.z; v_interp_p2_f32 v2, v1, attr1.z;"
                     "v_interp_mov_f32 v3, p0, attr1.y; v_interp_mov_f32 v4, p10, attr0.w;"
                     "v_interp_mov_f32 v5, p20, attr0.x; v_interp_mov_f32 v6, p0, attr32.x");
        foreach_lane (lane, ~UINT64_C(0x20)) {
            float record = lane < 4 ? 0 : lane < 60 ? 12 : 24, next = record + 36;
            CHECK_NEAR(f32_from_bits(rig->vgpr[2][lane]),
                       next + 4 + (next + 5) * (float)lane / 4 + (next + 10) / 2, 0);
            CHECK_EQUAL(rig->vgpr[3][lane], f32_bits(next + 2));
            CHECK_EQUAL(rig->vgpr[4][lane], f32_bits(record + 7));
            CHECK_EQUAL(rig->vgpr[5][lane], f32_bits(record + 8));
            CHECK_EQUAL(rig->vgpr[6][lane], 0); /* beyond the wave's LDS */
        }
        CHECK_EQUAL(rig->vgpr[2][5] | rig->vgpr[3][5], 0);
        rig_destroy(rig);
    }
}

TEST(the_long_encoding_has_modifiers)
{
    struct rig *rig = create_rig("fiji");

    set_dword(rig, 0, f32_bits(1));
    set_dword(rig, 1, f32_bits(3));
    set_dword(rig, 8, f32_bits(8));
    rig_run(rig,
            "v_interp_p1_f32_e64 v2, -v0, attr0.x mul:2; v_interp_p1_f32_e64 v3, v0, attr0.x clamp;"
            "v_mov_b32 v4, 1.0; v_interp_p2_f32_e64 v4, -|v1|, attr0.x div:2");
    CHECK_EQUAL(rig->vgpr[2][2], f32_bits((1 - 1.5f) * 2));
    CHECK_EQUAL(rig->vgpr[3][2], f32_bits(1));
    CHECK_EQUAL(rig->vgpr[4][2], f32_bits((1 - 4) / 2.0f));
    rig_destroy(rig);
}

TEST(half_attributes_come_two_to_a_dword)
{
    struct rig *rig = create_rig("vega10");

    set_dword(rig, 0, 0x40003c00); /* P0: 2 and 1 */
    set_dword(rig, 1, 0x44004200); /* P10: 4 and 3 */
    set_dword(rig, 8, 0x4800c000); /* P20: 8 and -2 */
    rig_ramp(rig, 5, 0x12345678, 0);
    rig_ramp(rig, 6, 0x12345678, 0);
    rig_ramp(rig, 7, 0x45004600, 0); /* 5 and 6 */
    rig_run(rig, "v_interp_p1ll_f16 v2, v0, attr0.x; v_interp_p1ll_f16 v3, v0, attr0.x high;"
                 "v_interp_p1lv_f16 v4, v0, attr0.x, v7 high; v_interp_p2_f16 v5, v1, attr0.x, v2;"
                 "v_interp_p2_legacy_f16 v6, v1, attr0.x, v3 high");
    CHECK_EQUAL(rig->vgpr[2][2], f32_bits(2.5f));
    CHECK_EQUAL(rig->vgpr[3][2], f32_bits(4));
    CHECK_EQUAL(rig->vgpr[4][2], f32_bits(7));
    CHECK_EQUAL(rig->vgpr[5][2], 0x12343e00); /* 1.5, and the other half stays */
    CHECK_EQUAL(rig->vgpr[6][2], 0x00004800); /* 8 */
    rig_destroy(rig);
}
