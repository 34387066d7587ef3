/* Reads the words, numbers and expressions of one statement. Every function skips blanks first. */
#ifndef ISA_ASM_SCAN_H
#define ISA_ASM_SCAN_H

#include "isa/asm/syntax.h"
#include "isa/object/object.h"

struct word {
    const char *chars;
    size_t length;
};

struct value {
    int64_t number;
    double real;
    bool is_real;
    /* Labels added less labels subtracted: 1 makes it an offset in the image. */
    int32_t labels;
    bool is_late;    /* it needs a label or a later definition, so it is never an inline constant */
    bool is_unknown; /* it needs a symbol that the first pass has not reached */
    enum fixup_type variant; /* @rel32@lo and the like, after the symbol at `symbol` */
    int64_t symbol;
    const char *undefined; /* that symbol's name, if it is left to the linker */
};

struct scanner {
    const char *at;
    const struct target *target;
    uint64_t here; /* the statement's offset in the image */
    /* Finds a symbol; may be NULL. */
    bool (*resolve)(void *context, struct word name, struct value *value);
    void *context;
    uint32_t depth;
    struct error *error;
};

/* The next character, which is NUL at the end. */
char scan_peek(struct scanner *scanner);

/* Takes the punctuation, or the whole word, if it is next. */
bool scan_take(struct scanner *scanner, const char *punctuation);
bool scan_keyword(struct scanner *scanner, const char *keyword);

/* Takes "FUNCTION(" if it is next. */
bool scan_call(struct scanner *scanner, const char *function);

bool scan_at_number(struct scanner *scanner);

/* Takes an identifier; it is empty if there is none. A directive may also be such as ".4byte". */
struct word scan_word(struct scanner *scanner);
struct word scan_directive(struct scanner *scanner);

/* Takes an identifier, or anything in double quotes. */
struct word scan_symbol(struct scanner *scanner);

/* Takes "NAME:" or "NUMBER:", and gives what comes before the colon; it is empty if there is none.
 */
struct word scan_label(struct scanner *scanner);

/* Takes what follows a backslash in quotes, which must not be the end of the line. */
char scan_escape(struct scanner *scanner);

bool is_word_char(char c);
struct word word_of(const char *string);
bool word_starts_with(struct word word, const char *prefix);
bool word_is(struct word word, const char *string);
bool words_equal(struct word a, struct word b);

/* Splits "ttmp12" into "ttmp" and 12. False unless the word ends in a number below the limit. */
enum { MAX_NUMBER_IN_WORD = 1 << 24 };
bool split_number(struct word word, struct word *stem, uint32_t *number);

/* False, and nothing changes, unless the word is more than the suffix and ends in it. */
bool strip_suffix(struct word *word, const char *suffix);

/* Takes a word if it is one of the names. */
bool scan_name(struct scanner *scanner, const struct name *names, uint32_t *value);

/* These fail with a message. scan_complain says what was wanted and what stands there instead. */
bool scan_complain(struct scanner *scanner, const char *wanted);
bool scan_expect(struct scanner *scanner, const char *punctuation);
bool scan_defined_name(struct scanner *scanner, struct word *name); /* and a comma */
bool scan_expression(struct scanner *scanner, struct value *value);
bool scan_term(struct scanner *scanner, struct value *value); /* no binary operators */
bool scan_integer(struct scanner *scanner, const char *what, int64_t low, int64_t high,
                  int64_t *number);
bool scan_unsigned(struct scanner *scanner, const char *what, uint32_t high, uint32_t *number);

/* Whether the number fits as a signed or as an unsigned one. */
bool number_fits(int64_t number, uint32_t bits);

#endif
