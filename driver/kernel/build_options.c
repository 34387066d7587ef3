/* OpenCL's build options. Only those are passed on, for others make clang do anything at all. */
#include <ctype.h>
#include <string.h>

#include "driver/kernel/clang.h"
#include "util/text.h"

static const char *const flag_options[] = {
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-opt-disable",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-strict-aliasing",
    "-cl-kernel-arg-info",
    "-cl-uniform-work-group-size",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-w",
    "-Werror",
    "-g",
};
static const char *const prefix_options[] = {"-D", "-U", "-I", "-O"};

/* The next word, in which double quotes protect spaces; NULL at the end. */
static const char *next_word(struct arena *arena, const char **text)
{
    struct text word = {.arena = arena};
    const char *next = *text;

    while (isspace((unsigned char)*next))
        next++;
    if (!*next)
        return NULL;
    for (bool quoted = false; *next && (quoted || !isspace((unsigned char)*next)); next++) {
        if (*next == '\\' && next[1] == '"')
            text_append_bytes(&word, ++next, 1);
        else if (*next == '"')
            quoted = !quoted;
        else
            text_append_bytes(&word, next, 1);
    }
    *text = next;
    return text_string(&word);
}

static bool is_build_option(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(flag_options); i++) {
        if (strcmp(word, flag_options[i]) == 0)
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(prefix_options); i++) {
        size_t length = strlen(prefix_options[i]);
        if (strncmp(word, prefix_options[i], length) == 0 && word[length])
            return true;
    }
    return false;
}

bool clang_add_options(struct arena *arena, struct clang_build *build, const char *options,
                       struct error *error)
{
    for (const char *word; (word = next_word(arena, &options));) {
        const char *for_llvm = strcmp(word, "-mllvm") ? NULL : next_word(arena, &options);
        if (for_llvm) {
            array_push(arena, &build->options, word);
            array_push(arena, &build->options, for_llvm);
            continue;
        }
        bool value_follows = strlen(word) == 2 && word[0] == '-' && strchr("DUI", word[1]);
        const char *value = value_follows ? next_word(arena, &options) : NULL;
        if (value)
            word = arena_printf(arena, "%s%s", word, value);
        if (strcmp(word, "-cl-no-signed-zeroes") == 0) /* as OpenCL 1.2 spells it for linking */
            word = "-cl-no-signed-zeros";
        if (!is_build_option(word))
            return fail(error, STATUS_BAD_INPUT, "'%s' is not an OpenCL 1.2 build option", word);
        array_push(arena, &build->options, word);
    }
    return true;
}
