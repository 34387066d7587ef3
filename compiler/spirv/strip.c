/* Removes what has no meaning from a module. The validator would refuse what is newer than it. */
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "compiler/spirv/spirv.h"
#include "util/bits.h"

/* From extensions that are newer than our headers. */
enum { OP_EXT_INST_WITH_FORWARD_REFS = 4433, MODE_MAXIMALLY_RECONVERGES = 6023 };

enum { MAX_ID_BOUND = 1 << 22 }; /* the validator refuses more */

struct stripper {
    bool *is_gone; /* by id */
    uint32_t bound;
};

static bool is_gone(const struct stripper *stripper, uint32_t id)
{
    return id < stripper->bound && stripper->is_gone[id];
}

static bool names_debug_set(const uint32_t *words, uint32_t length)
{
    const char *name = (const char *)&words[2];

    return length > 2 && memchr(name, '\0', (length - 2) * sizeof *words) &&
           (strncmp(name, "NonSemantic.", strlen("NonSemantic.")) == 0 ||
            strstr(name, "DebugInfo"));
}

/* The result of an instruction that is or belongs to such a set, or 0. */
static uint32_t debug_result(const struct stripper *stripper, const uint32_t *words,
                             uint32_t length)
{
    const uint32_t op = words[0] & SpvOpCodeMask;

    if (op == SpvOpExtInstImport)
        return names_debug_set(words, length) ? words[1] : 0;
    const bool is_extended = op == SpvOpExtInst || op == OP_EXT_INST_WITH_FORWARD_REFS;
    return is_extended && length > 3 && is_gone(stripper, words[3]) ? words[2] : 0;
}

static bool is_for_reflection(uint32_t decoration)
{
    return decoration == SpvDecorationUserSemantic || decoration == SpvDecorationUserTypeGOOGLE ||
           decoration == SpvDecorationCounterBuffer;
}

static bool is_meaningless(const struct stripper *stripper, const uint32_t *words, uint32_t length)
{
    switch (words[0] & SpvOpCodeMask) {
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
        return true;
    case SpvOpName:
        return length > 1 && is_gone(stripper, words[1]);
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
        return length > 2 && (is_gone(stripper, words[1]) || is_for_reflection(words[2]));
    case SpvOpMemberDecorateString:
        return length > 3 && is_for_reflection(words[3]);
    case SpvOpExecutionMode: /* our lanes always do */
        return length > 2 && words[2] == MODE_MAXIMALLY_RECONVERGES;
    default:
        return debug_result(stripper, words, length);
    }
}

uint32_t spirv_length_at(struct spirv_module module, size_t at)
{
    const uint32_t length = at < module.count ? module.words[at] >> SpvWordCountShift : 0;
    return length <= module.count - at ? length : 0;
}

struct spirv_module spirv_strip(struct arena *arena, struct spirv_module module)
{
    const uint32_t bound = MIN(module.words[SPIRV_BOUND_WORD], MAX_ID_BOUND);
    const struct stripper stripper = {arena_array(arena, bool, bound + 1), bound};
    uint32_t *kept = arena_copy(arena, module.words, module.count * sizeof *kept);
    size_t at, count = SPIRV_HEADER_WORDS;
    uint32_t length;

    for (at = SPIRV_HEADER_WORDS; (length = spirv_length_at(module, at)); at += length) {
        const uint32_t id = debug_result(&stripper, module.words + at, length);
        stripper.is_gone[MIN(id, bound)] = id;
    }
    for (at = SPIRV_HEADER_WORDS; (length = spirv_length_at(module, at)); at += length) {
        if (is_meaningless(&stripper, module.words + at, length))
            continue;
        memcpy(kept + count, module.words + at, length * sizeof *kept);
        count += length;
    }
    return at == module.count ? (struct spirv_module){kept, count} : module;
}
