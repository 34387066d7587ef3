/* Loads, stores, atomics and images. Buffer offsets are left whole, for split-buffer-offset, and
 * coherence is left as a flag, for legalize-memory. */
#include "compiler/gcn/select/selector.h"
#include "isa/descriptor.h"

/* The sources of a vector memory instruction. */
enum { ADDRESS, DATA, RESOURCE, SOFFSET, SAMPLER = SOFFSET };

enum { KIND_FLAGS = OPCODE_LOAD | OPCODE_STORE | OPCODE_ATOMIC };

static const enum atomic_op atomic_ops[] = {
    [IR_ATOMIC_ADD] = ATOMIC_ADD,
    [IR_ATOMIC_SUB] = ATOMIC_SUB,
    [IR_ATOMIC_IMIN] = ATOMIC_SMIN,
    [IR_ATOMIC_UMIN] = ATOMIC_UMIN,
    [IR_ATOMIC_IMAX] = ATOMIC_SMAX,
    [IR_ATOMIC_UMAX] = ATOMIC_UMAX,
    [IR_ATOMIC_AND] = ATOMIC_AND,
    [IR_ATOMIC_OR] = ATOMIC_OR,
    [IR_ATOMIC_XOR] = ATOMIC_XOR,
    [IR_ATOMIC_SWAP] = ATOMIC_SWAP,
    [IR_ATOMIC_COMPARE_SWAP] = ATOMIC_CMPSWAP,
};

/* What is wanted of a row of the opcode table. */
struct access {
    uint32_t kind; /* one of KIND_FLAGS */
    uint32_t bytes, flags;
    enum atomic_op atomic;
    bool returns;
};

/* Searches from a format's first row. */
static enum opcode find_opcode(enum opcode first, struct access wanted)
{
    for (enum opcode op = first;; op++) {
        const struct opcode_info *info = opcode_info(op);
        bool image = info->format == FORMAT_MIMG;
        if ((info->flags & KIND_FLAGS) == wanted.kind && info->access == wanted.flags &&
            info->atomic == wanted.atomic && (image || info->bytes == wanted.bytes) &&
            (info->format != FORMAT_DS || !!info->dst == wanted.returns))
            return op;
    }
}

static struct access access_of(const struct ir_inst *inst, enum ir_atomic atomic, uint32_t bytes)
{
    if (inst->op == IR_ATOMIC || inst->op == IR_IMAGE_ATOMIC)
        return (struct access){OPCODE_ATOMIC, inst->bit_size / 8, 0, atomic_ops[atomic],
                               inst->uses != NULL};
    bool loads = inst->bit_size;
    return (struct access){loads ? OPCODE_LOAD : OPCODE_STORE, bytes, .returns = loads};
}

static struct mir_inst *emit_access(struct selector *s, struct inst hw, uint32_t ir_access)
{
    hw.memory.slc = ir_access & IR_ACCESS_STREAMING && opcode_has(hw.opcode, KIND_FLAGS) &&
                    format_is_vmem(opcode_info(hw.opcode)->format);
    struct mir_inst *machine = mir_emit(&s->b, hw);
    if (ir_access & IR_ACCESS_READ_ONLY)
        machine->flags |= MIR_REORDERABLE;
    if (ir_access & IR_ACCESS_COHERENT)
        machine->flags |= MIR_COHERENT;
    if (ir_access & IR_ACCESS_VOLATILE)
        machine->flags |= MIR_COHERENT | MIR_VOLATILE;
    return machine;
}

