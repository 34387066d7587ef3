#include "tools/llvm/refine.h"

#include <inttypes.h>
#include <string.h>

#include "util/array.h"
#include "util/bits.h"
#include "util/text.h"

enum { PLACES = 32, GLOBAL_STRIDE = 512, LDS_STRIDE = 128 };
enum { FIRST_ADDRESS = 1 << 29 }; /* GlobalISel cuts a constant address to 32 bits */

static const struct {
    const char *type;
    bool is_local;
} pointers[] = {{"ptr"}, {"ptr addrspace(1)"}, {"ptr addrspace(4)"}, {"ptr addrspace(3)", true}};

static bool accesses_memory(const char *line, size_t length)
{
    static const char *const words[] = {"load ", "store ", "atomicrmw ", "cmpxchg ",
                                        "getelementptr "};

    for (size_t i = 0; i < COUNT_OF(words) && line[strspn(line, " \t")] != ';'; i++) {
        if (memmem(line, length, words[i], strlen(words[i])))
            return true;
    }
    return false;
}

/* The length of "TYPE poison" or "TYPE undef" at the start of the text, or 0. */
static size_t match(const char *text, const char *type)
{
    static const char *const values[] = {" poison", " undef"};
    const size_t length = strlen(type);

    for (size_t i = 0; i < COUNT_OF(values) && !strncmp(text, type, length); i++) {
        if (!strncmp(text + length, values[i], strlen(values[i])))
            return length + strlen(values[i]);
    }
    return 0;
}

const char *refine_pointers(struct arena *arena, const char *text, const struct target *target)
{
    struct text refined = {.arena = arena};
    const char *copied = text;
    uint64_t count = 0;

    for (const char *line = text, *end; *line; line = end + (*end != 0)) {
        end = strchrnul(line, '\n');
        for (const char *at = line; (at = memmem(at, end - at, "ptr", strlen("ptr"))); at++) {
            for (size_t i = 0; i < COUNT_OF(pointers); i++) {
                if (!match(at, pointers[i].type) || !accesses_memory(line, end - line))
                    continue;
                const uint64_t place = count++ % PLACES;
                text_append_bytes(&refined, copied, at - copied);
                text_printf(&refined, "%s inttoptr (i64 %" PRIu64 " to %s)", pointers[i].type,
                            pointers[i].is_local
                                ? target_lds_limit(target) - (place + 1) * LDS_STRIDE
                                : FIRST_ADDRESS + place * GLOBAL_STRIDE,
                            pointers[i].type);
                copied = at + match(at, pointers[i].type);
            }
        }
    }
    text_append(&refined, copied);
    return count ? text_string(&refined) : NULL;
}

/* The end of `call TYPE asm "; comment", "=v"()` or the like with "=s", and else NULL. */
static const char *find_definition(const char *line)
{
    const char *text = strstr(line, " asm "), *end;

    if (!strstr(line, " = ") || !strstr(line, "call ") || strchr(line, '{') || !text ||
        line[strspn(line, " \t")] != '%' || !(text = strchr(text, '"')) || text[1] != ';' ||
        strchr(text, '\\'))
        return NULL;
    end = strstr(text, "\"=v\"()");
    return end ? end : strstr(text, "\"=s\"()");
}

/* Text with loads of made-up values put in. */
struct refiner {
    struct text text;
    uint32_t count;
};

/* Writes a load from an address that the next few do not share, and gives its result's name. */
static const char *add_load(struct refiner *refiner, const char *type)
{
    const char *name = arena_printf(refiner->text.arena, "%%made.up.%u", refiner->count);

    text_printf(&refiner->text,
                "%s = load %s, ptr addrspace(4) inttoptr (i64 %u to ptr addrspace(4)) ", name, type,
                FIRST_ADDRESS + (PLACES + refiner->count++ % PLACES) * GLOBAL_STRIDE);
    return name;
}

static const char *refine_assembly(struct refiner *refiner, const char *line,
                                   const char *constraint)
{
    struct arena *arena = refiner->text.arena;
    const char *start = strstr(line, "call ") + strlen("call ");
    const char *type = arena_strndup(arena, start, MAX(strstr(line, " asm ") - start, 0));

    return arena_printf(arena, "%.*s,0\"(%s %s)%s", (int)(constraint + strlen("\"=v") - line), line,
                        type, add_load(refiner, type), constraint + strlen("\"=v\"()"));
}

static bool calls_on_resource(const char *line)
{
    const char *callee = strstr(line, "@llvm.amdgcn.");

    return callee && strstr(line, "call ") && line[strspn(line, " \t")] != ';' &&
           (strstr(callee, ".buffer.") || strstr(callee, ".tbuffer.") || strstr(callee, ".image."));
}

static const char *refine_operands(struct refiner *refiner, const char *line)
{
    static const char *const types[] = {"<4 x i32>", "<8 x i32>", "ptr addrspace(8)", "i32",
                                        "float"};

    for (const char *at = line; (at = strpbrk(at, "(,"));) {
        at += 1 + strspn(at + 1, " ");
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            const size_t length = match(at, types[i]), before = at - line;
            /* Not an element of a constant vector. */
            if (!length || (strpbrk(at + length, "<>") && *strpbrk(at + length, "<>") == '>'))
                continue;
            line = arena_printf(refiner->text.arena, "%.*s%s %s%s", (int)before, line, types[i],
                                add_load(refiner, types[i]), at + length);
            at = line + before;
        }
    }
    return line;
}

const char *refine_values(struct arena *arena, const char *text)
{
    struct refiner refiner = {{.arena = arena}};

    for (size_t length; *text; text += length + (text[length] != 0)) {
        const char *line = arena_strndup(arena, text, length = strcspn(text, "\n"));
        const char *constraint = find_definition(line);
        if (constraint)
            line = refine_assembly(&refiner, line, constraint);
        else if (calls_on_resource(line))
            line = refine_operands(&refiner, line);
        text_printf(&refiner.text, "%s\n", line);
    }
    return refiner.count ? text_string(&refiner.text) : NULL;
}
