/* Making, linking and removing IR instructions, with their use lists. */
#include "compiler/ir/ir.h"

/* The short names that ops.def uses. */
enum {
    PURE = IR_IS_PURE,
    ALU = IR_IS_PURE | IR_IS_ALU,
    EFFECT = IR_HAS_EFFECT,
    COMMUTES = IR_COMMUTES,
    READS_FLOAT = IR_READS_FLOAT,
    MAKES_FLOAT = IR_MAKES_FLOAT,
    FLOAT = IR_READS_FLOAT | IR_MAKES_FLOAT,
    ROUGH = IR_IS_ROUGH,
    LANES = IR_CROSSES_LANES,
    HIGH = IR_IS_HIGH,
};

enum { IR_SIZE_1 = 1, IR_SIZE_32 = 32, IR_SIZE_64 = 64 };

const struct ir_op_info ir_ops[IR_OP_COUNT] = {
#define OP(NAME, name, sources, size, properties, attributes) \
    {#name, sources, IR_SIZE_##size, properties, IR_ATTRIBUTES_##attributes},
#include "compiler/ir/ops.def"
#undef OP
};

struct ir_shader *ir_shader_create(struct arena *arena, struct kernel *kernel)
{
    struct ir_shader *shader = arena_new(arena, struct ir_shader);
    shader->arena = arena;
    shader->kernel = kernel;
    return shader;
}

struct ir_function *ir_function_create(struct ir_shader *shader, const char *name)
{
    struct ir_function *function = arena_new(shader->arena, struct ir_function);
    function->name = name;
    array_push(shader->arena, &shader->functions, function);
    return function;
}

struct ir_variable *ir_variable_create(struct ir_shader *shader, const char *name,
                                       enum ir_mode mode, const struct ir_type *type)
{
    struct ir_variable *variable = arena_new(shader->arena, struct ir_variable);
    *variable = (struct ir_variable){name, shader->variables.count, mode, type};
    array_push(shader->arena, &shader->variables, variable);
    return variable;
}

static struct ir_block *create_block(struct ir_shader *shader, struct ir_inst *parent)
{
    struct ir_block *block = arena_new(shader->arena, struct ir_block);
    block->parent = parent;
    return block;
}

struct ir_inst *ir_inst_create(struct ir_shader *shader, enum ir_op op, uint32_t bit_size,
                               uint32_t src_count)
{
    struct ir_inst *inst =
        arena_alloc(shader->arena, sizeof *inst + src_count * sizeof(struct ir_use));
    inst->op = op;
    inst->bit_size = bit_size;
    inst->components = bit_size != 0;
    inst->id = shader->id_count++;
    inst->src_count = src_count;
    inst->srcs = (struct ir_use *)(inst + 1);
    if (op == IR_IF) {
        inst->arms[0] = create_block(shader, inst);
        inst->arms[1] = create_block(shader, inst);
    } else if (op == IR_LOOP) {
        inst->loop.body = create_block(shader, inst);
    }
    return inst;
}

static struct ir_inst **find_constant(const struct ir_shader *shader, enum ir_op op,
                                      uint32_t bit_size, uint64_t bits)
{
    uint64_t key = (bits ^ bits >> 29) + bit_size;
    for (uint32_t at = (uint32_t)(key * IR_HASH_FACTOR >> 32);; at++) {
        struct ir_inst **entry = &shader->constants[at & (shader->constant_capacity - 1)];
        const struct ir_inst *inst = *entry;
        if (!inst || (inst->op == op && inst->bit_size == bit_size && inst->bits == bits))
            return entry;
    }
}

static void grow_constants(struct ir_shader *shader)
{
    enum { FIRST_CAPACITY = 128 };
    struct ir_inst **old = shader->constants;
    uint32_t old_capacity = shader->constant_capacity;
    shader->constant_capacity = MAX(2 * old_capacity, FIRST_CAPACITY);
    shader->constants = arena_array(shader->arena, struct ir_inst *, shader->constant_capacity);
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (old[i])
            *find_constant(shader, old[i]->op, old[i]->bit_size, old[i]->bits) = old[i];
    }
}

static struct ir_inst *intern(struct ir_shader *shader, enum ir_op op, uint32_t bit_size,
                              uint64_t bits)
{
    if (2 * shader->constant_count >= shader->constant_capacity)
        grow_constants(shader);
    struct ir_inst **entry = find_constant(shader, op, bit_size, bits);
    if (!*entry) {
        *entry = ir_inst_create(shader, op, bit_size, 0);
        (*entry)->bits = bits;
        shader->constant_count++;
    }
    return *entry;
}

struct ir_inst *ir_constant(struct ir_shader *shader, uint32_t bit_size, uint64_t bits)
{
    return intern(shader, IR_CONST, bit_size, bits & low_mask(bit_size));
}

struct ir_inst *ir_undefined(struct ir_shader *shader, uint32_t bit_size)
{
    return intern(shader, IR_UNDEF, bit_size, 0);
}

void ir_set_src(struct ir_inst *inst, uint32_t index, struct ir_inst *value)
{
    struct ir_use *use = &inst->srcs[index];
    if (use->value) {
        *(use->prev ? &use->prev->next : &use->value->uses) = use->next;
        if (use->next)
            use->next->prev = use->prev;
    }
    *use = (struct ir_use){.value = value, .user = inst};
    if (value) {
        use->next = value->uses;
        if (use->next)
            use->next->prev = use;
        value->uses = use;
    }
}

