/* The table of chips, and the names and overrides that select one.
 *
 * Geometry is from AMD's PAL, device_info and amdkfd, and from Mesa's ac_gpu_info.c. Clock and
 * bandwidth are those of the card named on each row. */
#include "isa/target.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "isa/timing.h"
#include "util/array.h"

enum {
    KIB = 1024,
    /* MTYPE 0 marks lines non-volatile (Linux, commit 2774c63ef3db). */
    ALL_MTYPES_BUT_0 = 0xfe,
};

/* clang-format off */
static const struct target chips[] = {
    [CHIP_TAHITI] = { /* Radeon HD 7970 */
        "tahiti", "gfx600", GFX6, CHIP_TAHITI, 0x20,
        .cus = 32, .shader_engines = 2, .mhz = 925, .mem_gbps = 264, .f64_rate = 4,
        .wave_slots = 10, .sgprs_per_simd = 512, .sgpr_granule = 8, .lds_granule = 256,
        .render_backends = 8, .tiling = TAHITI_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 12, .l2_slice_bytes = 64 * KIB,
        .dram_channels = 12, .dram = DRAM_GDDR5, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_PITCAIRN] = { /* Radeon HD 7870 */
        "pitcairn", "gfx601", GFX6, CHIP_PITCAIRN, 0x21,
        .cus = 20, .shader_engines = 2, .mhz = 1000, .mem_gbps = 154, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 512, .sgpr_granule = 8, .lds_granule = 256,
        .render_backends = 8, .tiling = TAHITI_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 8, .l2_slice_bytes = 64 * KIB,
        .dram_channels = 8, .dram = DRAM_GDDR5, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_OLAND] = { /* Radeon R7 250 */
        "oland", "gfx602", GFX6, CHIP_OLAND, 0x3a,
        .cus = 6, .shader_engines = 1, .mhz = 1000, .mem_gbps = 74, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 512, .sgpr_granule = 8, .lds_granule = 256,
        .render_backends = 2, .tiling = OLAND_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 4, .l2_slice_bytes = 64 * KIB,
        .dram_channels = 4, .dram = DRAM_GDDR5, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_KAVERI] = { /* A10-7850K */
        "kaveri", "gfx700", GFX7, CHIP_KAVERI, 0x22,
        .cus = 8, .shader_engines = 1, .mhz = 720, .mem_gbps = 34, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 512, .sgpr_granule = 8, .lds_granule = 512,
        .render_backends = 2, .tiling = KAVERI_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 4, .l2_slice_bytes = 128 * KIB,
        .dram_channels = 4, .dram = DRAM_DDR, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_KABINI] = { /* Athlon 5350 */
        "kabini", "gfx703", GFX7, CHIP_KABINI, 0x25,
        .cus = 2, .shader_engines = 1, .mhz = 600, .mem_gbps = 13, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 512, .sgpr_granule = 8, .lds_granule = 512,
        .render_backends = 1, .tiling = KAVERI_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 2, .l2_slice_bytes = 64 * KIB,
        .dram_channels = 2, .dram = DRAM_DDR, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_BONAIRE] = { /* Radeon HD 7790 */
        "bonaire", "gfx704", GFX7, CHIP_BONAIRE, 0x26,
        .cus = 14, .shader_engines = 2, .mhz = 1000, .mem_gbps = 96, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 512, .sgpr_granule = 8, .lds_granule = 512,
        .render_backends = 4, .tiling = BONAIRE_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 4, .l2_slice_bytes = 128 * KIB,
        .dram_channels = 4, .dram = DRAM_GDDR5, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_HAWAII] = { /* Radeon R9 290X */
        "hawaii", "gfx701", GFX7, CHIP_HAWAII, 0x23,
        .cus = 44, .shader_engines = 4, .mhz = 1000, .mem_gbps = 320, .f64_rate = 8,
        .wave_slots = 10, .sgprs_per_simd = 512, .sgpr_granule = 8, .lds_granule = 512,
        .render_backends = 16, .tiling = HAWAII_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 16, .l2_slice_bytes = 64 * KIB,
        .dram_channels = 16, .dram = DRAM_GDDR5, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_CARRIZO] = { /* FX-8800P */
        "carrizo", "gfx801", GFX8, CHIP_CARRIZO, 0x28,
        .cus = 8, .shader_engines = 1, .mhz = 800, .mem_gbps = 34, .f64_rate = 2,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 2, .tiling = STONEY_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 4, .l2_slice_bytes = 128 * KIB,
        .dram_channels = 4, .dram = DRAM_DDR, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_STONEY] = { /* A6-9220 */
        "stoney", "gfx810", GFX8, CHIP_STONEY, 0x2b,
        .cus = 3, .shader_engines = 1, .mhz = 600, .mem_gbps = 15, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 1, .tiling = STONEY_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 2, .l2_slice_bytes = 64 * KIB,
        .dram_channels = 2, .dram = DRAM_DDR, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_TONGA] = { /* Radeon R9 380X */
        "tonga", "gfx802", GFX8, CHIP_TONGA, 0x29,
        .cus = 32, .shader_engines = 4, .mhz = 970, .mem_gbps = 182, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 8, .tiling = POLARIS10_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 8, .l2_slice_bytes = 64 * KIB,
        .dram_channels = 8, .dram = DRAM_GDDR5, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_FIJI] = { /* Radeon R9 Nano */
        "fiji", "gfx803", GFX8, CHIP_FIJI, 0x2a,
        .cus = 64, .shader_engines = 4, .mhz = 1000, .mem_gbps = 512, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 16, .tiling = FIJI_TILING,
        .cus_per_scalar_cache = 4, .l2_slices = 16, .l2_slice_bytes = 128 * KIB,
        .dram_channels = 32, .dram = DRAM_HBM, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_POLARIS10] = { /* Radeon RX 480 */
        "polaris10", "gfx803", GFX8, CHIP_POLARIS10, 0x2a,
        .cus = 36, .shader_engines = 4, .mhz = 1266, .mem_gbps = 256, .f64_rate = 16,
        .wave_slots = 8, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 8, .tiling = POLARIS10_TILING,
        .cus_per_scalar_cache = 3, .l2_slices = 8, .l2_slice_bytes = 256 * KIB,
        .dram_channels = 8, .dram = DRAM_GDDR5, .volatile_mtypes = ALL_MTYPES_BUT_0},
    [CHIP_RAVEN] = { /* Ryzen 5 2400G */
        "raven", "gfx902", GFX9, CHIP_RAVEN, 0x2d,
        .cus = 11, .shader_engines = 1, .mhz = 1250, .mem_gbps = 47, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 2, .tiling = RAVEN_TILING,
        .cus_per_scalar_cache = 3, .l2_slices = 4, .l2_slice_bytes = 256 * KIB,
        .dram_channels = 4, .dram = DRAM_DDR},
    [CHIP_RENOIR] = { /* Ryzen 7 4800U */
        "renoir", "gfx90c", GFX9, CHIP_RENOIR, 0x32,
        .cus = 8, .shader_engines = 1, .mhz = 1750, .mem_gbps = 51, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 2, .tiling = RENOIR_TILING,
        .cus_per_scalar_cache = 3, .l2_slices = 4, .l2_slice_bytes = 256 * KIB,
        .dram_channels = 4, .dram = DRAM_DDR},
    [CHIP_VEGA10] = { /* Radeon RX Vega 64 */
        "vega10", "gfx900", GFX9, CHIP_VEGA10, 0x2c,
        .cus = 64, .shader_engines = 4, .mhz = 1536, .mem_gbps = 484, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 16, .tiling = VEGA_TILING,
        .cus_per_scalar_cache = 3, .l2_slices = 16, .l2_slice_bytes = 256 * KIB,
        .dram_channels = 16, .dram = DRAM_HBM2},
    [CHIP_VEGA12] = { /* Radeon Pro Vega 20 */
        "vega12", "gfx904", GFX9, CHIP_VEGA12, 0x2e,
        .cus = 20, .shader_engines = 4, .mhz = 1283, .mem_gbps = 189, .f64_rate = 16,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 8, .tiling = VEGA12_TILING,
        .cus_per_scalar_cache = 3, .l2_slices = 4, .l2_slice_bytes = 256 * KIB,
        .dram_channels = 8, .dram = DRAM_HBM2},
    [CHIP_VEGA20] = { /* Radeon VII */
        "vega20", "gfx906", GFX9, CHIP_VEGA20, 0x2f,
        .cus = 60, .shader_engines = 4, .mhz = 1750, .mem_gbps = 1024, .f64_rate = 4,
        .wave_slots = 10, .sgprs_per_simd = 800, .sgpr_granule = 16, .lds_granule = 512,
        .render_backends = 16, .tiling = VEGA_TILING,
        .cus_per_scalar_cache = 3, .l2_slices = 16, .l2_slice_bytes = 256 * KIB,
        .dram_channels = 32, .dram = DRAM_HBM2},
};
/* clang-format on */

