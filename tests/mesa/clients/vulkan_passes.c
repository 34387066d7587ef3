/* Three passes of deferred shading. The pipelines are kept in a file, if PASSES_CACHE names one. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/mesa/clients/vulkan_device.h"

static char cache_data[1 << 18];

static VkPipelineCache load_cache(const char *path)
{
    FILE *file = path ? fopen(path, "rb") : NULL;
    const size_t size = file ? fread(cache_data, 1, sizeof cache_data, file) : 0;
    VkPipelineCache cache;

    if (file)
        fclose(file);
    OK(vkCreatePipelineCache(device,
                             INFO(VkPipelineCacheCreateInfo, PIPELINE_CACHE_CREATE_INFO,
                                  .initialDataSize = size, cache_data),
                             NULL, &cache));
    return cache;
}

static void save_cache(VkPipelineCache cache, const char *path)
{
    size_t size = sizeof cache_data;
    FILE *file = fopen(path, "wb");

    OK(vkGetPipelineCacheData(device, cache, &size, cache_data));
    EXPECT(file && fwrite(cache_data, 1, size, file) == size && fclose(file) == 0);
}

static VkDescriptorSet create_set(VkDescriptorSetLayout layout, VkImageView view)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    VkDescriptorPool pool;
    VkDescriptorSet set;

    OK(vkCreateDescriptorPool(device,
                              INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                   .maxSets = 1, 1, &(VkDescriptorPoolSize){type, 1}),
                              NULL, &pool));
    OK(vkAllocateDescriptorSets(device,
                                INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                     .descriptorPool = pool, 1, &layout),
                                &set));
    vkUpdateDescriptorSets(
        device, 1,
        INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1, type,
             &(VkDescriptorImageInfo){NULL, view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}),
        0, NULL);
    return set;
}

/* It reads the set, unless that is null. Returns a view of what it drew. */
static VkImageView draw_pass(VkCommandBuffer commands, const char *shader, VkDescriptorSet set)
{
    const VkImageLayout drawing = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(VK_SHADER_STAGE_VERTEX_BIT, "picture.vert"),
        load_stage(VK_SHADER_STAGE_FRAGMENT_BIT, shader)};
    const VkRect2D area = {.extent = {301, 203}};
    VkImage image = create_target(area.extent, VK_SAMPLE_COUNT_1_BIT);
    const VkRenderingAttachmentInfo *attachment =
        INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, .imageView = create_view(image),
             drawing, .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE);

    change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, drawing);
    vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = area,
                                       .layerCount = 1, .colorAttachmentCount = 1, attachment));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_pipeline(stages, COUNT_OF(stages), area, 0, VK_SAMPLE_COUNT_1_BIT));
    if (set)
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_layout, 0, 1,
                                &set, 0, NULL);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    change_layout(commands, image, drawing, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    return attachment->imageView;
}

static void run_passes(void)
{
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1,
                                                  VK_SHADER_STAGE_FRAGMENT_BIT};
    const char *path = getenv("PASSES_CACHE");
    VkCommandBuffer commands = begin(GRAPHICS);
    VkDescriptorSetLayout set_layout;

    OK(vkCreateDescriptorSetLayout(device,
                                   INFO(VkDescriptorSetLayoutCreateInfo,
                                        DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
                                        &binding),
                                   NULL, &set_layout));
    OK(vkCreatePipelineLayout(device,
                              INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                   .setLayoutCount = 1, &set_layout),
                              NULL, &pipeline_layout));
    pipeline_cache = load_cache(path);
    target_format = VK_FORMAT_R16G16B16A16_SFLOAT;
    VkImageView normals = draw_pass(commands, "normals.frag", NULL);
    VkImageView lit = draw_pass(commands, "lighting.frag", create_set(set_layout, normals));
    target_format = FORMAT;
    draw_pass(commands, "tonemap.frag", create_set(set_layout, lit));
    run(GRAPHICS, commands);
    if (path)
        save_cache(pipeline_cache, path);
}

int main(int argc, char **argv)
{
    (void)argc;
    open_instance();
    open_device();
    return client_main(argv, &(struct client_case){"passes", run_passes}, 1);
}
