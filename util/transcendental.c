/* One lane of the vector functions. */
#define PORTABLE_LANES 1

#include "util/transcendental.h"

#include "util/transcendental_vector.h"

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
