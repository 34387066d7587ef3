/* IEEE binary16. Neither conversion depends on the host's rounding state. */
#ifndef UTIL_HALF_H
#define UTIL_HALF_H

#include <stdint.h>

/* Numbered as in the MODE register. */
enum rounding { ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO };

/* Exact; a NaN keeps its payload and its quiet bit. */
float half_to_float(uint16_t half);

/* Rounds once. A NaN keeps the top of its payload and becomes quiet. */
uint16_t half_from_double(double value, enum rounding rounding);

#endif
