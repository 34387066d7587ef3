/* The sRGB transfer function (IEC 61966-2-1) for 8-bit codes, as the bits of floats. */
#ifndef ISA_SRGB_H
#define ISA_SRGB_H

#include <stdint.h>

enum { SRGB_CODES = 256 };

/* The float nearest to each code's linear value. */
extern const uint32_t srgb_linear[SRGB_CODES];

/* The least float that rounds to each code. */
extern const uint32_t srgb_thresholds[SRGB_CODES];

#endif