/* LLVM's processors that no row above names, each with the chip that behaves the same. */
static const struct processor {
    const char *name;
    uint32_t elf_machine;
    enum chip_id chip;
} other_processors[] = {
    {"gfx702", 0x24, CHIP_HAWAII},       {"gfx705", 0x3b, CHIP_KABINI},
    {"gfx805", 0x3c, CHIP_TONGA},        {"gfx909", 0x31, CHIP_RENOIR},
    {"gfx9-generic", 0x51, CHIP_VEGA10},
};

static const struct quirk_info quirks[QUIRK_COUNT] = {
#define QUIRK(name, chips, ...) {#name, __VA_ARGS__},
#include "isa/quirks.def"
#undef QUIRK
};

static const struct setting {
    const char *name;
    size_t field;
    uint32_t least, most;
} settings[] = {
    {"cus", offsetof(struct target, cus), 1, 128},
    {"mhz", offsetof(struct target, mhz), 1, 10000},
    {"mem-gbps", offsetof(struct target, mem_gbps), 1, 100000},
    {"f64-rate", offsetof(struct target, f64_rate), 2, 16},
    {"volatile-mtypes", offsetof(struct target, volatile_mtypes), 0, 0xff},
};

const struct quirk_info *quirk_info(enum quirk quirk)
{
    return &quirks[quirk];
}

