/* One session, which the tests work and wait for. */
#ifndef TESTS_VIEWER_SITTING_H
#define TESTS_VIEWER_SITTING_H

#include "tests/support/test.h"
#include "viewer/model/session.h"

extern struct session session;

void settle(void);

/* Lone shaders draw 24x72 pixels. The test ends the session. */
const struct rendering *open_files(const char *path, const char *other, struct settings settings);
const struct rendering *open_shaders(const char *text, const char *other);
const struct rendering *choose_image(struct selection selection);

/* Returns the most telling touch. */
const struct touch *follow(struct focus focus);
const struct instruction *parting_at(uint32_t x, uint32_t y);

#endif
