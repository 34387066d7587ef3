/* The worked examples in chapter 12 of the Vega manual, bit for bit, and the instruction sequences
 * that the manuals describe, against the host's arithmetic. */
#include <inttypes.h>

#include "isa/fields.h"
#include "tests/semantics/number.h"
#include "tests/semantics/snippet.h"

#define SOURCES(...)                       \
    COUNT_OF(((uint32_t[]){__VA_ARGS__})), \
    {                                      \
        __VA_ARGS__                        \
    }

/* Each result stands under its source. */
static const struct example {
    enum opcode op;
    uint32_t count, sources[7], results[7];
} examples[] = {
    /* clang-format off */
    {OP_s_bcnt0_i32_b32,
     SOURCES(0x00000000, 0xcccccccc, 0xffffffff),
            {        32,         16,          0}},
    {OP_s_bcnt1_i32_b32,
     SOURCES(0x00000000, 0xcccccccc, 0xffffffff),
            {         0,         16,         32}},
    {OP_s_ff0_i32_b32,
     SOURCES(0xaaaaaaaa, 0x55555555, 0x00000000, 0xffffffff, 0xfffeffff),
            {         0,          1,          0, 0xffffffff,         16}},
    {OP_s_ff1_i32_b32,
     SOURCES(0xaaaaaaaa, 0x55555555, 0x00000000, 0xffffffff, 0x00010000),
            {         1,          0, 0xffffffff,          0,         16}},
    {OP_s_flbit_i32_b32,
     SOURCES(0x00000000, 0x0000cccc, 0xffff3333, 0x7fffffff, 0x80000000, 0xffffffff),
            {0xffffffff,         16,          0,          1,          0,          0}},
    {OP_s_flbit_i32,
     SOURCES(0x00000000, 0x0000cccc, 0xffff3333, 0x7fffffff, 0x80000000, 0xffffffff),
            {0xffffffff,         16,         16,          1,          1, 0xffffffff}},
    {OP_s_abs_i32,
     SOURCES(0x00000001, 0x7fffffff, 0x80000000, 0x80000001, 0x80000002, 0xffffffff),
            {0x00000001, 0x7fffffff, 0x80000000, 0x7fffffff, 0x7ffffffe, 0x00000001}},
    {OP_v_exp_f32,
     SOURCES(0xff800000, 0x80000000, 0x7f800000),
            {0x00000000, 0x3f800000, 0x7f800000}},
    {OP_v_log_f32,
     SOURCES(0xff800000, 0xbf800000, 0x80000000, 0x00000000, 0x3f800000, 0x7f800000),
            {0xffc00000, 0xffc00000, 0xff800000, 0xff800000, 0x00000000, 0x7f800000}},
    {OP_v_rcp_f32,
     SOURCES(0xff800000, 0xc0000000, 0x80000000, 0x00000000, 0x7f800000),
            {0x80000000, 0xbf000000, 0xff800000, 0x7f800000, 0x00000000}},
    {OP_v_rsq_f32,
     SOURCES(0xff800000, 0x80000000, 0x00000000, 0x40800000, 0x7f800000),
            {0xffc00000, 0xff800000, 0x7f800000, 0x3f000000, 0x00000000}},
    {OP_v_sqrt_f32,
     SOURCES(0xff800000, 0x80000000, 0x00000000, 0x40800000, 0x7f800000),
            {0xffc00000, 0x80000000, 0x00000000, 0x40000000, 0x7f800000}},
    {OP_v_sin_f32,
     SOURCES(0xff800000, 0xff7fffff, 0x80000000, 0x3e800000, 0x7f800000),
            {0xffc00000, 0x00000000, 0x80000000, 0x3f800000, 0xffc00000}},
    {OP_v_cos_f32,
     SOURCES(0xff800000, 0xff7fffff, 0x80000000, 0x3e800000, 0x7f800000),
            {0xffc00000, 0x3f800000, 0x3f800000, 0x00000000, 0xffc00000}},
    {OP_v_ffbh_u32,
     SOURCES(0x00000000, 0x800000ff, 0x100000ff, 0x0000ffff, 0x00000001),
            {0xffffffff,          0,          3,         16,         31}},
    {OP_v_ffbl_b32,
     SOURCES(0x00000000, 0xff000001, 0xff000008, 0xffff0000, 0x80000000),
            {0xffffffff,          0,          3,         16,         31}},
    {OP_v_ffbh_i32,
     SOURCES(0x00000000, 0x40000000, 0x80000000, 0x0fffffff, 0xffff0000, 0xfffffffe, 0xffffffff),
            {0xffffffff,          1,          1,          4,         16,         31, 0xffffffff}},
    {OP_v_rcp_f16,
     SOURCES(0xfc00, 0xc000, 0x8000, 0x0000, 0x7c00),
            {0x8000, 0xb800, 0xfc00, 0x7c00, 0x0000}},
    {OP_v_sqrt_f16,
     SOURCES(0xfc00, 0x8000, 0x0000, 0x4400, 0x7c00),
            {0xfe00, 0x8000, 0x0000, 0x4000, 0x7c00}},
    {OP_v_rsq_f16,
     SOURCES(0xfc00, 0x8000, 0x0000, 0x4400, 0x7c00),
            {0xfe00, 0xfc00, 0x7c00, 0x3800, 0x0000}},
    {OP_v_log_f16,
     SOURCES(0xfc00, 0xbc00, 0x8000, 0x0000, 0x3c00, 0x7c00),
            {0xfe00, 0xfe00, 0xfc00, 0xfc00, 0x0000, 0x7c00}},
    {OP_v_exp_f16,
     SOURCES(0xfc00, 0x8000, 0x7c00),
            {0x0000, 0x3c00, 0x7c00}},
    {OP_v_sin_f16,
     SOURCES(0xfc00, 0xfbff, 0x8000, 0x3400, 0x7bff, 0x7c00),
            {0xfe00, 0x0000, 0x8000, 0x3c00, 0x0000, 0xfe00}},
    {OP_v_cos_f16,
     SOURCES(0xfc00, 0xfbff, 0x8000, 0x3400, 0x7bff, 0x7c00),
            {0xfe00, 0x3c00, 0x3c00, 0x0000, 0x3c00, 0xfe00}},
    /* clang-format on */
};

