/* Interval arithmetic on floats: an interval holds all that the fast-math flags, the denormal mode
 * and the error bounds allow. Most are one number. */
#ifndef TOOLS_LLVM_INTERVAL_H
#define TOOLS_LLVM_INTERVAL_H

#include "tools/llvm/real_format.h"

struct interval {
    double low, high, likeliest; /* the bounds are NaN for any NaN */
    bool is_open;                /* it may be anything */
};

typedef double formula(double x, double y, double z);

struct rule {
    formula *formula; /* monotonic in each operand, on either side of zero */
    uint32_t count;
    uint32_t ulps;
    uint32_t loosened_by; /* the flags that allow other algebra */
    bool is_sum, has_pole, may_fuse;
};

struct interval interval_point(double value);
bool interval_is_point(struct interval range);
void interval_include(struct interval *range, double value);
bool interval_spans_zero(struct interval range);
bool interval_is_finite(struct interval range);
double interval_magnitude(struct interval range);
void interval_widen(struct interval *range, double distance);
struct interval interval_of(const struct datum *datum, enum ll_kind kind);

/* Adds the zeros that may stand in for what is in the range. */
struct interval interval_relax(struct interval range, enum ll_kind kind, uint32_t flags);

/* Whether it may hold what nnan, ninf or nofpclass makes poison. */
bool interval_breaks_promise(struct interval range, enum ll_kind kind, uint32_t flags);

struct datum interval_datum(struct interval range, struct ll_scalar type, uint32_t flags);

/* Rewritten algebra holds only far from where a format overflows and underflows. */
bool interval_is_moderate(struct interval range, enum ll_kind kind);

/* All that the rule may give for three operands, in the type and with the flags of `o`. */
struct interval interval_evaluate(const struct operation *o, struct rule rule,
                                  const struct interval *in);

#endif
