#include "tools/descriptors.h"

#include <inttypes.h>

void data_format_print(struct element_format format, struct text *text)
{
    const struct format_layout *layout = format_layout(format.data);

    if (format.data >= DFMT_BC1 && format.data <= DFMT_BC7)
        text_printf(text, "BC%u", format.data - DFMT_BC1 + 1);
    else if (format_is_etc(format))
        text_append(text, "ETC2");
    else if (format_is_block(format))
        text_append(text, format.data == DFMT_GB_GR ? "GB_GR" : "BG_RG");
    for (uint32_t c = format_is_block(format) ? 0 : layout->channels; c-- > 0;)
        text_printf(text, "%u%s", layout->bits[c], c ? "_" : "");
    text_append(text, layout->channels ? "" : "invalid");
}

const char *number_format_name(struct element_format format)
{
    static const char *const numbers[NFMT_COUNT] = {"unorm",     "snorm", "uscaled",
                                                    "sscaled",   "uint",  "sint",
                                                    "snorm_ogl", "float", [NFMT_SRGB] = "srgb"};

    return numbers[format.number] ? numbers[format.number] : "reserved";
}

static void print_format(struct element_format format, const uint8_t select[4], struct text *text)
{
    text_printf(text, "  dfmt %u (", format.data);
    data_format_print(format, text);
    text_printf(text, "), nfmt %u (%s), dst_sel ", format.number, number_format_name(format));
    for (uint32_t c = 0; c < 4; c++)
        text_append_bytes(text, &"01??xyzw"[select[c]], 1);
    text_append(text, "\n");
}

static void print_place(const struct gpu *gpu, const char *kind, uint64_t address, uint32_t mtype,
                        bool nv, struct text *text)
{
    const struct allocation *allocation = memory_nearest(&gpu->memory, address);

    text_printf(text, "%s at 0x%" PRIx64, kind, address);
    if (memory_bytes(&gpu->memory, address, 1))
        text_printf(text, " (%s+%" PRIu64 ")", allocation->name, address - allocation->address);
    if (gpu->options.target.gfx == GFX9)
        text_printf(text, ", NV %u\n", nv);
    else
        text_printf(text, ", MTYPE %u\n", mtype);
}

void buffer_descriptor_print(const struct gpu *gpu, const uint32_t *words, struct text *text)
{
    const struct buffer_descriptor buffer =
        buffer_descriptor_unpack(gpu->options.target.gfx, words);

    print_place(gpu, "buffer", buffer.address, buffer.mtype, buffer.nv, text);
    text_printf(text,
                "  num_records %u, stride %u, swizzle %u, add_tid %u, index stride %u, "
                "element size %u\n",
                buffer.num_records, buffer.stride, buffer.swizzle, buffer.add_tid,
                buffer.index_stride, buffer.element_bytes);
    print_format(buffer.format, buffer.select, text);
}

void image_descriptor_print(const struct gpu *gpu, const uint32_t *words, struct text *text)
{
    static const char *const types[] = {"1D",       "2D",       "3D",   "cube",
                                        "1D array", "2D array", "MSAA", "MSAA array"};
    const struct image_descriptor image = image_descriptor_unpack(gpu->options.target.gfx, words);

    print_place(gpu, "image", image.address, image.mtype, image.nv, text);
    text_printf(text, "  %s, %ux%ux%u, pitch %u, levels %u to %u, layers %u to %u, tiling %u%s\n",
                image.type >= IMAGE_1D ? types[image.type - IMAGE_1D] : "no type", image.width,
                image.height, image.depth, image.pitch, image.base_level, image.last_level,
                image.base_layer, image.last_layer, image.tiling,
                image.is_compressed ? ", compressed" : "");
    print_format(image.format, image.select, text);
}

void sampler_descriptor_print(const uint32_t *words, struct text *text)
{
    static const char *const wraps[] = {"repeat",      "mirror",
                                        "edge",        "mirror once to edge",
                                        "half border", "mirror once to half border",
                                        "border",      "mirror once to border"};
    static const char *const filters[] = {"point", "linear", "anisotropic point",
                                          "anisotropic linear"};
    static const char *const mips[] = {"none", "point", "linear", "reserved"};
    static const char *const compares[] = {"never", "<", "==", "<=", ">", "!=", ">=", "always"};
    static const char *const borders[] = {"transparent black", "opaque black", "white",
                                          "from a table"};
    const struct sampler_descriptor sampler = sampler_descriptor_unpack(words);

    text_printf(text,
                "sampler: wrap %s, %s, %s; border %s\n  mag %s, min %s, mip %s; compare %s\n"
                "  LOD %g to %g, bias %g; unnormalized %u\n",
                wraps[sampler.wrap[0]], wraps[sampler.wrap[1]], wraps[sampler.wrap[2]],
                borders[sampler.border], filters[sampler.mag_filter], filters[sampler.min_filter],
                mips[sampler.mip_filter], compares[sampler.compare],
                (double)sampler.min_lod / LOD_ONE, (double)sampler.max_lod / LOD_ONE,
                (double)sampler.lod_bias / LOD_ONE, sampler.unnormalized);
}