static void check_example(struct chip *chip, const struct example *example)
{
    struct rig *rig = chip->rig;
    const char *name = opcode_info(example->op)->name;
    bool scalar = name[0] == 's';

    if (!opcode_exists(example->op, chip->target))
        return;
    for (uint32_t i = 0; i < example->count; i++) {
        rig->sgpr[1] = example->sources[i];
        rig_run(rig, "%s %c0, s1", name, name[0]);

        uint32_t result = scalar ? rig->sgpr[0] : rig->vgpr[0][i];
        CHECK(result == example->results[i], "%s: %s of %#x is %#x, not %#x", chip->name, name,
              rig->sgpr[1], result, example->results[i]);
    }
}

static void check_examples(struct chip *chip)
{
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        check_example(chip, &examples[i]);
}

TEST(one_source)
{
    on_every_chip(check_examples);
}

#define IN_IEEE_MODE "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1;"
#define READ_RESULTS "; v_readfirstlane_b32 s0, v1; v_readfirstlane_b32 s1, v2"

TEST(several_sources)
{
    static const struct snippet snippets[] = {
        {"s_absdiff_i32 s0, 2, 5; s_absdiff_i32 s1, -1, 0", 3, 1},
        {"s_absdiff_i32 s0, 0x80000000, 0; s_absdiff_i32 s1, 0x80000000, 1", 0x80000000,
         0x7fffffff},
        {"s_absdiff_i32 s0, 0x80000000, -1; s_absdiff_i32 s1, 0x80000000, -2", 0x7fffffff,
         0x7ffffffe},
        {"v_mbcnt_lo_u32_b32 v1, -1, 0; v_mbcnt_hi_u32_b32 v1, -1, v1;"
         "v_readlane_b32 s0, v1, 7; v_readlane_b32 s1, v1, 63",
         7, 63},
        /* The models accept any NaN; these are the places where the manual says which. */
        {IN_IEEE_MODE "v_mov_b32 v3, 0x7f800001; v_mov_b32 v4, 0xff800002;"
                      "v_min_f32 v1, v3, v4; v_max_f32 v2, 1.0, v4" READ_RESULTS,
         0x7fc00001, 0xffc00002},
        {"v_mov_b32 v3, 0x7f800001; v_mov_b32 v4, 0xff800002; v_div_fixup_f32 v1, 1.0, v3, v4;"
         "v_div_fixup_f32 v2, 1.0, v3, 1.0" READ_RESULTS,
         0xffc00002, 0x7fc00001},
        {"v_div_fixup_f64 v[1:2], 1.0, 0, 0" READ_RESULTS, 0, 0xfff80000},
        {"v_div_fixup_f32 v1, 1.0, 0, 0; v_div_fixup_f16 v2, 1.0, 0, 0" READ_RESULTS, 0xffc00000,
         0xfe00, GFX8},
        /* (1 + 2^-12)^2 - 1 has a last bit that only the fused form keeps. */
        {"v_mov_b32 v3, 0x3f800800; v_mad_f32 v1, v3, v3, -1.0;"
         "v_fma_f32 v2, v3, v3, -1.0" READ_RESULTS,
         0x3a000000, 0x3a000400},
        /* 0.75 * 2 is clamped; clamped first, it would be 1.5. */
        {"v_mov_b32 v3, 0x3f400000; v_add_f32 v1, v3, 0 clamp mul:2;"
         "v_add_f32 v2, -|v3|, 4.0 clamp div:2" READ_RESULTS,
         0x3f800000, 0x3f800000},
    };
    check_snippets(snippets, COUNT_OF(snippets));
}

