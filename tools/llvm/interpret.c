/* The interpreter's instructions and calls. */
#include <math.h>
#include <stdlib.h>

#include "sim/gpu.h"
#include "tools/llvm/machine.h"

enum {
    MAX_CALL_DEPTH = 32,
    MADE_UP_STEP_LIMIT = 20000, /* for one work-item, beyond the length of its function */
};

bool machine_stop(struct machine *machine, enum stop stop, const struct ll_inst *inst,
                  const char *what)
{
    machine->stop = stop;
    machine->reason = inst ? arena_printf(machine->arena, "%s: %.160s", what, inst->text) : what;
    return false;
}

bool machine_assign(struct machine *machine, uint64_t sources, enum role role)
{
    return !machine->maker || !maker_assign(machine->maker, sources, role) ||
           machine_stop(machine, STOP_NEW_ROLE, NULL,
                        "no input was found for which the IR is defined");
}

bool machine_need_alignment(struct machine *machine, uint64_t sources, uint32_t alignment)
{
    return !machine->maker || !maker_note_alignment(machine->maker, sources, alignment) ||
           machine->maker->placement == PLACED_APART ||
           machine_stop(machine, STOP_NEW_ROLE, NULL, "a misaligned access");
}

bool machine_stop_and_tame(struct machine *machine, const struct ll_inst *inst, uint64_t sources,
                           const char *what)
{
    const bool is_new = machine->maker && (maker_assign(machine->maker, sources, ROLE_SMALL) ||
                                           maker_assign(machine->maker, sources, ROLE_TINY));
    return machine_stop(machine, is_new ? STOP_NEW_ROLE : STOP_UNDEFINED, inst, what);
}

bool machine_go_blind(struct machine *machine, const struct ll_inst *inst)
{
    machine->is_blind = true;
    return inputs_item_count(machine->inputs) == 1 || !machine->maker ||
           machine_stop(machine, STOP_NEEDS_ORDER, inst, "a race cannot be ruled out");
}

struct datum operation_apply(scalar_function *function, const struct operation *operation)
{
    struct datum result = function(operation);

    result.sources = 0;
    result.object = 0;
    result.is_opaque = MAX(operation->from.bits, operation->to.bits) > DATUM_BITS;
    for (size_t i = 0; i < COUNT_OF(operation->in); i++)
        datum_inherit(&result, &operation->in[i], operation->to.bits);
    return result;
}

static const struct datum *element(const struct machine *machine, const struct ll_inst *inst,
                                   uint32_t operand, uint32_t index)
{
    return &machine_operand(machine, inst,
                            operand)[index % inst->operands.items[operand].type->scalars.count];
}

static struct ll_scalar scalar_of(const struct ll_inst *inst, uint32_t operand)
{
    return inst->operands.items[operand].type->scalars.items[0];
}

static bool check_division(struct machine *machine, const struct ll_inst *inst, struct operation *o)
{
    const bool is_signed = inst->opcode == LL_SDIV || inst->opcode == LL_SREM;
    const uint32_t width = o->from.bits;

    if (!datum_is_known(&o->in[1]) || !o->in[1].bits)
        return machine_stop(machine, STOP_UNDEFINED, inst, "a division by what may be zero");
    if (is_signed && o->in[1].bits == wide_mask(width) &&
        (o->in[0].open || o->in[0].bits == wide_mask(width - 1) + 1))
        return machine_stop(machine, STOP_UNDEFINED, inst, "a division that overflows");
    return true;
}

static enum address_space object_space(const struct machine *machine, uint32_t object)
{
    const struct ll_global *global = machine->objects.items[object - 1].global;
    return global ? global->space : ADDRESS_SPACE_PRIVATE;
}

static bool is_segment(enum address_space space)
{
    return space == ADDRESS_SPACE_LOCAL || space == ADDRESS_SPACE_PRIVATE;
}

/* A flat pointer that is cast to a segment is made up to lie in it. */
static bool check_cast(struct machine *machine, const struct ll_inst *inst,
                       const struct operation *o)
{
    if (o->from.space == ADDRESS_SPACE_FLAT && is_segment(o->to.space))
        return o->in[0].object ||
               machine_assign(machine, o->in[0].sources,
                              o->to.space == ADDRESS_SPACE_LOCAL ? ROLE_SHARED : ROLE_PRIVATE);
    if (o->from.space == ADDRESS_SPACE_PRIVATE && !machine_need_flat_scratch(machine, inst))
        return false;
    return !is_segment(o->from.space) || machine_need_apertures(machine, inst);
}

