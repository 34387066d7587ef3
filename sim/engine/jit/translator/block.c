/* Loads and stores with affine addresses. The whole wave's block is checked before the loop. */
#include "sim/engine/jit/translator/access.h"

enum { MAX_DENSE_STRIDE = 16, MAX_PREFETCHED_STRIDE = 64 };

struct block {
    LLVMValueRef first;    /* lane 0's place on the host */
    struct affine offsets; /* from there, as i32 */
    bool streams;
};

static enum fit block_fit(const struct emitter *e, const struct op *op)
{
    if (!e->strides[op - e->code->ops].is_affine)
        return FITS_NOWHERE;
    return affine_is_at_hand(e, op->inst.src[0]) ? access_fit(e, op) : FITS_NEXT_SEGMENT;
}

static struct affine address_word(struct emitter *e, const struct op *op, uint32_t n)
{
    const struct operand address = op->inst.src[0];
    const struct affine predicted = e->strides[op - e->code->ops].sources.words[0][n];

    return address.kind == OPERAND_VGPR && n < address.dwords
               ? affine_read(e, address.value + n, predicted)
               : predicted;
}

/* An offset in scratch that is the same for all lanes is a row of dwords. */
static struct affine swizzle(const struct emitter *e, const struct op *op, LLVMValueRef offset)
{
    LLVMValueRef places = access_swizzle(e, e->before, op, ir_splat(e, e->before, offset));
    const uint32_t row_bytes = 4 * e->segment.guards.row_lanes;

    return (struct affine){LLVMBuildExtractElement(e->before, places, ir_i32(e, 0), ""),
                           {ir_i32(e, 4), ir_i32(e, row_bytes % VGPR_BYTES)}};
}

static LLVMValueRef find_on_host(struct emitter *e, const struct op *op, LLVMValueRef address,
                                 LLVMValueRef size)
{
    LLVMBuilderRef at = e->before;

    if (opcode_info(op->inst.opcode)->format == FORMAT_DS)
        return LLVMBuildIntToPtr(at, address, e->pointer, "");
    LLVMValueRef bytes =
        library_call(e, at, "host_bytes",
                     VALUES(ir_recent(e, at, op), address, size,
                            ir_runtime(e, at, offsetof(struct jit_runtime, find_bytes)), e->wave,
                            ir_op(e, at, op)));
    affine_guard(&e->segment.guards, ir_resize(at, LLVMBuildIsNull(at, bytes, ""), e->i64));
    return bytes;
}

static struct block find_block(struct emitter *e, const struct op *op, uint32_t place)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    struct affine_builder *b = &e->segment.guards;
    LLVMBuilderRef at = e->before;
    const struct window window = access_window(e, op, place);
    struct affine low = address_word(e, op, 0);
    LLVMValueRef high = ir_resize(at, address_word(e, op, 1).base, e->i64);

    if (access_expects_scratch(e, op))
        low = swizzle(e, op, low.base);
    const struct affine wide = affine_widen(b, low);
    LLVMValueRef start = LLVMBuildAdd(at, wide.base, ir_i64(e, window.immediate), "");
    LLVMValueRef size = LLVMBuildAdd(at, affine_spread(b, wide), ir_i64(e, info->bytes), "");
    const uint32_t misaligned = access_misalignment(&e->code->target, info);

    if (!format_is_flat(info->format))
        affine_guard_at_most(b, LLVMBuildAdd(at, start, size, ""), window.limit);
    if (misaligned) {
        LLVMValueRef bits = LLVMBuildOr(at, wide.base, ir_i64(e, window.immediate), "");
        for (uint32_t axis = 0; axis < WAVE_AXES; axis++)
            bits = LLVMBuildOr(at, bits, wide.steps[axis], "");
        affine_guard(b, LLVMBuildAnd(at, bits, ir_i64(e, misaligned), ""));
    }
    LLVMValueRef base =
        LLVMBuildAdd(at, window.base, LLVMBuildShl(at, high, ir_i64(e, 32), ""), "");
    LLVMValueRef first = find_on_host(e, op, LLVMBuildAdd(at, base, start, ""), size);
    if (e->is_group)
        group_note_reach(e, (struct reach){{LLVMBuildPtrToInt(at, first, e->i64, ""),
                                            {wide.steps[ALONG_ROW], wide.steps[DOWN_ROWS]}},
                                           info->bytes,
                                           info->flags & OPCODE_STORE});
    low.base = ir_i32(e, 0);
    return (struct block){first, low, access_streams(e, op)};
}

