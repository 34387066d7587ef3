/* OpenCL C through clang, with a cache on disk. */
#ifndef DRIVER_KERNEL_CLANG_H
#define DRIVER_KERNEL_CLANG_H

#include "isa/target.h"
#include "util/array.h"
#include "util/file.h"

struct clang_header {
    const char *name, *text;
};

struct clang_build {
    const struct target *target;
    const char *source;
    ARRAY(const char *) options;        /* clang's own */
    ARRAY(struct clang_header) headers; /* for #include to find by name */
    ARRAY(struct bytes) objects;        /* bitcode to link in */
    bool to_bitcode;                    /* and not to a code object */
};

struct clang_result {
    struct bytes binary;
    const char *log; /* set even if the build fails */
};

/* Adds OpenCL's build options, such as `-D N=4 -cl-mad-enable`. Fails on any other. */
bool clang_add_options(struct arena *arena, struct clang_build *build, const char *options,
                       struct error *error);

/* Fails with STATUS_UNSUPPORTED if clang cannot be started. */
bool clang_run(struct arena *arena, const struct clang_build *build, struct clang_result *result,
               struct error *error);

#endif
