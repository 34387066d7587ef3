/* DEVICE_FEATURE and the extensions: what GCN has, and since when.
 * A feature that the chips have is accepted even where the simulator lacks it, because scripts
 * often declare more than they use. Its use is refused by name. */
#include "driver/scene/parser.h"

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
static const struct keyword later_features[] = {
    {"Float16Int8Features.shaderFloat16", GFX8},
    {"Storage16BitFeatures.storageInputOutput16", GFX8},
    {"VK_AMD_gpu_shader_half_float", GFX8},
    {0},
};

/* Those that no GCN chip has. */
static const struct statement absent_features[] = {
    {"textureCompressionETC2", .subject = "ETC2 compression"},
    {"textureCompressionASTC_LDR", .subject = "ASTC compression"},
    {"sparseResidency2Samples", .subject = "multisampling"},
    {"sparseResidency4Samples", .subject = "multisampling"},
    {"sparseResidency8Samples", .subject = "multisampling"},
    {"sparseResidency16Samples", .subject = "multisampling"},
    {"CooperativeMatrixFeaturesKHR.cooperativeMatrix", .subject = "a cooperative matrix"},
    {"VK_KHR_cooperative_matrix", .subject = "a cooperative matrix"},
    {"RayTracingPipelineFeaturesKHR.rayTracingPipeline", .subject = "ray tracing"},
    {"AccelerationStructureFeaturesKHR.accelerationStructure", .subject = "ray tracing"},
    {"VK_KHR_acceleration_structure", .subject = "ray tracing"},
    {"VK_KHR_ray_query", .subject = "ray tracing"},
    {"VK_KHR_ray_tracing_pipeline", .subject = "ray tracing"},
    {"ShaderLongVectorFeaturesEXT.longVector", .subject = "a long vector"},
    {"VK_EXT_shader_long_vector", .subject = "a long vector"},
    {"VK_KHR_fragment_shading_rate", .subject = "variable-rate shading"},
    {"VK_EXT_blend_operation_advanced", .subject = "advanced blending"},
    {"VK_EXT_mesh_shader", .subject = "mesh shading"},
    {0},
};

/* Takes a feature or extension that not every chip has, if one comes next. */
static bool parse_limited(struct parser *parser)
{
    for (const struct keyword *feature = later_features; feature->word; feature++) {
        if (read_optional(parser->in, feature->word)) {
            array_push(parser->arena, &parser->scene->requirements,
                       (struct requirement){feature->word, parser->in->line, feature->value});
            return true;
        }
    }
    return parse_statement(parser, absent_features);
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
