/* A scene's commands as Vulkan's. */
#include <stdio.h>

#include "driver/frame.h"
#include "driver/scene/expect.h"
#include "tests/witness/lavapipe/witness.h"

enum { TRIANGLE_VERTICES = 3 };

static void push_constants(struct witness *witness, const struct scene_command *command,
                           VkPipelineLayout layout)
{
    uint8_t bytes[PUSH_CONSTANT_BYTES] = {0};
    struct frame_constants frame = command_frame_constants(witness->options, command);
    const struct scene_buffer *bound = command->pipeline->push_constants;
    if (bound)
        memcpy(bytes, mirror_as_bytes(witness, bound), MIN(buffer_size(bound), sizeof bytes));
    else
        memcpy(bytes, &frame, sizeof frame);
    vkCmdPushConstants(witness->commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof bytes, bytes);
}

static void bind_pipeline(struct witness *witness, const struct scene_command *command)
{
    const struct pipeline *pipeline = command->pipeline;
    const struct built_pipeline *built = find_pipeline(witness, command);
    push_constants(witness, command, built->layout);
    array_foreach (binding, &pipeline->bindings) {
        array_foreach (resource, &binding->elements) {
            if (use_is_image(binding->use))
                mirror_as_image(witness, resource->buffer);
            else if (resource->buffer)
                mirror_as_buffer(witness, resource->buffer);
        }
    }
    VkPipelineBindPoint point =
        pipeline->is_compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindPipeline(witness->commands, point, built->pipeline);
    vkCmdBindDescriptorSets(witness->commands, point, built->layout, 0, MAX_DESCRIPTOR_SETS,
                            built->sets, 0, NULL);
}

static VkRenderingAttachmentInfo
describe_attachment(struct witness *witness, const struct attachment *attachment, bool clears)
{
    return (VkRenderingAttachmentInfo){
        VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = attachment->buffer
                         ? mirror_view(witness, attachment->buffer, attachment->level, true)
                         : VK_NULL_HANDLE,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
    };
}

static void begin_rendering(struct witness *witness, const struct pipeline *pipeline, bool clears)
{
    const struct clear_values *values = &witness->clears[pipeline->index];
    VkRenderingAttachmentInfo colors[MAX_COLOR_TARGETS];
    VkRenderingAttachmentInfo depth =
        describe_attachment(witness, &pipeline->depth_stencil, clears);
    VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .renderArea.extent = {pipeline->width, pipeline->height},
                            .layerCount = 1, .pColorAttachments = colors};
    for (uint32_t i = 0; i < MAX_COLOR_TARGETS; i++) {
        colors[i] = describe_attachment(witness, &pipeline->colors[i], clears);
        memcpy(colors[i].clearValue.color.float32, values->color, sizeof values->color);
        if (colors[i].imageView)
            info.colorAttachmentCount = i + 1;
    }
    depth.clearValue.depthStencil = (VkClearDepthStencilValue){values->depth, values->stencil};
    if (depth.imageView && pipeline->depth_stencil.buffer->type->has_depth)
        info.pDepthAttachment = &depth;
    if (depth.imageView && pipeline->depth_stencil.buffer->type->has_stencil)
        info.pStencilAttachment = &depth;
    vkCmdBeginRendering(witness->commands, &info);
}

static void bind_geometry(struct witness *witness, const struct scene_command *command)
{
    for (uint32_t i = 0; i < MAX_VERTEX_INPUTS; i++) {
        const struct scene_buffer *vertices = draw_vertex_input(command, i).buffer;
        if (!vertices)
            continue;
        VkBuffer buffer = mirror_as_buffer(witness, vertices);
        vkCmdBindVertexBuffers(witness->commands, i, 1, &buffer, &(VkDeviceSize){0});
    }
    if (command->draw.indexed) {
        const struct scene_buffer *indices = command->pipeline->indices;
        VkIndexType type = indices->type->size == 1   ? VK_INDEX_TYPE_UINT8_EXT
                           : indices->type->size == 2 ? VK_INDEX_TYPE_UINT16
                                                      : VK_INDEX_TYPE_UINT32;
        vkCmdBindIndexBuffer(witness->commands, mirror_as_buffer(witness, indices), 0, type);
    }
}

static void draw(struct witness *witness, const struct scene_command *command)
{
    const struct draw_command *what = &command->draw;
    uint32_t count = what->topology == PRIMITIVE_RECTANGLE_LIST ? TRIANGLE_VERTICES : what->count;
    bind_pipeline(witness, command);
    bind_geometry(witness, command);
    begin_rendering(witness, command->pipeline, false);
    if (what->indexed)
        vkCmdDrawIndexed(witness->commands, count, what->instances, what->first, 0,
                         what->first_instance);
    else
        vkCmdDraw(witness->commands, count, what->instances, what->first, what->first_instance);
    vkCmdEndRendering(witness->commands);
}

static void check(struct witness *witness, const struct scene_command *command)
{
    const struct expectation *expectation = command->expectation;
    const uint8_t *bytes = mirror_as_bytes(witness, expectation->buffer);
    const uint8_t *other = expectation->other ? mirror_as_bytes(witness, expectation->other) : NULL;
    const char *failure = expectation_check(witness->arena, expectation, bytes, other);
    if (failure) {
        printf("%s:%u: on lavapipe, %s\n", witness->scene->path, command->line, failure);
        witness->failed_expectations++;
    }
}

static void copy(struct witness *witness, const struct scene_buffer *from,
                 const struct scene_buffer *to)
{
    const VkBufferCopy region = {.size = MIN(buffer_size(from), buffer_size(to))};
    VkBuffer source = mirror_as_buffer(witness, from);
    vkCmdCopyBuffer(witness->commands, source, mirror_as_buffer(witness, to), 1, &region);
}

static bool execute(void *context, const struct scene_command *command)
{
    struct witness *witness = context;
    const uint32_t *groups = command->dispatch.size;
    switch (command->kind) {
    case COMMAND_DISPATCH:
        bind_pipeline(witness, command);
        vkCmdDispatch(witness->commands, groups[0], groups[1], groups[2]);
        break;
    case COMMAND_DRAW:
        draw(witness, command);
        break;
    case COMMAND_CLEAR:
        begin_rendering(witness, command->pipeline, true);
        vkCmdEndRendering(witness->commands);
        break;
    case COMMAND_COPY:
        copy(witness, command->copy.from, command->copy.to);
        break;
    case COMMAND_EXPECT:
        check(witness, command);
        break;
    default:
        clear_values_update(witness->clears, command);
    }
    witness_flush(witness);
    return true;
}

void witness_run(struct witness *witness)
{
    witness->clears = clear_values_create(witness->arena, witness->scene);
    mirrors_reset(witness);
    scene_foreach_command(witness->scene, execute, witness);
}
