/* Lays out the shared variables in LDS, and the private ones that are still in memory in scratch:
 * each gets an offset, and a type whose scalars are packed at their natural alignment. Sets the
 * kernel's LDS and scratch bytes, and refuses a shader that needs too much of either. */
#include <inttypes.h>

#include "compiler/passes/rewrite.h"

enum { MAX_SCRATCH_BYTES = 128 << 10, WIDEST_ACCESS = 16 };

struct layout {
    const struct ir_type *type;
    uint64_t size; /* saturates at 2^32 */
    uint32_t align;
};

static uint64_t limit_size(uint64_t size)
{
    return MIN(size, UINT64_C(1) << 32);
}

static struct layout lay_out(struct arena *arena, const struct ir_type *type)
{
    if (type->kind == IR_TYPE_SCALAR) {
        uint32_t bytes = ir_scalar_bytes(type->bit_size);
        return (struct layout){type, bytes, bytes};
    }
    if (type->kind != IR_TYPE_STRUCT) {
        struct layout element = lay_out(arena, type->element);
        return (struct layout){
            ir_sequence_type(arena, type->kind, element.type, type->length, (uint32_t)element.size),
            limit_size(element.size * type->length), element.align};
    }
    struct ir_member *members = arena_array(arena, struct ir_member, type->length);
    struct layout whole = {.align = 1};
    for (uint32_t i = 0; i < type->length; i++) {
        struct layout member = lay_out(arena, type->members[i].type);
        whole.size = align_up(whole.size, member.align);
        members[i] = (struct ir_member){member.type, (uint32_t)whole.size};
        whole.size = limit_size(whole.size + member.size);
        whole.align = MAX(whole.align, member.align);
    }
    whole.type = ir_struct_type(arena, members, type->length);
    whole.size = align_up(whole.size, whole.align);
    return whole;
}

static void place(struct ir_shader *shader, struct ir_variable *variable, uint64_t *used)
{
    struct layout layout = lay_out(shader->arena, variable->type);
    uint32_t align = layout.size >= WIDEST_ACCESS ? WIDEST_ACCESS : MAX(layout.align, 4);
    variable->type = layout.type;
    variable->offset = (uint32_t)align_up(*used, align);
    *used = align_up(align_up(*used, align) + layout.size, 4);
}

static void retype(struct ir_shader *shader, struct ir_inst *inst)
{
    struct ir_deref *deref = &inst->deref;
    if (inst->op == IR_DEREF_VAR) {
        deref->type = deref->variable->type;
    } else if (inst->op == IR_DEREF_CAST || inst->op == IR_DEREF_STEP) {
        struct layout layout = lay_out(shader->arena, deref->type);
        deref->type = layout.type;
        deref->index = inst->op == IR_DEREF_STEP ? (uint32_t)layout.size : 0;
    } else {
        deref->type = ir_type_child(ir_src(inst, 0)->deref.type, deref->index);
    }
}

/* Each invocation clears every n-th dword, and then all wait. */
static void clear_shared(struct ir_shader *shader)
{
    struct ir_builder b = ir_builder_at_start(shader);
    struct ir_inst *first = ir_op_int(&b, IR_SHL, ir_local_index(&b), 2);
    struct ir_inst *loop = ir_begin_loop(&b), *offset = ir_carry(&b, loop, first);
    ir_break_if(&b, ir_op_int(&b, IR_UGE, offset, shader->kernel->lds_bytes));
    ir_store(&b, (struct ir_memory){IR_SPACE_SHARED, 4, 4}, ir_undef(&b, 32), offset,
             ir_u32(&b, 0));
    ir_set_src(offset, 1, ir_op_int(&b, IR_IADD, offset, 4 * shader->kernel->max_group_size));
    ir_end(&b, loop);
    ir_build(&b, IR_BARRIER, 0, 0, NULL)->barrier = (struct ir_barrier){
        IR_SCOPE_GROUP, IR_SCOPE_GROUP, IR_ORDER_ACQUIRE | IR_ORDER_RELEASE | IR_ORDER_SHARED};
}

static bool check_size(struct compilation *compilation, const char *what, uint64_t bytes,
                       uint32_t limit)
{
    return bytes <= limit ||
           fail(compilation->error, STATUS_UNSUPPORTED,
                "%s: %" PRIu64 " bytes of %s variables are not supported; the limit on %s is %u",
                compilation->path, bytes, what, compilation->options->target.name, limit);
}

bool pass_lower_vars_to_explicit_types(struct compilation *compilation)
{
    struct ir_shader *shader = compilation->shader;
    bool *is_placed = ir_variable_table(compilation, bool);
    uint64_t shared = 0, private = 0;
    ir_foreach_node (inst, ir_entry_block(shader)) {
        if (!ir_is_deref(inst) ||
            (inst->deref.mode != IR_MODE_SHARED && inst->deref.mode != IR_MODE_PRIVATE))
            continue;
        struct ir_variable *variable = inst->deref.variable;
        if (variable && !is_placed[variable->index]) {
            place(shader, variable, variable->mode == IR_MODE_SHARED ? &shared : &private);
            is_placed[variable->index] = true;
        }
        retype(shader, inst);
    }
    const uint32_t max_lds_bytes = target_lds_limit(&compilation->options->target);
    if (!check_size(compilation, "shared", shared, max_lds_bytes) ||
        !check_size(compilation, "private", private, MAX_SCRATCH_BYTES))
        return false;

    shader->kernel->lds_bytes = (uint32_t)shared;
    shader->kernel->scratch_bytes = (uint32_t)private;
    shader->laid_out = true;
    if (shader->zero_shared && shared)
        clear_shared(shader);
    return shared || private;
}
