/* Loads and stores whose lanes may be anywhere, in the three ways of steps/moves.c. */
#include "sim/engine/jit/translator/access.h"

enum { FOUND_ORIGIN, FOUND_ROOM, FOUND_STRAYS, FOUND_OFFSETS }; /* the members of struct found */
enum way { WAY_NEAR, WAY_GENERAL, WAY_HANDLER, WAY_COUNT };

/* A window, with the slice's VGPRs. */
struct place {
    struct slice base, low, high;
    LLVMValueRef limit;
    uint32_t immediate;
    bool wraps;
};

struct transfer {
    const struct op *op;
    const struct opcode_info *info;
    bool stores;
    LLVMValueRef recent, misaligned;
    bool streams;
    struct place places[MAX_PLACES];
    struct slice data[MAX_ACCESS_DWORDS];
    /* The ways meet in `join`, each with its results. */
    LLVMBasicBlockRef join, ways[WAY_COUNT];
    struct slice results[WAY_COUNT][MAX_ACCESS_DWORDS];
};

static enum fit memory_fit(const struct emitter *e, const struct op *op)
{
    return access_may_be_scattered(e, op) ? access_fit(e, op) : FITS_NOWHERE;
}

static LLVMValueRef less_or_zero(const struct emitter *e, LLVMBuilderRef at, LLVMValueRef value,
                                 uint64_t less)
{
    LLVMValueRef has_enough = LLVMBuildICmp(at, LLVMIntUGT, value, ir_i64(e, less), "");

    return LLVMBuildSelect(at, has_enough, LLVMBuildSub(at, value, ir_i64(e, less), ""),
                           ir_i64(e, 0), "");
}

/* A vector's place in its row of scratch goes into the base, so that the rest may be a constant. */
static void swizzle(const struct emitter *e, const struct op *op, struct place *place)
{
    foreach_vector_of_slice (k) {
        LLVMValueRef in_row = LLVMBuildShl(e->loop, segment_first_lane(e, k), ir_i64(e, 2), "");
        place->base.vectors[k] = LLVMBuildAdd(e->loop, place->base.vectors[k], in_row, "");
        place->low.vectors[k] = access_swizzle(e, e->loop, op, place->low.vectors[k]);
    }
    place->limit = less_or_zero(e, e->before, place->limit, VGPR_BYTES);
}

static struct place find_place(struct emitter *e, const struct op *op, uint32_t n)
{
    const struct window window = access_window(e, op, n);
    struct place place = {.low = access_read(e, op->inst.src[0], 0),
                          .high = access_read(e, op->inst.src[0], 1),
                          .limit = window.limit,
                          .immediate = window.immediate,
                          .wraps = window.wraps};

    foreach_vector_of_slice (k)
        place.base.vectors[k] = window.base;
    if (access_expects_scratch(e, op))
        swizzle(e, op, &place);
    return place;
}

static LLVMValueRef any_lane(const struct emitter *e, LLVMValueRef vector)
{
    return LLVMBuildIsNotNull(e->loop, library_call(e, e->loop, "mask_bits", VALUES(vector)), "");
}

static void take_dwords(const struct emitter *e, struct transfer *transfer, enum way way,
                        uint32_t n, uint32_t k, LLVMValueRef dwords)
{
    const uint32_t count = (uint32_t)divide_up(transfer->info->bytes, 4);

    for (uint32_t i = 0; i < count; i++)
        transfer->results[way][n * count + i].vectors[k] =
            access_result(e, transfer->info, dwords, i);
}

static void end_way(const struct emitter *e, struct transfer *transfer, enum way way)
{
    transfer->ways[way] = LLVMGetInsertBlock(e->loop);
    LLVMBuildBr(e->loop, transfer->join);
}

static LLVMValueRef has_missed(const struct emitter *e, const struct slice *found, uint32_t places)
{
    LLVMValueRef room = ir_i64(e, 0), strays = LLVMConstNull(e->vector);

    for (uint32_t n = 0; n < places; n++) {
        foreach_vector_of_slice (k) {
            room =
                LLVMBuildOr(e->loop, ir_member(e->loop, found[n].vectors[k], FOUND_ROOM), room, "");
            strays = LLVMBuildOr(e->loop, ir_member(e->loop, found[n].vectors[k], FOUND_STRAYS),
                                 strays, "");
        }
    }
    return LLVMBuildOr(e->loop, LLVMBuildICmp(e->loop, LLVMIntSLT, room, ir_i64(e, 0), ""),
                       any_lane(e, strays), "");
}