/* Fills in the data and the result of a vector memory instruction. */
static void attach_data(struct selector *s, const struct ir_inst *inst, struct inst *hw)
{
    const struct opcode_info *info = opcode_info(hw->opcode);
    uint32_t dwords = inst->bit_size == 64 ? 2 : inst->components;
    if (info->atomic == ATOMIC_CMPSWAP) {
        struct operand both[4];
        for (uint32_t i = 0; i < 2 * dwords; i++)
            both[i] = select_component(s, ir_src(inst, 2 + i / dwords), i % dwords);
        hw->src[DATA] = select_gather(s, BANK_VGPR, both, 2 * dwords);
    } else if (info->flags & (OPCODE_STORE | OPCODE_ATOMIC)) {
        hw->src[DATA] = select_tuple(s, BANK_VGPR, ir_src(inst, 2));
    }
    if (!inst->uses && info->flags & (OPCODE_STORE | OPCODE_ATOMIC))
        return;
    hw->memory.glc = info->atomic;
    hw->dst = mir_new_register(s->mir, BANK_VGPR, dwords);
}

/* Takes the constant addend out of an offset, where the sum cannot wrap or that does not matter. */
static uint32_t peel_constant(const struct selector *s, const struct ir_inst **offset,
                              bool may_wrap, uint32_t limit)
{
    const struct ir_inst *whole = *offset;
    if (ir_is_const(whole) && whole->bits <= limit) {
        *offset = NULL;
        return (uint32_t)whole->bits;
    }
    for (uint32_t i = 0; whole->op == IR_IADD && i < 2; i++) {
        const struct ir_inst *term = ir_src(whole, i);
        if (ir_is_const(term) && term->bits <= limit &&
            (may_wrap || select_cannot_wrap(s, whole))) {
            *offset = ir_src(whole, !i);
            return (uint32_t)term->bits;
        }
    }
    return 0;
}

bool select_is_scalar_load(const struct ir_inst *inst)
{
    if (inst->op != IR_LOAD || inst->divergent)
        return false;
    const struct ir_memory *memory = &inst->memory;
    if (memory->space == IR_SPACE_PUSH || memory->space == IR_SPACE_TABLE)
        return true;
    return (ir_is_range_checked(memory->space) || memory->space == IR_SPACE_GLOBAL) &&
           memory->access & IR_ACCESS_READ_ONLY && memory->bytes >= 4 &&
           (memory->align >= 4 || memory->bytes > 16);
}

static struct operand scalar_base(struct selector *s, const struct ir_inst *inst)
{
    if (inst->memory.space == IR_SPACE_PUSH)
        return s->inputs.push_pointer;
    if (inst->memory.space == IR_SPACE_TABLE)
        return s->inputs.table_pointer;
    if (inst->memory.space == IR_SPACE_CONSTANT)
        return s->inputs.constant_descriptor;
    return select_tuple(s, BANK_SGPR, ir_src(inst, 0));
}

/* Drivers keep a page mapped after each buffer, and a load takes up to 64 bytes. */
enum { SAFE_SCALAR_OFFSET = 4096 - 64 };

static struct operand scalar_load(struct selector *s, const struct ir_inst *inst, uint32_t first,
                                  uint32_t dwords)
{
    enum gfx_level gfx = s->mir->target->gfx;
    uint32_t flags = ir_is_range_checked(inst->memory.space) ? ACCESS_BUFFER : 0;
    struct inst hw = {
        .opcode = find_opcode(OP_s_load_dword, (struct access){OPCODE_LOAD, 4 * dwords, flags}),
        .dst = mir_new_register(s->mir, BANK_SGPR, dwords),
        .src = {scalar_base(s, inst)},
    };
    const struct ir_inst *rest = ir_src(inst, 1);
    uint32_t constant = peel_constant(s, &rest, false, INT32_MAX) + 4 * first;
    bool may_fault = flags && (rest || constant > SAFE_SCALAR_OFFSET) &&
                     target_has(s->mir->target, QUIRK_SMEM_FETCHES_OUT_OF_RANGE);
    if (constant % 4 == 0 && offset_fits(hw.opcode, constant, gfx) && !may_fault &&
        (!rest || target_has(s->mir->target, FEATURE_SMEM_OFFSET_SUM))) {
        hw.memory.offset = constant;
        hw.memory.has_offset = constant || !rest;
        hw.src[1] = rest ? select_tuple(s, BANK_SGPR, rest) : NO_OPERAND;
    } else {
        hw.src[1] = select_tuple(s, BANK_SGPR, ir_src(inst, 1));
        if (first)
            hw.src[1] = mir_op(&s->b, OP_s_add_u32, hw.src[1], mir_u32(s->mir, 4 * first));
        if (may_fault) /* num_records is still out of range */
            hw.src[1] = mir_op(&s->b, OP_s_min_u32, hw.src[1], mir_dword(s->mir, hw.src[0], 2));
    }
    return emit_access(s, hw, IR_ACCESS_READ_ONLY)->hw.dst;
}

