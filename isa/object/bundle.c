/* Clang's offload bundles (its ClangOffloadBundler page). The file is untrusted. */
#include <string.h>

#include "isa/elf.h"
#include "util/text.h"

#define MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

struct entry_header {
    uint64_t offset, size, name_length;
};

static bool starts_with(struct bytes file, const char *magic)
{
    return file.size >= strlen(magic) && !memcmp(file.data, magic, strlen(magic));
}

bool is_bundle(struct bytes file)
{
    return starts_with(file, MAGIC) || starts_with(file, COMPRESSED_MAGIC);
}

static bool holds(struct bytes file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset;
}

/* The name ends in a target id, such as "gfx906:xnack-". 2 for the very chip, 1 for its generation.
 */
static uint32_t rate(struct arena *arena, const char *name, const struct target *wanted)
{
    const char *chip = strstr(name, "gfx");
    struct target built;
    struct error unknown;

    if (!chip || !target_parse(arena_strndup(arena, chip, strcspn(chip, ":,")), &built, &unknown))
        return 0;
    if (!wanted)
        return 1;
    return (built.gfx == wanted->gfx) + (built.elf_machine == wanted->elf_machine);
}

bool bundle_find(struct arena *arena, struct bytes file, const struct target *target,
                 struct bytes *entry, struct error *error)
{
    struct text names = {.arena = arena};
    uint64_t at = strlen(MAGIC) + sizeof(uint64_t), count = 1;
    uint32_t best = 0;

    if (starts_with(file, COMPRESSED_MAGIC))
        return fail(
            error, STATUS_UNSUPPORTED,
            "compressed offload bundles are not supported: give clang --no-offload-compress");
    if (holds(file, 0, at))
        memcpy(&count, file.data + strlen(MAGIC), sizeof count);
    for (; count; count--) {
        struct entry_header header = {UINT64_MAX};
        if (holds(file, at, sizeof header))
            memcpy(&header, file.data + at, sizeof header);
        at += sizeof header;
        if (!holds(file, header.offset, header.size) || !holds(file, at, header.name_length))
            return fail(error, STATUS_BAD_INPUT, "the offload bundle is cut short or damaged");
        const char *name = arena_strndup(arena, (const char *)file.data + at, header.name_length);
        at += header.name_length;
        text_printf(&names, " %s", name);
        if (rate(arena, name, target) > best) {
            best = rate(arena, name, target);
            *entry = (struct bytes){file.data + header.offset, header.size};
        }
    }
    return best || fail(error, target ? STATUS_BAD_INPUT : STATUS_UNSUPPORTED,
                        "the offload bundle has no code for %s, only:%s",
                        target ? target->gfx_name : "gfx6 to gfx906", text_string(&names));
}
