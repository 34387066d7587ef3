/* The scalar registers and the constants that each generation has. */
#ifndef ISA_CODEC_REGISTERS_H
#define ISA_CODEC_REGISTERS_H

#include "isa/inst.h"

/* A run of scalar operand codes under one name: s0..., vcc, ttmp0... */
struct scalar_file {
    const char *name;
    uint8_t first, count;
    bool numbered; /* otherwise one register, or a pair with _lo and _hi halves */
    enum gfx_level since, until;
};

/* NULL if the generation has no such register. */
const struct scalar_file *scalar_file_at(uint32_t code, enum gfx_level gfx);
const struct scalar_file *scalar_file_named(const char *name, size_t length, enum gfx_level gfx);

bool inline_exists(uint32_t code, enum gfx_level gfx);

#endif
