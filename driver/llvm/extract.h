/* Cuts a module down to one function, as llvm-extract does. */
#ifndef DRIVER_LLVM_EXTRACT_H
#define DRIVER_LLVM_EXTRACT_H

#include "driver/llvm/llc.h"

/* The text without the functions that `name` does not need, or NULL. */
const char *llvm_extract(struct arena *arena, const struct llc *llc, const char *text,
                         const char *name);

#endif
