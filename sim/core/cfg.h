/* The control-flow graph of decoded machine code, and liveness on it. Its nodes are the ops, and
 * its edges are found on demand, so it serves any piece of code: an edge to an op that is missing
 * or not valid, like an indirect jump, is an unknown exit. */
#ifndef SIM_CORE_CFG_H
#define SIM_CORE_CFG_H

#include "isa/effects.h"
#include "sim/core/code.h"

struct cfg_edges {
    const struct op *next, *branch; /* valid ops, or NULL */
    bool has_unknown_exit;
};

/* The op must be valid, here and below. */
struct cfg_edges cfg_successors(const struct op *op);

enum cfg_step { CFG_CONTINUE, CFG_PRUNE, CFG_MATCH };

/* Looks at one op of a path. It may add to the path's distance, which starts at 0. Whatever it
 * matches at one distance, it must also match at a shorter one. */
typedef enum cfg_step cfg_visitor(const void *context, const struct op *op, uint32_t *distance);

enum cfg_result {
    CFG_UNREACHABLE,
    CFG_UNKNOWN, /* a path took an unknown exit, or the search passed its limit */
    CFG_REACHABLE,
};

/* Searches forwards from the successors of `from` for a match, in at most `limit` visits. */
enum cfg_result cfg_search(const struct op *from, uint32_t limit, cfg_visitor *visit,
                           const void *context);

/* Whether the values that the registers have after the op may be read. They are taken to be at an
 * unknown exit. Only SGPRs are ever killed, since a
 * write to a VGPR spares the inactive lanes. GPR indexing must be off at the op. */
bool cfg_is_live_after(const struct target *target, const struct op *op, struct operand registers);

#endif
