/* A Vulkan program. It leaves its objects for the process's end to free. */
#include <stdio.h>
#include <string.h>
#define VK_USE_PLATFORM_XLIB_KHR
#include <vulkan/vulkan.h>

#include "tests/mesa/clients/client.h"
#include "tests/mesa/clients/window.h"

#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})
#define FOREVER UINT64_MAX
#define FORMAT VK_FORMAT_B8G8R8A8_UNORM

/* RADV's queue families. */
enum { GRAPHICS, COMPUTE, FAMILIES };
enum { WORDS = 256 };

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkQueue queues[FAMILIES];
static VkCommandPool pools[FAMILIES];
static VkPipelineLayout layout;

struct buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    uint32_t *words;
};

struct arguments {
    VkDeviceAddress data;
    uint32_t addend;
};

static void open_instance(void)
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

static void open_device(void)
{
    static const char *const extension = "VK_KHR_swapchain";
    static const float priority = 1;
    VkDeviceQueueCreateInfo wanted[FAMILIES];

    for (uint32_t i = 0; i < FAMILIES; i++)
        wanted[i] = *INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = i,
                          .queueCount = 1, .pQueuePriorities = &priority);
    void *features =
        INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
             .pNext = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                           .dynamicRendering = true),
             .timelineSemaphore = true, .bufferDeviceAddress = true);
    OK(vkCreateDevice(physical,
                      INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features,
                           .queueCreateInfoCount = FAMILIES, .pQueueCreateInfos = wanted,
                           .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension),
                      NULL, &device));
    for (uint32_t i = 0; i < FAMILIES; i++) {
        vkGetDeviceQueue(device, i, 0, &queues[i]);
        OK(vkCreateCommandPool(
            device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = i),
            NULL, &pools[i]));
    }
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct arguments)};
    OK(vkCreatePipelineLayout(device,
                              INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                   .pushConstantRangeCount = 1, .pPushConstantRanges = &range),
                              NULL, &layout));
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

static struct buffer create_buffer(uint32_t words)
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

static VkPipelineShaderStageCreateInfo load_stage(VkShaderStageFlagBits stage, const char *name)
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

static VkCommandBuffer begin(uint32_t family)
{
    VkCommandBuffer commands;

    OK(vkAllocateCommandBuffers(device,
                                INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                     .commandPool = pools[family], .commandBufferCount = 1),
                                &commands));
    OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    return commands;
}

static const VkMemoryBarrier all_memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                           VK_ACCESS_MEMORY_WRITE_BIT,
                                           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

static void dispatch_alone(VkCommandBuffer commands, const char *shader, uint32_t groups,
                           struct arguments arguments)
{
    VkPipeline pipeline;

    OK(vkCreateComputePipelines(device, NULL, 1,
                                INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = load_stage(VK_SHADER_STAGE_COMPUTE_BIT, shader),
                                     .layout = layout),
                                NULL, &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments,
                       &arguments);
    vkCmdDispatch(commands, groups, 1, 1);
}

static void dispatch(VkCommandBuffer commands, const char *shader, uint32_t groups,
                     struct arguments arguments)
{
    dispatch_alone(commands, shader, groups, arguments);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &all_memory, 0, NULL, 0, NULL);
}

static VkCommandBuffer step(VkCommandBuffer commands, const struct buffer *buffer, uint32_t addend)
{
    dispatch(commands, "step.comp", WORDS / 64, (struct arguments){buffer->address, addend});
    return commands;
}

/* Steps with the addends 1 to `count` have run, in that order. */
static void expect_steps(const struct buffer *buffer, uint32_t count)
{
    for (uint32_t i = 0; i < WORDS; i++) {
        uint32_t wanted = 0;
        for (uint32_t addend = 1; addend <= count; addend++)
            wanted = wanted * 3 + addend + i;
        EXPECT_EQUAL(buffer->words[i], wanted);
    }
}

/* With a timeline, it waits for `point` and then signals the next. */
static VkResult submit(uint32_t family, VkCommandBuffer commands, VkSemaphore timeline,
                       uint64_t point)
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

static void run(uint32_t family, VkCommandBuffer commands)
{
    OK(submit(family, commands, NULL, 0));
    OK(vkQueueWaitIdle(queues[family]));
}

static void run_compute(void)
{
    const struct buffer buffer = create_buffer(WORDS);

    run(GRAPHICS, step(step(begin(GRAPHICS), &buffer, 1), &buffer, 2));
    expect_steps(&buffer, 2);
    run(COMPUTE, step(begin(COMPUTE), &buffer, 3));
    expect_steps(&buffer, 3);
}

