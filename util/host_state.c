#include "util/host_state.h"

struct host_state host_state_reset(void)
{
    /* glibc and musl give a static object for "C", so this cannot fail and needs no freelocale. */
    struct host_state state = {.locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))};

    fegetenv(&state.floats);
    fesetenv(FE_DFL_ENV);
    return state;
}

void host_state_restore(const struct host_state *state)
{
    fesetenv(&state->floats);
    uselocale(state->locale);
}