void ir_add_src(struct ir_shader *shader, struct ir_inst *inst, struct ir_inst *value)
{
    struct ir_use *grown = arena_array(shader->arena, struct ir_use, inst->src_count + 1);
    struct ir_use *old = inst->srcs;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        struct ir_inst *src = old[i].value;
        inst->srcs = old;
        ir_set_src(inst, i, NULL);
        inst->srcs = grown;
        ir_set_src(inst, i, src);
    }
    inst->srcs = grown;
    ir_set_src(inst, inst->src_count++, value);
}

void ir_insert(struct ir_block *block, struct ir_inst *before, struct ir_inst *inst)
{
    inst->block = block;
    inst->next = before;
    inst->prev = before ? before->prev : block->last;
    *(inst->prev ? &inst->prev->next : &block->first) = inst;
    *(before ? &before->prev : &block->last) = inst;
}

static void unlink_inst(struct ir_inst *inst)
{
    *(inst->prev ? &inst->prev->next : &inst->block->first) = inst->next;
    *(inst->next ? &inst->next->prev : &inst->block->last) = inst->prev;
    inst->block = NULL;
}

void ir_move(struct ir_block *block, struct ir_inst *before, struct ir_inst *inst)
{
    unlink_inst(inst);
    ir_insert(block, before, inst);
}

void ir_splice(struct ir_block *block, struct ir_inst *before, struct ir_block *from)
{
    while (from->first)
        ir_move(block, before, from->first);
}

/* The loop's last break takes this one's place. */
static void forget_break(const struct ir_inst *inst)
{
    struct ir_inst *loop = inst->construct;
    struct ir_inst *last = array_pop(&loop->loop.breaks);
    loop->loop.breaks.items[inst->break_index] = last;
    ir_foreach_phi (phi, loop->next) {
        ir_set_src(phi, inst->break_index, ir_src(phi, last->break_index));
        ir_set_src(phi, --phi->src_count, NULL);
    }
    last->break_index = inst->break_index;
}

void ir_remove(struct ir_inst *inst)
{
    for (uint32_t i = 0; i < ir_child_count(inst); i++) {
        while (ir_child(inst, i)->last)
            ir_remove(ir_child(inst, i)->last);
    }
    if (inst->op == IR_BREAK)
        forget_break(inst);
    for (uint32_t i = 0; i < inst->src_count; i++)
        ir_set_src(inst, i, NULL);
    unlink_inst(inst);
}

void ir_replace_uses(struct ir_inst *old, struct ir_inst *value)
{
    while (old->uses && old != value) {
        struct ir_use *use = old->uses;
        ir_set_src(use->user, ir_use_index(use), value);
    }
}

void ir_replace(struct ir_inst *old, struct ir_inst *value)
{
    ir_replace_uses(old, value);
    ir_remove(old);
}

struct ir_inst *ir_next_in_other_block(const struct ir_inst *inst)
{
    for (uint32_t i = 0; i < ir_child_count(inst); i++) {
        if (ir_child(inst, i)->first)
            return ir_child(inst, i)->first;
    }
    while (!inst->next) {
        const struct ir_inst *parent = inst->block->parent;
        if (!parent)
            return NULL;
        if (parent->op == IR_IF && inst->block == parent->arms[0] && parent->arms[1]->first)
            return parent->arms[1]->first;
        inst = parent;
    }
    return inst->next;
}

struct ir_inst *ir_enclosing_loop(const struct ir_block *block)
{
    while (block->parent && block->parent->op != IR_LOOP)
        block = block->parent->block;
    return block->parent;
}

bool ir_block_contains(const struct ir_block *outer, const struct ir_block *inner)
{
    while (inner != outer && inner->parent)
        inner = inner->parent->block;
    return inner == outer;
}

uint32_t ir_block_size(const struct ir_block *block)
{
    uint32_t size = 0;
    ir_foreach_inst (inst, block) {
        size++;
        for (uint32_t i = 0; i < ir_child_count(inst); i++)
            size += ir_block_size(ir_child(inst, i));
    }
    return size;
}

void ir_renumber(struct ir_shader *shader)
{
    shader->id_count = 0;
    for (uint32_t i = 0; i < shader->constant_capacity; i++) {
        if (shader->constants[i])
            shader->constants[i]->id = shader->id_count++;
    }
    array_foreach (function, &shader->functions) {
        ir_foreach_node (inst, &(*function)->body)
            inst->id = shader->id_count++;
    }
}

enum ir_op ir_find_op(const char *name, size_t length)
{
    enum { ROOM = 24, HEAD = 8 };
    static const char names[][ROOM] = {
#define OP(NAME, name, ...) #name,
#include "compiler/ir/ops.def"
#undef OP
    };
    char padded[ROOM] = {0};
    memcpy(padded, name, MIN(length, ROOM));
    for (enum ir_op op = 0; op < IR_OP_COUNT; op++) {
        if (!memcmp(names[op], padded, HEAD) && !memcmp(names[op], padded, ROOM))
            return op;
    }
    return IR_OP_COUNT;
}