/* The second step is submitted first, and both wait for the host. */
static void run_timeline(void)
{
    const struct buffer buffer = create_buffer(WORDS);
    const uint64_t last = 3;
    VkSemaphore timeline;

    OK(vkCreateSemaphore(device,
                         INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO,
                              INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO,
                                   .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE)),
                         NULL, &timeline));
    const VkSemaphoreWaitInfo *wait =
        INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, &timeline, &last);
    OK(submit(COMPUTE, step(begin(COMPUTE), &buffer, 2), timeline, 2));
    OK(submit(GRAPHICS, step(begin(GRAPHICS), &buffer, 1), timeline, 1));
    EXPECT_EQUAL(vkWaitSemaphores(device, wait, 1000000), VK_TIMEOUT);
    expect_steps(&buffer, 0);
    OK(vkSignalSemaphore(
        device, INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = timeline, 1)));
    OK(vkWaitSemaphores(device, wait, FOREVER));
    expect_steps(&buffer, 2);
}

/* The host sets one event and polls another, with no system call between. */
static void run_events(void)
{
    const struct buffer buffer = create_buffer(WORDS);
    VkCommandBuffer commands = begin(GRAPHICS);
    VkEvent start, end;

    OK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &start));
    OK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &end));
    vkCmdWaitEvents(commands, 1, &start, VK_PIPELINE_STAGE_HOST_BIT,
                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 1, &all_memory, 0, NULL, 0, NULL);
    vkCmdSetEvent(step(commands, &buffer, 1), end, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    OK(submit(GRAPHICS, commands, NULL, 0));
    EXPECT_EQUAL(vkGetEventStatus(device, end), VK_EVENT_RESET);
    OK(vkSetEvent(device, start));
    while (vkGetEventStatus(device, end) == VK_EVENT_RESET)
        continue;
    OK(vkQueueWaitIdle(queues[GRAPHICS]));
    expect_steps(&buffer, 1);
}

static void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from,
                          VkImageLayout to)
{
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                         INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, NULL,
                              all_memory.srcAccessMask, all_memory.dstAccessMask, from, to,
                              .image = image, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}));
}

static VkPipeline create_picture_pipeline(VkRect2D area)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(VK_SHADER_STAGE_VERTEX_BIT, "picture.vert"),
        load_stage(VK_SHADER_STAGE_FRAGMENT_BIT, "picture.frag")};
    const VkViewport viewport = {0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, 0, 1};
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
                      .colorAttachmentCount = 1, &(VkFormat){FORMAT}),
        .stageCount = COUNT_OF(stages),
        .pStages = stages,
        .pVertexInputState =
            INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
        .pInputAssemblyState =
            INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                 .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        .pViewportState =
            INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                 .viewportCount = 1, &viewport, 1, &area),
        .pRasterizationState = INFO(VkPipelineRasterizationStateCreateInfo,
                                    PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
        .pMultisampleState =
            INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                 .rasterizationSamples = 1),
        .pColorBlendState = INFO(VkPipelineColorBlendStateCreateInfo,
                                 PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
                                 &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
        .layout = layout,
    };
    VkPipeline pipeline;

    OK(vkCreateGraphicsPipelines(device, NULL, 1, &info, NULL, &pipeline));
    return pipeline;
}

static VkCommandBuffer draw_picture(VkImage image, VkImageLayout final_layout)
{
    const VkImageLayout drawing = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkRect2D area = {.extent = {WINDOW_WIDTH, WINDOW_HEIGHT}};
    VkCommandBuffer commands = begin(GRAPHICS);
    VkImageView view;

    OK(vkCreateImageView(device,
                         INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image,
                              VK_IMAGE_VIEW_TYPE_2D, FORMAT,
                              .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}),
                         NULL, &view));
    change_layout(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, drawing);
    vkCmdBeginRendering(
        commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = area, .layerCount = 1,
                       .colorAttachmentCount = 1,
                       INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, .imageView = view,
                            drawing, .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE)));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, create_picture_pipeline(area));
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRendering(commands);
    if (final_layout != drawing)
        change_layout(commands, image, drawing, final_layout);
    return commands;
}

