/* Plain loads and stores of FLAT, GLOBAL, MUBUF and DS, in the three ways of steps/moves.c. */
#include <stdio.h>

#include "sim/engine/jit/translator/emitter.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/valu/modifiers.h"

enum { MAX_PLACES = 2, ACCESS_WEIGHT = 6 }; /* an access costs as much as that many other ops */
enum { NEAR_LEAD, NEAR_ROOM, NEAR_STRAYS, NEAR_DISTANCES, LOADED_IS_MISSED = 4 };
enum way { WAY_NEAR, WAY_GENERAL, WAY_HANDLER, WAY_COUNT };

/* One of the op's accesses: a DS pair has two. */
struct place {
    struct slice base, low, high;
    LLVMValueRef limit;
    uint32_t immediate; /* to add to low */
    bool wraps;         /* that sum, at 32 bits */
};

struct transfer {
    const struct op *op;
    const struct opcode_info *info;
    bool stores;
    LLVMValueRef recent, misaligned;
    bool streams; /* it may be one of many that go through an array */
    struct place places[MAX_PLACES];
    struct slice data[MAX_ACCESS_DWORDS];
    /* The ways meet in `join`, each with its results. */
    LLVMBasicBlockRef join, ways[WAY_COUNT];
    struct slice results[WAY_COUNT][MAX_ACCESS_DWORDS];
};

static uint32_t place_count(const struct opcode_info *info)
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

/* The address bits that the chip would ignore. */
static uint32_t misalignment(const struct target *target, const struct opcode_info *info)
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
             ds_offset(inst, 0) & misalignment(target, info));
}

static uint32_t spaces_of(const struct opcode_info *info)
{
    return info->format == FORMAT_DS     ? SPACE_LDS
           : info->format == FORMAT_FLAT ? SPACE_GLOBAL | SPACE_LDS
                                         : SPACE_GLOBAL;
}

static bool expects_scratch(const struct emitter *e, const struct op *op)
{
    return e->request->has_scratch && opcode_info(op->inst.opcode)->format == FORMAT_MUBUF &&
           has_register(&e->facts[op - e->code->ops].scratch_words, op->inst.src[2].value + 3);
}

/* Where lanes collide, it matters that each piece is stored for the whole wave before the next. A
 * buffer's dwords are pieces if any lane is out of range. */
static bool goes_in_pieces(const struct inst *inst)
{
    const struct opcode_info *info = opcode_info(inst->opcode);

    return place_count(info) > 1 ||
           (info->format == FORMAT_MUBUF && info->bytes > 4 && !inst->memory.addr64);
}

/* Slices run one after another, so no lane may be able to see another's store. */
static enum fit memory_fit(const struct emitter *e, const struct op *op)
{
    const struct segment *segment = &e->segment;
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const bool stores = info->flags & OPCODE_STORE;

    if (!is_plain(&e->code->target, &op->inst) || (stores && goes_in_pieces(&op->inst)) ||
        (info->bytes > 4 && expects_scratch(e, op)))
        return FITS_NOWHERE;
    const uint32_t earlier = segment->stored | (stores ? segment->loaded : 0);
    return segment_takes_vector_op(e, op, NEED_NOTHING) && !(earlier & spaces_of(info))
               ? FITS
               : FITS_NEXT_SEGMENT;
}

static struct slice vgpr_or_zeros(struct emitter *e, struct operand address, uint32_t n)
{
    struct slice zeros = {0};

    if (address.kind == OPERAND_VGPR && n < address.dwords)
        return vgpr_read(e, address.value + n)->lanes;
    foreach_vector_of_slice (k)
        zeros.vectors[k] = LLVMConstNull(e->vector);
    return zeros;
}

static void set_base(const struct emitter *e, struct place *place, LLVMValueRef base,
                     int64_t offset)
{
    base = LLVMBuildAdd(e->before, base, ir_i64(e, (uint64_t)offset), "");
    foreach_vector_of_slice (k)
        place->base.vectors[k] = base;
}

