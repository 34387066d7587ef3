#include "tools/diff/lane_trace.h"

#include <inttypes.h>
#include <math.h>

#include "isa/codec.h"
#include "sim/graphics/lane_pixel.h"
#include "util/half.h"

enum { KEPT_INSTRUCTIONS = 1024, ADDRESS_DEPTH = 6 };

struct trace_recording {
    uint32_t sgpr_producers[SGPR_HARDWARE_COUNT], vgpr_producers[VGPR_HARDWARE_COUNT];
    struct {
        const struct op *op;
        const struct instruction *instruction;
    } kept[KEPT_INSTRUCTIONS]; /* by some bits of the PC */
};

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

static struct operand stored_operand(const struct inst *inst)
{
    return inst->src[opcode_info(inst->opcode)->format == FORMAT_SMEM ? 2 : 1];
}

struct value value_read(const struct wave *wave, const struct inst *inst, uint32_t lane)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    struct operand operand = inst->dst.kind ? inst->dst : inst->sdst;
    struct value value = {kind_of_type(info->dst)};

    if (inst->opcode == OP_exp)
        return read_export(wave, inst, lane);
    if (inst_is_output(inst))
        operand = stored_operand(inst);
    /* Shaders keep little but lane masks in the pairs that they compute. */
    if (operand.kind == OPERAND_SGPR && operand.dwords == 2 && info->format != FORMAT_SMEM) {
        const uint64_t mask = wave_sgpr64(
            wave, opcode_has(inst->opcode, OPCODE_WRITES_EXEC) ? SGPR_EXEC : operand.value);
        return (struct value){VALUE_MASK,
                              1,
                              inst->opcode == OP_s_getpc_b64 || inst->opcode == OP_s_swappc_b64,
                              {get_bit(mask, lane), (uint32_t)mask, mask >> 32}};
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
    const uint32_t *words = value->words + (value->kind == VALUE_MASK);
    const uint64_t pair = (uint64_t)words[1] << 32 | words[0];

    if (value->is_address && (value->kind == VALUE_MASK || (value->count && value->count <= 2))) {
        text_printf(text, "0x%" PRIx64, pair);
    } else if (value->kind == VALUE_MASK) {
        text_printf(text, "%s (%u lanes)", value->words[0] ? "on" : "off", count_bits(pair));
    } else if (value->kind == VALUE_DOUBLE) {
        text_printf(text, "%.15g", f64_from_bits(pair));
    } else {
        for (uint32_t i = 0; i < value->count; i++) {
            text_append(text, i ? " " : "");
            if (value->is_address)
                text_printf(text, "%08x", words[i]);
            else
                print_word(value->kind, words[i], value->count > 1 ? 3 : 7, text);
        }
    }
}

bool lane_shades_pixel(const struct wave *wave, uint32_t lane, uint32_t x, uint32_t y)
{
    struct lane_pixel pixel;
    return draw_lane_pixel(wave, lane, &pixel) && !pixel.helper && pixel.x == x && pixel.y == y;
}

struct lane_trace *lane_trace_create(struct arena *arena, uint32_t lane)
{
    struct lane_trace *trace = arena_new(arena, struct lane_trace);
    struct trace_recording *recording = arena_new(arena, struct trace_recording);

    memset(recording->sgpr_producers, UINT8_MAX, sizeof recording->sgpr_producers);
    memset(recording->vgpr_producers, UINT8_MAX, sizeof recording->vgpr_producers);
    *trace = (struct lane_trace){lane, .parting = NO_STEP, .recording = recording};
    return trace;
}

static const struct instruction *describe(struct arena *arena, const struct wave *wave,
                                          const struct op *op, const struct program *program)
{
    struct instruction *instruction = arena_new(arena, struct instruction);
    struct text text = {.arena = arena};

    isa_print(wave_target(wave), &op->inst, &text);
    *instruction =
        (struct instruction){op->inst, inst_effects(wave_target(wave), &op->inst),
                             text_string(&text), op_pc(op), program_line_at(program, op_pc(op))};
    const struct source_line *row = program_row_at(program, op_pc(op));
    const char *path = row ? source_line_path(program, row) : NULL;
    if (path)
        instruction->origin =
            (struct source_line){row->offset, row->line, arena_strdup(arena, path)};
    return instruction;
}

static bool is_scalar(const struct inst *inst)
{
    return opcode_info(inst->opcode)->format <= FORMAT_SMEM;
}

/* NULL unless that dword of the operand is a register. */
static uint32_t *producer_of(const struct lane_trace *trace, struct operand operand, uint32_t dword)
{
    const uint32_t number = operand.value + dword;

    if (dword < operand.dwords && operand.kind == OPERAND_VGPR && number < VGPR_HARDWARE_COUNT)
        return &trace->recording->vgpr_producers[number];
    if (dword < operand.dwords && operand.kind == OPERAND_SGPR && number < SGPR_HARDWARE_COUNT)
        return &trace->recording->sgpr_producers[number];
    return NULL;
}

static bool is_mask(const struct inst *inst, struct operand operand)
{
    for (size_t i = 0; i < COUNT_OF(inst->src); i++) {
        if (opcode_info(inst->opcode)->src[i] == TYPE_MASK &&
            operands_overlap(inst->src[i], operand))
            return true;
    }
    return false;
}

