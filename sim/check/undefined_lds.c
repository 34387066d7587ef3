/* A compute workgroup's LDS starts with whatever the last group left there. A load from a dword
 * that the group has not written gives an undefined value, and arithmetic atomics leave it
 * undefined. */
#include "sim/check/shadow.h"

void undefined_lds_start(struct group *group)
{
    struct lds_shadow *shadow = &group->check->written;
    const uint32_t dwords = group->lds_bytes / 4;

    shadow->prefix = group->lds_is_undefined ? 0 : UINT32_MAX;
    if (!shadow->dwords && group->lds_is_undefined && dwords)
        shadow->dwords = arena_array(group->check->arena, bool, dwords + MAX_ACCESS_DWORDS + 1);
    else if (shadow->dwords)
        memset(shadow->dwords, 0, dwords);
}

/* These can set a dword whatever it held. */
static bool defines(const struct access *access)
{
    return access->kind == ACCESS_STORE ||
           (access->kind == ACCESS_ATOMIC &&
            (access->atomic == ATOMIC_SWAP || access->atomic == ATOMIC_AND ||
             access->atomic == ATOMIC_OR || access->atomic == ATOMIC_MSKOR));
}

static void note_written(struct lds_shadow *shadow, const struct access *access)
{
    foreach_lane (lane, access->lanes) {
        for (uint32_t at = access->low[lane] / 4; 4 * at < access->low[lane] + access->bytes; at++)
            shadow->dwords[at] = true;
    }
    while (shadow->dwords[shadow->prefix])
        shadow->prefix++;
}

/* The first of the registers that the access fills. A pair comes as two accesses. */
static uint32_t first_result(struct wave_check *check, const struct op *op)
{
    const uint32_t ticket = check->waits.queues[QUEUE_LDS].issued;
    const bool is_second =
        opcode_info(op->inst.opcode)->access & ACCESS_PAIR && check->lds_ticket == ticket;

    check->lds_ticket = ticket;
    return op->inst.dst.value + (is_second ? op->inst.dst.dwords / 2 : 0);
}

static void note_loaded(struct wave *wave, const struct op *op, const struct access *access,
                        uint32_t first)
{
    const struct lds_shadow *shadow = &wave->group->check->written;

    for (uint32_t dword = 0; 4 * dword < access->bytes; dword++) {
        uint64_t lanes = 0;
        foreach_lane (lane, access->lanes)
            lanes |= (uint64_t)!shadow->dwords[access->low[lane] / 4 + dword] << lane;
        if (lanes) {
            defined_set_flush(wave);
            defined_set_drop_results(wave->check, &op->inst);
            wave->check->undefined.vgprs[first + dword] |= lanes;
        }
    }
}

/* False for half a register, and for a FLAT access that comes in pieces. */
static bool fills_registers(const struct inst *inst, const struct access *access)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    return inst->dst.kind == OPERAND_VGPR && !(info->access & ACCESS_D16) &&
           (info->access & ACCESS_PAIR ? 2 : 1) * divide_up(access->bytes, 4) == inst->dst.dwords;
}

void check_undefined_lds(struct wave *wave, const struct op *op, const struct access *access)
{
    struct lds_shadow *shadow = &wave->group->check->written;
    const uint32_t first = first_result(wave->check, op);

    if (shadow->prefix >= wave->group->lds_bytes / 4 || !access->lanes ||
        (access_range(access, access->lanes).highest + access->bytes - 1) / 4 < shadow->prefix)
        return;
    if (access->kind != ACCESS_STORE && fills_registers(&op->inst, access))
        note_loaded(wave, op, access, first);
    if (defines(access))
        note_written(shadow, access);
}
