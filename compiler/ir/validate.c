/* Checks the rules that ir.h and ops.def state. Each check returns the rule that is broken, or
 * NULL. */
#include "compiler/ir/validate.h"

#include "compiler/ir/text.h"
#include "isa/descriptor.h"

struct validator {
    const struct ir_shader *shader;
    struct ir_flaw *flaw;
    bool *is_visible; /* by id */
    const struct ir_inst *loop;
    uint32_t breaks; /* found in that loop */
};

static bool is_scalar(const struct ir_inst *value, uint32_t bit_size)
{
    return value->bit_size == bit_size && value->components == 1;
}

static bool is_float_size(uint32_t bit_size)
{
    return bit_size >= 16;
}

static const char *check_alu_sources(const struct ir_inst *inst)
{
    uint32_t size = ir_src(inst, inst->op == IR_SELECT)->bit_size;
    for (uint32_t i = 0; i < inst->src_count; i++) {
        uint32_t wanted = i == 0 && inst->op == IR_SELECT      ? 1
                          : i == 1 && ir_takes_count(inst->op) ? 32
                                                               : size;
        if (!is_scalar(ir_src(inst, i), wanted))
            return "a source has the wrong size";
    }
    if ((ir_has(inst, IR_READS_FLOAT) && !is_float_size(size)) ||
        (ir_has(inst, IR_MAKES_FLOAT) && !is_float_size(inst->bit_size)))
        return "floats have 16, 32 or 64 bits";
    bool wants_64 = inst->op == IR_LOW32 || inst->op == IR_HIGH32 || inst->op == IR_COUNT_BELOW;
    bool wants_32 = inst->op == IR_PACK64 || inst->op == IR_UBFE || inst->op == IR_IBFE ||
                    (inst->op >= IR_TO_HALF && inst->op <= IR_HALF_FMA) || inst->op == IR_UMUL24;
    return (wants_64 && size != 64) || (wants_32 && size != 32) ? "a source has the wrong size"
                                                                : NULL;
}

static const char *check_result(const struct ir_inst *inst)
{
    uint32_t size = ir_ops[inst->op].size;
    if (size == IR_SIZE_SAME || size == IR_SIZE_LAST)
        size = ir_src(inst, size == IR_SIZE_SAME ? 0 : inst->src_count - 1)->bit_size;
    if (size == IR_SIZE_GIVEN ? !inst->bit_size : inst->bit_size != size)
        return "the result has the wrong size";
    bool may_be_vector = inst->op == IR_VEC || inst->op == IR_LOAD || inst->op == IR_DESCRIPTOR ||
                         ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE;
    if (inst->components > 1 && (!may_be_vector || inst->bit_size != 32))
        return "only memory and image operations have vectors, of dwords";
    return NULL;
}

static const char *check_deref_access(const struct ir_inst *inst)
{
    if (!ir_is_deref(ir_src(inst, 0)))
        return "the first source must be a deref";
    const struct ir_type *type = ir_src(inst, 0)->deref.type;
    if (inst->memory.component >= (type->kind == IR_TYPE_VECTOR ? type->length : 1))
        return "there is no such component";
    if (type->kind == IR_TYPE_VECTOR)
        type = type->element;
    const struct ir_inst *value = inst->op == IR_STORE_DEREF ? ir_src(inst, 1) : inst;
    bool matches = type->kind == IR_TYPE_SCALAR && is_scalar(value, type->bit_size);
    return matches ? NULL : "the value must be a scalar of the type pointed to";
}