/* LLVM's expansions of v[0:1] = v[2:3] / v[4:5]. Where a shader flushes f32 denormals, LLVM turns
 * them on for the refinement alone. */
static const char divide_f32[] =
    "v_div_scale_f32 v6, s[2:3], v4, v4, v2; v_div_scale_f32 v8, vcc, v2, v4, v2; v_rcp_f32 v10, v6;"
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3;"
    "v_fma_f32 v12, -v6, v10, 1.0; v_fma_f32 v10, v12, v10, v10; v_mul_f32 v12, v8, v10;"
    "v_fma_f32 v14, -v6, v12, v8; v_fma_f32 v12, v14, v10, v12; v_fma_f32 v6, -v6, v12, v8;"
    "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s0;"
    "v_div_fmas_f32 v6, v6, v10, v12; v_div_fixup_f32 v0, v6, v4, v2";
static const char divide_f64[] =
    "v_div_scale_f64 v[6:7], s[2:3], v[4:5], v[4:5], v[2:3]; v_rcp_f64 v[8:9], v[6:7];"
    "v_fma_f64 v[10:11], -v[6:7], v[8:9], 1.0; v_fma_f64 v[8:9], v[8:9], v[10:11], v[8:9];"
    "v_div_scale_f64 v[10:11], vcc, v[2:3], v[4:5], v[2:3];"
    "v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0; v_fma_f64 v[8:9], v[8:9], v[12:13], v[8:9];"
    "v_mul_f64 v[12:13], v[10:11], v[8:9]; v_fma_f64 v[6:7], -v[6:7], v[12:13], v[10:11];"
    "v_div_fmas_f64 v[6:7], v[6:7], v[8:9], v[12:13];"
    "v_div_fixup_f64 v[0:1], v[6:7], v[4:5], v[2:3]";

static uint64_t lane_pair(const struct rig *rig, uint32_t vgpr, uint32_t lane)
{
    return rig->vgpr[vgpr][lane] | (uint64_t)rig->vgpr[vgpr + 1][lane] << 32;
}

static bool check_quotient(const struct chip *chip, enum operand_type type, bool flushes,
                           uint32_t lane)
{
    uint64_t numerator = lane_pair(chip->rig, 2, lane), denominator = lane_pair(chip->rig, 4, lane);
    uint64_t actual = lane_pair(chip->rig, 0, lane) & low_mask(width_of(type));
    real x = real_of(numerator, type), y = real_of(denominator, type);
    real wanted = type == TYPE_F32 ? (float)x / (float)y : (double)x / (double)y;

    if (flushes && (is_denormal(x, type) || is_denormal(y, type) || is_denormal(x / y, type)))
        return true;
    return CHECK(isnan(wanted) ? isnan(real_of(actual, type)) : actual == bits_of(wanted, type),
                 "%s, MODE %#x: %#" PRIx64 " / %#" PRIx64 " is %#" PRIx64 ", not %#" PRIx64,
                 chip->name, chip->rig->mode, numerator, denominator, actual,
                 bits_of(wanted, type));
}

static void check_division(struct chip *chip, enum opcode op)
{
    struct rig *rig = chip->rig;
    enum operand_type type = opcode_info(op)->dst;
    bool agrees = true;

    for (uint32_t round = 0; round < 200 && agrees; round++) {
        bool flushes = type == TYPE_F32 && round % 2;

        rig->sgpr[0] = flushes ? 0 : 3;
        rig->mode = MODE_GRAPHICS_DEFAULT | MODE_IEEE | rig->sgpr[0] << 4;
        for (uint32_t i = 0; i < 2 * WAVE_LANES; i++) {
            uint64_t value = any_value(&chip->random, type);
            rig->vgpr[2 + i % 2 * 2][i / 2] = (uint32_t)value;
            rig->vgpr[3 + i % 2 * 2][i / 2] = (uint32_t)(value >> 32);
        }
        rig_run(rig, "%s", type == TYPE_F32 ? divide_f32 : divide_f64);
        for (uint32_t lane = 0; lane < WAVE_LANES && agrees; lane++)
            agrees = check_quotient(chip, type, flushes, lane);
    }
}

TEST(division_steps_round_correctly)
{
    on_every_opcode("v_div_fmas_*", check_division);
}
