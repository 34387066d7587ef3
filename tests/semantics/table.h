/* The rows of the .def files, each of which models the opcodes that match its patterns. A file is
 * included twice: for these rows, and for a switch on their lines that holds their expressions. */
#ifndef TESTS_SEMANTICS_TABLE_H
#define TESTS_SEMANTICS_TABLE_H

#include "tests/semantics/chips.h"

enum denormals {
    BY_MODE,
    FLUSHED,
    FLUSHED_IN_F32,
    SOURCES_KEPT,
    BY_MODE_FROM_GFX9, /* before it, f32 denormals pass through */
    KEPT_OR_OPEN,      /* no manual says whether MODE can flush them */
};

struct model {
    const char *patterns; /* of mnemonics; the vector ALU's lack "v_" or "v_pk_" */
    uint32_t line;
    bool saturates; /* the manual gives clamp a meaning for this integer operation */
    enum denormals denormals;
};

/* The first row that matches, or NULL. */
static inline const struct model *find_model(const struct model *models, size_t count,
                                             const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (name_matches(name, models[i].patterns))
            return &models[i];
    }
    return NULL;
}

#endif