static LLVMValueRef less_or_zero(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef value,
                                 uint64_t less)
{
    LLVMValueRef has_enough = LLVMBuildICmp(at, LLVMIntUGT, value, ir_i64(e, less), "");

    return LLVMBuildSelect(at, has_enough, LLVMBuildSub(at, value, ir_i64(e, less), ""),
                           ir_i64(e, 0), "");
}

/* A vector's place in its row of scratch goes into the base, so that the rest may be a constant. */
static void swizzle(const struct emitter *e, const struct inst *inst, struct place *place)
{
    foreach_vector_of_slice (k) {
        LLVMValueRef in_row = LLVMBuildShl(e->loop, segment_first_lane(e, k), ir_i64(e, 2), "");
        place->base.vectors[k] = LLVMBuildAdd(e->loop, place->base.vectors[k], in_row, "");
        place->low.vectors[k] =
            library_call(e, e->loop, "swizzle",
                         VALUES(place->low.vectors[k], ir_i32(e, (uint32_t)inst->memory.offset % 4),
                                ir_i32(e, opcode_info(inst->opcode)->bytes)));
    }
    place->limit = less_or_zero(e, e->before, place->limit, VGPR_BYTES);
    place->immediate = (uint32_t)inst->memory.offset / 4 * VGPR_BYTES;
}

static void find_buffer_place(struct emitter *e, const struct op *op, struct place *place)
{
    const struct inst *inst = &op->inst;
    const bool addr64 = inst->memory.addr64, scratch = !addr64 && expects_scratch(e, op);
    const uint32_t first = inst->src[2].value;
    LLVMValueRef extent = library_call(
        e, e->before, "buffer_extent",
        VALUES(e->wave, ir_i32(e, e->code->target.chip), ir_i32(e, e->code->target.gfx),
               sgpr_read(e, first, 1), sgpr_read(e, first + 1, 1), sgpr_read(e, first + 2, 1),
               sgpr_read(e, first + 3, 1), scalar_read(e, inst->src[3], TYPE_B32),
               ir_i32(e, addr64), ir_i32(e, scratch)));

    set_base(e, place, ir_member(e->before, extent, 0), addr64 ? inst->memory.offset : 0);
    place->limit = ir_member(e->before, extent, 1);
    place->immediate = addr64 ? 0 : (uint32_t)inst->memory.offset;
    place->wraps = !scratch;
    if (scratch)
        swizzle(e, inst, place);
}

static void find_lds_place(struct emitter *e, const struct op *op, uint32_t n, struct place *place)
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
    set_base(e, place, segment->lds, 0);
    place->limit = segment->lds_limit;
    place->immediate = ds_offset(&op->inst, n);
}

static struct place find_place(struct emitter *e, const struct op *op, uint32_t n)
{
    const struct inst *inst = &op->inst;
    const enum format format = opcode_info(inst->opcode)->format;
    struct place place = {.low = vgpr_or_zeros(e, inst->src[0], 0),
                          .high = vgpr_or_zeros(e, inst->src[0], 1),
                          .limit = ir_i64(e, UINT32_MAX)};

    if (format == FORMAT_MUBUF)
        find_buffer_place(e, op, &place);
    else if (format == FORMAT_DS)
        find_lds_place(e, op, n, &place);
    else
        set_base(e, &place, scalar_read(e, inst->src[2], TYPE_B64), inst->memory.offset);
    return place;
}

static LLVMValueRef any_lane(const struct emitter *e, LLVMValueRef vector)
{
    return LLVMBuildIsNotNull(e->loop, library_call(e, e->loop, "mask_bits", VALUES(vector)), "");
}

static void take_dwords(const struct emitter *e, struct transfer *transfer, enum way way,
                        uint32_t n, uint32_t k, LLVMValueRef dwords)
{
    const struct opcode_info *info = transfer->info;
    const struct selection sign = select_part(info->bytes == 1 ? PART_BYTE0 : PART_WORD0, true);
    const uint32_t count = (uint32_t)divide_up(info->bytes, 4);

    for (uint32_t i = 0; i < count; i++) {
        LLVMValueRef value = ir_member(e->loop, dwords, i);
        if (info->access & ACCESS_SIGNED)
            value = library_call(e, e->loop, "select",
                                 VALUES(value, ir_i32(e, sign.left), ir_i32(e, sign.right),
                                        ir_i32(e, sign.keep), ir_i32(e, sign.flip)));
        transfer->results[way][n * count + i].vectors[k] = value;
    }
}

