/* The approximations against libm's doubles, and against the Vega manual's examples. */
#include <math.h>

#include "tests/support/test.h"
#include "util/array.h"
#include "util/bits.h"
#include "util/transcendental.h"

/* A prime stride, so that the samples fall all over the fraction. */
enum { STRIDE = 8191 };

static double exact_rcp(double x)
{
    return 1 / x;
}

static double exact_rsq(double x)
{
    return 1 / sqrt(x);
}

static double worst_ulps(float (*approximate)(float), double (*exact)(double))
{
    double worst = 0;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += STRIDE) {
        float x = f32_from_bits((uint32_t)bits);
        double wanted = exact(x);
        if (isnormal(x) && fabs(wanted) >= 0x1p-126 && isfinite((float)wanted)) {
            double ulps = fabs(approximate(x) - wanted) / ldexp(1, ilogb(wanted) - 23);
            worst = ulps <= worst ? worst : isnan(ulps) ? INFINITY : ulps;
        }
    }
    return worst;
}

TEST(within_one_ulp)
{
    CHECK(worst_ulps(approximate_rcp, exact_rcp) < 1, "rcp");
    CHECK(worst_ulps(approximate_rsq, exact_rsq) < 1, "rsq");
    CHECK(worst_ulps(approximate_sqrt, sqrt) < 1, "sqrt");
    CHECK(worst_ulps(approximate_exp2, exp2) < 1, "exp2");
    CHECK(worst_ulps(approximate_log2, log2) < 1, "log2");
}

TEST(sine_and_cosine_are_close_and_bounded)
{
    uint32_t bad = 0;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += STRIDE) {
        float turns = f32_from_bits((uint32_t)bits);
        float sine = approximate_sin(turns), cosine = approximate_cos(turns);
        double radians = 2 * M_PI * fmod(turns, 1);
        if (isfinite(turns))
            bad += !(fabs(sine - sin(radians)) < 0x1p-22 && fabs(cosine - cos(radians)) < 0x1p-22 &&
                     fabsf(sine) <= 1 && fabsf(cosine) <= 1);
    }
    CHECK_EQUAL(bad, 0);
}

TEST(special_values)
{
    static const struct {
        float (*function)(float);
        uint32_t x, wanted;
    } examples[] = {
        {approximate_exp2, 0xff800000, 0},          {approximate_exp2, 0x80000000, 0x3f800000},
        {approximate_exp2, 0x7f800000, 0x7f800000}, {approximate_exp2, 0xc2fe0000, 0},
        {approximate_log2, 0xff800000, 0xffc00000}, {approximate_log2, 0xbf800000, 0xffc00000},
        {approximate_log2, 0x80000000, 0xff800000}, {approximate_log2, 0x3f800000, 0},
        {approximate_log2, 0x7f800000, 0x7f800000}, {approximate_log2, 1, 0xff800000},
        {approximate_rcp, 0xff800000, 0x80000000},  {approximate_rcp, 0x80000000, 0xff800000},
        {approximate_rsq, 0xff800000, 0xffc00000},  {approximate_rsq, 0x80000000, 0xff800000},
        {approximate_rsq, 0x40800000, 0x3f000000},  {approximate_rsq, 0x7f800000, 0},
        {approximate_sqrt, 0xff800000, 0xffc00000}, {approximate_sqrt, 0x80000000, 0x80000000},
        {approximate_sin, 0xff800000, 0xffc00000},  {approximate_sin, 0xff7fffff, 0},
        {approximate_sin, 0x80000000, 0x80000000},  {approximate_sin, 0x3e800000, 0x3f800000},
        {approximate_cos, 0x7f800000, 0xffc00000},  {approximate_cos, 0xff7fffff, 0x3f800000},
        {approximate_cos, 0x80000000, 0x3f800000},  {approximate_cos, 0x3e800000, 0},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        uint32_t got = f32_bits(examples[i].function(f32_from_bits(examples[i].x)));
        CHECK(got == examples[i].wanted, "example %zu gives 0x%08x", i, got);
    }
}
