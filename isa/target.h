/* The chips, as data: generation, quirks and geometry. */
#ifndef ISA_TARGET_H
#define ISA_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#include "isa/tile_config.h"
#include "util/error.h"

enum { WAVE_LANES = 64, SIMDS_PER_CU = 4 };

/* The most that one workgroup can have. */
enum {
    MAX_GROUP_WAVES = 16,
    MAX_GROUP_SIZE = MAX_GROUP_WAVES * WAVE_LANES,
    MAX_LDS_BYTES = 64 * 1024,
};

enum { SGPR_INIT_COUNT = 96 }; /* see QUIRK_SGPR_INIT */

enum gfx_level { GFX6, GFX7, GFX8, GFX9, GFX_LEVEL_COUNT };

/* Where a shader runs: this sets MODE, the default MTYPE and the compiler's invalidate. */
enum environment { ENV_GRAPHICS, ENV_HSA };

enum chip_id {
    CHIP_TAHITI,
    CHIP_PITCAIRN,
    CHIP_OLAND,
    CHIP_KAVERI,
    CHIP_KABINI,
    CHIP_BONAIRE,
    CHIP_HAWAII,
    CHIP_CARRIZO,
    CHIP_STONEY,
    CHIP_TONGA,
    CHIP_FIJI,
    CHIP_POLARIS10,
    CHIP_RAVEN,
    CHIP_RENOIR,
    CHIP_VEGA10,
    CHIP_VEGA12,
    CHIP_VEGA20,
};

/* Sets of chips, for isa/quirks.def. */
#define ON(chip) (1u << CHIP_##chip)
enum {
    ON_GFX6 = ON(TAHITI) | ON(PITCAIRN) | ON(OLAND),
    ON_GFX7 = ON(KAVERI) | ON(KABINI) | ON(BONAIRE) | ON(HAWAII),
    ON_GFX8 = ON(CARRIZO) | ON(STONEY) | ON(TONGA) | ON(FIJI) | ON(POLARIS10),
    ON_GFX9 = ON(RAVEN) | ON(RENOIR) | ON(VEGA10) | ON(VEGA12) | ON(VEGA20),
    UP_TO_GFX7 = ON_GFX6 | ON_GFX7,
    UP_TO_GFX8 = UP_TO_GFX7 | ON_GFX8,
    FROM_GFX8 = ON_GFX8 | ON_GFX9,
    FROM_GFX7 = ON_GFX7 | FROM_GFX8,
    ON_ALL = ON_GFX6 | FROM_GFX7,
};

enum quirk {
#define QUIRK(name, ...) name,
#include "isa/quirks.def"
#undef QUIRK
    QUIRK_COUNT
};

enum treatment {
    MODELLED, /* the simulator behaves as the chip does */
    REPORTED, /* a checker reports code that breaks the rule */
    AVOIDED,  /* the sources disagree: our compiler keeps the rule, and others need not */
    LISTED,   /* the effect is unknown, or needs what is not simulated */
};

struct quirk_info {
    const char *name, *text, *source;
    enum treatment treatment;
    uint32_t wait_states; /* of a hazard */
};

const struct quirk_info *quirk_info(enum quirk quirk);

static inline bool chip_has(enum chip_id chip, enum quirk quirk)
{
    static const uint32_t chips_with[] = {
#define QUIRK(name, chips, ...) chips,
#include "isa/quirks.def"
#undef QUIRK
    };
    return chips_with[quirk] >> chip & 1;
}
#undef ON

enum dram_kind { DRAM_DDR, DRAM_GDDR5, DRAM_HBM, DRAM_HBM2 };

enum { MAX_TIMING_CONSTANTS = 32 };

struct target {
    const char *name;     /* "fiji" */
    const char *gfx_name; /* "gfx803" */
    enum gfx_level gfx;
    enum chip_id chip;
    uint32_t elf_machine; /* EF_AMDGPU_MACH */

    uint32_t cus, shader_engines, mhz, mem_gbps;
    uint32_t wave_slots; /* per SIMD */
    uint32_t sgprs_per_simd, sgpr_granule, lds_granule;
    uint32_t cus_per_scalar_cache;
    uint32_t l2_slices, l2_slice_bytes, dram_channels;
    enum dram_kind dram;
    uint32_t f64_rate;        /* f64 FMA runs at 1/f64_rate of the f32 rate */
    uint32_t volatile_mtypes; /* gfx7/8: bit n is set if MTYPE n marks cache lines volatile */

    uint32_t render_backends;
    struct tile_config tiling;

    /* Read these with target_timing: a bit for each constant that was set, and their values. */
    uint32_t timing_overrides;
    uint16_t timing[MAX_TIMING_CONSTANTS];
};

/* The chips that `gcnsim list gpus` shows; NULL past the last. */
const struct target *target_at(uint32_t index);
const struct target *target_default(void);

/* The chip of an EF_AMDGPU_MACH value; NULL unless it is one of gfx6 to gfx906. */
const struct target *target_for_elf_machine(uint32_t machine);

/* A chip or gfx name with optional overrides: "fiji,cus=56,mhz=1050,mem-gbps=512". The others are
 * f64-rate and volatile-mtypes, which set the fields of those names, and the names in
 * isa/timing.def. */
bool target_parse(const char *spec, struct target *target, struct error *error);

/* The reverse. */
enum { TARGET_SPEC_BYTES = 1024 };
void target_write_spec(const struct target *target, char spec[TARGET_SPEC_BYTES]);

static inline bool target_has(const struct target *target, enum quirk quirk)
{
    return chip_has(target->chip, quirk);
}

/* The most LDS that one workgroup can have. */
static inline uint32_t target_lds_limit(const struct target *target)
{
    return target_has(target, QUIRK_HALF_LDS_PER_GROUP) ? MAX_LDS_BYTES / 2 : MAX_LDS_BYTES;
}

/* The SGPRs to allot to a wave that uses `count`, VCC and the like included. */
static inline uint32_t target_sgprs_to_allot(const struct target *target, uint32_t count)
{
    return target_has(target, QUIRK_SGPR_INIT) && count < SGPR_INIT_COUNT ? SGPR_INIT_COUNT : count;
}

#endif