const struct target *target_at(uint32_t index)
{
    return index < COUNT_OF(chips) ? &chips[index] : NULL;
}

const struct target *target_default(void)
{
    return &chips[CHIP_FIJI];
}

const struct target *target_for_elf_machine(uint32_t machine)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (chips[i].elf_machine == machine)
            return &chips[i];
    for (size_t i = 0; i < COUNT_OF(other_processors); i++)
        if (other_processors[i].elf_machine == machine)
            return &chips[other_processors[i].chip];
    return NULL;
}

static bool is_name(const char *name, const char *text, size_t length)
{
    return strlen(name) == length && strncasecmp(name, text, length) == 0;
}

static const struct target *find_chip(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (is_name(chips[i].name, name, length) || is_name(chips[i].gfx_name, name, length))
            return &chips[i];
    for (size_t i = 0; i < COUNT_OF(other_processors); i++)
        if (is_name(other_processors[i].name, name, length))
            return &chips[other_processors[i].chip];
    return NULL;
}

static const struct setting *find_setting(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (is_name(settings[i].name, name, length))
            return &settings[i];
    return NULL;
}

static bool refuse_setting(const char *name, size_t length, struct error *error)
{
    fail(error, STATUS_BAD_INPUT, "unknown GPU setting '%.*s': the settings are %s", (int)length,
         name, settings[0].name);
    for (size_t i = 1; i < COUNT_OF(settings); i++)
        fail(error, STATUS_BAD_INPUT, "%s, %s", error->message, settings[i].name);
    return fail(error, STATUS_BAD_INPUT, "%s and those of 'gcnsim list timing'", error->message);
}

static bool refuse_chip(const char *name, size_t length, struct error *error)
{
    fail(error, STATUS_BAD_INPUT, "unknown GPU '%.*s': use", (int)length, name);
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        fail(error, STATUS_BAD_INPUT, "%s %s,", error->message, chips[i].name);
    return fail(error, STATUS_BAD_INPUT, "%s or a name from gfx600 to gfx906", error->message);
}

/* Of "name=value", which ends at a comma or with the text. */
static bool parse_value(const char *text, const struct setting *setting, uint32_t *value,
                        struct error *error)
{
    const char *digits = text + strlen(setting->name) + (text[strlen(setting->name)] == '=');
    char *end;
    unsigned long long number = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);

    if (end == digits || (*end && *end != ',') || number < setting->least || number > setting->most)
        return fail(error, STATUS_BAD_INPUT, "'%.*s': %s takes a whole number from %u to %u",
                    (int)strcspn(text, ","), text, setting->name, setting->least, setting->most);
    *value = (uint32_t)number;
    return true;
}

static bool override_timing(const char *text, enum timing_constant constant, struct target *target,
                            struct error *error)
{
    const struct setting range = {timing_info(constant)->name, .most = UINT16_MAX};
    uint32_t value = 0;

    if (!parse_value(text, &range, &value, error))
        return false;
    target->timing_overrides |= 1u << constant;
    target->timing[constant] = (uint16_t)value;
    return true;
}

static bool apply_override(const char *text, struct target *target, struct error *error)
{
    size_t name_length = strcspn(text, "=,");
    const struct setting *setting = find_setting(text, name_length);

    if (setting)
        return parse_value(text, setting, (uint32_t *)((char *)target + setting->field), error);
    for (enum timing_constant constant = 0; constant < TIMING_CONSTANT_COUNT; constant++) {
        if (is_name(timing_info(constant)->name, text, name_length))
            return override_timing(text, constant, target, error);
    }
    return refuse_setting(text, name_length, error);
}

bool target_parse(const char *spec, struct target *target, struct error *error)
{
    size_t length = strcspn(spec, ",");
    const struct target *chip = find_chip(spec, length);
    if (!chip)
        return refuse_chip(spec, length, error);

    *target = *chip;
    for (const char *comma = strchr(spec, ','); comma; comma = strchr(comma + 1, ','))
        if (!apply_override(comma + 1, target, error))
            return false;
    return true;
}

void target_write_spec(const struct target *target, char spec[TARGET_SPEC_BYTES])
{
    int length = snprintf(spec, TARGET_SPEC_BYTES, "%s", chips[target->chip].name);

    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const uint32_t *value = (const uint32_t *)((const char *)target + settings[i].field);
        if (*value != *(const uint32_t *)((const char *)&chips[target->chip] + settings[i].field))
            length += snprintf(spec + length, TARGET_SPEC_BYTES - length, ",%s=%u",
                               settings[i].name, *value);
    }
    for (enum timing_constant constant = 0; constant < TIMING_CONSTANT_COUNT; constant++) {
        if (target->timing_overrides >> constant & 1)
            length += snprintf(spec + length, TARGET_SPEC_BYTES - length, ",%s=%u",
                               timing_info(constant)->name, target->timing[constant]);
    }
}
