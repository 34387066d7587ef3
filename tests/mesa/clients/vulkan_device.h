/* What the Vulkan programs share. They leave their objects for the process's end to free. */
#ifndef TESTS_MESA_CLIENTS_VULKAN_DEVICE_H
#define TESTS_MESA_CLIENTS_VULKAN_DEVICE_H

#define VK_USE_PLATFORM_XLIB_KHR
#include <vulkan/vulkan.h>

#include "tests/mesa/clients/client.h"

#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})
#define FORMAT VK_FORMAT_B8G8R8A8_UNORM

/* RADV's queue families. lavapipe has only the first. */
enum { GRAPHICS, COMPUTE, FAMILIES };

extern VkInstance instance;
extern VkPhysicalDevice physical;
extern VkDevice device;
extern VkQueue queues[FAMILIES];
extern VkCommandPool pools[FAMILIES];
extern VkPipelineLayout pipeline_layout;
extern VkPipelineCache pipeline_cache;
extern VkFormat target_format; /* of the pipelines, targets and views that are made next */
extern const VkMemoryBarrier all_memory;

struct buffer {
    VkBuffer handle;
    VkDeviceAddress address;
    uint32_t *words;
};

struct arguments {
    VkDeviceAddress data;
    uint32_t addend;
};

void open_instance(void);
void open_device(void);
struct buffer create_buffer(uint32_t words);
VkPipelineShaderStageCreateInfo load_stage(VkShaderStageFlagBits stage, const char *name);
VkCommandBuffer begin(uint32_t family);
/* With a timeline, it waits for `point` and then signals the next. */
VkResult submit(uint32_t family, VkCommandBuffer commands, VkSemaphore timeline, uint64_t point);
void run(uint32_t family, VkCommandBuffer commands);
void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to);
/* For triangles, or for patches if `patch_points` is not 0. */
VkPipeline create_pipeline(const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                           VkRect2D area, uint32_t patch_points, VkSampleCountFlagBits samples);
VkImageView create_view(VkImage image);
VkImage create_target(VkExtent2D size, VkSampleCountFlagBits samples);
/* Ends the commands with a copy of the image, and returns its pixels once they have run. */
const uint32_t *run_and_read(VkCommandBuffer commands, VkImage image, VkImageLayout image_layout,
                             VkExtent2D size);

#endif