static void draw_and_copy(VkImageLayout copied_layout)
{
    const VkExtent3D extent = {WINDOW_WIDTH, WINDOW_HEIGHT, 1};
    const struct buffer pixels = create_buffer(WINDOW_WIDTH * WINDOW_HEIGHT);
    VkMemoryRequirements needs;
    VkImage image;

    OK(vkCreateImage(device,
                     INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                          FORMAT, extent, 1, 1, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_TILING_OPTIMAL,
                          VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT),
                     NULL, &image));
    vkGetImageMemoryRequirements(device, image, &needs);
    OK(vkBindImageMemory(device, image, allocate(needs, 0), 0));
    VkCommandBuffer commands = draw_picture(image, copied_layout);
    vkCmdCopyImageToBuffer(
        commands, image, copied_layout, pixels.handle, 1,
        &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = extent});
    run(GRAPHICS, commands);
    for (uint32_t y = 0; y < WINDOW_HEIGHT; y++)
        for (uint32_t x = 0; x < WINDOW_WIDTH; x++)
            EXPECT_EQUAL(pixels.words[y * WINDOW_WIDTH + x], 0xff000000 | window_color(x, y));
}

static void run_draw(void)
{
    draw_and_copy(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

static void run_unordered_draw(void)
{
    draw_and_copy(VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
}

static void run_unordered_compute(void)
{
    const struct buffer buffer = create_buffer(WORDS);
    VkCommandBuffer commands = begin(GRAPHICS);

    dispatch_alone(commands, "step.comp", WORDS / 64, (struct arguments){buffer.address, 1});
    run(GRAPHICS, step(commands, &buffer, 2));
}

static VkSwapchainKHR create_swapchain(Display *display, Window window)
{
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;

    OK(vkCreateXlibSurfaceKHR(
        instance,
        INFO(VkXlibSurfaceCreateInfoKHR, XLIB_SURFACE_CREATE_INFO_KHR, .dpy = display, window),
        NULL, &surface));
    OK(vkCreateSwapchainKHR(device,
                            INFO(VkSwapchainCreateInfoKHR, SWAPCHAIN_CREATE_INFO_KHR,
                                 .surface = surface, .minImageCount = 3, .imageFormat = FORMAT,
                                 .imageExtent = {WINDOW_WIDTH, WINDOW_HEIGHT},
                                 .imageArrayLayers = 1,
                                 .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                 .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                 .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                 .presentMode = VK_PRESENT_MODE_FIFO_KHR),
                            NULL, &swapchain));
    return swapchain;
}

static void run_window(void)
{
    Display *display = XOpenDisplay(NULL);
    VkImage images[8];
    uint32_t count = COUNT_OF(images), index;
    VkFence acquired;

    EXPECT(display);
    const Window window = window_open(display, DefaultVisual(display, 0), DefaultDepth(display, 0));
    VkSwapchainKHR swapchain = create_swapchain(display, window);
    OK(vkGetSwapchainImagesKHR(device, swapchain, &count, images));
    OK(vkCreateFence(device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO), NULL, &acquired));
    OK(vkAcquireNextImageKHR(device, swapchain, FOREVER, NULL, acquired, &index));
    OK(vkWaitForFences(device, 1, &acquired, true, FOREVER));
    run(GRAPHICS, draw_picture(images[index], VK_IMAGE_LAYOUT_PRESENT_SRC_KHR));
    OK(vkQueuePresentKHR(queues[GRAPHICS], INFO(VkPresentInfoKHR, PRESENT_INFO_KHR,
                                                .swapchainCount = 1, &swapchain, &index)));
    window_expect_picture(display, window);
}

static void expect_lost_device(const char *shader, VkDeviceAddress address)
{
    VkCommandBuffer commands = begin(GRAPHICS);

    dispatch(commands, shader, 1, (struct arguments){address});
    EXPECT_EQUAL(submit(GRAPHICS, commands, NULL, 0), VK_ERROR_DEVICE_LOST);
    EXPECT_EQUAL(submit(COMPUTE, begin(COMPUTE), NULL, 0), VK_ERROR_DEVICE_LOST);
}

static void run_fault(void)
{
    expect_lost_device("step.comp", 0x1000);
}

static void run_hang(void)
{
    expect_lost_device("endless.comp", create_buffer(WORDS).address);
}

static void run_race(void)
{
    const struct buffer buffer = create_buffer(WORDS);
    VkCommandBuffer commands = step(begin(GRAPHICS), &buffer, 1);

    dispatch(commands, "race.comp", 1, (struct arguments){buffer.address});
    run(GRAPHICS, commands);
}

int main(int argc, char **argv)
{
    static const struct client_case cases[] = {{"compute", run_compute},
                                               {"timeline", run_timeline},
                                               {"events", run_events},
                                               {"draw", run_draw},
                                               {"window", run_window},
                                               {"fault", run_fault},
                                               {"hang", run_hang},
                                               {"race", run_race},
                                               {"unordered-draw", run_unordered_draw},
                                               {"unordered-compute", run_unordered_compute}};

    (void)argc;
    open_instance();
    open_device();
    return client_main(argv, cases, COUNT_OF(cases));
}
