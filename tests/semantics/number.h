/* The reference models' numbers. An integer is exact in 128 bits. A float of any width is a long
 * double, exact or rounded to odd, so that rounding it to the result's type rounds only once. */
#ifndef TESTS_SEMANTICS_NUMBER_H
#define TESTS_SEMANTICS_NUMBER_H

#include <math.h>

#include "isa/opcode.h"
#include "util/bits.h"
#include "util/random.h"

typedef __int128 integer;
typedef long double real;

/* MODE's codes. */
enum direction { TO_NEAREST, TO_PLUS, TO_MINUS, TO_ZERO };

enum { SPECIAL_VALUES = 32 };

/* A packed type counts as its 32 bits. */
uint32_t width_of(enum operand_type type);
bool is_real(enum operand_type type);
enum operand_type half_of(enum operand_type packed);

/* The low bits as a number of the type, and the nearest number that the type can hold. */
integer integer_of(integer bits, enum operand_type type);
integer saturated(integer value, enum operand_type type);

/* At most 64 bits, from bit `first` up. */
integer field(integer bits, integer first, integer count);
integer signed_field(integer bits, integer first, integer count);

/* Counts from bit 0, or from the top of `width` bits; -1 if no bit is set. */
integer first_set(integer bits, uint32_t width);
integer first_set_from_top(integer bits, uint32_t width);
integer bits_reversed(integer bits, uint32_t width);

/* The condition is the rest of a mnemonic, such as "nge_f32". */
bool condition_holds(const char *condition, real x, real y);

real real_of(uint64_t bits, enum operand_type type);
uint64_t bits_of(real representable, enum operand_type type);
bool is_signalling(uint64_t bits, enum operand_type type);
bool is_denormal(real x, enum operand_type type);
real flushed(real x, enum operand_type type);
real largest(enum operand_type type);
real ulp_at(real x, enum operand_type type);
real to_whole(real x, enum direction direction);
real rounded(real x, enum operand_type type, enum direction direction);

/* x * y + z. The direction decides only the sign of an exact zero. */
real fused(real x, real y, real z, enum direction direction);

/* Zeros, denormals, NaNs, limits and ties; the index is below SPECIAL_VALUES. */
uint64_t special_value(enum operand_type type, uint32_t index);

/* A finite number of everyday size, and a mixture of every kind of value. */
uint64_t ordinary_value(struct random *random, enum operand_type type);
uint64_t any_value(struct random *random, enum operand_type type);

#endif
