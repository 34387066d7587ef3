/* Mutations of text, by tokens and lines, and of machine code, by instructions. */
#include "tests/hostile/libfuzzer/mutate.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "isa/codec.h"
#include "tests/hostile/launch.h"
#include "util/bits.h"

enum { ATTEMPTS = 200, USED_VGPRS = 8, USED_SGPRS = 20 };

void mutant_replace(struct mutant *mutant, size_t offset, size_t length, struct bytes with)
{
    struct arena arena = {0};
    uint8_t *place = mutant->data + offset;

    if (mutant->size - length + with.size > mutant->capacity)
        return;
    const uint8_t *copy = arena_copy(&arena, with.data, with.size);
    memmove(place + with.size, place + length, mutant->size - offset - length);
    memcpy(place, copy, with.size);
    mutant->size += with.size - length;
    arena_free(&arena);
}

uint64_t awkward_number(struct random *random)
{
    static const uint32_t widths[] = {3, 6, 17, 33, 64};
    const uint32_t width = widths[random_below(random, COUNT_OF(widths))];
    const uint64_t number =
        (UINT64_C(1) << random_below(random, width)) + random_below(random, 3) - 1;

    return random_below(random, 8) ? number : -number;
}

static int is_in_token(int c)
{
    return isalnum(c) || c == '_' || c == '.';
}

static int is_in_line(int c)
{
    return c != '\n';
}

/* A random run of characters of one kind, or nothing. */
static struct bytes pick_run(struct random *random, struct bytes text, int (*belongs)(int))
{
    size_t start = random_below(random, text.size), end;

    while (start < text.size && !belongs(text.data[start]))
        start++;
    for (end = start; end < text.size && belongs(text.data[end]); end++)
        continue;
    while (start > 0 && belongs(text.data[start - 1]))
        start--;
    return (struct bytes){text.data + start, end - start};
}

static struct bytes pick_line(struct random *random, struct bytes text)
{
    struct bytes line = pick_run(random, text, is_in_line);

    line.size += line.data + line.size < text.data + text.size;
    return line;
}

void cross_text(struct mutant *mutant, struct bytes other)
{
    struct random *random = &mutant->random;
    const struct bytes place = pick_line(random, (struct bytes){mutant->data, mutant->size});

    if (random_below(random, 2)) {
        const struct bytes token = pick_run(random, place, is_in_token);
        mutant_replace(mutant, token.data - mutant->data, token.size,
                       pick_run(random, other, is_in_token));
    } else {
        mutant_replace(mutant, place.data - mutant->data, 0, pick_line(random, other));
    }
}

void mutate_text(struct mutant *mutant)
{
    struct random *random = &mutant->random;
    const struct bytes text = {mutant->data, mutant->size};
    struct bytes old = pick_run(random, text, isdigit);
    char digits[sizeof "-9223372036854775808"];

    switch (random_below(random, 4)) {
    case 0:
        cross_text(mutant, text);
        break;
    case 1:
        old = random_below(random, 2) ? pick_line(random, text) : pick_run(random, text, isgraph);
        mutant_replace(mutant, old.data - text.data, old.size, (struct bytes){0});
        break;
    default:
        snprintf(digits, sizeof digits, "%" PRId64, (int64_t)awkward_number(random));
        mutant_replace(mutant, old.data - text.data, old.size,
                       (struct bytes){(const uint8_t *)digits, strlen(digits)});
    }
}

static void use_low_register(struct operand *operand)
{
    if (operand->kind == OPERAND_VGPR)
        operand->value %= USED_VGPRS;
    else if (operand->kind == OPERAND_SGPR && operand->value < SGPR_VCC)
        operand->value %= USED_SGPRS;
}

/* Any instruction, on the few registers that hold descriptors, addresses and earlier results. */
static bool invent_instruction(struct random *random, const struct target *target,
                               struct inst *inst)
{
    /* Half of all words are VOP2, so each length of an encoding's prefix gets its turn. */
    static const uint32_t prefixes[] = {0,          0x7c000000, 0x80000000, 0xbe000000,
                                        0xc0000000, 0xc0000000, 0xd0000000, 0xe0000000};
    uint32_t words[MAX_INST_WORDS] = {random_next(random), random_next(random)};

    words[0] |= prefixes[random_below(random, COUNT_OF(prefixes))];
    for (uint32_t thinning = random_below(random, 3); thinning; thinning--) {
        words[0] &= random_next(random) | 0xffff0000;
        words[1] &= random_next(random);
    }
    if (!isa_decode(target, words, sizeof words, inst))
        return false;
    use_low_register(&inst->dst);
    use_low_register(&inst->sdst);
    for (uint32_t i = 0; i < COUNT_OF(inst->src); i++)
        use_low_register(&inst->src[i]);
    return true;
}

/* This is how descriptors and addresses go wrong. */
static bool invent_bit_flip(struct random *random, const struct target *target, struct inst *inst)
{
    const char file = random_below(random, 3) ? 's' : 'v';
    const uint32_t number = random_below(random, file == 's' ? USED_SGPRS : USED_VGPRS);
    const uint32_t mask = (uint32_t)awkward_number(random) << random_below(random, 32);
    char text[64];
    struct error error;

    snprintf(text, sizeof text, "%c_xor_b32 %c%u, %#x, %c%u", file, file, number, mask, file,
             number);
    return isa_parse(target, text, inst, &error);
}

static struct bytes invent_code(struct random *random, const struct target *target,
                                uint32_t words[MAX_INST_WORDS])
{
    const bool flips = random_below(random, 4) == 0;
    uint32_t count = 0;

    for (uint32_t attempt = 0; !count && attempt < ATTEMPTS; attempt++) {
        struct inst inst;
        struct error error;
        if ((flips ? invent_bit_flip : invent_instruction)(random, target, &inst))
            count = isa_encode(target, &inst, words, &error);
    }
    return (struct bytes){(const uint8_t *)words, count * sizeof *words};
}

static size_t instruction_size(const struct mutant *mutant, const struct target *target,
                               size_t offset)
{
    const size_t left = (mutant->size - offset) / sizeof(uint32_t) * sizeof(uint32_t);
    struct inst inst;

    return isa_decode(target, mutant->data + offset, left, &inst) ? inst.size
                                                                  : MIN(left, sizeof(uint32_t));
}

void mutate_code(struct mutant *mutant)
{
    struct random *random = &mutant->random;
    const struct target target = hostile_chip(mutant->size);
    const size_t wanted = random_below(random, mutant->size + 1);
    size_t offset = 0, size = instruction_size(mutant, &target, 0);
    uint32_t words[MAX_INST_WORDS];

    while (size && offset + size <= wanted) {
        offset += size;
        size = instruction_size(mutant, &target, offset);
    }
    const uint32_t choice = random_below(random, 8);
    if (choice == 0)
        mutant_replace(mutant, offset, size, (struct bytes){0});
    else if (choice < 4 && size)
        mutant->data[offset + random_below(random, size)] ^= 1 << random_below(random, 8);
    else
        mutant_replace(mutant, offset, choice % 2 ? size : 0, invent_code(random, &target, words));
}
