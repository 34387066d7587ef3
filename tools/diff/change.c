/* Lines are matched greedily: after a mismatch, the nearest pair of equal lines ends the hunk. That
 * suits the IR, where nearly every line names a value of its own. */
#include "tools/diff/change.h"

#include <string.h>

#include "tools/diff/align.h"
#include "util/array.h"
#include "util/bits.h"
#include "util/text.h"

enum { MAX_HUNK_LINES = 2000 }; /* a longer one runs to the end */

struct lines {
    char **items;
    uint32_t count, capacity;
};

/* Each field is for the old text, and then for the new. */
struct hunk {
    uint32_t start[2], length[2];
    const char *shape;
    uint32_t repeats;
};

struct hunks {
    struct hunk *items;
    uint32_t count, capacity;
};

static struct lines split_lines(struct arena *arena, const char *text)
{
    struct lines lines = {0};

    while (*text) {
        size_t length = strcspn(text, "\n");
        array_push(arena, &lines, arena_strndup(arena, text, length));
        text += length + (text[length] == '\n');
    }
    return lines;
}

static bool lines_match(const void *context, uint32_t old, uint32_t new)
{
    const struct lines *texts = context;

    return old < texts[0].count && new < texts[1].count &&
           !strcmp(texts[0].items[old], texts[1].items[new]);
}

static struct hunk hunk_at(const struct lines texts[2], uint32_t old, uint32_t new)
{
    struct hunk hunk = {{old, new}, {texts[0].count - old, texts[1].count - new}};
    const uint32_t reach = MIN(hunk.length[0] + hunk.length[1], MAX_HUNK_LINES);

    realign(&(struct alignment){lines_match, texts, 1, reach}, hunk.start, hunk.length);
    return hunk;
}

/* Each word of one side, with a space on both sides. A register keeps only its bank and modifiers,
 * and a number nothing. */
static const char *words_of(struct arena *arena, const struct lines *text, uint32_t start,
                            uint32_t length)
{
    struct text words = {.arena = arena};

    text_append(&words, " ");
    for (uint32_t line = start; line < start + length; line++) {
        for (const char *word = text->items[line]; *word; word += strspn(word, " ,")) {
            size_t size = strcspn(word, " ,"), stem = strcspn(word, "0123456789[");
            bool is_operand = stem <= strspn(word, "-|%vs");
            text_printf(&words, "%.*s ", (int)(is_operand ? MIN(stem, size) : size), word);
            word += size;
        }
    }
    return text_string(&words);
}

/* The words that only one side has, such as an opcode or a modifier. */
static const char *shape_of(struct arena *arena, const struct lines texts[2],
                            const struct hunk *hunk)
{
    const char *words[] = {words_of(arena, &texts[0], hunk->start[0], hunk->length[0]),
                           words_of(arena, &texts[1], hunk->start[1], hunk->length[1])};
    struct text shape = {.arena = arena};

    for (uint32_t side = 0; side < 2; side++) {
        for (const char *word = words[side]; word[1]; word = strchr(word + 1, ' ')) {
            size_t size = strcspn(word + 1, " ") + 2;
            if (size > 2 && !memmem(words[!side], strlen(words[!side]), word, size))
                text_append_bytes(&shape, word, size);
        }
        text_append(&shape, "\n");
    }
    return text_string(&shape);
}

/* Adds the hunk to the list, or counts it as a repeat of one with its shape. */
static void add_hunk(struct arena *arena, struct hunks *hunks, struct hunk hunk)
{
    array_foreach (earlier, hunks) {
        if (strcmp(earlier->shape, hunk.shape) == 0) {
            earlier->repeats++;
            return;
        }
    }
    array_push(arena, hunks, hunk);
}

static void print_hunk(struct text *text, const struct lines texts[2], const struct hunk *hunk)
{
    text_printf(text, "@@ -%u +%u @@", hunk->start[0] + 1, hunk->start[1] + 1);
    if (hunk->repeats)
        text_printf(text, " and %u more like it", hunk->repeats);
    text_append(text, "\n");
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < hunk->length[side]; i++)
            text_printf(text, "%c%s\n", "-+"[side], texts[side].items[hunk->start[side] + i]);
    }
}

const char *change_describe(struct arena *arena, const char *before, const char *after)
{
    struct arena scratch = {0};
    const struct lines texts[] = {split_lines(&scratch, before), split_lines(&scratch, after)};
    struct hunks hunks = {0};
    struct text text = {.arena = arena};

    for (uint32_t old = 0, new = 0; old < texts[0].count || new < texts[1].count;) {
        struct hunk hunk = {.length = {1, 1}};
        if (!lines_match(texts, old, new)) {
            hunk = hunk_at(texts, old, new);
            if (hunk.length[0] == hunk.length[1]) /* lines that were edited in place */
                hunk.length[0] = hunk.length[1] = 1;
            hunk.shape = shape_of(&scratch, texts, &hunk);
            add_hunk(&scratch, &hunks, hunk);
        }
        old += hunk.length[0];
        new += hunk.length[1];
    }
    array_foreach (hunk, &hunks)
        print_hunk(&text, texts, hunk);
    arena_free(&scratch);
    return text_string(&text);
}
