#include "sim/core/code.h"

#include "isa/codec.h"
#include "isa/fields.h"
#include "sim/core/wave.h"
#include "sim/engine/fast/chain.h"
#include "sim/exec/memory/smem.h"

enum {
    WORD_BYTES = 4,
    INPUT_VGPRS = 32,       /* more than any stage's launch writes */
    MAX_ADDRESS_VGPRS = 16, /* of an image instruction, which does not encode the number */
    MAX_CODE_BYTES = 64 << 20,
};

struct loader {
    struct gpu *gpu;
    struct code *code;
    uint32_t memory_ops;
};

static const struct op *run_unknown(struct wave *wave, const struct op *op)
{
    return wave_fault(wave, op, STATUS_FAULT, NO_LANE, "unknown opcode for %s in word 0x%08x",
                      wave_target(wave)->gfx_name, op->word);
}

static const struct op *run_past_end(struct wave *wave, const struct op *op)
{
    return wave_fault(wave, op, STATUS_FAULT, NO_LANE, "execution ran past the end of the code");
}

static const struct op *run_unsupported(struct wave *wave, const struct op *op)
{
    return wave_fault(wave, op, STATUS_UNSUPPORTED, NO_LANE, "%s is not supported",
                      opcode_name(op->inst.opcode, wave_target(wave)));
}

static bool bind(const struct gpu *gpu, struct op *op)
{
    const struct target *target = &gpu->options.target;
    enum format format = opcode_info(op->inst.opcode)->format;

    if (format_is_salu(format))
        return salu_bind(op, target);
    if (format == FORMAT_SMEM)
        return smem_bind(op);
    return host_bind(gpu->options.host_path, op, target);
}

static void count_registers(struct code *code, struct op *op, struct operand operand)
{
    if (operand.kind == OPERAND_VGPR)
        op->vgpr_end = MAX(op->vgpr_end, operand.value + operand.dwords);
    else if (operand.kind == OPERAND_SGPR)
        code->sgpr_count = MAX(code->sgpr_count, operand.value + operand.dwords);
}

static bool sets_mode_bit(const struct inst *inst, uint32_t bit)
{
    const struct hwreg field = hwreg_unpack(inst->simm);

    return (inst->opcode == OP_s_setreg_b32 || inst->opcode == OP_s_setreg_imm32_b32) &&
           field.id == HWREG_MODE && low_mask(field.width) << field.offset & bit;
}

static bool indexes_vgprs(const struct inst *inst)
{
    return inst->opcode == OP_v_movreld_b32 || inst->opcode == OP_v_movrels_b32 ||
           inst->opcode == OP_v_movrelsd_b32 || inst->opcode == OP_s_set_gpr_idx_on ||
           sets_mode_bit(inst, MODE_GPR_IDX_EN);
}

static void note_needs(struct code *code, struct op *op)
{
    const struct inst *inst = &op->inst;
    const enum format format = opcode_info(inst->opcode)->format;

    count_registers(code, op, inst->dst);
    count_registers(code, op, inst->sdst);
    for (uint32_t i = 0; i < COUNT_OF(inst->src); i++)
        count_registers(code, op, inst->src[i]);
    code->used_vgprs = MAX(code->used_vgprs, op->vgpr_end);
    if (format == FORMAT_MIMG)
        code->used_vgprs = MAX(code->used_vgprs, inst->src[0].value + MAX_ADDRESS_VGPRS);
    if (indexes_vgprs(inst))
        code->used_vgprs = MAX(code->used_vgprs, VGPR_HARDWARE_COUNT);
    code->vgpr_count = MAX(code->vgpr_count, code->used_vgprs);
    if (format == FORMAT_EXP)
        code->export_targets = MAX(code->export_targets, inst->export.target + 1u);
}

static struct op *add_op(struct loader *loader, uint64_t offset, op_handler *run)
{
    struct op *op = &loader->code->ops[loader->code->op_count++];
    op->run = run;
    op->address = loader->code->base + offset;
    return op;
}

static void add_inst(struct loader *loader, uint64_t offset, const struct inst *inst)
{
    struct code *code = loader->code;
    struct op *op = add_op(loader, offset, NULL);

    op->inst = *inst;
    op->valid = true;
    if (opcode_has(inst->opcode, OPCODE_LOAD | OPCODE_STORE | OPCODE_ATOMIC))
        op->recent = loader->memory_ops++ % RECENT_ALLOCATIONS;
    note_needs(code, op);
    if (!bind(loader->gpu, op))
        op->run = run_unsupported;
}

/* The ops never move, so that a handler may keep a pointer into its own. */
static struct loader start_loading(struct gpu *gpu, uint64_t base, uint64_t most_ops,
                                   uint32_t rules)
{
    struct code *code = arena_new_owner(struct code, arena);

    code->target = gpu->options.target;
    code->base = base;
    code->sgpr_count = SGPR_HARDWARE_COUNT;
    code->vgpr_count = INPUT_VGPRS;
    code->rules = rules;
    code->ops = arena_array(&code->arena, struct op, most_ops);
    return (struct loader){gpu, code};
}