static const char *check_memory(const struct ir_inst *inst)
{
    const struct ir_memory *memory = &inst->memory;
    const struct ir_inst *base = ir_src(inst, 0),
                         *data = inst->op == IR_LOAD ? inst : ir_src(inst, 2);
    if (memory->space == IR_SPACE_BUFFER   ? base->components != BUFFER_DESCRIPTOR_DWORDS
        : memory->space == IR_SPACE_GLOBAL ? !is_scalar(base, 64)
                                           : base->op != IR_UNDEF)
        return "the base does not suit the space";
    if (!is_scalar(ir_src(inst, 1), 32))
        return "an offset has 32 bits";
    if (inst->op != IR_LOAD && (memory->space == IR_SPACE_PUSH || memory->space == IR_SPACE_TABLE ||
                                memory->space == IR_SPACE_CONSTANT))
        return "that space is read-only";
    bool fits = memory->bytes == 1 || memory->bytes == 2
                    ? inst->op != IR_ATOMIC && is_scalar(data, 32)
                    : memory->bytes && 8 * memory->bytes == data->bit_size * data->components;
    return fits ? NULL : "the data must have as many bytes as the access";
}

static const char *check_image(const struct ir_inst *inst)
{
    const struct ir_image *image = &inst->image;
    if (ir_src(inst, 0)->components !=
        (image->flags & IR_IMAGE_BUFFER ? BUFFER_DESCRIPTOR_DWORDS : IMAGE_DESCRIPTOR_DWORDS))
        return "the descriptor has the wrong size";
    if (ir_has_sampler(inst) && ir_src(inst, 2)->components != SAMPLER_DESCRIPTOR_DWORDS)
        return "a sampler has four dwords";
    if (inst->op == IR_IMAGE_ATOMIC &&
        !(is_scalar(ir_src(inst, 2), 32) && is_scalar(ir_src(inst, 3), 32)))
        return "an image atomic works on one dword";
    const struct ir_inst *data = inst->op == IR_IMAGE_STORE ? ir_src(inst, 2) : inst;
    uint32_t wanted = inst->op == IR_IMAGE_GATHER ? IR_CHANNELS : count_bits(image->mask);
    return data->components == wanted && wanted <= IR_CHANNELS ? NULL
                                                               : "the data must match the mask";
}

static const char *check_phi(const struct ir_inst *phi)
{
    const struct ir_inst *before = phi->prev, *construct = phi->construct;
    bool is_in_place =
        before ? before == construct || (before->op == IR_PHI && before->construct == construct)
               : construct && construct == phi->block->parent && construct->op == IR_LOOP;
    if (!is_in_place || !ir_child_count(construct))
        return "a phi must follow its construct, or be first in its loop";
    bool is_exit = construct->op == IR_LOOP && !ir_is_header_phi(phi);
    if (phi->src_count != (is_exit ? construct->loop.breaks.count : 2))
        return "a phi needs a source for each way to it";
    for (uint32_t i = 0; i < phi->src_count; i++) {
        if (!is_scalar(ir_src(phi, i), phi->bit_size))
            return "a source has the wrong size";
    }
    return NULL;
}

static const char *check_break(const struct validator *v, const struct ir_inst *inst)
{
    if (!v->loop || inst->construct != v->loop || inst->break_index >= v->loop->loop.breaks.count ||
        v->loop->loop.breaks.items[inst->break_index] != inst)
        return "a break must be known to its innermost loop";
    return inst->next ? "a break must be last in its block" : NULL;
}

static const char *check_call(const struct ir_inst *call)
{
    const struct ir_inst *param = call->callee->body.first;
    for (; param && param->op == IR_PARAM; param = param->next) {
        if (param->index >= call->src_count ||
            !is_scalar(ir_src(call, param->index), param->bit_size))
            return "a call needs a source for each parameter";
    }
    return NULL;
}

static const char *check_reduction(const struct ir_inst *inst)
{
    const struct ir_reduction *reduction = &inst->reduction;
    bool combines = ir_ops[reduction->op].properties & IR_COMMUTES &&
                    ir_ops[reduction->op].size == IR_SIZE_SAME;
    if (!combines || !is_power_of_two(reduction->cluster) || reduction->cluster > WAVE_LANES)
        return "a reduction needs an op that commutes, and clusters that divide the wave";
    return check_alu_sources(inst);
}

