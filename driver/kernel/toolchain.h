/* Tells one installation of clang from another, for the build cache. */
#ifndef DRIVER_KERNEL_TOOLCHAIN_H
#define DRIVER_KERNEL_TOOLCHAIN_H

#include "util/text.h"

/* Appends text that changes whenever the compiler, its linker, their shared libraries, clang's own
 * headers and configuration or the device libraries do. False if that cannot be known, as for a
 * wrapper, which may run anything. */
bool toolchain_describe(const char *compiler, const char *device_libraries, struct text *text);

#endif
