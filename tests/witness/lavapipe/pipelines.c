/* A scene's pipelines as Vulkan's. */
#include "compiler/spirv/spirv.h"
#include "tests/witness/lavapipe/witness.h"

/* One triangle that covers the frame of a lone fragment shader. */
static const char frame_vertex_shader[] =
    "#version 450\n"
    "layout(location = 0) out vec4 coordinate;\n"
    "void main() {\n"
    "    coordinate = vec4(gl_VertexIndex << 1 & 2, gl_VertexIndex & 2, 0, 1);\n"
    "    gl_Position = vec4(coordinate.xy * 2 - 1, 0, 1);\n"
    "}\n";

static VkShaderModule create_module(struct witness *witness, const struct pipeline_stage *stage)
{
    struct shader_source source = {
        .code = {(const uint8_t *)frame_vertex_shader, sizeof frame_vertex_shader - 1},
        .path = "the frame",
        .stage = STAGE_VERTEX};
    if (stage->shader && (stage->shader->program || stage->shader->is_bare))
        die_saying(STATUS_UNSUPPORTED, "lavapipe cannot run GCN code");
    if (stage->shader)
        source = stage->shader->source;

    struct spirv_module spirv;
    struct error error;
    if (!spirv_from_source(witness->arena, &source, &spirv, &error))
        die(&error);
    const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = spirv.count * sizeof *spirv.words,
                                           .pCode = spirv.words};
    VkShaderModule module = VK_NULL_HANDLE;
    require(vkCreateShaderModule(witness->device, &info, NULL, &module), "load a shader");
    return module;
}

static VkPipelineShaderStageCreateInfo describe_stage(struct witness *witness,
                                                      const struct pipeline_stage *stage,
                                                      VkShaderStageFlagBits bit)
{
    uint32_t count = stage->specializations.count;
    VkSpecializationMapEntry *entries =
        arena_array(witness->arena, VkSpecializationMapEntry, count);
    for (uint32_t i = 0; i < count; i++) {
        size_t offset = i * sizeof(struct specialization) + offsetof(struct specialization, bits);
        entries[i] = (VkSpecializationMapEntry){stage->specializations.items[i].id, offset,
                                                sizeof(uint32_t)};
    }
    const VkSpecializationInfo constants = {count, entries, count * sizeof(struct specialization),
                                            stage->specializations.items};
    return (VkPipelineShaderStageCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = bit,
        .module = create_module(witness, stage),
        .pName = stage->entry_point ? stage->entry_point : "main",
        .pSpecializationInfo = arena_copy(witness->arena, &constants, sizeof constants),
    };
}

/* Each location has a vertex binding of the same number. */
static VkPipelineVertexInputStateCreateInfo describe_inputs(struct witness *witness,
                                                            const struct scene_command *command)
{
    ARRAY(VkVertexInputBindingDescription) bindings = {0};
    ARRAY(VkVertexInputAttributeDescription) attributes = {0};
    for (uint32_t i = 0; i < MAX_VERTEX_INPUTS; i++) {
        struct vertex_input input = draw_vertex_input(command, i);
        if (!input.buffer)
            continue;
        array_push(witness->arena, &bindings,
                   (VkVertexInputBindingDescription){i, input.stride, input.per_instance});
        array_push(witness->arena, &attributes,
                   (VkVertexInputAttributeDescription){i, i, vulkan_format(witness, input.type),
                                                       input.offset});
    }
    return (VkPipelineVertexInputStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = bindings.count,
        .pVertexBindingDescriptions = bindings.items,
        .vertexAttributeDescriptionCount = attributes.count,
        .pVertexAttributeDescriptions = attributes.items,
    };
}

static const VkPolygonMode polygon_modes[] = {[POLYGON_POINT] = VK_POLYGON_MODE_POINT,
                                              [POLYGON_LINE] = VK_POLYGON_MODE_LINE,
                                              [POLYGON_FILL] = VK_POLYGON_MODE_FILL};

static const VkPrimitiveTopology topologies[] = {
    [PRIMITIVE_POINT_LIST] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
    [PRIMITIVE_LINE_LIST] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
    [PRIMITIVE_LINE_STRIP] = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
    [PRIMITIVE_TRIANGLE_LIST] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    [PRIMITIVE_TRIANGLE_FAN] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN,
    [PRIMITIVE_TRIANGLE_STRIP] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
    [PRIMITIVE_LINE_LIST_ADJACENCY] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
    [PRIMITIVE_LINE_STRIP_ADJACENCY] = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY,
    [PRIMITIVE_TRIANGLE_LIST_ADJACENCY] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
    [PRIMITIVE_TRIANGLE_STRIP_ADJACENCY] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY,
    [PRIMITIVE_RECTANGLE_LIST] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
};