static struct operand select_scalar_load(struct selector *s, const struct ir_inst *inst)
{
    struct operand result = select_preloaded(s, inst);
    if (result.kind)
        return result;
    if (inst->components != 3)
        return scalar_load(s, inst, 0, inst->components);
    if (ir_is_range_checked(inst->memory.space)) /* reading too much is harmless there */
        return slice(scalar_load(s, inst, 0, 4), 0, 3);
    result = mir_new_register(s->mir, BANK_SGPR, 3);
    mir_copy(&s->b, slice(result, 0, 2), scalar_load(s, inst, 0, 2));
    mir_copy(&s->b, slice(result, 2, 1), scalar_load(s, inst, 2, 1));
    return result;
}

static struct operand select_lds(struct selector *s, const struct ir_inst *inst,
                                 struct access access)
{
    const struct target *target = s->mir->target;
    /* Two halves need less alignment than the whole, but have only 8 bits for their offsets. */
    bool pair = access.kind != OPCODE_ATOMIC && access.bytes > 4 &&
                (inst->memory.align < access.bytes ||
                 (access.bytes == 16 && !opcode_exists(OP_ds_read_b128, target)));
    uint32_t dwords = (uint32_t)divide_up(access.bytes, 4), half = access.bytes / 2;
    const struct ir_inst *rest = ir_src(inst, 1);
    bool may_wrap = !target_has(target, QUIRK_DS_NEGATIVE_BASE) ||
                    bug_injected(s->compilation, BUG_DS_NEGATIVE_BASE);
    uint32_t offset = peel_constant(s, &rest, may_wrap, pair ? half * (UINT8_MAX - 1) : UINT16_MAX);
    if (pair && offset % half) {
        rest = ir_src(inst, 1);
        offset = 0;
    }
    struct inst hw = {.src = {rest ? select_value(s, rest) : mir_u32(s->mir, 0)}};
    hw.memory.offset = pair ? offset / half : offset;
    if (access.kind != OPCODE_LOAD)
        hw.src[1] = select_tuple(s, BANK_VGPR, ir_src(inst, 2));
    if (pair) {
        hw.memory.offset1 = (uint8_t)(offset / half + 1);
        access.bytes = half;
        access.flags = ACCESS_PAIR;
    }
    if (pair && access.kind == OPCODE_STORE) {
        hw.src[2] = slice(hw.src[1], dwords / 2, dwords / 2);
        hw.src[1].dwords /= 2;
    }
    if (access.atomic == ATOMIC_CMPSWAP) {
        access.atomic = ATOMIC_CMPST;
        hw.src[2] = hw.src[1];
        hw.src[1] = select_tuple(s, BANK_VGPR, ir_src(inst, 3));
    }
    access.returns |= access.atomic == ATOMIC_SWAP;
    hw.opcode = find_opcode(OP_ds_add_u32, access);
    if (access.returns)
        hw.dst = mir_new_register(s->mir, BANK_VGPR, dwords);
    return emit_access(s, hw, inst->memory.access & IR_ACCESS_VOLATILE)->hw.dst;
}

