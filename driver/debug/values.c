/* Shows registers, and the descriptors that they hold. */
#include <inttypes.h>
#include <string.h>

#include "driver/debug/state.h"
#include "isa/descriptor.h"
#include "isa/fields.h"
#include "util/half.h"

enum { LANES_PER_ROW = 8 };

uint32_t debug_register(const struct wave *wave, uint32_t place, uint32_t lane)
{
    if (place < SGPR_HARDWARE_COUNT)
        return wave->sgpr[place];
    if (place < PLACE_VGPR0)
        return place == PLACE_SCC ? wave->scc : wave->mode;
    place -= PLACE_VGPR0;
    return place < wave->group->shader->code->vgpr_count ? wave->vgpr[place][lane] : 0;
}

bool debug_find_register(const struct debugger *debugger, const char *name,
                         struct named_register *named, struct error *error)
{
    return register_find(settings_target(&debugger->settings)->gfx, name + (*name == '$'), named,
                         error);
}

static const char *show_value(struct arena *arena, uint64_t bits, uint32_t dwords, char format)
{
    if (format == 'd')
        return arena_printf(arena, "%" PRId64, sign_extend(bits, 32 * dwords));
    if (format == 'u')
        return arena_printf(arena, "%" PRIu64, bits);
    if (format == 'f' && dwords == 2)
        return arena_printf(arena, "%.17g", f64_from_bits(bits));
    if (format == 'f')
        return arena_printf(arena, "%.9g", (double)f32_from_bits((uint32_t)bits));
    if (format == 'h')
        return arena_printf(arena, "%.5g,%.5g", (double)half_to_float((uint16_t)bits),
                            (double)half_to_float((uint16_t)(bits >> 16)));
    return arena_printf(arena, "0x%0*" PRIx64, 8 * (int)dwords, bits);
}

static uint64_t lane_bits(const struct wave *wave, uint32_t place, uint32_t dwords, uint32_t lane)
{
    uint64_t high = dwords == 2 ? debug_register(wave, place + 1, lane) : 0;
    return high << 32 | debug_register(wave, place, lane);
}

/* Inactive lanes are in parentheses. */
static void show_lanes(struct debugger *debugger, uint32_t place, uint32_t dwords, char format)
{
    const struct wave *wave = debugger->event->wave;
    const char *cells[WAVE_LANES];
    int width = 0;

    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        const char *value =
            show_value(&debugger->scratch, lane_bits(wave, place, dwords, lane), dwords, format);
        cells[lane] =
            arena_printf(&debugger->scratch, get_bit(wave_exec(wave), lane) ? "%s" : "(%s)", value);
        width = MAX(width, (int)strlen(cells[lane]));
    }
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        if (lane % LANES_PER_ROW == 0)
            text_printf(&debugger->output, "  %2u:", lane);
        text_printf(&debugger->output, " %*s%s", width, cells[lane],
                    (lane + 1) % LANES_PER_ROW ? "" : "\n");
    }
}

static void explain_mode(struct text *output, uint32_t mode)
{
    static const char *const roundings[] = {"to nearest even", "up", "down", "toward zero"};
    static const char *const denormals[] = {"flushed", "kept in inputs", "kept in outputs", "kept"};

    text_printf(output,
                "  f32 rounds %s, denormals %s\n  f16 and f64 round %s, denormals %s\n"
                "  DX10_CLAMP %u, IEEE %u, FP16_OVFL %u, GPR_IDX_EN %u, VSKIP %u\n",
                roundings[field_get(mode, MODE_ROUND_F32)],
                denormals[field_get(mode, MODE_DENORM_IN_F32 | MODE_DENORM_OUT_F32)],
                roundings[field_get(mode, MODE_ROUND_F64)],
                denormals[field_get(mode, MODE_DENORM_IN_F64 | MODE_DENORM_OUT_F64)],
                field_get(mode, MODE_DX10_CLAMP), field_get(mode, MODE_IEEE),
                field_get(mode, MODE_FP16_OVFL), field_get(mode, MODE_GPR_IDX_EN),
                field_get(mode, MODE_VSKIP));
}

/* With no format, a value is shown both as bits and as a float, or as a count of lanes. */
static void show_register(struct debugger *debugger, const char *name, uint32_t place,
                          uint32_t dwords, char format)
{
    const uint64_t bits = lane_bits(debugger->event->wave, place, dwords, debugger->lane);
    const bool is_mask = (place == SGPR_EXEC || place == SGPR_VCC) && dwords == 2;
    struct text *output = &debugger->output;

    text_append(output, name);
    if (place >= PLACE_VGPR0)
        text_printf(output, " in lane %u", debugger->lane);
    text_printf(output, " = %s", show_value(&debugger->scratch, bits, dwords, format));
    if (!format && is_mask)
        text_printf(output, " (%u lanes)", count_bits(bits));
    else if (!format && dwords == 1 && place != PLACE_SCC && place != PLACE_MODE)
        text_printf(output, " (%s)", show_value(&debugger->scratch, bits, dwords, 'f'));
    text_append(output, "\n");
}

