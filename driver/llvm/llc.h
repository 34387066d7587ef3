/* LLVM IR and MIR through llc. */
#ifndef DRIVER_LLVM_LLC_H
#define DRIVER_LLVM_LLC_H

#include "isa/target.h"
#include "util/file.h"

/* The versions that are looked for by name. */
enum { OLDEST_LLVM = 14, NEWEST_LLVM = 30 };

struct llc {
    ARRAY(const char *) words; /* the program and its flags */
    uint32_t version;          /* major; NEWEST_LLVM if it does not tell */
};

struct llvm_source {
    const char *path, *text;
    bool is_mir;
    const char *triple; /* given to llc, unless it is NULL or llc's flags have one */
};

/* Takes a command as a shell would split it, or NULL for the newest llc-N in PATH. */
bool llc_open(struct arena *arena, const char *command, struct llc *llc, struct error *error);

/* The same llc with more flags, which end with NULL. */
struct llc llc_with(struct arena *arena, const struct llc *llc, const char *const *flags);

/* What follows the last "-NAME=" or "-NAME", with one dash or two; NULL if there is no such flag.
 */
const char *llc_flag(const struct llc *llc, const char *name);

/* Runs llc for the chip, and gives its output: an object, unless its flags ask for another file
 * type. `log` may be NULL. If llc rejects the source or crashes, the status is STATUS_BAD_INPUT. */
bool llc_run(struct arena *arena, const struct llc *llc, const struct llvm_source *source,
             const struct target *target, struct bytes *output, const char **log,
             struct error *error);

#endif
