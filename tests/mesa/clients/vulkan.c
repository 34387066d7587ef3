/* A Vulkan program that uses queues, a window, and shaders that go wrong. */
#include "tests/mesa/clients/vulkan_device.h"
#include "tests/mesa/clients/window.h"

#define FOREVER UINT64_MAX

enum { WORDS = 256 };

static void dispatch_alone(VkCommandBuffer commands, const char *shader, uint32_t groups,
                           struct arguments arguments)
{
    VkPipeline pipeline;

    OK(vkCreateComputePipelines(device, NULL, 1,
                                INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = load_stage(VK_SHADER_STAGE_COMPUTE_BIT, shader),
                                     .layout = pipeline_layout),
                                NULL, &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, pipeline_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments,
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

static VkPipeline create_picture_pipeline(VkRect2D area)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(VK_SHADER_STAGE_VERTEX_BIT, "picture.vert"),
        load_stage(VK_SHADER_STAGE_FRAGMENT_BIT, "picture.frag")};

    return create_pipeline(stages, COUNT_OF(stages), area, 0, VK_SAMPLE_COUNT_1_BIT);
}

static VkCommandBuffer draw_picture(VkImage image, VkImageLayout final_layout)
{
    const VkImageLayout drawing = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkRect2D area = {.extent = {WINDOW_WIDTH, WINDOW_HEIGHT}};
    VkCommandBuffer commands = begin(GRAPHICS);
    VkImageView view = create_view(image);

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
    const VkExtent2D size = {WINDOW_WIDTH, WINDOW_HEIGHT};
    VkImage image = create_target(size, VK_SAMPLE_COUNT_1_BIT);
    VkCommandBuffer commands = draw_picture(image, copied_layout);
    const uint32_t *pixels = run_and_read(commands, image, copied_layout, size);

    for (uint32_t y = 0; y < WINDOW_HEIGHT; y++)
        for (uint32_t x = 0; x < WINDOW_WIDTH; x++)
            EXPECT_EQUAL(pixels[y * WINDOW_WIDTH + x], 0xff000000 | window_color(x, y));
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
