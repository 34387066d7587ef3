/* The tokens of the IR's text: words, numbers and single characters. A `;` starts a comment. */
#ifndef COMPILER_IR_SCANNER_H
#define COMPILER_IR_SCANNER_H

#include <setjmp.h>

#include "util/arena.h"

struct ir_scanner {
    const char *path, *next;
    uint32_t line;
    struct error *error;
    jmp_buf on_error;
};

_Noreturn void ir_scan_fail(struct ir_scanner *s, const char *format, ...) PRINTF_LIKE(2);

/* The next character that is no space, without taking it. Comments end at '\n'. */
char ir_scan_peek(struct ir_scanner *s);

/* Takes the token, a word or a character, if it is next. */
bool ir_scan_take(struct ir_scanner *s, const char *token);
void ir_scan_expect(struct ir_scanner *s, const char *token);

/* Takes the end of the line, and any empty lines. */
void ir_scan_end_line(struct ir_scanner *s);

/* Takes a word, and returns its length. */
size_t ir_scan_word(struct ir_scanner *s, const char **word);

/* The index of the next word in a list that ends with NULL. */
uint32_t ir_scan_choice(struct ir_scanner *s, const char *const *words);

/* Decimal, or hexadecimal after 0x. */
uint64_t ir_scan_number(struct ir_scanner *s, uint64_t limit);

#endif
