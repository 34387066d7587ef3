/* For an emulator's author: does my v_cmp_u_f32 do what gfx7's does? */
#include <gcnsim.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char code[] = "v_cmp_u_f32 vcc, v0, v1";
static const float samples[] = {0.0f, 1.0f, -1.0f, INFINITY, NAN};
enum { SAMPLES = sizeof samples / sizeof *samples };

/* The code under test. */
static bool my_cmp_u_f32(float a, float b)
{
    return isnan(a) || isnan(b);
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Each lane gets one pair of samples. */
static bool check(gcnsim_wave *wave, gcnsim_error *error)
{
    uint32_t mine = 0;

    for (uint32_t lane = 0; lane < SAMPLES * SAMPLES; lane++) {
        float a = samples[lane / SAMPLES], b = samples[lane % SAMPLES];
        gcnsim_wave_set(wave, GCNSIM_V0, lane, bits_of(a));
        gcnsim_wave_set(wave, GCNSIM_V0 + 1, lane, bits_of(b));
        mine |= (uint32_t)my_cmp_u_f32(a, b) << lane;
    }
    if (!gcnsim_wave_step(wave, error))
        return false;
    uint32_t theirs = gcnsim_wave_get(wave, GCNSIM_VCC_LO, 0);
    printf("%s: gfx7 gives 0x%08x, mine 0x%08x\n", code, theirs, mine);
    return mine == theirs;
}

int main(void)
{
    gcnsim_error error = {.message = "they differ"};
    gcnsim_gpu *gpu = gcnsim_gpu_create("--gpu bonaire", &error);
    gcnsim_program *program =
        gpu ? gcnsim_program_create(gpu, "one.s", code, strlen(code), &error) : NULL;
    gcnsim_wave *wave = program ? gcnsim_wave_create(program, &error) : NULL;

    bool same = wave && check(wave, &error);
    if (!same)
        fprintf(stderr, "%s\n", error.message);
    gcnsim_wave_destroy(wave);
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
    return !same;
}
