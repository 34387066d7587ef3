#include "driver/uniforms.h"

#include <string.h>

#include "compiler/glsl/glsl.h"
#include "util/bits.h"
#include "util/number.h"
#include "util/text.h"

bool kernel_is_opengl(const struct kernel *kernel)
{
    bool found = false;

    array_foreach (binding, &kernel->bindings)
        found |= binding_holds_plain_uniforms(binding);
    return found;
}

/* What stands where a struct had a sampler. */
static bool is_ours(const struct declared_number *number)
{
    return strstr(number->name, GLSL_PREFIX);
}

/* "a=..." sets all of a, such as a[1] or a.b. */
static bool sets(const char *setting, const struct declared_number *number)
{
    const size_t length = strcspn(setting, "=");
    return strncmp(setting, number->name, length) == 0 && strchr(".[", number->name[length]) &&
           !is_ours(number);
}

static bool is_built_in_matrix(const struct declared_number *number)
{
    return strncmp(number->name, "gl_", strlen("gl_")) == 0 && strstr(number->name, "Matrix");
}

static void store_identities(const struct resource_shape *block, uint8_t *bytes)
{
    const char *name = "";
    uint32_t index = 0;

    array_foreach (number, &block->numbers) {
        index = strcmp(name, number->name) == 0 ? index + 1 : 0;
        name = number->name;
        const uint32_t rows = strcmp(name, "gl_NormalMatrix") == 0 ? 3 : 4;
        if (is_built_in_matrix(number))
            memcpy(bytes + number->offset, &(float){index % (rows + 1) == 0}, sizeof(float));
    }
}

static bool store_number(const struct declared_number *number, const char *text, uint8_t *bytes,
                         struct error *error)
{
    const bool is_float = number->kind == NUMBER_FLOAT;
    uint64_t bits = strcmp(text, "true") == 0;

    if ((is_float || (!bits && strcmp(text, "false") != 0)) &&
        !(is_float ? number_parse_float : number_parse_bits)(text, number->bits, &bits, error))
        return false;
    memcpy(bytes + number->offset, &bits, number->bits / 8);
    return true;
}

/* The values may end early, but not within a vector or a matrix. */
static bool store_setting(struct arena *arena, const struct resource_shape *block,
                          const char *setting, uint8_t *bytes, bool *is_used, struct error *error)
{
    char *values = arena_strdup(arena, strchr(setting, '=') + 1);
    const char *last_name = NULL;

    array_foreach (number, &block->numbers) {
        if (!sets(setting, number))
            continue;
        if (!values)
            return strcmp(last_name, number->name) != 0 ||
                   fail(error, STATUS_BAD_INPUT, "%s takes more values", number->name);
        if (!store_number(number, strsep(&values, ","), bytes, error))
            return false;
        last_name = number->name;
        *is_used = true;
    }
    return !last_name || !values || fail(error, STATUS_BAD_INPUT, "there are too many values");
}

bool uniforms_store(struct arena *arena, const struct resource_shape *block,
                    const struct option_values *settings, uint8_t *bytes, bool *is_used,
                    struct error *error)
{
    store_identities(block, bytes);
    for (uint32_t i = 0; i < settings->count; i++) {
        if (!store_setting(arena, block, settings->items[i], bytes, &is_used[i], error))
            return fail_in(error, "--uniform %s", settings->items[i]);
    }
    return true;
}

const char *uniforms_left_unset(struct arena *arena, const struct resource_shape *block,
                                const struct option_values *settings)
{
    struct text names = {.arena = arena};
    const char *last = "";

    array_foreach (number, &block->numbers) {
        const char *name = arena_strndup(arena, number->name, strcspn(number->name, ".["));
        bool is_set = !*name || is_built_in_matrix(number) || strcmp(name, last) == 0;
        for (uint32_t i = 0; i < settings->count; i++)
            is_set |= option_sets_variable(settings->items[i], name);
        if (!is_set)
            text_printf(&names, "%s%s", names.length ? ", " : "", name);
        last = name;
    }
    return names.chars;
}
