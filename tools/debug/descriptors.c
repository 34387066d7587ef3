/* Shows the descriptors that SGPRs hold. */
#include <inttypes.h>

#include "isa/descriptor.h"
#include "tools/debug/state.h"

static void show_format(struct text *output, struct element_format format, const uint8_t select[4])
{
    static const char *const numbers[NFMT_COUNT] = {"unorm",     "snorm", "uscaled",
                                                    "sscaled",   "uint",  "sint",
                                                    "snorm_ogl", "float", [NFMT_SRGB] = "srgb"};
    const struct format_layout *layout = format_layout(format.data);

    text_printf(output, "  dfmt %u (", format.data);
    if (format.data >= DFMT_BC1 && format.data <= DFMT_BC7)
        text_printf(output, "BC%u", format.data - DFMT_BC1 + 1);
    else if (format_is_block(format))
        text_append(output, format.data == DFMT_GB_GR ? "GB_GR" : "BG_RG");
    for (uint32_t c = format_is_block(format) ? 0 : layout->channels; c-- > 0;)
        text_printf(output, "%u%s", layout->bits[c], c ? "_" : "");
    text_printf(output, "%s), nfmt %u (%s), dst_sel ", layout->channels ? "" : "invalid",
                format.number, numbers[format.number] ? numbers[format.number] : "reserved");
    for (uint32_t c = 0; c < 4; c++)
        text_append_bytes(output, &"01??xyzw"[select[c]], 1);
    text_append(output, "\n");
}

static void show_place(struct debugger *debugger, const char *kind, uint64_t address,
                       uint32_t mtype, bool nv)
{
    const struct gpu *gpu = debugger->run.device->gpu;
    const struct allocation *allocation = memory_nearest(&gpu->memory, address);

    text_printf(&debugger->output, "%s at 0x%" PRIx64, kind, address);
    if (memory_bytes(&gpu->memory, address, 1))
        text_printf(&debugger->output, " (%s+%" PRIu64 ")", allocation->name,
                    address - allocation->address);
    if (gpu->options.target.gfx == GFX9)
        text_printf(&debugger->output, ", NV %u\n", nv);
    else
        text_printf(&debugger->output, ", MTYPE %u\n", mtype);
}

static const uint32_t *find_sgprs(struct debugger *debugger, const char *name, uint32_t most,
                                  uint32_t *dwords, struct error *error)
{
    struct named_register named;

    if (!debug_find_register(debugger, name, &named, error))
        return NULL;
    *dwords = named.dwords;
    if (named.place < SGPR_HARDWARE_COUNT && (named.dwords == 4 || named.dwords == most))
        return &debugger->event->wave->sgpr[named.place];
    fail(error, STATUS_BAD_INPUT, "a buffer or sampler is 4 SGPRs such as s[4:7], and an image 8");
    return NULL;
}

static void show_buffer(struct debugger *debugger, struct buffer_descriptor buffer)
{
    show_place(debugger, "buffer", buffer.address, buffer.mtype, buffer.nv);
    text_printf(&debugger->output,
                "  num_records %u, stride %u, swizzle %u, add_tid %u, index stride %u, "
                "element size %u\n",
                buffer.num_records, buffer.stride, buffer.swizzle, buffer.add_tid,
                buffer.index_stride, buffer.element_bytes);
    show_format(&debugger->output, buffer.format, buffer.select);
}

static void show_image(struct debugger *debugger, struct image_descriptor image)
{
    static const char *const types[] = {"1D",       "2D",       "3D",   "cube",
                                        "1D array", "2D array", "MSAA", "MSAA array"};

    show_place(debugger, "image", image.address, image.mtype, image.nv);
    text_printf(&debugger->output,
                "  %s, %ux%ux%u, pitch %u, levels %u to %u, layers %u to %u, tiling %u%s\n",
                image.type >= IMAGE_1D ? types[image.type - IMAGE_1D] : "no type", image.width,
                image.height, image.depth, image.pitch, image.base_level, image.last_level,
                image.base_layer, image.last_layer, image.tiling,
                image.is_compressed ? ", compressed" : "");
    show_format(&debugger->output, image.format, image.select);
}

bool debug_descriptor(struct debugger *debugger, const char *const *words, struct error *error)
{
    const enum gfx_level gfx = wave_target(debugger->event->wave)->gfx;
    uint32_t dwords = 0;
    const uint32_t *sgprs = find_sgprs(debugger, words[1], IMAGE_DESCRIPTOR_DWORDS, &dwords, error);

    if (!sgprs)
        return false;
    if (dwords == BUFFER_DESCRIPTOR_DWORDS)
        show_buffer(debugger, buffer_descriptor_unpack(gfx, sgprs));
    else
        show_image(debugger, image_descriptor_unpack(gfx, sgprs));
    return true;
}

bool debug_sampler(struct debugger *debugger, const char *const *words, struct error *error)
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
    uint32_t dwords = 0;
    const uint32_t *sgprs =
        find_sgprs(debugger, words[1], SAMPLER_DESCRIPTOR_DWORDS, &dwords, error);

    if (!sgprs)
        return false;
    const struct sampler_descriptor sampler = sampler_descriptor_unpack(sgprs);
    text_printf(&debugger->output,
                "sampler: wrap %s, %s, %s; border %s\n  mag %s, min %s, mip %s; compare %s\n"
                "  LOD %g to %g, bias %g; unnormalized %u\n",
                wraps[sampler.wrap[0]], wraps[sampler.wrap[1]], wraps[sampler.wrap[2]],
                borders[sampler.border], filters[sampler.mag_filter], filters[sampler.min_filter],
                mips[sampler.mip_filter], compares[sampler.compare],
                (double)sampler.min_lod / LOD_ONE, (double)sampler.max_lod / LOD_ONE,
                (double)sampler.lod_bias / LOD_ONE, sampler.unnormalized);
    return true;
}
