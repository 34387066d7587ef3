/* Mutations of SPIR-V that often leave it valid: only a valid module gets past SPIRV-Tools to the
 * reader, and the reader must then survive whatever the validator does not check. */
#include <spirv/unified1/spirv.h>

#include "compiler/spirv/reader.h"
#include "tests/hostile/libfuzzer/mutate.h"

enum { GENERATOR_WORD = 2, BOUND_WORD = 3, ATTEMPTS = 50, OPCODE_REACH = 8 };

struct module {
    struct mutant *mutant;
    uint32_t *words;
    ARRAY(struct spirv_inst) insts;
};

/* Whether the words are whole instructions. */
static bool split_module(struct arena *arena, struct module *module)
{
    const size_t count = module->mutant->size / sizeof *module->words;

    for (size_t at = SPIRV_HEADER_WORDS, length; at < count; at += length) {
        length = module->words[at] >> SpvWordCountShift;
        /* spirv_decode reads a type and a result, whatever the length. */
        if (!length || at + length > count ||
            (at + 3) * sizeof(uint32_t) > module->mutant->capacity)
            return false;
        struct spirv_inst inst = spirv_decode(module->words + at);
        if (inst.count >= length)
            return false;
        array_push(arena, &module->insts, inst);
    }
    return module->insts.count;
}

static uint32_t below(const struct module *module, uint32_t limit)
{
    return random_below(&module->mutant->random, limit);
}

static uint32_t *word_of(const struct module *module, const uint32_t *word)
{
    return module->words + (word - module->words);
}

static const struct spirv_inst *definition(const struct module *module, uint32_t id)
{
    array_foreach (inst, &module->insts) {
        if (id && inst->result == id)
            return inst;
    }
    return NULL;
}

/* Mostly an earlier id of the same type, or else one from the same opcode. */
static uint32_t pick_similar_id(const struct module *module, const struct spirv_inst *user,
                                const struct spirv_inst *old)
{
    const bool is_label = old->op == SpvOpLabel, is_wild = below(module, 4) == 0;
    const uint32_t limit = is_label ? module->insts.count : (uint32_t)(user - module->insts.items);

    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        const struct spirv_inst *other = &module->insts.items[below(module, limit)];
        bool is_alike = is_wild     ? !other->type == !old->type
                        : old->type ? other->type == old->type
                                    : other->op == old->op;
        if (other->result && other != old && is_alike)
            return other->result;
    }
    return old->result;
}

static void change_operand(const struct module *module, const struct spirv_inst *inst)
{
    const uint32_t index = below(module, inst->count + !!inst->type);
    uint32_t *operand = word_of(module, index < inst->count ? inst->args + index : inst->words + 1);
    const struct spirv_inst *old = definition(module, *operand);

    if (old && inst->op != SpvOpConstant && below(module, 4))
        *operand = pick_similar_id(module, inst, old);
    else if (below(module, 2))
        *operand = (uint32_t)awkward_number(&module->mutant->random);
    else
        *operand += below(module, 2 * OPCODE_REACH + 1) - OPCODE_REACH;
}

static void replace_words(const struct module *module, const uint32_t *place, size_t count,
                          const uint32_t *with, size_t with_count)
{
    mutant_replace(module->mutant, (place - module->words) * sizeof *place, count * sizeof *place,
                   (struct bytes){(const uint8_t *)with, with_count * sizeof *with});
}

/* Repeats the last operand, or drops it. */
static void change_length(const struct module *module, const struct spirv_inst *inst)
{
    const uint32_t *last = spirv_next(inst->words) - 1;
    const bool grows = below(module, 2);

    *word_of(module, inst->words) += (grows ? 1U : -1U) << SpvWordCountShift;
    replace_words(module, last, !grows, last, grows);
}

/* Puts a copy before the instruction, with a new id for later mutations to use. */
static void repeat(const struct module *module, const struct spirv_inst *inst)
{
    replace_words(module, inst->words, 0, inst->words, spirv_next(inst->words) - inst->words);
    if (inst->result)
        *word_of(module, inst->args - 1) = module->words[BOUND_WORD]++;
}

static void mutate_instruction(const struct module *module, const struct spirv_inst *inst)
{
    const uint32_t choice = below(module, 16);

    if (choice == 0)
        module->words[GENERATOR_WORD] = below(module, UINT8_MAX);
    else if (choice == 1)
        repeat(module, inst);
    else if (choice == 2 || !inst->count)
        replace_words(module, inst->words, spirv_next(inst->words) - inst->words, NULL, 0);
    else if (choice == 3)
        change_length(module, inst);
    else if (choice < 7)
        *word_of(module, inst->words) += below(module, 2 * OPCODE_REACH + 1) - OPCODE_REACH;
    else
        change_operand(module, inst);
}

void mutate_spirv(struct mutant *mutant)
{
    struct arena arena = {0};
    struct module module = {mutant, (uint32_t *)mutant->data};

    if (split_module(&arena, &module))
        mutate_instruction(&module, &module.insts.items[below(&module, module.insts.count)]);
    arena_free(&arena);
}