static struct datum cast_pointer(const struct machine *machine, const struct operation *o)
{
    const uint64_t high = llvm_attribute_number(machine->entry, "amdgpu-32bit-address-high-bits", 0)
                          << 32;
    const bool is_from_segment = is_segment(o->from.space), is_to_segment = is_segment(o->to.space);
    struct datum result = o->in[0];

    if (result.object && is_to_segment && object_space(machine, result.object) != o->to.space) {
        result = datum_poison(o->to.bits);
    } else if (result.object || result.open || MAX(o->from.bits, o->to.bits) > 64) {
        result.bits =
            result.object ? (uint128)wide_signed(result.bits, 32) & wide_mask(o->to.bits) : 0;
        result.open = result.open ? wide_mask(o->to.bits) : 0;
        result.is_opaque |= MAX(o->from.bits, o->to.bits) > 64;
    } else if ((is_from_segment && o->to.space != ADDRESS_SPACE_FLAT) ||
               (is_to_segment && o->from.space != ADDRESS_SPACE_FLAT) ||
               o->from.space == ADDRESS_SPACE_GDS || o->to.space == ADDRESS_SPACE_GDS) {
        result = datum_poison(o->to.bits);
    } else if (is_from_segment) {
        result.bits = result.bits == UINT32_MAX
                          ? 0
                          : result.bits | (o->from.space == ADDRESS_SPACE_LOCAL ? SHARED_APERTURE
                                                                                : PRIVATE_APERTURE);
    } else if (is_to_segment) {
        /* The cast of a pointer that is outside the segment has no defined result. */
        const bool is_inside =
            result.bits >> 32 ==
            (o->to.space == ADDRESS_SPACE_LOCAL ? SHARED_APERTURE : PRIVATE_APERTURE) >> 32;
        result.open = result.bits && !is_inside ? UINT32_MAX : 0;
        result.bits = result.bits ? (uint32_t)result.bits : UINT32_MAX;
    } else {
        result.bits = (result.bits | (o->from.bits == 32 ? high : 0)) & wide_mask(o->to.bits);
    }
    return result;
}

static struct datum choose(const struct operation *o)
{
    const struct datum *condition = &o->in[0], *other = &o->in[condition->bits ? 2 : 1];
    struct datum result = o->in[condition->bits ? 1 : 2];

    if (!datum_is_known(condition)) {
        const bool may_be_either = condition->open && (other->is_opaque || result.is_opaque);
        result.open |= other->open | (condition->open ? result.bits ^ other->bits : 0);
        if (may_be_either || result.object || other->object)
            result.open = wide_mask(o->to.bits);
        result.range_kind = 0;
        datum_inherit(&result, other, o->to.bits);
    }
    /* The flags hold for the operand that is not chosen too, as far as combines are concerned. */
    result.is_poison |=
        real_restrict(*other, o->to, o->flags & (LL_NNAN | LL_NINF)).is_poison && !other->is_poison;
    datum_inherit(&result, condition, o->to.bits);
    return real_restrict(result, o->to, o->flags);
}

static struct datum resize(const struct operation *o)
{
    return datum_slice(&o->in[0], 0, o->to.bits);
}

struct datum operation_compare(const struct operation *o, uint32_t predicate)
{
    struct datum result =
        scalar_is_real(o->from) ? real_compare(o, predicate) : integer_compare(o, predicate);

    datum_inherit(&result, &o->in[0], 1);
    datum_inherit(&result, &o->in[1], 1);
    return result;
}

static struct datum compute(struct machine *machine, const struct ll_inst *inst,
                            const struct operation *o)
{
    struct datum frozen = o->in[0];

    switch (inst->opcode) {
    case LL_ICMP:
    case LL_FCMP:
        return operation_compare(o, inst->detail);
    case LL_SELECT:
        return choose(o);
    case LL_FREEZE:
        frozen.is_poison = false;
        return frozen;
    case LL_ADDRSPACECAST:
        return cast_pointer(machine, o);
    case LL_PTRTOINT:
    case LL_PTRTOADDR:
    case LL_INTTOPTR:
        return operation_apply(resize, o);
    default:
        return operation_apply(inst->function, o);
    }
}

static void settle(struct datum *result, const struct operation *o)
{
    const bool has_overflowed = result->is_poison && scalar_is_real(o->from) &&
                                o->to.kind == LL_INTEGER && o->to.bits > 1 && !o->in[0].open;

    if (has_overflowed || (result->range_kind && !isnan(result->low)))
        *result = (struct datum){result->bits, .sources = result->sources};
}

