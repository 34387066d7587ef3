/* Keeps the host's floating-point controls in step with what a wave's handlers need. */
#include "isa/fields.h"
#include "sim/core/wave.h"
#include "util/half.h"

/* Settings are laid out like MODE's fields for f32. */
enum { KEEP_DENORMALS = MODE_DENORM_IN_F32 | MODE_DENORM_OUT_F32, F64_FIELDS_SHIFT = 2 };

#if defined(__x86_64__)
#include <xmmintrin.h>

uint64_t alu_save_host_state(void)
{
    return _mm_getcsr();
}

void alu_restore_host_state(uint64_t saved)
{
    _mm_setcsr((uint32_t)saved);
}

static uint64_t host_controls(uint32_t settings)
{
    static const uint32_t rounding[] = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN,
                                        _MM_ROUND_TOWARD_ZERO};
    const uint32_t denormals_are_zero = 1 << 6;
    /* Raising an exception's flag is slow, so they start raised. */
    return _MM_MASK_MASK | _MM_EXCEPT_MASK | rounding[settings & MODE_ROUND_F32] |
           (settings & MODE_DENORM_IN_F32 ? 0 : denormals_are_zero) |
           (settings & MODE_DENORM_OUT_F32 ? 0 : _MM_FLUSH_ZERO_ON);
}
#elif defined(__aarch64__)
uint64_t alu_save_host_state(void)
{
    uint64_t controls;
    __asm__ volatile("mrs %0, fpcr" : "=r"(controls));
    return controls;
}

void alu_restore_host_state(uint64_t saved)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(saved));
}

/* One bit flushes both inputs and results, so MODE's two mixed settings are not exact here. */
static uint64_t host_controls(uint32_t settings)
{
    bool flush = !(settings & MODE_DENORM_OUT_F32);
    return put_bits(settings & MODE_ROUND_F32, 23, 22) | put_bits(flush, 24, 24);
}
#else
#error "gcnsim knows the floating-point controls of x86-64 and AArch64 only"
#endif

uint32_t alu_settings(uint32_t mode, enum alu_need need)
{
    uint32_t f32 = mode & (MODE_ROUND_F32 | KEEP_DENORMALS);
    uint32_t f64 = mode >> F64_FIELDS_SHIFT & (MODE_ROUND_F32 | KEEP_DENORMALS);
    const uint32_t settings[NEED_COUNT] = {
        [NEED_F32] = f32,
        [NEED_F64] = f64,
        [NEED_F32_FLUSHED] = f32 & ~KEEP_DENORMALS,
        [NEED_F32_UNFLUSHED] = f32 | KEEP_DENORMALS,
        [NEED_F64_UNFLUSHED] = f64 | KEEP_DENORMALS,
        [NEED_F16] = (f32 & KEEP_DENORMALS) | (f64 & MODE_ROUND_F32),
        [NEED_NEAREST] = (f32 & KEEP_DENORMALS) | ROUND_NEAREST_EVEN,
    };
    return settings[need];
}

__attribute__((flatten)) static void switch_to(struct wave *wave, enum alu_need need)
{
    const uint32_t settings = alu_settings(wave->mode, need);
    uint32_t met = 1 << NEED_NOTHING;

#pragma GCC unroll 8
    for (enum alu_need other = NEED_F32; other < NEED_COUNT; other++)
        met |= (uint32_t)(alu_settings(wave->mode, other) == settings) << other;
    wave->alu.met = (uint8_t)met;
    wave->alu.direct = wave->mode & (MODE_VSKIP | MODE_GPR_IDX_EN) ? 0 : (uint8_t)met;
    alu_restore_host_state(host_controls(settings));
}

void alu_need(struct wave *wave, enum alu_need need)
{
    if (!get_bit(wave->alu.met, need))
        switch_to(wave, need);
}

void alu_enter(struct wave *wave)
{
    wave->alu.met = 1 << NEED_NOTHING;
    wave->alu.direct = wave->mode & (MODE_VSKIP | MODE_GPR_IDX_EN) ? 0 : wave->alu.met;
}
