#include "tests/mesa/clients/vulkan_device.h"

#include <stdio.h>
#include <string.h>

VkInstance instance;
VkPhysicalDevice physical;
VkDevice device;
VkQueue queues[FAMILIES];
VkCommandPool pools[FAMILIES];
VkPipelineLayout pipeline_layout;
VkPipelineCache pipeline_cache;
VkFormat target_format = FORMAT;

const VkMemoryBarrier all_memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

void open_instance(void)
{
    static const char *const extensions[] = {"VK_KHR_surface", "VK_KHR_xlib_surface"};
    VkPhysicalDeviceProperties properties;
    uint32_t count = 1;

    OK(vkCreateInstance(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
             .pApplicationInfo =
                 INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3),
             .enabledExtensionCount = COUNT_OF(extensions), .ppEnabledExtensionNames = extensions),
        NULL, &instance));
    OK(vkEnumeratePhysicalDevices(instance, &count, &physical)); /* more would be VK_INCOMPLETE */
    vkGetPhysicalDeviceProperties(physical, &properties);
    printf("renderer: %s\n", properties.deviceName);
}

void open_device(void)
{
    static const char *const extension = "VK_KHR_swapchain";
    static const float priority = 1;
    VkDeviceQueueCreateInfo wanted[FAMILIES];
    uint32_t families;

    vkGetPhysicalDeviceQueueFamilyProperties(physical, &families, NULL);
    families = families < FAMILIES ? families : FAMILIES;
    for (uint32_t i = 0; i < families; i++)
        wanted[i] = *INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = i,
                          .queueCount = 1, .pQueuePriorities = &priority);
    void *features =
        INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
             .pNext = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                           .dynamicRendering = true),
             .timelineSemaphore = true, .bufferDeviceAddress = true);
    OK(vkCreateDevice(
        physical,
        INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features,
             .queueCreateInfoCount = families, .pQueueCreateInfos = wanted,
             .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension,
             &(VkPhysicalDeviceFeatures){.geometryShader = true, .tessellationShader = true}),
        NULL, &device));
    for (uint32_t i = 0; i < families; i++) {
        vkGetDeviceQueue(device, i, 0, &queues[i]);
        OK(vkCreateCommandPool(
            device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = i),
            NULL, &pools[i]));
    }
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct arguments)};
    OK(vkCreatePipelineLayout(device,
                              INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                   .pushConstantRangeCount = 1, .pPushConstantRanges = &range),
                              NULL, &pipeline_layout));
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties properties;
    VkDeviceMemory memory;
    uint32_t type = 0;

    vkGetPhysicalDeviceMemoryProperties(physical, &properties);
    while (!(needs.memoryTypeBits >> type & 1) ||
           (properties.memoryTypes[type].propertyFlags & flags) != flags)
        EXPECT(++type < properties.memoryTypeCount);
    OK(vkAllocateMemory(device,
                        INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
                             .pNext = INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT),
                             .allocationSize = needs.size, .memoryTypeIndex = type),
                        NULL, &memory));
    return memory;
}

struct buffer create_buffer(uint32_t words)
{
    struct buffer buffer;
    VkMemoryRequirements needs;

    OK(vkCreateBuffer(
        device,
        INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 4 * words,
             .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT),
        NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    OK(vkBindBufferMemory(device, buffer.handle, memory, 0));
    OK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.words));
    memset(buffer.words, 0, 4 * words);
    buffer.address =
        vkGetBufferDeviceAddress(device, INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO,
                                              .buffer = buffer.handle));
    return buffer;
}

VkPipelineShaderStageCreateInfo load_stage(VkShaderStageFlagBits stage, const char *name)
{
    uint32_t code[4096];
    char path[4096];
    VkShaderModule module;

    snprintf(path, sizeof path, SHADER_FOLDER "/%s.spv", name);
    FILE *file = fopen(path, "rb");
    EXPECT(file);
    const size_t size = fread(code, 1, sizeof code, file);
    fclose(file);
    OK(vkCreateShaderModule(
        device,
        INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code),
        NULL, &module));
    return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
                 .module = module, .pName = "main");
}

VkCommandBuffer begin(uint32_t family)
{
    VkCommandBuffer commands;

    OK(vkAllocateCommandBuffers(device,
                                INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                     .commandPool = pools[family], .commandBufferCount = 1),
                                &commands));
    OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    return commands;
}

VkResult submit(uint32_t family, VkCommandBuffer commands, VkSemaphore timeline, uint64_t point)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const uint32_t count = timeline ? 1 : 0;
    const uint64_t next = point + 1;

    OK(vkEndCommandBuffer(commands));
    return vkQueueSubmit(queues[family], 1,
                         INFO(VkSubmitInfo, SUBMIT_INFO,
                              INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                   NULL, count, &point, count, &next),
                              count, &timeline, &stage, 1, &commands, count, &timeline),
                         NULL);
}

void run(uint32_t family, VkCommandBuffer commands)
{
    OK(submit(family, commands, NULL, 0));
    OK(vkQueueWaitIdle(queues[family]));
}

void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                         INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, NULL,
                              all_memory.srcAccessMask, all_memory.dstAccessMask, from, to,
                              .image = image, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}));
}

VkPipeline create_pipeline(const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                           VkRect2D area, uint32_t patch_points, VkSampleCountFlagBits samples)
{
    const VkViewport viewport = {0, 0, (float)area.extent.width, (float)area.extent.height, 0, 1};
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
                      .colorAttachmentCount = 1, &(VkFormat){target_format}),
        .stageCount = count,
        .pStages = stages,
        .pVertexInputState =
            INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .pInputAssemblyState =
            INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                 .topology = patch_points ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                          : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pTessellationState =
            INFO(VkPipelineTessellationStateCreateInfo, PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                 .patchControlPoints = patch_points),
        .pViewportState =
            INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                 .viewportCount = 1, &viewport, 1, &area),
        .pRasterizationState = INFO(VkPipelineRasterizationStateCreateInfo,
                                    PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
        .pMultisampleState =
            INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                 .rasterizationSamples = samples),
        .pColorBlendState = INFO(VkPipelineColorBlendStateCreateInfo,
                                 PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
                                 &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
        .layout = pipeline_layout,
    };
    VkPipeline pipeline;

    OK(vkCreateGraphicsPipelines(device, pipeline_cache, 1, &info, NULL, &pipeline));
    return pipeline;
}

VkImageView create_view(VkImage image)
{
    VkImageView view;

    OK(vkCreateImageView(device,
                         INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image,
                              VK_IMAGE_VIEW_TYPE_2D, target_format,
                              .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}),
                         NULL, &view));
    return view;
}

VkImage create_target(VkExtent2D size, VkSampleCountFlagBits samples)
{
    VkMemoryRequirements needs;
    VkImage image;

    OK(vkCreateImage(device,
                     INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                          target_format, {size.width, size.height, 1}, 1, 1, samples,
                          VK_IMAGE_TILING_OPTIMAL,
                          VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                              VK_IMAGE_USAGE_SAMPLED_BIT),
                     NULL, &image));
    vkGetImageMemoryRequirements(device, image, &needs);
    OK(vkBindImageMemory(device, image, allocate(needs, 0), 0));
    return image;
}

const uint32_t *run_and_read(VkCommandBuffer commands, VkImage image, VkImageLayout image_layout,
                             VkExtent2D size)
{
    const struct buffer pixels = create_buffer(size.width * size.height);

    vkCmdCopyImageToBuffer(
        commands, image, image_layout, pixels.handle, 1,
        &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {size.width, size.height, 1}});
    run(GRAPHICS, commands);
    return pixels.words;
}
