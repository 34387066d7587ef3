/* Making machine IR: registers, constants, blocks and instructions. */
#include "compiler/gcn/mir.h"

#include "isa/descriptor.h"

struct operand mir_u32(const struct mir *mir, uint32_t value)
{
    return constant_operand(value, TYPE_B32, mir->target->gfx);
}

uint32_t constant_u32(struct operand constant)
{
    bool literal = constant.kind == OPERAND_LITERAL;
    return literal ? constant.value : (uint32_t)inline_value(constant.value, TYPE_B32);
}

struct operand mir_inline64(const struct mir *mir, uint64_t bits)
{
    struct operand operand = {.kind = OPERAND_INLINE, .dwords = 2};
    return inline_find(bits, TYPE_F64, mir->target->gfx, &operand.value) ? operand : NO_OPERAND;
}

struct operand mir_dword(const struct mir *mir, struct operand operand, uint32_t index)
{
    if (is_register(operand))
        return slice(operand, index, 1);
    if (operand.dwords < 2)
        return operand;
    return mir_u32(mir, (uint32_t)(inline_value(operand.value, TYPE_F64) >> 32 * index));
}

static void print_stage(const struct compilation *compilation, struct text *text)
{
    mir_print(text, mir_of(compilation));
}

static bool validate_stage(const struct compilation *compilation, struct error *error)
{
    return mir_validate(mir_of(compilation), error);
}

struct mir *mir_create(struct compilation *compilation)
{
    struct mir *mir = arena_new(compilation->arena, struct mir);
    bool hsa = compilation->options->environment == ENV_HSA;
    *mir = (struct mir){
        .arena = compilation->arena,
        .target = &compilation->options->target,
        .mode = MODE_GRAPHICS_DEFAULT | (hsa ? MODE_IEEE : 0),
    };
    compilation->machine = (struct machine_stage){mir, print_stage, validate_stage};
    for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
        array_reserve(mir->arena, &mir->registers[bank], 2 * first_virtual(bank));
        for (uint32_t n = 0; n < first_virtual(bank); n++)
            array_push(mir->arena, &mir->registers[bank], (struct mir_register){n, 1});
    }
    return mir;
}

struct mir_block *mir_new_block(struct mir *mir)
{
    return arena_new(mir->arena, struct mir_block);
}

void mir_append_block(struct mir *mir, struct mir_block *block)
{
    block->index = mir->blocks.count;
    array_push(mir->arena, &mir->blocks, block);
}

static struct operand register_operand(enum bank bank, uint32_t number, uint32_t dwords)
{
    return bank == BANK_VGPR ? vgpr_operand(number, dwords) : sgpr_operand(number, dwords);
}

/* SGPR tuples are aligned, virtual ones too so that they pass the encoder's checks. */
static uint32_t first_aligned(enum bank bank, uint32_t number, uint32_t dwords)
{
    return (uint32_t)align_up(number, tuple_alignment(bank, dwords));
}

struct operand mir_new_register(struct mir *mir, enum bank bank, uint32_t dwords)
{
    uint32_t first = first_aligned(bank, mir->registers[bank].count, dwords);
    for (uint32_t n = mir->registers[bank].count; n < first + dwords; n++) {
        struct mir_register reg = {.first = MIN(n, first), .dwords = n < first ? 1 : dwords};
        array_push(mir->arena, &mir->registers[bank], reg);
    }
    return register_operand(bank, first, dwords);
}

struct operand mir_fix_register(struct mir *mir, enum bank bank, uint32_t dwords, bool reserved)
{
    uint32_t first = first_aligned(bank, mir->fixed[bank], dwords);
    mir->fixed[bank] = first + dwords;
    for (uint32_t i = 0; i < dwords; i++)
        mir->registers[bank].items[first + i].reserved = reserved;
    return register_operand(bank, first, dwords);
}

void mir_end_inputs(struct mir *mir)
{
    memcpy(mir->inputs, mir->fixed, sizeof mir->inputs);
    if (!mir->scratch_descriptor.kind)
        return;
    mir->scratch_offset = mir_fix_register(mir, BANK_SGPR, 1, true);
    for (uint32_t i = 0; i < BUFFER_DESCRIPTOR_DWORDS; i++)
        mir->registers[BANK_SGPR].items[i].reserved = true;
}

struct mir_builder mir_before(struct mir *mir, struct mir_inst *inst)
{
    return (struct mir_builder){mir, inst->block, inst, inst->line};
}

struct mir_builder mir_after(struct mir *mir, struct mir_inst *inst)
{
    return (struct mir_builder){mir, inst->block, inst->next, inst->line};
}