static const char *check_operands(const struct validator *v, const struct ir_inst *inst)
{
    switch (inst->op) {
    case IR_PHI:
        return check_phi(inst);
    case IR_BREAK:
        return check_break(v, inst);
    case IR_IF:
    case IR_BALLOT:
    case IR_DEMOTE:
    case IR_TERMINATE:
        return is_scalar(ir_src(inst, 0), 1) ? NULL : "a condition has one bit";
    case IR_VEC:
        return inst->components == inst->src_count ? NULL : "a vec needs a source for each dword";
    case IR_EXTRACT:
        return inst->index < ir_src(inst, 0)->components ? NULL : "there is no such component";
    case IR_DEREF_MEMBER:
    case IR_DEREF_ELEMENT:
    case IR_DEREF_STEP:
        return ir_is_deref(ir_src(inst, 0)) ? NULL : "the first source must be a deref";
    case IR_EXPORT:
        return inst->block->parent || inst->export.target >= IR_TARGET_COUNT
                   ? "an export goes to a real target from the outermost block"
                   : NULL;
    case IR_CALL:
        return check_call(inst);
    case IR_PARAM:
        return inst->block->parent || (inst->prev && inst->prev->op != IR_PARAM)
                   ? "parameters come first"
                   : NULL;
    case IR_REDUCE:
    case IR_INCLUSIVE_SCAN:
    case IR_EXCLUSIVE_SCAN:
        return check_reduction(inst);
    case IR_COUNT_BELOW:
        return check_alu_sources(inst);
    default:
        if (ir_attributes_of(inst) == IR_ATTRIBUTES_MEMORY)
            return ir_has(inst, IR_IS_HIGH) ? check_deref_access(inst) : check_memory(inst);
        if (ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE)
            return check_image(inst);
        return ir_has(inst, IR_IS_ALU | IR_CROSSES_LANES) ? check_alu_sources(inst) : NULL;
    }
}

static bool may_be_wide(const struct ir_inst *inst)
{
    static const enum ir_op ops[] = {IR_IADD, IR_ISUB,  IR_SHL,    IR_USHR,   IR_ISHR,
                                     IR_PHI,  IR_LOW32, IR_HIGH32, IR_PACK64, IR_BALLOT};
    for (uint32_t i = 0; i < COUNT_OF(ops); i++) {
        if (inst->op == ops[i])
            return true;
    }
    if (inst->op == IR_F2I || inst->op == IR_F2U)
        return inst->bit_size == 32;
    if (inst->op == IR_I2F || inst->op == IR_U2F)
        return ir_src(inst, 0)->bit_size == 32;
    return ir_has(inst, IR_READS_FLOAT) || !ir_has(inst, IR_IS_ALU | IR_CROSSES_LANES);
}

static const char *check_lowered(const struct ir_inst *inst)
{
    bool is_wide = inst->bit_size == 64 || (inst->src_count && ir_src(inst, 0)->bit_size == 64);
    if (ir_has(inst, IR_IS_HIGH))
        return "instruction selection does not know this op";
    if (inst->bit_size == 8 || inst->bit_size == 16 || (is_wide && !may_be_wide(inst)) ||
        (inst->op == IR_SELECT && inst->bit_size != 32))
        return "instruction selection does not know this size";
    if (inst->op == IR_LOAD && inst->memory.space == IR_SPACE_TABLE && inst->divergent)
        return "a descriptor must be uniform";
    if (ir_attributes_of(inst) == IR_ATTRIBUTES_MEMORY && inst->memory.space == IR_SPACE_SHARED &&
        !ir_lds_can_move(inst->memory.bytes, inst->memory.align))
        return "LDS moves one or two aligned parts";
    return NULL;
}

static bool takes_vectors(const struct ir_inst *inst)
{
    return inst->op == IR_EXTRACT || inst->op == IR_LOAD || inst->op == IR_STORE ||
           inst->op == IR_ATOMIC || ir_attributes_of(inst) == IR_ATTRIBUTES_IMAGE;
}

static bool is_visible(const struct validator *v, const struct ir_inst *value)
{
    return ir_is_const(value) || value->op == IR_UNDEF || v->is_visible[value->id];
}

