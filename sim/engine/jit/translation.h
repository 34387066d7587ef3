/* One piece of code's way from a request, through the disk cache or the translator, to host code.
 * A failure only leaves the code to the interpreter. */
#ifndef SIM_ENGINE_JIT_TRANSLATION_H
#define SIM_ENGINE_JIT_TRANSLATION_H

#include "sim/core/workload.h"
#include "sim/engine/jit/protocol.h"
#include "util/process.h"

struct translator {
    const char *path;
    const char *stamp; /* differs between its builds */
};

enum translation_state {
    TRANSLATION_ABSENT,
    TRANSLATION_UNDER_WAY,
    TRANSLATION_READY,
    TRANSLATION_FAILED,
};

struct translation {
    struct bytes request; /* a jit_request and its code */
    enum translation_state state;
    uint64_t heat; /* instructions that have been interpreted */
    double cost;   /* of making it, in CPU seconds: an estimate */
    struct process process;
    struct jit_reply reply;
    const uint8_t *is_entry;
    uint8_t *host_code;
};

/* False if it is not installed. */
bool translator_find(struct arena *arena, struct translator *translator);

/* It asks for the general translation if the code has one with guards. */
struct bytes translation_request(struct arena *arena, const struct gpu *gpu,
                                 const struct workload *workload, const struct code *code);

/* These three move the state on. What they keep is in the arena. */
void translation_find_on_disk(struct arena *arena, const struct translator *translator,
                              struct translation *translation);
void translation_start(const struct translator *translator, struct translation *translation);
void translation_finish(struct arena *arena, const struct translator *translator,
                        struct translation *translation);

/* Leads the code's ops to a translation that is ready. No wave may be running. */
void translation_install(const struct translation *translation, struct code *code);

void translation_release(struct translation *translation);

#endif