struct mir_builder mir_at_start(struct mir *mir, struct mir_block *block)
{
    return (struct mir_builder){mir, block, block->first, block->first ? block->first->line : 0};
}

struct mir_builder mir_before_branch(struct mir *mir, struct mir_block *block)
{
    if (!block->last)
        return mir_at_start(mir, block);
    return block->last->target ? mir_before(mir, block->last) : mir_after(mir, block->last);
}

struct mir_builder mir_after_rejoining(struct mir *mir, struct mir_inst *inst)
{
    if (inst->block->all_lanes && !inst->target)
        return mir_after(mir, inst);
    uint32_t index = inst->block->index + 1;
    while (!mir->blocks.items[index]->all_lanes)
        index++;
    return mir_at_start(mir, mir->blocks.items[index]);
}

void mir_insert(struct mir_builder *b, struct mir_inst *inst)
{
    inst->block = b->block;
    inst->next = b->before;
    inst->prev = b->before ? b->before->prev : b->block->last;
    *(inst->prev ? &inst->prev->next : &b->block->first) = inst;
    *(inst->next ? &inst->next->prev : &b->block->last) = inst;
}

void mir_remove(struct mir_inst *inst)
{
    *(inst->prev ? &inst->prev->next : &inst->block->first) = inst->next;
    *(inst->next ? &inst->next->prev : &inst->block->last) = inst->prev;
}

struct mir_inst *mir_emit(struct mir_builder *b, struct inst hw)
{
    struct mir_inst *inst = arena_new(b->mir->arena, struct mir_inst);
    inst->hw = hw;
    inst->line = b->line;
    mir_insert(b, inst);
    return inst;
}

struct mir_inst *mir_emit_alu(struct mir_builder *b, enum opcode op, struct operand dst,
                              const struct operand src[4])
{
    const struct opcode_info *info = opcode_info(op);
    struct inst hw = {.opcode = op, .src = {src[0], src[1], src[2], src[3]}};
    if (info->dst) {
        bool scalar = format_is_salu(info->format) || opcode_has(op, OPCODE_SCALAR_DST);
        enum bank bank = scalar ? BANK_SGPR : BANK_VGPR;
        hw.dst = dst.kind ? dst : mir_new_register(b->mir, bank, type_dwords(info->dst));
    }
    if (info->sdst)
        hw.sdst = dst.kind && !info->dst ? dst : mir_new_register(b->mir, BANK_SGPR, 2);
    struct mir_inst *inst = mir_emit(b, hw);
    if (opcode_has(op, OPCODE_READS_SCC))
        inst->flags |= MIR_GLUED;
    return inst;
}

struct mir_inst *mir_branch(struct mir_builder *b, enum opcode op, struct mir_block *target)
{
    struct mir_inst *inst = mir_op_to(b, op, NO_OPERAND, NO_OPERAND);
    inst->target = target;
    return inst;
}

static bool is_aligned_pair(struct operand operand, uint32_t first)
{
    return is_constant(operand) || (is_sgpr(operand) && (operand.value + first) % 2 == 0);
}

void mir_copy(struct mir_builder *b, struct operand dst, struct operand src)
{
    enum opcode op = is_vgpr(dst)   ? OP_v_mov_b32
                     : is_vgpr(src) ? OP_v_readfirstlane_b32
                                    : OP_s_mov_b32;
    for (uint32_t i = 0; i < dst.dwords; i++) {
        if (i + 1 < dst.dwords && is_aligned_pair(dst, i) && is_aligned_pair(src, i)) {
            mir_op_to(b, OP_s_mov_b64, slice(dst, i, 2), is_sgpr(src) ? slice(src, i, 2) : src);
            i++;
        } else {
            mir_op_to(b, op, slice(dst, i, 1), mir_dword(b->mir, src, i));
        }
    }
}

struct operand mir_copy_to_bank(struct mir_builder *b, enum bank bank, struct operand src)
{
    struct operand copy = mir_new_register(b->mir, bank, src.dwords);
    mir_copy(b, copy, src);
    return copy;
}

struct mir_inst *mir_vector_add(struct mir_builder *b, struct operand x, struct operand y)
{
    enum opcode op = opcode_exists(OP_v_add_u32, b->mir->target) ? OP_v_add_u32 : OP_v_add_co_u32;
    return mir_op_to(b, op, NO_OPERAND, x, y);
}

bool mir_rewrite(const struct compilation *compilation, mir_rewriter *rewriter)
{
    bool progress = false;
    mir_foreach_block (block, mir_of(compilation))
        mir_foreach_inst (inst, block)
            progress |= rewriter(compilation, inst);
    return progress;
}