static bool is_address(const struct inst *inst, struct operand operand)
{
    switch (opcode_info(inst->opcode)->format) {
    case FORMAT_SMEM:
        return operands_overlap(operand, inst->src[0]);
    case FORMAT_MUBUF:
    case FORMAT_MTBUF:
        return operands_overlap(operand, inst->src[2]);
    case FORMAT_MIMG:
        return operands_overlap(operand, inst->src[2]) || operands_overlap(operand, inst->src[3]);
    case FORMAT_FLAT:
    case FORMAT_GLOBAL:
        return operands_overlap(operand, inst->src[inst->src[2].kind == OPERAND_SGPR ? 2 : 0]);
    default:
        return inst->opcode == OP_s_setpc_b64 || inst->opcode == OP_s_swappc_b64;
    }
}

/* So is whatever the scalar ALU made it from. */
static void mark_address(const struct lane_trace *trace, uint32_t producer, uint32_t depth)
{
    struct step *step = producer == NO_STEP ? NULL : &trace->steps.items[producer];

    if (!step || step->value.is_address)
        return;
    step->value.is_address = true;
    if (!depth || opcode_info(step->instruction->inst.opcode)->format >= FORMAT_SMEM)
        return;
    for (uint32_t i = 0; i < step->read_count; i++)
        mark_address(trace, step->reads[i].producer, depth - 1);
}

static void add_reads(const struct lane_trace *trace, const struct wave *wave,
                      struct operand operand, struct step *step)
{
    const bool takes_bit =
        operand.kind == OPERAND_SGPR && is_mask(&step->instruction->inst, operand);
    const bool takes_address = is_address(&step->instruction->inst, operand);
    const uint32_t *producer;

    for (uint32_t i = 0; takes_address && (producer = producer_of(trace, operand, i)); i++)
        mark_address(trace, *producer, ADDRESS_DEPTH);
    for (uint32_t i = 0; (producer = producer_of(trace, operand, i)) && i < MAX_VALUE_WORDS &&
                         step->read_count < MAX_STEP_READS;
         i++) {
        const uint32_t number = operand.value + i;
        const uint32_t word =
            operand.kind == OPERAND_VGPR
                ? (number < wave->vgpr_count ? wave->vgpr[number][trace->lane] : 0)
            : number == SGPR_SCC ? wave->scc
                                 : wave->sgpr[number];
        if (takes_bit && i != trace->lane / 32)
            continue;
        step->address_reads |= (uint32_t)takes_address << step->read_count;
        step->reads[step->read_count++] =
            (struct read){takes_bit ? get_bit(word, trace->lane % 32) : word, *producer};
        step->is_constant &= *producer != NO_STEP && trace->steps.items[*producer].is_constant;
    }
}

void trace_begin_step(struct arena *arena, struct lane_trace *trace, const struct wave *wave,
                      const struct op *op, const struct program *program)
{
    const struct inst *inst = &op->inst;

    trace->is_cut |= op->valid && trace->steps.count == MAX_TRACE_STEPS;
    if (!op->valid || trace->is_cut)
        return;
    __auto_type kept = &trace->recording->kept[op_pc(op) / sizeof(uint32_t) % KEPT_INSTRUCTIONS];
    if (kept->op != op)
        kept->op = op, kept->instruction = describe(arena, wave, op, program);
    const bool is_active = get_bit(wave_exec(wave), trace->lane);
    const struct operand data =
        inst->opcode != OP_exp && inst_is_output(inst) ? stored_operand(inst) : (struct operand){0};
    struct step step = {
        kept->instruction,
        .exec = {is_active, trace->recording->sgpr_producers[SGPR_EXEC + trace->lane / 32]},
        .is_idle = !is_active && !is_scalar(inst) && !opcode_has(inst->opcode, OPCODE_SCALAR_DST) &&
                   inst->opcode != OP_v_writelane_b32,
        .is_constant = !opcode_has(inst->opcode, OPCODE_LOAD | OPCODE_ATOMIC | OPCODE_INTERP),
        .partner = NO_STEP,
    };
    add_reads(trace, wave, data, &step);
    foreach_register (read, &kept->instruction->effects.reads) {
        if ((is_scalar(inst) || !operands_overlap(*read, EXEC_OPERAND)) &&
            memcmp(read, &data, offsetof(struct operand, part)) != 0)
            add_reads(trace, wave, *read, &step);
    }
    array_push(arena, &trace->steps, step);
}

void trace_end_step(struct lane_trace *trace, const struct wave *wave, const struct op *op)
{
    if (!op->valid || trace->is_cut)
        return;
    struct step *step = array_last(&trace->steps);
    uint32_t *producer;

    if (!step->is_idle)
        step->value = value_read(wave, &op->inst, trace->lane);
    foreach_register (written, &step->instruction->effects.writes) {
        for (uint32_t i = 0; (producer = producer_of(trace, *written, i)); i++)
            *producer =
                step->is_idle && written->kind == OPERAND_VGPR ? *producer : trace->steps.count - 1;
    }
}
