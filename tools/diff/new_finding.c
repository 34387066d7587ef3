/* Two compilations of a program share no addresses of instructions. What they do share is the
 * memory that an access is about and, with one source, its line. */
#include "tools/diff/new_finding.h"

static bool are_alike(const struct placed_finding *a, const struct placed_finding *b)
{
    return a->finding.kind == b->finding.kind && a->finding.stage == b->finding.stage;
}

static bool have_lines(const struct placed_finding *a, const struct placed_finding *b,
                       bool same_source)
{
    return same_source && a->line && b->line;
}

static bool share_place(const struct placed_finding *a, const struct placed_finding *b,
                        bool same_source)
{
    const struct finding *x = &a->finding, *y = &b->finding;

    if (!are_alike(a, b))
        return false;
    if (x->access.is_known && x->access.address == y->access.address)
        return true;
    if (have_lines(a, b, same_source))
        return a->line == b->line && x->access.writes == y->access.writes;
    return !x->access.is_known && x->pc == y->pc && !strcmp(x->disassembly, y->disassembly);
}

static bool is_among(const struct placed_finding *finding, const struct placed_findings *others,
                     bool same_source)
{
    array_foreach (other, others) {
        if (share_place(finding, other, same_source))
            return true;
    }
    return false;
}

/* Code and data may have moved. So a known finding that is no longer at its place stands for one
 * other of its kind, unless their lines tell them apart. */
const struct finding *first_new_finding(const struct placed_findings *found,
                                        const struct placed_findings *known, bool same_source)
{
    struct arena arena = {0};
    bool *is_taken = arena_array(&arena, bool, known->count);
    const struct finding *first = NULL;

    for (uint32_t i = 0; i < known->count; i++)
        is_taken[i] = is_among(&known->items[i], found, same_source);
    array_foreach (finding, found) {
        bool is_known = first || is_among(finding, known, same_source);
        for (uint32_t i = 0; i < known->count && !is_known; i++) {
            const struct placed_finding *old = &known->items[i];
            is_known = !is_taken[i] && are_alike(finding, old) &&
                       finding->finding.access.writes == old->finding.access.writes &&
                       !have_lines(finding, old, same_source);
            is_taken[i] |= is_known;
        }
        if (!is_known)
            first = &finding->finding;
    }
    arena_free(&arena);
    return first;
}
