/* Address arithmetic for derefs of memory with an explicit layout. A chain may start at a cast of
 * any 64-bit value, since all pointers of one mode have one format. */
#include "compiler/passes/address.h"

#include "isa/descriptor.h"

/* The constant is kept apart, so that it ends up outermost, where an instruction can take it. */
struct address {
    struct ir_inst *base;   /* the place in the resource table, or a global address; may be NULL */
    struct ir_inst *offset; /* may be NULL */
    uint32_t constant;
    bool may_wrap; /* `offset` may be negative although the whole is not */
};

static struct ir_inst *add(struct ir_builder *b, struct ir_inst *sum, struct ir_inst *term)
{
    return sum ? ir_op2(b, IR_IADD, sum, term) : term;
}

static struct address address_from_bits(struct ir_builder *b, enum ir_mode mode,
                                        struct ir_inst *bits)
{
    if (mode == IR_MODE_GLOBAL)
        return (struct address){bits};
    struct ir_inst *offset = ir_op1(b, IR_LOW32, bits);
    return (struct address){ir_op1(b, IR_HIGH32, bits), offset};
}

static struct address address_of_variable(struct ir_builder *b, const struct ir_variable *variable)
{
    if (ir_is_resource(variable->mode))
        return (struct address){ir_u32(b, variable->offset)};
    return (struct address){.constant = variable->offset};
}

static void advance(struct ir_builder *b, struct address *address, enum ir_mode mode,
                    struct ir_inst *index, uint32_t stride)
{
    bool is_small =
        ir_is_const(index) && index->bits <= (INT32_MAX - address->constant) / MAX(stride, 1);
    if (is_small) {
        address->constant += (uint32_t)index->bits * stride;
    } else if (mode == IR_MODE_GLOBAL) {
        index = ir_convert(b, IR_I2I, 64, index);
        address->base = add(b, address->base, ir_op_int(b, IR_IMUL, index, stride));
    } else {
        address->offset = add(b, address->offset, ir_op_int(b, IR_IMUL, index, stride));
    }
}

/* The components of a column of a row-major matrix are not next to each other. */
static uint32_t stride_within(const struct compilation *compilation, const struct ir_type *type)
{
    if (type->kind == IR_TYPE_VECTOR && bug_injected(compilation, BUG_ROW_MAJOR_STRIDE))
        return ir_scalar_bytes(type->element->bit_size);
    return type->stride;
}

static struct address address_of(const struct compilation *compilation, struct ir_builder *b,
                                 struct ir_inst *deref)
{
    enum ir_mode mode = deref->deref.mode;
    if (deref->op == IR_DEREF_VAR)
        return address_of_variable(b, deref->deref.variable);
    if (deref->op == IR_DEREF_CAST)
        return address_from_bits(b, mode, ir_src(deref, 0));

    const struct ir_type *parent = ir_src(deref, 0)->deref.type;
    struct address address = address_of(compilation, b, ir_src(deref, 0));
    if (deref->op == IR_DEREF_MEMBER) {
        address.constant += parent->members[deref->deref.index].offset;
    } else if (deref->op == IR_DEREF_STEP) {
        advance(b, &address, mode, ir_src(deref, 1), deref->deref.index);
        address.may_wrap = true;
    } else if (parent->kind == IR_TYPE_RESOURCES) {
        address.base =
            add(b, address.base, ir_op_int(b, IR_IMUL, ir_src(deref, 1), parent->stride));
    } else {
        advance(b, &address, mode, ir_src(deref, 1), stride_within(compilation, parent));
    }
    return address;
}

static struct ir_inst *whole_offset(struct ir_builder *b, struct address address)
{
    if (!address.offset || !address.constant)
        return address.offset ? address.offset : ir_u32(b, address.constant);
    struct ir_inst *sum = ir_op_int(b, IR_IADD, address.offset, address.constant);
    if (!address.may_wrap && sum->op == IR_IADD)
        sum->flags |= IR_NO_WRAP;
    return sum;
}

struct ir_inst *ir_lower_pointer(const struct compilation *compilation, struct ir_builder *b,
                                 struct ir_inst *deref)
{
    struct address address = address_of(compilation, b, deref);
    if (deref->deref.mode == IR_MODE_GLOBAL)
        return ir_op_int(b, IR_IADD, address.base, address.constant);
    struct ir_inst *offset = whole_offset(b, address);
    return ir_op2(b, IR_PACK64, offset, address.base ? address.base : ir_u32(b, 0));
}

/* An access in the making. */
struct site {
    struct ir_memory memory;
    struct address address;
    struct ir_inst *base;
};

