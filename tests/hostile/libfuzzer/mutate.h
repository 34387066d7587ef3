/* Mutations that know an input's shape. Changes to single bytes seldom get past a parser's first
 * check, and these often do. */
#ifndef TESTS_HOSTILE_LIBFUZZER_MUTATE_H
#define TESTS_HOSTILE_LIBFUZZER_MUTATE_H

#include "util/file.h"
#include "util/random.h"

struct mutant {
    uint8_t *data; /* aligned for words */
    size_t size, capacity;
    struct random random;
};

/* Replaces `length` bytes at `offset`, unless there is no room. `with` may lie in the mutant. */
void mutant_replace(struct mutant *mutant, size_t offset, size_t length, struct bytes with);

/* Mostly small, or next to a power of two. */
uint64_t awkward_number(struct random *random);

void mutate_text(struct mutant *mutant);
void mutate_code(struct mutant *mutant);
void mutate_spirv(struct mutant *mutant);

/* Inserts a few of the other's lines. */
void cross_text(struct mutant *mutant, struct bytes other);

#endif
