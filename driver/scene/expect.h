/* Judges an EXPECT by Amber's rules. */
#ifndef DRIVER_SCENE_EXPECT_H
#define DRIVER_SCENE_EXPECT_H

#include "driver/scene/scene.h"

/* Takes the contents of the expectation's buffers. Returns NULL if it holds, and otherwise the
 * place with the wanted and the actual values. */
const char *expectation_check(struct arena *arena, const struct expectation *expectation,
                              const uint8_t *bytes, const uint8_t *other_bytes);

/* Whether its tolerance is so wide that it cannot fail. */
bool expectation_admits_everything(const struct expectation *expectation);

#endif