static struct code *link_ops(struct loader loader, enum code_use use)
{
    struct code *code = loader.code;

    for (struct op *op = code->ops; op < code->ops + code->op_count; op++) {
        if (op->valid && opcode_has(op->inst.opcode, OPCODE_BRANCH))
            op->branch_target =
                code_op_at(code, op->address + op->inst.size + (int64_t)op->inst.simm * WORD_BYTES);
    }
    if (loader.gpu->options.fast && use != CODE_STEPPED)
        code_chain(code, loader.gpu->options.host_path, use);
    return code;
}

/* Data may lie among the code, so decoding starts afresh at every entry point. */
static uint64_t next_entry(const struct program *program, uint64_t after, uint64_t end)
{
    array_foreach (kernel, &program->kernels) {
        if (kernel->entry > after && kernel->entry % WORD_BYTES == 0)
            end = MIN(end, kernel->entry);
    }
    return end;
}

static void decode_section(struct loader *loader, const struct program *program,
                           const struct section *section)
{
    const uint64_t end = section->offset + section->size;
    const uint8_t *image = memory_bytes(&loader->gpu->memory, loader->code->base, end);
    uint64_t offset = section->offset, stop = offset;

    while (offset + WORD_BYTES <= end) {
        struct inst inst;
        if (offset >= stop)
            stop = next_entry(program, offset, end);
        if (isa_decode(&loader->code->target, image + offset, stop - offset, &inst)) {
            add_inst(loader, offset, &inst);
            offset += inst.size;
        } else {
            memcpy(&add_op(loader, offset, run_unknown)->word, image + offset, WORD_BYTES);
            offset += WORD_BYTES;
        }
    }
    add_op(loader, offset, run_past_end);
}

static const struct section *next_code_section(const struct program *program, uint64_t from)
{
    const struct section *next = NULL;
    array_foreach (section, &program->sections) {
        if (section->executable && section->size && section->offset >= from &&
            (!next || section->offset < next->offset))
            next = section;
    }
    return next;
}

static void relocate(const struct program *program, uint8_t *image, uint64_t base)
{
    array_foreach (relocation, &program->relocations) {
        uint64_t value = base + (uint64_t)relocation->addend;
        if (relocation->kind == RELOCATE_HIGH32)
            value >>= 32;
        memcpy(image + relocation->offset, &value, relocation->kind == RELOCATE_64 ? 8 : 4);
    }
}

struct code *code_load(struct gpu *gpu, const struct program *program, enum code_use use,
                       struct error *error)
{
    uint64_t code_bytes = 0;
    array_foreach (section, &program->sections)
        code_bytes += section->executable ? section->size : 0;
    if (code_bytes > MAX_CODE_BYTES) {
        fail(error, STATUS_BAD_INPUT, "a program is limited to %d MiB of code",
             MAX_CODE_BYTES >> 20);
        return NULL;
    }

    uint64_t base = memory_upload(&gpu->memory, program->image, program->image_size, "code", error);
    if (!base)
        return NULL;
    relocate(program, memory_bytes(&gpu->memory, base, program->image_size), base);

    struct loader loader =
        start_loading(gpu, base, code_bytes / WORD_BYTES + program->sections.count, RULES_ALL);
    for (const struct section *section = next_code_section(program, 0); section;
         section = next_code_section(program, section->offset + section->size))
        decode_section(&loader, program, section);
    return link_ops(loader, use);
}

struct code *code_load_listing(struct gpu *gpu, const struct inst *insts, uint32_t count,
                               uint32_t rules, struct error *error)
{
    uint64_t base = memory_allocate(&gpu->memory, (uint64_t)count * WORD_BYTES, "code", error);
    if (!base)
        return NULL;

    struct loader loader = start_loading(gpu, base, count + 1, rules);
    for (uint32_t i = 0; i < count; i++) {
        struct inst inst = insts[i];
        inst.size = WORD_BYTES;
        add_inst(&loader, (uint64_t)i * WORD_BYTES, &inst);
    }
    add_op(&loader, (uint64_t)count * WORD_BYTES, run_past_end);
    return link_ops(loader, CODE_LAUNCHED);
}

void code_unload(struct gpu *gpu, struct code *code)
{
    if (!code)
        return;
    memory_release(&gpu->memory, code->base);
    arena_free(&code->arena);
}

const struct op *code_op_at(const struct code *code, uint64_t address)
{
    /* The last op at or below the address: one section's end may be the next one's start. */
    uint32_t low = 0, high = code->op_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (code->ops[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && code->ops[low - 1].address == address ? &code->ops[low - 1] : NULL;
}