static bool execute_elementwise(struct machine *machine, const struct ll_inst *inst)
{
    const struct ll_type *type = inst->result.type;
    const uint32_t length = inst->operands.items[0].type->scalars.count;
    const bool divides = inst->opcode == LL_UDIV || inst->opcode == LL_SDIV ||
                         inst->opcode == LL_UREM || inst->opcode == LL_SREM;
    struct operation o = {.flags = (inst->flags & ~(machine->is_concrete ? LL_FAST : 0)) |
                                   machine->flags};

    for (uint32_t i = 0; i < type->scalars.count; i++) {
        for (uint32_t k = 0; k < MIN(inst->operands.count, COUNT_OF(o.in)) &&
                             inst->operands.items[k].type->scalars.count;
             k++) {
            o.in[k] = *element(machine, inst, k, i);
            if (inst->opcode == LL_SELECT)
                o.in[k] =
                    real_selected(o.in[k], scalar_of(inst, k), inst->operands.items[k].constant);
            o.second_bits = k == 1 ? scalar_of(inst, k).bits : o.second_bits;
        }
        o.from = scalar_of(inst, 0);
        o.to = type->scalars.items[i];
        o.member = i / length;
        if (divides && !check_division(machine, inst, &o))
            return false;
        if (inst->opcode == LL_ADDRSPACECAST && !check_cast(machine, inst, &o))
            return false;
        if (inst->opcode == LL_INTTOPTR && o.to.bits == 64 &&
            !machine_assign(machine, o.in[0].sources, ROLE_ADDRESS))
            return false;
        machine_result(machine, inst)[i] = compute(machine, inst, &o);
        if (machine->is_concrete)
            settle(&machine_result(machine, inst)[i], &o);
    }
    return true;
}

static void execute_gep(struct machine *machine, const struct ll_inst *inst)
{
    const uint32_t width = inst->result.type->scalars.items->bits;

    for (uint32_t i = 0; i < inst->result.type->scalars.count; i++) {
        struct datum pointer = *element(machine, inst, 0, i);
        int128 offset = inst->offset;
        for (uint32_t k = 1; k < inst->operands.count; k++) {
            const struct datum *index = element(machine, inst, k, i);
            const int128 steps = wide_signed(index->bits, MIN(scalar_of(inst, k).bits, 64));
            offset +=
                wide_signed(steps, MIN(width, 64)) * (inst->numbers.items[k - 1] & INT64_MAX >> 8);
            pointer.open |= index->open ? wide_mask(width) : 0;
            pointer.is_poison |= inst->flags & LL_NUW && steps < 0;
            datum_inherit(&pointer, index, width);
        }
        const int128 end = (int128)(uint64_t)pointer.bits + offset;
        if (inst->flags & LL_INBOUNDS && !pointer.is_opaque && offset)
            pointer.is_poison |=
                pointer.object
                    ? end < OBJECT_BASE ||
                          end - OBJECT_BASE > machine->objects.items[pointer.object - 1].size
                    : end < 0 || end > (int128)low_mask(width);
        pointer.bits = end & wide_mask(width);
        datum_inherit(&pointer, &pointer, width);
        machine_result(machine, inst)[i] = pointer;
    }
}

static void execute_bitcast(struct machine *machine, const struct ll_inst *inst)
{
    struct datum *result = machine_result(machine, inst);

    data_reinterpret(inst->operands.items[0].type, machine_operand(machine, inst, 0),
                     inst->result.type, result);
    array_foreach (scalar, &inst->result.type->scalars) {
        if (machine->maker && scalar_is_real(*scalar))
            maker_note_real(machine->maker, result->sources, *scalar);
        result++;
    }
}

static void copy_operand(struct machine *machine, const struct ll_inst *inst, uint32_t operand,
                         uint32_t from, uint32_t to, uint32_t count)
{
    memcpy(machine_result(machine, inst) + to, machine_operand(machine, inst, operand) + from,
           count * sizeof(struct datum));
}

