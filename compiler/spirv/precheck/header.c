/* Capabilities, extensions, the entry point and its modes. */
#include <string.h>

#include "compiler/spirv/precheck/precheck.h"

/* Each range is allowed from a version on, or with an extension. */
static const struct feature {
    SpvCapability first, last;
    uint32_t version;
    const char *extension;
} features[] = {
    {SpvCapabilityMatrix, SpvCapabilityShader},
    {SpvCapabilityFloat16, SpvCapabilityInt64},
    {SpvCapabilityInt16, SpvCapabilityInt16},
    {SpvCapabilityImageGatherExtended, SpvCapabilityImageGatherExtended},
    {SpvCapabilityUniformBufferArrayDynamicIndexing, SpvCapabilitySampleRateShading},
    {SpvCapabilityInt8, SpvCapabilityInputAttachment},
    {SpvCapabilitySampled1D, SpvCapabilityImageBuffer},
    {SpvCapabilityStorageImageExtendedFormats, SpvCapabilityInterpolationFunction},
    {SpvCapabilityStorageImageReadWithoutFormat, SpvCapabilityStorageImageWriteWithoutFormat},
    {SpvCapabilityGroupNonUniform, SpvCapabilityGroupNonUniformQuad, SPIRV_1_3},
    {SpvCapabilityDrawParameters, SpvCapabilityDrawParameters, SPIRV_1_3,
     "SPV_KHR_shader_draw_parameters"},
    {SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityStoragePushConstant16, SPIRV_1_3,
     "SPV_KHR_16bit_storage"},
    {SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityStoragePushConstant8, SPIRV_1_5,
     "SPV_KHR_8bit_storage"},
    {SpvCapabilityShaderNonUniform, SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
     SPIRV_1_5, "SPV_EXT_descriptor_indexing"},
    {SpvCapabilityDemoteToHelperInvocation, SpvCapabilityDemoteToHelperInvocation, SPIRV_1_6,
     "SPV_EXT_demote_to_helper_invocation"},
    {SpvCapabilityDotProductInputAll, SpvCapabilityDotProduct, SPIRV_1_6,
     "SPV_KHR_integer_dot_product"},
};

/* Those that need no capability. */
static const char *const other_extensions[] = {
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_non_semantic_info",
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
};

bool precheck_has(const struct precheck *p, SpvCapability capability)
{
    array_foreach (declared, &p->capabilities)
        if (*declared == capability)
            return true;
    return false;
}

bool precheck_has_extension(const struct precheck *p, const char *name)
{
    array_foreach (declared, &p->extensions)
        if (!strcmp(*declared, name))
            return true;
    return false;
}

static bool is_allowed(const struct precheck *p, uint32_t capability)
{
    for (const struct feature *f = features; f < features + COUNT_OF(features); f++) {
        if (capability >= f->first && capability <= f->last)
            return p->version >= f->version ||
                   (f->extension && precheck_has_extension(p, f->extension));
    }
    return false;
}

static bool is_known(const char *extension)
{
    bool found = false;
    for (uint32_t i = 0; i < COUNT_OF(features); i++)
        found |= features[i].extension && !strcmp(features[i].extension, extension);
    for (uint32_t i = 0; i < COUNT_OF(other_extensions); i++)
        found |= !strcmp(other_extensions[i], extension);
    return found;
}

void precheck_features(struct precheck *p)
{
    require(p, precheck_has(p, SpvCapabilityShader));
    array_foreach (capability, &p->capabilities)
        require(p, is_allowed(p, *capability));
    array_foreach (extension, &p->extensions)
        require(p, is_known(*extension));
}

/* Marks an id that is still to be defined, and has not been marked so before. */
static void mark_next(struct precheck *p, uint64_t mark, bool may_repeat)
{
    struct seen_id *id = precheck_await(p);
    struct marks *marks = precheck_marks(p, id);
    require(p, may_repeat || !(marks->set & mark));
    marks->set |= mark;
}

void precheck_entry_point(struct precheck *p)
{
    p->model = take(p);
    require(p, p->model == SpvExecutionModelVertex || p->model == SpvExecutionModelFragment ||
                   p->model == SpvExecutionModelGLCompute);
    mark_next(p, MARK_ENTRY_POINT, false);
    p->entry_point = p->next[-1];
    precheck_string(p);
    while (has_more(p))
        mark_next(p, MARK_INTERFACE, false);
}

void precheck_execution_mode(struct precheck *p)
{
    require(p, take(p) == p->entry_point);
    const uint32_t mode = take(p);
    const bool by_id = mode == SpvExecutionModeLocalSizeId;
    const bool is_size = by_id || mode == SpvExecutionModeLocalSize;
    require(p, is_size || mode == SpvExecutionModeOriginUpperLeft ||
                   mode == SpvExecutionModeEarlyFragmentTests ||
                   mode == SpvExecutionModeDepthReplacing);
    require(p, p->model == (is_size ? SpvExecutionModelGLCompute : SpvExecutionModelFragment));
    require(p, by_id == (p->op == SpvOpExecutionModeId) && (!by_id || p->version >= SPIRV_1_3));
    require(p, !get_bit(p->modes, mode) && !(is_size && p->modes));
    p->modes |= UINT64_C(1) << mode;
    for (uint32_t i = 0; is_size && i < 3; i++) {
        if (by_id)
            mark_next(p, MARK_GROUP_SIZE, true);
        else
            take(p);
    }
}

void precheck_required_modes(struct precheck *p)
{
    require(p, p->model != SpvExecutionModelGLCompute || p->modes);
    require(p, p->model != SpvExecutionModelFragment ||
                   get_bit(p->modes, SpvExecutionModeOriginUpperLeft));
}
