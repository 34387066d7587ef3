/* Reads a SPIR-V module: its capabilities, entry point and decorations, and then each function that
 * the entry point calls. */
#define SPV_ENABLE_UTILITY_CODE
#include "compiler/spirv/reader.h"

extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

static const SpvCapability capabilities[] = {
    SpvCapabilityMatrix,
    SpvCapabilityShader,
    SpvCapabilityFloat16,
    SpvCapabilityFloat64,
    SpvCapabilityInt8,
    SpvCapabilityInt16,
    SpvCapabilityInt64,
    SpvCapabilityInt64Atomics,
    SpvCapabilityClipDistance,
    SpvCapabilityCullDistance,
    SpvCapabilitySampleRateShading,
    SpvCapabilityDerivativeControl,
    SpvCapabilityInterpolationFunction,
    SpvCapabilityDrawParameters,
    SpvCapabilityDeviceGroup,
    SpvCapabilityMultiView,
    SpvCapabilityDemoteToHelperInvocation,
    /* These only bring built-ins to the stages that we have; each is judged where it is used. */
    SpvCapabilityGeometry,
    SpvCapabilityTessellation,
    SpvCapabilityMultiViewport,
    SpvCapabilityShaderLayer,
    SpvCapabilityShaderViewportIndex,
    SpvCapabilityStencilExportEXT,
    /* Images */
    SpvCapabilityImageGatherExtended,
    SpvCapabilityImageCubeArray,
    SpvCapabilitySampledCubeArray,
    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilityImageQuery,
    SpvCapabilityMinLod,
    SpvCapabilityStorageImageExtendedFormats,
    SpvCapabilityStorageImageReadWithoutFormat,
    SpvCapabilityStorageImageWriteWithoutFormat,
    SpvCapabilityImageReadWriteLodAMD,
    /* Arrays of descriptors */
    SpvCapabilityUniformBufferArrayDynamicIndexing,
    SpvCapabilitySampledImageArrayDynamicIndexing,
    SpvCapabilityStorageBufferArrayDynamicIndexing,
    SpvCapabilityStorageImageArrayDynamicIndexing,
    SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
    SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
    SpvCapabilityShaderNonUniform,
    SpvCapabilityRuntimeDescriptorArray,
    SpvCapabilityUniformBufferArrayNonUniformIndexing,
    SpvCapabilitySampledImageArrayNonUniformIndexing,
    SpvCapabilityStorageBufferArrayNonUniformIndexing,
    SpvCapabilityStorageImageArrayNonUniformIndexing,
    SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
    SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
    /* Memory */
    SpvCapabilityStorageBuffer16BitAccess,
    SpvCapabilityUniformAndStorageBuffer16BitAccess,
    SpvCapabilityStoragePushConstant16,
    SpvCapabilityStorageInputOutput16,
    SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityUniformAndStorageBuffer8BitAccess,
    SpvCapabilityStoragePushConstant8,
    SpvCapabilityVariablePointersStorageBuffer,
    SpvCapabilityVariablePointers,
    SpvCapabilityPhysicalStorageBufferAddresses,
    SpvCapabilityVulkanMemoryModel,
    SpvCapabilityVulkanMemoryModelDeviceScope,
    SpvCapabilityAtomicFloat32AddEXT,
    SpvCapabilityAtomicFloat64AddEXT,
    SpvCapabilityAtomicFloat32MinMaxEXT,
    SpvCapabilityAtomicFloat64MinMaxEXT,
    /* Subgroups */
    SpvCapabilityGroupNonUniform,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered,
    SpvCapabilityGroupNonUniformQuad,
    SpvCapabilitySubgroupBallotKHR,
    SpvCapabilitySubgroupVoteKHR,
    /* Arithmetic */
    SpvCapabilityDenormPreserve,
    SpvCapabilityDenormFlushToZero,
    SpvCapabilitySignedZeroInfNanPreserve,
    SpvCapabilityRoundingModeRTE,
    SpvCapabilityRoundingModeRTZ,
    SpvCapabilityDotProduct,
    SpvCapabilityDotProductInputAll,
    SpvCapabilityDotProductInput4x8Bit,
    SpvCapabilityDotProductInput4x8BitPacked,
};

