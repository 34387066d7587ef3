/* Finds the VkFormat that has a type's channels. */
#include "tests/witness/lavapipe/witness.h"

#define NORMALIZED "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"
#define WIDE "UINT", "SINT", "SFLOAT"

/* Vulkan numbers the formats of one layout consecutively. */
static const struct {
    VkFormat first;
    const char *channels, *packing;
    const char *kinds[8];
} families[] = {
    {VK_FORMAT_R4G4_UNORM_PACK8, "R4G4", "_PACK8", {"UNORM"}},
    {VK_FORMAT_R4G4B4A4_UNORM_PACK16, "R4G4B4A4", "_PACK16", {"UNORM"}},
    {VK_FORMAT_B4G4R4A4_UNORM_PACK16, "B4G4R4A4", "_PACK16", {"UNORM"}},
    {VK_FORMAT_R5G6B5_UNORM_PACK16, "R5G6B5", "_PACK16", {"UNORM"}},
    {VK_FORMAT_B5G6R5_UNORM_PACK16, "B5G6R5", "_PACK16", {"UNORM"}},
    {VK_FORMAT_R5G5B5A1_UNORM_PACK16, "R5G5B5A1", "_PACK16", {"UNORM"}},
    {VK_FORMAT_B5G5R5A1_UNORM_PACK16, "B5G5R5A1", "_PACK16", {"UNORM"}},
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16, "A1R5G5B5", "_PACK16", {"UNORM"}},
    {VK_FORMAT_R8_UNORM, "R8", "", {NORMALIZED, "SRGB"}},
    {VK_FORMAT_R8G8_UNORM, "R8G8", "", {NORMALIZED, "SRGB"}},
    {VK_FORMAT_R8G8B8_UNORM, "R8G8B8", "", {NORMALIZED, "SRGB"}},
    {VK_FORMAT_B8G8R8_UNORM, "B8G8R8", "", {NORMALIZED, "SRGB"}},
    {VK_FORMAT_R8G8B8A8_UNORM, "R8G8B8A8", "", {NORMALIZED, "SRGB"}},
    {VK_FORMAT_B8G8R8A8_UNORM, "B8G8R8A8", "", {NORMALIZED, "SRGB"}},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, "A2R10G10B10", "_PACK32", {NORMALIZED}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, "A2B10G10R10", "_PACK32", {NORMALIZED}},
    {VK_FORMAT_R16_UNORM, "R16", "", {NORMALIZED, "SFLOAT"}},
    {VK_FORMAT_R16G16_UNORM, "R16G16", "", {NORMALIZED, "SFLOAT"}},
    {VK_FORMAT_R16G16B16_UNORM, "R16G16B16", "", {NORMALIZED, "SFLOAT"}},
    {VK_FORMAT_R16G16B16A16_UNORM, "R16G16B16A16", "", {NORMALIZED, "SFLOAT"}},
    {VK_FORMAT_R32_UINT, "R32", "", {WIDE}},
    {VK_FORMAT_R32G32_UINT, "R32G32", "", {WIDE}},
    {VK_FORMAT_R32G32B32_UINT, "R32G32B32", "", {WIDE}},
    {VK_FORMAT_R32G32B32A32_UINT, "R32G32B32A32", "", {WIDE}},
    {VK_FORMAT_R64_UINT, "R64", "", {WIDE}},
    {VK_FORMAT_R64G64_UINT, "R64G64", "", {WIDE}},
    {VK_FORMAT_R64G64B64_UINT, "R64G64B64", "", {WIDE}},
    {VK_FORMAT_R64G64B64A64_UINT, "R64G64B64A64", "", {WIDE}},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, "B10G11R11", "_PACK32", {"UFLOAT"}},
    {VK_FORMAT_D16_UNORM, "D16", "", {"UNORM"}},
    {VK_FORMAT_X8_D24_UNORM_PACK32, "X8_D24", "_PACK32", {"UNORM"}},
    {VK_FORMAT_D32_SFLOAT, "D32", "", {"SFLOAT"}},
    {VK_FORMAT_S8_UINT, "S8", "", {"UINT"}},
    {VK_FORMAT_D16_UNORM_S8_UINT, "D16_UNORM_S8", "", {"UINT"}},
    {VK_FORMAT_D24_UNORM_S8_UINT, "D24_UNORM_S8", "", {"UINT"}},
    {VK_FORMAT_D32_SFLOAT_S8_UINT, "D32_SFLOAT_S8", "", {"UINT"}},
};

VkFormat vulkan_format(struct witness *witness, const struct data_type *type)
{
    for (uint32_t i = 0; i < COUNT_OF(families); i++) {
        for (uint32_t kind = 0; families[i].kinds[kind]; kind++) {
            const char *name = arena_printf(witness->arena, "%s_%s%s", families[i].channels,
                                            families[i].kinds[kind], families[i].packing);
            const struct data_type *known = data_type_from_format(witness->arena, name);
            if (known->has_depth == type->has_depth && known->has_stencil == type->has_stencil &&
                memcmp(known->channels, type->channels, sizeof type->channels) == 0)
                return families[i].first + kind;
        }
    }
    die_saying(STATUS_UNSUPPORTED, "Vulkan has no format for %s", type->name);
}
