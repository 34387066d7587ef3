/* The machine IR of any stage as code that the simulator can run. */
#include "compiler/gcn/listing.h"

#include "compiler/gcn/finish/kernel.h"

static const struct {
    enum mir_property establishes;
    bool (*run)(struct compilation *compilation);
} lowerings[] = {
    {MIR_MEMORY_LEGAL, gcn_legalize_memory},
    {MIR_OPERANDS_LEGAL, gcn_legalize_operands},
    {MIR_QUADS_WHOLE, gcn_insert_wqm},
    {MIR_OUT_OF_SSA, gcn_leave_ssa},
};

static const struct mir *lowered_copy(struct arena *arena, const struct compilation *compilation)
{
    struct mir *mir = mir_clone(arena, mir_of(compilation));
    struct compilation copy = {
        .arena = arena,
        .scratch = arena,
        .options = compilation->options,
        .machine.code = mir,
    };
    for (uint32_t i = 0; i < COUNT_OF(lowerings); i++)
        if (!(mir->properties & lowerings[i].establishes))
            lowerings[i].run(&copy);
    return mir;
}

static struct kernel launch_of(struct arena *arena, const struct mir *mir, struct kernel kernel)
{
    size_t size = kernel.user_data.count * sizeof *kernel.user_data.items;
    kernel.user_data.items = arena_copy(arena, kernel.user_data.items, size);
    kernel.user_data.capacity = kernel.user_data.count;
    mir_finish_kernel(mir, &kernel, mir_registers_used(mir, BANK_SGPR),
                      mir_registers_used(mir, BANK_VGPR));
    return kernel;
}

struct listing gcn_listing(struct arena *arena, const struct compilation *compilation)
{
    struct arena scratch = {0};
    const struct mir *mir = lowered_copy(&scratch, compilation);
    struct listing listing = {
        .kernel = launch_of(arena, mir, *compilation->kernel),
        .allocated = mir->properties & MIR_ALLOCATED,
        .has_waits = mir->properties & MIR_WAITS,
        .has_wait_states = mir->properties & MIR_WAIT_STATES,
    };
    uint32_t *starts = arena_array(&scratch, uint32_t, mir->blocks.count), total = 0;
    mir_foreach_block (block, mir) {
        starts[block->index] = total;
        mir_foreach_inst (inst, block)
            total++;
    }
    listing.kernel.code_size = 4 * (uint64_t)total;
    listing.insts = arena_array(arena, struct inst, total);
    listing.lines = arena_array(arena, uint32_t, total);
    struct bytes data = mir->constant_data;
    if (data.size)
        listing.constant_data = (struct bytes){arena_copy(arena, data.data, data.size), data.size};
    uint32_t saved_pc = 0;
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            struct inst *hw = &listing.insts[listing.count];
            listing.lines[listing.count++] = inst->line >> LINE_BITS ? 0 : inst->line;
            *hw = inst->hw;
            hw->size = 4;
            if (hw->opcode == OP_s_getpc_b64)
                saved_pc = listing.count;
            if (inst->flags & MIR_TO_CONSTANTS)
                hw->src[1] = literal_operand(4 * (total - saved_pc));
            if (inst->target)
                hw->simm = (int32_t)(starts[inst->target->index] - listing.count);
        }
    }
    arena_free(&scratch);
    return listing;
}