static bool execute_element(struct machine *machine, const struct ll_inst *inst)
{
    const struct datum *index = machine_operand(machine, inst, inst->operands.count - 1);
    const uint32_t length = inst->operands.items[0].type->scalars.count,
                   width = scalar_of(inst, 0).bits;
    struct datum *result = machine_result(machine, inst);

    /* The result is only poison, but the code may reach for registers or a stack that it lacks. */
    if (index->bits >= length && !index->open &&
        !inst->operands.items[inst->operands.count - 1].constant)
        return machine_stop_and_tame(machine, inst, index->sources, "an index out of bounds");
    if (!datum_is_known(index) || index->bits >= length) {
        for (uint32_t i = 0; i < inst->result.type->scalars.count; i++)
            result[i] = datum_poison(width);
    } else if (inst->opcode == LL_EXTRACTELEMENT) {
        copy_operand(machine, inst, 0, index->bits, 0, 1);
    } else {
        copy_operand(machine, inst, 0, 0, 0, length);
        copy_operand(machine, inst, 1, 0, index->bits, 1);
    }
    return true;
}

static void execute_shuffle(struct machine *machine, const struct ll_inst *inst)
{
    const int64_t length = inst->operands.items[0].type->scalars.count;

    for (uint32_t i = 0; i < inst->numbers.count; i++) {
        const int64_t chosen = inst->numbers.items[i];
        machine_result(machine, inst)[i] = chosen < 0
                                               ? datum_poison(scalar_of(inst, 0).bits)
                                               : *element(machine, inst, chosen >= length, chosen);
    }
}

/* All the phis of a block read before any writes. */
static void enter_block(struct machine *machine, const struct ll_inst *from, int64_t first)
{
    struct frame *frame = array_last(&machine->item->frames);
    const struct ll_inst *start = &frame->function->insts.items[first], *phi = start;
    struct datum *spare = frame->slots + frame->function->slot_count, *next = spare;

    for (; phi->opcode == LL_PHI; phi++) {
        uint32_t edge = 0;
        while (edge + 1 < phi->numbers.count && phi->numbers.items[edge] != from->block)
            edge++;
        for (uint32_t i = 0; i < phi->result.type->scalars.count; i++)
            *next++ = real_restrict(machine_operand(machine, phi, edge)[i],
                                    phi->result.type->scalars.items[i], phi->flags);
    }
    if (start <= from)
        machine->item->loop_path =
            random_next(&(struct random){machine->item->loop_path + from->number});
    memcpy(machine_result(machine, start), spare, (next - spare) * sizeof *spare);
    machine->work += next - spare;
    frame->next = phi;
}

static bool execute_branch(struct machine *machine, const struct ll_inst *inst)
{
    uint32_t successor = 0;

    if (inst->operands.count) {
        struct datum condition = *machine_operand(machine, inst, 0);
        const bool may_choose = inst->opcode == LL_BR && !condition.is_poison &&
                                !inst->operands.items->constant && !machine->has_chosen &&
                                inputs_item_count(machine->inputs) == 1;
        if (condition.open && !may_choose)
            return machine_stop(machine, STOP_UNDEFINED, inst,
                                "a branch on an undefined or unspecified value");
        machine->has_chosen |= condition.open != 0;
        condition.bits ^= condition.open && machine->takes_other_way;
        if (condition.is_opaque && !machine_go_blind(machine, inst))
            return false;
        if (condition.is_opaque) /* so that loops end */
            condition.bits = random_next(&(struct random){machine->item->steps}) & 1;
        machine->item->branch_sources |= condition.sources;
        successor = inst->opcode == LL_BR && !condition.bits;
        for (uint32_t i = 1; i < inst->operands.count; i++)
            successor = machine_operand(machine, inst, i)->bits == condition.bits ? i : successor;
    }
    enter_block(machine, inst, inst->numbers.items[successor]);
    return true;
}

void data_restrict(const struct ll_type *type, struct ll_range range, uint32_t flags,
                   struct datum *data)
{
    array_foreach (scalar, &type->scalars) {
        const uint128 mask = wide_mask(scalar->bits);
        if (range.low != range.high && scalar->kind == LL_INTEGER && !data->is_opaque &&
            ((data->bits - range.low) & mask) >= ((range.high - range.low) & mask))
            *data = datum_poison(scalar->bits);
        *data = real_restrict(*data, *scalar, flags);
        data++;
    }
}

void data_pass(const struct machine *machine, const struct ll_type *type, struct datum *data)
{
    for (uint32_t i = 0; machine->target->gfx < GFX8 && i < type->scalars.count; i++) {
        if (type->scalars.items[i].bits == 16)
            data[i] = real_selected(data[i], type->scalars.items[i], false);
    }
}

struct frame frame_create(const struct ll_global *function)
{
    /* The second half is for phis. */
    struct frame frame = {function,
                          malloc((2 * (size_t)function->slot_count + 1) * sizeof(struct datum)),
                          function->insts.items};

