#include "sim/core/code.h"

#include "isa/codec.h"
#include "isa/fields.h"
#include "sim/core/wave.h"
#include "sim/engine/fast/chain.h"
#include "sim/exec/memory/smem.h"

enum {
    MAX_INST_BYTES = 8,
    INPUT_VGPRS = 32,    /* more than any stage's launch writes */
    WIDEST_OPERAND = 16, /* in dwords; also an image's address, whose width is not encoded */
    MAX_CODE_OPS = 1 << 20,
};

/* A linear sweep from one address. */
struct sweep {
    const struct gpu *gpu;
    const struct code_image *image;
    uint64_t address;         /* of the next instruction */
    uint64_t furthest;        /* that a wave may come to, by what has been read */
    uint64_t limit;           /* where the image's code ends */
    bool stops_at_once;       /* a stepped wave finds each instruction anew */
    ARRAY(struct inst) insts; /* a word that is no instruction has a size of 0 */
    struct arena arena;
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

static const struct op *run_too_far(struct wave *wave, const struct op *op)
{
    return wave_fault(wave, op, STATUS_UNSUPPORTED, NO_LANE,
                      "a function is limited to %d instructions", MAX_CODE_OPS);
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
    if (operand.kind == OPERAND_SGPR && operand.value >= addressable_sgprs(code->target.gfx) &&
        operand.value < SGPR_VCC + 2)
        code->special_sgprs = MAX(code->special_sgprs, SGPR_VCC + 2 - (operand.value & ~1u));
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
        code->used_vgprs = MAX(code->used_vgprs, inst->src[0].value + WIDEST_OPERAND);
    if (indexes_vgprs(inst))
        code->used_vgprs = MAX(code->used_vgprs, VGPR_HARDWARE_COUNT);
    code->vgpr_count = MAX(code->vgpr_count, code->used_vgprs);
    code->reads_coherently |= inst->memory.glc && inst->dst.kind;
    if (format == FORMAT_EXP)
        code->export_targets = MAX(code->export_targets, inst->export.target + 1u);
}

static uint64_t branch_address(uint64_t address, const struct inst *inst)
{
    return address + inst->size + (int64_t)inst->simm * CODE_WORD_BYTES;
}

static bool ends_wave(enum opcode opcode)
{
    return opcode == OP_s_endpgm || opcode == OP_s_endpgm_saved ||
           opcode == OP_s_endpgm_ordered_ps_done;
}

static bool falls_through(const struct inst *inst)
{
    return inst->size && !ends_wave(inst->opcode) && inst->opcode != OP_s_branch &&
           inst->opcode != OP_s_setpc_b64;
}

/* False if not even a word is there. */
static bool read_inst(const struct sweep *sweep, struct inst *inst)
{
    const struct code_image *image = sweep->image;
    uint64_t size = MIN(sweep->limit - sweep->address, MAX_INST_BYTES);
    uint8_t bytes[MAX_INST_BYTES];

    if (size < CODE_WORD_BYTES)
        return false;
    if (image && image->listing) {
        *inst = image->listing[(sweep->address - image->base) / CODE_WORD_BYTES];
        inst->size = CODE_WORD_BYTES;
        return true;
    }
    while (!memory_read(&sweep->gpu->memory, sweep->address, bytes, size)) {
        if (size == CODE_WORD_BYTES)
            return false;
        size = CODE_WORD_BYTES;
    }
    if (!isa_decode(&sweep->gpu->options.target, bytes, size, inst))
        *inst = (struct inst){0};
    return true;
}

static uint64_t code_limit(const struct code_image *image, uint64_t address)
{
    uint64_t limit = UINT64_MAX;

    for (uint32_t i = 0; image && i < image->code_ends.count; i++) {
        if (image->code_ends.items[i] >= address)
            limit = MIN(limit, image->code_ends.items[i]);
    }
    return limit;
}

/* Code has no length. It ends where nothing falls through and no branch leads further. Data that a
 * branch jumps over is decoded too; if that hides the target, the branch is an exit. */
static void run_sweep(struct sweep *sweep)
{
    struct inst inst;

    while (sweep->address <= sweep->furthest && sweep->insts.count < MAX_CODE_OPS &&
           read_inst(sweep, &inst)) {
        array_push(&sweep->arena, &sweep->insts, inst);
        if (inst.size && opcode_has(inst.opcode, OPCODE_BRANCH))
            sweep->furthest = MAX(sweep->furthest, branch_address(sweep->address, &inst));
        sweep->address += MAX(inst.size, CODE_WORD_BYTES);
        if (sweep->stops_at_once)
            sweep->furthest = 0;
        else if (falls_through(&inst))
            sweep->furthest = MAX(sweep->furthest, sweep->address);
    }
}

/* The ops never move, so that a handler may keep a pointer into its own. */
static struct code *create_code(const struct sweep *sweep, uint64_t start, enum code_use use)
{
    struct code *code = arena_new_owner(struct code, arena);
    const struct code_image *image = sweep->image;