struct spirv_inst spirv_decode(const uint32_t *words)
{
    struct spirv_inst inst = {.op = words[0] & SpvOpCodeMask, .args = words + 1, .words = words};
    bool has_result, has_type;
    SpvHasResultAndType(inst.op, &has_result, &has_type);
    if (has_type)
        inst.type = *inst.args++;
    if (has_result)
        inst.result = *inst.args++;
    inst.count = (uint32_t)(spirv_next(words) - inst.args);
    return inst;
}

void spirv_refuse(struct reader *r, const char *format, ...)
{
    struct text what = {.arena = r->arena};
    va_list args;
    va_start(args, format);
    text_vprintf(&what, format, args);
    va_end(args);
    const char *line = r->b->line ? arena_printf(r->arena, ":%u", r->b->line) : "";
    fail(r->compilation->error, STATUS_UNSUPPORTED, "%s%s: %s is not supported", r->source->path,
         line, text_string(&what));
    longjmp(r->on_error, 1);
}

void spirv_refuse_instruction(struct reader *r, const uint32_t *words)
{
    spirv_refuse(r, "`%s`", spirv_describe(r->arena, words));
}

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

static void read_decoration(struct reader *r, const struct spirv_inst *inst)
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

static void read_group_decoration(struct reader *r, const struct spirv_inst *inst)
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

static void check_capability(struct reader *r, const struct spirv_inst *inst)
{
    for (uint32_t i = 0; i < COUNT_OF(capabilities); i++) {
        if (capabilities[i] == inst->args[0])
            return;
    }
    spirv_refuse_instruction(r, inst->words);
}

static void read_import(struct reader *r, const struct spirv_inst *inst)
{
    const char *name = (const char *)inst->args;
    struct spirv_id *set = &r->ids[inst->result];
    set->is_glsl_set = !strcmp(name, "GLSL.std.450");
    bool is_ignored =
        !strncmp(name, "NonSemantic.", strlen("NonSemantic.")) || strstr(name, "DebugInfo") != NULL;
    if (!set->is_glsl_set && !is_ignored)
        spirv_refuse(r, "the instruction set %s", name);
}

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
        if ((words[0] & SpvOpCodeMask) != SpvOpEntryPoint)
            continue;
        enum stage stage;
        if (!r->source->any_stage && !(stage_of(words[1], &stage) && stage == r->source->stage))
            continue;
        candidate = spirv_decode(words);
        candidates++;
        if (!strcmp((const char *)&candidate.args[2], wanted))
            return candidate;
    }
    if (candidates == 1 && !r->source->entry_point)
        return candidate;
    fail(r->compilation->error, STATUS_BAD_INPUT, "%s: there is no entry point `%s`%s",
         r->source->path, wanted, r->source->any_stage ? "" : " for this stage");
    longjmp(r->on_error, 1);
}

static void read_entry_point(struct reader *r, const struct spirv_inst *inst)
{
    const char *name = (const char *)&inst->args[2];
    if (!stage_of(inst->args[0], &r->kernel->stage))
        spirv_refuse_instruction(r, inst->words);
    r->entry_point = inst->args[1];
    r->kernel->name = arena_strdup(r->compilation->output, name);
    for (uint32_t i = 3 + (uint32_t)strlen(name) / 4; i < inst->count; i++)
        r->ids[inst->args[i]].in_interface = true;
}