    if (!frame.slots)
        abort();
    return frame;
}

static bool pass_argument(struct machine *machine, const struct ll_inst *inst, uint32_t index,
                          const struct frame *frame)
{
    const struct ll_parameter *parameter = &frame->function->parameters.items[index];
    const struct ll_type *type = parameter->value.type;
    struct datum *slot = frame->slots + parameter->value.slot;

    if (index + 1 >= inst->operands.count || inst->operands.items[index].type != type)
        return machine_stop(machine, STOP_UNDEFINED, inst, "a call that does not match its callee");
    memcpy(slot, machine_operand(machine, inst, index), type->scalars.count * sizeof *slot);
    data_restrict(type, parameter->range, parameter->flags, slot);
    data_pass(machine, type, slot);
    if (parameter->copied) {
        struct datum *data =
            arena_array(machine->arena, struct datum, parameter->copied->scalars.count + 1);
        if (!memory_get(machine,
                        &(struct ll_access){inst, slot, type->scalars.items->space,
                                            .type = parameter->copied},
                        data))
            return false;
        *slot = memory_copy_to_stack(machine, parameter->copied, data);
    }
    return true;
}

/* A function that is only declared is linked to one that returns zeros. LLVM may know better: by an
 * attribute, or because the name is one of libm's. */
static bool call_stub(struct machine *machine, const struct ll_inst *inst,
                      const struct ll_global *callee)
{
    const struct ll_type *type = inst->result.type;
    const char *stem =
        arena_strndup(machine->arena, callee->name, MAX(strlen(callee->name), 1) - 1);
    const bool is_known = strstr(inst->text, " returned ") || strstr(inst->text, " inreg ") ||
                          real_function(callee->name) || real_function(stem) ||
                          !strncmp(callee->name, "fm", 2) || !strncmp(callee->name, "mem", 3);

    give_anything(machine, inst);
    for (uint32_t i = 0;
         !is_known && type->scalars.count <= STUB_RESULT_VGPRS / 2 && i < type->scalars.count;
         i++) {
        if (type->scalars.items[i].kind != LL_POINTER && type->scalars.items[i].bits <= 64)
            machine_result(machine, inst)[i] =
                real_restrict((struct datum){0}, type->scalars.items[i], inst->flags);
    }
    return true;
}

static bool execute_call(struct machine *machine, const struct ll_inst *inst)
{
    const struct datum *pointer = machine_operand(machine, inst, inst->operands.count - 1);
    const struct ll_global *callee =
        pointer->object && datum_is_known(pointer) && pointer->bits == OBJECT_BASE
            ? machine->objects.items[pointer->object - 1].global
            : NULL;

    if (!callee || !callee->is_function)
        return machine_stop(machine, STOP_UNSUPPORTED, inst,
                            "a call through a pointer that is an input");
    if (!callee->is_defined)
        return machine->has_linked_code ? act_blindly(machine, inst)
                                        : call_stub(machine, inst, callee);
    if (callee->refusal)
        return machine_stop(machine, STOP_UNSUPPORTED, inst, callee->refusal);
    if (callee->convention != inst->detail)
        return machine_stop(machine, STOP_UNDEFINED, inst, "a call that does not match its callee");
    if (machine->item->frames.count == MAX_CALL_DEPTH)
        return machine_stop_and_tame(machine, inst, machine->item->branch_sources,
                                     "endless recursion");
    const struct frame frame = frame_create(callee);
    bool good = true;
    for (uint32_t i = 0; good && i < callee->parameters.count; i++)
        good = pass_argument(machine, inst, i, &frame);
    array_push(machine->arena, &machine->item->frames, frame);
    return good;
}

void machine_end_item(struct machine *machine)
{
    while (machine->item->frames.count)
        free(array_pop(&machine->item->frames).slots);
}

static bool execute_return(struct machine *machine, const struct ll_inst *inst)
{
    struct item *item = machine->item;
    const struct ll_type *type =
        inst->operands.count ? inst->operands.items[0].type : &(struct ll_type){0};
    struct datum *data = arena_array(machine->arena, struct datum, type->scalars.count + 1);
    const struct ll_global *function = array_last(&item->frames)->function;

    if (inst->operands.count)
        memcpy(data, machine_operand(machine, inst, 0), type->scalars.count * sizeof *data);
    data_restrict(type, function->result_range, function->result_flags, data);
    data_pass(machine, type, data);
    free(array_pop(&item->frames).slots);
    if (!item->frames.count)
        return memory_put_at(machine, inst, key_make(IN_RESULT, 0, item->number * type->size), type,
                             data);
    const struct ll_inst *call = array_last(&item->frames)->next - 1;
    if (call->result.type->scalars.count && call->result.type != type)
        return machine_stop(machine, STOP_UNDEFINED, call, "a call that does not match its callee");
    data_restrict(call->result.type, call->range, call->flags, data);
    memcpy(machine_result(machine, call), data, call->result.type->scalars.count * sizeof *data);
    return true;
}