static void end_way(const struct emitter *e, struct transfer *transfer, enum way way)
{
    transfer->ways[way] = LLVMGetInsertBlock(e->loop);
    LLVMBuildBr(e->loop, transfer->join);
}

/* This and the next leave the builder where the way has missed. */
static void go_near(const struct emitter *e, struct transfer *transfer)
{
    const uint32_t places = place_count(transfer->info);
    LLVMValueRef bytes = ir_i32(e, transfer->info->bytes);
    LLVMValueRef room = ir_i64(e, 0), strays = LLVMConstNull(e->vector);
    struct slice nears[MAX_PLACES];

    for (uint32_t n = 0; n < places; n++) {
        const struct place *place = &transfer->places[n];
        foreach_vector_of_slice (k) {
            LLVMValueRef near = nears[n].vectors[k] = library_call(
                e, e->loop, "near",
                VALUES(transfer->recent, ir_i32(e, LLVMIsNull(transfer->recent)),
                       place->base.vectors[k], place->limit, ir_i32(e, place->immediate),
                       transfer->misaligned, bytes, ir_i32(e, transfer->stores),
                       place->low.vectors[k], place->high.vectors[k],
                       ir_i32(e, transfer->op->inst.src[0].dwords == 2),
                       e->segment.active.vectors[k]));
            room = LLVMBuildOr(e->loop, ir_member(e->loop, near, NEAR_ROOM), room, "");
            strays = LLVMBuildOr(e->loop, ir_member(e->loop, near, NEAR_STRAYS), strays, "");
        }
    }
    LLVMBasicBlockRef hit =
        ir_seldom(e, e->loop,
                  LLVMBuildOr(e->loop, LLVMBuildICmp(e->loop, LLVMIntSLT, room, ir_i64(e, 0), ""),
                              any_lane(e, strays), ""));
    LLVMBasicBlockRef missed = LLVMGetInsertBlock(e->loop);
    LLVMPositionBuilderAtEnd(e->loop, hit);
    for (uint32_t n = 0; n < places; n++) {
        foreach_vector_of_slice (k) {
            LLVMValueRef lead = ir_member(e->loop, nears[n].vectors[k], NEAR_LEAD);
            LLVMValueRef distances = ir_member(e->loop, nears[n].vectors[k], NEAR_DISTANCES);
            if (transfer->streams)
                library_call(e, e->loop, "prefetch", VALUES(lead));
            if (transfer->stores)
                library_call(
                    e, e->loop, "store_near",
                    VALUES(lead, e->segment.active.vectors[k], transfer->data->vectors[k]));
            else
                take_dwords(e, transfer, WAY_NEAR, n, k,
                            library_call(e, e->loop, "load_near", VALUES(lead, distances, bytes)));
        }
    }
    end_way(e, transfer, WAY_NEAR);
    LLVMPositionBuilderAtEnd(e->loop, missed);
}

static struct place with_immediate_added(const struct emitter *e, struct place place)
{
    foreach_vector_of_slice (k) {
        LLVMValueRef *sum = place.wraps ? &place.low.vectors[k] : &place.base.vectors[k];
        *sum = LLVMBuildAdd(e->loop, *sum,
                            place.wraps ? ir_splat(e, e->loop, ir_i32(e, place.immediate))
                                        : ir_i64(e, place.immediate),
                            "");
    }
    place.limit = less_or_zero(e, e->loop, place.limit, place.wraps ? 0 : place.immediate);
    return place;
}

