/* Our compile time as shaders grow. */
#ifndef TESTS_BENCH_COMPILER_SCALING_H
#define TESTS_BENCH_COMPILER_SCALING_H

#include "compiler/compiler.h"

/* Prints a row for each of a few sizes. */
bool show_scaling(const struct compile_options *options, struct error *error);

#endif
