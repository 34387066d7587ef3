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

/* A quick test that is enough for most loads: each lane's first byte of each dword. */
static bool starts_are_defined(const struct lds_contents *contents, const struct access *access)
{
    bool all = true;

    for (uint32_t dword = 0; 4 * dword < access->bytes; dword++) {
        foreach_lane (lane, access->lanes)
            all &= contents->defined[access->low[lane] / 4 + dword];
    }
    return all;
}

static bool load_is_defined(const struct lds_contents *contents, const struct access *access,
                            const struct lds_footprint *footprint)
{
    const uint32_t first = footprint->start / 4, end = (footprint->end + 3) / 4;

    return is_within_leading(contents, footprint) ||
           !memchr(contents->defined + first, false, end - first) ||
           starts_are_defined(contents, access);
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
            struct register_set results = {0};
            set_registers(&results, inst->dst, true);
            defined_set_flush(wave);
            defined_set_forget(wave->check, &results);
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

static void store_dword(struct lds_contents *contents, const struct access *access, uint32_t dword,
                        uint64_t undefined)
{
    foreach_lane (lane, access->bytes >= 4 ? undefined : 0) {
        const uint32_t index = access->low[lane] / 4 + dword;
        contents->defined[index] &= access->low[lane] % 4 != 0;
        contents->leading = MIN(contents->leading, index);
    }
    bool *restrict defined = contents->defined;
    foreach_lane (lane, access->lanes & ~undefined) {
        defined[access->low[lane] / 4 + dword] = true;
        defined[last_byte(access, lane, dword) / 4] = true;
    }
}

__attribute__((noinline)) static void follow_store(struct wave *wave, const struct inst *inst,
                                                   const struct access *access,
                                                   const struct lds_footprint *footprint)
{
    struct lds_contents *contents = &wave->group->check->contents;
    const uint32_t first = footprint->start / 4, dwords = (access->bytes + 3) / 4;
    uint64_t undefined = 0;

    for (uint32_t dword = 0; dword < dwords; dword++)
        undefined |= undefined_data(wave, inst, access, dword);
    if (!undefined && is_within_leading(contents, footprint))
        return;
    if (!undefined && footprint->is_array) {
        memset(contents->defined + first, true, (footprint->end + 3) / 4 - first);
    } else {
        for (uint32_t dword = 0; dword < dwords; dword++)
            store_dword(contents, access, dword, undefined_data(wave, inst, access, dword));
    }
    const bool *hole = memchr(contents->defined + contents->leading, false,
                              wave->group->lds_bytes / 4 + 1 - contents->leading);
    contents->leading = (uint32_t)(hole - contents->defined);
}

void follow_lds_contents(struct wave *wave, const struct op *op, const struct access *access,
                         const struct lds_footprint *footprint)
{
    const struct lds_contents *contents = &wave->group->check->contents;
    /* These can set a dword whatever it held. */
    const bool replaces = access->atomic == ATOMIC_SWAP || access->atomic == ATOMIC_MSKOR ||
                          access->atomic == ATOMIC_AND || access->atomic == ATOMIC_OR;

    if (access->kind != ACCESS_STORE && !load_is_defined(contents, access, footprint))
        follow_load(wave, &op->inst, access);
    if (access->kind == ACCESS_STORE || replaces)
        follow_store(wave, &op->inst, access, footprint);
}
