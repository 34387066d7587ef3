#include "sim/engine/jit/translator/access.h"

#include "sim/exec/valu/modifiers.h"

enum { ACCESS_WEIGHT = 6 }; /* an access costs as much as that many other ops */

uint32_t access_places(const struct opcode_info *info)
{
    return info->access & ACCESS_PAIR ? 2 : 1;
}

static uint32_t ds_offset(const struct inst *inst, uint32_t n)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    if (!(info->access & ACCESS_PAIR))
        return (uint32_t)inst->memory.offset;
    return (n ? inst->memory.offset1 : (uint32_t)inst->memory.offset) * info->bytes *
           (info->access & ACCESS_ST64 ? 64 : 1);
}

uint32_t access_misalignment(const struct target *target, const struct opcode_info *info)
{
    if (info->format == FORMAT_DS && !target_has(target, FEATURE_UNALIGNED_DS_ACCESS))
        return (info->bytes == 12 ? 16 : info->bytes) - 1;
    if (info->format == FORMAT_MUBUF && !target_has(target, FEATURE_UNALIGNED_BUFFER_ACCESS))
        return MIN(info->bytes, 4) - 1;
    return 0;
}

static bool is_plain(const struct target *target, const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);
    const struct memory_fields *fields = &inst->memory;
    const bool has_family = info->format == FORMAT_FLAT || info->format == FORMAT_GLOBAL ||
                            info->format == FORMAT_MUBUF || info->format == FORMAT_DS;

    for (size_t n = 0; n < COUNT_OF(inst->src); n++) {
        if (operands_overlap(inst->src[n], EXEC_OPERAND))
            return false;
    }
    return has_family && info->flags & (OPCODE_LOAD | OPCODE_STORE) && info->bytes &&
           !(info->access & ~(ACCESS_SIGNED | ACCESS_PAIR | ACCESS_ST64)) && !fields->glc &&
           !fields->lds && !fields->gds && !fields->tfe && !fields->idxen &&
           !alu_reads_status(inst) &&
           !((info->format == FORMAT_DS || fields->addr64) &&
             ds_offset(inst, 0) & access_misalignment(target, info));
}

static uint32_t spaces_of(const struct opcode_info *info)
{
    return info->format == FORMAT_DS     ? SPACE_LDS
           : info->format == FORMAT_FLAT ? SPACE_GLOBAL | SPACE_LDS
                                         : SPACE_GLOBAL;
}

bool access_expects_scratch(const struct emitter *e, const struct op *op)
{
    return e->request->has_scratch && !op->inst.memory.addr64 &&
           opcode_info(op->inst.opcode)->format == FORMAT_MUBUF &&
           has_register(&e->facts[op - e->code->ops].scratch_words, op->inst.src[2].value + 3);
}

bool access_streams(const struct emitter *e, const struct op *op)
{
    return opcode_info(op->inst.opcode)->format != FORMAT_DS && !access_expects_scratch(e, op);
}

/* Where lanes collide, it matters that a pair's first is stored for the whole wave before its
 * second. */
bool access_may_be_block(const struct emitter *e, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    return op->is_supported && is_plain(&e->code->target, &op->inst) &&
           !(info->flags & OPCODE_STORE && access_places(info) > 1) &&
           !(info->bytes > 4 && access_expects_scratch(e, op));
}

/* So it does for a buffer's dwords, if any lane is out of range. */
bool access_may_be_scattered(const struct emitter *e, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    return access_may_be_block(e, op) &&
           !(info->flags & OPCODE_STORE && info->format == FORMAT_MUBUF && info->bytes > 4 &&
             !op->inst.memory.addr64);
}

/* Slices run one after another, so no lane may be able to see another's store. A workgroup's guards
 * see to that. */
enum fit access_fit(const struct emitter *e, const struct op *op)
{
    const struct segment *segment = &e->segment;
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const uint32_t earlier = segment->stored | (info->flags & OPCODE_STORE ? segment->loaded : 0);

    return segment_takes_vector_op(e, op, NEED_NOTHING) &&
                   (e->is_group || !(earlier & spaces_of(info)))
               ? FITS
               : FITS_NEXT_SEGMENT;
}

void access_enter_loop(struct emitter *e, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);

    segment_enter_loop(e, op);
    e->segment.vector_ops += ACCESS_WEIGHT - 1;
    *(info->flags & OPCODE_STORE ? &e->segment.stored : &e->segment.loaded) |= spaces_of(info);
}

static LLVMValueRef plus_offset(const struct emitter *e, LLVMValueRef base, int64_t offset)
{
    return LLVMBuildAdd(e->before, base, ir_i64(e, (uint64_t)offset), "");
}

