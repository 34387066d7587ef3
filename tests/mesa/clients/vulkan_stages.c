/* A Vulkan program that draws patches through tessellation and geometry shaders, a row for each
 * mode, and saves the picture: vulkan_stages_client SAMPLES OUT.png */
#include <stdio.h>
#include <stdlib.h>

#include "tests/mesa/clients/vulkan_device.h"
#include "util/image.h"

enum { SIZE = 512, PATCH_POINTS = 4, ROW_PATCHES = 4 };

static const struct row {
    const char *evaluation, *geometry;
} rows[] = {{"odd_quads.tese", "shrink.geom"},
            {"even_triangles.tese", "shrink.geom"},
            {"equal_quads.tese", "shrink.geom"},
            {"isolines.tese", "ribbons.geom"}};

static const VkRect2D area = {.extent = {SIZE, SIZE}};

static void draw_row(VkCommandBuffer commands, uint32_t n, VkSampleCountFlagBits samples)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(VK_SHADER_STAGE_VERTEX_BIT, "patches.vert"),
        load_stage(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, "patches.tesc"),
        load_stage(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, rows[n].evaluation),
        load_stage(VK_SHADER_STAGE_GEOMETRY_BIT, rows[n].geometry),
        load_stage(VK_SHADER_STAGE_FRAGMENT_BIT, "facing.frag")};

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      create_pipeline(stages, COUNT_OF(stages), area, PATCH_POINTS, samples));
    vkCmdDraw(commands, ROW_PATCHES * PATCH_POINTS, 1, 0, n);
}

static void draw(VkCommandBuffer commands, VkImage result, VkSampleCountFlagBits samples)
{
    const VkImageLayout drawing = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    VkRenderingAttachmentInfo attachment = *INFO(
        VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, .imageView = create_view(result),
        drawing, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue.color.float32 = {0, 0, 0, 1});

    change_layout(commands, result, VK_IMAGE_LAYOUT_UNDEFINED, drawing);
    if (samples > 1) {
        VkImage sampled = create_target(area.extent, samples);
        change_layout(commands, sampled, VK_IMAGE_LAYOUT_UNDEFINED, drawing);
        attachment.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
        attachment.resolveImageView = attachment.imageView;
        attachment.resolveImageLayout = drawing;
        attachment.imageView = create_view(sampled);
    }
    vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = area,
                                       .layerCount = 1, .colorAttachmentCount = 1, &attachment));
    for (uint32_t n = 0; n < COUNT_OF(rows); n++)
        draw_row(commands, n, samples);
    vkCmdEndRendering(commands);
    change_layout(commands, result, drawing, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

static void save(const uint32_t *pixels, const char *path)
{
    struct arena arena = {0};
    const struct image image = image_create(&arena, SIZE, SIZE);
    struct error error;
    struct bytes png;

    for (uint32_t n = 0; n < SIZE * SIZE; n++)
        pixel_set_color(image_pixel(&image, n % SIZE, n / SIZE), pixels[n]);
    EXPECT(image_encode_png(&arena, &image, &png, &error));
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(png.data, png.size, 1, file) == 1);
    OK(fclose(file));
}

int main(int argc, char **argv)
{
    EXPECT_EQUAL(argc, 3);
    open_instance();
    open_device();

    VkImage result = create_target(area.extent, VK_SAMPLE_COUNT_1_BIT);
    VkCommandBuffer commands = begin(GRAPHICS);
    draw(commands, result, (VkSampleCountFlagBits)strtoul(argv[1], NULL, 10));
    save(run_and_read(commands, result, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, area.extent),
         argv[2]);
    printf("%s passed\n", argv[2]);
    return 0;
}
