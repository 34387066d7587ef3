/* The functions that the GPU only approximates, shared by the simulator and the compiler so that
 * both give the same bits, on every host. The host must be rounding to nearest.
 *
 * A NaN comes back quieted, and an invalid input gives 0xffc00000. */
#ifndef UTIL_TRANSCENDENTAL_H
#define UTIL_TRANSCENDENTAL_H

/* Within 1 ulp. Denormal inputs and results are flushed to zero. */
float approximate_rcp(float x);
float approximate_rsq(float x);
float approximate_sqrt(float x);
float approximate_exp2(float x);
float approximate_log2(float x);

/* Of an angle in turns, so 1.0 is 2 pi. The absolute error is below 2^-22. */
float approximate_sin(float turns);
float approximate_cos(float turns);

/* An f64 reciprocal or root as the GPU estimates it: rounded to the precision of a float. */
enum { F64_ESTIMATE_LOST_BITS = 29 };
double estimate_f64(double exact);

/* The manuals allow other results than those above. */
enum approximation { APPROX_NEAREST, APPROX_DOWN, APPROX_UP, APPROX_COUNT };

enum estimated {
    ESTIMATED_NONE,
    ESTIMATED_RCP,
    ESTIMATED_RSQ,
    ESTIMATED_SQRT,
    ESTIMATED_EXP2,
    ESTIMATED_LOG2,
    ESTIMATED_SIN,
    ESTIMATED_COS,
};

const char *approximation_name(enum approximation approximation);

/* Moves `nearest`, the usual result for x, a step down or up if the exact one lies that way.
 * Exact results and special cases stay. */
float lean_f32(enum estimated function, float x, float nearest, enum approximation approximation);
double lean_f64(enum estimated function, double x, double nearest,
                enum approximation approximation);

#endif
