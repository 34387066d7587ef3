/* Where LLVM's calling conventions put arguments and results (AMDGPUUsage, "Calling Convention";
 * AMDGPUCallingConv.td). */
#ifndef DRIVER_LLVM_CONVENTION_H
#define DRIVER_LLVM_CONVENTION_H

#include "driver/llvm/module.h"

/* The inputs that a function has besides its arguments. */
enum {
    DISPATCH_POINTER_SGPR = 4,
    QUEUE_POINTER_SGPR = 6,
    IMPLICIT_ARGUMENTS_SGPR = 8,
    DISPATCH_ID_SGPR = 10,
    GROUP_ID_SGPR = 12,
    LDS_KERNEL_ID_SGPR = 15,
    RETURN_ADDRESS_SGPR = 30,
    STACK_POINTER_SGPR = 32,
    FRAME_POINTER_SGPR = 33,
    WORK_ITEM_ID_VGPR = 31,
};

/* Up to a dword of a value, and where it goes. */
struct value_part {
    uint32_t parameter;
    uint32_t bit_offset, bits;
    enum { AS_IS, HALF_AS_FLOAT, IN_HIGH_HALF } form;
    enum { IN_SGPR, IN_VGPR, ON_STACK } place;
    uint32_t index; /* a register, or bytes from the stack pointer */
};

struct part_list {
    struct value_part *items;
    uint32_t count, capacity;
};

struct call_layout {
    struct part_list arguments, results;
    uint32_t stack_bytes;
    bool returns_in_memory; /* through a private pointer in v0; results are ON_STACK from that */
    bool has_flat_scratch;

    /* Of a shader. */
    uint32_t first_sgpr, flat_scratch_sgpr, wave_offset_sgpr;
};

/* `module` is NULL for code with no IR. */
bool convention_lay_out(struct arena *arena, const struct llvm_module *module,
                        const struct llvm_entry *entry, const struct program *program,
                        struct call_layout *layout, struct error *error);

/* The dword for a part of a value. Bits that the convention leaves open come from `filler`. */
uint32_t part_encode(const struct value_part *part, enum extension extension, const uint8_t *value,
                     uint32_t filler);
void part_decode(const struct value_part *part, uint32_t dword, uint8_t *value);

/* Whether a function must leave the register as it found it. */
bool convention_saves_sgpr(const struct llvm_module *module, enum convention convention,
                           uint32_t sgpr);
bool convention_saves_vgpr(uint32_t vgpr);

#endif