static struct operand raw_descriptor(struct selector *s, struct operand base, uint32_t bytes)
{
    struct buffer_descriptor descriptor = {.num_records = bytes, .format = {DFMT_32, NFMT_FLOAT}};
    uint32_t words[BUFFER_DESCRIPTOR_DWORDS];
    buffer_descriptor_pack(s->mir->target->gfx, &descriptor, words);
    struct operand dwords[] = {mir_dword(s->mir, base, 0), mir_dword(s->mir, base, 1),
                               mir_u32(s->mir, words[2]), mir_u32(s->mir, words[3])};
    return select_gather(s, BANK_SGPR, dwords, BUFFER_DESCRIPTOR_DWORDS);
}

struct operand select_constant_descriptor(struct selector *s)
{
    struct operand pc = mir_op(&s->b, OP_s_getpc_b64, NO_OPERAND);
    struct operand base = mir_new_register(s->mir, BANK_SGPR, 2);
    mir_op_to(&s->b, OP_s_add_u32, slice(base, 0, 1), slice(pc, 0, 1), mir_u32(s->mir, INT32_MAX))
        ->flags |= MIR_TO_CONSTANTS;
    mir_op_to(&s->b, OP_s_addc_u32, slice(base, 1, 1), slice(pc, 1, 1), mir_u32(s->mir, 0));
    s->mir->constant_data = ir_constant_data(s->shader);
    return raw_descriptor(s, base, (uint32_t)s->mir->constant_data.size);
}

/* Buffers, scratch, and the push constants and descriptors that lanes index differently. */
static struct inst buffer_access(struct selector *s, const struct ir_inst *inst,
                                 struct access access)
{
    struct inst hw = {
        .opcode = find_opcode(OP_buffer_load_format_x, access),
        .src = {[ADDRESS] = select_src(s, inst, 1), [SOFFSET] = mir_u32(s->mir, 0)},
        .memory.offen = true,
    };
    if (inst->memory.space == IR_SPACE_SCRATCH) {
        hw.src[RESOURCE] = s->mir->scratch_descriptor;
        hw.src[SOFFSET] = s->mir->scratch_offset;
    } else if (ir_is_range_checked(inst->memory.space)) {
        hw.src[RESOURCE] = scalar_base(s, inst);
    } else {
        hw.src[RESOURCE] = raw_descriptor(s, scalar_base(s, inst), UINT32_MAX);
    }
    return hw;
}

/* MUBUF takes 64-bit addresses up to gfx7; gfx8 has only FLAT, with no offset. */
static struct inst global_access(struct selector *s, const struct ir_inst *inst,
                                 struct access access)
{
    static const enum opcode first_rows[] = {OP_buffer_load_format_x, OP_buffer_load_format_x,
                                             OP_flat_load_ubyte, OP_global_load_ubyte};
    enum gfx_level gfx = s->mir->target->gfx;
    struct inst hw = {.opcode = find_opcode(first_rows[gfx], access)};
    struct operand address = select_src(s, inst, 0);
    uint32_t offset = (uint32_t)ir_src(inst, 1)->bits;
    if (offset_fits(hw.opcode, offset, gfx)) {
        hw.memory.offset = offset;
    } else {
        struct operand wide[] = {mir_u32(s->mir, offset), mir_u32(s->mir, 0)};
        address = select_add64(s, address, select_gather(s, BANK_SGPR, wide, 2), false);
    }
    hw.src[ADDRESS] = address;
    if (target_has(s->mir->target, FEATURE_ADDR64)) {
        hw.src[RESOURCE] = raw_descriptor(s, mir_inline64(s->mir, 0), UINT32_MAX);
        hw.src[SOFFSET] = mir_u32(s->mir, 0);
        hw.memory.addr64 = true;
    } else if (opcode_info(hw.opcode)->format == FORMAT_GLOBAL && is_sgpr(address)) {
        hw.src[ADDRESS] = mir_u32(s->mir, 0);
        hw.src[RESOURCE] = address;
    }
    return hw;
}

