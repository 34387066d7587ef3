/* A pipeline's bindings as Vulkan descriptor sets. */
#include "tests/witness/lavapipe/witness.h"

enum { POOL_DESCRIPTORS = 1024 };

static const VkDescriptorType descriptor_types[] = {
    [USE_UNIFORM] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [USE_STORAGE] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [USE_UNIFORM_TEXELS] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [USE_STORAGE_TEXELS] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [USE_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [USE_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [USE_IMAGE_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [USE_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
};

static VkSampler create_sampler(struct witness *witness, const struct resource *resource)
{
    static const VkSamplerAddressMode modes[] = {
        [WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
        [WRAP_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        [WRAP_EDGE] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        [WRAP_MIRROR_ONCE_EDGE] = VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
        [WRAP_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
    };
    const struct sampler_descriptor *state = &resource->sampler->state;
    const VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = state->mag_filter == FILTER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .minFilter = state->min_filter == FILTER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .mipmapMode = state->mip_filter == MIP_LINEAR ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                      : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = modes[state->wrap[0]],
        .addressModeV = modes[state->wrap[1]],
        .addressModeW = modes[state->wrap[2]],
        .compareEnable = resource->sampler->compares,
        .compareOp = (VkCompareOp)state->compare,
        .minLod = (float)state->min_lod / LOD_ONE,
        .maxLod = (float)state->max_lod / LOD_ONE,
        .borderColor = 2 * state->border + resource->sampler->has_integer_border,
        .unnormalizedCoordinates = state->unnormalized,
    };
    VkSampler sampler = VK_NULL_HANDLE;
    require(vkCreateSampler(witness->device, &info, NULL, &sampler), "make a sampler");
    return sampler;
}

static VkBufferView create_texel_view(struct witness *witness, const struct scene_buffer *buffer,
                                      const VkDescriptorBufferInfo *range)
{
    const VkBufferViewCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                         .buffer = range->buffer,
                                         .format = vulkan_format(witness, buffer->type),
                                         .offset = range->offset, .range = range->range};
    VkBufferView view = VK_NULL_HANDLE;
    require(vkCreateBufferView(witness->device, &info, NULL, &view), "make a texel buffer");
    return view;
}

static void write_descriptor(struct witness *witness, VkDescriptorSet set,
                             const struct scene_binding *binding, uint32_t element)
{
    const struct resource *resource = &binding->elements.items[element];
    VkDescriptorBufferInfo range = {VK_NULL_HANDLE, resource->offset, resource->range};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    if (resource->sampler)
        image.sampler = create_sampler(witness, resource);
    if (use_is_image(binding->use))
        image.imageView = mirror_view(witness, resource->buffer, resource->base_level, false);
    else if (resource->buffer)
        range.buffer = mirror_as_buffer(witness, resource->buffer);
    if (binding->use == USE_UNIFORM_TEXELS || binding->use == USE_STORAGE_TEXELS)
        texels = create_texel_view(witness, resource->buffer, &range);

    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = binding->binding,
        .dstArrayElement = element,
        .descriptorCount = 1,
        .descriptorType = descriptor_types[binding->use],
        .pImageInfo = &image,
        .pBufferInfo = &range,
        .pTexelBufferView = &texels,
    };
    vkUpdateDescriptorSets(witness->device, 1, &write, 0, NULL);
}

static VkDescriptorSetLayout create_set_layout(struct witness *witness,
                                               const struct pipeline *pipeline, uint32_t set)
{
    ARRAY(VkDescriptorSetLayoutBinding) bindings = {0};
    array_foreach (binding, &pipeline->bindings) {
        if (binding->set >= MAX_DESCRIPTOR_SETS)
            die_saying(STATUS_UNSUPPORTED, "lavapipe has too few descriptor sets");
        if (binding->set == set)
            array_push(
                witness->arena, &bindings,
                (VkDescriptorSetLayoutBinding){binding->binding, descriptor_types[binding->use],
                                               binding->elements.count, VK_SHADER_STAGE_ALL});
    }
    const VkDescriptorSetLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = bindings.count,
        .pBindings = bindings.items};
    VkDescriptorSetLayout layout = VK_NULL_HANDLE;
    require(vkCreateDescriptorSetLayout(witness->device, &info, NULL, &layout), "lay out a set");
    return layout;
}

static VkDescriptorPool create_pool(struct witness *witness)
{
    VkDescriptorPoolSize sizes[COUNT_OF(descriptor_types)];
    for (uint32_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = (VkDescriptorPoolSize){descriptor_types[i], POOL_DESCRIPTORS};
    const VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = MAX_DESCRIPTOR_SETS,
                                             .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    require(vkCreateDescriptorPool(witness->device, &info, NULL, &pool), "make a pool");
    return pool;
}

void build_descriptors(struct witness *witness, const struct pipeline *pipeline,
                       struct built_pipeline *built)
{
    VkDescriptorSetLayout layouts[MAX_DESCRIPTOR_SETS];
    for (uint32_t set = 0; set < MAX_DESCRIPTOR_SETS; set++)
        layouts[set] = create_set_layout(witness, pipeline, set);

    const VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, PUSH_CONSTANT_BYTES};
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = MAX_DESCRIPTOR_SETS,
        .pSetLayouts = layouts,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push,
    };
    require(vkCreatePipelineLayout(witness->device, &layout, NULL, &built->layout),
            "make a layout");

    const VkDescriptorSetAllocateInfo sets = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              create_pool(witness), MAX_DESCRIPTOR_SETS, layouts};
    require(vkAllocateDescriptorSets(witness->device, &sets, built->sets), "make descriptor sets");
    array_foreach (binding, &pipeline->bindings) {
        for (uint32_t i = 0; i < binding->elements.count; i++)
            write_descriptor(witness, built->sets[binding->set], binding, i);
    }
}