static bool execute_alloca(struct machine *machine, const struct ll_inst *inst)
{
    enum { MAX_DYNAMIC_BYTES = 1024 };
    const struct datum *count = machine_operand(machine, inst, 0);

    if (!datum_is_known(count) || (!inst->operands.items[0].constant &&
                                   count->bits * inst->numbers.items[0] > MAX_DYNAMIC_BYTES))
        return machine_stop_and_tame(machine, inst, count->sources, "too large a stack");
    *machine_result(machine, inst) =
        memory_add_temporary(machine, MIN(count->bits * inst->numbers.items[0], INT32_MAX));
    return true;
}

static bool execute(struct machine *machine, const struct ll_inst *inst)
{
    const uint32_t count = inst->result.type->scalars.count;

    switch (inst->opcode) {
    case LL_RET:
        return execute_return(machine, inst);
    case LL_BR:
    case LL_SWITCH:
        return execute_branch(machine, inst);
    case LL_UNREACHABLE:
        return machine_stop(machine, STOP_UNDEFINED, inst, "it reaches");
    case LL_ALLOCA:
        return execute_alloca(machine, inst);
    case LL_LOAD:
    case LL_STORE:
    case LL_CMPXCHG:
    case LL_ATOMICRMW:
        return memory_execute(machine, inst);
    case LL_GEP:
        execute_gep(machine, inst);
        return true;
    case LL_BITCAST:
        execute_bitcast(machine, inst);
        return true;
    case LL_EXTRACTELEMENT:
    case LL_INSERTELEMENT:
        return execute_element(machine, inst);
    case LL_SHUFFLEVECTOR:
        execute_shuffle(machine, inst);
        return true;
    case LL_EXTRACTVALUE:
        copy_operand(machine, inst, 0, inst->numbers.items[0], 0, count);
        return true;
    case LL_INSERTVALUE:
        copy_operand(machine, inst, 0, 0, 0, count);
        copy_operand(machine, inst, 1, 0, inst->numbers.items[0],
                     inst->operands.items[1].type->scalars.count);
        return true;
    case LL_FENCE:
        return true;
    case LL_ICMP:
    case LL_FCMP:
    case LL_SELECT:
    case LL_FREEZE:
    case LL_ADDRSPACECAST:
    case LL_PTRTOINT:
    case LL_PTRTOADDR:
    case LL_INTTOPTR:
        return execute_elementwise(machine, inst);
    default:
        return inst->handler             ? inst->handler(machine, inst)
               : inst->function          ? execute_elementwise(machine, inst)
               : inst->opcode == LL_CALL ? execute_call(machine, inst)
                                         : machine_stop(machine, STOP_UNSUPPORTED, inst,
                                                        "an instruction that is not interpreted");
    }
}

bool machine_run_item(struct machine *machine)
{
    struct item *item = machine->item;

    while (item->frames.count && !item->is_at_barrier && !item->crossing) {
        const uint32_t depth = item->frames.count;
        const struct ll_inst *inst = array_last(&item->frames)->next++;
        machine->work += 1 + inst->result.type->scalars.count;
        if (++item->steps > MADE_UP_STEP_LIMIT + item->frames.items->function->insts.count &&
            machine->maker)
            return machine_stop_and_tame(machine, inst, item->branch_sources,
                                         "a loop that does not end");
        if (machine->work > machine->work_limit)
            return machine_stop(machine, machine->maker ? STOP_NEEDS_ORDER : STOP_UNSUPPORTED, NULL,
                                "it runs for too long to be interpreted");
        if (!execute(machine, inst))
            return false;
        if (item->frames.count == depth && !item->crossing) {
            data_restrict(inst->result.type, inst->range,
                          inst->opcode == LL_LOAD ? inst->flags & LL_NOFPCLASS : 0,
                          machine_result(machine, inst));
            watch_note(machine, inst->opcode == LL_LOAD ? inst->text : NULL, inst->result.type,
                       machine_result(machine, inst));
        }
    }
    return true;
}
