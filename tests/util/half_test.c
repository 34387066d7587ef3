#include <math.h>

#include "tests/support/test.h"
#include "util/half.h"

TEST(known_values)
{
    CU_ASSERT(half_to_float(0x3c00) == 1.0f);
    CU_ASSERT(half_to_float(0xfbff) == -65504.0f);
    CU_ASSERT(half_to_float(0x0001) == 0x1p-24f);
    CU_ASSERT(isinf(half_to_float(0x7c00)));
    CHECK_EQUAL(half_from_double(0.1, ROUND_NEAREST_EVEN), 0x2e66);
    CHECK_EQUAL(half_from_double(65520.0, ROUND_NEAREST_EVEN), 0x7c00);
    CHECK_EQUAL(half_from_double(1e9, ROUND_TO_ZERO), 0x7bff);
    CHECK_EQUAL(half_from_double(-1e-300, ROUND_DOWN), 0x8001);
    CHECK_EQUAL(half_from_double(-0.0, ROUND_DOWN), 0x8000);
    CHECK_EQUAL(half_from_double(NAN, ROUND_UP), 0x7e00);
}

TEST(every_midpoint_rounds_by_the_mode)
{
    for (uint16_t low = 0; low < 0x7bff; low++) {
        double middle = ((double)half_to_float(low) + half_to_float(low + 1)) / 2;
        CHECK_EQUAL(half_from_double(half_to_float(low), ROUND_UP), low);
        CHECK_EQUAL(half_from_double(middle, ROUND_NEAREST_EVEN), low + (low & 1));
        CHECK_EQUAL(half_from_double(middle, ROUND_UP), low + 1);
        CHECK_EQUAL(half_from_double(-middle, ROUND_UP), 0x8000 | low);
        CHECK_EQUAL(half_from_double(middle, ROUND_TO_ZERO), low);
    }
}
