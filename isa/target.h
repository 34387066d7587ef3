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

enum gfx_level { GFX6, GFX7, GFX8, GFX9, GFX_LEVEL_COUNT };

/* Where a shader runs: this sets MODE, the default MTYPE and the compiler's invalidate. */
enum environment { ENV_GRAPHICS, ENV_HSA };

/* Differences that the gfx level alone does not settle, or that deserve a name. */
enum feature {
    /* gfx906: dot products, v_fmac_f32, v_xnor_b32, and v_fma_mix in place of v_mad_mix. */
    FEATURE_GFX906_INSTS = 1 << 0,
    /* v_fma_f32 runs at full rate (CLRX, GcnTimings). */
    FEATURE_FAST_FMA = 1 << 1,
    /* 32-bit integer multiplies run at half rate, not quarter (AMD's OpenCL optimization guide). */
    FEATURE_FAST_INT_MUL = 1 << 2,
    /* Buffer range checks go wrong when soffset is used (LLVM, SIInstrInfo.cpp). */
    QUIRK_SOFFSET_CLAMP = 1 << 3,
    /* A scalar load in flight can corrupt VCCZ (Mesa, README-ISA.md). */
    QUIRK_SMEM_CORRUPTS_VCCZ = 1 << 4,
};

enum dram_kind { DRAM_GDDR5, DRAM_HBM, DRAM_HBM2 };

struct target {
    const char *name;     /* "fiji" */
    const char *gfx_name; /* "gfx803" */
    enum gfx_level gfx;
    uint32_t features;    /* enum feature */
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
};

/* The chips that `gcnsim list gpus` shows; NULL past the last. */
const struct target *target_at(uint32_t index);
const struct target *target_default(void);

/* The chip nearest to an EF_AMDGPU_MACH value; NULL unless it is one of gfx6 to gfx906. */
const struct target *target_for_elf_machine(uint32_t machine);

/* A chip or gfx name with optional overrides: "fiji,cus=56,mhz=1050,mem-gbps=512". The others are
 * f64-rate and volatile-mtypes, which set the fields of those names. */
bool target_parse(const char *spec, struct target *target, struct error *error);

static inline bool target_has(const struct target *target, enum feature feature)
{
    return target->features & feature;
}

/* The most LDS that one workgroup can have: gfx6 gives it only half of the CU's. */
static inline uint32_t target_lds_limit(const struct target *target)
{
    return target->gfx == GFX6 ? MAX_LDS_BYTES / 2 : MAX_LDS_BYTES;
}

#endif
