/* Lays the blocks out, encodes them, and completes the program.
 *
 * A branch reaches 2^15 words. One that must go further computes its target from the PC, in a pair
 * of SGPRs above all the others; SCC is never live there. */
#include "compiler/gcn/encoding.h"
#include "compiler/gcn/finish/kernel.h"
#include "isa/codec.h"

enum { LONG_JUMP_WORDS = 5, CONSTANT_ALIGNMENT = 64 };

struct encoding {
    uint32_t words[MAX_INST_WORDS], count;
};

struct emitter {
    struct compilation *compilation;
    const struct mir *mir;
    uint32_t *starts; /* by block, in words; one more for the end */
    bool *far;        /* by block: its branch is a long one */
    struct operand pc;
    ARRAY(uint32_t) words;
    uint32_t instructions;
    struct encoding *encodings; /* by half the position */
    uint32_t saved_pc;          /* what the last s_getpc_b64 gave, in bytes */
};

static bool put_encoding(struct emitter *e, const struct encoding *encoding)
{
    for (uint32_t i = 0; i < encoding->count; i++)
        array_push(e->compilation->scratch, &e->words, encoding->words[i]);
    e->instructions++;
    return encoding->count;
}

static bool put(struct emitter *e, struct inst hw)
{
    struct encoding encoding;
    encoding.count = isa_encode(e->mir->target, &hw, encoding.words, e->compilation->error);
    return put_encoding(e, &encoding);
}

/* What does not depend on the layout is encoded only in the first round. */
static bool put_fixed(struct emitter *e, const struct mir_inst *inst)
{
    struct encoding *encoding = &e->encodings[inst->position / 2];
    if (!encoding->count)
        encoding->count =
            isa_encode(e->mir->target, &inst->hw, encoding->words, e->compilation->error);
    return put_encoding(e, encoding);
}

static bool put_long_branch(struct emitter *e, enum opcode op, uint32_t target)
{
    struct operand low = slice(e->pc, 0, 1), high = slice(e->pc, 1, 1);
    if (op != OP_s_branch && !put(e, (struct inst){inverse_branch(op), .simm = LONG_JUMP_WORDS}))
        return false;
    int32_t distance = 4 * (int32_t)(target - (e->words.count + 1));
    struct operand carry = mir_u32(e->mir, distance < 0 ? UINT32_MAX : 0);
    return put(e, (struct inst){OP_s_getpc_b64, .dst = e->pc}) &&
           put(e, (struct inst){OP_s_add_u32, .dst = low,
                                .src = {low, literal_operand((uint32_t)distance)}}) &&
           put(e, (struct inst){OP_s_addc_u32, .dst = high, .src = {high, carry}}) &&
           put(e, (struct inst){OP_s_setpc_b64, .src = {e->pc}});
}

static uint32_t constant_data_offset(const struct emitter *e)
{
    return (uint32_t)align_up(4 * (uint64_t)e->starts[e->mir->blocks.count], CONSTANT_ALIGNMENT);
}

static bool put_inst(struct emitter *e, const struct mir_inst *inst)
{
    struct program *program = e->compilation->program;
    struct source_line row = compilation_line(e->compilation, inst->line);
    row.offset = 4 * (uint64_t)e->words.count;
    if (row.line && (!program->lines.count || array_last(&program->lines)->line != row.line ||
                     array_last(&program->lines)->path != row.path))
        array_push(e->compilation->output, &program->lines, row);
    struct inst hw = inst->hw;
    if (hw.opcode == OP_s_getpc_b64)
        e->saved_pc = 4 * (e->words.count + 1);
    if (inst->flags & MIR_TO_CONSTANTS) {
        hw.src[1] = literal_operand(constant_data_offset(e) - e->saved_pc);
        return put(e, hw);
    }
    if (!inst->target)
        return put_fixed(e, inst);
    uint32_t target = e->starts[inst->target->index];
    if (e->far[inst->block->index])
        return put_long_branch(e, hw.opcode, target);
    hw.simm = (int16_t)(target - (e->words.count + 1));
    return put(e, hw);
}

/* Branches use the starts of the round before, which are right once no branch has grown. */
static bool put_blocks(struct emitter *e)
{
    e->words.count = e->instructions = e->compilation->program->lines.count = 0;
    mir_foreach_block (block, e->mir) {
        e->starts[block->index] = e->words.count;
        mir_foreach_inst (inst, block)
            if (!put_inst(e, inst))
                return false;
    }
    e->starts[e->mir->blocks.count] = e->words.count;
    return true;
}

static bool lengthen_branches(struct emitter *e)
{
    bool grew = false;
    mir_foreach_block (block, e->mir) {
        const struct mir_block *target = mir_branch_target(block);
        if (!target || e->far[block->index])
            continue;
        int32_t distance = (int32_t)(e->starts[target->index] - e->starts[block->index + 1]);
        e->far[block->index] = distance < INT16_MIN || distance > INT16_MAX;
        grew |= e->far[block->index];
    }
    return grew;
}

static void fill_program(const struct emitter *e)
{
    struct compilation *compilation = e->compilation;
    struct program *program = compilation->program;
    struct kernel *kernel = compilation->kernel;
    uint64_t size = 4 * (uint64_t)e->words.count;
    struct bytes data = e->mir->constant_data;
    kernel->code_size = size;
    program->image_size = data.size ? constant_data_offset(e) + data.size : size;
    program->image = arena_alloc(compilation->output, program->image_size);
    memcpy(program->image, e->words.items, size);
    array_push(compilation->output, &program->sections, (struct section){".text", 0, size, true});
    if (data.size) {
        memcpy(program->image + constant_data_offset(e), data.data, data.size);
        array_push(compilation->output, &program->sections,
                   (struct section){".rodata", constant_data_offset(e), data.size});
    }
    array_push(compilation->output, &program->symbols,
               (struct symbol){kernel->name, 0, size, true});
    compilation->stats =
        (struct compile_stats){e->instructions, kernel->vgprs, kernel->sgprs, e->mir->spills};
}

bool gcn_emit(struct compilation *compilation)
{
    struct mir *mir = mir_of(compilation);
    const uint32_t positions = mir_number(mir);
    uint32_t sgprs = mir_registers_used(mir, BANK_SGPR);
    struct emitter e = {
        .compilation = compilation,
        .mir = mir,
        .starts = arena_array(compilation->scratch, uint32_t, mir->blocks.count + 1),
        .far = arena_array(compilation->scratch, bool, mir->blocks.count),
        .encodings = arena_array(compilation->scratch, struct encoding, positions / 2),
        .pc = sgpr_operand((uint32_t)align_up(sgprs, 2), 2),
    };
    bool encoded = put_blocks(&e);
    while (encoded && lengthen_branches(&e)) {
        sgprs = e.pc.value + e.pc.dwords;
        encoded = put_blocks(&e);
    }
    bool looks_ahead = mir->blocks.count > 1 || mir->constant_data.size;
    if (!encoded || (looks_ahead && !put_blocks(&e)))
        return fail_in(compilation->error, "%s: internal error", compilation->path);
    mir_finish_kernel(mir, compilation->kernel, sgprs, mir_registers_used(mir, BANK_VGPR));
    fill_program(&e);
    return true;
}
