/* The value that an instruction leaves in one lane, and how to read it. */
#include <math.h>

#include "sim/core/wave.h"
#include "util/half.h"
#include "viewer/model/history.h"

static void append_operand(struct value *value, const struct wave *wave, struct operand operand,
                           uint32_t lane)
{
    for (uint32_t i = 0; i < operand.dwords && value->count < MAX_VALUE_WORDS; i++) {
        const uint32_t number = operand.value + i;
        if (operand.kind == OPERAND_VGPR && number < wave->vgpr_count)
            value->words[value->count++] = wave->vgpr[number][lane];
        else if (operand.kind == OPERAND_SGPR)
            value->words[value->count++] = wave->sgpr[number];
    }
}

static struct value read_export(const struct wave *wave, const struct inst *inst, uint32_t lane)
{
    struct value value = {inst->export.compr ? VALUE_HALVES : VALUE_FLOAT};

    for (uint32_t i = 0; i < (inst->export.compr ? 2 : MAX_VALUE_WORDS); i++)
        append_operand(&value, wave, inst->src[i], lane);
    return value;
}

static enum value_kind kind_of_type(enum operand_type type)
{
    static const uint8_t kinds[TYPE_B512 + 1] = {
        [TYPE_F16] = VALUE_HALF,    [TYPE_F32] = VALUE_FLOAT,   [TYPE_F64] = VALUE_DOUBLE,
        [TYPE_I32] = VALUE_INTEGER, [TYPE_U32] = VALUE_INTEGER, [TYPE_PK_F16] = VALUE_HALVES,
    };
    return kinds[type] ? kinds[type] : VALUE_BITS;
}

struct value value_read(const struct wave *wave, const struct inst *inst, uint32_t lane)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    struct operand operand = inst->dst.kind ? inst->dst : inst->sdst;
    struct value value = {kind_of_type(info->dst)};

    if (inst->opcode == OP_exp)
        return read_export(wave, inst, lane);
    if (inst_is_output(inst))
        operand = inst->src[info->format == FORMAT_SMEM ? 2 : 1];
    /* Shaders keep little but lane masks in the pairs that they compute. */
    if (operand.kind == OPERAND_SGPR && operand.dwords == 2 && info->format != FORMAT_SMEM) {
        const uint64_t mask = wave_sgpr64(
            wave, opcode_has(inst->opcode, OPCODE_WRITES_EXEC) ? SGPR_EXEC : operand.value);
        return (struct value){VALUE_MASK, 1, {get_bit(mask, lane), count_bits(mask)}};
    }
    append_operand(&value, wave, operand, lane);
    return value.count ? value : (struct value){VALUE_NONE};
}

bool values_equal(const struct value *a, const struct value *b)
{
    return a->count == b->count && memcmp(a->words, b->words, a->count * sizeof *a->words) == 0;
}

/* Untyped bits are taken for a float if that gives an everyday size. */
static void print_word(enum value_kind kind, uint32_t word, int digits, struct text *text)
{
    const float number = f32_from_bits(word), size = fabsf(number);
    const double low = half_to_float((uint16_t)word), high = half_to_float((uint16_t)(word >> 16));

    if (kind == VALUE_HALVES)
        text_printf(text, "%.3g %.3g", low, high);
    else if (kind == VALUE_HALF)
        text_printf(text, "%.5g", low);
    else if (kind == VALUE_FLOAT || (kind == VALUE_BITS && size > 1e-9F && size < 1e9F))
        text_printf(text, "%.*g", digits, (double)number);
    else
        text_printf(text, "%d", (int32_t)word);
}

void value_print(const struct value *value, struct text *text)
{
    if (value->kind == VALUE_MASK) {
        text_printf(text, "%s (%u lanes)", value->words[0] ? "on" : "off", value->words[1]);
    } else if (value->kind == VALUE_DOUBLE) {
        text_printf(text, "%.15g",
                    f64_from_bits((uint64_t)value->words[1] << 32 | value->words[0]));
    } else {
        for (uint32_t i = 0; i < value->count; i++) {
            text_append(text, i ? " " : "");
            print_word(value->kind, value->words[i], value->count > 1 ? 3 : 7, text);
        }
    }
}