static const VkStencilOp stencil_ops[] = {
    [STENCIL_KEEP] = VK_STENCIL_OP_KEEP,
    [STENCIL_ZERO] = VK_STENCIL_OP_ZERO,
    [STENCIL_REPLACE] = VK_STENCIL_OP_REPLACE,
    [STENCIL_INCREMENT_CLAMP] = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
    [STENCIL_DECREMENT_CLAMP] = VK_STENCIL_OP_DECREMENT_AND_CLAMP,
    [STENCIL_INVERT] = VK_STENCIL_OP_INVERT,
    [STENCIL_INCREMENT_WRAP] = VK_STENCIL_OP_INCREMENT_AND_WRAP,
    [STENCIL_DECREMENT_WRAP] = VK_STENCIL_OP_DECREMENT_AND_WRAP,
};

#define FACTOR(name) [BLEND_##name] = VK_BLEND_FACTOR_##name
#define FACTORS(name) FACTOR(name), FACTOR(ONE_MINUS_##name)
static const VkBlendFactor blend_factors[] = {FACTOR(ZERO),
                                              FACTOR(ONE),
                                              FACTOR(SRC_ALPHA_SATURATE),
                                              FACTORS(SRC_COLOR),
                                              FACTORS(SRC_ALPHA),
                                              FACTORS(DST_COLOR),
                                              FACTORS(DST_ALPHA),
                                              FACTORS(CONSTANT_COLOR),
                                              FACTORS(CONSTANT_ALPHA),
                                              FACTORS(SRC1_COLOR),
                                              FACTORS(SRC1_ALPHA)};

static const VkBlendOp blend_ops[] = {
    [BLEND_ADD] = VK_BLEND_OP_ADD,
    [BLEND_SUBTRACT] = VK_BLEND_OP_SUBTRACT,
    [BLEND_MIN] = VK_BLEND_OP_MIN,
    [BLEND_MAX] = VK_BLEND_OP_MAX,
    [BLEND_REVERSE_SUBTRACT] = VK_BLEND_OP_REVERSE_SUBTRACT,
};

static VkPipelineRasterizationStateCreateInfo describe_raster(const struct raster_state *raster)
{
    return (VkPipelineRasterizationStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .depthClampEnable = raster->depth_clamp,
        .polygonMode = polygon_modes[raster->polygon_mode],
        .depthBiasEnable = raster->bias_constant != 0 || raster->bias_slope != 0,
        .depthBiasConstantFactor = raster->bias_constant,
        .depthBiasClamp = raster->bias_clamp,
        .depthBiasSlopeFactor = raster->bias_slope,
        .lineWidth = raster->line_width,
    };
}

static VkStencilOpState describe_face(const struct stencil_face *face)
{
    return (VkStencilOpState){stencil_ops[face->fail],
                              stencil_ops[face->pass],
                              stencil_ops[face->depth_fail],
                              (VkCompareOp)face->compare,
                              face->compare_mask,
                              face->write_mask,
                              face->reference};
}

static VkPipelineDepthStencilStateCreateInfo describe_tests(const struct pipeline *pipeline)
{
    return (VkPipelineDepthStencilStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = pipeline->depth.test,
        .depthWriteEnable = pipeline->depth.write,
        .depthCompareOp = (VkCompareOp)pipeline->depth.compare,
        .stencilTestEnable = pipeline->stencil.test,
        .front = describe_face(&pipeline->stencil.front),
        .back = describe_face(&pipeline->stencil.back),
    };
}

static VkPipelineColorBlendStateCreateInfo describe_blend(struct witness *witness,
                                                          const struct color_target *target)
{
    VkPipelineColorBlendAttachmentState *states =
        arena_array(witness->arena, VkPipelineColorBlendAttachmentState, MAX_COLOR_TARGETS);
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++) {
        states[i] = (VkPipelineColorBlendAttachmentState){target->blend,
                                                          blend_factors[target->color.source],
                                                          blend_factors[target->color.destination],
                                                          blend_ops[target->color.op],
                                                          blend_factors[target->alpha.source],
                                                          blend_factors[target->alpha.destination],
                                                          blend_ops[target->alpha.op],
                                                          target->write_mask};
    }
    return (VkPipelineColorBlendStateCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .pAttachments = states};
}

