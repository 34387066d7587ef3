/* The passes and the bugs, by number and by name. */
#include "compiler/compilation.h"

#include <string.h>

#define PASS(function, name, flags, summary) {name, summary, flags, function},
static const struct pass passes[] = {
#include "compiler/passes.def"
/* The back end comes last, for it runs from its first pass to the end of the table. */
#include "compiler/gcn/passes.def"
};
#undef PASS

static const struct bug_info bugs[] = {
#define BUG(NAME, name, pass, story, source) {name, pass, story, source},
#include "compiler/bugs.def"
#undef BUG
};

const struct pass *pass_at(uint32_t index)
{
    return index < COUNT_OF(passes) ? &passes[index] : NULL;
}

const struct pass *pass_find(const char *name)
{
    for (uint32_t i = 0; pass_at(i); i++) {
        if (!strcmp(pass_at(i)->name, name))
            return pass_at(i);
    }
    return NULL;
}

const struct bug_info *bug_at(uint32_t index)
{
    return index < COUNT_OF(bugs) ? &bugs[index] : NULL;
}

enum bug bug_find(const char *name)
{
    for (uint32_t i = 0; i < COUNT_OF(bugs); i++) {
        if (!strcmp(bugs[i].name, name))
            return BUG_NONE + 1 + i;
    }
    return BUG_NONE;
}

bool compile_check_options(const struct compile_options *options, struct error *error)
{
    for (uint32_t i = 0; i < options->disabled_count; i++) {
        const char *name = options->disabled_passes[i];
        const struct pass *pass = pass_find(name);
        if (!pass)
            return fail(error, STATUS_BAD_INPUT, "there is no pass '%s'; see 'gcnsim list passes'",
                        name);
        if (pass->flags & PASS_REQUIRED)
            return fail(error, STATUS_BAD_INPUT, "the pass '%s' cannot be disabled", name);
    }
    if (options->injected_bug && !bug_find(options->injected_bug))
        return fail(error, STATUS_BAD_INPUT, "there is no bug '%s'; see 'gcnsim list bugs'",
                    options->injected_bug);
    return true;
}
