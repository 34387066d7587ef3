/* LLVM's expansions of division give the host's correctly rounded quotients, over the whole range.
 */
#include <inttypes.h>
#include <math.h>

#include "isa/fields.h"
#include "tests/sim/rig.h"
#include "util/random.h"

enum { WAVES = 200, MODE_HSA = 0xf0 | MODE_DX10_CLAMP | MODE_IEEE };

/* v4 = v0 / v2 */
static const char divide_f32[] = "v_div_scale_f32 v6, s[0:1], v2, v2, v0\n"
                                 "v_div_scale_f32 v8, vcc, v0, v2, v0\n"
                                 "v_rcp_f32 v10, v6\n"
                                 "v_fma_f32 v12, -v6, v10, 1.0\n"
                                 "v_fma_f32 v10, v12, v10, v10\n"
                                 "v_mul_f32 v12, v8, v10\n"
                                 "v_fma_f32 v14, -v6, v12, v8\n"
                                 "v_fma_f32 v12, v14, v10, v12\n"
                                 "v_fma_f32 v14, -v6, v12, v8\n"
                                 "v_div_fmas_f32 v4, v14, v10, v12\n"
                                 "v_div_fixup_f32 v4, v4, v2, v0";

/* v[4:5] = v[0:1] / v[2:3] */
static const char divide_f64[] = "v_div_scale_f64 v[6:7], s[0:1], v[2:3], v[2:3], v[0:1]\n"
                                 "v_div_scale_f64 v[8:9], vcc, v[0:1], v[2:3], v[0:1]\n"
                                 "v_rcp_f64 v[10:11], v[6:7]\n"
                                 "v_fma_f64 v[12:13], -v[6:7], v[10:11], 1.0\n"
                                 "v_fma_f64 v[10:11], v[10:11], v[12:13], v[10:11]\n"
                                 "v_fma_f64 v[12:13], -v[6:7], v[10:11], 1.0\n"
                                 "v_fma_f64 v[10:11], v[10:11], v[12:13], v[10:11]\n"
                                 "v_mul_f64 v[12:13], v[8:9], v[10:11]\n"
                                 "v_fma_f64 v[14:15], -v[6:7], v[12:13], v[8:9]\n"
                                 "v_div_fmas_f64 v[4:5], v[14:15], v[10:11], v[12:13]\n"
                                 "v_div_fixup_f64 v[4:5], v[4:5], v[2:3], v[0:1]";

/* The exponent is near 0, near either end, or anywhere; short fractions make ties. */
static uint64_t random_float(struct random *random, uint32_t width, bool ordinary)
{
    const uint32_t fraction_bits = width == 32 ? 23 : 52, top = low_mask(width - 1 - fraction_bits);
    const uint32_t near = random_below(random, fraction_bits);
    const uint32_t exponents[] = {top / 2 + near, 0, near, top - near / 4,
                                  random_below(random, top)};
    uint64_t bits = random_next(random),
             exponent = exponents[ordinary ? 0 : random_below(random, 5)];
    uint64_t fraction = bits & low_mask(fraction_bits) & ~low_mask(bits >> 62 ? 0 : 2 * near);

    return (bits >> 61 & 1) << (width - 1) | exponent << fraction_bits | fraction;
}

static uint64_t pair_at(const struct rig *rig, uint32_t vgpr, uint32_t lane)
{
    return rig->vgpr[vgpr][lane] | (uint64_t)rig->vgpr[vgpr + 1][lane] << 32;
}

static bool quotient_is_right(const struct rig *rig, uint32_t width, uint32_t lane)
{
    double got = f64_from_bits(pair_at(rig, 4, lane));
    double wanted = f64_from_bits(pair_at(rig, 0, lane)) / f64_from_bits(pair_at(rig, 2, lane));

    if (width == 32) {
        got = f32_from_bits(rig->vgpr[4][lane]);
        wanted = f32_from_bits(rig->vgpr[0][lane]) / f32_from_bits(rig->vgpr[2][lane]);
    }
    return CHECK(isnan(wanted) ? isnan(got) : f64_bits(got) == f64_bits(wanted),
                 "0x%" PRIx64 " / 0x%" PRIx64 " is %a, not %a", pair_at(rig, 0, lane),
                 pair_at(rig, 2, lane), got, wanted);
}

static void check_division(const char *code, uint32_t width)
{
    struct rig *rig = rig_create("vega10", RIG_FAST);
    struct random random = {width};
    bool right = true;

    rig->mode = MODE_HSA;
    for (uint32_t wave = 0; wave < WAVES && right; wave++) {
        for (uint32_t i = 0; i < 2 * WAVE_LANES; i++) {
            uint64_t bits = random_float(&random, width, wave % 8 == 0);
            rig->vgpr[i % 2 * 2][i / 2] = (uint32_t)bits;
            rig->vgpr[i % 2 * 2 + 1][i / 2] = (uint32_t)(bits >> 32);
        }
        rig_run(rig, "%s", code);
        for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
            right &= quotient_is_right(rig, width, lane);
    }
    rig_destroy(rig);
}

TEST(f32_quotients_are_correctly_rounded)
{
    check_division(divide_f32, 32);
}

TEST(f64_quotients_are_correctly_rounded)
{
    check_division(divide_f64, 64);
}