static VkPipelineRenderingCreateInfo describe_targets(struct witness *witness,
                                                      const struct pipeline *pipeline)
{
    VkFormat *formats = arena_array(witness->arena, VkFormat, MAX_COLOR_TARGETS);
    VkPipelineRenderingCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                          .pColorAttachmentFormats = formats};
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++) {
        if (pipeline->colors[i].buffer) {
            formats[i] = vulkan_format(witness, pipeline->colors[i].buffer->type);
            info.colorAttachmentCount = i + 1;
        }
    }
    const struct scene_buffer *depth = pipeline->depth_stencil.buffer;
    if (depth && depth->type->has_depth)
        info.depthAttachmentFormat = vulkan_format(witness, depth->type);
    if (depth && depth->type->has_stencil)
        info.stencilAttachmentFormat = vulkan_format(witness, depth->type);
    return info;
}

static void build_graphics(struct witness *witness, const struct scene_command *command,
                           struct built_pipeline *built)
{
    const struct pipeline *pipeline = command->pipeline;
    const struct viewport *view = &pipeline->raster.viewport;
    enum primitive_type topology = command->draw.topology;
    VkPipelineShaderStageCreateInfo stages[2] = {
        describe_stage(witness, &pipeline->stages[STAGE_VERTEX], VK_SHADER_STAGE_VERTEX_BIT)};
    bool has_fragment_shader = pipeline->stages[STAGE_FRAGMENT].shader;
    if (has_fragment_shader)
        stages[1] = describe_stage(witness, &pipeline->stages[STAGE_FRAGMENT],
                                   VK_SHADER_STAGE_FRAGMENT_BIT);

    const VkPipelineRenderingCreateInfo targets = describe_targets(witness, pipeline);
    const VkPipelineVertexInputStateCreateInfo inputs = describe_inputs(witness, command);
    const VkPipelineRasterizationStateCreateInfo raster = describe_raster(&pipeline->raster);
    const VkPipelineDepthStencilStateCreateInfo tests = describe_tests(pipeline);
    VkPipelineColorBlendStateCreateInfo blend = describe_blend(witness, &pipeline->blend);
    blend.attachmentCount = targets.colorAttachmentCount;
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = topologies[topology]};
    const VkViewport viewport = {view->x,      view->y,         view->width,
                                 view->height, view->min_depth, view->max_depth};
    const VkRect2D scissor = {.extent = {pipeline->width, pipeline->height}};
    const VkPipelineViewportStateCreateInfo viewports = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0, 1, &viewport, 1, &scissor};
    const VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};

    const VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &targets,
        .stageCount = 1 + has_fragment_shader,
        .pStages = stages,
        .pVertexInputState = &inputs,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewports,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &tests,
        .pColorBlendState = &blend,
        .layout = built->layout,
    };
    require(vkCreateGraphicsPipelines(witness->device, VK_NULL_HANDLE, 1, &info, NULL,
                                      &built->pipeline),
            "make a graphics pipeline");
}

static void build_compute(struct witness *witness, const struct pipeline *pipeline,
                          struct built_pipeline *built)
{
    const VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage =
            describe_stage(witness, &pipeline->stages[STAGE_COMPUTE], VK_SHADER_STAGE_COMPUTE_BIT),
        .layout = built->layout};
    require(
        vkCreateComputePipelines(witness->device, VK_NULL_HANDLE, 1, &info, NULL, &built->pipeline),
        "make a compute pipeline");
}

static bool share_pipeline(const struct scene_command *a, const struct scene_command *b)
{
    return a->pipeline == b->pipeline &&
           (a->pipeline->is_compute ||
            (a->draw.topology == b->draw.topology && !a->draw.positions == !b->draw.positions));
}

const struct built_pipeline *find_pipeline(struct witness *witness,
                                           const struct scene_command *command)
{
    array_foreach (built, &witness->pipelines) {
        if (share_pipeline(built->first_user, command))
            return built;
    }
    struct built_pipeline built = {command};
    build_descriptors(witness, command->pipeline, &built);
    if (command->pipeline->is_compute)
        build_compute(witness, command->pipeline, &built);
    else
        build_graphics(witness, command, &built);
    array_push(witness->arena, &witness->pipelines, built);
    return array_last(&witness->pipelines);
}
