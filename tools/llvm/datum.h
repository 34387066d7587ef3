/* What LLVM's language reference says of one scalar: its bits, and how far they are fixed. */
#ifndef TOOLS_LLVM_DATUM_H
#define TOOLS_LLVM_DATUM_H

#include <string.h>

#include "util/bits.h"

typedef unsigned __int128 uint128;
typedef __int128 int128;

enum { DATUM_BITS = 128 }; /* a wider scalar is opaque */

enum ll_kind { LL_INTEGER, LL_POINTER, LL_HALF, LL_BFLOAT, LL_FLOAT, LL_DOUBLE };

struct ll_scalar {
    uint8_t kind;  /* enum ll_kind */
    uint8_t space; /* of a pointer: enum address_space */
    uint32_t bits;
    uint32_t offset; /* in bits, within its type in memory */
};

struct datum {
    uint128 bits;       /* where there is a choice, the likeliest result */
    uint128 open;       /* bits that may be anything: undef, or not the same in all of the range */
    double low, high;   /* the range, in which -0 is below +0; NaN for any NaN */
    uint64_t sources;   /* the inputs that it depends on: see inputs.h */
    uint32_t object;    /* what it points into, if the compiler or the driver places that */
    uint8_t range_kind; /* the enum ll_kind of the range, or 0 if there is none */
    bool is_poison;
    bool is_opaque; /* it is defined, by something that the interpreter does not model */
};

/* Sets of classes, as in llvm.is.fpclass. */
enum { CLASS_NAN = 0x3, CLASS_INFINITY = 0x204, CLASS_ALL = 0x3ff, LL_NOFPCLASS_SHIFT = 20 };

enum ll_flag {
    LL_NSW = 1 << 0,
    LL_NUW = 1 << 1,
    LL_EXACT = 1 << 2,
    LL_DISJOINT = 1 << 3,
    LL_NNEG = 1 << 4,
    LL_SAMESIGN = 1 << 5,
    LL_INBOUNDS = 1 << 6,
    LL_NNAN = 1 << 7,
    LL_NINF = 1 << 8,
    LL_NSZ = 1 << 9,
    LL_ARCP = 1 << 10,
    LL_CONTRACT = 1 << 11,
    LL_AFN = 1 << 12,
    LL_REASSOC = 1 << 13,
    LL_FPMATH = 1 << 14,         /* it has !fpmath */
    LL_FLUSH_F32 = 1 << 16,      /* denormals may be taken for zeros, or made zeros */
    LL_FLUSH_REST = 1 << 17,     /* likewise, for f16 and f64 */
    LL_MUST_FLUSH_F32 = 1 << 18, /* llvm.canonicalize has no such choice */
    LL_MUST_FLUSH_REST = 1 << 19,
    LL_ESTIMATE_UP = 1 << 15, /* the likeliest f32 estimate is not the nearest */
    LL_ESTIMATE_DOWN = 1 << 30,
    LL_NOFPCLASS = CLASS_ALL << LL_NOFPCLASS_SHIFT, /* the classes that are poison */
    LL_FAST = LL_NNAN | LL_NINF | LL_NSZ | LL_ARCP | LL_CONTRACT | LL_AFN | LL_REASSOC,
};

/* The operands of one operation on scalars. */
struct operation {
    struct datum in[4];
    struct ll_scalar from, to; /* of the first operand, and of the result */
    uint32_t second_bits;      /* the width of the second operand */
    uint32_t member;           /* which is wanted, of a result that is a struct */
    uint32_t flags;            /* enum ll_flag */
};

typedef struct datum scalar_function(const struct operation *operation);

struct named_function {
    const char *name;
    scalar_function *function;
};

static inline scalar_function *function_named(const struct named_function *rows, size_t count,
                                              const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (!strcmp(rows[i].name, name))
            return rows[i].function;
    }
    return NULL;
}

/* These take the name of an instruction ("sdiv"), or of an intrinsic without "llvm." and
 * its types ("ctlz", "amdgcn.rcp"). They give NULL for any other. */
scalar_function *integer_function(const char *name);
scalar_function *real_function(const char *name);

/* `predicate` is an LLVMIntPredicate or an LLVMRealPredicate. */
struct datum integer_compare(const struct operation *operation, uint32_t predicate);
struct datum real_compare(const struct operation *operation, uint32_t predicate);

/* A value as it passes through a select, a phi or a call with fast-math flags. */
struct datum real_restrict(struct datum value, struct ll_scalar type, uint32_t flags);

/* An operand of a select. LLVM folds `x < 0 ? NaN : sqrt(x)` whatever the constant's bits, and
 * `isnan(x) ? x : fract(x)` although that quiets x. */
struct datum real_selected(struct datum value, struct ll_scalar type, bool is_constant);

double real_from_bits(enum ll_kind kind, uint64_t bits);
uint64_t real_to_bits(enum ll_kind kind, double value); /* rounds to nearest */

/* Whether it is a signalling NaN, or a denormal that the flags allow to be flushed. */
bool real_is_unsettled(const struct datum *datum, enum ll_kind kind, uint32_t flags);

/* Whether the bits are a value in the datum's range. */
bool real_is_in_range(const struct datum *datum, uint64_t bits);

static inline bool scalar_is_real(struct ll_scalar scalar)
{
    return scalar.kind >= LL_HALF;
}

static inline uint128 wide_mask(uint32_t bits)
{
    return bits >= DATUM_BITS ? ~(uint128)0 : ((uint128)1 << bits) - 1;
}

static inline int128 wide_signed(uint128 value, uint32_t bits)
{
    const uint32_t unused = DATUM_BITS - MIN(bits, DATUM_BITS);
    return (int128)(value << unused) >> unused;
}

static inline struct datum datum_open(uint128 bits, uint32_t width)
{
    return (struct datum){bits & wide_mask(width), wide_mask(width)};
}

static inline struct datum datum_poison(uint32_t width)
{
    return (struct datum){.open = wide_mask(width), .is_poison = true};
}

static inline bool datum_is_known(const struct datum *datum)
{
    return !datum->open && !datum->is_opaque;
}

/* The result depends on the operand, so it is poison or opaque if that is. */
static inline void datum_inherit(struct datum *result, const struct datum *operand, uint32_t width)
{
    result->sources |= operand->sources;
    result->is_opaque |= operand->is_opaque;
    result->is_poison |= operand->is_poison;
    if (result->is_poison || result->is_opaque)
        result->range_kind = 0;
    if (result->is_poison)
        result->open = wide_mask(width);
}

#endif