/* This and go_generally leave the builder where the way has missed. */
static void go_near(const struct emitter *e, struct transfer *transfer)
{
    const uint32_t places = access_places(transfer->info);
    LLVMValueRef bytes = ir_i32(e, transfer->info->bytes);
    struct slice found[MAX_PLACES] = {0};

    for (uint32_t n = 0; n < places; n++) {
        const struct place *place = &transfer->places[n];
        foreach_vector_of_slice (k)
            found[n].vectors[k] = library_call(
                e, e->loop, "near",
                VALUES(transfer->recent, ir_i32(e, LLVMIsNull(transfer->recent)),
                       place->base.vectors[k], place->limit, ir_i32(e, place->immediate),
                       transfer->misaligned, bytes, ir_i32(e, transfer->stores),
                       place->low.vectors[k], place->high.vectors[k],
                       ir_i32(e, transfer->op->inst.src[0].dwords == 2),
                       e->segment.active.vectors[k]));
    }
    LLVMBasicBlockRef hit = ir_seldom(e, e->loop, has_missed(e, found, places));
    LLVMBasicBlockRef missed = LLVMGetInsertBlock(e->loop);
    LLVMPositionBuilderAtEnd(e->loop, hit);
    for (uint32_t n = 0; n < places; n++) {
        foreach_vector_of_slice (k) {
            LLVMValueRef lead = ir_member(e->loop, found[n].vectors[k], FOUND_ORIGIN);
            LLVMValueRef distances = ir_member(e->loop, found[n].vectors[k], FOUND_OFFSETS);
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

static void go_generally(const struct emitter *e, struct transfer *transfer)
{
    const uint32_t places = access_places(transfer->info), bytes = transfer->info->bytes;
    struct slice found[MAX_PLACES] = {0};

    for (uint32_t n = 0; n < places; n++) {
        const struct place place = with_immediate_added(e, transfer->places[n]);
        foreach_vector_of_slice (k)
            found[n].vectors[k] = library_call(
                e, e->loop, "locate",
                VALUES(transfer->recent, ir_i32(e, LLVMIsNull(transfer->recent)),
                       place.base.vectors[k], place.limit, transfer->misaligned, ir_i32(e, bytes),
                       place.low.vectors[k], place.high.vectors[k], e->segment.active.vectors[k]));
    }
    LLVMBasicBlockRef hit = ir_rarely(e, e->loop, has_missed(e, found, places));
    LLVMBasicBlockRef missed = LLVMGetInsertBlock(e->loop);
    LLVMPositionBuilderAtEnd(e->loop, hit);
    for (uint32_t n = 0; n < places; n++) {
        foreach_vector_of_slice (k) {
            LLVMValueRef origin = ir_member(e->loop, found[n].vectors[k], FOUND_ORIGIN);
            LLVMValueRef offsets = ir_member(e->loop, found[n].vectors[k], FOUND_OFFSETS);
            if (transfer->stores)
                access_scatter(e, origin, offsets, bytes, transfer->streams, transfer->data, k);
            else
                take_dwords(e, transfer, WAY_GENERAL, n, k,
                            access_gather(e, origin, offsets, bytes, transfer->streams));
        }
    }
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
                                ir_i32(e, access_misalignment(&e->code->target, info)),
                                access_streams(e, op),
                                .join = ir_block(e)};

    access_enter_loop(e, op);
    for (uint32_t n = 0; n < access_places(info); n++)
        transfer.places[n] = find_place(e, op, n);
    for (uint32_t i = 0; stores && i < MAX_ACCESS_DWORDS; i++)
        transfer.data[i] = access_read(e, op->inst.src[1], i);

    if (may_be_near)
        go_near(e, &transfer);
    if (!may_be_near || op->inst.src[0].kind == OPERAND_VGPR)
        go_generally(e, &transfer);
    segment_run_handler(e, op);
    for (uint32_t i = 0; i < dst.dwords; i++)
        transfer.results[WAY_HANDLER][i] = vgpr_load(e, dst.value + i);
    end_way(e, &transfer, WAY_HANDLER);
    LLVMPositionBuilderAtEnd(e->loop, transfer.join);
    write_results(e, &transfer, dst);
}

const struct op_family memory_family = {memory_fit, memory_emit};
