/* A scene's buffers as Vulkan buffers and images, with their contents moved between them on demand.
 * All memory is of a type that the host can map. Images stay in the general layout. */
#include "tests/witness/lavapipe/witness.h"

static uint32_t find_memory_type(const struct witness *witness, uint32_t allowed)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;

    for (uint32_t i = 0; i < witness->memory.memoryTypeCount; i++) {
        if (get_bit(allowed, i) &&
            (witness->memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    }
    die_saying(STATUS_UNSUPPORTED, "the host cannot map the device's memory");
}

static VkDeviceMemory allocate(struct witness *witness, VkMemoryRequirements needs)
{
    const VkMemoryAllocateInfo info = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
        .memoryTypeIndex = find_memory_type(witness, needs.memoryTypeBits)};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    require(vkAllocateMemory(witness->device, &info, NULL, &memory), "allocate memory");
    return memory;
}

static void create_buffer(struct witness *witness, struct mirror *mirror, uint64_t size)
{
    const VkBufferUsageFlags every_use = 2 * VK_BUFFER_USAGE_VERTEX_BUFFER_BIT - 1;
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = MAX(size, 1),
                                     .usage = every_use};
    require(vkCreateBuffer(witness->device, &info, NULL, &mirror->buffer), "make a buffer");
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(witness->device, mirror->buffer, &needs);
    VkDeviceMemory memory = allocate(witness, needs);
    require(vkBindBufferMemory(witness->device, mirror->buffer, memory, 0), "place a buffer");
    require(vkMapMemory(witness->device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&mirror->bytes),
            "map a buffer");
}

void mirrors_reset(struct witness *witness)
{
    array_foreach (entry, &witness->scene->buffers) {
        const struct scene_buffer *buffer = *entry;
        struct mirror *mirror = &witness->mirrors[buffer->index];
        const uint64_t size = MAX(buffer_size(buffer), buffer->initial.size);
        if (!mirror->buffer)
            create_buffer(witness, mirror, size);
        memset(mirror->bytes, 0, size);
        if (buffer->initial.size)
            memcpy(mirror->bytes, buffer->initial.data, buffer->initial.size);
        mirror->buffer_is_newer = true;
        mirror->image_is_newer = false;
    }
}

static VkImageAspectFlags all_aspects(const struct data_type *type)
{
    VkImageAspectFlags aspects = (type->has_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                                 (type->has_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
    return aspects ? aspects : VK_IMAGE_ASPECT_COLOR_BIT;
}

static VkImageAspectFlags first_aspect(const struct data_type *type)
{
    return 1U << lowest_bit(all_aspects(type));
}

static uint32_t layers(const struct scene_buffer *buffer)
{
    return buffer->image_type > IMAGE_3D ? MAX(buffer->depth, 1) : 1;
}

static VkImageViewType view_type(const struct scene_buffer *buffer)
{
    if (buffer->image_type == IMAGE_CUBE && layers(buffer) > CUBE_FACES)
        return VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    return VK_IMAGE_VIEW_TYPE_1D + (buffer->image_type - IMAGE_1D);
}

static VkImageType image_type(const struct scene_buffer *buffer)
{
    if (buffer->image_type == IMAGE_1D || buffer->image_type == IMAGE_1D_ARRAY)
        return VK_IMAGE_TYPE_1D;
    return buffer->image_type == IMAGE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
}

static VkExtent3D extent(const struct scene_buffer *buffer)
{
    return (VkExtent3D){buffer->width ? buffer->width : buffer->count, MAX(buffer->height, 1),
                        MAX(buffer->depth, 1) / layers(buffer)};
}

static void create_image(struct witness *witness, const struct scene_buffer *buffer,
                         struct mirror *mirror)
{
    bool is_color = all_aspects(buffer->type) == VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = buffer->image_type == IMAGE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = image_type(buffer),
        .format = vulkan_format(witness, buffer->type),
        .extent = extent(buffer),
        .mipLevels = buffer->levels,
        .arrayLayers = layers(buffer),
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 VK_IMAGE_USAGE_SAMPLED_BIT |
                 (is_color ? VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                           : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
    };
    require(vkCreateImage(witness->device, &info, NULL, &mirror->image), "make an image");
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(witness->device, mirror->image, &needs);
    require(vkBindImageMemory(witness->device, mirror->image, allocate(witness, needs), 0),
            "place an image");

    const VkImageMemoryBarrier to_general = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = mirror->image,
        .subresourceRange = {all_aspects(buffer->type), 0, buffer->levels, 0, layers(buffer)}};
    vkCmdPipelineBarrier(witness->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &to_general);
}

static VkBufferImageCopy first_level(const struct scene_buffer *buffer)
{
    return (VkBufferImageCopy){
        .imageSubresource = {first_aspect(buffer->type), .layerCount = layers(buffer)},
        .imageExtent = extent(buffer)};
}

VkBuffer mirror_as_buffer(struct witness *witness, const struct scene_buffer *buffer)
{
    struct mirror *mirror = &witness->mirrors[buffer->index];
    if (mirror->image_is_newer) {
        VkBufferImageCopy region = first_level(buffer);
        vkCmdCopyImageToBuffer(witness->commands, mirror->image, VK_IMAGE_LAYOUT_GENERAL,
                               mirror->buffer, 1, &region);
        witness_barrier(witness);
    }
    mirror->image_is_newer = false;
    mirror->buffer_is_newer = true;
    return mirror->buffer;
}

/* The other levels too, where the buffer's first contents have them. */
static void upload(struct witness *witness, const struct scene_buffer *buffer,
                   const struct mirror *mirror)
{
    VkBufferImageCopy region = first_level(buffer);
    VkExtent3D *size = &region.imageExtent;

    do {
        vkCmdCopyBufferToImage(witness->commands, mirror->buffer, mirror->image,
                               VK_IMAGE_LAYOUT_GENERAL, 1, &region);
        region.bufferOffset += (uint64_t)size->width * size->height * size->depth * layers(buffer) *
                               buffer->type->size;
        *size = (VkExtent3D){MAX(size->width / 2, 1), MAX(size->height / 2, 1),
                             MAX(size->depth / 2, 1)};
    } while (++region.imageSubresource.mipLevel < buffer->levels &&
             region.bufferOffset < buffer->initial.size);
}

VkImage mirror_as_image(struct witness *witness, const struct scene_buffer *buffer)
{
    struct mirror *mirror = &witness->mirrors[buffer->index];
    if (!mirror->image)
        create_image(witness, buffer, mirror);
    if (mirror->buffer_is_newer) {
        upload(witness, buffer, mirror);
        witness_barrier(witness);
    }
    mirror->image_is_newer = true;
    mirror->buffer_is_newer = false;
    return mirror->image;
}

uint8_t *mirror_as_bytes(struct witness *witness, const struct scene_buffer *buffer)
{
    mirror_as_buffer(witness, buffer);
    witness_flush(witness);
    return witness->mirrors[buffer->index].bytes;
}

VkImageView mirror_view(struct witness *witness, const struct scene_buffer *buffer, uint32_t level,
                        bool is_attachment)
{
    const VkImageViewCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = mirror_as_image(witness, buffer),
        .viewType = view_type(buffer),
        .format = vulkan_format(witness, buffer->type),
        .subresourceRange = {is_attachment ? all_aspects(buffer->type) : first_aspect(buffer->type),
                             level, is_attachment ? 1 : buffer->levels - level, 0, layers(buffer)},
    };
    VkImageView view = VK_NULL_HANDLE;
    require(vkCreateImageView(witness->device, &info, NULL, &view), "make a view");
    return view;
}
