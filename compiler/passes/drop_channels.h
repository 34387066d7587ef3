/* The part of merge-memory that narrows image reads. */
#ifndef COMPILER_PASSES_DROP_CHANNELS_H
#define COMPILER_PASSES_DROP_CHANNELS_H

#include "compiler/ir/ir.h"

/* Takes unused channels out of their masks. Returns whether there were any. */
bool ir_drop_channels(struct ir_shader *shader);

#endif
