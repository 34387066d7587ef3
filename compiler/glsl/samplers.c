/* Vulkan has no samplers in structs. A uniform or parameter `s` of a struct with a sampler `t`
 * gains a companion `s_t`, and `s[i].t` becomes `s_t[i]`. */
#include "compiler/glsl/glsl.h"
#include "compiler/glsl/tokens.h"

struct extraction {
    struct arena *arena;
    const struct tokens *tokens;
    const struct token *struct_name, *type;
    const struct declarator *member;
};

/* It goes before the token, where later searches do not see it. */
static void insert(struct arena *arena, struct token *token, const char *text)
{
    token->space = arena_printf(arena, "%s%s", token->space, text);
}

/* Rewrites the uses up to `end`, and returns the companion's declaration. */
static const char *add_companion(const struct extraction *x, const struct declarator *owner,
                                 const struct token *end)
{
    const char *name = arena_printf(x->arena, "%s_%s", owner->name->text, x->member->name->text);

    for (struct token *use = owner->end; use < end; use++) {
        if (!token_is(use, owner->name->text) || token_is(use - 1, "."))
            continue;
        struct token *next = token_is(use + 1, "[") ? token_skip(x->tokens, use + 1) : use + 1;
        if (token_is(next, ".") && token_is(next + 1, x->member->name->text)) {
            use->text = name;
            tokens_erase(next, next + 2);
        } else if (word_is_among(use[-1].text, "( ,") && word_is_among(next->text, ", )")) {
            insert(x->arena, next,
                   arena_printf(x->arena, ", %s%s", name, tokens_join(x->arena, use + 1, next)));
        }
    }
    return arena_printf(x->arena, "%s %s%s%s", x->type->text, name,
                        tokens_join(x->arena, owner->name + 1, owner->end),
                        tokens_join(x->arena, x->member->name + 1, x->member->end));
}

static void extract_from_parameters(const struct extraction *x, const struct declaration *function)
{
    for (struct token *at = function->type + 1; at < function->end && !token_is(at, "{"); at++) {
        if (!token_is(at, x->struct_name->text) || !token_is_name(at + 1))
            continue;
        const struct declarator parameter = {
            at + 1, token_is(at + 2, "[") ? token_skip(x->tokens, at + 2) : at + 2};
        insert(x->arena, parameter.end,
               arena_printf(x->arena, ", %s", add_companion(x, &parameter, function->end)));
    }
}

static void extract(const struct extraction *x, const struct declarations *all)
{
    array_foreach (declaration, all) {
        if (!declaration->storage && !declaration->body)
            extract_from_parameters(x, declaration);
        if (!declaration->storage || !token_is(declaration->type, x->struct_name->text))
            continue;
        array_foreach (uniform, &declaration->variables)
            insert(x->arena, declaration->end,
                   arena_printf(x->arena, "; uniform %s",
                                add_companion(x, uniform, array_last(x->tokens))));
    }
}

/* Each sampler leaves an int behind, so that no struct is empty. */
const char *glsl_extract_samplers(struct arena *arena, const char *text)
{
    const struct tokens tokens = tokens_read(arena, text, true);
    const struct declarations all = declarations_read(arena, &tokens, tokens.items + 1);

    array_foreach (outer, &all) {
        if (!outer->body || !token_is(outer->type - 1, "struct"))
            continue;
        const struct declarations members = declarations_read(arena, &tokens, outer->body + 1);
        array_foreach (inner, &members) {
            if (!token_is_opaque_type(inner->type))
                continue;
            array_foreach (member, &inner->variables) {
                extract(&(struct extraction){arena, &tokens, outer->type, inner->type, member},
                        &all);
                member->name->text =
                    arena_printf(arena, GLSL_PREFIX GLSL_PREFIX "%s", member->name->text);
            }
            inner->type->text = "int";
        }
    }
    return tokens_print(arena, tokens.items, tokens.items + tokens.count);
}