/* If a store misses in one vector, the handler repeats those that did not. */
static void go_generally(const struct emitter *e, struct transfer *transfer)
{
    const struct slice *data = transfer->data;
    LLVMValueRef is_missed = LLVMConstNull(transfer->stores ? e->i32 : e->vector);
    char name[16];

    snprintf(name, sizeof name, "%s_%u", transfer->stores ? "store" : "load",
             transfer->info->bytes);
    for (uint32_t n = 0; n < place_count(transfer->info); n++) {
        const struct place place = with_immediate_added(e, transfer->places[n]);
        foreach_vector_of_slice (k) {
            const LLVMValueRef arguments[] = {transfer->recent,
                                              place.base.vectors[k],
                                              place.limit,
                                              transfer->misaligned,
                                              place.low.vectors[k],
                                              place.high.vectors[k],
                                              e->segment.active.vectors[k],
                                              data[0].vectors[k],
                                              data[1].vectors[k],
                                              data[2].vectors[k],
                                              data[3].vectors[k]};
            LLVMValueRef result =
                library_call(e, e->loop, name, arguments,
                             COUNT_OF(arguments) - (transfer->stores ? 0 : MAX_ACCESS_DWORDS));
            if (!transfer->stores) {
                take_dwords(e, transfer, WAY_GENERAL, n, k, result);
                result = ir_member(e->loop, result, LOADED_IS_MISSED);
            }
            is_missed = LLVMBuildOr(e->loop, result, is_missed, "");
        }
    }
    LLVMBasicBlockRef hit = ir_rarely(e, e->loop,
                                      transfer->stores ? LLVMBuildIsNotNull(e->loop, is_missed, "")
                                                       : any_lane(e, is_missed));
    LLVMBasicBlockRef missed = LLVMGetInsertBlock(e->loop);
    LLVMPositionBuilderAtEnd(e->loop, hit);
    end_way(e, transfer, WAY_GENERAL);
    LLVMPositionBuilderAtEnd(e->loop, missed);
}

static void write_results(struct emitter *e, struct transfer *transfer, struct operand dst)
{
    for (uint32_t i = 0; i < dst.dwords; i++) {
        struct slice joined = {0};
        foreach_vector_of_slice (k) {
            joined.vectors[k] = LLVMBuildPhi(e->loop, e->vector, "");
            for (enum way way = 0; way < WAY_COUNT; way++)
                LLVMAddIncoming(joined.vectors[k], &transfer->results[way][i].vectors[k],
                                &transfer->ways[way], transfer->ways[way] != NULL);
        }
        vgpr_write(e, dst.value + i, joined, true);
    }
}

static void memory_emit(struct emitter *e, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const bool stores = info->flags & OPCODE_STORE;
    const bool may_be_near = !stores || info->bytes == 4;
    const struct operand dst = stores ? (struct operand){0} : op->inst.dst;
    struct transfer transfer = {op,
                                info,
                                stores,
                                info->format == FORMAT_DS ? LLVMConstNull(e->pointer)
                                                          : ir_recent(e, e->before, op),
                                ir_i32(e, misalignment(&e->code->target, info)),
                                info->format != FORMAT_DS && !expects_scratch(e, op),
                                .join = ir_block(e)};

    segment_enter_loop(e, op);
    e->segment.vector_ops += ACCESS_WEIGHT - 1;
    *(stores ? &e->segment.stored : &e->segment.loaded) |= spaces_of(info);
    for (uint32_t n = 0; n < place_count(info); n++)
        transfer.places[n] = find_place(e, op, n);
    for (uint32_t i = 0; stores && i < MAX_ACCESS_DWORDS; i++)
        transfer.data[i] = vgpr_or_zeros(e, op->inst.src[1], i);

    if (may_be_near)
        go_near(e, &transfer);
    if (!may_be_near || op->inst.src[0].kind == OPERAND_VGPR)
        go_generally(e, &transfer);
    segment_run_handler(e, e->loop, op);
    for (uint32_t i = 0; i < dst.dwords; i++)
        transfer.results[WAY_HANDLER][i] = vgpr_load(e, dst.value + i);
    end_way(e, &transfer, WAY_HANDLER);
    LLVMPositionBuilderAtEnd(e->loop, transfer.join);
    write_results(e, &transfer, dst);
}

const struct op_family memory_family = {memory_fit, memory_emit};
