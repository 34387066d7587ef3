/* The boards that the chips come on. Identities are from libdrm's amdgpu.ids and addrlib's revision
 * ranges; registers from the dumps in Mesa's amdgpu_devices.c, and its ac_get_raster_config. */
#include <assert.h>
#include <string.h>

#include "frontend/drm/node.h"

#define GIB (UINT64_C(1) << 30)

enum { GTT_GIB = 8 };

/* clang-format off */
static const struct card cards[] = {
    /* chip       PCI id, revision family          rev. SAs GiB bus   RAMCFG  PA_SC_RASTER_CONFIG */
    {"tahiti",    {0x6798, 0x00}, AMDGPU_FAMILY_SI, 0x05, 2,  3,  384, 0x025a, {0x2a00126a, 0}},
    {"pitcairn",  {0x6818, 0x00}, AMDGPU_FAMILY_SI, 0x15, 2,  2,  256, 0x025a, {0x2a00126a, 0}},
    {"oland",     {0x6610, 0x00}, AMDGPU_FAMILY_SI, 0x3c, 1,  2,  128, 0x025a, {0x00000082, 0}},
    {"kaveri",    {0x130f, 0x00}, AMDGPU_FAMILY_KV, 0x01, 1,  2,  128, 0x7111, {0x00000002, 0}},
    {"kabini",    {0x9830, 0x00}, AMDGPU_FAMILY_KV, 0x81, 1,  2,   64, 0x7111, {0x00000000, 0}},
    {"bonaire",   {0x665c, 0x00}, AMDGPU_FAMILY_CI, 0x14, 1,  2,  128, 0x025a, {0x16000012, 0}},
    {"hawaii",    {0x67b0, 0x00}, AMDGPU_FAMILY_CI, 0x28, 1,  4,  512, 0x725a, {0x3a00161a, 0x2e}},
    {"carrizo",   {0x9874, 0xc4}, AMDGPU_FAMILY_CZ, 0x01, 1,  2,  128, 0x7111, {0x00000002, 0}},
    {"stoney",    {0x98e4, 0xeb}, AMDGPU_FAMILY_CZ, 0x61, 1,  2,   64, 0x7111, {0x00000000, 0}},
    {"tonga",     {0x6938, 0xf1}, AMDGPU_FAMILY_VI, 0x14, 1,  4,  256, 0x60a2, {0x16000012, 0x2a}},
    {"fiji",      {0x7300, 0xca}, AMDGPU_FAMILY_VI, 0x3c, 1,  4, 4096, 0x60a2, {0x3a00161a, 0x2e}},
    {"polaris10", {0x67df, 0xc7}, AMDGPU_FAMILY_VI, 0x51, 1,  8,  256, 0x60a2, {0x16000012, 0x2a}},
    {"raven",     {0x15dd, 0xc6}, AMDGPU_FAMILY_RV, 0x01, 1,  2,  128},
    {"renoir",    {0x1636, 0xc1}, AMDGPU_FAMILY_RV, 0x91, 1,  2,  128},
    {"vega10",    {0x687f, 0xc1}, AMDGPU_FAMILY_AI, 0x01, 1,  8, 2048},
    {"vega12",    {0x69af, 0xc0}, AMDGPU_FAMILY_AI, 0x14, 1,  4, 1024},
    {"vega20",    {0x66af, 0xc1}, AMDGPU_FAMILY_AI, 0x28, 1, 16, 4096},
};
/* clang-format on */

const struct card *card_for(const struct target *target)
{
    const struct card *card = cards;

    while (strcmp(card->chip, target->name) != 0) {
        card++;
        assert(card < cards + COUNT_OF(cards));
    }
    return card;
}

uint64_t card_heap_size(enum heap heap)
{
    return (heap == HEAP_VRAM ? node.card->vram_gib : GTT_GIB) * GIB;
}

/* Only gfx9's SDMA is simulated; drivers do without the older ones. */
uint32_t card_queue_count(uint32_t engine)
{
    switch (engine) {
    case AMDGPU_HW_IP_GFX:
        return 1;
    case AMDGPU_HW_IP_COMPUTE:
        return node.target->gfx == GFX6 ? 2 : MAX_QUEUES;
    case AMDGPU_HW_IP_DMA:
        return node.target->gfx == GFX9 ? 2 : 0;
    default:
        return 0;
    }
}
