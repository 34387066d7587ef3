/* What the translator knows of each op before it emits any: MODE, block boundaries and liveness. */
#ifndef SIM_ENGINE_JIT_TRANSLATOR_FLOW_H
#define SIM_ENGINE_JIT_TRANSLATOR_FLOW_H

#include "sim/core/cfg.h"
#include "sim/engine/jit/protocol.h"

/* Of up to 256 registers. SCC counts as SGPR_SCC. */
struct register_bits {
    uint64_t words[VGPR_HARDWARE_COUNT / 64];
};

static inline bool has_register(const struct register_bits *set, uint32_t number)
{
    return get_bit(set->words[number / 64], number % 64);
}

void add_registers(struct register_bits *set, uint32_t first, uint32_t count);
void remove_registers(struct register_bits *set, struct operand registers);
void unite_registers(struct register_bits *set, const struct register_bits *other);

/* A write spares a VGPR's inactive lanes, so those are followed apart. */
struct live_registers {
    struct register_bits sgprs;
    struct register_bits in_active_lanes, in_any_lane;
};

struct op_facts {
    bool is_reached;
    bool starts_block;
    bool is_entry; /* the engine may come in here */
    uint32_t mode; /* a prediction, which translated code checks wherever MODE may change */
    /* SGPRs that probably hold the last word of a scratch descriptor: also a prediction. */
    struct register_bits scratch_words;
    struct live_registers live_before, live_after;
};

/* One for each op. If the request keeps dead registers, all are always live. */
struct op_facts *flow_analyse(struct arena *arena, const struct code *code,
                              const struct jit_request *request);

/* MODE after the op, if it was `mode` before. */
uint32_t flow_mode_after(const struct op *op, uint32_t mode);

/* Whether the op may make other lanes active than were. */
bool flow_widens_exec(const struct inst *inst);

/* One past the highest VGPR whose first value may be read. */
uint32_t flow_live_vgprs(const struct op_facts *facts);

#endif