static struct window buffer_window(struct emitter *e, const struct op *op)
{
    const struct inst *inst = &op->inst;
    const bool addr64 = inst->memory.addr64, scratch = access_expects_scratch(e, op);
    const uint32_t first = inst->src[2].value, offset = (uint32_t)inst->memory.offset;
    LLVMValueRef extent = library_call(
        e, e->before, "buffer_extent",
        VALUES(e->wave, ir_i32(e, e->code->target.chip), ir_i32(e, e->code->target.gfx),
               sgpr_read(e, first, 1), sgpr_read(e, first + 1, 1), sgpr_read(e, first + 2, 1),
               sgpr_read(e, first + 3, 1), scalar_read(e, inst->src[3], TYPE_B32),
               ir_i32(e, addr64), ir_i32(e, scratch)));

    return (struct window){
        plus_offset(e, ir_member(e->before, extent, 0), addr64 ? inst->memory.offset : 0),
        ir_member(e->before, extent, 1),
        addr64    ? 0
        : scratch ? offset / 4 * VGPR_BYTES
                  : offset,
        !scratch};
}

static struct window lds_window(struct emitter *e, const struct op *op, uint32_t place)
{
    const struct target *target = &e->code->target;
    struct segment *segment = &e->segment;
    LLVMValueRef m0 =
        inst_reads(target, &op->inst, M0_OPERAND) ? sgpr_read(e, SGPR_M0, 1) : ir_i32(e, 0);

    if (m0 != segment->lds_m0) {
        segment->lds_m0 = m0;
        segment->lds = ir_load(e, e->before, e->i64, e->group, offsetof(struct group, lds));
        segment->lds_limit = ir_resize(
            e->before,
            library_call(e, e->before, "lds_limit", VALUES(e->group, ir_i32(e, target->chip), m0)),
            e->i64);
    }
    return (struct window){segment->lds, segment->lds_limit, ds_offset(&op->inst, place)};
}

struct window access_window(struct emitter *e, const struct op *op, uint32_t place)
{
    const struct inst *inst = &op->inst;
    const enum format format = opcode_info(inst->opcode)->format;

    if (format == FORMAT_MUBUF)
        return buffer_window(e, op);
    if (format == FORMAT_DS)
        return lds_window(e, op, place);
    return (struct window){
        plus_offset(e, scalar_read(e, inst->src[2], TYPE_B64), inst->memory.offset),
        ir_i64(e, UINT32_MAX)};
}

LLVMValueRef access_swizzle(const struct emitter *e, LLVMBuilderRef at, const struct op *op,
                            LLVMValueRef offsets)
{
    return library_call(e, at, "swizzle",
                        VALUES(offsets, ir_i32(e, (uint32_t)op->inst.memory.offset % 4),
                               ir_i32(e, opcode_info(op->inst.opcode)->bytes)));
}

struct slice access_read(struct emitter *e, struct operand registers, uint32_t n)
{
    return registers.kind == OPERAND_VGPR && n < registers.dwords
               ? vgpr_read(e, registers.value + n)->lanes
               : slice_of_zeros(e);
}

LLVMValueRef access_gather(const struct emitter *e, LLVMValueRef origin, LLVMValueRef offsets,
                           uint32_t bytes, bool streams)
{
    return library_call(e, e->loop, arena_printf(e->arena, "gather_%u", bytes),
                        VALUES(origin, offsets, ir_i32(e, streams)));
}

void access_scatter(const struct emitter *e, LLVMValueRef origin, LLVMValueRef offsets,
                    uint32_t bytes, bool streams, const struct slice data[MAX_ACCESS_DWORDS],
                    uint32_t k)
{
    library_call(e, e->loop, arena_printf(e->arena, "scatter_%u", bytes),
                 VALUES(origin, offsets, ir_i32(e, streams), e->segment.active.vectors[k],
                        data[0].vectors[k], data[1].vectors[k], data[2].vectors[k],
                        data[3].vectors[k]));
}

LLVMValueRef access_result(const struct emitter *e, const struct opcode_info *info,
                           LLVMValueRef dwords, uint32_t n)
{
    const struct selection sign = select_part(info->bytes == 1 ? PART_BYTE0 : PART_WORD0, true);
    LLVMValueRef value = ir_member(e->loop, dwords, n);

    if (!(info->access & ACCESS_SIGNED))
        return value;
    return library_call(e, e->loop, "select",
                        VALUES(value, ir_i32(e, sign.left), ir_i32(e, sign.right),
                               ir_i32(e, sign.keep), ir_i32(e, sign.flip)));
}
