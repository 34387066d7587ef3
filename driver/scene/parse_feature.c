/* DEVICE_FEATURE and the extensions: what GCN has, and since when.
 * A feature that the chips have is accepted even where the simulator lacks it, because scripts
 * often declare more than they use. Its use is refused by name. */
#include "driver/scene/parser.h"

#define NO_CHIP GFX_LEVEL_COUNT

static const char common_features[] =
    " robustBufferAccess fullDrawIndexUint32 imageCubeArray independentBlend geometryShader"
    " tessellationShader sampleRateShading dualSrcBlend logicOp multiDrawIndirect"
    " drawIndirectFirstInstance depthClamp depthBiasClamp fillModeNonSolid depthBounds wideLines"
    " largePoints alphaToOne multiViewport samplerAnisotropy textureCompressionBC"
    " occlusionQueryPrecise pipelineStatisticsQuery vertexPipelineStoresAndAtomics"
    " fragmentStoresAndAtomics shaderTessellationAndGeometryPointSize shaderImageGatherExtended"
    " shaderStorageImageExtendedFormats shaderStorageImageMultisample"
    " shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat"
    " shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing"
    " shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing"
    " shaderClipDistance shaderCullDistance shaderFloat64 shaderInt64 shaderInt16"
    " shaderResourceResidency shaderResourceMinLod sparseBinding sparseResidencyBuffer"
    " sparseResidencyImage2D sparseResidencyImage3D sparseResidencyAliased variableMultisampleRate"
    " inheritedQueries"
    " VariablePointerFeatures.variablePointers VariablePointerFeatures.variablePointersStorageBuffer"
    " Float16Int8Features.shaderInt8 IndexTypeUint8Features.indexTypeUint8"
    " VulkanMemoryModelFeatures.vulkanMemoryModel"
    " VulkanMemoryModelFeatures.vulkanMemoryModelDeviceScope"
    " ZeroInitializeWorkgroupMemoryFeatures.shaderZeroInitializeWorkgroupMemory"
    " Storage8BitFeatures.storageBuffer8BitAccess Storage8BitFeatures.storagePushConstant8"
    " Storage8BitFeatures.uniformAndStorageBuffer8BitAccess"
    " Storage16BitFeatures.storageBuffer16BitAccess Storage16BitFeatures.storagePushConstant16"
    " Storage16BitFeatures.uniformAndStorageBuffer16BitAccess"
    " SubgroupSizeControl.subgroupSizeControl SubgroupSizeControl.computeFullSubgroups"
    " ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes"
    " DepthClampZeroOneFeatures.depthClampZeroOne BufferDeviceAddressFeatures.bufferDeviceAddress"
    " SubgroupSupportedOperations.basic SubgroupSupportedOperations.vote"
    " SubgroupSupportedOperations.arithmetic SubgroupSupportedOperations.ballot"
    " SubgroupSupportedOperations.shuffle SubgroupSupportedOperations.shuffleRelative"
    " SubgroupSupportedOperations.clustered SubgroupSupportedOperations.quad"
    " SubgroupSupportedStages.vertex SubgroupSupportedStages.tessellationControl"
    " SubgroupSupportedStages.tessellationEvaluation SubgroupSupportedStages.geometry"
    " SubgroupSupportedStages.fragment SubgroupSupportedStages.compute ";

/* Features and extensions, each with the first generation that has it. */
static const struct keyword limited[] = {
    {"Float16Int8Features.shaderFloat16", GFX8},
    {"Storage16BitFeatures.storageInputOutput16", GFX8},
    {"VK_AMD_gpu_shader_half_float", GFX8},
    {"textureCompressionETC2", NO_CHIP},
    {"textureCompressionASTC_LDR", NO_CHIP},
    {"sparseResidency2Samples", NO_CHIP},
    {"sparseResidency4Samples", NO_CHIP},
    {"sparseResidency8Samples", NO_CHIP},
    {"sparseResidency16Samples", NO_CHIP},
    {"CooperativeMatrixFeaturesKHR.cooperativeMatrix", NO_CHIP},
    {"RayTracingPipelineFeaturesKHR.rayTracingPipeline", NO_CHIP},
    {"AccelerationStructureFeaturesKHR.accelerationStructure", NO_CHIP},
    {"ShaderLongVectorFeaturesEXT.longVector", NO_CHIP},
    {"VK_KHR_acceleration_structure", NO_CHIP},
    {"VK_KHR_cooperative_matrix", NO_CHIP},
    {"VK_KHR_fragment_shading_rate", NO_CHIP},
    {"VK_KHR_ray_query", NO_CHIP},
    {"VK_KHR_ray_tracing_pipeline", NO_CHIP},
    {"VK_EXT_blend_operation_advanced", NO_CHIP},
    {"VK_EXT_mesh_shader", NO_CHIP},
    {"VK_EXT_shader_long_vector", NO_CHIP},
    {0},
};

static bool parse_limited(struct parser *parser)
{
    const struct keyword *feature = limited;
    while (feature->word && !read_optional(parser->in, feature->word))
        feature++;
    if (!feature->word)
        return false;

    if (feature->value == NO_CHIP)
        reader_refuse(parser->in, "%s is not supported: no GCN chip has it%s", feature->word,
                      strcasestr(feature->word, "ray") || strcasestr(feature->word, "acceleration")
                          ? " (ray tracing)"
                          : "");
    array_push(parser->arena, &parser->scene->requirements,
               (struct requirement){feature->word, parser->in->line, feature->value});
    return true;
}

void parse_device_feature(struct parser *parser)
{
    if (parse_limited(parser))
        return;
    const char *name = read_name(parser->in, "a feature");
    if (!strstr(common_features, arena_printf(parser->arena, " %s ", name)))
        reader_fail(parser->in, "Vulkan has no device feature '%s'", name);
}

/* Most extensions add SPIR-V capabilities, and the compiler refuses those that it lacks. */
void parse_extension(struct parser *parser)
{
    if (!parse_limited(parser))
        read_name(parser->in, "an extension");
}
