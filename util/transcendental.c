/* One lane of the vector functions, and the other results that the manuals allow. */
#define PORTABLE_LANES 1

#include "util/transcendental.h"

#include <float.h>
#include <math.h>

#include "util/transcendental_vector.h"

enum { SERIES_TERMS = 24 };

float approximate_rcp(float x)
{
    return vf32_rcp(vf32_splat(x))[0];
}

float approximate_rsq(float x)
{
    return vf32_rsq(vf32_splat(x))[0];
}

float approximate_sqrt(float x)
{
    return vf32_sqrt_flushed(vf32_splat(x))[0];
}

float approximate_exp2(float x)
{
    return vf32_exp2(vf32_splat(x))[0];
}

float approximate_log2(float x)
{
    return vf32_log2(vf32_splat(x))[0];
}

float approximate_sin(float turns)
{
    return vf32_sin(vf32_splat(turns))[0];
}

float approximate_cos(float turns)
{
    return vf32_cos(vf32_splat(turns))[0];
}

/* The largest numbers stay, so that none becomes infinite. So does one just above a float, such as
 * 1 / (1 - 2^-53): Newton's method never gets there, yet cards divide correctly with it. */
double estimate_f64(double exact)
{
    const uint64_t bits = f64_bits(exact), lost = low_mask(F64_ESTIMATE_LOST_BITS);

    if (!(fabs(exact) < 0x1p1023) || (bits & lost) == 1)
        return exact;
    return f64_from_bits((bits + lost / 2 + 1) & ~lost);
}

const char *approximation_name(enum approximation approximation)
{
    static const char *const names[APPROX_COUNT] = {"nearest", "down", "up"};
    return names[approximation];
}

/* These three sum Taylor series, because libm's results differ between hosts. */
static double precise_exp2(double x)
{
    const double whole = floor(x + 0.5), t = (x - whole) * M_LN2;
    double sum = 1;

    for (int n = SERIES_TERMS; n > 0; n--)
        sum = 1 + sum * t / n;
    return ldexp(sum, (int)whole);
}

static double precise_log2(double x)
{
    int exponent;
    frexp(x * M_SQRT1_2, &exponent);
    const double mantissa = ldexp(x, -exponent), s = (mantissa - 1) / (mantissa + 1);
    double sum = 0;

    for (int n = SERIES_TERMS; n >= 0; n--)
        sum = 1.0 / (2 * n + 1) + sum * s * s;
    return exponent + 2 * s * sum / M_LN2;
}

static double precise_sin(double turns)
{
    const double halves = floor(2 * turns + 0.5), t = (turns - halves / 2) * 2 * M_PI;
    double sum = 1;

    for (int n = SERIES_TERMS; n > 0; n -= 2)
        sum = 1 - sum * t * t / (n * (n + 1));
    return fmod(halves, 2) != 0 ? -t * sum : t * sum;
}

/* Only for an x whose result is a normal number. */
static double precise(enum estimated function, double x)
{
    switch (function) {
    case ESTIMATED_RCP:
        return 1 / x;
    case ESTIMATED_RSQ:
        return 1 / sqrt(x);
    case ESTIMATED_SQRT:
        return sqrt(x);
    case ESTIMATED_EXP2:
        return precise_exp2(x);
    case ESTIMATED_LOG2:
        return precise_log2(x);
    case ESTIMATED_SIN:
        return precise_sin(x);
    default:
        return precise_sin(fmod(x, 1) + 0.25);
    }
}

/* By how many steps the magnitude of `nearest` grows. An error below the series' own is none, and
 * a large one is a special case. */
static int64_t steps_towards(double exact, double nearest, enum approximation approximation)
{
    const double error = (exact - nearest) / fabs(nearest);
    const double lean = approximation == APPROX_UP ? error : -error;

    if (!(lean > 0x1p-48 && lean < 0x1p-20))
        return 0;
    return (error > 0) == (nearest > 0) ? 1 : -1;
}

float lean_f32(enum estimated function, float x, float nearest, enum approximation approximation)
{
    if (approximation == APPROX_NEAREST || !isnormal(nearest))
        return nearest;
    const int64_t steps = steps_towards(precise(function, x), nearest, approximation);
    const float result = f32_from_bits(f32_bits(nearest) + (uint32_t)steps);
    /* As in estimate_f64: correctly rounded division needs 1 / (1 - 2^-24) to stay above 1. */
    const bool breaks_division =
        function == ESTIMATED_RCP && steps < 0 && !(f32_bits(result) & low_mask(FLT_MANT_DIG - 1));
    return isnormal(result) && !breaks_division ? result : nearest;
}

double lean_f64(enum estimated function, double x, double nearest, enum approximation approximation)
{
    if (approximation == APPROX_NEAREST || !isnormal(nearest))
        return nearest;
    const int64_t steps = steps_towards(precise(function, x), nearest, approximation);
    const double result =
        f64_from_bits(f64_bits(nearest) + ((uint64_t)steps << F64_ESTIMATE_LOST_BITS));
    return isnormal(result) ? result : nearest;
}
