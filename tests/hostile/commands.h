/* Runs a command stream on a small GPU that has just drawn and dispatched. */
#ifndef TESTS_HOSTILE_COMMANDS_H
#define TESTS_HOSTILE_COMMANDS_H

#include "util/file.h"

/* An input of even size is the stream. One of odd size is a list of registers and values, which are
 * set before the draw and the dispatch are repeated. */
bool hostile_run_commands(struct arena *arena, struct bytes input, struct error *error);

#endif
