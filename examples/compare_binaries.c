/* For a compiler's author: do two builds of a fragment shader draw the same, and which is faster?
 *
 *     compare_binaries before.bin after.bin */
#include <gcnsim.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 160, HEIGHT = 90, PIXELS = WIDTH * HEIGHT };

static bool draw(const char *path, uint8_t pixels[PIXELS][4])
{
    gcnsim_error error;
    gcnsim_finding finding;
    gcnsim_gpu *gpu = gcnsim_gpu_create("--gpu fiji", &error);
    gcnsim_program *program = gpu ? gcnsim_program_load(gpu, path, &error) : NULL;
    bool drawn = program && gcnsim_draw(program, WIDTH, HEIGHT, 0.0f, pixels[0], &error);

    if (drawn)
        printf("%s: %" PRIu64 " cycles\n", path, gcnsim_gpu_count(gpu, GCNSIM_CYCLES));
    else
        fprintf(stderr, "%s\n", error.message);
    for (uint32_t i = 0; drawn && gcnsim_gpu_finding(gpu, i, &finding); i++)
        printf("  %s at PC 0x%" PRIx64 ": %s\n", finding.kind, finding.pc, finding.message);
    gcnsim_program_destroy(program);
    gcnsim_gpu_destroy(gpu);
    return drawn;
}

int main(int argc, char **argv)
{
    static uint8_t before[PIXELS][4], after[PIXELS][4];
    uint32_t differing = 0;

    if (argc != 3) {
        fputs("usage: compare_binaries BEFORE AFTER\n", stderr);
        return 2;
    }
    if (!draw(argv[1], before) || !draw(argv[2], after))
        return 2;
    for (uint32_t i = 0; i < PIXELS; i++)
        differing += memcmp(before[i], after[i], sizeof before[i]) != 0;
    printf("%u of %u pixels differ\n", differing, PIXELS);
    return differing != 0;
}
