/* Machine IR as text: see syntax.h. */
#include "compiler/gcn/mir.h"
#include "compiler/gcn/syntax.h"
#include "isa/codec.h"
#include "util/dwords.h"

const char *const mir_flag_names[] = {
    "glued",         "nsz",          "no_wrap",    "needs_quads", "reorderable", "coherent",
    "volatile",      "private",      "last_use",   "acquire",     "release",     "orders_lds",
    "orders_memory", "to_constants", "tests_mask", NULL,
};

const char *const mir_property_names[] = {
    "memory_legal", "operands_legal", "quads_whole", "out_of_ssa",
    "allocated",    "waits",          "wait_states", NULL,
};

/* The assembler's syntax has one operand for a result and the source that is tied to it. */
static void print_operation(struct text *text, const struct mir *mir, struct mir_inst inst)
{
    struct operand *tied = mir_tied_source(&inst), source = tied ? *tied : NO_OPERAND;
    if (tied)
        *tied = slice(inst.hw.dst, 0, source.dwords);
    isa_print(mir->target, &inst.hw, text);
    if (tied && !same_operand(*tied, source)) {
        text_append(text, " tied ");
        isa_print_operand(mir->target, source, TYPE_B32, text);
    }
}

void mir_print_inst(struct text *text, const struct mir *mir, const struct mir_inst *inst)
{
    if (inst->target)
        text_printf(text, "%s block%u", opcode_name(inst->hw.opcode, mir->target),
                    inst->target->index);
    else
        print_operation(text, mir, *inst);
    /* After allocation the others guide nothing. */
    uint32_t flags =
        inst->flags & (mir->properties & MIR_ALLOCATED ? MIR_TO_CONSTANTS : UINT32_MAX);
    if (flags)
        text_append(text, " !");
    foreach_bit (bit, flags)
        text_printf(text, " %s", mir_flag_names[bit]);
}

static void print_phi(struct text *text, const struct mir *mir, const struct mir_phi *phi)
{
    enum operand_type type = phi->dst.dwords == 2 ? TYPE_B64 : TYPE_B32;
    text_append(text, "    phi ");
    isa_print_operand(mir->target, phi->dst, type, text);
    array_foreach (source, &phi->sources) {
        text_printf(text, ", block%u ", source->from->index);
        isa_print_operand(mir->target, source->value, type, text);
    }
    text_append(text, "\n");
}

static void print_label(struct text *text, const struct mir *mir, const struct mir_block *block)
{
    text_printf(text, "block%u:", block->index);
    if (!(mir->properties & MIR_ALLOCATED)) {
        text_append(text, block->all_lanes ? " all_lanes" : "");
        if (block->loop_depth)
            text_printf(text, " depth %u", block->loop_depth);
        text_append(text, block->preds[BANK_VGPR].count ? " from" : "");
        array_foreach (pred, &block->preds[BANK_VGPR])
            text_printf(text, " block%u", (*pred)->index);
    }
    text_append(text, "\n");
}

void mir_print(struct text *text, const struct mir *mir)
{
    text_printf(text, "machine mode 0x%x inputs %u %u fixed %u %u", mir->mode,
                mir->inputs[BANK_SGPR], mir->inputs[BANK_VGPR], mir->fixed[BANK_SGPR],
                mir->fixed[BANK_VGPR]);
    if (mir->scratch_bytes)
        text_printf(text, " scratch %u", mir->scratch_bytes);
    text_append(text, mir->scratch_descriptor.kind ? "" : " no_scratch");
    if (mir->live_mask.kind)
        text_printf(text, " live %u", mir->live_mask.value);
    text_append(text, mir->no_signed_zeros ? " no_signed_zeros" : "");
    foreach_bit (bit, mir->properties)
        text_printf(text, " %s", mir_property_names[bit]);
    text_append(text, "\n");
    text_print_dwords(text, "constants ", " ", mir->constant_data);
    mir_foreach_block (block, mir) {
        print_label(text, mir, block);
        array_foreach (phi, &block->phis)
            print_phi(text, mir, phi);
        mir_foreach_inst (inst, block) {
            text_append(text, "    ");
            mir_print_inst(text, mir, inst);
            text_append(text, "\n");
        }
    }
}