static const char *check_inst(const struct validator *v, const struct ir_inst *inst)
{
    int32_t src_count = (int32_t)ir_ops[inst->op].src_count;
    if (src_count >= 0 && inst->src_count != (uint32_t)src_count)
        return "the number of sources is wrong";
    for (uint32_t i = 0; i < inst->src_count; i++) {
        const struct ir_use *use = &inst->srcs[i];
        if (!use->value || use->user != inst ||
            (use->prev ? use->prev->next : use->value->uses) != use)
            return "each source must be in its value's list of uses";
        if (use->value->components > 1 && !takes_vectors(inst))
            return "a source must be a scalar";
        if (inst->op != IR_PHI && !is_visible(v, use->value))
            return "a source is not visible here";
    }
    const char *rule = check_operands(v, inst);
    rule = rule ? rule : check_result(inst);
    return rule || !v->shader->lowered ? rule : check_lowered(inst);
}

static bool report(const struct validator *v, const struct ir_inst *inst, const char *rule)
{
    *v->flaw = (struct ir_flaw){inst, rule};
    return false;
}

/* Source `index` of the phis from `start` on is read here. */
static bool check_edge(const struct validator *v, struct ir_inst *start, uint32_t index)
{
    ir_foreach_phi (phi, start) {
        if (index < phi->src_count && ir_src(phi, index) && !is_visible(v, ir_src(phi, index)))
            return report(v, phi, "a source is not visible where it comes from");
    }
    return true;
}

static bool check_block(struct validator *v, const struct ir_block *block, struct ir_inst *phis,
                        uint32_t edge);

static bool check_loop(const struct validator *outer, const struct ir_inst *loop)
{
    struct validator v = *outer;
    struct ir_block *body = loop->loop.body;
    v.loop = loop;
    v.breaks = 0;
    return check_edge(&v, body->first, 0) && check_block(&v, body, body->first, 1) &&
           (v.breaks == loop->loop.breaks.count || report(&v, loop, "a break is missing"));
}

/* The end of the block leads to source `edge` of `phis`. */
static bool check_block(struct validator *v, const struct ir_block *block, struct ir_inst *phis,
                        uint32_t edge)
{
    ir_foreach_inst (inst, block) {
        const char *rule =
            inst->block != block || (inst->prev ? inst->prev->next : block->first) != inst
                ? "an instruction must be linked into its block"
                : check_inst(v, inst);
        if (rule)
            return report(v, inst, rule);
        if (inst->op == IR_IF && !(check_block(v, inst->arms[0], inst->next, 0) &&
                                   check_block(v, inst->arms[1], inst->next, 1)))
            return false;
        if (inst->op == IR_LOOP && !check_loop(v, inst))
            return false;
        if (inst->op == IR_BREAK && !check_edge(v, inst->construct->next, inst->break_index))
            return false;
        v->breaks += inst->op == IR_BREAK;
        v->is_visible[inst->id] = inst->bit_size;
    }
    bool valid = check_edge(v, phis, edge);
    ir_foreach_inst (inst, block)
        v->is_visible[inst->id] = false;
    return valid;
}

struct ir_flaw ir_find_flaw(const struct ir_shader *shader)
{
    struct arena arena = {0};
    struct ir_flaw flaw = {0};
    struct validator v = {shader, &flaw, arena_array(&arena, bool, shader->id_count + 1)};
    for (uint32_t i = 0; !flaw.inst && i < shader->functions.count; i++)
        check_block(&v, &shader->functions.items[i]->body, NULL, 0);
    arena_free(&arena);
    return flaw;
}

bool ir_validate(const struct ir_shader *shader, struct error *error)
{
    struct ir_flaw flaw = ir_find_flaw(shader);
    if (!flaw.inst)
        return true;
    struct arena arena = {0};
    struct text text = {.arena = &arena};
    ir_print_inst(shader, flaw.inst, &text);
    fail(error, STATUS_BAD_INPUT, "invalid IR: %s: %s", flaw.rule, text_string(&text));
    arena_free(&arena);
    return false;
}
