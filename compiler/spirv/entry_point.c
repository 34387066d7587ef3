/* Chooses the entry point, and reads its stage, execution modes and workgroup size. */
#include "compiler/spirv/reader.h"

enum { ENTRY_MODEL, ENTRY_FUNCTION, ENTRY_NAME }; /* the operands of OpEntryPoint */

static bool stage_of(SpvExecutionModel model, enum stage *stage)
{
    *stage = model == SpvExecutionModelVertex     ? STAGE_VERTEX
             : model == SpvExecutionModelFragment ? STAGE_FRAGMENT
                                                  : STAGE_COMPUTE;
    return *stage != STAGE_COMPUTE || model == SpvExecutionModelGLCompute;
}

/* The entry point of the wanted name and stage; or, if no name is wanted, the only one. */
static struct spirv_inst find_entry_point(struct reader *r, const uint32_t *words)
{
    const char *wanted = r->source->entry_point ? r->source->entry_point : "main";
    struct spirv_inst candidate = {0};
    uint32_t candidates = 0;
    for (; words < r->end; words = spirv_next(words)) {
        if (spirv_opcode(words) != SpvOpEntryPoint)
            continue;
        enum stage stage;
        if (!r->source->any_stage && !(stage_of(words[1], &stage) && stage == r->source->stage))
            continue;
        candidate = spirv_decode(words);
        candidates++;
        if (!strcmp((const char *)&candidate.args[ENTRY_NAME], wanted))
            return candidate;
    }
    if (candidates == 1 && !r->source->entry_point)
        return candidate;
    spirv_reject(r, arena_printf(r->arena, "there is no entry point '%s'%s", wanted,
                                 r->source->any_stage ? "" : " for this stage"));
}

void spirv_read_entry_point(struct reader *r, const uint32_t *words)
{
    struct spirv_inst inst = find_entry_point(r, words);
    const char *name = (const char *)&inst.args[ENTRY_NAME];
    if (!stage_of(inst.args[ENTRY_MODEL], &r->kernel->stage))
        spirv_refuse_instruction(r, inst.words);
    r->entry_point = inst.args[ENTRY_FUNCTION];
    r->kernel->name = arena_strdup(r->compilation->output, name);
    uint32_t name_words = (uint32_t)strlen(name) / 4 + 1;
    for (uint32_t i = ENTRY_NAME + name_words; i < inst.count; i++)
        r->ids[inst.args[i]].in_interface = true;
}

void spirv_read_execution_mode(struct reader *r, const struct spirv_inst *inst)
{
    struct ir_float_mode *mode = &r->shader->float_mode;
    bool is_32_bit = inst->count > 2 && inst->args[2] == 32;
    switch (inst->args[1]) {
    case SpvExecutionModeEarlyFragmentTests:
        r->kernel->pixel.early_tests = true;
        break;
    case SpvExecutionModeDenormPreserve:
        mode->keep_denormals32 |= is_32_bit;
        break;
    case SpvExecutionModeDenormFlushToZero:
        mode->flush_denormals16_64 |= !is_32_bit;
        r->forbids_fast_math = true; /* x * 1 is then no longer x */
        break;
    case SpvExecutionModeRoundingModeRTZ:
        *(is_32_bit ? &mode->round_to_zero32 : &mode->round_to_zero16_64) = true;
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve:
        r->forbids_fast_math = true;
        break;
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId: /* see spirv_read_group_size() */
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeDepthReplacing:
    case SpvExecutionModeDepthGreater:
    case SpvExecutionModeDepthLess:
    case SpvExecutionModeDepthUnchanged:
    case SpvExecutionModeStencilRefReplacingEXT:
    case SpvExecutionModeRoundingModeRTE:
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
        break;
    default:
        spirv_refuse_instruction(r, inst->words);
    }
}

/* A constant decorated as WorkgroupSize overrides the execution mode, and comes after it. */
void spirv_read_group_size(struct reader *r, const uint32_t *words)
{
    uint32_t *size = r->kernel->group_size;
    for (; words < r->end && spirv_opcode(words) != SpvOpFunction; words = spirv_next(words)) {
        struct spirv_inst inst = spirv_decode(words);
        bool is_mode = (inst.op == SpvOpExecutionMode || inst.op == SpvOpExecutionModeId) &&
                       inst.args[0] == r->entry_point;
        bool is_builtin = inst.type && inst.op != SpvOpVariable &&
                          spirv_decoration_or(r, inst.result, WHOLE_ID, SpvDecorationBuiltIn, 0) ==
                              SpvBuiltInWorkgroupSize;
        for (uint32_t i = 0; i < 3; i++) {
            if (is_mode && inst.args[1] == SpvExecutionModeLocalSize)
                size[i] = inst.args[2 + i];
            else if (is_mode && inst.args[1] == SpvExecutionModeLocalSizeId)
                size[i] = spirv_constant(r, inst.args[2 + i]);
            else if (is_builtin)
                size[i] = (uint32_t)spirv_value(r, inst.result).scalars[i]->bits;
        }
    }
    double total = (double)size[0] * size[1] * size[2];
    if (total < 1 || total > MAX_GROUP_SIZE)
        spirv_refuse(r, "a workgroup of %ux%ux%u (the limit is %d invocations)", size[0], size[1],
                     size[2], MAX_GROUP_SIZE);
    r->kernel->max_group_size = (uint32_t)total;
}