struct operand select_memory(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_memory *memory = &inst->memory;
    struct access access = access_of(inst, memory->atomic, memory->bytes);
    if (select_is_scalar_load(inst))
        return select_scalar_load(s, inst);
    if (memory->space == IR_SPACE_SHARED)
        return select_lds(s, inst, access);
    struct inst hw = memory->space == IR_SPACE_GLOBAL ? global_access(s, inst, access)
                                                      : buffer_access(s, inst, access);
    attach_data(s, inst, &hw);
    struct mir_inst *machine = emit_access(s, hw, memory->access);
    if (memory->space == IR_SPACE_SCRATCH)
        machine->flags |= MIR_PRIVATE;
    return hw.dst;
}

static enum opcode image_opcode(const struct ir_inst *inst)
{
    static const uint32_t sampler_flags[][2] = {
        {IR_IMAGE_OFFSET, ACCESS_OFFSET},       {IR_IMAGE_BIAS, ACCESS_BIAS},
        {IR_IMAGE_COMPARE, ACCESS_COMPARE},     {IR_IMAGE_GRADIENT, ACCESS_DERIV},
        {IR_IMAGE_LEVEL, ACCESS_LOD},           {IR_IMAGE_CLAMP, ACCESS_LOD_CLAMP},
        {IR_IMAGE_LEVEL_ZERO, ACCESS_LOD_ZERO},
    };
    const struct ir_image *image = &inst->image;
    struct access access = access_of(inst, image->atomic, 4 * count_bits(image->mask));
    if (inst->op == IR_IMAGE_SIZE || inst->op == IR_IMAGE_LOD)
        return inst->op == IR_IMAGE_SIZE ? OP_image_get_resinfo : OP_image_get_lod;
    if (image->flags & IR_IMAGE_BUFFER) {
        access.flags = access.atomic ? 0 : ACCESS_FORMAT;
        return find_opcode(OP_buffer_load_format_x, access);
    }
    if (inst->op == IR_IMAGE_SAMPLE || inst->op == IR_IMAGE_GATHER) {
        access.flags = ACCESS_SAMPLER | (inst->op == IR_IMAGE_GATHER ? ACCESS_GATHER : 0);
        for (uint32_t i = 0; i < COUNT_OF(sampler_flags); i++)
            access.flags |= image->flags & sampler_flags[i][0] ? sampler_flags[i][1] : 0;
    } else if (image->flags & IR_IMAGE_LEVEL) {
        access.flags = ACCESS_MIP;
    }
    return find_opcode(OP_image_load, access);
}

struct operand select_image(struct selector *s, const struct ir_inst *inst)
{
    const struct ir_image *image = &inst->image;
    struct inst hw = {.opcode = image_opcode(inst)};
    const struct opcode_info *info = opcode_info(hw.opcode);
    hw.src[RESOURCE] = select_tuple(s, BANK_SGPR, ir_src(inst, 0));
    hw.src[ADDRESS] = select_tuple(s, BANK_VGPR, ir_src(inst, 1));
    attach_data(s, inst, &hw);
    uint32_t access = image->access;
    if (image->flags & IR_IMAGE_BUFFER) {
        hw.src[SOFFSET] = mir_u32(s->mir, 0);
        hw.memory.idxen = true;
    } else {
        bool samples = info->access & ACCESS_SAMPLER;
        hw.src[SAMPLER] = samples ? select_tuple(s, BANK_SGPR, ir_src(inst, 2)) : NO_OPERAND;
        hw.memory.dmask = (uint8_t)(info->atomic ? low_mask(hw.src[DATA].dwords) : image->mask);
        hw.memory.da = image->flags & IR_IMAGE_ARRAY;
        hw.memory.unorm = !samples;
        if (samples || inst->op == IR_IMAGE_SIZE)
            access |= IR_ACCESS_READ_ONLY;
    }
    return emit_access(s, hw, access)->hw.dst;
}
