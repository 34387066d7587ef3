/* The decorations of ids and of their members. */
#include "compiler/spirv/reader.h"

const struct spirv_decoration *spirv_decoration(const struct reader *r, uint32_t id, int32_t member,
                                                SpvDecoration kind)
{
    const struct spirv_decoration *decoration = r->ids[id].decorations;
    while (decoration && (decoration->kind != kind || decoration->member != member))
        decoration = decoration->next;
    return decoration;
}

uint32_t spirv_decoration_or(const struct reader *r, uint32_t id, int32_t member,
                             SpvDecoration kind, uint32_t otherwise)
{
    const struct spirv_decoration *decoration = spirv_decoration(r, id, member, kind);
    return decoration ? decoration->value : otherwise;
}

uint32_t spirv_decorated_access(const struct reader *r, uint32_t id, int32_t member)
{
    uint32_t access = 0;
    if (spirv_decoration(r, id, member, SpvDecorationNonWritable))
        access |= IR_ACCESS_READ_ONLY;
    if (spirv_decoration(r, id, member, SpvDecorationCoherent))
        access |= IR_ACCESS_COHERENT;
    if (spirv_decoration(r, id, member, SpvDecorationVolatile))
        access |= IR_ACCESS_COHERENT | IR_ACCESS_VOLATILE;
    return access;
}

static void decorate(struct reader *r, uint32_t id, struct spirv_decoration decoration)
{
    decoration.next = r->ids[id].decorations;
    r->ids[id].decorations = arena_copy(r->arena, &decoration, sizeof decoration);
    if (decoration.kind == SpvDecorationCoherent || decoration.kind == SpvDecorationVolatile)
        r->pointer_access = IR_ACCESS_COHERENT;
    /* Other shaders must get the same bits from the same expression. */
    if (decoration.kind == SpvDecorationInvariant)
        r->forbids_fast_math = true;
}

void spirv_read_decoration(struct reader *r, const struct spirv_inst *inst)
{
    uint32_t at = inst->op == SpvOpMemberDecorate ? 2 : 1;
    struct spirv_decoration decoration = {
        .kind = inst->args[at],
        .member = at == 2 ? (int32_t)inst->args[1] : WHOLE_ID,
        .value = at + 1 < inst->count ? inst->args[at + 1] : 0,
        .words = inst->words,
    };
    decorate(r, inst->args[0], decoration);
}

void spirv_read_group_decoration(struct reader *r, const struct spirv_inst *inst)
{
    bool of_members = inst->op == SpvOpGroupMemberDecorate;
    for (uint32_t i = 1; i < inst->count; i += 1 + of_members) {
        const struct spirv_decoration *shared = r->ids[inst->args[0]].decorations;
        for (; shared; shared = shared->next) {
            struct spirv_decoration decoration = *shared;
            decoration.member = of_members ? (int32_t)inst->args[i + 1] : WHOLE_ID;
            decorate(r, inst->args[i], decoration);
        }
    }
}
