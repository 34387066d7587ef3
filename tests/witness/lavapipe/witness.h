/* Runs a scene on lavapipe, Mesa's software Vulkan driver, as an outside witness. It shares only
 * the parsed scene and the SPIR-V with gcnsim. Any failure ends the program. */
#ifndef TESTS_WITNESS_LAVAPIPE_WITNESS_H
#define TESTS_WITNESS_LAVAPIPE_WITNESS_H

#include <vulkan/vulkan.h>

#include "driver/job.h"
#include "driver/scene/scene.h"

enum { PUSH_CONSTANT_BYTES = 128, MAX_DESCRIPTOR_SETS = 8 };

/* A scene's buffer. It gets an image when it is first used as one. */
struct mirror {
    VkBuffer buffer;
    uint8_t *bytes;
    VkImage image;
    bool image_is_newer, buffer_is_newer;
};

/* A Vulkan pipeline also fixes the topology and the vertex layout. */
struct built_pipeline {
    const struct scene_command *first_user;
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorSet sets[MAX_DESCRIPTOR_SETS];
};

struct witness {
    struct arena *arena;
    const struct scene *scene;
    const struct job_options *options;
    VkDevice device;
    VkPhysicalDeviceMemoryProperties memory;
    VkQueue queue;
    VkCommandBuffer commands; /* always recording */
    struct mirror *mirrors;   /* by buffer */
    struct clear_values *clears;
    ARRAY(struct built_pipeline) pipelines;
    uint32_t failed_expectations;
};

_Noreturn void die(const struct error *error);
_Noreturn void die_saying(enum status status, const char *format, ...) PRINTF_LIKE(2);
void require(VkResult result, const char *action);

/* Takes the first device that has this in its name. */
void witness_open(struct witness *witness, const char *device_name);

/* Executes what has been recorded. */
void witness_flush(struct witness *witness);

/* Makes what has been recorded finish before what follows. */
void witness_barrier(struct witness *witness);

VkFormat vulkan_format(struct witness *witness, const struct data_type *type);

/* Gives every buffer its first contents. */
void mirrors_reset(struct witness *witness);

/* Each brings the buffer's contents to where they are wanted, to be read or changed there. */
VkBuffer mirror_as_buffer(struct witness *witness, const struct scene_buffer *buffer);
VkImage mirror_as_image(struct witness *witness, const struct scene_buffer *buffer);
uint8_t *mirror_as_bytes(struct witness *witness, const struct scene_buffer *buffer);

VkImageView mirror_view(struct witness *witness, const struct scene_buffer *buffer, uint32_t level,
                        bool is_attachment);

/* Creates the layout of the pipeline's descriptors and their sets. */
void build_descriptors(struct witness *witness, const struct pipeline *pipeline,
                       struct built_pipeline *built);

const struct built_pipeline *find_pipeline(struct witness *witness,
                                           const struct scene_command *command);

/* Runs the scene's commands, and prints the expectations that fail. */
void witness_run(struct witness *witness);

#endif
