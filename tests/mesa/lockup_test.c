/* A suite of its own, because it sleeps through the kernel's ten seconds. */
#include "tests/mesa/exec.h"

TEST(a_wait_that_never_ends_is_a_hang)
{
    CHECK_CONTAINS(expect_client(STATUS_FAULT, "", "", "drm_client endless-wait"), "hung");
}
