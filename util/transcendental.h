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

#endif