static void read_execution_mode(struct reader *r, const struct spirv_inst *inst)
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
    case SpvExecutionModeLocalSizeId: /* see read_group_size() */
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
static void read_group_size(struct reader *r, const uint32_t *words)
{
    uint32_t *size = r->kernel->group_size;
    for (; words < r->end && (words[0] & SpvOpCodeMask) != SpvOpFunction;
         words = spirv_next(words)) {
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

static void read_global(struct reader *r, const struct spirv_inst *inst)
{
    switch (inst->op) {
    case SpvOpCapability:
        check_capability(r, inst);
        break;
    case SpvOpExtInstImport:
        read_import(r, inst);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (inst->args[0] == r->entry_point)
            read_execution_mode(r, inst);
        break;
    case SpvOpName:
        r->ids[inst->args[0]].name = (const char *)&inst->args[1];
        break;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
        read_decoration(r, inst);
        break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        read_group_decoration(r, inst);
        break;
    case SpvOpVariable:
        spirv_declare_variable(r, inst);
        array_push(r->arena, &r->globals, *inst);
        break;
    default: /* whatever is neither of these only informs tools */
        if (!spirv_read_type(r, inst))
            spirv_read_constant(r, inst);
    }
}

static void read_extended(struct reader *r, const struct spirv_inst *inst)
{
    if (r->ids[inst->args[0]].is_glsl_set)
        spirv_read_glsl_std(r, inst);
}

void spirv_read_instruction(struct reader *r, const struct spirv_inst *inst)
{
    bool is_precise = spirv_decoration(r, inst->result, WHOLE_ID, SpvDecorationNoContraction);
    r->b->flags = is_precise ? IR_EXACT : r->forbids_fast_math ? 0 : IR_NSZ;

    switch (inst->op) {
    case SpvOpLine:
        if (r->source->language == LANGUAGE_GLSL)
            r->b->line = inst->args[1] + r->source->line_offset;
        return;
    case SpvOpNoLine:
    case SpvOpNop:
        return;
    case SpvOpExtInst:
        read_extended(r, inst);
        return;
    case SpvOpVariable:
        spirv_declare_variable(r, inst);
        spirv_initialize_variable(r, inst);
        return;
    default:
        if (!spirv_read_memory(r, inst) && !spirv_read_arithmetic(r, inst) &&
            !spirv_read_composite(r, inst) && !spirv_read_matrix(r, inst) &&
            !spirv_read_call(r, inst) && !spirv_read_image(r, inst) &&
            !spirv_read_atomic(r, inst) && !spirv_read_subgroup(r, inst) &&
            !spirv_read_constant(r, inst))
            spirv_refuse_instruction(r, inst->words);
    }
}

static void read_declarations(struct reader *r, const uint32_t *words)
{
    bool in_functions = false;
    for (; words < r->end; words = spirv_next(words)) {
        if ((words[0] & SpvOpCodeMask) == SpvOpFunction) {
            struct spirv_function *function = arena_new(r->arena, struct spirv_function);
            function->words = words;
            r->ids[words[2]].function = function;
            in_functions = true;
        } else if (!in_functions) {
            struct spirv_inst inst = spirv_decode(words);
            read_global(r, &inst);
        }
    }
}

static void read_module(struct reader *r, const uint32_t *words)
{
    struct spirv_inst entry_point = find_entry_point(r, words);
    read_entry_point(r, &entry_point);
    read_declarations(r, words);
    if (r->kernel->stage == STAGE_COMPUTE)
        read_group_size(r, words);

    struct spirv_function *entry = r->ids[r->entry_point].function;
    entry->ir = ir_function_create(r->shader, "main");
    r->b->block = &entry->ir->body;
    array_foreach (variable, &r->globals)
        spirv_initialize_variable(r, variable);

    array_push(r->arena, &r->called, entry);
    for (uint32_t i = 0; i < r->called.count; i++)
        spirv_read_function(r, r->called.items[i]);
    r->b->line = 0;
    spirv_assign_interface(r);
    spirv_lay_out_resources(r);
}

bool spirv_read(struct compilation *compilation, const struct shader_source *source,
                struct spirv_module module)
{
    compilation->shader = ir_shader_create(compilation->arena, compilation->kernel);
    struct ir_builder builder = {.shader = compilation->shader};
    struct reader reader = {
        .compilation = compilation,
        .source = source,
        .arena = compilation->scratch,
        .shader = compilation->shader,
        .kernel = compilation->kernel,
        .b = &builder,
        .end = module.words + module.count,
        .ids = arena_array(compilation->scratch, struct spirv_id, module.words[3]),
    };
    if (setjmp(reader.on_error))
        return false;
    read_module(&reader, module.words + SPIRV_HEADER_WORDS);
    return true;
}
