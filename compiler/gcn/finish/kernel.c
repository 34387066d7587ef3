/* The launch registers that follow from the code. */
#include "compiler/gcn/finish/kernel.h"

static uint32_t end_of(struct operand operand, enum bank bank)
{
    uint32_t general = bank == BANK_SGPR ? SGPR_VCC : VGPR_HARDWARE_COUNT;
    return in_bank(operand, bank) && operand.value < general ? operand.value + operand.dwords : 0;
}

uint32_t mir_registers_used(const struct mir *mir, enum bank bank)
{
    uint32_t count = MAX(mir->fixed[bank], 1);
    mir_foreach_block (block, mir) {
        mir_foreach_inst (inst, block) {
            mir_foreach_def (def, inst)
                count = MAX(count, end_of(*def, bank));
            mir_foreach_src (src, inst)
                count = MAX(count, end_of(*src, bank));
        }
    }
    return count;
}

void mir_finish_kernel(const struct mir *mir, struct kernel *kernel, uint32_t sgprs, uint32_t vgprs)
{
    kernel->sgprs = sgprs + VCC_OPERAND.dwords;
    kernel->vgprs = vgprs;
    kernel->rsrc1 |=
        rsrc1_pack(kernel->vgprs, target_sgprs_to_allot(mir->target, kernel->sgprs), mir->mode);
    kernel->scratch_bytes = mir->scratch_bytes;
    if (mir->scratch_bytes) {
        kernel->scratch_element_bytes = 4;
        kernel->user_data.items[0].kind = USER_SCRATCH_DESCRIPTOR;
        kernel->rsrc2 |= RSRC2_SCRATCH;
    }
    if (kernel->stage == STAGE_COMPUTE) {
        uint32_t granules = (uint32_t)divide_up(kernel->lds_bytes, mir->target->lds_granule);
        kernel->rsrc2 |= field_put(granules, RSRC2_LDS_SIZE);
    }
}
