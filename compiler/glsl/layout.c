/* Chooses the bindings and locations that OpenGL leaves to the linker: the lowest that are free, in
 * the order of declaration. Varyings get none, and are matched by name. */
#include <stdlib.h>

#include "compiler/glsl/glsl.h"
#include "compiler/glsl/tokens.h"
#include "util/bits.h"

enum { MAX_SLOTS = 1024 };

/* The bindings, or the locations of the vertex inputs or colour outputs. */
struct slots {
    const char *qualifier;
    bool is_taken[MAX_SLOTS];
};

static struct slots *slots_of(const struct declaration *declaration, enum stage stage,
                              struct slots *bindings, struct slots *locations)
{
    if (!declaration->storage || !token_is_name(declaration->type))
        return NULL;
    if (word_is_among(declaration->storage->text, "uniform buffer"))
        return declaration->body ? token_is(declaration->type - 1, "struct") ||
                                           declaration_layout(declaration, "push_constant")
                                       ? NULL
                                       : bindings
               : token_is_opaque_type(declaration->type) ? bindings
                                                         : NULL;
    if (!declaration->variables.count ||
        strncmp(declaration->variables.items->name->text, "gl_", 3) == 0)
        return NULL;
    return token_is(declaration->storage, stage == STAGE_VERTEX ? "in" : "out") ? locations : NULL;
}

static uint32_t read_number(const struct token *token)
{
    return MIN(strtoul(token->text, NULL, 0), MAX_SLOTS);
}

static uint32_t count_locations(const struct token *type, const struct token *name)
{
    const char *matrix = strstr(type->text, "mat");
    const struct token *bracket = token_is(type + 1, "[") ? type + 1 : name + 1;
    const uint32_t columns = matrix && matrix[3] >= '2' && matrix[3] <= '4' ? matrix[3] - '0' : 1;

    return token_is(bracket, "[") ? columns * MAX(read_number(bracket + 1), 1) : columns;
}

static void take(struct slots *slots, uint32_t first, uint32_t count)
{
    for (uint32_t i = first; i < MIN(first + count, MAX_SLOTS); i++)
        slots->is_taken[i] = true;
}

static uint32_t take_lowest(struct slots *slots, uint32_t count)
{
    uint32_t first = 0;

    for (uint32_t i = 0; i < MIN(first + count, MAX_SLOTS); i++)
        first = slots->is_taken[i] ? i + 1 : first;
    take(slots, first, count);
    return first;
}

static uint32_t count_slots(const struct slots *slots, const struct declaration *declaration,
                            const struct token *name)
{
    return strcmp(slots->qualifier, "location") ? 1 : count_locations(declaration->type, name);
}

static void take_stated(struct slots *slots, const struct declaration *declaration)
{
    const struct token *stated = declaration_layout(declaration, slots->qualifier);
    uint32_t first = 0;

    if (!stated || !token_is(stated + 1, "="))
        return;
    for (const struct token *term = stated + 2; term < declaration->type; term += 2) {
        first += read_number(term);
        if (!token_is(term + 1, "+"))
            break;
    }
    take(slots, first,
         declaration->variables.count
             ? count_slots(slots, declaration, declaration->variables.items->name)
             : 1);
}

/* Each variable gets a statement of its own. */
static void choose(struct arena *arena, struct slots *slots, const struct declaration *declaration)
{
    const uint32_t count = declaration->body ? 1 : declaration->variables.count;
    const char *head =
        count > 1 ? tokens_join(arena, declaration->first, declaration->variables.items->name) : "";

    for (uint32_t i = 0; i < count; i++) {
        struct token *name =
            declaration->body ? declaration->type : declaration->variables.items[i].name;
        struct token *place = i ? name - 1 : declaration->first;
        place->text = arena_printf(arena, "%slayout(%s = %u) %s ", i ? "; " : "", slots->qualifier,
                                   take_lowest(slots, count_slots(slots, declaration, name)),
                                   i ? head : place->text);
    }
}

const char *glsl_add_layouts(struct arena *arena, const char *text, enum stage stage)
{
    const struct tokens tokens = tokens_read(arena, text, true);
    const struct declarations all = declarations_read(arena, &tokens, tokens.items + 1);
    struct slots bindings = {"binding"}, locations = {"location"};

    array_foreach (declaration, &all) {
        struct slots *slots = slots_of(declaration, stage, &bindings, &locations);
        if (slots)
            take_stated(slots, declaration);
    }
    array_foreach (declaration, &all) {
        struct slots *slots = slots_of(declaration, stage, &bindings, &locations);
        if (slots && !declaration_layout(declaration, slots->qualifier))
            choose(arena, slots, declaration);
    }
    return tokens_print(arena, tokens.items, tokens.items + tokens.count);
}
