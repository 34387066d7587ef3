/* SPV_VALVE_mixed_float_dot_product is newer than the validator and than our chips. Its product of
 * two pairs of halves, with a float sum, is spelled out in core instructions. */
#include <spirv/unified1/spirv.h>

#include "compiler/spirv/spirv.h"

enum { CAPABILITY_DOT2_INTO_FLOAT = 6912, OP_DOT2_INTO_FLOAT = 6916 };
enum { TYPE = 1, RESULT, FIRST_VECTOR, ACCUMULATOR = FIRST_VECTOR + 2, DOT2_WORDS };

struct writer {
    struct arena *arena;
    ARRAY(uint32_t) words;
    uint32_t bound, half_type;
};

/* An instruction with a type, a new result, and one or two operands. Returns the result. */
static uint32_t emit(struct writer *writer, SpvOp op, uint32_t type, uint32_t x, uint32_t y)
{
    const uint32_t length = op == SpvOpFConvert ? 4 : 5;
    const uint32_t words[] = {length << SpvWordCountShift | op, type, writer->bound, x, y};

    for (uint32_t i = 0; i < length; i++)
        array_push(writer->arena, &writer->words, words[i]);
    return writer->bound++;
}

static void expand(struct writer *writer, const uint32_t *dot)
{
    uint32_t sum = dot[ACCUMULATOR], factors[2];

    for (uint32_t component = 0; component < 2; component++) {
        for (uint32_t i = 0; i < 2; i++) {
            const uint32_t half = emit(writer, SpvOpCompositeExtract, writer->half_type,
                                       dot[FIRST_VECTOR + i], component);
            factors[i] = emit(writer, SpvOpFConvert, dot[TYPE], half, 0);
        }
        sum = emit(writer, SpvOpFAdd, dot[TYPE],
                   emit(writer, SpvOpFMul, dot[TYPE], factors[0], factors[1]), sum);
    }
    array_last(&writer->words)[-2] = dot[RESULT];
}

static bool declares_them(struct spirv_module module)
{
    bool found = false;
    for (size_t at = SPIRV_HEADER_WORDS;
         spirv_length_at(module, at) == 2 && (module.words[at] & SpvOpCodeMask) == SpvOpCapability;
         at += 2)
        found |= module.words[at + 1] == CAPABILITY_DOT2_INTO_FLOAT;
    return found;
}

struct spirv_module spirv_expand_mixed_dots(struct arena *arena, struct spirv_module module)
{
    struct writer writer = {arena, .bound = module.words[SPIRV_BOUND_WORD]};
    size_t at = 0;

    if (!declares_them(module))
        return module;
    for (uint32_t length = SPIRV_HEADER_WORDS; length;
         length = spirv_length_at(module, at += length)) {
        const uint32_t *words = module.words + at, op = at ? words[0] & SpvOpCodeMask : SpvOpNop;
        if (op == SpvOpTypeFloat && length == 3 && words[2] == 16)
            writer.half_type = words[1];
        if (op == SpvOpCapability && length == 2 && words[1] == CAPABILITY_DOT2_INTO_FLOAT)
            continue;
        if (op == OP_DOT2_INTO_FLOAT && length == DOT2_WORDS) {
            expand(&writer, words);
            continue;
        }
        for (uint32_t i = 0; i < length; i++)
            array_push(arena, &writer.words, words[i]);
    }
    writer.words.items[SPIRV_BOUND_WORD] = writer.bound;
    return at == module.count ? (struct spirv_module){writer.words.items, writer.words.count}
                              : module;
}
