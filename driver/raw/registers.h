/* One wave's registers, by the names that users give them. */
#ifndef DRIVER_RAW_REGISTERS_H
#define DRIVER_RAW_REGISTERS_H

#include "driver/device.h"
#include "sim/core/wave.h"

/* A place is a 32-bit register: an SGPR by its operand code, then these, then the VGPRs. */
enum {
    PLACE_SCC = SGPR_HARDWARE_COUNT,
    PLACE_MODE,
    PLACE_VGPR0,
    PLACE_COUNT = PLACE_VGPR0 + VGPR_HARDWARE_COUNT,
};

struct registers {
    uint32_t values[PLACE_COUNT][WAVE_LANES]; /* a scalar is in lane 0 */
    bool present[PLACE_COUNT];
};

/* A register as it is shown: VCC, EXEC and FLAT_SCRATCH are two places wide. */
struct named_register {
    char name[16];
    uint32_t place, dwords;
};

bool register_find(enum gfx_level gfx, const char *name, struct named_register *named,
                   struct error *error);

/* The register that holds the place. */
struct named_register register_at(enum gfx_level gfx, uint32_t place);

/* A VGPR that the wave's code never names reads as 0. */
uint32_t register_read(const struct wave *wave, uint32_t place, uint32_t lane);

/* An integer, or a float with a point, which is f16 if it ends in 'h'. */
bool register_parse_value(const char *text, uint32_t width, uint64_t *bits, struct error *error);

/* Takes such as "v0" = "1.5", "v1" = "lane", "v[2:3]" = "0.1", "s[4:7]" = "1,2,3,4", "exec" =
 * "0xff". A list for a VGPR gives the lanes from 0, and is repeated if it is short. */
bool registers_assign(struct registers *registers, enum gfx_level gfx, const char *name,
                      const char *value, struct error *error);

/* One or two scalar places. */
static inline void registers_set(struct registers *registers, uint32_t place, uint64_t value,
                                 uint32_t dwords)
{
    for (uint32_t i = 0; i < dwords; i++) {
        registers->values[place + i][0] = (uint32_t)(value >> 32 * i);
        registers->present[place + i] = true;
    }
}

/* Sets the wave's registers that are present. */
void registers_put(const struct registers *registers, struct wave *wave);

/* Takes all of the wave's values, and leaves alone which are present. */
void registers_read(struct registers *registers, const struct wave *wave);

/* Makes present in `final` those that changed, and those that any of the code writes. */
void registers_mark_written(struct registers *final, const struct registers *initial,
                            const struct device *device, const struct program *program);

/* Steps through the registers that are present; `*next` starts at 0. VGPRs come first. */
bool registers_next(const struct registers *registers, enum gfx_level gfx, uint32_t *next,
                    struct named_register *named);

/* One lane's value as hexadecimal bits; a scalar has lane 0 only. */
const char *registers_show(struct arena *arena, const struct registers *registers,
                           const struct named_register *named, uint32_t lane);

static inline uint32_t place_lanes(uint32_t place)
{
    return place >= PLACE_VGPR0 ? WAVE_LANES : 1;
}

#endif
