/* The registers that the scheduling passes may spend without lowering the shader's occupancy. */
#ifndef COMPILER_GCN_OPTIMIZE_BUDGET_H
#define COMPILER_GCN_OPTIMIZE_BUDGET_H

#include "compiler/gcn/mir.h"

struct register_budget {
    uint32_t *pressure[BANK_COUNT]; /* by the position that an instruction had when measured */
    uint32_t limit[BANK_COUNT];
};

/* Numbers the code. The budget lasts until the pass ends. */
struct register_budget budget_measure(const struct compilation *compilation);

/* Whether so many more registers of each bank can be live across the instruction. */
bool budget_has_room(const struct register_budget *budget, const struct mir_inst *inst,
                     const int32_t growth[BANK_COUNT]);

/* Sets the pressure at `inst` to that at `like`, plus the growth. */
void budget_book(const struct register_budget *budget, const struct mir_inst *inst,
                 const struct mir_inst *like, const int32_t growth[BANK_COUNT]);

#endif
