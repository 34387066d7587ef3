/* Numbers as users write them in options: decimal, or hexadecimal after 0x. The whole text must be
 * the number. */
#ifndef UTIL_NUMBER_H
#define UTIL_NUMBER_H

#include "util/error.h"

bool number_parse_u64(const char *text, uint64_t low, uint64_t high, uint64_t *value,
                      struct error *error);
bool number_parse_u32(const char *text, uint32_t low, uint32_t high, uint32_t *value,
                      struct error *error);

/* An integer that fits `width` bits as a signed or as an unsigned number. */
bool number_parse_bits(const char *text, uint32_t width, uint64_t *bits, struct error *error);

/* The bits of a float of 16, 32 or 64 bits; "inf" and "nan" are taken too. */
bool number_parse_float(const char *text, uint32_t width, uint64_t *bits, struct error *error);

/* One to `count` positive numbers between separators, as in "64,4"; the others become 1. */
bool number_parse_extent(const char *text, char separator, uint32_t *extent, uint32_t count,
                         struct error *error);

#endif