/* Scalar loads move whole dwords. */
static struct ir_inst *load_narrow_push(struct ir_builder *b, struct site site)
{
    struct ir_inst *offset = whole_offset(b, site.address);
    site.memory.bytes = site.memory.align = 4;
    struct ir_inst *dword = ir_load(b, site.memory, site.base, ir_op_int(b, IR_AND, offset, ~3u));
    return ir_op2(b, IR_USHR, dword, ir_op_int(b, IR_SHL, offset, 3));
}

static struct ir_inst *load_part(struct ir_builder *b, struct site site, uint32_t skip)
{
    site.address.constant += skip;
    if (site.memory.space == IR_SPACE_PUSH && site.memory.bytes < 4)
        return load_narrow_push(b, site);
    return ir_load(b, site.memory, site.base, whole_offset(b, site.address));
}

static struct ir_inst *store_part(struct ir_builder *b, struct site site, uint32_t skip,
                                  struct ir_inst *data)
{
    site.address.constant += skip;
    return ir_store(b, site.memory, site.base, whole_offset(b, site.address), data);
}

static struct ir_inst *build_load(struct ir_builder *b, struct site site, uint32_t bit_size)
{
    struct ir_inst *data = load_part(b, site, 0);
    if (bit_size == 1)
        return ir_op_int(b, IR_INE, data, 0);
    if (bit_size < 64)
        return ir_convert(b, IR_U2U, bit_size, data);
    struct ir_inst *low = ir_extract(b, data, 0);
    return ir_op2(b, IR_PACK64, low,
                  site.memory.bytes == 8 ? ir_extract(b, data, 1) : load_part(b, site, 4));
}

static struct ir_inst *build_store(struct ir_builder *b, struct site site, struct ir_inst *value)
{
    if (value->bit_size == 1)
        return store_part(b, site, 0, ir_bool_to_int(b, 32, value));
    if (value->bit_size < 64)
        return store_part(b, site, 0, ir_convert(b, IR_U2U, 32, value));
    struct ir_inst *halves[2];
    halves[0] = ir_op1(b, IR_LOW32, value);
    halves[1] = ir_op1(b, IR_HIGH32, value);
    if (site.memory.bytes == 8)
        return store_part(b, site, 0, ir_vec(b, 2, halves));
    store_part(b, site, 0, halves[0]);
    return store_part(b, site, 4, halves[1]);
}

/* 64 bits move as two dwords, for merge-memory to join, unless the access must stay whole. */
static struct ir_memory describe(const struct ir_inst *access, enum ir_mode mode, uint32_t bit_size)
{
    struct ir_memory memory = {ir_mode_space(mode), ir_scalar_bytes(bit_size), 0,
                               access->memory.access, access->memory.atomic};
    if (mode == IR_MODE_PUSH)
        memory.access = IR_ACCESS_READ_ONLY;
    else if (mode == IR_MODE_PRIVATE)
        memory.access = 0;
    else if (memory.access & IR_ACCESS_COHERENT || access->op != IR_LOAD_DEREF)
        memory.access &= ~IR_ACCESS_READ_ONLY;
    if (access->op != IR_ATOMIC_DEREF && !(memory.access & IR_ACCESS_VOLATILE))
        memory.bytes = MIN(memory.bytes, 4);
    memory.align = memory.bytes;
    return memory;
}

struct ir_inst *ir_lower_access(const struct compilation *compilation, struct ir_builder *b,
                                const struct ir_inst *access)
{
    struct ir_inst *deref = ir_src(access, 0);
    enum ir_mode mode = deref->deref.mode;
    uint32_t bit_size = ir_accessed_size(access);
    struct site site = {describe(access, mode, bit_size), address_of(compilation, b, deref)};
    site.address.constant +=
        access->memory.component * stride_within(compilation, deref->deref.type);
    site.base = mode == IR_MODE_BUFFER
                    ? ir_load_table(b, site.address.base, BUFFER_DESCRIPTOR_DWORDS)
                : mode == IR_MODE_GLOBAL ? site.address.base
                                         : ir_undef(b, 32);

    if (access->op == IR_LOAD_DEREF)
        return build_load(b, site, bit_size);
    if (access->op == IR_STORE_DEREF)
        return build_store(b, site, ir_src(access, 1));
    struct ir_inst *srcs[] = {site.base, whole_offset(b, site.address), ir_src(access, 1),
                              ir_src(access, 2)};
    struct ir_inst *atomic = ir_build(b, IR_ATOMIC, bit_size, 4, srcs);
    atomic->memory = site.memory;
    return atomic;
}
