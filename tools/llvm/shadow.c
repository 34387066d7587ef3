#include "tools/llvm/shadow.h"

static struct shadow_line **probe(const struct shadow *shadow, uint64_t key)
{
    uint32_t at = (key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

    for (;; at++) {
        struct shadow_line **slot = &shadow->table[at & (shadow->table_size - 1)];
        if (!*slot || (*slot)->key == key)
            return slot;
    }
}

const struct cell *shadow_find(const struct shadow *shadow, uint64_t key)
{
    const struct shadow_line *line =
        shadow->table ? *probe(shadow, key - key % SHADOW_LINE_BYTES) : NULL;
    return line ? &line->cells[key % SHADOW_LINE_BYTES] : NULL;
}

struct cell *shadow_cell(struct shadow *shadow, uint64_t key)
{
    if (2 * shadow->lines.count >= shadow->table_size) {
        shadow->table_size = MAX(4 * shadow->table_size, 64);
        shadow->table = arena_array(shadow->arena, struct shadow_line *, shadow->table_size);
        array_foreach (line, &shadow->lines)
            *probe(shadow, (*line)->key) = *line;
    }
    struct shadow_line **slot = probe(shadow, key - key % SHADOW_LINE_BYTES);
    if (!*slot) {
        *slot = arena_new(shadow->arena, struct shadow_line);
        (*slot)->key = key - key % SHADOW_LINE_BYTES;
        array_push(shadow->arena, &shadow->lines, *slot);
    }
    return &(*slot)->cells[key % SHADOW_LINE_BYTES];
}

struct cell *shadow_edit(struct shadow *shadow, uint64_t key)
{
    struct cell *cell = shadow_cell(shadow, key);

    array_push(shadow->arena, &shadow->journal, (struct undo){cell, *cell});
    return cell;
}

void shadow_roll_back(struct shadow *shadow)
{
    while (shadow->journal.count) {
        const struct undo undo = array_pop(&shadow->journal);
        *undo.cell = undo.old;
    }
}

static bool is_written(const struct cell *cell)
{
    return cell && cell->write.item;
}

static void merge_cell(struct shadow *shadow, uint64_t key, const struct cell *theirs)
{
    static const struct stored anything = {{.open = UINT8_MAX}, {.bits = 8}};
    struct cell *ours = shadow_cell(shadow, key);

    if (!is_written(ours) && !is_written(theirs))
        return;
    if (is_written(ours) && is_written(theirs)) {
        const struct datum a = cell_byte(ours), b = cell_byte(theirs);
        if (datum_is_known(&a) && datum_is_known(&b) && a.bits == b.bits)
            return;
    }
    *ours = (struct cell){&anything, .write.item = 1};
}

void shadow_merge(struct shadow *shadow, const struct shadow *other)
{
    array_foreach (line, &other->lines)
        shadow_cell(shadow, (*line)->key);
    array_foreach (line, &shadow->lines) {
        for (uint64_t key = (*line)->key; key < (*line)->key + SHADOW_LINE_BYTES; key++)
            merge_cell(shadow, key, shadow_find(other, key));
    }
}

struct datum datum_slice(const struct datum *datum, uint32_t first, uint32_t width)
{
    const uint128 open = datum->object ? ~(uint128)0 : datum->open;
    const bool is_held = first < DATUM_BITS;

    return (struct datum){is_held ? datum->bits >> first & wide_mask(width) : 0,
                          (is_held ? open >> first : -(uint128) !!open) & wide_mask(width),
                          .sources = datum->sources, .is_poison = datum->is_poison,
                          .is_opaque = datum->is_opaque};
}

void datum_splice(struct datum *whole, const struct datum *part, uint32_t first)
{
    if (first < DATUM_BITS) {
        whole->bits |= part->bits << first;
        whole->open |= part->open << first;
    } else {
        whole->open |= -(uint128) !!part->open;
    }
    whole->sources |= part->sources;
    whole->is_poison |= part->is_poison;
    whole->is_opaque |= part->is_opaque || first >= DATUM_BITS;
}
