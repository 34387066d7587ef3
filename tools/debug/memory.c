/* Shows an address as memory and each cache hold it. */
#include <inttypes.h>
#include <string.h>

#include "tools/debug/state.h"
#include "util/number.h"

enum { DEFAULT_DWORDS = 4, MAX_DWORDS = 1024, DWORDS_PER_ROW = 4, DWORD = sizeof(uint32_t) };

/* Cuts "base+offset" down to its base. */
static bool split_offset(char *text, uint64_t *offset, struct error *error)
{
    char *plus = strrchr(text, '+');

    *offset = 0;
    if (plus)
        *plus = '\0';
    return !plus || number_parse_u64(plus + 1, 0, UINT64_MAX, offset, error);
}

static bool parse_base(const struct debugger *debugger, const char *base, uint64_t *address,
                       struct error *error)
{
    struct named_register named;

    array_foreach (allocation, &debugger->run.device->gpu->memory.allocations) {
        if (strcmp(allocation->name, base) == 0) {
            *address = allocation->address;
            return true;
        }
    }
    if (debugger->event && debug_find_register(debugger, base, &named, error) &&
        named.dwords >= 2) {
        const struct wave *wave = debugger->event->wave;
        *address = (uint64_t)(uint16_t)register_read(wave, named.place + 1, debugger->lane) << 32 |
                   register_read(wave, named.place, debugger->lane);
        return true;
    }
    return number_parse_u64(base, 0, UINT64_MAX, address, error) ||
           fail(error, STATUS_BAD_INPUT,
                "'%s' is not a number, a pair of registers or a name from 'info buffers'", base);
}

bool debug_parse_address(const struct debugger *debugger, const char *text, uint64_t *address,
                         struct error *error)
{
    struct arena arena = {0};
    char *base = arena_strdup(&arena, text);
    uint64_t offset;
    bool parsed = split_offset(base, &offset, error) && parse_base(debugger, base, address, error);

    arena_free(&arena);
    if (parsed)
        *address = (*address + offset) & ~(uint64_t)(DWORD - 1);
    return parsed;
}

static const struct line_view *newest_view(const struct line_view *views, uint32_t count)
{
    return count > 1 && views[1].level == LEVEL_L2 ? &views[1] : &views[0];
}

uint32_t debug_newest_dword(const struct gpu *gpu, uint64_t address)
{
    struct arena arena = {0};
    struct line_view *views;
    const uint32_t count = accurate_view_line(gpu, address, &arena, &views);
    uint32_t dword = 0;

    if (count)
        memcpy(&dword, newest_view(views, count)->bytes + address % CACHE_LINE_BYTES, sizeof dword);
    arena_free(&arena);
    return dword;
}

static void show_dwords(struct text *output, const char *label, const uint8_t *bytes,
                        uint32_t count)
{
    text_printf(output, "  %-26s", label);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t dword;
        memcpy(&dword, bytes + DWORD * i, sizeof dword);
        text_printf(output, " 0x%08x", dword);
    }
}

static bool views_agree(const struct line_view *a, const struct line_view *b)
{
    return a->level == b->level && a->is_volatile == b->is_volatile && a->dirty == b->dirty &&
           memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

static const char *label_of(struct arena *arena, const struct line_view *first,
                            const struct line_view *last)
{
    static const char *const places[] = {"memory", "L2 slice", "L1 of CU", "scalar cache of CU"};

    if (first->level == LEVEL_MEMORY)
        return places[LEVEL_MEMORY];
    if (first == last)
        return arena_printf(arena, "%s %u", places[first->level], first->unit);
    return arena_printf(arena, "%ss %u-%u", places[first->level], first->unit, last->unit);
}

/* Neighbouring CUs that hold the same bytes share a row. */
static bool show_line(struct debugger *debugger, uint64_t address, uint32_t dwords,
                      struct error *error)
{
    const uint32_t offset = address % CACHE_LINE_BYTES;
    struct line_view *views;
    const uint32_t count =
        accurate_view_line(debugger->run.device->gpu, address, &debugger->scratch, &views);
    if (!count)
        return fail(error, STATUS_BAD_INPUT, "0x%" PRIx64 " is not mapped", address);

    text_printf(&debugger->output, "0x%" PRIx64 ":\n", address);
    for (const struct line_view *view = views, *last; view < views + count; view = last + 1) {
        for (last = view; last + 1 < views + count && last[1].unit == last->unit + 1 &&
                          views_agree(view, last + 1);)
            last++;
        bool differs = memcmp(view->bytes + offset, newest_view(views, count)->bytes + offset,
                              DWORD * dwords) != 0;
        show_dwords(&debugger->output, label_of(&debugger->scratch, view, last),
                    view->bytes + offset, dwords);
        text_printf(&debugger->output, "%s%s%s\n", view->dirty ? "  dirty" : "",
                    differs && view->level > LEVEL_L2 && !view->dirty ? "  STALE" : "",
                    view->level <= LEVEL_L2 ? ""
                    : view->is_volatile     ? "  volatile"
                                            : "  non-volatile");
    }
    return true;
}

static bool show_lds(struct debugger *debugger, uint64_t offset, uint32_t dwords,
                     struct error *error)
{
    const struct group *group = debugger->event->wave->group;

    if (offset > group->lds_bytes || DWORD * dwords > group->lds_bytes - offset)
        return fail(error, STATUS_BAD_INPUT, "the group has %u bytes of LDS", group->lds_bytes);
    for (uint32_t done = 0; done < dwords;
         done += DWORDS_PER_ROW, offset += DWORD * DWORDS_PER_ROW) {
        show_dwords(&debugger->output, arena_printf(&debugger->scratch, "lds+0x%" PRIx64, offset),
                    group->lds + offset, MIN(dwords - done, DWORDS_PER_ROW));
        text_append(&debugger->output, "\n");
    }
    return true;
}

bool debug_examine(struct debugger *debugger, const char *const *words, struct error *error)
{
    const char *slash = strchr(words[0], '/');
    uint32_t dwords = DEFAULT_DWORDS;
    uint64_t address;
    char *base = arena_strdup(&debugger->scratch, words[1]);

    if ((slash && !number_parse_u32(slash + 1, 1, MAX_DWORDS, &dwords, error)) ||
        !split_offset(base, &address, error))
        return false;
    if (strcmp(base, "lds") == 0)
        return show_lds(debugger, address, dwords, error);
    if (!debug_parse_address(debugger, words[1], &address, error))
        return false;
    for (uint32_t here; dwords; dwords -= here, address += DWORD * here) {
        here = MIN(MIN(dwords, DWORDS_PER_ROW),
                   (uint32_t)(CACHE_LINE_BYTES - address % CACHE_LINE_BYTES) / DWORD);
        if (!show_line(debugger, address, here, error))
            return false;
    }
    return true;
}

bool debug_info_buffers(struct debugger *debugger, const char *const *words, struct error *error)
{
    (void)words, (void)error;
    array_foreach (allocation, &debugger->run.device->gpu->memory.allocations)
        text_printf(&debugger->output, "  0x%012" PRIx64 " %10" PRIu64 " bytes  %s\n",
                    allocation->address, allocation->size, allocation->name);
    return true;
}
