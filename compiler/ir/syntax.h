/* The words that the IR's printer and parser share. */
#ifndef COMPILER_IR_SYNTAX_H
#define COMPILER_IR_SYNTAX_H

#include "compiler/ir/ir.h"

/* One dword of attributes, written `name=value` unless it is zero. */
struct ir_field_syntax {
    const char *name;
    enum { IR_FIELD_NUMBER, IR_FIELD_CHOICE, IR_FIELD_SET, IR_FIELD_OP } kind;
    const char *const *words; /* of a choice, or of a set's bits; NULL after the last */
};

extern const struct ir_field_syntax ir_field_syntax[][IR_ATTRIBUTE_WORDS];

/* Each ends with NULL. */
extern const char *const ir_stage_words[];
extern const char *const ir_mode_words[];
extern const char *const ir_type_words[];
extern const char *const ir_flag_words[];
extern const char *const ir_interpolation_words[];
extern const char *const ir_number_words[];

/* A boolean of struct ir_shader, named on its first line when it is set. */
struct ir_switch_syntax {
    const char *name;
    size_t offset;
};

extern const struct ir_switch_syntax ir_switch_syntax[];

#endif
