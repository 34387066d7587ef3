/* Address arithmetic for derefs of memory with an explicit layout. */
#ifndef COMPILER_PASSES_ADDRESS_H
#define COMPILER_PASSES_ADDRESS_H

#include "compiler/compilation.h"
#include "compiler/ir/builder.h"

/* Builds the load, store or atomic for one through a deref. */
struct ir_inst *ir_lower_access(const struct compilation *compilation, struct ir_builder *b,
                                const struct ir_inst *access);

/* The bits that stand for a pointer in a phi or in memory, in its mode's format:
 *
 *     descriptor and offset   buffers, images: the place in the resource table << 32 | offset
 *     32-bit offset           push constants, LDS, scratch
 *     64-bit global           the address */
struct ir_inst *ir_lower_pointer(const struct compilation *compilation, struct ir_builder *b,
                                 struct ir_inst *deref);

#endif
