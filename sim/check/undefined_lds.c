/* Follows undefined values through LDS, which holds what earlier groups left until it is written.
 * A dword is defined once any byte of it is. */
#include "sim/check/shadow.h"

void lds_contents_start(struct group *group)
{
    struct lds_contents *contents = &group->check->contents;
    const uint32_t dwords = group->lds_bytes / 4;

    contents->is_followed = group->defined_lds_bytes < group->lds_bytes;
    if (!contents->is_followed)
        return;
    if (!contents->defined) /* the last is never set, and ends the search for `leading` */
        contents->defined = arena_array(group->check->arena, bool, dwords + 1);
    contents->leading = (uint32_t)divide_up(group->defined_lds_bytes, 4);
    memset(contents->defined, true, contents->leading);
    memset(contents->defined + contents->leading, false, dwords - contents->leading);
}

static bool is_within_leading(const struct lds_contents *contents, const struct access *access)
{
    const uint64_t end = 4 * (uint64_t)contents->leading;
    uint32_t bound = 0;

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        bound |= access->low[lane];
    return (uint64_t)bound + access->bytes <= end ||
           (end && access_range(access, access->lanes).highest + access->bytes <= end);
}

/* Each half of a pair is an access of its own. */
static uint32_t first_data_register(const struct wave *wave, const struct inst *inst,
                                    const struct access *access)
{
    if (opcode_info(inst->opcode)->access & ACCESS_PAIR && access->kind != ACCESS_ATOMIC)
        return (uint32_t)(access->data - wave->vgpr);
    return access->kind == ACCESS_STORE ? inst->src[1].value : inst->dst.value;
}

/* The last byte of one dword of a lane's data. */
static uint32_t last_byte(const struct access *access, uint64_t lane, uint32_t dword)
{
    return access->low[lane] + MIN(4 * dword + 4, access->bytes) - 1;
}

static void follow_load(struct wave *wave, const struct inst *inst, const struct access *access)
{
    const bool *defined = wave->group->check->contents.defined;

    if (inst->dst.kind != OPERAND_VGPR || opcode_info(inst->opcode)->access & ACCESS_D16)
        return;
    for (uint32_t dword = 0; 4 * dword < access->bytes; dword++) {
        uint64_t lanes = 0;
        foreach_lane (lane, access->lanes) {
            if (!defined[access->low[lane] / 4 + dword] &&
                !defined[last_byte(access, lane, dword) / 4])
                lanes |= UINT64_C(1) << lane;
        }
        if (lanes) {
            defined_set_flush(wave);
            defined_set_drop_results(wave->check, inst);
            wave->check->undefined.vgprs[first_data_register(wave, inst, access) + dword] |= lanes;
            wave->check->undefined.came_from_lds = true;
        }
    }
}

/* A register that the defined set lacks has just been looked up in full. */
static uint64_t undefined_data(const struct wave *wave, const struct inst *inst,
                               const struct access *access, uint32_t dword)
{
    if (access->kind != ACCESS_STORE || inst->src[1].kind != OPERAND_VGPR)
        return 0;
    const uint32_t vgpr = first_data_register(wave, inst, access) + dword;
    const bool is_known =
        vgpr < VGPR_HARDWARE_COUNT && has_number(&wave->check->defined, FIRST_VGPR_NUMBER + vgpr);
    return is_known ? 0 : wave->check->undefined.vgprs[vgpr] & access->lanes;
}

static void follow_store(struct wave *wave, const struct inst *inst, const struct access *access)
{
    struct lds_contents *contents = &wave->group->check->contents;

    for (uint32_t dword = 0; 4 * dword < access->bytes; dword++) {
        const uint64_t undefined = undefined_data(wave, inst, access, dword);
        foreach_lane (lane, access->bytes >= 4 ? undefined : 0) {
            const uint32_t index = access->low[lane] / 4 + dword;
            contents->defined[index] &= access->low[lane] % 4 != 0;
            contents->leading = MIN(contents->leading, index);
        }
        foreach_lane (lane, access->lanes & ~undefined) {
            contents->defined[access->low[lane] / 4 + dword] = true;
            contents->defined[last_byte(access, lane, dword) / 4] = true;
        }
    }
    while (contents->defined[contents->leading])
        contents->leading++;
}

void follow_lds_contents(struct wave *wave, const struct op *op, const struct access *access)
{
    const struct lds_contents *contents = &wave->group->check->contents;
    /* These can set a dword whatever it held. */
    const bool replaces = access->atomic == ATOMIC_SWAP || access->atomic == ATOMIC_MSKOR ||
                          access->atomic == ATOMIC_AND || access->atomic == ATOMIC_OR;

    if (access->kind != ACCESS_STORE && !is_within_leading(contents, access))
        follow_load(wave, &op->inst, access);
    if (access->kind == ACCESS_STORE || replaces)
        follow_store(wave, &op->inst, access);
}
