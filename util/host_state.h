/* The calling thread's rounding mode, denormal flags, exception masks and locale. All our code
 * counts on C's defaults, so every way in from another program sets those, and restores its own. */
#ifndef UTIL_HOST_STATE_H
#define UTIL_HOST_STATE_H

#include <fenv.h>
#include <locale.h>

struct host_state {
    fenv_t floats;
    locale_t locale;
};

/* Sets the defaults, and returns what the thread had. */
struct host_state host_state_reset(void);
void host_state_restore(const struct host_state *state);

/* To the end of the block. */
#define USE_DEFAULT_HOST_STATE                                                                \
    __attribute__((cleanup(host_state_restore), unused)) const struct host_state host_state = \
        host_state_reset()

#endif