/* UINT32_MAX unless it is a constant. */
static uint32_t stride_of(const struct block *block)
{
    LLVMValueRef step = block->offsets.steps[ALONG_ROW];
    return LLVMIsAConstantInt(step) ? (uint32_t)LLVMConstIntGetZExtValue(step) : UINT32_MAX;
}

static LLVMValueRef place_of_vector(const struct emitter *e, const struct block *block, uint32_t k)
{
    LLVMValueRef offset =
        affine_in_lane(&e->segment.guards, e->loop, block->offsets, segment_first_item(e, k));
    LLVMValueRef first =
        LLVMBuildGEP2(e->loop, e->i8, block->first, VALUES(ir_resize(e->loop, offset, e->i64)), "");
    const uint32_t stride =
        block->streams && stride_of(block) <= MAX_PREFETCHED_STRIDE ? stride_of(block) : 0;

    for (uint32_t at = 0; at < stride * e->lanes; at += CACHE_LINE_BYTES)
        library_call(e, e->loop, "prefetch",
                     VALUES(ir_offset(e, e->loop, first, at + stride * WAVE_LANES)));
    return first;
}

static LLVMValueRef load_vector(const struct emitter *e, const struct block *block, uint32_t bytes,
                                uint32_t k)
{
    const uint32_t stride = stride_of(block);
    LLVMValueRef first = place_of_vector(e, block, k);

    if (stride > MAX_DENSE_STRIDE || (bytes >= 4 && stride % 4))
        return access_gather(e, first, affine_distances(e, block->offsets), bytes, false);
    return library_call(e, e->loop, "load_block",
                        VALUES(first, ir_i32(e, stride), block->offsets.steps[DOWN_ROWS],
                               ir_i32(e, e->segment.guards.row_lanes), ir_i32(e, bytes)));
}

static void store_vector(const struct emitter *e, const struct block *block, uint32_t bytes,
                         const struct slice data[MAX_ACCESS_DWORDS], uint32_t k)
{
    LLVMValueRef first = place_of_vector(e, block, k), active = e->segment.active.vectors[k];
    LLVMBasicBlockRef stored = NULL;

    if (bytes != 12 && stride_of(block) == bytes) {
        LLVMValueRef is_left = library_call(
            e, e->loop, "store_block",
            VALUES(first, block->offsets.steps[DOWN_ROWS], ir_i32(e, e->segment.guards.row_lanes),
                   ir_i32(e, bytes), active, data[0].vectors[k], data[1].vectors[k],
                   data[2].vectors[k], data[3].vectors[k]));
        stored = ir_seldom(e, e->loop, LLVMBuildIsNotNull(e->loop, is_left, ""));
    }
    access_scatter(e, first, affine_distances(e, block->offsets), bytes, false, data, k);
    if (stored)
        ir_continue_in(e->loop, stored);
}

static void emit_store(struct emitter *e, const struct op *op)
{
    const struct block block = find_block(e, op, 0);
    struct slice data[MAX_ACCESS_DWORDS];

    for (uint32_t i = 0; i < MAX_ACCESS_DWORDS; i++)
        data[i] = access_read(e, op->inst.src[1], i);
    foreach_vector_of_slice (k)
        store_vector(e, &block, opcode_info(op->inst.opcode)->bytes, data, k);
}

static void emit_load(struct emitter *e, const struct op *op)
{
    const struct opcode_info *info = opcode_info(op->inst.opcode);
    const uint32_t dwords = (uint32_t)divide_up(info->bytes, 4);
    struct slice results[MAX_ACCESS_DWORDS] = {0};

    for (uint32_t n = 0; n < access_places(info); n++) {
        const struct block block = find_block(e, op, n);
        foreach_vector_of_slice (k) {
            LLVMValueRef loaded = load_vector(e, &block, info->bytes, k);
            for (uint32_t i = 0; i < dwords; i++)
                results[n * dwords + i].vectors[k] = access_result(e, info, loaded, i);
        }
    }
    for (uint32_t i = 0; i < op->inst.dst.dwords; i++)
        vgpr_write(e, op->inst.dst.value + i, results[i], false);
}

static void block_emit(struct emitter *e, const struct op *op)
{
    access_enter_loop(e, op);
    (opcode_has(op->inst.opcode, OPCODE_STORE) ? emit_store : emit_load)(e, op);
}

const struct op_family block_family = {block_fit, block_emit};
