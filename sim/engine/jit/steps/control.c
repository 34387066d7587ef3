/* Steps of program control. */
#include "sim/core/wave.h"
#include "sim/engine/jit/steps/step.h"

STEP(const struct op *, stop, struct wave *wave, const struct op *op, uint32_t state)
{
    return wave_stop(wave, op, state);
}
