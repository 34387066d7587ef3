/* The Vulkan device, with every feature that it has, and its one command buffer. */
#include <err.h>
#include <stdlib.h>

#include "tests/witness/lavapipe/witness.h"

void die_saying(enum status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vwarnx(format, args);
    va_end(args);
    exit(status);
}

void die(const struct error *error)
{
    die_saying(error->status, "%s", error->message);
}

void require(VkResult result, const char *action)
{
    if (result < 0)
        die_saying(STATUS_FAULT, "cannot %s (VkResult %d)", action, result);
}

static VkPhysicalDevice find_device(const char *name)
{
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    require(vkCreateInstance(&info, NULL, &instance), "start Vulkan");

    VkPhysicalDevice devices[16];
    uint32_t count = COUNT_OF(devices);
    require(vkEnumeratePhysicalDevices(instance, &count, devices), "list devices");
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (strstr(properties.deviceName, name))
            return devices[i];
    }
    die_saying(STATUS_FAULT, "there is no %s device (mesa-vulkan-drivers)", name);
}

static void begin_recording(struct witness *witness)
{
    const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    require(vkBeginCommandBuffer(witness->commands, &info), "record commands");
}

static void create_commands(struct witness *witness)
{
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    require(vkCreateCommandPool(witness->device, &pool, NULL, &info.commandPool), "make a pool");
    require(vkAllocateCommandBuffers(witness->device, &info, &witness->commands), "make commands");
    begin_recording(witness);
}

void witness_open(struct witness *witness, const char *device_name)
{
    VkPhysicalDevice physical = find_device(device_name);
    vkGetPhysicalDeviceMemoryProperties(physical, &witness->memory);
    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            &v13};
    VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            &v12};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
    vkGetPhysicalDeviceFeatures2(physical, &features);

    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                                     .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    require(vkCreateDevice(physical, &info, NULL, &witness->device), "open the device");
    vkGetDeviceQueue(witness->device, 0, 0, &witness->queue);
    create_commands(witness);
    witness->mirrors = arena_array(witness->arena, struct mirror, witness->scene->buffers.count);
}

void witness_barrier(struct witness *witness)
{
    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(witness->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void witness_flush(struct witness *witness)
{
    const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                 .pCommandBuffers = &witness->commands};
    require(vkEndCommandBuffer(witness->commands), "record commands");
    require(vkQueueSubmit(witness->queue, 1, &submit, VK_NULL_HANDLE), "submit commands");
    require(vkQueueWaitIdle(witness->queue), "finish commands");
    begin_recording(witness);
}