static void show_waits(struct debugger *debugger)
{
    const struct wait_counts counts = accurate_wait_counts(debugger->event->wave);
    text_printf(&debugger->output, "vmcnt %u, expcnt %u, lgkmcnt %u\n", counts.vm, counts.exp,
                counts.lgkm);
}

static const char *name_of(struct debugger *debugger, uint32_t place)
{
    return place >= PLACE_VGPR0 ? arena_printf(&debugger->scratch, "v%u", place - PLACE_VGPR0)
                                : arena_printf(&debugger->scratch, "s%u", place);
}

bool debug_print(struct debugger *debugger, const char *const *words, struct error *error)
{
    const char *slash = strchr(words[0], '/'), *format = slash ? slash + 1 : "";
    struct named_register named;

    if (slash && (strlen(format) != 1 || !strchr("xdufh", *format)))
        return fail(error, STATUS_BAD_INPUT, "the formats are /x, /d, /u, /f and /h (two halves)");
    if (strcmp(words[1], "waits") == 0) {
        show_waits(debugger);
        return true;
    }
    if (!debug_find_register(debugger, words[1], &named, error))
        return false;

    const uint32_t width = named.dwords == 2 ? 2 : 1;
    for (uint32_t place = named.place; place < named.place + named.dwords; place += width) {
        show_register(debugger, named.dwords > 2 ? name_of(debugger, place) : words[1], place,
                      width, *format);
        if (place >= PLACE_VGPR0)
            show_lanes(debugger, place, width, *format);
    }
    if (named.place == PLACE_MODE)
        explain_mode(&debugger->output, debugger->event->wave->mode);
    return true;
}

bool debug_info_registers(struct debugger *debugger, const char *const *words, struct error *error)
{
    static const char *const specials[] = {"exec", "vcc", "m0", "scc", "mode", "waits"};
    const struct shader_state *shader = debugger->event->wave->group->shader;
    const uint32_t sgprs = 8 * (field_get(shader->rsrc1, RSRC1_SGPRS) + 1);

    (void)words;
    for (uint32_t i = 0; i < MIN(sgprs, addressable_sgprs(shader->code->target.gfx)); i++)
        show_register(debugger, name_of(debugger, i), i, 1, 0);
    for (uint32_t i = 0; i < MIN(shader_allocated_vgprs(shader), shader->code->vgpr_count); i++)
        show_register(debugger, name_of(debugger, PLACE_VGPR0 + i), PLACE_VGPR0 + i, 1, 0);
    for (uint32_t i = 0; i < COUNT_OF(specials); i++)
        debug_print(debugger, (const char *[]){"print", specials[i]}, error);
    return true;
}

static void show_format(struct text *output, struct element_format format, const uint8_t select[4])
{
    static const char *const numbers[NFMT_COUNT] = {"unorm",     "snorm", "uscaled",
                                                    "sscaled",   "uint",  "sint",
                                                    "snorm_ogl", "float", [NFMT_SRGB] = "srgb"};
    const struct format_layout *layout = format_layout(format.data);

    text_printf(output, "  dfmt %u (", format.data);
    for (uint32_t c = layout->channels; c-- > 0;)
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

bool debug_descriptor(struct debugger *debugger, const char *const *words, struct error *error)
{
    static const char *const types[] = {"1D",       "2D",       "3D",   "cube",
                                        "1D array", "2D array", "MSAA", "MSAA array"};
    const enum gfx_level gfx = wave_target(debugger->event->wave)->gfx;
    uint32_t dwords = 0;
    const uint32_t *sgprs = find_sgprs(debugger, words[1], IMAGE_DESCRIPTOR_DWORDS, &dwords, error);

    if (sgprs && dwords == BUFFER_DESCRIPTOR_DWORDS) {
        const struct buffer_descriptor buffer = buffer_descriptor_unpack(gfx, sgprs);
        show_place(debugger, "buffer", buffer.address, buffer.mtype, buffer.nv);
        text_printf(
            &debugger->output,
            "  num_records %u, stride %u, swizzle %u, add_tid %u, index stride %u, element size %u\n",
            buffer.num_records, buffer.stride, buffer.swizzle, buffer.add_tid, buffer.index_stride,
            buffer.element_bytes);
        show_format(&debugger->output, buffer.format, buffer.select);
    } else if (sgprs) {
        const struct image_descriptor image = image_descriptor_unpack(gfx, sgprs);
        show_place(debugger, "image", image.address, image.mtype, image.nv);
        text_printf(&debugger->output,
                    "  %s, %ux%ux%u, pitch %u, levels %u to %u, layers %u to %u\n",
                    image.type >= IMAGE_1D ? types[image.type - IMAGE_1D] : "no type", image.width,
                    image.height, image.depth, image.pitch, image.base_level, image.last_level,
                    image.base_layer, image.last_layer);
        show_format(&debugger->output, image.format, image.select);
    }
    return sgprs;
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
