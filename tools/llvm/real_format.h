/* LLVM's four float types. A number of any of them is held in a double. */
#ifndef TOOLS_LLVM_REAL_FORMAT_H
#define TOOLS_LLVM_REAL_FORMAT_H

#include "tools/llvm/datum.h"

int real_max_exponent(enum ll_kind kind);
double real_least_normal(enum ll_kind kind);
double real_ulp(enum ll_kind kind, double value);

/* To nearest even. */
double real_round_to(enum ll_kind kind, double value);

/* As <, but -0 is below +0. */
bool real_is_below(double a, double b);

uint128 real_quiet_bit(enum ll_kind kind);
bool real_is_signalling(const struct datum *datum, enum ll_kind kind);

/* The flags under which its denormals may be flushed. */
uint32_t real_flush_flag(enum ll_kind kind);

/* Its bit in llvm.is.fpclass, for a number. Those rise with the value. */
uint32_t real_fpclass(double value, enum ll_kind kind);

#endif
