/* The words and numbers of an AmberScript.
 *
 * The first mistake is kept, with its line. From then on the reader acts as if the text had ended
 * and every function returns a harmless value, so a parser need not check each step. */
#ifndef DRIVER_SCENE_READER_H
#define DRIVER_SCENE_READER_H

#include "driver/scene/data_type.h"

struct reader {
    struct arena *arena;
    const char *path;
    const char *next;
    uint32_t line;
    bool failed;
    struct error *error;
};

/* A table of these ends with a NULL word. */
struct keyword {
    const char *word;
    uint32_t value;
};

/* Both return false. */
bool reader_fail(struct reader *reader, const char *format, ...) PRINTF_LIKE(2);
bool reader_refuse(struct reader *reader, const char *format, ...) PRINTF_LIKE(2);

/* Fails with "expected WANTED", and says what is there instead. */
bool reader_expected(struct reader *reader, const char *wanted);

bool reader_at_line_end(struct reader *reader);
bool reader_at(struct reader *reader, const char *word);
bool reader_at_number(struct reader *reader);

/* Moves to the next word, on whatever line. False at the end of the text. */
bool reader_next_line(struct reader *reader);

/* Likewise within a block that began on `line`: takes its END and then returns false. */
bool reader_in_block(struct reader *reader, const char *block, uint32_t line);

/* Takes the word if it comes next on the line. */
bool read_optional(struct reader *reader, const char *word);
bool read_optional_keyword(struct reader *reader, const struct keyword *keywords, uint32_t *value);

/* Each of these fails unless the thing comes next. `what` names it in the message. */
void read_word(struct reader *reader, const char *word);
void read_line_end(struct reader *reader);
const char *read_name(struct reader *reader, const char *what);
uint32_t read_keyword(struct reader *reader, const struct keyword *keywords);
bool read_switch(struct reader *reader);
uint32_t read_u32(struct reader *reader, uint32_t low, uint32_t high);
double read_real(struct reader *reader);

/* A number for the scalar, as its bits. An integer wraps if it is too large, as in Amber. */
uint64_t read_scalar(struct reader *reader, const struct scalar *scalar);

/* The lines after this one, as they are, up to one that starts with END. */
const char *read_verbatim(struct reader *reader, const char *block);

#endif