    code->target = sweep->gpu->options.target;
    code->approximation = sweep->gpu->options.approximation;
    code->base = image ? image->base : 0;
    code->rules = image ? image->rules : RULES_ALL;
    code->sgpr_count = SGPR_HARDWARE_COUNT;
    code->vgpr_count = INPUT_VGPRS;
    code->ops = arena_array(&code->arena, struct op, sweep->insts.count + 1);
    code->start = start;
    code->end = sweep->address;
    code->use = use;
    code->reaches_end = sweep->address <= sweep->furthest && sweep->insts.count < MAX_CODE_OPS;
    code->ends_unmapped = code->reaches_end && sweep->limit - code->end >= CODE_WORD_BYTES;
    if (!image || !image->listing) {
        uint8_t *bytes = arena_alloc(&code->arena, code->end - start);
        memory_read(&sweep->gpu->memory, start, bytes, code->end - start);
        code->bytes = bytes;
    }
    return code;
}

static struct op *add_op(struct code *code, uint64_t address, op_handler *run)
{
    struct op *op = &code->ops[code->op_count++];

    op->run = run;
    op->code = code;
    op->address = address;
    return op;
}

static void add_ops(const struct sweep *sweep, struct code *code)
{
    uint64_t address = code->start;
    uint32_t loads = 0, stores = 0;

    array_foreach (inst, &sweep->insts) {
        struct op *op = add_op(code, address, run_unknown);
        address += MAX(inst->size, CODE_WORD_BYTES);
        if (!inst->size) {
            memcpy(&op->word, code->bytes + (op->address - code->start), sizeof op->word);
            continue;
        }
        op->inst = *inst;
        op->valid = true;
        if (opcode_has(inst->opcode, OPCODE_STORE | OPCODE_ATOMIC))
            op->recent = RECENT_LOADS + stores++ % RECENT_STORES;
        else if (opcode_has(inst->opcode, OPCODE_LOAD))
            op->recent = loads++ % RECENT_LOADS;
        note_needs(code, op);
        op->is_supported = bind(sweep->gpu, op);
        if (!op->is_supported)
            op->run = run_unsupported;
    }
    add_op(code, address, code->reaches_end ? run_past_end : run_too_far);
}

static bool is_exit(const struct op *op)
{
    const enum opcode opcode = op->inst.opcode;

    return opcode == OP_s_icache_inv ||
           (opcode_has(opcode, OPCODE_ENDS_BLOCK) && !op->branch_target && !ends_wave(opcode) &&
            opcode != OP_s_trap);
}

static void link_branches(struct code *code)
{
    for (struct op *op = code->ops; op < code->ops + code->op_count; op++) {
        if (op->valid && opcode_has(op->inst.opcode, OPCODE_BRANCH))
            op->branch_target = code_op_at(code, branch_address(op->address, &op->inst));
        code->has_exits |= op->valid && is_exit(op);
    }
}

static void make_room_for_any_code(struct code *code)
{
    code->sgpr_count = MAX(code->sgpr_count, SGPR_HARDWARE_COUNT + WIDEST_OPERAND);
    code->vgpr_count = MAX(code->vgpr_count, VGPR_HARDWARE_COUNT + WIDEST_OPERAND);
    code->used_vgprs = code->vgpr_count;
}

struct code *code_decode(const struct gpu *gpu, const struct code_image *image, uint64_t address,
                         enum code_use use)
{
    struct sweep sweep = {
        gpu, image, address, address, code_limit(image, address), use == CODE_STEPPED};

    if (image && image->listing) /* all of it, for its registers are not bounded */
        sweep.furthest = sweep.limit;
    run_sweep(&sweep);
    if (!sweep.insts.count)
        return NULL;

    struct code *code = create_code(&sweep, address, use);
    add_ops(&sweep, code);
    arena_free(&sweep.arena);
    link_branches(code);
    code->own_vgprs = code->vgpr_count;
    if (code->has_exits || use == CODE_STEPPED)
        make_room_for_any_code(code);
    code->live_vgprs = code->used_vgprs;
    if (gpu->options.fast && use != CODE_STEPPED)
        code_chain(code);
    return code;
}

const struct op *code_op_at(const struct code *code, uint64_t address)
{
    uint32_t low = 0, high = code->op_count - !code->reaches_end;

    if (address < code->start || address > code->end)
        return NULL;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (code->ops[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return code->ops[low - 1].address == address ? &code->ops[low - 1] : NULL;
}

uint64_t op_encoding(const struct op *op)
{
    uint64_t encoding = 0;

    if (op->code->bytes)
        memcpy(&encoding, op->code->bytes + (op->address - op->code->start), op->inst.size);
    return encoding;
}
